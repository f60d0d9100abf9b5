"""Which operations could happen next, and the virtual clock that moves when a timer is taken.

An operation is ready, or waits at a gate, or waits for a time, or both of the last two. A change to a
gate touches only those that wait there, so a step costs the same however many threads are idle.
"""

import math
from bisect import bisect_left, bisect_right, insort
from operator import attrgetter

from ..steps import Gate, Op
from ..verbs import Verb

#: With a finite `max_delay`, work goes before timers. But a thread may be polling for what a timer will do. So
#: any timer may fire after this many steps that only look, and a sleep may end after this many of any kind.
POLLS = 200
BUSY_STEPS = 10_000

_order = attrgetter("deadline", "serial")
_deadline = attrgetter("deadline")


class ReadyQueue:
    def __init__(self, max_delay: float) -> None:
        self.now = 0.0
        #: How often a timer has moved the clock, and to what time it last did. A hold-up counts for neither.
        self.ticks = 0
        self.epoch = 0.0
        self.ready: dict[Op, None] = {}
        self.timers: list[Op] = []
        self._max_delay = max_delay
        self._serial = self._polls = self._busy = 0

    def add(self, op: Op) -> None:
        gate = op.gate
        if gate is not None:
            gate.waiters[op] = None
        if gate is None or gate.open or (op.deadline is not None and op.deadline <= self.now):
            self.ready[op] = None
            if self.now:
                op.since = self.now
        elif op.deadline is not None:
            self._add_timer(op, op.deadline)

    def add_first(self, op: Op) -> None:
        op.since = next(iter(self.ready)).since if self.ready else self.now
        self.ready = {op: None, **self.ready}

    def refresh(self, gate: Gate, step: Op | None) -> None:
        """A step has written to what a gate tests."""
        gate.opener = None
        if gate.open == bool(gate.test()):
            return
        gate.open = not gate.open
        if gate.open:
            gate.opener = step
        else:
            gate.closer = step
        for op in gate.waiters:
            if op.deadline is not None and op.deadline <= self.now:
                continue
            if gate.open:
                if op.deadline is not None:
                    self._remove_timer(op)
                if self.now:
                    op.since = self.now
                self.ready[op] = None
            else:
                del self.ready[op]
                if op.deadline is not None:
                    self._add_timer(op, op.deadline)

    def steps(self) -> list[Op]:
        """What could happen next, in calm order."""
        steps = list(self.ready)
        timers = self.timers
        if not timers:
            return steps
        if self._max_delay == math.inf:
            return self._with_timers(steps, timers)
        first = timers[0]
        if not steps:
            horizon = first.due + self._max_delay
        elif self._polls > POLLS or (self._busy > BUSY_STEPS and first.verb == Verb.SLEEP):
            return timers[:1]
        else:
            horizon = steps[0].since + self._max_delay
        return self._with_timers(steps, timers[: bisect_right(timers, horizon, key=_deadline)])

    def _with_timers(self, steps: list[Op], timers: list[Op]) -> list[Op]:
        """An event loop's timer overtakes nothing, since only hold-ups, which have one budget, make a loop late."""
        if not self._max_delay:
            return steps + timers
        return steps + [op for op in timers if not op.owner.is_polling or (op is timers[0] and not steps)]

    def take(self, op: Op) -> None:
        gate = op.gate
        if gate is not None:
            del gate.waiters[op]
            if not gate.open:
                op.timed_out = True
        if op in self.ready:
            del self.ready[op]
            if self.timers:
                self._busy += 1
                self._polls = self._polls + 1 if op.timed_out or (op.reads and not op.writes) else 0
            return
        self._remove_timer(op)
        self.epoch = op.deadline or 0.0
        self.ticks += 1
        self._polls = self._busy = 0
        self.advance(self.epoch)

    def advance(self, now: float) -> None:
        self.now = now
        due = bisect_right(self.timers, now, key=_deadline)
        for other in self.timers[:due]:
            other.since = other.due
            self.ready[other] = None
        del self.timers[:due]

    def _add_timer(self, op: Op, deadline: float) -> None:
        op.due = deadline
        op.serial = self._serial = self._serial + 1
        insort(self.timers, op, key=_order)

    def _remove_timer(self, op: Op) -> None:
        del self.timers[bisect_left(self.timers, _order(op), key=_order)]
        if not op.timed_out:
            op.due = 0.0
