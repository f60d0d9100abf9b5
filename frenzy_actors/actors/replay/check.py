"""Judges a trace's recorded events by a program's laws, and explains them.

Actors run only for an `inexact` line, or for laws that look at their fields.
"""

import functools
import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from ...core.errors import BadInput, printable
from ...core.outcome import ReplayDiffers, Violation
from ...core.record import Line
from ...trace.life import life_of
from ...trace.migration import wrote_null_for_floats
from ...trace.reader import Trace
from ...trace.text import describe_violation
from ...trace.why import ASK_FOR_MORE, MOST_PIECES, explain
from .. import watchdog
from ..laws import failed_assertion, has_goals, judge_end, sees_actors
from ..messages import Delivery, Event
from ..program import Program
from ..recording import restored
from ..schedulers.replay import Replay


@dataclass(frozen=True)
class Verdict:
    deliveries: int
    violations: tuple[Violation, ...]
    #: The last delivery that announced an ending, and the last at which an actor crashed.
    last_ending: int | None
    last_crash: int | None
    #: Those whose handler never returned.
    stuck: Sequence[int] = ()


def with_events(trace: Trace, program: Program) -> Iterator[tuple[Line, list[Event]]]:
    """Each line, with its events as the program's own types."""
    decode = _users_decoder(program) if program.validated else _strict_decoder(program)
    rerun: Iterator[Delivery] | None = None
    for line in trace:
        events = None
        try:
            if not line.inexact:
                events = decode(line.events) if line.events else []
        except (msgspec.ValidationError, TypeError) as error:
            if not (program.validated and wrote_null_for_floats(trace.header)):
                advice = (
                    " Are its fields right, and is its type in System(events=...)?" if program.mode == "system" else ""
                )
                raise trace.damaged(f"not an event of {program.name}: {error}.{advice}") from None
        if events is None:
            rerun = rerun or _rerun(program, trace)
            events = list(next(each for each in rerun if each.n == line.n).events)
        yield line, events


def _rerun(program: Program, trace: Trace) -> Iterator[Delivery]:
    """The events as the actors make them, for those that JSON and their annotations cannot give back."""
    again = Trace(trace.path)
    replay = Replay(program, again)
    replay.journal.abandon_laws()  # the caller has its own
    try:
        yield from map(replay.step, again)
    except ReplayDiffers as differs:
        raise BadInput(
            f"{trace.path}: some events can be judged only by running the actors again, and those now differ "
            f"at delivery {differs.delivery}"
        ) from None


def _strict_decoder(program: Program) -> Callable[[list[dict[str, Any]]], list[Event]]:
    kinds: Any = list[functools.reduce(operator.or_, program.events or (Event,))]  # type: ignore[misc]
    # Through JSON again, since a decoder that is made once is faster than converting each time.
    encode = msgspec.json.Encoder().encode
    decode = msgspec.json.Decoder(kinds).decode
    return lambda events: decode(encode(events))


def _users_decoder(program: Program) -> Callable[[list[dict[str, Any]]], list[Event]]:
    if not isinstance(program.events, Collection) or not all(map(_is_event_type, program.events)):
        raise BadInput(f"{program.name}: events must be a list of Event classes")
    kinds = {kind.__struct_config__.tag: kind for kind in program.events}

    def decode(raw: dict[str, Any]) -> Event:
        if (tag := raw.get("event")) not in kinds:
            raise TypeError(f"it has no event called {tag!r}")
        return msgspec.convert(restored(raw), kinds[tag])

    return lambda events: [decode(raw) for raw in events]


def _is_event_type(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, Event)


def check(trace: Trace, program: Program) -> Verdict:
    laws = program.laws()
    needs_actors = sees_actors(laws) or has_goals(laws)
    count = 0
    last_ending = None
    last_crash = None
    stuck = []
    for line, events in with_events(trace, program):
        count = line.n
        for event in () if needs_actors else events:
            laws.delivery = count
            try:
                laws.see(event)
            except AssertionError as error:
                failed_assertion(laws, error, event)
            except Exception as error:
                raise trace.damaged(f"the laws of {program.name} cannot judge it: {error!r}") from None
            if isinstance(event, program.endings):
                last_ending = count
        if line.crashed is not None:
            last_crash = count
        if line.never_returned:
            stuck.append(count)
    if needs_actors:
        return Verdict(count, _violations_in_replay(trace, program), last_ending, last_crash, stuck)
    if trace.end is not None and trace.end.get("settled", True):
        try:
            laws.delivery = laws.delivery or count
            judge_end(laws, trace.end)
        except Exception as error:
            raise trace.damaged(f"the laws of {program.name} cannot judge this summary: {error!r}") from None
    return Verdict(count, laws.violations, last_ending, last_crash, stuck)


def _violations_in_replay(trace: Trace, program: Program) -> tuple[Violation, ...]:
    replay = Replay(program, Trace(trace.path))
    try:
        watchdog.watch(replay.run, [replay])
    except ReplayDiffers as differs:
        if differs.delivery is not None:  # else it is only the verdict that differs, as today's laws may
            raise BadInput(
                f"{trace.path}: the laws look at the actors, which must run again for that, and those now differ "
                f"at delivery {differs.delivery}"
            ) from None
    if replay.failure is not None and replay.failure.actor == watchdog.LAWS:
        raise BadInput(f"{trace.path}: the laws of {program.name} cannot judge it: {replay.failure}")
    return replay.journal.laws.violations


class _Announced:
    def __init__(self, trace: Trace, program: Program) -> None:
        self._trace = trace
        self._program = program
        self.routine: tuple[type, ...] = program.routine

    def __iter__(self) -> Iterator[tuple[Line, list[Event]]]:
        return with_events(self._trace, self._program)


def _loop_of(end: dict[str, Any], deliveries: int) -> list[int]:
    """The first and the last delivery of a livelock's loop."""
    loop = end.get("loop")
    return sorted({n for n in loop if type(n) is int and 0 < n <= deliveries}) if isinstance(loop, list) else []


def life(trace: Trace, program: Program, actor: str) -> Iterator[str]:
    return life_of(trace, actor, _Announced(trace, program), program.fate)


def why(trace: Trace, program: Program, number: int | None) -> Iterator[str]:
    """The explanation's lines. With no number: of the first broken law, else a failure, else the last ending."""
    involved: Sequence[int] = [number] if number is not None else []
    if number is None:
        verdict = check(trace, program)
        end = trace.end or {}
        if verdict.violations:
            yield describe_violation(verdict.violations[0])
        if failure := end.get("failure"):
            yield printable(str(failure))
        if verdict.violations:
            involved = verdict.violations[0].deliveries or [verdict.deliveries]
        elif failure:
            crash = [verdict.last_crash] if verdict.last_crash else []
            involved = _loop_of(end, verdict.deliveries) or verdict.stuck[:MOST_PIECES] or crash
            if not involved:
                yield ASK_FOR_MORE
                return
        elif verdict.last_ending is None and verdict.last_crash:
            involved = [verdict.last_crash]
        elif verdict.last_ending is not None:
            involved = [verdict.last_ending]
        else:
            yield f"{program.nothing_to_explain}. {ASK_FOR_MORE}"
            return
    yield from map(printable, explain(trace, _Announced(trace, program), involved))
