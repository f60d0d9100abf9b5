"""Choosers that do what a plain trace did: step by step if the controller made it, and else by each mailbox's order."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import msgspec

from ...core.choice import Bounds, Step
from ...core.engine import Follower
from ...core.errors import BadInput, printable, quoted
from ...core.options import Options
from ...core.record import Count, Line, Recording
from ...instrument.races.access import Access
from ...trace.format import PLAIN
from ..control.settings import MAX_HOLD, Case
from ..loop_steps import Mishap, mishaps_of
from ..steps import Op
from ..verbs import Verb

#: After this many steps that bring the record no further, threads are taken to be polling for a timer.
FRUITLESS_STEPS = 200

_Clock = Annotated[float, msgspec.Meta(ge=0, le=1e12)]


class _Loops(msgspec.Struct):
    max_hold: _Clock | None
    cancel: str | None = None
    sleeps_as_io: bool = False
    mishaps: list[Mishap] = []


class _Options(msgspec.Struct):
    clocks: tuple[_Clock, _Clock]
    #: Null for no bound.
    max_delay: _Clock | None = None
    max_steps: Annotated[int, msgspec.Meta(ge=1)] | None = None
    allow_crashes: bool = False
    expected_crashes: tuple[str, ...] = ()
    #: The thread that took each step, as an index into `threads`. A run on real threads has none.
    schedule: list[Count] | None = None
    threads: list[str] = []
    hot: frozenset[str] = frozenset()
    #: The packages that were watched besides the user's own code. Null if nothing was.
    watch: tuple[str, ...] | None = None
    masked: bool = False
    #: Null if no asyncio loop took a step.
    loops: _Loops | None = None


class RecordedRun:
    """What a plain trace says of how to run it again."""

    def __init__(self, trace: Recording) -> None:
        header = trace.header
        if header.mode != PLAIN:
            raise BadInput(f"{trace.path}: this is a run of {quoted(header.game)}, not of a threaded or pykka program")
        try:
            options = msgspec.convert(header.options, _Options)
            self.schedule = [options.threads[index] for index in options.schedule] if options.schedule else None
        except (msgspec.ValidationError, IndexError) as error:
            raise BadInput(f"{trace.path}, line 1: damaged line: {printable(str(error))}") from None
        self.trace = trace
        self.is_masked = options.masked
        self.case = Case(header.seed, options.clocks, options.hot, options.watch, models_loops=bool(options.loops))
        max_delay = math.inf if options.max_delay is None else options.max_delay
        loops = options.loops or _Loops(max_delay or MAX_HOLD)
        self._mishaps = loops.mishaps
        self.bounds = Bounds(
            order="causal",
            max_delay=max_delay,
            max_steps=options.max_steps,
            allow_crashes=options.allow_crashes,
            expected_crashes=options.expected_crashes,
            max_hold=math.inf if loops.max_hold is None else loops.max_hold,
            cancel=loops.cancel,
            sleeps_as_io=loops.sleeps_as_io,
        )

    def with_its_bounds(self, options: Options) -> Options:
        """For the bounds that are not given. A run on real threads had none."""
        if self.schedule is None:
            return options
        bounds = self.bounds
        is_default = not bounds.max_delay and bounds.max_hold
        return replace(
            options,
            max_delay=bounds.max_delay if options.max_delay is None and not is_default else options.max_delay,
            max_steps=options.max_steps or bounds.max_steps,
            allow_crashes=options.allow_crashes or bounds.allow_crashes,
            cancel=options.cancel or bounds.cancel,
            sleeps_as_io=options.sleeps_as_io or bounds.sleeps_as_io,
        )

    def by_schedule(self) -> "BySchedule":
        return BySchedule(self.schedule or (), self._mishaps)

    def follower(self) -> Follower:
        return ByMailbox(list(self.trace)) if self.schedule is None else self.by_schedule()


class BySchedule(Follower):
    """A thread offers one step at a time, so its name is enough."""

    def __init__(self, schedule: Sequence[str], mishaps: Sequence[Mishap]) -> None:
        self._schedule = schedule
        self._mishaps = {each.index: each for each in mishaps}
        self.followed = 0
        self.total = len(schedule)

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        if self.followed < self.total:
            for step in steps:
                if step.actor == self._schedule[self.followed]:
                    if (mishap := self._mishaps.get(self.followed)) is not None:
                        is_possible = mishap.fault in (None, *step.faults) and (mishap.at or 0) <= step.latest
                        if step.name != mishap.name or not is_possible:
                            return None
                        step.fault = mishap.fault
                        step.at = mishap.at
                    self.followed += 1
                    return step
        return None


class WithNewAccesses:
    """Repeats a run in which only these switch points were steps. The step of any other access is taken at once."""

    def __init__(self, steps: Sequence[Step], switch_points: frozenset[str]) -> None:
        self._old = BySchedule([step.actor for step in steps], mishaps_of(steps))
        self._switch_points = switch_points

    def choose(self, steps: Sequence[Any], now: float) -> Step | None:
        new = (op for op in steps if isinstance(op.what, Access) and op.what.site.name not in self._switch_points)
        return next(new, None) or self._old.choose(steps, now)


class ByMailbox(Follower):
    """Lets each message into its mailbox only when it is the next that arrived there in the record."""

    def __init__(self, lines: Sequence[Line], *, to_the_end: bool = False) -> None:
        self._to_the_end = to_the_end
        self._arrivals: defaultdict[str, deque[Line]] = defaultdict(deque)
        self._owed: Counter[tuple[str, str]] = Counter()
        self._answered = {line.cause for line in lines if line.kind == "reply"}
        for line in lines:
            if line.kind in ("tell", "ask"):
                self._arrivals[line.to].append(line)
                self._owed[line.sender, line.to] += 1
        #: The senders that have seen an actor alive, and have yet to put their message.
        self._cleared: set[tuple[str, str]] = set()
        self._fruitless = 0
        self.followed, self.total = 0, self._owed.total()

    def choose(self, steps: Sequence[Any], now: float) -> Step | None:
        if self.followed == self.total and not self._to_the_end:
            return None
        self._fruitless += 1
        timer = next((op for op in steps if op.due > now), None)
        op: Op | None = next((op for op in steps if op.due <= now and self._may_go(op)), None)
        if timer is not None and (self._fruitless > FRUITLESS_STEPS or op is None):
            # Time passes while a step is held back, but not for ever: the record may never come to that step.
            held = op is None and steps[0].due <= now
            if not held or self._fruitless < 100 * FRUITLESS_STEPS:
                op = timer
        if op is None:
            if not self._to_the_end:
                return None
            op = steps[0]
        if op.verb is Verb.MAY_SEND:
            self._cleared.add((op.actor, str(op.what)))
        elif op.verb is Verb.SEND:
            self._cleared.discard((op.actor, op.message.to))
            if (waiting := self._arrivals[op.message.to]) and waiting[0].sender == op.actor:
                waiting.popleft()
                self._owed[op.actor, op.message.to] -= 1
                self.followed += 1
                self._fruitless = 0
        return op

    def _may_go(self, op: Op) -> bool:
        members = op.owner.run.members
        if op.verb is Verb.SEND:
            waiting = self._arrivals[op.message.to]
            if not waiting or waiting[0].sender != op.actor:
                return False
            return not self._came_too_late(waiting[0]) or op.message.to not in members
        if op.verb is Verb.MAY_SEND:  # a message that the record lacks was refused, since its actor had stopped
            receiver = members.get(str(op.what))
            return self._owed[op.actor, str(op.what)] > 0 or receiver is None or receiver.actor.actor_stopped._flag
        if op.verb is Verb.STOP:
            return all((line.sender, line.to) in self._cleared for line in self._arrivals[op.actor])
        if op.verb is Verb.DRAIN:
            return all(self._came_too_late(line) for line in self._arrivals[op.actor])
        return True

    def _came_too_late(self, line: Line) -> bool:
        """An actor that stops answers every `ask` that it finds in its mailbox."""
        return line.dropped and line.kind == "ask" and line.n not in self._answered
