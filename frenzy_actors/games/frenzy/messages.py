"""What Frenzy's actors say to each other."""

from typing import Literal

from ...actors.foreign import FaultKind
from ...actors.messages import Crashed, Message
from ..kit.board import BoardSnapshot, Cell, Pause, Restart, Resume, TogglePause
from .rules import Direction, Motion, Piece

Origin = Literal["start", "timer", "click", "refill"]


class Turn(Message):
    """The board to an enemy or the spawner: it is time. An enemy that heeds the player is told where the player was."""

    player: Cell | None = None


class Move(Message):
    """A piece to the board. An enemy names its following step too."""

    step: Direction
    next: Direction | None = None


class Eaten(Message):
    """The board to an enemy: you are off the board."""


class Vacancy(Message):
    """The board to the spawner: the swarm is one short."""


class Summon(Message):
    """The spawner to the board: add an enemy."""

    by: Origin


class Quicken(Message):
    """In Rush, the pace is due to rise."""


class Held(Message):
    """The board to itself: a request that came too soon, sent again for when it is due."""

    name: str
    request: Move | Summon | Quicken


class Spawn(Message):
    """A click on a cell."""

    cell: Cell


class Faster(Message):
    pass


class Slower(Message):
    pass


Input = Move | Spawn | Faster | Slower | Pause | TogglePause | Resume | Restart
ToBoard = Input | Summon | Held | Crashed


class Meal(Message):
    number: int
    at: float
    cell: Cell
    eater: str
    eater_label: str
    victim: str
    victim_label: str
    victim_motion: Motion | None

    @property
    def text(self) -> str:
        return f"{self.eater_label} ate {self.victim_label}"


class Mishap(Message):
    """A fault of a user's piece, for the view to show where it happened."""

    piece: str
    cell: Cell
    at: float
    kind: FaultKind
    text: str


class FrenzySnapshot(BoardSnapshot):
    pieces: tuple[Piece, ...]
    consumption: int
    interval_ms: int
    #: The latest meals, oldest first.
    meals: tuple[Meal, ...]
    #: The meal that ended the game, while it is over.
    death: Meal | None
    #: Whether a clicked enemy has been on the board in this game, which then sets no record.
    unranked: bool
    #: The running time at which the spawner is next due.
    next_spawn: float | None
    #: Which game of the run this is. Each restart draws on from the same seed.
    game: int
    #: The latest, oldest first.
    mishaps: tuple[Mishap, ...]

    unlisted = (*BoardSnapshot.unlisted, "unranked", "next_spawn", "mishaps")
