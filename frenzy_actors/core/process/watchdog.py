"""Notices when a run has stalled in users' code, unless a debugger is holding it.

Nothing can interrupt a call that blocks, so someone else must watch it, in one of two ways:

- `run_watched` gives the job a thread of its own, and the caller's thread looks at it ten times a second. If the job
  stalls, the caller goes on without that thread.
- A `Sentry` leaves the job on the main thread, where a program may set signal handlers, and looks at it from a second
  thread. If the job stalls, a signal gets the main thread out of whatever system call it is in.

An engine says what progress is, and what to do without it, in a subclass of `Watch`.
"""

import _thread
import ctypes
import importlib
import signal
import sys
import threading
import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context

from ..stacks import frames_of, module_of

LOOK_SECONDS = 0.1
#: A thread that has not begun after this long was never started.
START_SECONDS = 1.0
#: The name of each thread that only watches.
WATCHDOG = "frenzy-watchdog"
#: Programs rarely use this signal, and it does no harm if it comes late.
WAKE = getattr(signal, "SIGURG", None)

DEBUGGERS = ("bdb", "pdb", "pydevd", "_pydevd_bundle", "debugpy", "pudb", "ipdb")
#: `signal.signal` less its enums, which cost as much as several steps in each run. 0 is the default handler.
_set_handler = importlib.import_module("_signal").signal
_left_behind = weakref.WeakSet[threading.Thread]()


class StandIn(threading.Thread):
    """Does a job for a caller, which waits for it and gets what it raises."""


class Watch(ABC):
    """Counts looks and not seconds, so that a machine which was suspended or swamped raises no alarm."""

    _progress: object = None
    _looks = 0.0
    _cpu = 0.0

    @abstractmethod
    def progress(self) -> object:
        """A value that changes whenever the run moves on. None while the run is not being timed."""

    @abstractmethod
    def give_up_if_overdue(self, seconds: float, busy: bool) -> bool:
        """There was no progress for this long, and the process was `busy` or blocked. True abandons the job."""

    def interrupted(self) -> None:  # noqa: B027
        """The thread that was watching got Ctrl-C."""

    def look(self, share: float = 1) -> bool:
        """`share` is how much of the time since the last look counts against the run."""
        before = self._progress
        self._progress = self.progress()
        if self._progress is None or self._progress != before or is_held_by_debugger():
            self._looks = 0
            self._cpu = time.process_time()
            return False
        self._looks += share
        seconds = self._looks * LOOK_SECONDS
        return self.give_up_if_overdue(seconds, time.process_time() - self._cpu > seconds / 20)


def run_watched(job: Callable[[], object], make_watch: Callable[[threading.Thread], Watch], name: str) -> None:
    """Do a job on a thread of its own. Under a debugger, or if the system has no thread to spare, do it here."""
    raised: list[BaseException] = []
    has_begun = _thread.allocate_lock()
    has_begun.acquire()

    def work() -> None:
        has_begun.release()
        thread._daemonic = False  # type: ignore[attr-defined]  # it cannot hang the exit, but its children are as usual
        try:
            job()
        except BaseException as error:
            raised.append(error)

    thread = StandIn(target=copy_context().run, args=(work,), name=name, daemon=True)
    watch = make_watch(thread)
    try:
        is_started = not is_traced() and _started(thread)  # Ctrl-C may come while `start` waits, with the job under way
        while is_started and thread.is_alive():
            thread.join(LOOK_SECONDS)
            if thread.is_alive() and watch.look():
                return
    except BaseException:
        if has_begun.acquire(timeout=START_SECONDS):
            watch.interrupted()
        raise
    if not is_started:
        job()
    if raised:
        raise raised.pop()


def _started(thread: threading.Thread) -> bool:
    try:
        thread.start()
    except RuntimeError:
        return False
    return True


class Sentry:
    """One thread watches all the runs of a search, since starting one for each would slow them."""

    def __init__(self) -> None:
        self._watch: Watch | None = None
        self._thread: threading.Thread | None = None
        self._dismissed = _thread.allocate_lock()

    @contextmanager
    def watching(self, watch: Watch, on_wake: Callable[[], None]) -> Iterator[None]:
        """If the watch gives up during this block, the main thread calls `on_wake`. Needs `can_wake_caller`."""
        if self._thread is None or not self._thread.is_alive():  # a fork leaves it behind
            self._dismissed.acquire(False)
            self._thread = threading.Thread(target=self._keep_watch, name=WATCHDOG, daemon=True)
            self._thread.start()
        outer = self._watch
        self._watch = watch
        try:
            with woken_by(on_wake):
                yield
        finally:
            self._watch = outer

    def dismiss(self) -> None:
        if self._thread is not None:
            self._dismissed.release()
            self._thread.join()
            self._thread = None

    def _keep_watch(self) -> None:
        while not self._dismissed.acquire(timeout=LOOK_SECONDS):
            if (watch := self._watch) is not None and watch.look():
                wake_caller()
        self._dismissed.release()


def can_wake_caller() -> bool:
    return WAKE is not None and threading.current_thread() is threading.main_thread()


@contextmanager
def woken_by(react: Callable[[], None]) -> Iterator[None]:
    """In this block, `wake_caller` makes the main thread call a function, whatever it is blocked on."""
    before = _set_handler(WAKE, lambda number, frame: react())
    try:
        yield
    finally:
        _set_handler(WAKE, 0 if before is None else before)


def wake_caller() -> None:
    if sys.platform != "win32":
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGURG)


def raise_in(thread: threading.Thread, error: type[BaseException]) -> None:
    """Raise in a thread as soon as it next runs Python code. One that is blocked for good stays, as a daemon."""
    if thread.ident is not None and thread.is_alive():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(error))


def leave_behind(thread: threading.Thread) -> None:
    """A command must then end without Python's tidying up, which would wait for whatever the thread holds."""
    _left_behind.add(thread)


def has_left_a_thread() -> bool:
    return any(thread.is_alive() for thread in _left_behind)


def is_traced() -> bool:
    """Whether a debugger follows the calling thread."""
    tracer = sys.gettrace()
    if tracer is not None and not type(getattr(tracer, "__self__", tracer)).__module__.startswith("coverage"):
        return True
    monitoring = getattr(sys, "monitoring", None)
    return monitoring is not None and monitoring.get_tool(monitoring.DEBUGGER_ID) is not None


def is_debugging() -> bool:
    return is_held_by_debugger() or is_traced()


def is_held_by_debugger() -> bool:
    """Whether a debugger has stopped any other thread. A tracer alone, such as a profiler's, does not count."""
    others = (top for ident, top in sys._current_frames().items() if ident != threading.get_ident())
    modules = (module_of(frame).partition(".")[0] for top in others for frame in frames_of(top))
    return any(module in DEBUGGERS for module in modules)
