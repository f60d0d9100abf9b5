"""Finds where a thread is stuck in users' code, unless a debugger is holding it.

Nothing can interrupt a call that blocks. So work that calls users' code gets a thread of its own,
and the caller's thread watches it.
"""

import ctypes
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from types import FrameType
from typing import Protocol

from ..core.errors import recordable
from .actor import StandIn, handle
from .journal import Journal, judge
from .laws import judge_end
from .messages import Delivery, Start

#: A handler may take the whole of a run's seconds and this much more. Shutdown waits as long for messages to land.
GRACE_SECONDS = 5.0
#: After Ctrl-C, a handler gets this long to return.
LAST_CHANCE_SECONDS = 1.0
LOOK_SECONDS = 0.1

_DEBUGGERS = ("bdb", "pdb", "pydevd", "_pydevd_bundle", "debugpy", "pudb", "ipdb")
_LIBRARY = sysconfig.get_path("stdlib")


class Abandoned(BaseException):
    """Raised in a thread that has been given up on, so that an endless loop does not outlive its run."""


class Watched(Protocol):
    journal: Journal

    @property
    def patience(self) -> float:
        """How long one handler or law may take, in real seconds."""

    def fail(self, reason: str) -> None: ...

    def give_up(self, place: str, in_hand: list[Delivery]) -> None:
        """End the run without the thread that is stuck."""


def watch(job: Callable[[], object], runs: Sequence[Watched]) -> None:
    """Do a job, and give up on its run if that gets stuck. The job may add the run to the list as it makes it."""
    raised: list[BaseException] = []

    def work() -> None:
        try:
            job()
        except BaseException as error:
            raised.append(error)

    thread = StandIn(target=copy_context().run, args=(work,), name="stepper", daemon=True)
    if is_traced() or not _started(thread):
        job()
        return
    found = None
    try:
        found = _wait(thread, runs)
    except BaseException:  # Ctrl-C
        for run in runs:
            run.fail("interrupted")
        thread.join(LAST_CHANCE_SECONDS)
        found = (thread, "it was interrupted") if thread.is_alive() and runs else None
        raise
    finally:
        if found is not None:
            runs[0].give_up(found[1], _in_hand(thread))
            abandon(found[0])
            abandon(thread)
            thread.join(LOOK_SECONDS)
    if raised and found is None:
        raise raised.pop()


def _started(thread: threading.Thread) -> bool:
    try:
        thread.start()
    except RuntimeError:  # the system refuses one more
        return False
    return True


def _wait(thread: threading.Thread, runs: Sequence[Watched]) -> tuple[threading.Thread, str] | None:
    """Wait for the thread to end, or return which thread holds it up, and where."""
    progress, waited = (0, 0), 0.0
    while True:
        began = time.monotonic()
        thread.join(LOOK_SECONDS)
        if not thread.is_alive():
            return None
        if not runs:
            continue
        journal = runs[0].journal
        before, progress = progress, (journal.count, journal.laws.delivery)
        if progress != before or is_debugging():
            waited = 0.0
            continue
        waited += min(time.monotonic() - began, 1.0)  # any more, and the whole process was suspended
        for suspect in (thread, journal.reader) if waited > runs[0].patience else ():
            if suspect is not None and (place := stuck_at(suspect)):
                return suspect, place


def is_traced() -> bool:
    """Whether a debugger follows the calling thread."""
    tracer = sys.gettrace()
    if tracer is not None and not type(getattr(tracer, "__self__", tracer)).__module__.startswith("coverage"):
        return True
    monitoring = getattr(sys, "monitoring", None)
    return monitoring is not None and monitoring.get_tool(monitoring.DEBUGGER_ID) is not None


def is_debugging() -> bool:
    """Whether a debugger follows the calling thread, or has stopped any other."""
    others = (top for ident, top in sys._current_frames().items() if ident != threading.get_ident())
    return is_traced() or any(_module(frame).partition(".")[0] in _DEBUGGERS for top in others for frame in _stack(top))


def stuck_at(thread: threading.Thread) -> str | None:
    """Which handler or law a thread is in, and at which line. None if it is in neither."""
    frames = list(_stack(sys._current_frames().get(thread.ident or 0)))
    for depth, frame in enumerate(frames):
        if frame.f_code is handle.__code__:
            delivery = frame.f_locals["delivery"]
            kind = type(delivery.body)
            what = f"{delivery.to} never returned from {'on_start' if kind is Start else f'handling {kind.__name__}'}"
        elif frame.f_code in (judge.__code__, judge_end.__code__):
            what = "the laws never returned"
        else:
            continue
        theirs = next((each for each in frames[:depth] if not _is_library(each)), frame)
        return recordable(f"{what}, at {theirs.f_code.co_filename}, line {theirs.f_lineno}")
    return None


def _in_hand(thread: threading.Thread) -> list[Delivery]:
    """The delivery that a thread is handling, if any."""
    frames = _stack(sys._current_frames().get(thread.ident or 0))
    return [frame.f_locals["delivery"] for frame in frames if frame.f_code is handle.__code__][-1:]


def abandon(thread: threading.Thread) -> None:
    """End a thread as soon as it next runs Python code. One that is blocked for good stays, as a daemon."""
    if thread.ident is not None and thread.is_alive():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(Abandoned))


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def _is_library(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    ours = _module(frame).startswith(f"{__package__}.")
    return ours or file.startswith("<frozen") or (file.startswith(_LIBRARY) and "site-packages" not in file)
