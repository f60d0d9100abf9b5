"""Short descriptions of messages and values, which may be any objects.

No method of the user's is called, `__repr__` included: it might block, ask an actor, raise, or show an
address that differs in the next run.
"""

import datetime
import decimal
import enum
import inspect
import pathlib
import re
import traceback
import types
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

import pykka
from pykka.messages import ProxyCall, ProxyGetAttr, ProxySetAttr

from ..libraries.pykka_internals import ActorStop
from ..origin import is_program
from .masking import HIDDEN, KEEP_ALL, LONGEST_SECRET, Mask
from .secrecy import Secrecy

LONGEST = 120
LONGEST_ERROR = 20_000
MOST_FIELDS = 200
LONGEST_STRING = 80
MOST_ITEMS = 6
DEPTH = 3

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_SIMPLE = frozenset({type(None), bool, float, complex, range})
_NEVER_SECRET = frozenset({type(None), bool})
_LIKE_NUMBERS = frozenset({datetime.date, datetime.time, datetime.datetime, datetime.timedelta, decimal.Decimal})
_LIKE_TEXT = frozenset(
    {uuid.UUID, pathlib.PosixPath, pathlib.WindowsPath, pathlib.PurePosixPath, pathlib.PureWindowsPath}
)
_LABEL = re.compile(r"[A-Za-z_-]{2,40}")
_NAMED = (types.FunctionType, types.BuiltinFunctionType, type)


def describe_message(message: Any, mask: Mask = KEEP_ALL, receiver: object = None) -> tuple[str, str]:
    """A message's type and text. A call through a proxy has its method's name as its type."""
    kind = type(message)
    if kind is ProxyCall:
        name = ".".join(message.attr_path)
        mask = mask.under(name)
        parts = _in_a_row(message.args, DEPTH - 1, mask, _parameters(receiver, message.attr_path))
        for key, each in islice(message.kwargs.items(), MOST_ITEMS):
            parts.append(f"{key}={describe(each, DEPTH - 1, mask.under(key))}")
        if len(parts) < len(message.args) + len(message.kwargs):
            parts.append("...")
        return name, _cut(f"{name}({', '.join(parts)})")
    if kind is ProxyGetAttr:
        name = ".".join(message.attr_path)
        return name, f".{name}"
    if kind is ProxySetAttr:
        name = ".".join(message.attr_path)
        return name, _cut(f".{name} = {describe(message.value, DEPTH, mask.under(name))}")
    if kind is ActorStop:
        return "stop", "stop()"
    return kind.__name__, describe(message, DEPTH, mask)


def describe_reply(value: Any, message: Any, mask: Mask) -> str:
    """The answer to `get_password()`, or to the message "password", is one."""
    kind = type(value)
    if kind not in _NEVER_SECRET and mask.is_on and type(message) is not int:
        if type(message) in (ProxyCall, ProxyGetAttr):
            mask = mask.under(".".join(message.attr_path))
        elif type(message) is tuple and message:
            mask = _after(message[0], mask)
        else:
            mask = _after(message, mask).under(type(message).__name__)
    return describe(value, DEPTH, mask)


def describe(value: Any, depth: int = DEPTH, mask: Mask = KEEP_ALL) -> str:
    kind = type(value)
    if kind is int and not mask.secrecy and value.bit_length() < 200:  # by far the commonest
        return repr(value)
    if kind is str or kind is bytes:
        return mask.in_place_of(value) or _cut(repr(_scrubbed(value, mask)[: LONGEST_STRING + 1]), LONGEST_STRING)
    if mask.secrecy is Secrecy.ALL and kind not in _NEVER_SECRET:
        return HIDDEN
    if kind is int:
        return repr(value) if value.bit_length() < 200 else f"<an int of {value.bit_length()} bits>"
    if kind in _SIMPLE:
        return repr(value)
    try:
        return _cut(_compound(value, kind, depth - 1, mask))
    except Exception:  # another thread changed it meanwhile, or it is half made
        return f"<{kind.__name__}>"


def describe_error(error: BaseException, mask: Mask = KEEP_ALL, longest: int = LONGEST_ERROR) -> str:
    """An exception's own text is worth the risk of its `__str__`, which its traceback would call too."""
    name = type(error).__name__
    try:
        text = str(error)
    except Exception as second:
        return f"{name}: (its text could not be printed: {type(second).__name__})"
    if text and mask.is_on:
        for frame, _ in traceback.walk_tb(error.__traceback__):
            if is_program(frame.f_code.co_filename):
                used = {name: frame.f_globals.get(name) for name in frame.f_code.co_names}
                _remember_secrets(used | dict(frame.f_locals), DEPTH, mask)
        text = mask.scrub(text[: longest + LONGEST_SECRET])
    text = _ADDRESS.sub("", _cut(text, longest)).encode(errors="backslashreplace").decode()
    return f"{name}: {text}" if text else name


def _remember_secrets(value: Any, depth: int, mask: Mask) -> None:
    """Those that an exception's text may quote: among the variables of its frames, and what they hold."""
    kind = type(value)
    if kind is str or kind is bytes:
        if mask.secrecy:
            mask.remember(value)
    elif depth and kind is dict:
        for key, each in islice(value.copy().items(), MOST_FIELDS):
            _remember_secrets(each, depth - 1, mask.under(key))
    elif depth and (kind is list or kind is tuple):
        for each in value[:MOST_ITEMS]:
            _remember_secrets(each, depth - 1, mask)
    elif depth and not issubclass(kind, (*_NAMED, types.ModuleType)):
        for name, each in stored(value).items():
            _remember_secrets(each, depth - 1, mask.under_field(kind, name))


