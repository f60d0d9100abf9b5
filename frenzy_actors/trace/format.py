"""The lines of a trace file, as they are read back. docs/formats.md describes them for users."""

import math
import platform
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import msgspec

from ..actors.messages import RUNTIME, Delivery, Event, Unrecorded, plain
from ..core.release import RELEASE

FORMAT = "frenzy-trace"
VERSION = 1
#: The senders that stand for the outside world, in every trace.
OUTSIDE = frozenset({"view", "bot", "script", RUNTIME})
#: The `mode` of a trace of an unmodified pykka program.
PLAIN = "plain"
LONGEST_LINE = 16 * 1024 * 1024
#: What a line's message and events may take. The rest is kept for names, numbers and the text of a crash.
ROOM_FOR_VALUES = LONGEST_LINE - 256 * 1024
#: JSON has no infinity, so that is written as {"$float": "inf"}.
_FLOAT = "$float"

Count = Annotated[int, msgspec.Meta(ge=0)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class Header(msgspec.Struct, frozen=True, omit_defaults=True):
    format: str
    version: int
    release: str
    python: str
    game: str
    mode: str
    seed: int
    options: dict[str, Any]
    bug: str | None = None


class Line(msgspec.Struct, gc=False, rename={"sender": "from"}):
    """A recorded delivery. Its body and events are plain JSON, so any trace reads without its game."""

    n: Count
    t: Seconds
    queued: Seconds
    dur: Seconds
    sender: str
    to: str
    type: str
    cause: Count | None
    sent: Count = 0
    events: list[dict[str, Any]] = []
    body: dict[str, Any] | None = None
    due: float | None = None
    dropped: bool = False
    crashed: str | None = None
    fault: str | None = None
    inexact: bool = False
    # The rest are only in plain traces.
    kind: str | None = None
    site: str | None = None
    blocked: Seconds = 0.0
    raised: bool = False
    unfinished: bool = False


class End(msgspec.Struct):
    end: dict[str, Any]


class _Written(msgspec.Struct, gc=False, omit_defaults=True, rename={"sender": "from"}):
    """A line on its way out, with the body and the events still as the actors made them."""

    n: int
    t: float
    queued: float
    dur: float
    sender: str
    to: str
    type: str
    body: object
    cause: int | None
    sent: int
    events: object
    due: float | None = None
    dropped: bool = False
    crashed: str | None = None
    fault: str | None = None
    inexact: bool = False


_ENCODER = msgspec.json.Encoder()


def encode_header(identity: Mapping[str, Any], seed: int) -> bytes:
    return _ENCODER.encode_lines([Header(FORMAT, VERSION, RELEASE, platform.python_version(), seed=seed, **identity)])


def encode_end(summary: Mapping[str, Any]) -> bytes:
    return _ENCODER.encode_lines([End(dict(summary))])


def encode_deliveries(deliveries: Iterable[Delivery]) -> bytes:
    return _ENCODER.encode_lines(
        [
            _Written(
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
