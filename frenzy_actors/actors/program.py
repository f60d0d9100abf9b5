"""The one interface through which the schedulers and the trace tools reach a set of actors."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from ..core.record import RUNTIME, Fate
from .actor import Cast
from .laws import Laws
from .messages import Event, Message


@dataclass(frozen=True)
class Cue:
    """One timed message from outside."""

    at: float
    to: str
    message: Message
    sender: str = "script"


class Program(ABC):
    """Actors and their laws. It holds no state: each run takes a new cast and new laws."""

    name: str
    mode: str = "play"
    #: Whatever else a replay needs in order to make the same cast.
    options: object = None
    #: Senders whose messages no replay could predict. Replay injects what they sent and never runs them.
    outside: frozenset[str] = frozenset({RUNTIME})
    #: Whether each message and event is checked as it is sent. Our own games are tested instead, which is faster.
    validated = False
    #: Whether it has `Foreign` actors.
    has_foreign_actors = False
    #: What to do if the system refuses a thread.
    thread_advice = "Ask for fewer"
    #: How long a run lasts at most, if the program says.
    seconds = math.inf
    #: Whether a run is meant to end by itself, or to go on for ever. A game is neither, and is cut off.
    comes_to_rest = forever = False
    #: Past this many deliveries a run is stuck.
    max_steps: int | None = None
    #: A failure's story tells every delivery of a run that has no more than this.
    told_in_full = 12
    #: The messages that may come from outside, and the events that may be announced.
    inputs: Sequence[type[Message]] = ()
    events: Sequence[type[Event]] = ()
    #: The events that `why` explains by default.
    endings: tuple[type[Event], ...] = ()
    #: What `why` says of a run that has none of those, no crash and no broken law.
    nothing_to_explain = "No law was broken"
    #: The events that `why` folds away when they come in a row.
    routine: tuple[type[Event], ...] = ()

    @abstractmethod
    def cast(self) -> Cast:
        """New actors to begin a run with."""

    @abstractmethod
    def laws(self) -> Laws:
        """New laws to watch a run."""

    def identity(self) -> dict[str, Any]:
        """The keys of a trace's header that say which program this is."""
        return {"game": self.name, "mode": self.mode, "options": msgspec.to_builtins(self.options) or {}}

    def fate(self, actor: str) -> Fate | None:
        """For `why`, if the program's events can say more of an actor's end than its mail does."""
        return None

    def summary(self, cast: Cast, living: Collection[str]) -> dict[str, Any]:
        """The program's own keys of the summary. Called only while no handler runs."""
        return {}
