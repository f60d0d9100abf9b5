"""Makes each line of a puzzle's starter a step."""

import linecache
from dataclasses import dataclass
from types import FrameType
from typing import Any

from ..core.choice import Action
from ..core.stacks import mark_of
from ..threads.current import current
from ..threads.model import MAIN
from ..threads.verbs import Verb


@dataclass(eq=False)
class SourceLine(Action):
    number: int
    words: str

    @property
    def name(self) -> str:
        return f"line {self.number}"

    @property
    def text(self) -> str:
        return f"runs `{self.words}`"


class LineStepper:
    """A trace function. The main thread only sets the scene and judges it, so its lines are no steps."""

    def __init__(self, file: str) -> None:
        self._file = file

    def __call__(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        me = current.controlled
        is_stepped = code.co_filename == self._file and not code.co_name.startswith("<")
        return _Call() if is_stepped and me is not None and me.name != MAIN else None


class _Call:
    """Python comes back to a `with` line to leave it. Here that is part of the last line inside."""

    def __init__(self) -> None:
        self._inside: set[int] = set()
        self._last: SourceLine | None = None

    def __call__(self, frame: FrameType, event: str, argument: Any) -> Any:
        number = frame.f_lineno
        me = current.controlled
        if event != "line" or me is None or me.controller.over:
            return self
        line = SourceLine(number, linecache.getline(frame.f_code.co_filename, number).strip())
        if line.words.startswith("with "):
            self._inside ^= {number}
            if number not in self._inside:
                return self
        if not (self._last and self._last.number == number and line.words.startswith("return")):
            self._last = line
            me.controller.step(me, Verb.WRITE, line).place = mark_of(frame)
        return self
