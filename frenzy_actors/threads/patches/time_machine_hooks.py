"""Everything that touches time-machine's insides.

It has no public way to take its time from another clock. So we replace the function from which a trip that ticks reads
the real time, and the method by which our own trip tells the time.
"""

import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ...core.errors import BadInput
from ...core.libraries.renaming import Function, Rename, Undo
from ...core.libraries.unsupported import unsupported


def load() -> Any:
    """It imports pytest, if that is installed, only to define its plugin. That takes longer than a short search."""
    if "pytest" in sys.modules:
        return importlib.import_module("time_machine")
    modules: dict[str, ModuleType | None] = sys.modules  # type: ignore[assignment]
    modules["pytest"] = None  # which makes the import fail
    try:
        return importlib.import_module("time_machine")
    finally:
        del modules["pytest"]


def tick_by(make_clock: Callable[[Function], Function]) -> tuple[Function, Undo]:
    """Have every trip tick by `make_clock(real_time_ns)`, which is returned too."""
    native = sys.modules.get("_time_machine")
    if native is None or not hasattr(native, "original_time_ns"):
        raise _lacks("_time_machine.original_time_ns")
    if not hasattr(getattr(load(), "Traveller", None), "time_ns"):
        raise _lacks("Traveller.time_ns")
    clock = make_clock(native.original_time_ns)
    return clock, Rename(native, "original_time_ns", clock).apply()


def tell_time_by(traveller: Any, clock: Function) -> None:
    traveller.time_ns = clock


def _lacks(name: str) -> BadInput:
    return unsupported("time-machine", name, "time-machine==3.6.0")
