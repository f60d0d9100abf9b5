"""Short descriptions of messages, which may be any objects.

No method of the user's is called, `__repr__` included: it might block, ask an actor, raise, or show an
address that differs in the next run.
"""

import datetime
import decimal
import enum
import pathlib
import re
import types
import uuid
from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import Any

import pykka
from pykka.messages import ProxyCall, ProxyGetAttr, ProxySetAttr, _ActorStop

LONGEST = 120
LONGEST_STRING = 80
MOST_ITEMS = 6
DEPTH = 3

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_SIMPLE = frozenset({type(None), bool, float, complex, range})
_PRINTABLE = frozenset(
    {datetime.date, datetime.time, datetime.datetime, datetime.timedelta, decimal.Decimal, uuid.UUID}
    | {pathlib.PosixPath, pathlib.WindowsPath, pathlib.PurePosixPath, pathlib.PureWindowsPath}
)
_NAMED = (types.FunctionType, types.BuiltinFunctionType, type)


def describe_message(message: Any) -> tuple[str, str]:
    """A message's type and text. A call through a proxy has its method's name as its type."""
    kind = type(message)
    if kind is ProxyCall:
        name = ".".join(message.attr_path)
        parts = [describe(each, DEPTH - 1) for each in message.args[:MOST_ITEMS]]
        if message.kwargs:
            parts += [f"{key}={describe(each, DEPTH - 1)}" for key, each in islice(message.kwargs.items(), MOST_ITEMS)]
        if len(parts) < len(message.args) + len(message.kwargs):
            parts.append("...")
        return name, _cut(f"{name}({', '.join(parts)})")
    if kind is ProxyGetAttr:
        name = ".".join(message.attr_path)
        return name, f".{name}"
    if kind is ProxySetAttr:
        name = ".".join(message.attr_path)
        return name, _cut(f".{name} = {describe(message.value)}")
    if kind is _ActorStop:
        return "stop", "stop()"
    return kind.__name__, describe(message)


def describe(value: Any, depth: int = DEPTH) -> str:
    kind = type(value)
    if kind is int:
        return repr(value) if value.bit_length() < 200 else f"<an int of {value.bit_length()} bits>"
    if kind is str or kind is bytes:
        return _cut(repr(value[: LONGEST_STRING + 1]), LONGEST_STRING)
    if kind in _SIMPLE:
        return repr(value)
    try:
        return _cut(_compound(value, kind, depth - 1))
    except Exception:  # another thread changed it meanwhile, or it is half made
        return f"<{kind.__name__}>"


def describe_error(error: BaseException) -> str:
    """An exception's own text is worth the risk of its `__str__`, which its traceback would call too."""
    try:
        text = str(error)
    except Exception:
        text = ""
    text = _ADDRESS.sub("", _cut(text, 400)).encode(errors="backslashreplace").decode()
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _cut(text: str, longest: int = LONGEST) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def _listed(parts: Iterable[str], count: int) -> str:
    return ", ".join(parts) + (", ..." if count > MOST_ITEMS else "")


def _compound(value: Any, kind: type, depth: int) -> str:
    if issubclass(kind, dict):
        if depth < 0:
            return "{...}"
        pairs = islice(dict.items(value), MOST_ITEMS)
        parts = [f"{describe(key, depth)}: {describe(each, depth)}" for key, each in pairs]
        return f"{{{_listed(parts, dict.__len__(value))}}}"
    if kind is list or kind is tuple or kind is deque:
        inside = "..." if depth < 0 else _listed([describe(x, depth) for x in islice(value, MOST_ITEMS)], len(value))
        return f"({inside})" if kind is tuple else f"[{inside}]"
    if kind is set or kind is frozenset:  # sorted, since their own order differs from process to process
        if depth < 0 or not 0 < len(value) <= MOST_ITEMS:
            return f"<a set of {len(value)}>"
        return f"{{{', '.join(sorted(describe(each, depth) for each in value))}}}"
    if issubclass(kind, pykka.ActorRef | pykka.Actor):
        return f"<{getattr(value.actor_inbox, 'actor_name', 'an actor')}>"
    if issubclass(kind, pykka.ActorProxy | pykka.CallableProxy):
        return describe(value.actor_ref)
    if issubclass(kind, enum.Enum):
        return f"{kind.__name__}.{value._name_}"
    if issubclass(kind, _NAMED):
        return str(value.__name__)
    if kind is types.MethodType:
        return f"{describe(value.__self__, 0)}.{describe(value.__func__)}"
    if kind in _PRINTABLE:
        return str(value).encode(errors="backslashreplace").decode()
    if issubclass(kind, BaseException):
        return kind.__name__ + describe(value.args, depth)
    fields = _fields(value, kind) if depth >= 0 else []
    if not fields:
        return f"{kind.__name__}()" if depth >= 0 and issubclass(kind, tuple) else f"<{kind.__name__}>"
    parts = [f"{name}={describe(each, depth)}" for name, each in fields[:MOST_ITEMS]]
    return f"{kind.__name__}({_listed(parts, len(fields))})"


def _fields(value: Any, kind: type) -> list[tuple[str, Any]]:
    """An object's public fields, read from where they are stored."""
    if issubclass(kind, tuple):
        return list(zip(getattr(kind, "_fields", ()), tuple.__iter__(value), strict=False))
    if kind.__module__.partition(".")[0] in ("unittest", "threading", "queue", "pykka"):
        return []
    try:
        stored = list(islice(object.__getattribute__(value, "__dict__").items(), 4 * MOST_ITEMS))
    except AttributeError:
        stored = [
            (name, slot.__get__(value))
            for base in reversed(kind.__mro__)
            for name, slot in vars(base).items()
            if type(slot) is types.MemberDescriptorType
        ]
    return [(name, each) for name, each in stored if not name.startswith("_")]
