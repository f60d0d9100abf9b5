"""What unwatched code can get at through the values that it is given."""

import functools
import gc
import types
import weakref
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from .containers import BOUND_BUILT_IN
from .kinds import kind_of

ATOMS = frozenset({str, int, float, bool, bytes, types.NoneType})
#: Text and numbers do not count toward this.
MOST_OBJECTS = 2000
CACHED_FUNCTION = type(functools.cache(abs))
_HOLDERS = (tuple, frozenset, functools.partial)


class Reach(NamedTuple):
    #: Containers and other objects that may change.
    objects: list[Any]
    #: The receivers of C methods, which it may call.
    receivers: list[Any]
    #: Python functions, which it may call too.
    functions: list[Any]
    is_whole: bool


def reach(values: Iterable[object], *, into_fields: bool) -> Reach:
    """Printing or comparing an object reads its fields only if unwatched code does that. Else ask `into_fields`."""
    objects: list[Any] = []
    receivers: list[Any] = []
    functions: list[Any] = []
    seen: set[int] = set()
    pending = [each for each in values if type(each) not in ATOMS]
    for value in pending:
        if id(value) in seen:
            continue
        if len(seen) >= MOST_OBJECTS:
            return Reach(objects, receivers, functions, False)
        seen.add(id(value))
        cls = type(value)
        kind = kind_of(value)
        inside: list[Any] = []
        if cls is types.FunctionType:
            functions.append(value)
        elif cls is types.MethodType:
            inside = [value.__func__]  # type: ignore[attr-defined]
        elif cls in BOUND_BUILT_IN:
            inside = [value.__self__]  # type: ignore[attr-defined]
            if (its := kind_of(inside[0])).is_container or its.is_native:
                receivers += inside
        elif issubclass(cls, _HOLDERS) or (kind.is_window and not kind.is_iterator):
            inside = gc.get_referents(value)
        elif kind.is_container or kind.is_window or kind.is_foreign or (into_fields and _has_fields(value)):
            objects.append(value)
            functions += kind.operators
            inside = _inside(value)
        if inside and not ATOMS.issuperset(map(type, inside)):
            pending += [each for each in inside if type(each) not in ATOMS]
    return Reach(objects, receivers, functions, True)


def _has_fields(value: object) -> bool:
    kind = kind_of(value)
    return kind.has_attributes and not kind.is_class and not kind.is_module


def _inside(value: Any) -> list[Any]:
    cls = type(value)
    if cls is types.GeneratorType or cls is CACHED_FUNCTION:  # whose own code is watched from within
        return []
    if cls in weakref.ProxyTypes:
        with suppress(ReferenceError, AttributeError):
            return [value.__repr__.__self__]
    return gc.get_referents(value)
