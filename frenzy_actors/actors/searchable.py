"""What the search needs from a program of our own actors, beyond running it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from ..core.record import OUTSIDE, Recording
from .actor import Cast
from .messages import Message
from .program import Cue, Program


@dataclass(frozen=True)
class Scenario:
    """A short run with random input, for the search to play."""

    game: "Searchable"
    seconds: float
    #: The times at which input comes.
    moments: Sequence[float] = ()


@dataclass(frozen=True)
class Case:
    """All that fixes a run of our own actors, apart from its choices."""

    program: "Searchable"
    seed: int
    seconds: float
    cues: Sequence[Cue] = ()
    #: What it puts to the test, if it is one of a program's small scenarios.
    title: str = ""


class Searchable(Program):
    outside = OUTSIDE
    #: How long a healthy run needs, at most, to change everything in `progress`.
    liveness_timeout: float = 0.0
    #: Input that only asks for a reply and changes nothing, which following a trace leaves out.
    queries: tuple[type[Message], ...] = ()

    @abstractmethod
    def scenario(self, random: Random, *, long: bool) -> Scenario:
        """A short, crowded variant of this program; or a long one, which reaches what happens only late."""

    @abstractmethod
    def small_scenarios(self, seed: int) -> Sequence[Case]:
        """What an exhaustive search plays, each in every order."""

    def as_recorded(self, trace: Recording) -> "Searchable":
        """This program with the options that one of its own traces had."""
        return self

    def seconds_to_follow(self, recorded: float) -> float:
        """How long a run lasts that follows a trace of this length."""
        return recorded + 0.001

    def random_input(self, cast: Cast, random: Random) -> tuple[str, Message] | None:
        """Input that is likely to matter as things stand, and whom to send it to."""
        return None

    def progress(self, cast: Cast) -> Mapping[str, object]:
        """Values that must keep changing, by name. One that stands still means that the run is stuck."""
        return {}
