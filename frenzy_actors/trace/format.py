"""The lines of a trace file, as they are read back. docs/formats.md describes them for users."""

from collections.abc import Iterable
from typing import Annotated, Any

import msgspec

from ..runtime.messages import RUNTIME, Delivery, Unrecorded

FORMAT = "frenzy-trace"
VERSION = 1
#: The senders that stand for the outside world, in every trace.
OUTSIDE = frozenset({"view", "bot", "script", RUNTIME})
#: The `mode` of a trace of an unmodified pykka program.
PLAIN = "plain"
LONGEST_LINE = 16 * 1024 * 1024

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


_ENCODER = msgspec.json.Encoder()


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
                msgspec.UNSET if each.to in OUTSIDE and isinstance(each.body, Unrecorded) else each.body,
                each.cause,
                each.sent,
                each.events,
                each.due,
                each.dropped,
                each.crashed,
            )
            for each in deliveries
        ]
    )


def as_line(delivery: Delivery) -> Line:
    """A live delivery, as it would be read back from a trace."""
    return msgspec.json.decode(encode_deliveries([delivery]), type=Line)
