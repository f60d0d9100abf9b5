"""Choosers that are unfair for a while, and then finish the run fairly.

Code that polls or retries has orders without end, and never ends under a scheduler that is unfair for ever. So each
run here has two parts. In the first a step may be starved, up to a bound. In the second everything gets its turn, and
code that does not come to rest then is stuck.
"""

import math
from collections import Counter
from collections.abc import Sequence
from random import Random

from ...core.choice import Chooser, Step
from ...core.choosers import random_chooser
from ...threads.steps import Op

#: Nothing is starved once a back-off has grown past this many seconds, or it would grow past the end of the run.
LONGEST_BACK_OFF = 100_000
#: In the fair part, a timer fires after this many other steps, and none is passed over by more timers than this.
BUSY_STEPS, EARLIER_TIMERS = 100, 12


class Fair:
    """Work that is ready goes in a random order, and then the earliest timer."""

    def __init__(self) -> None:
        self._random = Random(0)
        self._busy = 0
        self._passed_over: Counter[Step] = Counter()

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        timers = [step for step in steps if step.due > now]
        self._busy = self._busy + 1 if timers else 0
        if len(timers) < len(steps) and self._busy <= BUSY_STEPS:
            return self._random.choice([step for step in steps if step.due <= now])
        self._busy = 0
        self._passed_over.update(timers)
        # A long timeout does not fire just because a short timer has ticked often, while a shorter one still waits.
        return next((step for step in timers if self._passed_over[step] > EARLIER_TIMERS), timers[0])


class _Lanes:
    """Numbers the steps of each lane: a thread's, or the messages of one kind from one actor to another."""

    def __init__(self) -> None:
        self.numbers: dict[Step, int] = {}
        self.long_back_offs: set[Step] = set()
        self._steps: Counter[str] = Counter()
        self._timers: Counter[str] = Counter()

    def see(self, steps: Sequence[Step], now: float) -> None:
        for step in steps:
            if step not in self.numbers:
                self.numbers[step] = self._steps[step.lane] = self._steps[step.lane] + 1
                self._timers[step.lane] += step.due > now
                if self._timers[step.lane] > 2 and step.due - now > LONGEST_BACK_OFF:
                    self.long_back_offs.add(step)


class Starving:
    """Holds one step back while anything else can happen, for up to `most` steps, and then `late` seconds more."""

    def __init__(self, name: str, most: int, late: float = 0.0) -> None:
        #: Whether the others were still going when it let go, so that they poll.
        self.outlasted = False
        self._name = name
        self._left = most
        self._late = late
        self._fair = Fair()
        self._lanes = _Lanes()

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        self._lanes.see(steps, now)
        held = next((step for step in steps if step.name == self._name), None)
        if held is None:
            return self._fair.choose(steps, now)
        self._left -= 1
        self.outlasted = self._left < 0 or bool(self._lanes.long_back_offs)
        if len(steps) > 1 and not self.outlasted:
            return self._fair.choose([step for step in steps if step is not held], now)
        if self._late and (at := min(max(now, held.due) + self._late, held.latest)) > max(now, held.due):
            held.at = at
        return held


class Shuffling:
    """Takes its first steps by chance. With a `pace`, up to that many seconds pass before each."""

    def __init__(self, random: Random, steps: int, pace: float = 0.0) -> None:
        self._random = random
        self._left = steps
        self._pace = pace
        self._chance: Chooser = random_chooser("mixed", random)
        self._fair = Fair()
        self._lanes = _Lanes()

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        self._lanes.see(steps, now)
        self._left -= 1
        if self._left < 0 or self._lanes.long_back_offs:
            return self._fair.choose(steps, now)
        step = self._chance.choose(steps, now)
        if step is not None and self._pace:
            soonest = max(now, step.due)
            at = min(round(soonest + self._random.random() * self._pace, 4), step.latest)
            step.at = at if at > soonest else None
        return step


class Lockstep:
    """Takes its first steps oldest first. Threads that are alike then move together, which closes any ring of locks."""

    def __init__(self, steps: int) -> None:
        self._left = steps
        self._fair = Fair()

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        self._left -= 1
        return steps[0] if self._left >= 0 and steps[0].due <= now else self._fair.choose(steps, now)


class Bounded:
    """Lets an exhaustive search order the first `depth` steps of each lane. The rest come after those, fairly.

    Whether a step is within that bound does not depend on the order of steps that commute. So the search sees an
    ordinary program that ends sooner, and misses none of its orders.
    """

    def __init__(self, search: Chooser, depth: float = math.inf) -> None:
        #: Whether any step was past the bound.
        self.was_reached = False
        self._search = search
        self._depth = depth
        self._fair = Fair()
        self._lanes = _Lanes()
        self._finishing = False

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        if not self._finishing:
            lanes = self._lanes
            lanes.see(steps, now)
            within = [each for each in steps if lanes.numbers[each] <= self._depth and each not in lanes.long_back_offs]
            self.was_reached |= len(within) < len(steps)
            if within:
                return self._search.choose(within, now)
            self._finishing = True
            if isinstance(op := steps[0], Op):  # as at a run's end: a thread that waits for a lock might have won it
                op.owner.controller.note_blocked()
        return self._fair.choose(steps, now)
