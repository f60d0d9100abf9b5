"""One loop's clock and timers. Each reading that can change which timer is due when is a step that may be held up."""

import math
import threading
import time
from collections.abc import Iterator
from typing import Any

from ...core.current import unwatched
from ..loop_steps import LoopOp, Timer
from ..model import TaskState
from .callbacks import kind_of_timer, place_in_callback
from .loops import RunLoops
from .timeline import NANOSECONDS, Exact, Moment, Time

#: A hold-up is aimed at one of the first few timers.
MOST_AIMS = 15
_OLDER_THAN_THE_RUN = Timer("timer", "timer", None, None)


class Timers:
    def __init__(self, loops: RunLoops, loop: Any) -> None:
        self._loops = loops
        self._loop = loop
        self._controller = loops.controller
        self._timeline = loops.timeline
        self._by_id: dict[int, Timer] = {}

    def add(self, handle: Any, setter: str, task: TaskState | None) -> None:
        kind = kind_of_timer(handle._callback)
        self._by_id[id(handle)] = Timer(self._loops.unique(f"{kind} of {setter}"), kind, task, place_in_callback())
        if kind != "sleep":
            self._loops.note_concurrency()
        if self._timeline.time_of(handle._when) is None and handle._when != math.inf:
            self._loops.rule_out_a_proof("it sets a timer for a time of its own{}")

    def of(self, handle: Any) -> Timer:
        return self._by_id.get(id(handle), _OLDER_THAN_THE_RUN)

    def first(self) -> Any:
        """The loop takes cancelled ones off the front before it polls."""
        return next(iter(self._loop._scheduled), None)

    def seconds_until(self, handle: Any) -> float | None:
        """None for one that never comes."""
        if (due := self._timeline.time_of(handle._when)) is not None:
            seconds = (due.ns - self.now()) / NANOSECONDS
        else:
            seconds = float(handle._when) - self.clock() + 1e-7  # past any rounding
        return max(seconds, 0) if seconds < threading.TIMEOUT_MAX else None

    def now(self) -> int:
        return round(self._controller.now() * NANOSECONDS)

    def clock(self) -> float:
        """It is after the program's last reading, and before its next."""
        clock = self._controller.clock
        if clock.real_seconds_left:
            clock.has_read_real_time = True
            return float(unwatched(time.monotonic))
        return clock.origins[1] + clock.seconds(self._controller.now(), 0.5)

    def offer(self, op: LoopOp) -> None:
        """As a step that may be held up."""
        loops = self._loops
        op.allowance = (self._timeline.limit - loops.held) / NANOSECONDS
        op.pending = self._pending
        self._controller.offer(op)
        held = round(op.held * NANOSECONDS)
        loops.held += held
        loops.late += held

    def read_to_set(self, op: LoopOp, deadline: float | None) -> float:
        """A timeout compares its `deadline` with a second reading, and does not wait for a turn if that has passed."""
        self.offer(op)
        now = self._read(op)
        if self._controller.wants_forks and deadline is not None and (due := self._timeline.time_of(deadline)):
            op.forks = self._timeline.fork([due])
        return Moment.of(self.clock(), self._timeline, now)

    def read_before_a_wait(self, op: LoopOp) -> None:
        """The clock waits for threads that are at work. Only a hold-up lets a timer go before them."""
        self.offer(op)
        self._read(op)
        if self._controller.wants_forks:
            op.forks = self._timeline.fork(self._deadlines(), only_first=True)

    def read_what_is_due(self, op: LoopOp, *, has_waited: bool) -> float:
        controller = self._controller
        first = self.first()
        if first is not None or controller.has_timers() or controller.clock.reads:
            self.offer(op)
        else:  # nothing could tell that it was held up
            controller.offer(op)
        if first is None:
            return self.clock()
        awaited = self._timeline.time_of(first._when) if has_waited else None
        now = self._read(op, 0 if awaited is None else awaited.ns)
        if controller.wants_forks:
            op.forks = self._timeline.fork(self._deadlines(), waited=awaited is not None)
        return Exact.of(self.clock(), self._timeline, now)

    def _read(self, op: LoopOp, at_least: int = 0) -> Time:
        loops = self._loops
        last = self._timeline.times[-1]
        loops.note_reading(op.owner)
        passed = max(0, self.now() - last - loops.late)
        loops.late = 0
        return self._timeline.read(op.name, max(self.now(), last, at_least), passed)

    def _deadlines(self) -> list[Time]:
        time_of = self._timeline.time_of
        return sorted(due for each in self._loop._scheduled if not each._cancelled and (due := time_of(each._when)))

    def _pending(self) -> Iterator[tuple[float, Timer]]:
        for each in self._loop._scheduled[:MOST_AIMS]:
            if not each._cancelled and (seconds := self.seconds_until(each)):
                yield round(self._controller.now() + seconds, 9), self.of(each)
