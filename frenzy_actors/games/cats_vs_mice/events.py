"""The facts that the board of Cats vs. Mice announces. Traces store them, so they are fixed.

Positions are in 1/1200 tile.
"""

from typing import Literal

from ...actors.messages import Event
from ..kit.board import Cell, Paused, Restarted, Resumed
from .rules import TILE

Weapon = Literal["shot", "pounce", "vacuum"]
Reason = Literal["beaten", "caged", "pounced", "finished"]


class Opened(Event):
    """A level begins, on an empty floor."""

    cheese: int

    def __str__(self) -> str:
        return f"the level began with {self.cheese} cheese"


class Beat(Event):
    number: int


class Placed(Event):
    piece: str
    kind: str
    cell: Cell

    def __str__(self) -> str:
        return f"{self.piece} ({self.kind}) was placed at {list(self.cell)}"


class Paid(Event):
    amount: int
    purse: int

    def __str__(self) -> str:
        return f"{self.amount} cheese was paid, leaving {self.purse}"


class Cooked(Event):
    piece: str
    amount: int


class Collected(Event):
    cell: Cell
    amount: int
    purse: int


class Entered(Event):
    piece: str
    kind: str
    rows: tuple[int, ...]
    x: int
    length: int

    def __str__(self) -> str:
        return f"{self.piece} ({self.kind}) entered row {self.rows[0]}"


class Walked(Event):
    piece: str
    x: int

    def __str__(self) -> str:
        return f"{self.piece} walked to x = {self.x / TILE:.2f}"


class Threw(Event):
    piece: str
    shot: int


class Hit(Event):
    piece: str
    shot: int
    hp: int

    def __str__(self) -> str:
        return f"{self.piece} was hit, leaving {self.hp} HP"


class Pounced(Event):
    piece: str
    victim: str
    hp: int

    def __str__(self) -> str:
        return f"{self.piece} pounced on {self.victim}, leaving {self.hp} HP"


class Bit(Event):
    piece: str
    victim: str
    hp: int

    def __str__(self) -> str:
        return f"{self.piece} bit {self.victim}, leaving {self.hp} HP"


class Swept(Event):
    """A vacuum starts, at 0, or drives on."""

    piece: str
    row: int
    x: int


class Beaten(Event):
    piece: str
    by: Weapon

    def __str__(self) -> str:
        return f"{self.piece} was beaten by a {self.by}"


class Left(Event):
    """A cat or a vacuum is off the floor."""

    piece: str
    reason: Reason

    def __str__(self) -> str:
        return f"{self.piece} left the floor ({self.reason})"


class WaveBegan(Event):
    """Only in Endless."""

    number: int

    def __str__(self) -> str:
        return f"wave {self.number} began"


class Ended(Event):
    status: Literal["won", "lost"]
    #: The mouse that reached the feast.
    piece: str | None = None

    def __str__(self) -> str:
        return "the level was won" if self.piece is None else f"{self.piece} reached the feast, and the level was lost"


EVENTS = (
    *(Opened, Beat, Placed, Paid, Cooked, Collected, Entered, Walked, Threw, Hit),
    *(Pounced, Bit, Swept, Beaten, Left, WaveBegan, Ended, Paused, Resumed, Restarted),
)
