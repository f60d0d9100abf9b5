"""Deliveries as lines of text."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from ..core.errors import printable
from ..core.outcome import Violation
from ..core.record import Line
from ..core.text.values import shown

LONGEST_VALUE = 60
MOST_EVENTS = 8
HEADING = f"{'n':>7} {'time':>10}  {'from':>12} -> {'to':<12} {'cause':>7}  message and events"

_PLAIN_ASCII = bytes(range(32, 127))
_NON_FINITE = re.compile(r'\{"\$float":"(-?inf|nan)"\}')
_encode = msgspec.json.Encoder().encode


def _fields(values: Mapping[str, Any], shorten: bool, omit: str | None = None) -> str:
    text = ""
    for key, value in values.items():
        if key != omit:
            part = value if type(value) is str else _encode(value).decode()
            if "$" in part and type(value) is not str:
                part = _NON_FINITE.sub(r"\1", part)
            if len(part) > LONGEST_VALUE and shorten:
                part = part[: LONGEST_VALUE - 3] + "..."
            text = f"{text} {key}={part}" if text else f"{key}={part}"
    return text


def _plain_text(line: Line) -> str:
    """A line of a plain pykka trace: an `ask` is a call, and its reply is the return."""
    verb = "raise" if line.raised else "return" if line.kind == "reply" else line.kind
    return f"{verb} {(line.body or {}).get('text', line.type)}"


def _plain_row(line: Line) -> str:
    blocked = f"  [{line.to} was blocked for {line.blocked * 1000:,.3f} ms]" if line.blocked else ""
    return f"{_plain_text(line)}{blocked}{f'  ({line.site})' if line.site else ''}"


def message_text(line: Line, shorten: bool = True) -> str:
    if line.kind is not None:
        return _plain_text(line)
    return f"{line.type}({_fields(line.body, shorten)})" if line.body else line.type


def brief_text(line: Line) -> str:
    """A message with its values and not their names, for a chart."""
    if line.kind == "start":
        return "Start"
    if line.kind in ("tell", "ask"):
        return message_text(line).partition(" ")[2]
    if line.kind is None and line.body:
        return f"{line.type}({', '.join(shown(value, 1) for value in line.body.values())})"
    return message_text(line)


def event_text(event: Mapping[str, Any], shorten: bool = True) -> str:
    name = str(event.get("event"))
    return f"{name}({_fields(event, shorten, omit='event')})" if len(event) > 1 else name


def _effects(line: Line, shorten: bool) -> str:
    if line.fault is not None:
        return f"  [{line.fault}]" + (
            "" if line.dropped else _effects(msgspec.structs.replace(line, fault=None), shorten)
        )
    if line.never_returned:
        return "  [never returned]"
    events = line.events
    if not events:
        return "  [dropped]" if line.dropped else "" if line.crashed is None else f"  [crashed: {line.crashed}]"
    if len(events) == 1:
        return f"  => {event_text(events[0], shorten)}"
    first = events[:MOST_EVENTS] if shorten else events
    more = f", and {len(events) - len(first)} more" if len(first) < len(events) else ""
    return "  => " + ", ".join([event_text(event, shorten) for event in first]) + more


def effects(line: Line) -> str:
    """What came of a delivery, in full."""
    return printable(_effects(line, False))


def moment_of(line: Line) -> str:
    return f"at {line.t:.3f} s (delivery {line.n})"


def summarize(line: Line) -> str:
    """Who sent what to whom, in full."""
    timer = "" if line.due is None else f", due at {line.due:.6f} s"
    return printable(f"{line.sender} -> {line.to} {message_text(line, shorten=False)}{timer}")


def log_rows(lines: Sequence[Line]) -> str:
    """A row under `HEADING` for each line. A trace may have millions, so what repeats is remembered."""
    rows = []
    for line in lines:
        ticks = str(int(line.t * 10_000 + 0.5)).zfill(5)
        if line.kind is not None:
            message = _plain_row(line)
        else:
            message = f"{line.type}({_body_text(_encode(line.body))})" if line.body else line.type
        fate = _effects(line, True) if line.events or line.dropped or line.crashed or line.fault else ""
        rows.append(
            f"{str(line.n).rjust(7)} {ticks[:-4].rjust(5)}.{ticks[-4:]}  {line.sender.rjust(12)} -> "
            f"{line.to.ljust(12)} {str(line.cause or '-').rjust(7)}  {message}{fate}"
        )
    text = "\n".join(rows)
    is_plain = len(text.encode().translate(None, _PLAIN_ASCII)) < len(rows)  # only our own newlines are left
    return text if is_plain else "\n".join(map(printable, rows))


@lru_cache(maxsize=256)
def _body_text(body: bytes) -> str:
    return _fields(msgspec.json.decode(body), True)


def describe_violation(violation: Violation) -> str:
    law = f"Law {violation.law}" if isinstance(violation.law, int) else f"The law '{violation.law}'"
    numbers = ", ".join(map(str, violation.deliveries))
    where = f" ({'delivery' if len(violation.deliveries) == 1 else 'deliveries'} {numbers})" if numbers else ""
    return printable(f"{law} is broken: {violation.text}{where}")
