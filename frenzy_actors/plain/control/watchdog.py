"""Ends a controlled run that has stalled where we cannot see: in I/O, on a lock that is not ours, or in a loop.

The program's main function runs on the caller's thread if a signal can wake that from any system call.
Elsewhere (on Windows, or off the main thread) it gets a thread of its own, which the caller can abandon.
"""

import threading
from collections.abc import Callable

from ...core import watchdog
from ...core.failure import Kind, RunFailure
from ...core.stacks import site_of, top_frame
from .. import cleanup, real
from .main import run_main
from .patience import patience
from .scheduler import ThreadController

sentry = watchdog.Sentry()


def run_watched(controller: ThreadController, program: Callable[[], object]) -> None:
    """Play a run, and return however it behaves."""

    def unwind_if_stalled() -> None:
        if controller.over and controller.holder is controller.main:
            controller.unwinding.unwind(controller.main)

    if watchdog.can_wake_caller():
        with sentry.watching(_RunWatch(controller), unwind_if_stalled):
            run_main(controller, program)
    else:
        watchdog.run_watched(
            lambda: run_main(controller, program), lambda thread: _RunWatch(controller, thread), "frenzy-main"
        )


class _RunWatch(watchdog.Watch):
    def __init__(self, controller: ThreadController, stand_in: threading.Thread | None = None) -> None:
        self._controller, self._stand_in = controller, stand_in

    def progress(self) -> object:
        return None if self._controller.holder is None else self._controller.progress

    def give_up_if_overdue(self, seconds: float, busy: bool) -> bool:
        controller, holder = self._controller, self._controller.holder
        if holder is None or seconds < patience() * (3 if busy else 1):
            return False
        self._progress = None
        deed = "has run with no step" if busy else "has been blocked where the search cannot see"
        advice = (
            "It is in an endless loop, or polls a plain attribute that no other thread gets the chance to change."
            if busy
            else "Real I/O, and a lock that was made before the search began, hold up every other thread."
        )
        controller.end(
            RunFailure(
                Kind.UNCONTROLLED,
                f"{deed} for {seconds:.3g} s",
                actor=holder.name,
                sites=[site_of(top_frame(holder.thread))],
                deliveries=[holder.record] if holder.record else [],
                advice=[advice, "If it is only slow, set FRENZY_WATCHDOG to more seconds."],
            )
        )
        if holder is not controller.main:
            controller.wake_main()
        elif self._stand_in is not None:
            self.interrupted()
        return holder is controller.main

    def interrupted(self) -> None:
        assert self._stand_in is not None
        self._controller.end(None)
        self._controller.unwinding.clear_up()
        self._controller.wake_main()
        cleanup.interrupt(self._stand_in)
        real.join(self._stand_in, 5 * watchdog.LOOK_SECONDS)
