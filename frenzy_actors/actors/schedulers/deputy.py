"""A thread that makes calls which may never return, so that its caller can go on without it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from types import FrameType
from typing import Any, TypeVar

from ...core.process.watchdog import LOOK_SECONDS, is_held_by_debugger, leave_behind
from ...core.stacks import top_frame
from ..watchdog import Abandoned, abandon

Result = TypeVar("Result")


class NoAnswer(Exception):
    def __init__(self, top: FrameType | None) -> None:
        #: Where the call stood.
        self.top = top


class Stopwatch:
    """Counts the processor's time while the process computes, and laps while it waits.

    So a machine that is busy, or was suspended, blames nobody.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        self._cpu = time.process_time()

    def lap(self, seconds: float) -> None:
        before, self._cpu = self._cpu, time.process_time()
        used = self._cpu - before
        self.seconds += seconds if used < seconds / 50 else min(seconds, max(used, seconds / 10))


class Deputy:
    """It serves one caller, until a call goes unanswered. What it calls must not raise."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._results: SimpleQueue[Any] = SimpleQueue()
        self._thread = threading.Thread(target=_serve, args=(self._calls, self._results), name="deputy", daemon=True)
        self._thread.start()

    def call(self, function: Callable[[], Result], seconds: float) -> Result:
        self._calls.put(function)
        watch = None
        while watch is None or watch.seconds < seconds:
            try:
                result: Result = self._results.get(timeout=LOOK_SECONDS)
            except Empty:
                watch = watch or Stopwatch()
                watch.lap(0 if is_held_by_debugger() else LOOK_SECONDS)
            else:
                return result
        raise NoAnswer(top_frame(self._thread))

    def abandon(self) -> None:
        self._calls.put(None)
        leave_behind(self._thread)
        abandon(self._thread)

    def dismiss(self) -> None:
        self._calls.put(None)
        self._thread.join()


def _serve(calls: SimpleQueue[Callable[[], object] | None], results: SimpleQueue[Any]) -> None:
    with suppress(Abandoned):
        while (function := calls.get()) is not None:
            results.put(function())
