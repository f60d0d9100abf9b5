"""What the actors of Cats vs. Mice say to each other."""

from typing import Literal

import msgspec

from ...actors.messages import Message, plain
from ..kit.board import BoardSnapshot, Cell, Pause, Restart, Resume, TogglePause
from ..kit.rounds import Answer
from .level import Entry


class Place(Message):
    cat: str
    cell: Cell


class Cage(Message):
    cell: Cell


class Collect(Message):
    """The cheese on one tile, or with no tile all that is on the floor."""

    cell: Cell | None = None


class ToggleSpeed(Message):
    pass


class Begin(Message):
    """Starts the level. It goes through the player, so any input that was sent ahead arrives first."""


class Timed(Message):
    """A script's input, sent ahead. The board holds it until its beat, counted through pauses."""

    beat: int
    action: Literal["place", "cage", "collect", "pause", "resume", "restart"]
    cat: str = ""
    cell: Cell = (0, 0)

    @classmethod
    def of(cls, beat: int, message: Message) -> "Timed":
        return msgspec.convert({"beat": beat, "action": type(message).__name__.lower(), **plain(message)}, cls)

    @property
    def input(self) -> Place | Cage | Collect | Pause | Resume | Restart:
        match self.action:
            case "place":
                return Place(self.cat, self.cell)
            case "cage":
                return Cage(self.cell)
            case "collect":
                return Collect()
            case "pause":
                return Pause()
            case "resume":
                return Resume()
            case "restart":
                return Restart()


Input = Place | Cage | Collect | ToggleSpeed | Begin | Timed | Pause | TogglePause | Resume | Restart


class Lane(Message):
    """The board to a mouse: your speed, and the gap to the next cat."""

    speed: int
    gap: int | None


class Touching(Message):
    """The board to a mouse: this cat is in reach."""

    beat: int
    cat: str


class Prompt(Message):
    """The board to a cat, a vacuum or the spawner: the beat, and whether a mouse calls for you."""

    beat: int
    mouse: bool = False


class Leave(Message):
    """The board to a cat, a mouse or a vacuum: you are off the floor."""


class Wait(Answer):
    pass


class Walk(Answer):
    distance: int


class Bite(Answer):
    cat: str


class Throw(Answer):
    pass


class Cook(Answer):
    pass


class Pounce(Answer):
    pass


class Sweep(Answer):
    distance: int


class Arrivals(Answer):
    mice: tuple[Entry, ...]
    #: In Endless, the wave that begins in this beat, if one does.
    wave: int = 0


class CatState(Message):
    name: str
    kind: str
    cell: Cell
    hp: int
    placed_at: float
    acted_at: float = -1.0


class MouseState(Message):
    name: str
    kind: str
    #: Its own row first.
    rows: tuple[int, ...]
    x: int
    #: Where it stood before the last beat.
    was: int
    length: int
    hp: int
    speed: int
    bit_at: float = -1.0
    hit_at: float = -1.0


class ShotState(Message):
    number: int
    kind: str
    row: int
    x: int
    was: int


class VacuumState(Message):
    name: str
    row: int
    #: None until it starts.
    x: int | None = None
    was: int = 0


class Flourish(Message):
    """Something that has just happened at a spot, for the view to show."""

    number: int
    #: The kind of shot that hit, or one of bite, beaten, pounce, gone, collected, placed and vacuum.
    kind: str
    row: int
    x: int
    at: float
    amount: int = 0


class CatsSnapshot(BoardSnapshot):
    waiting: bool
    beat: int
    beat_at: float
    double_speed: bool
    cheese: int
    beaten: int
    cats: tuple[CatState, ...]
    mice: tuple[MouseState, ...]
    shots: tuple[ShotState, ...]
    vacuums: tuple[VacuumState, ...]
    #: Each tile with cheese on it, and how much.
    piles: tuple[tuple[Cell, int], ...]
    flourishes: tuple[Flourish, ...]
    #: Each kind of mouse that has entered, and the beat in which the first did.
    met: tuple[tuple[str, int], ...]
    #: The latest wave, in Endless.
    wave: int

    unlisted = (*BoardSnapshot.unlisted, "beat_at", "flourishes")

    @property
    def unused_vacuums(self) -> list[int]:
        """Their rows."""
        return [vacuum.row for vacuum in self.vacuums if vacuum.x is None]
