"""A plain program: a function, which may be `async`, or a file that is run as `__main__`."""

import inspect
import random
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import takewhile
from types import FrameType
from typing import Any

from ..core.engine import ForAnotherEngine
from ..core.errors import BadInput, printable
from ..core.stacks import frames_of


class Abort(BaseException):
    """Unwinds a thread whose run is over."""


class NotAProgram(BadInput):
    """It took a call to find that out."""


class ThreadProgram:
    """Called once for each run."""

    #: Whether a replay must repeat the text of each message, and not only its type.
    compares_text = True
    #: What unwinds the call, when its run is over.
    abort: type[BaseException] = Abort

    def __init__(self, function: Callable[[], object], name: str | None = None) -> None:
        self.name = printable(name or str(getattr(function, "__name__", type(function).__name__)))
        self.function = function
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise BadInput(f"{self.name}: a call of a generator runs none of it; give a plain or an async function")
        if isinstance(function, type):
            raise BadInput(f"{self.name} is a class; give a function that uses it, or check it with frenzy thread-safe")
        try:
            inspect.signature(function).bind()
        except TypeError as error:
            raise BadInput(f"{self.name} must be a function that takes no arguments: {error}") from None
        except ValueError:  # a built-in, which does not say
            pass

    def __call__(self) -> object:
        result = call_to_its_end(self.function)
        if inspect.iscoroutine(result) or inspect.isgenerator(result) or inspect.isasyncgen(result):
            if not inspect.isasyncgen(result):
                result.close()
            raise NotAProgram(f"{self.name} returns a coroutine or a generator, which nothing runs; run it in there")
        parts = result.values() if type(result) is dict else [result]
        if any(isinstance(part, ForAnotherEngine) for part in parts):  # a search of nothing would pass
            raise NotAProgram(f"there is no frenzy_actors.System named {self.name}: that function only makes its parts")
        return result

    def review(self, run: Any) -> Any:
        """Its `ThreadRun`, once that is over. A program that has laws of its own may give another verdict."""
        return run

    def surroundings(self) -> AbstractContextManager[object]:
        """What must hold for the whole of a run, which may outlast the call."""
        return nullcontext()


def call_to_its_end(function: Callable[[], object]) -> object:
    if not inspect.iscoroutinefunction(function):
        return function()
    import asyncio

    return asyncio.run(function())


def call_program(program: Callable[[], object]) -> None:
    """The frame at which a search for the user's code stops."""
    program()


def frames_in_the_run(frame: FrameType) -> Iterator[FrameType]:
    """A frame and its callers, innermost first, without those of whoever began the run."""
    return takewhile(lambda each: each.f_code.co_name != "call_program", frames_of(frame))


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    before = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(before)