def _scrubbed(text: str | bytes, mask: Mask) -> str | bytes:
    if not mask.is_on:
        return text
    head = text[: LONGEST_STRING + LONGEST_SECRET]
    if isinstance(head, str):
        return mask.scrub(head)
    return mask.scrub(head.decode("latin-1")).encode("latin-1")


def _parameters(receiver: object, path: Sequence[str]) -> Sequence[str]:
    """The names of the positional parameters of the method that a call through a proxy reaches."""
    for part in path[:-1]:
        receiver = stored(receiver).get(part)
    kind: type = type(receiver)
    return _parameters_of(kind, path[-1]) if path else ()


@lru_cache(maxsize=1024)
def _parameters_of(kind: type, method: str) -> Sequence[str]:
    function = inspect.getattr_static(kind, method, None)
    skipped = 0 if type(function) is staticmethod else 1
    if type(function) not in (types.FunctionType, staticmethod, classmethod):
        return ()
    code = getattr(inspect.unwrap(function), "__code__", None)
    return () if code is None else code.co_varnames[skipped : code.co_argcount]


def _in_a_row(values: Iterable[Any], depth: int, mask: Mask, names: Sequence[str] = ()) -> list[str]:
    parts: list[str] = []
    previous = None
    for each in islice(values, MOST_ITEMS):
        own = _after(previous, mask)
        parts.append(describe(each, depth, own.under(names[len(parts)]) if len(parts) < len(names) else own))
        previous = each
    return parts


def _after(label: object, mask: Mask) -> Mask:
    """What follows "password" or "--token" in a row of values is likely to be one."""
    if type(label) is bytes:
        label = label[:50].decode("latin-1")
    return mask.under(label) if type(label) is str and _LABEL.fullmatch(label) else mask


def _cut(text: str, longest: int = LONGEST) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def _listed(parts: Iterable[str], count: int) -> str:
    return ", ".join(parts) + (", ..." if count > MOST_ITEMS else "")


def _compound(value: Any, kind: type, depth: int, mask: Mask) -> str:
    if issubclass(kind, dict):
        if depth < 0:
            return "{...}"
        pairs = islice(dict.items(value), MOST_ITEMS)
        parts = [f"{describe(key, depth, mask)}: {describe(each, depth, mask.under(key))}" for key, each in pairs]
        return f"{{{_listed(parts, dict.__len__(value))}}}"
    if kind is list or kind is tuple or kind is deque:
        inside = "..." if depth < 0 else _listed(_in_a_row(value, depth, mask), len(value))
        return f"({inside})" if kind is tuple else f"[{inside}]"
    if kind is set or kind is frozenset:  # sorted, since their own order differs from process to process
        if depth < 0 or not 0 < len(value) <= MOST_ITEMS:
            return f"<a set of {len(value)}>"
        return f"{{{', '.join(sorted(describe(each, depth, mask) for each in value))}}}"
    if issubclass(kind, pykka.ActorRef | pykka.Actor):
        return f"<{getattr(value.actor_inbox, 'actor_name', 'an actor')}>"
    if issubclass(kind, pykka.ActorProxy | pykka.CallableProxy):
        return describe(value.actor_ref)
    if issubclass(kind, enum.Enum):
        return f"{kind.__name__}.{value._name_}"
    if issubclass(kind, _NAMED):
        return str(value.__name__)
    if kind is types.MethodType:
        return f"{describe(value.__self__, 0, mask)}.{describe(value.__func__)}"
    if kind in _LIKE_NUMBERS:
        return str(value)
    if kind in _LIKE_TEXT:
        text = str(value).encode(errors="backslashreplace").decode()
        return mask.in_place_of(text, kind.__name__) or mask.scrub(text)
    if issubclass(kind, BaseException):
        return kind.__name__ + describe(value.args, depth, mask)
    fields = _public_fields(value, kind) if depth >= 0 else []
    if not fields:
        return f"{kind.__name__}()" if depth >= 0 and issubclass(kind, tuple) else f"<{kind.__name__}>"
    mask = mask.inside(kind)
    parts = [f"{name}={describe(each, depth, mask.under_field(kind, name))}" for name, each in fields[:MOST_ITEMS]]
    return f"{kind.__name__}({_listed(parts, len(fields))})"


def _public_fields(value: Any, kind: type) -> list[tuple[str, Any]]:
    if issubclass(kind, tuple):
        return list(zip(getattr(kind, "_fields", ()), tuple.__iter__(value), strict=False))
    if kind.__module__.partition(".")[0] in ("unittest", "threading", "queue", "pykka"):
        return []
    try:
        fields = list(islice(object.__getattribute__(value, "__dict__").items(), 4 * MOST_ITEMS))
    except AttributeError:
        fields = [(name, slot.__get__(value)) for name, slot in _slots(kind)]
    return [(name, each) for name, each in fields if not name.startswith("_")]


def stored(value: object) -> dict[str, Any]:
    """An object's own fields, read from where they are stored."""
    try:
        fields = dict(islice(dict.copy(object.__getattribute__(value, "__dict__")).items(), MOST_FIELDS))
    except (AttributeError, TypeError):
        fields = {}
        for name, slot in _slots(type(value)):
            with suppress(AttributeError):  # it has not been set
                fields[name] = slot.__get__(value)
    return {name: each for name, each in fields.items() if type(name) is str and name.isidentifier()}


def _slots(kind: type) -> Iterator[tuple[str, types.MemberDescriptorType]]:
    for base in reversed(kind.__mro__):
        for name, slot in vars(base).items():
            if type(slot) is types.MemberDescriptorType:
                yield name, slot
