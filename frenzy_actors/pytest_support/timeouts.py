"""pytest-timeout's limit is meant for one run of a test, so each run of a search gets the whole of it."""

import signal
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import pytest

from ..core.current import unwatched
from ..threads.current import current


class Timeouts:
    """A plugin, which does nothing if pytest-timeout is not installed."""

    def __init__(self) -> None:
        #: Whether the limit was reached in the latest run.
        self.expired = False
        self._item: pytest.Item | None = None
        self._settings: Any = None

    @pytest.hookimpl(wrapper=True, optionalhook=True)
    def pytest_timeout_set_timer(self, item: pytest.Item, settings: Any) -> Generator[None, object, object]:
        self._item = item
        self._settings = settings
        before = _alarm_handler()
        with _aside():
            result = yield
        if (handler := _alarm_handler()) is not before and callable(handler):

            def expire(*arguments: object) -> None:
                __tracebackhide__ = True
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
        with _aside():
            return (yield)

    def limit(self, item: pytest.Item) -> float | None:
        return float(self._settings.timeout) if self._item is item else None

    @contextmanager
    def paused(self, item: pytest.Item) -> Iterator[None]:
        self._stop(item)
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


def _aside() -> AbstractContextManager[object]:
    """Its timer may be a thread, which is none of the test's."""
    return current.controlled.controller.aside() if current.controlled else nullcontext()


def _alarm_handler() -> object:
    return signal.getsignal(signal.SIGALRM) if hasattr(signal, "SIGALRM") else None
