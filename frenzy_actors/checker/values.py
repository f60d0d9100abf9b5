"""A copy of what a call gave, made as it returns, that can be compared with what it gave in another play."""

import collections
import enum
import inspect
import re
from collections.abc import Iterable, Iterator, MappingView, Sequence
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ..core.origin import Origin, origin_of_module
from ..core.text.describe import stored

MOST_ITEMS = 100
DEEPEST = 6
#: The virtual clock gains a little with each reading, so that a length of time depends on the order of those.
DECIMALS = 3
#: A larger number is taken for an address, a thread's id or the like.
LARGEST = 1 << 40
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,}")
_SEQUENCES = (list, tuple, collections.deque)
_NO_STATE = ("threading", "logging", "asyncio", "_thread", "_asyncio")


class Value(NamedTuple):
    #: One of the words below, or the name of a type that has `parts`.
    kind: str
    value: Any = None
    parts: tuple["Value", ...] = ()


#: `value` is the atom itself; its text; the name of an exception's type; of a view's or an iterator's.
ATOM, TEXT, RAISES, LIVE = "an atom", "a text", "an exception", "a live view"
#: For an object that has no equality, `value` is the name of its type, and a number for its identity.
OBJECT = "an object"
#: What differs from play to play, and what a call gives that never returns.
ANY, BLOCKED = Value("anything"), Value("blocked")
NONE = Value(ATOM, None)


class Copier:
    """For one play. It runs none of the program's code."""

    def __init__(self) -> None:
        self._objects: dict[int, tuple[int, object]] = {}

    def identity(self, value: object) -> Value:
        number, _ = self._objects.setdefault(id(value), (len(self._objects), value))
        return Value(OBJECT, (type(value).__name__, number))

    def result(self, value: Any, depth: int = 0) -> Value:
        kind = type(value)
        if id(value) in self._objects:
            return self.identity(value)
        if (copy := _plain(value, self.result, depth)) is not None:
            return copy
        if issubclass(kind, Iterator | MappingView):
            return Value(LIVE, kind.__name__)
        if inspect.getattr_static(kind, "__eq__") is vars(object)["__eq__"] or callable(value):
            return self.identity(value)
        return _fields(value, self.result, depth)


def state_of(subject: object) -> Value:
    """All that an object holds, as far as that shows."""
    seen = set()

    def copy(value: Any, depth: int) -> Value:
        kind = type(value)
        if (plain := _plain(value, copy, depth)) is not None:
            return plain
        is_theirs = str(kind.__module__).partition(".")[0] in _NO_STATE and depth
        if id(value) in seen or is_theirs or issubclass(kind, type | FunctionType | ModuleType) or _is_ours(kind):
            return Value(LIVE, kind.__name__)
        seen.add(id(value))
        return _fields(value, copy, depth)

    seen.add(id(subject))
    return Value("state", None, (_plain(subject, copy, 0) or NONE, _fields(subject, copy, 0)))


def _is_ours(kind: type) -> bool:
    return origin_of_module(kind.__module__) is Origin.TOOLKIT


def _plain(value: Any, copy: Any, depth: int) -> Value | None:
    kind = type(value)
    if value is None or kind is bytes:
        return Value(ATOM, value)
    if kind is bool:
        return Value(TEXT, str(value))  # which is not equal to a number
    if kind is int:
        return Value(ATOM, value) if abs(value) < LARGEST else ANY
    if kind is float:
        return Value(ATOM, round(value, DECIMALS)) if value == value else Value(TEXT, "nan")
    if kind is str:
        return Value(ATOM, _ADDRESS.sub("0x...", value))
    if depth > DEEPEST:
        return ANY
    if issubclass(kind, enum.Enum):
        return Value(TEXT, f"{kind.__name__}.{value._name_}")
    parts: Iterable[Value]
    if issubclass(kind, dict):
        is_ordered = issubclass(kind, collections.OrderedDict)
        items = (collections.OrderedDict if is_ordered else dict).items(value)
        parts = [copy(each, depth) for each in islice(items, MOST_ITEMS)]
        return Value("dict", None, tuple(parts if is_ordered else sorted(parts, key=repr)))
    if issubclass(kind, set | frozenset):
        base: Any = set if issubclass(kind, set) else frozenset
        parts = [copy(each, depth + 1) for each in islice(base.__iter__(value), MOST_ITEMS)]
        return Value("set", None, tuple(sorted(parts, key=repr)))
    for base in _SEQUENCES:
        if issubclass(kind, base):
            parts = [copy(each, depth + 1) for each in islice(base.__iter__(value), MOST_ITEMS)]
            return Value("tuple" if base is tuple else "list", None, tuple(parts))
    return None


def _fields(value: object, copy: Any, depth: int) -> Value:
    kind = type(value)
    if fields := stored(value):
        return Value(kind.__name__, tuple(fields), tuple(copy(each, depth + 1) for each in fields.values()))
    if origin_of_module(kind.__module__) in (None, Origin.STANDARD):  # such as a date
        return Value(TEXT, _ADDRESS.sub("0x...", repr(value)))
    return Value(LIVE, kind.__name__)


def renumbered(values: Iterable[Value]) -> tuple[Value, ...]:
    """With objects numbered in the order in which they come here."""
    numbers: dict[int, int] = {}

    def renumber(each: Value) -> Value:
        if each.kind is OBJECT:
            return Value(OBJECT, (each.value[0], numbers.setdefault(each.value[1], len(numbers))))
        return each._replace(parts=tuple(map(renumber, each.parts))) if each.parts else each

    return tuple(map(renumber, values))


def merged(one: Value, other: Value) -> Value:
    """What two plays have in common."""
    if one == other:
        return one
    if one[:2] != other[:2] or len(one.parts) != len(other.parts):
        return ANY
    return one._replace(parts=tuple(map(merged, one.parts, other.parts)))


def fits(value: Value, pattern: Value) -> bool:
    """What differs by chance may be anything, but an exception or a wait for ever only if a play has had one."""
    if pattern is ANY:
        return value is not BLOCKED and value.kind is not RAISES
    return value == pattern or (value[:2] == pattern[:2] and all_fit(value.parts, pattern.parts))


def all_fit(values: Sequence[Value], patterns: Sequence[Value]) -> bool:
    return len(values) == len(patterns) and all(map(fits, values, patterns))


def is_literal(value: Value) -> bool:
    """Whether its text is an expression that equals it."""
    if value.kind is ATOM:
        return type(value.value) is not float or value.value.is_integer()
    if value.kind is TEXT:
        return value.value in ("True", "False")
    return value.kind in ("list", "tuple", "set", "dict") and all(map(is_literal, value.parts))


def text_of(value: Value) -> str:
    kind = value.kind
    if kind is ATOM:
        return repr(value.value)
    if kind is TEXT:
        return str(value.value)
    if kind is OBJECT:
        return f"<{value.value[0]} {value.value[1]}>"
    if kind is LIVE or value is ANY:
        return f"<{value.value}>" if kind is LIVE else "..."
    if kind == "dict":
        return "{" + ", ".join(": ".join(map(text_of, each.parts)) for each in value.parts) + "}"
    parts = list(map(text_of, value.parts))
    inside = ", ".join(parts)
    if kind == "tuple":
        return f"({inside},)" if len(parts) == 1 else f"({inside})"
    if kind == "set":
        return f"{{{inside}}}" if parts else "set()"
    if kind == "list":
        return f"[{inside}]"
    return f"{kind}({', '.join(f'{name}={part}' for name, part in zip(value.value, parts, strict=True))})"
