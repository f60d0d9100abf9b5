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

_encode = msgspec.json.Encoder().encode


def _fields(values: Mapping[str, Any], shorten: bool) -> str:
    parts = []
    for key, value in values.items():
        if key != "event":
            text = value if type(value) is str else _encode(value).decode()
            if shorten and len(text) > LONGEST_VALUE:
                text = text[: LONGEST_VALUE - 3] + "..."
            parts.append(f"{key}={text}")
    return " ".join(parts)


def message_text(line: Line, *, shorten: bool = True) -> str:
    return f"{line.type}({_fields(line.body, shorten)})" if line.body else line.type


def event_text(event: Mapping[str, Any], *, shorten: bool = True) -> str:
    return f"{event.get('event')}({_fields(event, shorten)})" if len(event) > 1 else str(event.get("event"))


def _effects(line: Line, shorten: bool) -> str:
    if line.dropped:
        return "  [dropped]"
    if line.crashed is not None:
        return f"  [crashed: {line.crashed}]"
    if not line.events:
        return ""
    shown = line.events[:MOST_EVENTS] if shorten else line.events
    more = f", and {len(line.events) - len(shown)} more" if len(shown) < len(line.events) else ""
    return "  => " + ", ".join([event_text(event, shorten=shorten) for event in shown]) + more


def effects(line: Line) -> str:
    """What came of a delivery, in full."""
    return printable(_effects(line, False))


def summarize(line: Line) -> str:
    """Who sent what to whom, in full."""
    timer = "" if line.due is None else f", due at {line.due:.6f} s"
    return printable(f"{line.sender} -> {line.to} {message_text(line, shorten=False)}{timer}")


def log_line(line: Line) -> str:
    """One row under `HEADING`."""
    return printable(
        f"{line.n:>7} {line.t:>10.4f}  {line.sender:>12} -> {line.to:<12} {line.cause or '-':>7}  "
        f"{message_text(line)}{_effects(line, True)}"
    )


def describe_violation(violation: Violation) -> str:
    law = f"Law {violation.law}" if isinstance(violation.law, int) else f"The law '{violation.law}'"
    numbers = ", ".join(map(str, violation.deliveries))
    where = f" ({'delivery' if len(violation.deliveries) == 1 else 'deliveries'} {numbers})" if numbers else ""
    return printable(f"{law} is broken: {violation.text}{where}")
