"""Keeps a run from hanging where we cannot see: in I/O, on a lock that is not ours, or in an endless loop.

The program's main function runs on the caller's thread if a signal can wake that from any system call.
Elsewhere (on Windows, or off the main thread) it gets a thread of its own, which the caller can abandon.
"""

import importlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from ...core.stacks import site_of
from .. import real
from ..state import RunFailure, quote, unwatched
from ..unwinding import WATCHDOG, interrupt
from .main import run_main
from .scheduler import ThreadController

#: A thread may be blocked for this long, and may compute for three times as long, before its next step.
SECONDS = 3.0
TICK = 0.1
#: Programs rarely use it, and it does no harm if it comes late.
WAKE = getattr(signal, "SIGURG", None)
#: `signal.signal` less its enums, which cost as much as several steps in each run. 0 is the default handler.
_set_handler = importlib.import_module("_signal").signal


def can_wake_caller() -> bool:
    return WAKE is not None and threading.current_thread() is threading.main_thread()


@contextmanager
def woken_by(react: Callable[[], None]) -> Iterator[None]:
    """In this block, `wake_caller` makes the main thread call a function, whatever it is blocked on."""
    assert WAKE is not None
    before = _set_handler(WAKE, lambda number, frame: react())
    try:
        yield
    finally:
        _set_handler(WAKE, 0 if before is None else before)


def wake_caller() -> None:
    if sys.platform != "win32":
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGURG)


def start_daemon(target: Callable[[], object], name: str) -> threading.Thread:
    thread: threading.Thread = unwatched(threading.Thread, target=target, name=name, daemon=True)
    unwatched(real.start, thread)
    return thread


def start_main(target: Callable[[], object]) -> threading.Thread:
    """A stand-in for the main thread. It cannot hang the exit, yet the threads that it makes are no daemons."""

    def live() -> None:
        threading.current_thread()._daemonic = False  # type: ignore[attr-defined]
        target()

    return start_daemon(live, "frenzy-main")


def _limit() -> float:
    with suppress(KeyError, ValueError):
        return max(float(os.environ["FRENZY_WATCHDOG"]), TICK)
    return SECONDS


def _in_debugger(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_globals.get("__name__") != "bdb":
        frame = frame.f_back
    return frame is not None


class _Watch:
    """Counts ticks and not seconds, so that a machine which was suspended or swamped raises no alarm."""

    def __init__(self, controller: ThreadController) -> None:
        self.controller = controller
        self._progress = -1
        self._ticks = 0
        self._cpu = 0.0

    def has_stalled(self) -> bool:
        """Called once a tick. If the thread with the baton has had it too long, end the run."""
        controller, holder = self.controller, self.controller.holder
        frame = sys._current_frames().get(holder.thread.ident or 0) if holder else None
        if holder is None or controller.progress != self._progress or _in_debugger(frame):
            self._progress, self._ticks, self._cpu = controller.progress, 0, time.process_time()
            return False
        self._ticks += 1
        seconds = self._ticks * TICK
        busy = time.process_time() - self._cpu > seconds / 20
        if seconds < _limit() * (3 if busy else 1):
            return False
        self._progress = -1
        deed = "has run with no step" if busy else "has been blocked where the search cannot see"
        advice = (
            "  It is in an endless loop, or polls a plain attribute that no other thread gets the chance to change."
            if busy
            else "  Real I/O, and a lock that was made before the search began, hold up every other thread."
        )
        headline = f"Uncontrolled: {holder.name} {deed} for {seconds:.3g} s"
        details = [*quote(site_of(frame)), advice, "  If it is only slow, set FRENZY_WATCHDOG to more seconds."]
        controller.end(
            RunFailure("uncontrolled", headline, details, "uncontrolled", [holder.record] if holder.record else [])
        )
        if holder is not controller.main:
            controller.wake_main()
        return holder is controller.main


class Watchdog:
    """One thread watches all the runs of a search, since starting one for each would slow them."""

    def __init__(self) -> None:
        self._watch: _Watch | None = None
        self._thread: threading.Thread | None = None
        self._dismissed = real.Lock()

    def run_main(self, controller: ThreadController, program: Callable[[], object]) -> None:
        """Play a run, and return however it behaves."""
        if not can_wake_caller():
            _run_elsewhere(controller, program)
            return
        if self._thread is None or not real.is_alive(self._thread):  # a fork leaves it behind
            self._dismissed.acquire(False)
            self._thread = start_daemon(self._keep_watch, WATCHDOG)

        def unwind_if_stalled() -> None:
            if controller.over and controller.holder is controller.main:
                controller.unwind(controller.main)

        outer, self._watch = self._watch, _Watch(controller)
        try:
            with woken_by(unwind_if_stalled):
                run_main(controller, program)
        finally:
            self._watch = outer

    def dismiss(self) -> None:
        if self._thread is not None:
            self._dismissed.release()
            real.join(self._thread)
            self._thread = None

    def _keep_watch(self) -> None:
        while not self._dismissed.acquire(timeout=TICK):
            if (watch := self._watch) is not None and watch.has_stalled():
                wake_caller()
        self._dismissed.release()


def _run_elsewhere(controller: ThreadController, program: Callable[[], object]) -> None:
    watch, thread = _Watch(controller), start_main(lambda: run_main(controller, program))
    try:
        while real.is_alive(thread) and not watch.has_stalled():
            real.join(thread, TICK)
    finally:
        if real.is_alive(thread):
            controller.end(None)
            controller.clear_up()
            controller.wake_main()
            interrupt(thread)
            real.join(thread, 5 * TICK)
