"""Counts and timings of a trace, in one pass."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..core.record import Line
from .measures import Durations, MailboxPeak

_WAITS_KEPT = 4096


@dataclass(slots=True)
class _ActorCounts:
    sent: int = 0
    handled: int = 0
    dropped: int = 0
    busy: float = 0.0
    blocked: float = 0.0
    #: How far `busy` has counted a handler whose line was written while it ran.
    counted_to: float = 0.0
    mailbox: MailboxPeak = field(default_factory=MailboxPeak)


@dataclass(slots=True)
class _TypeCounts:
    handled: int = 0
    dropped: int = 0
    waits: Durations = field(default_factory=Durations)
    latest_waits: list[float] = field(default_factory=list)

    def pour_into(self, all_waits: Durations) -> None:
        self.waits.add(self.latest_waits)
        all_waits.add(self.latest_waits)
        self.latest_waits.clear()


def statistics(lines: Iterable[Line]) -> dict[str, Any]:
    """The object that `trace stats --json` prints."""
    actors: defaultdict[str, _ActorCounts] = defaultdict(_ActorCounts)
    types: defaultdict[str, _TypeCounts] = defaultdict(_TypeCounts)
    waits = Durations()
    seconds = 0.0
    crashes = 0
    deliveries = 0
    is_plain = False
    for line in lines:
        actor = actors[line.to]
        deliveries += 1
        if line.t > seconds:
            seconds = line.t
        if line.kind is not None:
            is_plain = True
            if line.kind in ("reply", "finish"):  # neither passes through a mailbox
                actor.blocked += line.blocked
                actor.busy += max(line.t - actor.counted_to, 0) * (line.kind == "finish")
                crashes += line.crashed is not None
                continue
            actor.counted_to = line.t + line.dur
        kind = types[line.type]
        actors[line.sender].sent += 1
        if line.dropped:
            actor.dropped += 1
            kind.dropped += 1
            continue
        actor.handled += 1
        actor.busy += line.dur
        actor.mailbox.see(line.queued, line.t)
        kind.handled += 1
        kind.latest_waits.append(line.t - line.queued)
        if len(kind.latest_waits) == _WAITS_KEPT:
            kind.pour_into(waits)
        crashes += line.crashed is not None
    for kind in types.values():
        kind.pour_into(waits)
    return {
        "deliveries": deliveries,
        "dropped": sum(kind.dropped for kind in types.values()),
        "crashes": crashes,
        "seconds": seconds,
        "wait_ms": waits.in_ms(),
        "actors": {
            name: {
                "sent": actor.sent,
                "handled": actor.handled,
                "dropped": actor.dropped,
                "busy_ms": round(actor.busy * 1000, 3),
                **({"blocked_ms": round(actor.blocked * 1000, 3)} if is_plain else {}),
                "peak_mailbox": actor.mailbox.peak,
            }
            for name, actor in actors.items()
        },
        "types": {
            name: {"handled": kind.handled, "dropped": kind.dropped, "wait_ms": kind.waits.in_ms()}
            for name, kind in types.items()
        },
    }
