"""What a controlled run knows of its asyncio loops, without importing asyncio. tasks/ implements it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..core.failure import RunFailure
from .model import TaskState


@dataclass
class LoopFacts:
    """What a run's loops have done."""

    #: Whether two tasks were alive at once, or there was a timeout or the like.
    is_concurrent: bool = False
    #: Whether there was a timer or a reading of the clock, without which a hold-up means nothing.
    has_time: bool = False
    #: Whether a task had a name that `cancel` matches, and whether one was cancelled for that.
    has_match: bool = False
    has_cancelled: bool = False
    #: The hashes of the tasks and futures that were put in a set, whose order the program may see.
    in_sets: set[int] = field(default_factory=set)
    #: Whether the program's own factory made a task, whose hash is then its address.
    has_own_factory: bool = False
    #: What is wrong with a loop that was left as it is, and why there can be no proof.
    foreign: str | None = None
    unproved: str | None = None


class Loop(ABC):
    """One that a thread is running."""

    #: The task whose code is running.
    task: TaskState | None

    @abstractmethod
    def tasks(self) -> Sequence[TaskState]:
        """Those that have not ended, oldest first."""

    @abstractmethod
    def before_clock_read(self) -> None:
        """A callback is about to read the clock, and may be held up first."""


class Loops(ABC):
    """All those of a run."""

    facts: LoopFacts

    @abstractmethod
    def note_clock_read(self) -> None:
        """The program has read the clock itself."""

    @abstractmethod
    def excuses(self, error: BaseException) -> bool:
        """Whether an exception that ends a thread is only the cancellation that the search asked for."""

    @abstractmethod
    def unretrieved(self) -> Iterator[RunFailure]:
        """A crash for each exception of a task or a future that nobody has looked at. Each is given once."""

    @abstractmethod
    def before_unwinding(self) -> None: ...

    @abstractmethod
    def clear_up(self, *, was_cut_short: bool) -> None:
        """After the run: let go of the tasks that it has left, and close them if that was not its own doing."""
