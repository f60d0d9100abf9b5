"""Color Wars' laws. They follow the events, and share no code with the board."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from ...actors.laws import Laws
from ...actors.messages import Event
from ..kit.board import Cell
from .events import CellCut, Ended, Filled, Laid, Planted

COLOURED_ONCE, TOUCHES_FRONT, NEAREST_START, ENDS_ONCE, ONE_CUT = range(1, 6)

_TIES = ("orange", "pink", "blue")
_AROUND = ((1, 0), (-1, 0), (0, 1), (0, -1))


class ColorWarsLaws(Laws):
    def __init__(self) -> None:
        self._level: int | None = None
        self._lines: set[Cell] = set()
        self._starts: dict[str, Cell] = {}
        #: Each coloured cell's colour, round and delivery.
        self._taken: dict[Cell, tuple[str, int, int]] = {}
        self._ended: int | None = None
        self._cut: tuple[Cell, int] | None = None
        self._scored: dict[int | None, int] = {}
        self._score = 0

    def see(self, event: Event) -> None:
        match event:
            case Laid():
                self._level = event.level
                self._starts = {}
                self._taken = {}
                self._ended = None
                self._cut = None
                self._lines = {(x, y) for y, row in enumerate(event.rows) for x, mark in enumerate(row) if mark == "#"}
            case Planted():
                if event.piece in self._starts:
                    self.broken(TOUCHES_FRONT, f"{event.piece} was planted a second time")
                self._starts[event.piece] = event.cell
                self._colour(event.cell, event.piece, 0)
            case CellCut():
                if self._cut or "orange" in self._starts or event.cell not in self._lines or event.cell in self._taken:
                    self.broken(ONE_CUT, f"the cut at {list(event.cell)} was a second one, late, or not of a grey cell")
                self._lines.discard(event.cell)
                self._cut = (event.cell, self.delivery)
            case Filled():
                for cell in event.cells:
                    self._fill(cell, event.piece, event.round)
            case Ended():
                self._end(event)

    def finish(self, summary: Mapping[str, Any]) -> None:
        if summary["score"] != self._score:
            self.broken(ENDS_ONCE, f"the score is {summary['score']}, and the wins add up to {self._score}")

    def _fill(self, cell: Cell, colour: str, round_: int) -> None:
        around = (self._taken.get((cell[0] + x, cell[1] + y)) for x, y in _AROUND)
        if not any(each is not None and each[:2] == (colour, round_ - 1) for each in around):
            self.broken(TOUCHES_FRONT, f"{colour} took {list(cell)} in round {round_}, away from its front")
        self._colour(cell, colour, round_)

    def _colour(self, cell: Cell, colour: str, round_: int) -> None:
        if cell in self._taken:
            earlier, _, delivery = self._taken[cell]
            self.broken(COLOURED_ONCE, f"{colour} took {list(cell)}, which was {earlier} already", delivery)
        if self._cut is not None and self._cut[0] == cell:
            self.broken(ONE_CUT, f"{colour} took {list(cell)}, which had been cut out", self._cut[1])
        if self._ended is not None:
            self.broken(ENDS_ONCE, f"{colour} took {list(cell)} after the level had ended", self._ended)
        self._taken[cell] = (colour, round_, self.delivery)

    def _end(self, event: Ended) -> None:
        if self._ended is not None:
            self.broken(ENDS_ONCE, "the level ended a second time", self._ended)
        self._ended = self.delivery
        if event.points:
            if self._level in self._scored or event.status != "won":
                self.broken(ENDS_ONCE, "the level scored twice, or without a win", self._scored.get(self._level, 0))
            self._scored[self._level] = self.delivery
            self._score += event.points
        nearest = self._nearest()
        for cell in sorted({*nearest, *self._taken}):
            colour, _, delivery = self._taken.get(cell, ("grey", 0, 0))
            if colour != nearest.get(cell, "grey"):
                text = f"{list(cell)} is {colour}, and the nearest-start rule makes it {nearest.get(cell, 'grey')}"
                self.broken(NEAREST_START, text, delivery)
                return

    def _nearest(self) -> dict[Cell, str]:
        best: dict[Cell, tuple[int, int]] = {}
        for colour, start in self._starts.items():
            distances = {start: 0}
            queue = deque([start])
            while queue:
                cell = queue.popleft()
                claim = (distances[cell], _TIES.index(colour))
                best[cell] = min(best.get(cell, claim), claim)
                for x, y in _AROUND:
                    if (beyond := (cell[0] + x, cell[1] + y)) in self._lines and beyond not in distances:
                        distances[beyond] = distances[cell] + 1
                        queue.append(beyond)
        return {cell: _TIES[rank] for cell, (_, rank) in best.items()}
