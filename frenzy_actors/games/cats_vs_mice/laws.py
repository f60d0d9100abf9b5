"""The laws of Cats vs. Mice. They follow the events, and share no code with the board."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...actors.laws import Laws
from ...actors.messages import Event
from ..kit.board import Cell, Paused, Restarted, Resumed
from .events import (
    Beat,
    Beaten,
    Collected,
    Ended,
    Entered,
    Hit,
    Left,
    Opened,
    Paid,
    Placed,
    Swept,
    Threw,
    Walked,
)

ONE_A_TILE, PURSE, MICE_ADD_UP, NOTHING_PASSES, ONE_HIT, FROZEN = range(1, 7)

_TILE = 1200
_BODY_LEFT = 300
_BODY_RIGHT = 900


@dataclass(slots=True)
class _Mouse:
    rows: tuple[int, ...]
    x: int
    length: int


class CatsLaws(Laws):
    def __init__(self) -> None:
        self._paused: int | None = None
        self._open(0)

    def _open(self, cheese: int) -> None:
        self._purse = cheese
        self._paid_at = 0
        self._cats: dict[Cell, tuple[str, int]] = {}
        self._mice: dict[str, _Mouse] = {}
        self._beaten: dict[str, int] = {}
        self._vacuums: dict[str, int] = {}
        self._touched: dict[str, int] = {}
        #: The shots that have been thrown and have not hit.
        self._shots: set[int] = set()
        self._ended: int | None = None

    def see(self, event: Event) -> None:
        if (since := self._paused if self._ended is None else self._ended) is not None and not isinstance(
            event, Paused | Resumed | Restarted | Opened
        ):
            self.broken(FROZEN, f"{event}, while the game was {'paused' if self._ended is None else 'over'}", since)
        match event:
            case Walked():
                self._walked(event)
            case Beat() | Ended():
                for name, delivery in self._touched.items():
                    self.broken(NOTHING_PASSES, f"{name} survived a vacuum's touch", delivery)
                self._touched = {}
                self._ended = self.delivery if isinstance(event, Ended) else self._ended
            case Threw():
                self._shots.add(event.shot)
            case Hit():
                if event.shot not in self._shots:
                    self.broken(ONE_HIT, f"shot {event.shot} hit {event.piece}, and was spent or never thrown")
                self._shots.discard(event.shot)
            case Swept():
                self._swept(event)
            case Entered():
                if event.piece in self._mice or event.piece in self._beaten:
                    self.broken(MICE_ADD_UP, f"{event.piece} entered twice")
                self._mice[event.piece] = _Mouse(event.rows, event.x, event.length)
            case Beaten():
                self._living(event.piece, "was beaten")
                self._mice.pop(event.piece, None)
                self._touched.pop(event.piece, None)
                self._beaten[event.piece] = self.delivery
            case Placed():
                if event.cell in self._cats:
                    other, delivery = self._cats[event.cell]
                    self.broken(ONE_A_TILE, f"{event.piece} and {other} share {list(event.cell)}", delivery)
                self._cats[event.cell] = (event.piece, self.delivery)
            case Left():
                self._cats = {cell: cat for cell, cat in self._cats.items() if cat[0] != event.piece}
            case Paid() | Collected():
                self._purse += event.amount if isinstance(event, Collected) else -event.amount
                self._count(event.purse)
                self._paid_at = self.delivery
            case Opened():
                self._open(event.cheese)
            case Paused() | Resumed():
                self._paused = self.delivery if isinstance(event, Paused) else None

    def finish(self, summary: Mapping[str, Any]) -> None:
        self._count(summary["cheese"])
        alive = len(summary["mice"])
        beaten = summary["beaten"]
        if (alive, beaten) != (len(self._mice), len(self._beaten)):
            entered = len(self._mice) + len(self._beaten)
            self.broken(MICE_ADD_UP, f"{entered} mice entered; the board has {alive} alive and {beaten} beaten")

    def _count(self, purse: int) -> None:
        if purse != self._purse:
            self.broken(PURSE, f"the purse holds {purse}, and should hold {self._purse}", self._paid_at)
        elif purse < 0:
            self.broken(PURSE, f"the purse fell to {purse}", self._paid_at)

    def _living(self, name: str, action: str) -> _Mouse | None:
        if name not in self._mice:
            self.broken(MICE_ADD_UP, f"{name} {action} while not on the floor", self._beaten.get(name, 0))
        return self._mice.get(name)

    def _walked(self, event: Walked) -> None:
        if (mouse := self._living(event.piece, "walked")) is None:
            return
        # The columns whose cat the nose is now beyond the near side of, and the tail had not cleared.
        first = (event.x - _BODY_RIGHT) // _TILE + 1
        last = (mouse.x + mouse.length - _BODY_LEFT) // _TILE
        for cell in ((column, row) for row in mouse.rows for column in range(first, last + 1)):
            if cell in self._cats:
                self.broken(NOTHING_PASSES, f"{event.piece} walked through {self._cats[cell][0]}", self._cats[cell][1])
        mouse.x = event.x

    def _swept(self, event: Swept) -> None:
        if (start := self._vacuums.get(event.piece)) is not None:
            for name, mouse in self._mice.items():
                if event.row in mouse.rows and mouse.x <= event.x and mouse.x + mouse.length >= start:
                    self._touched[name] = self.delivery
        self._vacuums[event.piece] = event.x
