"""The facts that Frenzy's board announces. Traces store them, so their names and fields are fixed."""

from typing import Literal

from ...actors.foreign import FaultKind
from ...actors.messages import Event
from ..kit.board import Cell, Paused, Restarted, Resumed
from .messages import Origin

_ORIGINS = {"start": "", "timer": " on the timer", "click": " by a click", "refill": " as a replacement"}
_FAULTS = {"crash": "crashed", "late": "was late", "hang": "hung"}

Sequel = Literal["restarted", "passed over", "taken off", "already gone"]


class Spawned(Event):
    piece: str
    label: str
    cell: Cell
    by: Origin

    def __str__(self) -> str:
        return f"{self.piece} ({self.label}) appeared at {list(self.cell)}{_ORIGINS[self.by]}"


class Moved(Event):
    piece: str
    cell: Cell

    def __str__(self) -> str:
        return f"{self.piece} moved to {list(self.cell)}"


class Ate(Event):
    """Comes just before the landing that causes it."""

    eater: str
    victim: str
    consumption: int

    def __str__(self) -> str:
        return f"{self.eater} ate {self.victim}"


class Removed(Event):
    """Gone without being eaten."""

    piece: str

    def __str__(self) -> str:
        return f"{self.piece} was taken off the board"


class Ignored(Event):
    piece: str
    reason: str

    def __str__(self) -> str:
        return f"a move by {self.piece} was refused ({self.reason})"


class Over(Event):
    def __str__(self) -> str:
        return "the game was over"


class Pace(Event):
    interval_ms: int

    def __str__(self) -> str:
        return f"the pace became {self.interval_ms} ms"


class Fault(Event):
    """Of a user's own piece."""

    actor: str
    kind: FaultKind
    text: str
    sequel: Sequel

    def __str__(self) -> str:
        return f"{self.actor} {_FAULTS[self.kind]} and was {self.sequel}: {self.text}"


EVENTS = (Spawned, Moved, Ate, Removed, Ignored, Paused, Resumed, Over, Restarted, Pace, Fault)
