"""The facts that Swarm adds to Frenzy's. Traces store them, so their names and fields are fixed."""

from ....actors.messages import Event
from .. import events


class StageBegan(Event):
    number: int

    def __str__(self) -> str:
        return f"stage {self.number} began"


class Grew(Event):
    """Comes just after an enemy has landed on another."""

    piece: str
    worth: int

    def __str__(self) -> str:
        return f"{self.piece} grew to a worth of {self.worth}"


class Caught(Event):
    """Comes just after the player has landed on an enemy."""

    piece: str
    worth: int
    combo: int

    def __str__(self) -> str:
        return f"{self.piece} was worth {self.worth}, times a combo of {self.combo}"


class Bit(Event):
    """An enemy has run into a player who had a life to spare. It is taken off the board next."""

    piece: str
    lives: int

    def __str__(self) -> str:
        return f"{self.piece} bit the player, whose lives fell to {self.lives}"


class Won(Event):
    bonus: int

    def __str__(self) -> str:
        return f"the last enemy was gone, for a bonus of {self.bonus}"


EVENTS = (*events.EVENTS, StageBegan, Grew, Caught, Bit, Won)
