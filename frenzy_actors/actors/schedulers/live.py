"""What callers may ask of any scheduler that plays a run afresh, and what a window may ask of one in real time."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...core.outcome import Outcome
from ..actor import AnyActor, is_ctrl_c
from ..journal import Reader
from ..messages import Delivery
from ..program import Program
from .base import Scheduler
from .clock import Clock

#: How often a caller that waits for a run looks up.
POLL_SECONDS = 0.02

Done = Callable[[], bool] | None


class Live(Scheduler):
    #: Whether a handler that blocks would block the caller too.
    needs_watching = False

    def __init__(self, program: Program, seed: int, readers: Sequence[Reader] = ()) -> None:
        super().__init__(program, seed, readers)
        #: No timer that is due after this time is released.
        self.deadline = math.inf
        #: After `finish`, the names of the threads that did not end.
        self.threads_left: list[str] = []
        #: The real time, which in virtual time is never started.
        self.clock = Clock()

    @property
    @abstractmethod
    def drained(self) -> bool:
        """Whether nothing is left to deliver."""

    @abstractmethod
    def start(self) -> None:
        """Begin the run."""

    @abstractmethod
    def work(self) -> None:
        """Let the run go on for a moment."""

    @abstractmethod
    def ended(self, done: Done = None) -> bool:
        """Whether the run has failed, reached its deadline, or come to rest with `done()` true."""

    @abstractmethod
    def finish(self) -> Outcome:
        """Let the messages on their way arrive, release no more timers, end every thread, and sum up."""

    def peak_mailbox(self, name: str) -> int:
        """The most mail that has waited at once for one of the first actors."""
        return self.cast[name]._context.peak_mail

    def advance(self, until: float, done: Done = None) -> None:
        """Run up to a time, or until `done()` holds at a moment when only timers are pending."""
        self.deadline = until
        self.start()
        while not self.ended(done):
            self.work()

    def complete(self, drive: Callable[[], None]) -> Outcome:
        """Call `drive`, and then finish the run whatever has happened."""
        try:
            drive()
            return self.finish()
        except BaseException as error:
            if is_ctrl_c(error):
                self.interrupt()
                self.finish()
                raise
            self.fail_by(error, "the run", "the run could not go on")
        return self.outcome or self.finish()


@dataclass(frozen=True)
class ActorState:
    name: str
    thread_id: int | None
    #: How many messages wait for it.
    mailbox: int


class RealTime(Live):
    """A run that keeps pace with the wall clock, and can have a guest: an actor that the caller's thread runs."""

    @abstractmethod
    def host(self, name: str, actor: AnyActor) -> None:
        """Add the guest."""

    @abstractmethod
    def pump(self) -> None:
        """Let the guest handle its mail."""

    @abstractmethod
    def reserve_cpu_after(self, seconds: float) -> None:
        """The caller is idle for this long, and then needs the processor."""

    def pending_timers(self) -> Counter[str]:
        """How many timers are set for each actor."""
        return Counter(timer.to for timer in self._timers.pending())

    @abstractmethod
    def inspect(self, most: int) -> tuple[list[ActorState], list[Delivery]]:
        """The oldest actors, and the latest deliveries."""
