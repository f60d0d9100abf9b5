"""pytest-timeout's limit is meant for one run of a test, so each run of a search gets the whole of it.

It is not meant for the cost of watching either, so a run gets that much longer.
"""

import math
import signal
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

import pytest

from ..core.current import unwatched
from ..core.process.watchdog import LOOK_SECONDS
from ..threads import cost_of_watching, real
from ..threads.current import current


class Timeouts:
    """A plugin, which does nothing if pytest-timeout is not installed."""

    def __init__(self) -> None:
        #: Whether the limit was reached in the latest run.
        self.expired = False
        #: Whether any run of this test has been let past the limit. The cost of watching is only an estimate, so the
        #: test must then show in an unwatched run that it keeps the limit.
        self.was_extended = False
        self._item: pytest.Item | None = None
        self._settings: Any = None

    @pytest.hookimpl(wrapper=True, optionalhook=True)
    def pytest_timeout_set_timer(self, item: pytest.Item, settings: Any) -> Generator[None, object, object]:
        self._item = item
        self._settings = settings
        before = _alarm_handler()
        extension = self._extension(settings.timeout)
        with _aside():
            result = yield
            _extend_timer_thread(item, extension)
        if (handler := _alarm_handler()) is not before and callable(handler):

            def expire(*arguments: object) -> None:
                __tracebackhide__ = True
                if seconds := extension():
                    unwatched(signal.setitimer, signal.ITIMER_REAL, seconds)
                    return
                self.expired = True
                try:
                    unwatched(handler, *arguments)  # it may come in the middle of a step, and must take none itself
                except pytest.fail.Exception as error:
                    raise error.with_traceback(None) from None
                self.expired = False  # it spares a debugger

            signal.signal(signal.SIGALRM, expire)
        return result

    @pytest.hookimpl(wrapper=True, optionalhook=True)
    def pytest_timeout_cancel_timer(self) -> Generator[None, object, object]:
        cost_of_watching.wanted_from = math.inf
        with _aside():
            return (yield)

    def _extension(self, limit: float) -> Callable[[], float]:
        """For a timer that starts now: how much longer to wait, each time that it expires."""
        began, cost_before = real.clock(), cost_of_watching.seconds
        cost_of_watching.wanted_from = began + limit / 4

        def extension() -> float:
            cost = cost_of_watching.seconds - cost_before
            left = limit + cost + 2 * LOOK_SECONDS - (real.clock() - began)  # no sample has the first or the last
            if cost <= 0 or left <= 0:
                return 0
            self.was_extended = True
            return max(left, LOOK_SECONDS)

        return extension

    def limit(self, item: pytest.Item) -> float | None:
        return float(self._settings.timeout) if self._item is item else None

    @contextmanager
    def paused(self, item: pytest.Item) -> Iterator[None]:
        self._stop(item)
        self.was_extended = False
        try:
            yield
        finally:
            self._start(item)

    @contextmanager
    def running(self, item: pytest.Item) -> Iterator[None]:
        self.expired = False
        self._start(item)
        try:
            yield
        finally:
            self._stop(item)

    def _start(self, item: pytest.Item) -> None:
        if self._item is item and not self._settings.func_only:  # or else each call starts it
            item.config.hook.pytest_timeout_set_timer(item=item, settings=self._settings)

    def _stop(self, item: pytest.Item) -> None:
        if self._item is item:
            item.config.hook.pytest_timeout_cancel_timer(item=item)


def _extend_timer_thread(item: pytest.Item, extension: Callable[[], float]) -> None:
    """With the method `thread`, the timer ends the process."""
    for timer in real.all_threads():
        if timer.name == f"pytest_timeout {item.nodeid}" and isinstance(timer, threading.Timer):
            timer.function = partial(_expire_later, timer.finished, extension, timer.function)


def _expire_later(
    cancelled: threading.Event, extension: Callable[[], float], expire: Callable[..., object], *arguments: object
) -> None:
    while seconds := extension():
        if cancelled.wait(seconds):
            return
    expire(*arguments)


def _aside() -> AbstractContextManager[object]:
    """Its timer may be a thread, which is none of the test's."""
    return current.controlled.controller.aside() if current.controlled else nullcontext()


def _alarm_handler() -> object:
    return signal.getsignal(signal.SIGALRM) if hasattr(signal, "SIGALRM") else None
