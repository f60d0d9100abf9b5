"""A thread that makes calls which may never return, so that its caller can go on without it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from types import FrameType
from typing import Any, TypeVar

from ...core.process.watchdog import LOOK_SECONDS, is_held_by_debugger
from ...core.stacks import top_frame
from ..watchdog import Abandoned, abandon

Result = TypeVar("Result")


class NoAnswer(Exception):
    def __init__(self, top: FrameType | None) -> None:
        #: Where the call stood.
        self.top = top


class Deputy:
    """It serves one caller, until a call goes unanswered. What it calls must not raise."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._results: SimpleQueue[Any] = SimpleQueue()
        self._thread = threading.Thread(target=_serve, args=(self._calls, self._results), name="deputy", daemon=True)
        self._thread.start()

    def call(self, function: Callable[[], Result], seconds: float) -> Result:
        """The time is counted in looks, so that a machine which was suspended blames nobody."""
        self._calls.put(function)
        looks = 0
        while looks * LOOK_SECONDS < seconds:
            try:
                result: Result = self._results.get(timeout=LOOK_SECONDS)
            except Empty:
                looks += not is_held_by_debugger()
            else:
                return result
        raise NoAnswer(top_frame(self._thread))

    def abandon(self) -> None:
        self._calls.put(None)
        abandon(self._thread)

    def dismiss(self) -> None:
        self._calls.put(None)
        self._thread.join()


def _serve(calls: SimpleQueue[Callable[[], object] | None], results: SimpleQueue[Any]) -> None:
    with suppress(Abandoned):
        while (function := calls.get()) is not None:
            results.put(function())
