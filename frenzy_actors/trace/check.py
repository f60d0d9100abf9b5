"""Judges a trace's recorded events by a game's laws. No actor runs."""

import functools
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from ..runtime.laws import Violation
from ..runtime.messages import Event
from ..runtime.program import Program
from .format import Line
from .reader import Trace


@dataclass(frozen=True)
class Verdict:
    deliveries: int
    violations: tuple[Violation, ...]
    #: The last delivery at which a game ended, and the last at which an actor crashed.
    last_ending: int | None
    last_crash: int | None


def with_events(trace: Trace, program: Program) -> Iterator[tuple[Line, list[Event]]]:
    """Each line, with its events as the game's own types."""
    kinds: Any = list[functools.reduce(operator.or_, program.events or (Event,))]  # type: ignore[misc]
    # Through JSON again, since a decoder that is made once is faster than converting each time.
    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(kinds).decode
    for line in trace:
        try:
            yield line, decode(encode(line.events)) if line.events else []
        except msgspec.ValidationError as error:
            advice = " Are its fields right, and is its type in System(events=...)?" * (program.mode == "system")
            raise trace.damaged(f"not an event of {program.name}: {error}.{advice}") from None


def check(trace: Trace, program: Program) -> Verdict:
    laws = program.laws()
    count, last_ending, last_crash = 0, None, None
    for line, events in with_events(trace, program):
        count = line.n
        for event in events:
            laws.delivery = count
            try:
                laws.see(event)
            except Exception as error:
                raise trace.damaged(f"the laws of {program.name} cannot judge it: {error!r}") from None
            if isinstance(event, program.endings):
                last_ending = count
        if line.crashed is not None:
            last_crash = count
    if trace.end is not None and trace.end.get("settled", True):
        try:
            laws.finish(trace.end)
        except Exception as error:
            raise trace.damaged(f"the laws of {program.name} cannot judge this summary: {error!r}") from None
    return Verdict(count, laws.violations, last_ending, last_crash)
