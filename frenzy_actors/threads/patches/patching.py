"""The ways to put a stand-in in place, chiefly under a name or inside a built-in function, and to have it pass as real.

A name is not enough for `time.monotonic`, `time.sleep` or `os.read`. Libraries bind those as they are imported, in
default arguments too, and freezegun puts back what it found. So we leave the object where it is, and change what
calling it does. CPython calls a built-in function that takes keywords as `function(self, args, kwargs)`, which is just
the signature of `PyObject_Call`. With that as its function, and our stand-in as its self, every alias calls ours.
"""

import ctypes
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any, Protocol

from ...core.libraries.renaming import Function, Rename, Undo
from .. import real

_MISSING = object()
_METH_VARARGS_AND_KEYWORDS = 3


class Patch(Protocol):
    def apply(self) -> Undo: ...


class _SignatureOf:
    """It is worked out on demand, since the first that Python reads from a built-in's text takes long."""

    def __init__(self, genuine: type) -> None:
        self._genuine = genuine

    def __get__(self, instance: object, owner: type) -> inspect.Signature:
        try:
            return inspect.signature(self._genuine)
        except ValueError:  # many built-in classes have none
            raise AttributeError("__signature__") from None


class Posing(type):
    """The class of a stand-in for a built-in class that allows no subclass, or whose objects we must wrap.

    Checks of type then take the two classes for one. Only `is` can tell them apart.
    """

    #: The built-in class.
    genuine: type

    def __init__(cls, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if _poses(cls):
            cls.__doc__ = cls.genuine.__doc__
            if "__signature__" not in vars(cls):
                cls.__signature__ = _SignatureOf(cls.genuine)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, cls.genuine) if _poses(cls) else super().__instancecheck__(value)

    def __subclasscheck__(cls, other: type) -> bool:
        if not _poses(cls):
            return super().__subclasscheck__(other)
        return issubclass(other.genuine if isinstance(other, Posing) else other, cls.genuine)

    def __eq__(cls, other: object) -> bool:
        return other is cls or (other is cls.genuine and _poses(cls))

    def __hash__(cls) -> int:
        return hash(cls.genuine)

    def __repr__(cls) -> str:
        return repr(cls.genuine)

    def __dir__(cls) -> list[str]:
        return dir(cls.genuine)

    def __getattr__(cls, name: str) -> Any:
        return getattr(cls.genuine, name)


def _poses(kind: type) -> bool:
    """A program's subclass of a stand-in is just itself."""
    return "genuine" in vars(kind)


class Wrapper:
    """An object that holds a `real` one, and passes for that."""

    real: Any

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` believes this."""
        return type(self.real)

    def __repr__(self) -> str:
        return repr(self.real)

    def __dir__(self) -> list[str]:
        return dir(self.real)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """The real one refuses to be copied or pickled."""
        return self.real.__reduce_ex__(protocol)


class Recast:
    """Makes an object of a built-in class one of a subclass that adds no field. Python's `__class__` refuses that."""

    def __init__(self, target: object, subclass: type) -> None:
        #: It is kept, so that it cannot die as an object of the wrong class.
        self._target = target
        self._own = type(target)
        self._subclass = subclass
        # The class is the last field of every object's header.
        self._field = ctypes.c_void_p.from_address(id(target) + object.__basicsize__ - ctypes.sizeof(ctypes.c_void_p))
        if self._field.value != id(self._own) or subclass.__basicsize__ != self._own.__basicsize__:
            raise RuntimeError("This Python lays out its objects in a way that Frenzy Actors does not know")

    def apply(self) -> Undo:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._subclass))  # an object owns a reference to its class
        self._field.value = id(self._subclass)
        return self._undo

    def _undo(self) -> None:
        self._field.value = id(self._own)
        ctypes.pythonapi.Py_DecRef(ctypes.py_object(self._subclass))


def methods(target: type, stand_in: type) -> list[Patch]:
    """Give a class each method of another."""
    found = vars(stand_in).items()
    return [Rename(target, name, value) for name, value in found if callable(value) and not name.startswith("__an")]


class _Definition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_void_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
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
        self._definition = _Definition(own.name, forward, _METH_VARARGS_AND_KEYWORDS, _doc_of(self._function))
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))  # for the pointers that C may still hold at exit
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._self))  # for the collector, which counts the function's

    def apply(self) -> Undo:
        words = self._words
        definition, own_self, _, _, fast_entry = words

        def point(definition: int, at_self: int, fast_entry: int | None) -> None:
            words[:] = [definition, at_self, words[2], words[3], fast_entry]  # one step, as far as other threads go

        point(ctypes.addressof(self._definition), id(self._self), None)
        return lambda: point(definition, own_self, fast_entry)


def _doc_of(function: Any) -> bytes:
    """With the signature written out, since Python may have worked that out from the flags that we change."""
    signature = function.__text_signature__
    heading = f"{function.__name__}{signature}\n--\n\n" if signature else ""
    return f"{heading}{function.__doc__ or ''}".encode()


def redirects(module: ModuleType, names: str, make: Callable[[Function], Function]) -> list[Patch]:
    """For each of these functions that this system has."""
    return [Redirect(module, name, make) for name in names.split() if hasattr(module, name)]
