"""Which handler or law a stalled run is in, and how the run then ends. core/process/watchdog.py watches."""

import threading
from collections.abc import Callable, Sequence
from typing import Protocol

from ..core.failure import Kind, RunFailure
from ..core.process.watchdog import LOOK_SECONDS, Watch, raise_in, run_watched
from ..core.stacks import frames_of, site_of, top_frame
from .actor import handle
from .foreign import HANG_SECONDS
from .journal import Journal, judge
from .laws import judge_actors, judge_end, unmet_goals
from .messages import Delivery, Start
from .program import Program

#: A handler may take the whole of a run's seconds and this much more. Shutdown waits as long for messages to land.
GRACE_SECONDS = 5.0
#: After Ctrl-C, a handler gets this long to return.
LAST_CHANCE_SECONDS = 1.0
#: Stands in a failure for the actor, if it was the laws that failed.
LAWS = "the laws"


class Abandoned(BaseException):
    """Raised in a thread that has been given up on, so that an endless loop does not outlive its run."""


class Watched(Protocol):
    journal: Journal

    @property
    def patience(self) -> float:
        """How long one handler or law may take, in real seconds."""

    def fail(self, failure: RunFailure | str) -> None: ...

    def give_up(self, failure: RunFailure, in_hand: list[Delivery]) -> None:
        """End the run without the thread that is stuck."""


def patience_in_a_search(program: Program, seconds: float) -> float:
    """A foreign actor gets no longer than it would in play."""
    return HANG_SECONDS if program.has_foreign_actors else seconds + GRACE_SECONDS


def watch(job: Callable[[], object], runs: Sequence[Watched]) -> None:
    """Do a job, and give up on its run if that gets stuck. The job may add the run to the list as it makes it."""
    run_watched(job, lambda thread: _RunWatch(thread, runs), "stepper")


class _RunWatch(Watch):
    def __init__(self, thread: threading.Thread, runs: Sequence[Watched]) -> None:
        self._thread = thread
        self._runs = runs

    def progress(self) -> object:
        return next(((run.journal.count, run.journal.laws.delivery) for run in self._runs), None)

    def give_up_if_overdue(self, seconds: float, busy: bool) -> bool:
        run = self._runs[0]
        for suspect in (self._thread, run.journal.reader) if seconds > run.patience else ():
            if suspect is not None and (failure := stuck_at(suspect)):
                self._give_up(failure, suspect)
                return True
        return False

    def interrupted(self) -> None:
        for run in self._runs:
            run.fail("interrupted")
        self._thread.join(LAST_CHANCE_SECONDS)
        if self._thread.is_alive() and self._runs:
            self._give_up(RunFailure(Kind.STUCK, "it was interrupted"), self._thread)

    def _give_up(self, failure: RunFailure, suspect: threading.Thread) -> None:
        frames = frames_of(top_frame(self._thread))
        in_hand = [frame.f_locals["delivery"] for frame in frames if frame.f_code is handle.__code__]
        self._runs[0].give_up(failure, in_hand[-1:])
        abandon(suspect)
        abandon(self._thread)
        self._thread.join(LOOK_SECONDS)


def stuck_at(thread: threading.Thread) -> RunFailure | None:
    """Which handler or law a thread is in, and at which line. None if it is in neither."""
    top = top_frame(thread)
    for frame in frames_of(top):
        if frame.f_code is handle.__code__:
            delivery = frame.f_locals["delivery"]
            kind = type(delivery.body)
            actor = delivery.to
            where = " from on_start" if kind is Start else f" from handling {kind.__name__}"
        elif frame.f_code in (judge.__code__, judge_end.__code__, judge_actors.__code__, unmet_goals.__code__):
            actor = LAWS
            where = ""
        else:
            continue
        site = site_of(top)
        place = "" if site is None else f", at {site.file}, line {site.line}"
        return RunFailure(Kind.STUCK, f"{actor} never returned{where}{place}", actor=actor)
    return None


def abandon(thread: threading.Thread) -> None:
    raise_in(thread, Abandoned)
