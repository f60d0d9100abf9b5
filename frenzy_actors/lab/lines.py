"""Makes each line of a puzzle's starter a step."""

import linecache
from types import FrameType
from typing import Any

from ..core.stacks import mark_of
from ..threads.model import MAIN, ThreadState, current
from ..threads.verbs import Shared, Verb


class SourceLine(Shared):
    def __init__(self, number: int, text: str) -> None:
        self.number, self.text = number, text

    @property
    def deed(self) -> str:
        return f"runs `{self.text}`"

    def name_in(self, thread: ThreadState) -> str:
        return f"line {self.number}"


class LineStepper:
    """A trace function. The main thread only sets the scene and judges it, so its lines are no steps."""

    def __init__(self, file: str) -> None:
        self._file = file

    def __call__(self, frame: FrameType, event: str, argument: Any) -> Any:
        code, me = frame.f_code, current.controlled
        is_stepped = code.co_filename == self._file and not code.co_name.startswith("<")
        return _Call() if is_stepped and me is not None and me.name != MAIN else None


class _Call:
    """Python comes back to a `with` line to leave it. Here that is part of the last line inside."""

    def __init__(self) -> None:
        self._inside: set[int] = set()
        self._last: SourceLine | None = None

    def __call__(self, frame: FrameType, event: str, argument: Any) -> Any:
        number, me = frame.f_lineno, current.controlled
        if event != "line" or me is None or me.controller.over:
            return self
        line = SourceLine(number, linecache.getline(frame.f_code.co_filename, number).strip())
        if line.text.startswith("with "):
            self._inside ^= {number}
            if number not in self._inside:
                return self
        if not (self._last and self._last.number == number and line.text.startswith("return")):
            self._last = line
            me.controller.step(me, Verb.WRITE, line).place = mark_of(frame)
        return self
