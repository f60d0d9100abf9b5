"""The facts that Waves adds to Frenzy's. Traces store them, so their names and fields are fixed."""

from ....actors.messages import Event
from ...kit.board import Cell
from .. import events
from .rules import PickupKind


class WaveBegan(Event):
    number: int

    def __str__(self) -> str:
        return f"wave {self.number} began"


class WaveCleared(Event):
    number: int
    bonus: int

    def __str__(self) -> str:
        return f"wave {self.number} was cleared, for a bonus of {self.bonus}"


class Scored(Event):
    """For an enemy that the player has just eaten, blasted or blocked."""

    piece: str
    combo: int
    points: int

    def __str__(self) -> str:
        return f"{self.piece} scored {self.points} points, with a combo of {self.combo}"


class Dropped(Event):
    kind: PickupKind
    cell: Cell

    def __str__(self) -> str:
        return f"a {self.kind} appeared at {list(self.cell)}"


class Faded(Event):
    def __str__(self) -> str:
        return "the pickup faded"


class Took(Event):
    kind: PickupKind

    def __str__(self) -> str:
        return f"the player took a {self.kind}"


class Thawed(Event):
    def __str__(self) -> str:
        return "the enemies thawed"


class Blocked(Event):
    """An enemy has run into the shield, which is spent."""

    piece: str

    def __str__(self) -> str:
        return f"the shield stopped {self.piece}"


EVENTS = (*events.EVENTS, WaveBegan, WaveCleared, Scored, Dropped, Faded, Took, Thawed, Blocked)
