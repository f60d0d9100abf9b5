"""Watches all that handlers can reach outside their own actor, and refuses the program if one changes any of it.

From each class it follows the methods, and from each function the globals, closures and defaults that its code
names. Each place that could change is read once, and again after every handler that runs. So a table that actors
only read is fine, and a counter in a global is refused by name.
"""

import datetime
import gc
import logging
import os
import secrets
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from operator import is_
from types import (
    BuiltinFunctionType,
    CellType,
    FunctionType,
    MappingProxyType,
    MethodType,
    MethodWrapperType,
    ModuleType,
)
from typing import Any

from ...core import lazy
from ...core.origin import Origin, origin_of_module
from ..actor import Actor
from ..laws import Laws
from .bytecode import reading_of
from .objects import ATOMS, SINGLETONS, Refusal, base_of, content_of, fields_of, is_immutable
from .places import Place, Variables

_CLOCKS = ("time", "time_ns", "monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns", "process_time")
#: Functions that give another answer each time.
_UNREPEATABLE = (
    *(getattr(time, name) for name in _CLOCKS),
    *(datetime.datetime.now, datetime.datetime.today, datetime.date.today, os.urandom, uuid.uuid1, uuid.uuid4),
    *(secrets.randbelow, secrets.token_bytes, secrets.token_hex, secrets.token_urlsafe),
)
#: Python makes these to work out a class's annotations. No handler runs them, and they lead to its own bookkeeping.
_ANNOTATING = ("__annotate__", "__annotate_func__")
_CACHED = type(cache(print))
_TRUSTED = sys.stdlib_module_names | {"msgspec", "pykka", "pytest", "_pytest"}


class Shared:
    """The objects that belong to no one actor."""

    #: The functions that no handler may reach.
    _refused: tuple[object, ...] = _UNREPEATABLE

    def __init__(self) -> None:
        #: By id. They are kept alive, so that no other object gets the id.
        self.objects: dict[int, object] = {}
        #: The fields that some function compares by `is`, with that function's name.
        self.compared_by_identity: dict[str, str] = {}
        self._places: list[Place] = []
        self._variables: dict[int, Variables] = {}
        self._caches: list[tuple[str, object]] = []
        self._own_packages: set[str] = set()

    def add_class_of(self, owner: object) -> None:
        """An actor's or a law's class is the user's own code, even in an installed package."""
        self._own_packages.add(type(owner).__module__.partition(".")[0])
        self.add(type(owner).__name__, type(owner))

    def add(self, name: str, value: object) -> None:
        """Watch a value, and all that can be reached from it."""
        pending = [(name, value)]
        while pending:
            name, value = pending.pop()
            if type(value) not in ATOMS and id(value) not in self.objects:
                self.objects[id(value)] = value
                pending += self._parts(name, value)

    def check(self, culprit: str) -> None:
        for place in self._places:
            if place.has_changed():
                raise Refusal(
                    f"{culprit} changed {place.culprit()}, which is shared. Keep it on self, and share by messages"
                )

    def accept_changes(self) -> None:
        """After code that no handler follows in its run, such as `Laws.finish`."""
        changed = [place for place in self._places if place.has_changed() or isinstance(place, Variables)]
        for place in changed:
            before = place.before
            place.before = place.read()
            if len(before) != len(place.before) or not all(map(is_, before, place.before)):
                for name, value in [each for each in place.held() if id(each[1]) not in self.objects]:
                    self.add(name, value)

    def check_caches(self) -> None:
        """A function under `functools.cache` hands one object to every caller, where no watch could follow it."""
        for name, function in self._caches:
            held = [each for each in gc.get_referents(function) if each is not vars(function)]
            caches = [each for each in held if type(each) is dict]
            # With a limit on its size, the results come before the dict. With none they are in it.
            results = [*held, *caches[-1].values()]
            for result in (each for each in results if each is not caches[-1] and _is_mutable(each)):
                raise Refusal(f"{name} is cached and returns a {type(result).__name__}, which its callers share")

    def _watch(self, name: str, read: Callable[[], Sequence[object]]) -> Sequence[object]:
        self._places.append(Place(name, read))
        return self._places[-1].before

    def _is_users(self, module: str | None) -> bool:
        package = (module or "").partition(".")[0]
        installed = origin_of_module(package) is Origin.INSTALLED
        return package != "frenzy_actors" and (package in self._own_packages or not (installed or package in _TRUSTED))

    def _parts(self, name: str, value: Any) -> Iterator[tuple[str, object]]:
        kind = type(value)
        if issubclass(kind, Actor | Laws):
            raise Refusal(f"{name} holds the {kind.__name__} itself, whose fields must be its own")
        if kind in (FunctionType, BuiltinFunctionType) and value in self._refused:
            raise Refusal(f"{name} gives another answer each time. Use self.now or self.random")
        if kind is FunctionType:
            yield from self._parts_of_function(value)
        elif issubclass(kind, type):
            yield from self._parts_of_class(value)
        elif kind in (MethodType, BuiltinFunctionType, MethodWrapperType):
            yield from ((name, value.__self__), (name, getattr(value, "__func__", None)))
        elif kind in (staticmethod, classmethod):
            yield name, value.__wrapped__
        elif kind is _CACHED:
            if self._is_users(value.__module__):
                self._caches.append((name, value))
            yield name, value.__wrapped__
        elif issubclass(kind, property):
            yield from ((name, each) for each in (value.fget, value.fset, value.fdel))
        elif kind is MappingProxyType:
            yield from ((name, each) for each in self._watch(name, lambda: [*value, *value.values()]))
        elif hasattr(kind, "__get__") and not self._is_users(kind.__module__):
            yield name, getattr(value, "func", None)  # a slot, a `cached_property` or the like
        elif issubclass(kind, ModuleType):
            if self._is_users(value.__name__) and name.startswith(_HELD):
                keys = [key for key in vars(value) if not _is_special(key)]
                for key in keys:
                    _import_now(vars(value), key)
                yield from self._variables_in(value, keys)
        elif not is_harmless(value):
            yield from self._parts_of_data(name, value)

    def _parts_of_data(self, name: str, value: object) -> Iterator[tuple[str, object]]:
        kind: type = type(value)
        if (base := base_of(kind)) is None:
            raise Refusal(f"{name} is shared, and holds a {kind.__name__}, which cannot be compared")

        def read() -> list[object]:
            fields = fields_of(value)
            return [*content_of(value, base), *fields, *fields.values()]

        yield name, kind
        yield from ((name, each) for each in (read() if is_immutable(kind) else self._watch(name, read)))

    def _parts_of_class(self, kind: type) -> Iterator[tuple[str, object]]:
        yield from ((each.__name__, each) for each in kind.__bases__)
        if self._is_users(kind.__module__):
            members = vars(kind)
            data = [key for key in members if not _is_special(key)]
            yield from self._variables_in(kind, data, f"{kind.__name__}.")
            special = [key for key in members if _is_special(key) and key not in _ANNOTATING]
            yield from ((key, members[key]) for key in special if _is_method(members[key]))
            if issubclass(kind, Actor | Laws):
                self._watch(f"the class {kind.__name__}", lambda: [key for key in members if key[-1] != "_"])

    def _parts_of_function(self, function: FunctionType) -> Iterator[tuple[str, object]]:
        title = function.__qualname__
        if not self._is_users(function.__globals__.get("__name__")):
            yield title, getattr(function, "__wrapped__", None)
            return
        yield from ((f"a default argument of {title}", each) for each in function.__defaults__ or ())
        yield f"a default argument of {title}", function.__kwdefaults__
        yield f"an attribute of {title}", vars(function)
        code = reading_of(function.__code__)
        if "globals" in code.globals:
            raise Refusal(f"{title} calls globals(), through which it could change anything")
        self.compared_by_identity |= dict.fromkeys(code.compared_by_identity, title)
        for key in code.globals:
            _import_now(function.__globals__, key)
        reached = [(key, function.__globals__.get(key)) for key in code.globals]
        reached += [(key, sys.modules.get(key)) for key in code.imports]
        yield from self._variables_in(function.__globals__, code.globals)
        for key, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            reached += [(key, each) for each in self._watch(key, partial(_in_cell, cell))]
        yield from reached
        yield from self._attributes(reached, code.attributes)

    def _attributes(self, owners: list[tuple[str, Any]], names: list[str]) -> Iterator[tuple[str, object]]:
        """Of a module or a class, only the attributes that the code names can be reached."""
        seen = set()
        while owners:
            title, owner = owners.pop()
            if isinstance(owner, ModuleType | type) and id(owner) not in seen:
                seen.add(id(owner))
                found = [(f"{title}.{key}", getattr(owner, key)) for key in names if key in vars(owner)]
                owners += found
                if isinstance(owner, ModuleType) or self._is_users(owner.__module__):
                    yield from self._variables_in(owner, [n for n in names if not _is_special(n)], f"{title}.")
                else:
                    yield from ((key, each) for key, each in found if type(each) is BuiltinFunctionType)

    def _variables_in(self, owner: object, keys: list[str], prefix: str = "") -> Iterator[tuple[str, Any]]:
        """Of a module, a class or a function's globals."""
        if id(owner) not in self._variables:
            self._variables[id(owner)] = Variables(owner if isinstance(owner, dict) else vars(owner))
            self._places.append(self._variables[id(owner)])
        for key in keys:
            yield from self._variables[id(owner)].add(key, prefix + key)


