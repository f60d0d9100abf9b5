"""What unwatched code can get at through the values that it is given."""

import functools
import gc
import types
import weakref
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum, auto
from typing import Any, NamedTuple

from .containers import BOUND_BUILT_IN
from .foreign import Code, code_of
from .kinds import Kind, kind_of

ATOMS = frozenset({str, int, float, bool, bytes, types.NoneType})
#: Text and numbers do not count toward this.
MOST_OBJECTS = 2000
#: The fields of one object may lead to all of a program, and every part would then seem to race with every other.
MOST_INSTANCES = 32
CACHED_FUNCTION = type(functools.cache(abs))
_HOLDERS = (tuple, frozenset, functools.partial)


class Depth(Enum):
    """How far into a value some code looks."""

    #: It takes items out, and does not look at them.
    TOP = auto()
    #: It prints or compares them.
    ITEMS = auto()
    #: It may use any field of any object.
    FIELDS = auto()


class Reach(NamedTuple):
    #: Containers and other objects that may change.
    objects: list[Any]
    #: The receivers of C methods, which it may call.
    receivers: list[Any]
    #: Python functions, which it may call too.
    functions: list[Any]
    is_whole: bool


def reach(values: Iterable[object], depth: Depth) -> Reach:
    objects: list[Any] = []
    receivers: list[Any] = []
    functions: list[Any] = []
    seen: set[int] = set()
    instances = 0
    pending: list[Any] = [each for each in values if type(each) not in ATOMS]
    for value in pending:
        if id(value) in seen:
            continue
        if len(seen) >= MOST_OBJECTS or instances > MOST_INSTANCES:
            return Reach(objects, receivers, functions, False)
        seen.add(id(value))
        cls: type = type(value)
        kind = kind_of(value)
        inside: list[Any] = []
        if cls is types.FunctionType:
            functions.append(value)
        elif cls is types.MethodType:
            inside = [value.__func__]
        elif cls in BOUND_BUILT_IN:
            if (its := kind_of(value.__self__)).is_container or its.is_native:
                receivers.append(value.__self__)
                inside = _inside(value.__self__) if its.is_native else []
        elif issubclass(cls, _HOLDERS) or (kind.is_window and not kind.is_iterator):
            inside = gc.get_referents(value)
        elif kind.is_container:
            if not (cls is dict and "__spec__" in value):  # a module's globals, which a compiled function refers to
                objects.append(value)
                functions += kind.operators
                inside = [] if depth is Depth.TOP else _inside(value)
        elif kind.is_native or kind.is_iterator:
            objects.append(value)
            functions += kind.operators
            inside = _inside(value)
        elif _has_fields(value) and (depth is Depth.FIELDS or (depth is Depth.ITEMS and reads_its_fields(kind))):
            objects.append(value)
            functions += kind.operators
            inside = _inside(value)
            instances += depth is Depth.FIELDS
        if inside and not ATOMS.issuperset(map(type, inside)):
            pending += [each for each in inside if type(each) not in ATOMS]
    return Reach(objects, receivers, functions, True)


def reads_its_fields(kind: Kind) -> bool:
    """Whether unwatched code does, when one of these is printed or compared."""
    return kind.is_foreign and (not kind.operators or any(code_of(each) is not Code.KNOWN for each in kind.operators))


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
