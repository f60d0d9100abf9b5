"""Deliveries as lines of text."""

from collections.abc import Mapping
from typing import Any

import msgspec

from ..runtime.errors import printable
from ..runtime.laws import Violation
from .format import Line

LONGEST_VALUE = 60
MOST_EVENTS = 8
HEADING = f"{'n':>7} {'time':>10}  {'from':>12} -> {'to':<12} {'cause':>7}  message and events"

# The old style of formatting, on whole numbers, takes half the time, and a trace may have millions of rows.
_ROW = "%7d %5d.%04d  %12s -> %-12s %7s  %s%s"
_encode = msgspec.json.Encoder().encode


def _fields(values: Mapping[str, Any], shorten: bool) -> str:
    text = ""
    for key, value in values.items():
        if key != "event":
            shown = value if type(value) is str else _encode(value).decode()
            if len(shown) > LONGEST_VALUE and shorten:
                shown = shown[: LONGEST_VALUE - 3] + "..."
            text = f"{text} {key}={shown}" if text else f"{key}={shown}"
    return text


def message_text(line: Line, shorten: bool = True) -> str:
    return f"{line.type}({_fields(line.body, shorten)})" if line.body else line.type


def event_text(event: Mapping[str, Any], shorten: bool = True) -> str:
    return f"{event.get('event')}({_fields(event, shorten)})" if len(event) > 1 else str(event.get("event"))


def _effects(line: Line, shorten: bool) -> str:
    events = line.events
    if not events:
        return "  [dropped]" if line.dropped else "" if line.crashed is None else f"  [crashed: {line.crashed}]"
    if len(events) == 1:
        return "  => " + event_text(events[0], shorten)
    shown = events[:MOST_EVENTS] if shorten else events
    more = f", and {len(events) - len(shown)} more" if len(shown) < len(events) else ""
    return "  => " + ", ".join([event_text(event, shorten) for event in shown]) + more


def effects(line: Line) -> str:
    """What came of a delivery, in full."""
    return printable(_effects(line, False))


def summarize(line: Line) -> str:
    """Who sent what to whom, in full."""
    timer = "" if line.due is None else f", due at {line.due:.6f} s"
    return printable(f"{line.sender} -> {line.to} {message_text(line, shorten=False)}{timer}")


def log_line(line: Line) -> str:
    """One row under `HEADING`."""
    time = int(line.t * 10_000 + 0.5)
    message = f"{line.type}({_fields(line.body, True)})" if line.body else line.type
    fate = _effects(line, True) if line.events or line.dropped or line.crashed else ""
    row = _ROW % (line.n, time // 10_000, time % 10_000, line.sender, line.to, line.cause or "-", message, fate)
    return row if row.isprintable() else printable(row)


def describe_violation(violation: Violation) -> str:
    law = f"Law {violation.law}" if isinstance(violation.law, int) else f"The law '{violation.law}'"
    numbers = ", ".join(map(str, violation.deliveries))
    where = f" ({'delivery' if len(violation.deliveries) == 1 else 'deliveries'} {numbers})" if numbers else ""
    return printable(f"{law} is broken: {violation.text}{where}")
