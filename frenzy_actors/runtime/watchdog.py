"""Finds where a thread is stuck in users' code, unless a debugger is holding it."""

import ctypes
import sys
import sysconfig
import threading
from collections.abc import Iterator
from types import FrameType

from .actor import handle
from .errors import recordable
from .journal import judge
from .laws import judge_end
from .messages import Delivery, Start

#: A handler may take the whole of a run's seconds and this much more. Shutdown waits as long for messages to land.
GRACE_SECONDS = 5.0

_DEBUGGERS = ("bdb", "pdb", "pydevd", "_pydevd_bundle", "debugpy", "pudb", "ipdb")
_LIBRARY = sysconfig.get_path("stdlib")


class Abandoned(BaseException):
    """Raised in a thread that has been given up on, so that an endless loop does not outlive its run."""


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


def in_hand(thread: threading.Thread) -> list[Delivery]:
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
