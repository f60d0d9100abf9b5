"""Where in the user's own code a thread is, past the frames of pykka, the standard library and our engines."""

import linecache
import os
import sys
import threading
from collections.abc import Iterator
from types import CodeType, FrameType, TracebackType
from typing import NamedTuple

from .origin import is_program


class SourceLocation(NamedTuple):
    file: str
    line: int
    function: str

    def __str__(self) -> str:
        return f"{short_path(self.file)}:{self.line}"

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.line).strip()


#: A site that is cheap to take down: the code, and the offset of an instruction in it.
Mark = tuple[CodeType, int]


#: Whatever lies beyond these functions of ours began the run or the event loop, and has no part in what they call.
ENTRIES = ("call_program", "call_callback")


def short_path(file: str) -> str:
    try:
        return file.removeprefix(os.getcwd() + os.sep)
    except OSError:  # the program has removed its folder
        return file


def mark(depth: int = 2) -> Mark | None:
    """The innermost of the user's frames on this thread, starting `depth` frames out."""
    return mark_of(sys._getframe(depth))


def mark_of(frame: FrameType | None) -> Mark | None:
    while frame is not None:
        code = frame.f_code
        if is_program(code.co_filename):
            return code, frame.f_lasti
        if code.co_name in ENTRIES:
            break
        frame = frame.f_back
    return None


def site_at(place: Mark | None) -> SourceLocation | None:
    if place is None:
        return None
    code, offset = place
    line = next((line for start, end, line in code.co_lines() if start <= offset < end), None)
    return SourceLocation(code.co_filename, line or code.co_firstlineno, code.co_name)


def site_of(frame: FrameType | None) -> SourceLocation | None:
    return site_at(mark_of(frame))


def sites_in(traceback: TracebackType | None) -> list[SourceLocation]:
    """The user's part of a traceback, outermost first."""
    sites = []
    while traceback is not None:
        code = traceback.tb_frame.f_code
        if is_program(code.co_filename):
            sites.append(SourceLocation(code.co_filename, traceback.tb_lineno or code.co_firstlineno, code.co_name))
        traceback = traceback.tb_next
    return sites


def raised_at(traceback: TracebackType | None) -> Mark | None:
    """The last of the user's lines in a traceback."""
    place = None
    while traceback is not None:
        if is_program(traceback.tb_frame.f_code.co_filename):
            place = traceback.tb_frame.f_code, traceback.tb_lasti
        traceback = traceback.tb_next
    return place


def top_frame(thread: threading.Thread) -> FrameType | None:
    return sys._current_frames().get(thread.ident or 0)


def frames_of(frame: FrameType | None) -> Iterator[FrameType]:
    """A frame and its callers, innermost first."""
    while frame is not None:
        yield frame
        frame = frame.f_back


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))
