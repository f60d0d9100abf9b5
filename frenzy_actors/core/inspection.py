"""How to listen to a run of either engine, and to look at it while it stands still."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Literal, Protocol

from .choice import Fault, Step
from .record import Line
from .stacks import Mark

#: An inspection holds at most this much of an actor's mail, so its size does not grow with the run.
MOST_MAIL = 24
RUN_IS_OVER = "The run is over"


@dataclass(frozen=True)
class Envelope:
    """A message on its way, or another step that an actor or a thread could take next."""

    name: str
    sender: str
    to: str
    text: str
    kind: Literal["message", "timer", "step"] = "message"
    #: When it was sent, if that is known: after this delivery, or in a plain run after this many steps.
    sent: int | None = None
    #: Why it cannot be taken now, if it cannot.
    held: str | None = None
    faults: Sequence[Fault] = ()


@dataclass(frozen=True)
class Inspection:
    """One actor or thread. Its object is the live one: read it before the run goes on, and call nothing."""

    name: str
    #: None for a thread that is no actor.
    object: object
    #: Its mail, oldest first, and its next step.
    mail: Sequence[Envelope] = ()
    ended: bool = False
    #: What it is blocked on, as in "waits for ...", and who is expected to end that. Waiting for mail is neither.
    waits_for: str | None = None
    waits_on: str | None = None
    #: Where it is in the user's code. None between handlers.
    line: Mark | None = None
    #: For a thread: the locks that it holds, and the values that its function works with.
    holds: Sequence[str] = ()
    values: Mapping[str, str] = field(default_factory=dict)


class Paused(Protocol):
    """A run, as an observer sees it."""

    def actor_named(self, name: str) -> object: ...

    def aside(self) -> AbstractContextManager[object]:
        """A block that is no part of the run, such as a debugger's prompt."""


class Observer:
    """Listens to a run. Each method is called on the run's own thread, while nothing else moves."""

    #: Set this to leave the run unfinished.
    done = False

    def before_step(self, run: Paused, step: Step | Line) -> None:
        """A step is about to be taken. A replay gives the recorded line whose handler is about to run."""

    def began(self, run: Paused, step: Step) -> None:
        """In a run of threads: a step's own thread has got its turn."""

    def delivered(self, run: Paused, line: Line) -> None:
        """A line has joined the record. A plain run's does as its handler begins, and ours as it ends."""

    def finished(self, run: Paused) -> None:
        """The verdict is in, and every thread still stands where it was."""
