"""Checks, as they are sent, that users' values can be recorded and read back as they were."""

import dataclasses
import datetime
import decimal
import enum
import inspect
import math
import reprlib
import uuid
from collections.abc import Callable, Iterable

import msgspec

from ..core.text.describe import describe_error
from .messages import Delivery, Event, Message

DEEPEST = 100
LONGEST_NAME = 1000

_ATOMS = (str, int, bytes, type(None), decimal.Decimal, uuid.UUID)
_TIMES = (datetime.date, datetime.time, datetime.timedelta)


class Unrecordable(TypeError):
    """A handler asked for something that no trace could hold. It fails the run, even if it is caught."""


class Validator:
    def __init__(self, fail: Callable[[str], None]) -> None:
        self._fail = fail
        #: The bytes that a message and the events announced for it may take together. Set when tracing.
        self.room = math.inf

    def refuse(self, reason: str) -> Unrecordable:
        """Fail the run from here, for a mistake that no commit will meet."""
        self._fail(reason)
        return Unrecordable(reason)

    def message(self, delivery: Delivery) -> None:
        check_name(delivery.to, f"{delivery.sender} sent to an Address whose name")
        self._check(delivery.body, Message, f"{delivery.sender} sent", delivery)

    def event(self, event: Event, delivery: Delivery) -> None:
        self._check(event, Event, f"{delivery.to} announced", delivery)

    def _check(self, value: object, kind: type[msgspec.Struct], deed: str, line: Delivery) -> None:
        if not isinstance(value, kind):
            raise Unrecordable(f"{deed} {reprlib.repr(value)}, which is no {kind.__name__}")
        deed = f"{deed} a {type(value).__name__}"
        if not value.__struct_config__.frozen or value.__struct_config__.array_like:
            raise Unrecordable(f"{deed}, whose class must stay frozen, and not array_like")
        size = largest = 64
        culprit = ""
        for field in value.__struct_fields__:
            part = getattr(value, field)
            try:
                line.non_finite |= _holds_non_finite(part, 0)
                length = len(field) + 4 + (0 if part is msgspec.UNSET else len(msgspec.json.encode(part)))
            except Unrecordable as fault:
                raise Unrecordable(f"{deed} whose field {field!r} {fault}") from None
            except Exception as error:
                raise Unrecordable(
                    f"{deed} whose field {field!r} cannot be recorded: {describe_error(error)}"
                ) from None
            size += length
            if length > largest:
                largest = length
                culprit = f" whose field {field!r} takes {length:,} bytes"
        if line.size + size > self.room:
            raise Unrecordable(
                f"{deed}{culprit}: too large for the trace, where a message and its events share {self.room:,} bytes"
            )
        line.size += size


def check_returned(returned: object, role: str) -> None:
    """A decorator can hide that a function is async, or has a yield."""
    if inspect.iscoroutine(returned) or inspect.isgenerator(returned):
        returned.close()
    elif not inspect.isasyncgen(returned):
        return
    raise Unrecordable(f"{role} returned a {type(returned).__name__}, whose body never ran")


def check_name(name: object, role: str) -> None:
    if not isinstance(name, str):
        raise Unrecordable(f"{role} is {reprlib.repr(name)}, not a string")
    if type(name) is not str and not isinstance(name, enum.Enum):
        raise Unrecordable(f"{role} is a {type(name).__name__}, not a plain string")
    if len(name) > LONGEST_NAME or (not name.isascii() and name.encode(errors="replace").decode() != name):
        raise Unrecordable(f"{role}, {reprlib.repr(name)}, is not text of at most {LONGEST_NAME:,} characters")


def _holds_non_finite(value: object, depth: int) -> bool:
    """Raises if any part of the value could change, or has no fixed order."""
    if isinstance(value, float):
        return not math.isfinite(value)
    if isinstance(value, _ATOMS) or isinstance(value, _TIMES):  # noqa: SIM101
        return False
    if depth >= DEEPEST:
        raise Unrecordable(f"is nested more than {DEEPEST} deep")
    found = False
    for part in _parts(value):
        found |= _holds_non_finite(part, depth + 1)
    return found


def _parts(value: object) -> Iterable[object]:
    kind = type(value)
    if isinstance(value, tuple):
        return value
    if isinstance(value, enum.Enum):
        return (value.value,)
    if isinstance(value, msgspec.Struct):
        frozen = value.__struct_config__.frozen
        names = value.__struct_fields__
    elif dataclasses.is_dataclass(kind):
        frozen = getattr(kind, "__dataclass_params__").frozen  # noqa: B009
        names = tuple(field.name for field in dataclasses.fields(kind))
    elif attributes := getattr(kind, "__attrs_attrs__", None):
        frozen = "frozen" in kind.__setattr__.__name__
        names = tuple(each.name for each in attributes)
    elif isinstance(value, list | dict | set | frozenset | bytearray | memoryview):
        raise Unrecordable(f"holds a {kind.__name__}: use a tuple")
    else:
        raise Unrecordable(f"holds a {kind.__name__}, which no trace can: use numbers, text, tuples and messages")
    if not frozen:
        raise Unrecordable(f"holds a {kind.__name__}, which could change: make its class frozen")
    return (getattr(value, name) for name in names)
