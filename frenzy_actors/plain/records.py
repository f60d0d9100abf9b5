"""The record of a plain run: a letter for each message, reply and start, and the trace lines made from them."""

import platform
from collections.abc import Iterable, Mapping
from typing import Any
from zlib import crc32

import msgspec

from ..core.record import Header
from ..core.release import RELEASE
from ..core.stacks import Mark, site_at
from ..trace.format import FORMAT, PLAIN, VERSION, End


class MessageRecord(msgspec.Struct, eq=False):
    """One message. It stands in the mailbox in place of pykka's envelope, and ends as a line of the trace."""

    #: `tell`, `ask`, `reply`, `start`, or `finish` for the end of a handler whose line was written while it ran.
    kind: str
    sender: str
    to: str
    type: str
    text: str
    cause: "MessageRecord | None"
    queued: float
    place: Mark | None = None
    message: Any = None
    reply_to: Any = None
    t: float = 0.0
    #: How long its handler took. None while that runs.
    dur: float | None = None
    #: Its number in the trace, once it has one.
    n: int = 0
    sent: int = 0
    #: How long its sender has waited for the reply, and since when it is waiting now.
    blocked: float = 0.0
    awaited: float | None = None
    dropped: bool = False
    crashed: str | None = None
    raised: bool = False
    #: Its place among the messages that its actor handled.
    rank: int = 0


class _Body(msgspec.Struct, gc=False):
    text: str


class _Written(msgspec.Struct, gc=False, omit_defaults=True, rename={"sender": "from"}):
    n: int
    t: float
    queued: float
    dur: float
    sender: str
    to: str
    type: str
    body: _Body
    cause: int | None
    sent: int
    kind: str
    site: str | None = None
    blocked: float = 0.0
    dropped: bool = False
    crashed: str | None = None
    raised: bool = False
    unfinished: bool = False


class Lines:
    """Numbers letters, in the order in which their handlers began, and encodes them."""

    def __init__(self) -> None:
        self.count = self.dropped = 0
        #: A sum, so that it depends on the order in each mailbox and on no other.
        self.digest = 0
        self._sites: dict[tuple[int, int], tuple[str, Mark]] = {}

    def encode(self, records: Iterable[MessageRecord], now: float) -> bytes:
        lines = []
        for record in records:
            record.n = self.count = self.count + 1
            self.dropped += record.dropped
            if not record.dropped and record.kind != "finish":
                self.digest += crc32(f"{record.rank} {record.sender} {record.to} {record.text}".encode()) ** 2
            cause, dur = record.cause, record.dur
            lines.append(
                _Written(
                    record.n,
                    int(record.t * 1e6 + 0.5) / 1e6,
                    int(record.queued * 1e6 + 0.5) / 1e6,
                    int((max(now - record.t, 0) if dur is None else dur) * 1e6 + 0.5) / 1e6,
                    record.sender,
                    record.to,
                    record.type,
                    _Body(record.text),
                    cause.n or None if cause else None,
                    record.sent,
                    record.kind,
                    record.place and self._site(record.place),
                    int(record.blocked * 1e6 + 0.5) / 1e6 if record.kind == "reply" else 0.0,
                    record.dropped,
                    record.crashed,
                    record.raised,
                    dur is None,
                )
            )
        return _encode(lines)

    def _site(self, place: Mark) -> str:
        key = id(place[0]), place[1]  # by address, since code is slow to hash; the value keeps it alive
        if key not in self._sites:
            self._sites[key] = str(site_at(place)).encode(errors="backslashreplace").decode(), place
        return self._sites[key][0]


_encode = msgspec.json.Encoder().encode_lines


def header_line(name: str, seed: int, options: dict[str, Any]) -> bytes:
    return _encode([Header(FORMAT, VERSION, RELEASE, platform.python_version(), name, PLAIN, seed, options)])


def end_line(summary: Mapping[str, Any]) -> bytes:
    return _encode([End(dict(summary))])
