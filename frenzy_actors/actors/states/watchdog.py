"""Watches a search by states from the caller's thread, for Ctrl-C and for a handler that never returns."""

import threading
from collections.abc import Callable

from ...core.process.watchdog import Watch, raise_in
from ..watchdog import LAST_CHANCE_SECONDS, abandon, stuck_at
from .objects import Refusal


class SearchWatch(Watch):
    def __init__(self, progress: Callable[[], object], patience: float) -> None:
        #: Set at Ctrl-C, for the search to see; and by the search, when its thread has nothing more to do.
        self.stopping, self.stopped = threading.Event(), threading.Event()
        self._look_at = progress
        self._patience = patience
        self._thread = threading.current_thread()

    def of(self, thread: threading.Thread) -> "SearchWatch":
        self._thread = thread
        return self

    def progress(self) -> object:
        return self._look_at()

    def give_up_if_overdue(self, seconds: float, busy: bool) -> bool:
        """The exception makes that step fail like any other. It cannot reach a handler that is blocked."""
        if seconds > self._patience and (failure := stuck_at(self._thread)):
            if seconds > self._patience + LAST_CHANCE_SECONDS:
                raise Refusal(failure.reason)
            abandon(self._thread)
        return False

    def interrupted(self) -> None:
        self.stopping.set()
        if not self.stopped.wait(LAST_CHANCE_SECONDS):
            raise_in(self._thread, KeyboardInterrupt)