#: Begins the name of a value that an actor holds in a field.
_HELD = "the field "


def field_title(owner: str, field: str) -> str:
    return f"{_HELD}{field!r} of {owner}"


def _import_now(names: dict[str, Any], key: str) -> None:
    """Or else a handler's first use of a lazy import would look like a change to a global."""
    with suppress(ImportError):  # its placeholder stays, and is refused by name
        lazy.resolve(names, key)


def _in_cell(cell: CellType) -> tuple[object, ...]:
    with suppress(ValueError):  # it is still empty
        return (cell.cell_contents,)
    return ()


def _is_special(name: str) -> bool:
    """Python's own, and those of `enum` and `abc`."""
    return (name.startswith("_") and name.endswith("_")) or name == "_abc_impl"


def _is_method(member: object) -> bool:
    return isinstance(member, FunctionType | staticmethod | classmethod)


def _is_mutable(value: object) -> bool:
    kind: type = type(value)
    if kind in ATOMS or kind is object or callable(value) or is_harmless(value) or (base := base_of(kind)) is None:
        return False
    return not is_immutable(kind) or any(map(_is_mutable, (*content_of(value, base), *fields_of(value).values())))


def is_harmless(value: object) -> bool:
    """Whether nothing that a handler does to it can reach another handler."""
    kind = type(value)
    is_annotation = kind.__module__ == "typing" or kind.__name__ in ("GenericAlias", "UnionType")
    is_output = value is sys.stdout or value is sys.stderr or issubclass(kind, logging.Logger | logging.LoggerAdapter)
    return is_annotation or is_output or issubclass(kind, SINGLETONS) or kind.__module__ in ("operator", "_struct")
