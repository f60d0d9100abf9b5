"""What can be done to an object from outside, and one call of that with its arguments."""

import contextlib
import inspect
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

from ..core.libraries.renaming import Function
from ..core.origin import Origin, origin_of_module
from .guesses import source_of

#: The special methods that are operations, each as it is written.
SPECIAL = {
    "__getitem__": "{it}[{0}]",
    "__setitem__": "{it}[{0}] = {1}",
    "__delitem__": "del {it}[{0}]",
    "__contains__": "{0} in {it}",
    "__len__": "len({it})",
    "__iter__": "list({it})",
    "__aiter__": "[each async for each in {it}]",
    "__next__": "next({it})",
    "__call__": "{it}({all})",
}
_POSITIONAL = inspect.Parameter.POSITIONAL_ONLY
_USUAL_PARAMETERS = {"__getitem__": ["key"], "__delitem__": ["key"], "__contains__": ["key"]}
_USUAL_PARAMETERS |= {"__setitem__": ["key", "value"]}
_HALVES = "it is a context manager, whose two halves are not one call"


class How(Enum):
    CALL = auto()
    #: A call, and a walk through what that gives.
    ITERATE = auto()
    GET = auto()
    SET = auto()


@dataclass(frozen=True)
class Operation:
    name: str
    how: How
    parameters: tuple[inspect.Parameter, ...] = ()
    is_async: bool = False
    is_in_c: bool = False


@dataclass(frozen=True)
class Call:
    """Two are equal if they are written alike."""

    name: str
    how: How
    args: tuple[Any, ...] = field(default=(), compare=False)
    kwargs: Mapping[str, Any] = field(default_factory=dict, compare=False)
    written: str = field(init=False)

    def __post_init__(self) -> None:
        named = (f"{name}={source_of(value)}" for name, value in self.kwargs.items())
        object.__setattr__(self, "written", ", ".join([*map(source_of, self.args), *named]))

    @property
    def is_statement(self) -> bool:
        return self.how is How.SET or self.name in ("__setitem__", "__delitem__")

    def source(self, receiver: str) -> str:
        """With no receiver, a method goes by its name alone."""
        dotted = f"{receiver}.{self.name}".lstrip(".")
        if self.name in SPECIAL and not self.kwargs and len(self.args) >= len(_USUAL_PARAMETERS.get(self.name, ())):
            return SPECIAL[self.name].format(*map(source_of, self.args), it=receiver or "self", all=self.written)
        if self.how is How.GET:
            return dotted
        if self.how is How.SET:
            return f"{dotted} = {self.written}"
        return f"list({dotted}({self.written}))" if self.how is How.ITERATE else f"{dotted}({self.written})"


def operations_of(kind: type) -> tuple[list[Operation], dict[str, str]]:
    """And by name, why each other that a user might expect is none."""
    found: list[Operation] = []
    left_out: dict[str, str] = {}
    members = {name: each for base in reversed(kind.__mro__) if _is_own(base) for name, each in vars(base).items()}
    for name, member in members.items():
        if name in ("__enter__", "__aenter__"):
            left_out[name] = _HALVES
        if name.startswith("_") and name not in SPECIAL:
            continue
        if isinstance(member, property | cached_property) or _is_computed(member):
            getter = getattr(member, "fget", None) or getattr(member, "func", None)
            found.append(Operation(name, How.GET, is_async=inspect.iscoroutinefunction(getter)))
            if (setter := getattr(member, "fset", None)) is not None:
                value = [each.replace(name=name, kind=_POSITIONAL) for each in parameters_of(setter)[1:2]]
                found.append(Operation(name, How.SET, tuple(value)))
        elif not isinstance(member, type) and (callable(member) or isinstance(member, classmethod)):
            function = getattr(kind, name)
            if getattr(function, "__code__", None) and function.__code__.co_filename == contextlib.__file__:
                left_out[name] = _HALVES
            else:
                found.append(_method(name, member, function))
    return found, left_out


def _is_own(base: type) -> bool:
    return base not in (object, threading.Thread) and base.__module__ != "typing"


def _is_computed(member: object) -> bool:
    """Such as a library's own kind of cached property."""
    kind = type(member)
    is_python = origin_of_module(kind.__module__) in (Origin.USER, Origin.INSTALLED)
    return is_python and hasattr(kind, "__get__") and not callable(member)


def _method(name: str, member: object, function: Function) -> Operation:
    inner = inspect.unwrap(function)
    is_bound = isinstance(member, staticmethod | classmethod) or not hasattr(type(member), "__get__")
    parameters = parameters_of(function)[0 if is_bound else 1 :]
    if not inspect.isfunction(inner) and name in _USUAL_PARAMETERS:
        parameters = [inspect.Parameter(each, _POSITIONAL) for each in _USUAL_PARAMETERS[name]]
    yields = inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner)
    how = How.ITERATE if yields or name in ("__iter__", "__aiter__") else How.CALL
    is_async = any(map(inspect.iscoroutinefunction, (function, inner))) or inspect.isasyncgenfunction(inner)
    is_in_c = inspect.isbuiltin(function) or inspect.ismethoddescriptor(function)
    return Operation(name, how, tuple(parameters), is_async or name == "__aiter__", is_in_c and inner is function)


def parameters_of(function: Function) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError, NameError):  # it does not say
        return [inspect.Parameter("self", _POSITIONAL), inspect.Parameter("args", inspect.Parameter.VAR_POSITIONAL)]
