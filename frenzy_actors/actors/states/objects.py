"""What Python objects are made of, as far as freezing and watching them need to know."""

import builtins
import datetime
import decimal
import enum
import fractions
import pathlib
import re
import sys
import uuid
from collections import OrderedDict, defaultdict, deque
from functools import cache, partial
from random import Random, SystemRandom
from types import MemberDescriptorType, SimpleNamespace
from typing import Any

import msgspec

from ...core.errors import BadInput, printable
from ..actor import Actor

#: Values that never change, and whose `repr` tells all that they hold.
ATOMS = frozenset(
    {
        *(type(None), bool, int, float, complex, str, bytes, range, decimal.Decimal, fractions.Fraction, uuid.UUID),
        *(datetime.date, datetime.time, datetime.datetime, datetime.timedelta, datetime.timezone),
        *(pathlib.PosixPath, pathlib.WindowsPath, pathlib.PurePosixPath, pathlib.PureWindowsPath),
    }
)
#: Each holds the one class since Python 3.15, and is empty before that.
FROZEN_DICT: tuple[Any, ...] = (vars(builtins)["frozendict"],) if sys.version_info >= (3, 15) else ()
_SENTINEL: tuple[Any, ...] = (vars(builtins)["sentinel"],) if sys.version_info >= (3, 15) else ()
#: Values that never change, and of which each is equal only to itself.
SINGLETONS = (enum.Enum, re.Pattern, type(...), type(msgspec.UNSET), *_SENTINEL)
#: The built-in types whose content can be read and put back. A subclass comes before its base.
_BASES = (
    *(OrderedDict, defaultdict, dict, list, deque, set, frozenset, tuple, bytearray, *FROZEN_DICT),
    *(Random, SimpleNamespace, partial, msgspec.Struct, int, float, str, bytes),
)
_UNSET = object()


class Refusal(BadInput):
    """The program has state that the search by states cannot see, so it gives no verdict."""

    def __init__(self, cause: str) -> None:
        super().__init__(printable(f"the search by states cannot be used: {cause}"))
        self.cause = printable(cause)


@cache
def base_of(kind: type) -> type | None:
    """The built-in type that holds whatever is not in an instance's fields. None if that cannot be read."""
    if issubclass(kind, SystemRandom):
        return None
    if base := next((each for each in _BASES if issubclass(kind, each)), None):
        return base
    try:
        object.__new__(kind)  # refused for a class with state in C, such as a lock, a generator or a file
    except TypeError:
        return None
    return object


@cache
def _slots_of(kind: type) -> tuple[str, ...]:
    owners = [each for each in kind.__mro__ if each not in Actor.__mro__ and each not in _BASES]
    members = ((name, member) for owner in owners for name, member in vars(owner).items())
    return tuple(name for name, member in members if isinstance(member, MemberDescriptorType))


def fields_of(value: object) -> dict[str, Any]:
    """An object's own attributes, less those that a scheduler gives to an actor."""
    fields: dict[str, Any] = getattr(value, "__dict__", {})
    if slots := _slots_of(type(value)):  # type: ignore[arg-type]
        return {name: each for name in slots if (each := getattr(value, name, _UNSET)) is not _UNSET} | fields
    return fields


def content_of(value: Any, base: Any) -> list[Any]:
    """What an object holds besides its fields, in the order in which a handler would meet it."""
    if base in (dict, OrderedDict, defaultdict, *FROZEN_DICT):
        items = [part for item in base.items(value) for part in item]
        return [value.default_factory, *items] if base is defaultdict else items
    if base in (list, tuple, set, frozenset):
        return list(base.__iter__(value))
    if base is deque:
        return [value.maxlen, *deque.__iter__(value)]
    if base is Random:
        return [msgspec.msgpack.encode(Random.getstate(value))]
    if base is partial:
        return [value.func, value.args, value.keywords]
    if base in (bytes, bytearray):
        return [bytes(memoryview(value))]
    if base in (int, float, str):
        return list(base.__getnewargs__(value))
    return []


def fill(value: Any, base: type, content: list[Any]) -> None:
    """Put content back into an empty object of a mutable type."""
    if base is defaultdict:
        value.default_factory, *content = content
    if base in (dict, OrderedDict, defaultdict):
        for key, each in zip(content[::2], content[1::2], strict=True):
            base.__setitem__(value, key, each)
    elif base in (list, set):
        base.__init__(value, content)
    elif base is deque:
        deque.__init__(value, content[1:], content[0])
    elif base is Random:
        version, words, gauss = msgspec.msgpack.decode(content[0])
        Random.setstate(value, (version, tuple(words), gauss))
    elif base is partial:
        value.__setstate__((*content, None))
    elif base is bytearray:
        bytearray.extend(value, content[0])


@cache
def is_immutable(kind: type) -> bool:
    """Whether an instance never changes and is compared by content, though its parts may be otherwise."""
    if issubclass(kind, msgspec.Struct):
        return kind.__struct_config__.frozen and kind.__struct_config__.eq and not kind.__struct_config__.dict
    if issubclass(kind, (tuple, frozenset, int, float, str, bytes, *FROZEN_DICT)):
        return not kind.__dictoffset__
    frozen_dataclass = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    frozen_attrs = hasattr(kind, "__attrs_attrs__") and "frozen" in kind.__setattr__.__name__
    return (frozen_dataclass or frozen_attrs) and kind.__eq__ is not object.__eq__
