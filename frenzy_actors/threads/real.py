"""What the patches replace, kept for our own use. Nothing here is ever virtual or controlled."""

import _thread
import ctypes
import gc
import queue
import sys
import threading
import time
from collections.abc import Callable
from types import BuiltinFunctionType, ModuleType
from typing import Any

_address = ctypes.c_void_p
_new_builtin = ctypes.PYFUNCTYPE(ctypes.py_object, _address, _address, _address)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


def builtin(module: ModuleType, name: str) -> BuiltinFunctionType:
    """A C module's own function, even while a mock or freezegun has taken its name."""

    def candidates() -> Any:
        yield getattr(module, name)
        yield from gc.get_referrers(module)

    found = (each for each in candidates() if type(each) is BuiltinFunctionType)
    return next(each for each in found if each.__name__ == name and each.__self__ is module)


def words_of(function: BuiltinFunctionType) -> "ctypes.Array[ctypes.c_void_p]":
    """The fields of a `PyCFunctionObject`: its definition, self, module name, weak references and fast entry."""
    words = (_address * 5).from_address(id(function) + object.__basicsize__)
    if words[1] != id(function.__self__):
        raise RuntimeError("This Python lays out its built-in functions in a way that Frenzy Actors does not know")
    return words


def copy_of(function: BuiltinFunctionType) -> Callable[..., Any]:
    """Another object for the same C function, which stays as it is when the first is redirected."""
    copy: Callable[..., Any] = _new_builtin(*words_of(function)[:3])
    return copy


Lock = _thread.allocate_lock
LockType = _thread.LockType
RLock = _thread.RLock
SimpleQueue = queue.SimpleQueue
start = threading.Thread.start
join = threading.Thread.join
is_alive = threading.Thread.is_alive
all_threads = threading.enumerate
wait = threading.Condition.wait
sleep: Callable[[float], None] = copy_of(builtin(time, "sleep"))
clock: Callable[[], float] = copy_of(builtin(time, "perf_counter"))
monotonic: Callable[[], float] = copy_of(builtin(time, "monotonic"))
_time = copy_of(builtin(time, "time"))


def wall_clock() -> float:
    hatch = getattr(sys.modules.get("time_machine"), "escape_hatch", None)
    return float(hatch.time.time() if hatch is not None and hatch.is_travelling() else _time())
