"""The one interface through which the schedulers and the tools reach a game."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from .actor import Cast
from .laws import Laws
from .messages import Delivery, Event, Message


@dataclass(frozen=True)
class Cue:
    """One timed message from outside."""

    at: float
    to: str
    message: Message
    sender: str = "script"


@dataclass(frozen=True)
class Scenario:
    """A short game with random input, for the search to play."""

    game: "Game"
    seconds: float
    #: The times at which input comes.
    moments: Sequence[float] = ()


class Game(ABC):
    """A game with its options chosen. It holds no state: each run takes a new cast and new laws."""

    name: str
    mode: str = "play"
    #: Whatever else a replay needs in order to make the same cast. It goes in the trace's header.
    options: object = None
    #: The name of a deliberate bug that has been swapped in, and what it gets wrong.
    bug: str | None = None
    flaw: str = ""
    #: The messages that may come from outside, and the events that may be announced.
    inputs: Sequence[type[Message]] = ()
    events: Sequence[type[Event]] = ()
    #: The events that end a game, which `why` explains by default.
    endings: tuple[type[Event], ...] = ()
    #: The events that `why` folds away when they come in a row.
    routine: tuple[type[Event], ...] = ()
    #: How long a healthy game needs, at most, to change everything in `progress`.
    patience: float = 0.0

    @abstractmethod
    def cast(self) -> Cast:
        """New actors to begin a run with."""

    @abstractmethod
    def laws(self) -> Laws:
        """New laws to watch a run."""

    @abstractmethod
    def scenario(self, random: Random, *, long: bool) -> Scenario:
        """A short, crowded variant of this game; or a long one, which reaches what happens only late."""

    def vet(self, batch: Sequence[Delivery]) -> None:  # noqa: B027
        """Raise if the actors have sent or announced something that no trace could hold."""

    def random_input(self, cast: Cast, random: Random) -> tuple[str, Message] | None:
        """Input that is likely to matter as things stand, and whom to send it to."""
        return None

    def summary(self, cast: Cast, living: Collection[str]) -> dict[str, Any]:
        """The game's own keys of the summary. Called only while no handler runs."""
        return {}

    def progress(self, cast: Cast) -> Mapping[str, object]:
        """Values that must keep changing, by name. One that stands still means the game is stuck."""
        return {}
