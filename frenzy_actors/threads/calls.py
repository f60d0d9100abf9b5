"""Looks into a thread that stands still: which of the user's lines it is at, and what that line has called."""

import threading
from itertools import takewhile
from linecache import getline
from types import CodeType, FrameType, FunctionType
from typing import NamedTuple

from .. import instrument
from ..core.origin import is_program
from ..core.stacks import ENTRIES, Mark, frames_of, module_of, top_frame

#: The functions of ours from which a program is called, or its run begun.
_BEGINNINGS = ("call_program", "run_watched")
#: The controller's module has a global of this name.
_SCHEDULES = "__frenzy_schedules__"


class Call(NamedTuple):
    """The innermost of the user's frames, and the method of a library's object that it is in."""

    frame: FrameType
    receiver: object = None
    method: str = ""
    #: Whether that has led to a `Condition.wait`, as a semaphore's or a barrier's wait does.
    is_waiting: bool = False
    #: Whether the call is of asyncio's code.
    is_in_asyncio: bool = False

    @property
    def place(self) -> Mark:
        return self.frame.f_code, self.frame.f_lasti


def program_frames(thread: threading.Thread) -> list[FrameType]:
    """Innermost first. The frames of a chooser or an observer, and of whoever began the run, are no part of it."""
    frames = list(takewhile(lambda frame: frame.f_code.co_name not in _BEGINNINGS, frames_of(top_frame(thread))))
    # In place: a list that held this very frame would be a cycle, and keep every caller's variables alive.
    del frames[: next((index for index, frame in enumerate(frames) if _SCHEDULES in frame.f_globals), 0)]
    return frames


def call_of(thread: threading.Thread) -> Call | None:
    called: list[FrameType] = []
    is_in_asyncio = False
    for frame in takewhile(lambda frame: frame.f_code.co_name not in ENTRIES, program_frames(thread)):
        if is_program(frame.f_code.co_filename):
            if not called:
                return Call(frame, is_in_asyncio=is_in_asyncio)
            is_waiting = any(each.f_code.co_qualname == "Condition.wait" for each in called)
            # Whoever starts a thread, such as pykka or a pool, that is what the step is about.
            threads = [each for each in called if issubclass(type(each.f_locals.get("self")), threading.Thread)]
            callee = (threads or called)[-1]
            receiver = callee.f_locals.get("self")
            return Call(frame, receiver, _method(receiver, callee.f_code, frame), is_waiting, is_in_asyncio)
        is_in_asyncio |= module_of(frame).startswith("asyncio.")
        if frame.f_code.co_varnames[:1] == ("self",) and not _is_bookkeeping(frame):
            called.append(frame)
    return None


def _is_bookkeeping(frame: FrameType) -> bool:
    return _SCHEDULES in frame.f_globals or module_of(frame).startswith(instrument.__name__)


def _method(receiver: object, code: CodeType, caller: FrameType) -> str:
    """One function of ours may stand in for several methods. The caller's line then says which it is."""
    members = (each for base in type(receiver).__mro__ for each in vars(base).items())
    names = [name for name, each in members if type(each) is FunctionType and each.__code__ is code] or [code.co_name]
    line = getline(caller.f_code.co_filename, caller.f_lineno or 0)
    return next((name for name in names if f".{name}(" in line), code.co_name if code.co_name in names else names[0])
