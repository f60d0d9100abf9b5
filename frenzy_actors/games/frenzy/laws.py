"""Frenzy's laws. They rebuild the board from its events, and share no code with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...actors.laws import Laws
from ...actors.messages import Event
from ..kit.board import Cell, Paused, Restarted, Resumed
from .events import Ate, Moved, Over, Removed, Spawned

ONE_A_CELL, ONE_STEP, EATEN_ONCE, SAME_PIECES, CONSUMPTION, FROZEN, SAME_ACTORS = range(1, 8)

#: How many departed pieces are remembered, to name the delivery that ended each.
_DEPARTURES = 2000


@dataclass(slots=True)
class _Piece:
    name: str
    cell: Cell
    #: The delivery that put it there.
    landed: int = 0


class FrenzyLaws(Laws):
    def __init__(self, size: int) -> None:
        self._round_the_edge = {step for by in (size - 1, 1 - size) for step in ((0, by), (by, 0))}
        self._size = size
        self._pieces: dict[str, _Piece] = {}
        self._occupants: dict[Cell, _Piece] = {}
        self._departed: dict[str, int] = {}
        self._meal_at: tuple[str, Cell] | None = None
        self._meals = 0
        #: The deliveries that began the pause and ended the game, while each holds.
        self._paused = 0
        self._over = 0
        self._restarting = False

    def see(self, event: Event) -> None:
        if type(event) is Moved:  # nearly every event, so it goes first
            if self._paused or self._over:
                self._while_frozen(f"{event.piece} moved")
            if (piece := self._pieces.get(event.piece)) is None:
                self._absent(event.piece, "moved")
                return
            before = piece.cell
            cell = event.cell
            across = cell[0] - before[0]
            down = cell[1] - before[1]
            if across * across + down * down != 1 and (across, down) not in self._round_the_edge:
                self.broken(ONE_STEP, f"{piece.name} went from {list(before)} to {list(cell)}", piece.landed)
            self._occupants.pop(before, None)
            self._land(piece, cell)
            return
        match event:
            case Spawned():
                self._spawned(event)
            case Ate():
                self._ate(event)
            case Removed():
                self._depart(event.piece, "was removed")
            case Paused():
                self._paused = self.delivery or -1
            case Resumed():
                self._paused = 0
            case Over():
                self._over = self.delivery or -1
            case Restarted():
                self._over = 0
                self._meals = 0
                self._restarting = True

    def finish(self, summary: Mapping[str, Any]) -> None:
        shown = {enemy["id"]: tuple(enemy["cell"]) for enemy in summary["enemies"]}
        if len(shown) != summary["enemy_actors"]:
            self.broken(SAME_ACTORS, f"{len(shown)} enemies are alive, with {summary['enemy_actors']} actors")
        if summary["player"] is not None:
            shown["player"] = tuple(summary["player"])
        cells = {name: piece.cell for name, piece in self._pieces.items()}
        if shown != cells:
            names = sorted({name for name, _ in shown.items() ^ cells.items()})
            self.broken(SAME_PIECES, f"the events and the board disagree about {', '.join(names[:5])}")
        self._count(summary["consumption"])

    def _spawned(self, event: Spawned) -> None:
        name = event.piece
        allowed = self._restarting if name == "player" else event.by == "click" and not self._over
        if (self._paused or self._over) and not allowed:
            self._while_frozen(f"{name} appeared")
        if name == "player":
            self._restarting = False
        elif name in self._departed:
            self._absent(name, "appeared again")
        if name in self._pieces:
            self.broken(SAME_PIECES, f"{name} appeared while it was on the board", self._pieces[name].landed)
        self._land(self._pieces.setdefault(name, _Piece(name, event.cell)), event.cell)

    def _land(self, piece: _Piece, cell: Cell) -> None:
        column, row = cell
        if column < 0 or row < 0 or column >= self._size or row >= self._size:
            self.broken(ONE_STEP, f"{piece.name} landed off the board, at {list(cell)}")
        if (other := self._occupants.setdefault(cell, piece)) is not piece:
            self.broken(ONE_A_CELL, f"{piece.name} and {other.name} share {list(cell)}", other.landed)
            self._occupants[cell] = piece
        if self._meal_at is not None:
            if self._meal_at != (piece.name, cell):
                self.broken(SAME_PIECES, f"{self._meal_at[0]} ate a piece without landing on it")
            self._meal_at = None
        piece.cell = cell
        piece.landed = self.delivery

    def _ate(self, event: Ate) -> None:
        if self._paused or self._over:
            self._while_frozen(f"{event.victim} was eaten")
        if event.eater in self._departed and event.eater not in self._pieces:
            self._absent(event.eater, f"ate {event.victim}")
        elif event.victim in self._pieces:
            self._meal_at = (event.eater, self._pieces[event.victim].cell)
        self._depart(event.victim, "was eaten")
        self._meals += event.eater == "player"
        self._count(event.consumption)

    def _depart(self, name: str, how: str) -> None:
        if name not in self._pieces:
            self._absent(name, how)
            return
        self._occupants.pop(self._pieces.pop(name).cell, None)
        self._departed[name] = self.delivery
        if len(self._departed) > _DEPARTURES:
            del self._departed[next(iter(self._departed))]

    def _absent(self, name: str, action: str) -> None:
        when = "after it had left the board" if name in self._departed else "while not on the board"
        self.broken(EATEN_ONCE, f"{name} {action} {when}", self._departed.get(name, 0))

    def _count(self, consumption: int) -> None:
        if consumption != self._meals:
            self.broken(CONSUMPTION, f"Consumption is {consumption} after {self._meals} meals by the player")

    def _while_frozen(self, action: str) -> None:
        state = "over" if self._over else "paused"
        self.broken(FROZEN, f"{action} while the game was {state}", max(0, self._over or self._paused))
