"""The recorder's threads, which run freely and say what they wait for, and the watch for a deadlock among them."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

from ...core.process import watchdog
from .. import cleanup
from ..deadlock import fatal_cycle, is_certain, is_likely
from ..model import Primitive, RunState, Subject, ThreadState, VisibleLock, Wait
from ..patches.futures import wake_getters
from ..program import Abort
from ..verbs import Verb

#: A wait that cannot be woken looks this often at whether its run is over.
SLICE = 0.1
#: A wait that some other thread might yet end is a deadlock only if nothing changes for this many ticks.
DOUBTFUL_TICKS = 20


class RecordedThread(ThreadState):
    def __init__(self, run: RunState, name: str) -> None:
        super().__init__(run, name)
        self.waiting: tuple[Verb, Subject, Callable[[], object]] | None = None

    def wait(self) -> Wait | None:
        if (future := self.future) is not None:
            record = getattr(future, "_frenzy_record", None)
            return None if future._result is not None else Wait(Verb.FUTURE if record is None else Verb.REPLY, record)
        waiting = self.waiting
        return Wait(waiting[0], waiting[1]) if waiting is not None and waiting[2]() else None

    def is_at_rest(self) -> bool:
        """Whether it is an actor or a pool's worker with nothing to do."""
        if self.actor is not None:
            return not self.actor.actor_inbox.waiting() and self.idle
        return self.is_idle_worker()

    def acquire(self, lock: VisibleLock, timeout: float | None) -> bool:
        if not lock.real.acquire(False):
            if timeout is None:
                self.block(Verb.LOCK, lock, lambda seconds: lock.real.acquire(True, seconds), lambda: lock.holder)
            elif not lock.real.acquire(True, timeout):
                return False
        lock.taken_by(self)
        return True

    def block(
        self, verb: Verb, what: Subject, attempt: Callable[[float], object], pending: Callable[[], object]
    ) -> None:
        self.waiting = verb, what, pending
        try:
            while not self.run.over and not attempt(SLICE):
                pass
        finally:
            self.waiting = None
        if self.run.over:
            raise Abort

    def wake(self) -> None:
        """Let it see that the run is over."""
        if (future := self.future) is not None:
            wake_getters(future)
        what = waiting[1] if (waiting := self.waiting) else None
        condition = what.object if isinstance(what, Primitive) else None
        if isinstance(condition, threading.Condition) and condition.acquire(timeout=SLICE):
            condition.notify_all()
            condition.release()
        if self.actor is not None:
            self.actor.actor_inbox.wake()


class DeadlockWatch:
    def __init__(self, main: RecordedThread, notify: Callable[[str], None]) -> None:
        self._main = main
        self._notify = notify
        self._suspected: tuple[object, int] = (None, 0)
        self._handlers = _signal_handlers()
        self._told: set[str] = set()

    @property
    def all_are_waiting(self) -> bool:
        return self._suspected[1] > 1

    def deadlocked(self, members: list[Any]) -> list[ThreadState]:
        """The threads that can never go on. They are looked at while they run, so only what lasts counts."""
        cycle = fatal_cycle(members)
        blocked: list[Any] = cycle or [each for each in members if not each.is_at_rest()]
        waits = [each.wait() for each in blocked]
        state = [(each, wait, each.future, each.waiting) for each, wait in zip(blocked, waits, strict=True)]
        ticks = self._suspected[1] + 1 if blocked and all(waits) and state == self._suspected[0] else 0
        self._suspected = state, ticks
        if cycle and is_certain(cycle):
            return cycle if ticks else []
        if ticks < DOUBTFUL_TICKS or (len(cycle) > 1 and is_likely(cycle)):
            return cycle if ticks >= DOUBTFUL_TICKS else []
        if not all(each.is_at_rest() or each.wait() for each in members) or self._may_be_woken(members):
            return []
        blocked = [each for each in blocked if each is self._main or not each.thread.daemon]
        if blocked and (doubt := self._doubt(blocked)):
            if doubt not in self._told:
                self._told.add(doubt)
                self._notify(f"{doubt}. Ctrl-C ends the run.")
            return []
        return blocked

    def _doubt(self, blocked: list[ThreadState]) -> str | None:
        """Why these waits may be no deadlock, if the user would want to know."""
        if native_threads() > 0:  # importing numpy is enough to start some
            return "Every Python thread is waiting. That is a deadlock, unless a native thread ends a wait"
        if blocked == [self._main] and (wait := self._main.wait()) is not None and wait.verb is Verb.EVENT:
            return "Every actor is idle, and main waits for an event that no thread can set"  # as a server's may
        return None

    def _may_be_woken(self, members: list[ThreadState]) -> bool:
        """Whether a signal's handler, or a thread that is not the run's, could end a wait."""
        foreign = cleanup.has_foreign_threads([*members, self._main], threading.get_ident())
        return foreign or _signal_handlers() != self._handlers


def native_threads() -> int:
    """How many threads of the process Python does not know. Only Linux tells."""
    return len(os.listdir("/proc/self/task")) - len(sys._current_frames()) if os.path.isdir("/proc/self/task") else 0


def _signal_handlers() -> list[object]:
    return [signal.getsignal(number) for number in sorted(signal.valid_signals()) if number != watchdog.WAKE]
