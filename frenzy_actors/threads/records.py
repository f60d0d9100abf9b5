"""The record of a plain run: each message, reply and start, and the trace lines made from them."""

import hashlib
from collections.abc import Iterable
from typing import Any
from zlib import crc32

import msgspec

from ..core.failure import RunFailure
from ..core.record import Line
from ..core.stacks import Mark, site_at
from ..core.text.masking import Mask
from ..trace.format import Written, encode_lines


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
    #: How many steps a controlled run had taken when it set out.
    offered_at: int | None = None

    def as_line(self, n: int) -> Line:
        """For an observer. It has no cause, since a controlled run's lines are numbered only at its end."""
        line = Line(n, self.t, self.queued, 0.0, self.sender, self.to, self.type, None, body={"text": self.text})
        line.kind = self.kind
        line.dropped = self.dropped
        line.raised = self.raised
        return line


class Lines:
    """Numbers records, in the order in which their handlers began, and encodes them."""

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
            cause = record.cause
            dur = record.dur
            lines.append(
                Written(
                    record.n,
                    int(record.t * 1e6 + 0.5) / 1e6,
                    int(record.queued * 1e6 + 0.5) / 1e6,
                    int((max(now - record.t, 0) if dur is None else dur) * 1e6 + 0.5) / 1e6,
                    record.sender,
                    record.to,
                    record.type,
                    {"text": record.text},
                    cause.n or None if cause else None,
                    record.sent,
                    kind=record.kind,
                    site=record.place and self._site(record.place),
                    blocked=int(record.blocked * 1e6 + 0.5) / 1e6 if record.kind == "reply" else 0.0,
                    dropped=record.dropped,
                    crashed=record.crashed,
                    raised=record.raised,
                    unfinished=dur is None,
                )
            )
        return encode_lines(lines)

    def summary(
        self, name: str, seed: int, seconds: float, failure: RunFailure | None, mask: Mask, *, settled: bool
    ) -> dict[str, Any]:
        """The object that ends a trace. It has the keys of any run's, and three that tell of a failure."""
        summary = {
            "game": name,
            "seed": seed,
            "seconds": round(seconds, 6),
            "violations": [],
            "digest": hashlib.sha256(str(self.digest).encode()).hexdigest()[:32],
            "messages": {"sent": self.count, "handled": self.count - self.dropped, "dropped": self.dropped},
            "settled": settled and (failure is None or failure.law == "crash"),
            "failure": failure and failure.lines()[0],
            "law": failure and failure.law,
            "details": [mask.scrub(line) for line in failure.lines()[1:]] if failure else [],
            "involved": sorted(each.n for each in failure.deliveries if each.n) if failure else [],
        }
        return summary if failure is None else summary | failure.as_keys()

    def _site(self, place: Mark) -> str:
        key = id(place[0]), place[1]  # by address, since code is slow to hash; the value keeps it alive
        if key not in self._sites:
            self._sites[key] = str(site_at(place)).encode(errors="backslashreplace").decode(), place
        return self._sites[key][0]
