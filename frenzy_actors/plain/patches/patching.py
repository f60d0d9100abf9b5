"""The two ways to put a stand-in in place: under a name, or inside a built-in function itself.

A name is not enough for `time.monotonic`, `time.sleep` or `os.read`. Libraries bind those as they are imported, in
default arguments too, and freezegun puts back what it found. So we leave the object where it is, and change what
calling it does. CPython calls a built-in function that takes keywords as `function(self, args, kwargs)`, which is just
the signature of `PyObject_Call`. With that as its function, and our stand-in as its self, every alias calls ours.
"""

import ctypes
from collections.abc import Callable
from types import ModuleType
from typing import Any, Protocol

from .. import real

Undo = Callable[[], None]
Function = Callable[..., Any]

_MISSING = object()
_METH_VARARGS_AND_KEYWORDS = 3


class Patch(Protocol):
    def apply(self) -> Undo: ...


class Rename:
    """Gives an attribute of a module, a class or an object another value."""

    def __init__(self, target: Any, name: str, value: object) -> None:
        self.target, self.name, self.value = target, name, value

    def apply(self) -> Undo:
        target, name, before = self.target, self.name, vars(self.target).get(self.name, _MISSING)
        setattr(target, name, self.value)

        def undo() -> None:
            if vars(target).get(name) is self.value:  # or the program has since given it a value of its own
                delattr(target, name) if before is _MISSING else setattr(target, name, before)

        return undo


def methods(target: type, stand_in: type) -> list[Patch]:
    """Give a class each method of another."""
    found = vars(stand_in).items()
    return [Rename(target, name, value) for name, value in found if callable(value) and not name.startswith("__an")]


class _Definition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_void_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_void_p),
    )


class Redirect:
    """Makes a built-in function call `make(original)`. It is never freed, since a call may outlast the undoing."""

    def __init__(self, module: ModuleType, name: str, make: Callable[[Function], Function]) -> None:
        self._function = real.builtin(module, name)
        self._words: Any = real.words_of(self._function)
        # A module, since pickle saves a built-in function by name only if its self is one.
        call = staticmethod(make(real.copy_of(self._function)))
        self._self = type("Redirected", (ModuleType,), {"__call__": call})(module.__name__)
        own = _Definition.from_address(self._words[0] or 0)
        forward = ctypes.cast(ctypes.pythonapi.PyObject_Call, ctypes.c_void_p)
        self._definition = _Definition(own.name, forward, _METH_VARARGS_AND_KEYWORDS, own.doc)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))  # for the pointers that C may still hold at exit
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._self))  # for the collector, which counts the function's

    def apply(self) -> Undo:
        words = self._words
        definition, own_self, _, _, fast_entry = words

        def point(definition: int, at_self: int, fast_entry: int | None) -> None:
            words[:] = [definition, at_self, words[2], words[3], fast_entry]  # one step, as far as other threads go

        point(ctypes.addressof(self._definition), id(self._self), None)
        return lambda: point(definition, own_self, fast_entry)


def redirects(module: ModuleType, names: str, make: Callable[[Function], Function]) -> list[Patch]:
    """For each of these functions that this system has."""
    return [Redirect(module, name, make) for name in names.split() if hasattr(module, name)]
