"""Gives another value to an attribute of a module, a class or an object, for a while."""

import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

Undo = Callable[[], None]
Function = Callable[..., Any]

_MISSING = object()


class Rename:
    def __init__(self, target: Any, name: str, value: object) -> None:
        self.target = target
        self.name = name
        self.value = value
        stand_in = _function_in(value)
        if type(stand_in) is FunctionType:
            _pose_as(stand_in, _function_in(inspect.getattr_static(target, name, None)))

    def apply(self) -> Undo:
        target = self.target
        name = self.name
        before = vars(target).get(name, _MISSING)
        setattr(target, name, self.value)

        def undo() -> None:
            if vars(target).get(name) is self.value:  # or the program has since given it a value of its own
                delattr(target, name) if before is _MISSING else setattr(target, name, before)

        return undo


def _function_in(member: object) -> object:
    return member.__func__ if isinstance(member, staticmethod | classmethod) else member


def _pose_as(stand_in: Function, original: Any) -> None:
    """`inspect.signature`, `help` and a mock's autospec then see what they would without us.

    It keeps its own `__name__`, by which stored traces know a thread that has it as its target.
    """
    if inspect.isroutine(original) and original is not stand_in:
        functools.update_wrapper(stand_in, original, assigned=("__module__", "__qualname__", "__doc__"), updated=())
