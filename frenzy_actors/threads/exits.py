"""The exit handlers that are registered during a run, and whose they are.

The end of a run stands for the exit of the process, so the program's own handlers are called then. But an installed
library outlives the run, and its handler may close what later runs and tests need, such as a shared thread pool. So
that one is left for the real exit, unless the run is about to end a thread that the library started. The handler may
need that thread, and would wait for it for ever at the real exit.

Under pytest, the handlers that an unmarked test registers in its first run are left for the real exit too.
"""

import sys
import threading
from functools import partial
from types import FrameType, FunctionType, MethodType

from ..core.origin import Origin, is_program, origin_of
from ..core.stacks import module_of
from .program import frames_in_the_run

#: The owner of code that is in no installed package.
PROGRAM = ""


class ExitHandler:
    """It is called once at most, by its run or by the process."""

    def __init__(self, call: partial[object], owner: str, *, before_threads: bool) -> None:
        self.call: partial[object] | None = call
        self.owner = owner
        #: Whether it is called before Python waits for the threads, as those of `threading._register_atexit` are.
        self.before_threads = before_threads

    def __call__(self) -> None:
        call = self.call
        self.call = None
        if call is not None:
            call()

    def __eq__(self, other: object) -> bool:
        """`atexit.unregister` looks for a handler that equals its function."""
        return self.call is not None and bool(self.call.func == other)

    def cancel(self) -> None:
        self.call = None


def owner_of(frame: FrameType) -> str:
    """The installed package that a frame's code is in, or `PROGRAM`."""
    return module_of(frame).partition(".")[0] if origin_of(frame.f_code.co_filename) is Origin.INSTALLED else PROGRAM


def owners_of(thread: threading.Thread) -> set[str]:
    """Those who may count on a thread that this one is starting: whoever has a part in that, or in what it will run."""
    frames = frames_in_the_run(sys._getframe(1))
    owners = {owner_of(frame) for frame in frames if is_program(frame.f_code.co_filename)}
    for code in (type(thread), vars(thread).get("_target")):
        if type(code) is MethodType or type(code) is FunctionType or issubclass(type(code), type):
            owners.add(str(code.__module__).partition(".")[0])
    return owners
