"""A run's readings of the loop's clock, and what else they could have led to.

asyncio only adds a delay to a reading and compares the sum with another. So its readings are `Moment`s, which remember
where they came from, and each comparison is a *fork*: "this timer is due next" or "no more are due". To take another
way at a fork, the exhaustive search keeps the earlier ones as they went, solves for times, and plays those. It thus
plays every assignment of timers to turns of the loop that the hold-ups allow, and every run has concrete times.

The program itself only ever gets plain floats. What it does with those is not known, so they rule out a proof.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...core.choice import Fork, Way
from .solver import Floors, Gap, hold_up, solve

NANOSECONDS = 10**9


class Time(NamedTuple):
    """Of two at one instant, that of the earlier reading comes first, as it does on a clock that keeps moving."""

    ns: int
    reading: int


class Moment(float):
    """A reading, or a deadline that was made from one. Two of one run are compared exactly."""

    __slots__ = ("time", "timeline")
    time: Time
    timeline: "Timeline"

    @classmethod
    def of(cls, value: float, timeline: "Timeline", time: Time) -> "Moment":
        moment = cls(value)
        moment.timeline = timeline
        moment.time = time
        return moment

    def __add__(self, delay: float) -> float:
        value = float(self) + delay
        if not isinstance(value, float) or not math.isfinite(delay * NANOSECONDS):
            return value
        return Moment.of(value, self.timeline, Time(self.time.ns + round(delay * NANOSECONDS), self.time.reading))

    def _sides(self, other: Any) -> tuple[Any, Any]:
        if isinstance(other, Moment):
            return (self.time, other.time) if other.timeline is self.timeline else (float(self), float(other))
        return float(self), other

    def __lt__(self, other: float) -> Any:
        mine, theirs = self._sides(other)
        return mine < theirs

    def __le__(self, other: float) -> Any:
        mine, theirs = self._sides(other)
        return mine <= theirs

    def __gt__(self, other: float) -> Any:
        mine, theirs = self._sides(other)
        return mine > theirs

    def __ge__(self, other: float) -> Any:
        mine, theirs = self._sides(other)
        return mine >= theirs


class Exact(Moment):
    """The reading at which timers fall due. The loop adds its clock's resolution to that, and ours has none."""

    __slots__ = ()

    def __add__(self, resolution: float) -> float:
        return self


class Timeline:
    def __init__(self, limit: float) -> None:
        """`limit` is on the hold-ups in all, in nanoseconds."""
        self.limit = limit
        #: For each reading from 0 on, its time. For each from 1 on, the name of its step and what it had to wait for.
        self.times = [0]
        self.names: list[str] = []
        self.floors: list[Floors] = []
        #: What the forks so far require of the readings, apart from what no hold-up could change.
        self.gaps: list[Gap] = []

    def read(self, step: str, ns: int, passed: int) -> Time:
        """`passed` is the time since the last reading that was neither a hold-up nor an idle wait."""
        number = len(self.times)
        self.times.append(ns)
        self.names.append(step)
        self.floors.append((Gap(number, number - 1, passed),))
        return Time(ns, number)

    def time_of(self, deadline: float) -> Time | None:
        return deadline.time if isinstance(deadline, Moment) and deadline.timeline is self else None

    def fork(self, timers: Sequence[Time], *, waited: bool = False, only_first: bool = False) -> list[Fork]:
        """The latest reading is compared with these, in order. If the loop `waited`, that was for the first of them."""
        now = Time(self.times[-1], len(self.names))
        forks: list[Fork] = []
        for first, due in enumerate(timers):
            horizon = max(due.ns, now.ns) + 2 * self.limit
            rivals = [each for each in timers[first:] if each.ns <= horizon]
            fork = _Fork(self, now, len(self.gaps), self.floors[-1], rivals, waited and not first)
            fork.outcome = fork.name_of(due if due < now else None)
            gaps, self.floors[-1] = fork.needs(due if due < now else None)
            self.gaps += [each for each in gaps if each.slack(self.times) <= 2 * self.limit]
            forks.append(fork)
            if only_first or now < due:
                break
        return forks

    def before(self, first: Time, second: Time) -> Gap:
        times = self.times
        apart = (first.ns - times[first.reading]) - (second.ns - times[second.reading])
        return Gap(second.reading, first.reading, apart + (second.reading < first.reading))


@dataclass
class _Fork(Fork):
    """Which of some timers is due next at a reading, if any is.

    Two runs that went the same way so far differ by at most the limit at each reading, and so by twice that in a gap.
    """

    timeline: Timeline
    now: Time
    #: How many of the timeline's gaps came before it, and its reading's floors as they were then.
    gaps: int
    floors: Floors
    timers: Sequence[Time]
    #: Whether the loop has waited for whichever of them is first.
    waited: bool

    def name_of(self, due: Time | None) -> Hashable:
        timeline = self.timeline
        return None if due is None else (timeline.names[due.reading - 1], due.ns - timeline.times[due.reading])

    def needs(self, due: Time | None) -> tuple[list[Gap], Floors]:
        before = self.timeline.before
        if due is None:
            return [before(self.now, each) for each in self.timers], self.floors
        reached = before(due, self.now)
        gaps = [before(due, each) for each in self.timers if each != due]
        if not self.waited:
            return [reached, *gaps], self.floors
        (follows,) = self.floors
        if reached.earlier == follows.earlier:
            return gaps, (max(follows, reached),)
        return gaps, (reached, follows)

    def others(self) -> Iterator[Way]:
        timeline = self.timeline
        for due in [*self.timers, *([] if self.waited else [None])]:
            if self.name_of(due) == self.outcome:
                continue
            gaps, floors = self.needs(due)
            if any(map(self._is_out_of_reach, gaps)):
                continue
            readings = [*timeline.floors[: self.now.reading - 1], floors]
            if times := solve(readings, [*timeline.gaps[: self.gaps], *gaps], timeline.limit):
                held = (number for number, each in enumerate(readings, 1) if hold_up(each, times))
                yield Way(self.name_of(due), {timeline.names[each - 1]: times[each] / NANOSECONDS for each in held})

    def _is_out_of_reach(self, gap: Gap) -> bool:
        goes_back = gap.later <= gap.earlier and gap.least > 0
        return goes_back or gap.slack(self.timeline.times) < -2 * self.timeline.limit
