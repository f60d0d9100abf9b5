"""Deliveries as the lines of a trace."""

import math
from collections.abc import Iterable
from typing import Any

import msgspec

from ..core.record import OUTSIDE, Line
from ..trace.format import Written, encode_lines
from .messages import Delivery, Event, Unrecorded, plain

#: JSON has no infinity, so that is written as {"$float": "inf"}.
_FLOAT = "$float"


def encode_deliveries(deliveries: Iterable[Delivery]) -> bytes:
    return encode_lines(
        [
            Written(
                each.n,
                each.t,
                each.queued,
                int(each.dur * 1e6 + 0.5) / 1e6,
                each.sender,
                each.to,
                type(each.body).__name__,
                _tagged(each.body)
                if each.non_finite
                else msgspec.UNSET
                if each.to in OUTSIDE and isinstance(each.body, Unrecorded)
                else each.body,
                each.cause,
                each.sent,
                _tagged(each.events) if each.non_finite else each.events,
                each.due,
                each.dropped,
                each.crashed,
                each.fault,
                each.size > 0
                and not all(
                    _reads_back(event, each.non_finite) for event in each.events
                ),  # only users' values have a size
                each.injected,
                each.unfinished,
            )
            for each in deliveries
        ]
    )


def as_line(delivery: Delivery) -> Line:
    """A live delivery, as it would be read back from a trace."""
    return msgspec.json.decode(encode_deliveries([delivery]), type=Line)


def as_recorded(value: object, delivery: Delivery) -> Any:
    """A delivery's body or events, as they would be read back from a trace."""
    return plain(_tagged(value) if delivery.non_finite else value)


def restored(value: Any) -> Any:
    """Recorded JSON with its tuples and its floats that are not finite, as the actors had them."""
    if isinstance(value, list):
        return tuple(map(restored, value))
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and value.get(_FLOAT) in ("inf", "-inf", "nan"):
        return float(value[_FLOAT])
    return {key: restored(each) for key, each in value.items()}


def _reads_back(event: Event, non_finite: bool) -> bool:
    """Whether its JSON and its annotations are enough to make it again. An `Any` that holds an enum is not."""
    try:
        recorded = plain(_tagged(event) if non_finite else event)
        return recorded["event"] is not None and _alike(msgspec.convert(restored(recorded), type(event)), event)
    except Exception:  # such as a union that cannot be told apart, or a user's __post_init__
        return False


def _alike(one: object, other: object) -> bool:
    if type(one) is not type(other):
        return type(one) is float and type(other) is int and one == other
    if isinstance(one, msgspec.Struct) and isinstance(other, msgspec.Struct):
        return _alike(msgspec.structs.astuple(one), msgspec.structs.astuple(other))
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_alike, one, other))
    return repr(one) == repr(other)


def _tagged(value: object) -> Any:
    def tag(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return [tag(each) for each in part]
        if isinstance(part, dict):
            return {key: tag(each) for key, each in part.items()}
        return {_FLOAT: repr(part)} if isinstance(part, float) and not math.isfinite(part) else part

    return tag(msgspec.to_builtins(value))
