"""Choosers that draw a run by chance, and those that repeat one."""

import math
from collections.abc import Sequence
from random import Random

from .choice import Choice, Chooser, Step

#: Of more steps than this, a chooser that must compare them looks at a random sample.
MOST_COMPARED = 32
MOST_STALLS = 20


class Fairness:
    """Now and then overrules a chooser, or an actor that polls would starve the rest and look stuck."""

    def __init__(self, patience: int = 200) -> None:
        self._patience = patience
        self._random: Random | None = None
        self._oldest: Step | None = None
        self._now = 0.0
        self._oldest_waited = self._clock_stood = 0

    def overdue(self, steps: Sequence[Step], now: float) -> Step | None:
        self._oldest_waited = self._oldest_waited + 1 if steps[0] is self._oldest else 0
        self._clock_stood = self._clock_stood + 1 if now == self._now else 0
        self._oldest = steps[0]
        self._now = now
        if self._oldest_waited <= self._patience and self._clock_stood <= self._patience:
            return None
        starved = self._oldest_waited > self._patience
        self._patience = max(4, self._patience // 2)
        self._oldest_waited = 0
        self._clock_stood = 0
        self._random = self._random or Random(0)
        return steps[0] if starved else self._random.choice(steps)


class Fifo:
    """Takes the oldest step."""

    def __init__(self) -> None:
        self._fairness = Fairness(1000)

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        return self._fairness.overdue(steps, now) or steps[0]


class Mishaps:
    """Holds up an event loop's steps, and lets them go wrong, by chance. The run's length is not known beforehand, so
    each run has its own rates."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._hold_chance = random.choice((0.6, 0.3, 0.3, 0.15, 0.15, 0.05, 0.02, 0.004))
        self._fault_chance = random.choice((0.3, 0.15, 0.15, 0.05, 0.02, 0.004))
        self._longest = random.choice((0.01, 0.3, 3.0, 60.0, math.inf))

    def befall(self, step: Step, now: float) -> None:
        random = self._random
        if step.faults and random.random() < self._fault_chance:
            step.fault = random.choice(step.faults)
        if (luck := random.random()) >= self._hold_chance or (latest := step.latest) <= now:
            return
        if latest == math.inf:
            latest = min(now + self._longest, max([now + 60, *step.deadlines]))
        # Most races need a timer to come due in the middle of something, or two to come due together.
        aims = [each for each in step.deadlines if now < each <= latest]
        if aims and random.random() < 0.7:
            at = random.choice(aims) - random.choice((0, 0, 0.001, 0.01)) * random.random()
        elif aims or luck < self._hold_chance / 3:
            at = now + (latest - now) * random.choice((1, random.random(), random.random(), random.random() / 10))
        else:
            return
        step.at = round(at, 9) if at > now else None


class RandomChooser:
    """Takes any step with equal chance, and lets some go wrong where the bounds allow that."""

    def __init__(self, random: Random, reach: float = math.inf) -> None:
        """A timer is taken at most `reach` seconds ahead of its turn."""
        self.random = random
        self._reach = reach
        self._fairness = Fairness(random.choice((100, 1000)))
        self._fault_chance = random.choice((0.02, 0.1, 0.3, 0.6))
        self._crash_chance = random.choice((0.0, 0.0, 0.0, 0.05))
        #: A stall is time that passes though no timer fires, which only a handler that reads the clock can tell.
        self._stall_chance = random.choice((0.0, 0.0, 0.05, 0.3))
        self._longest_stall = min(random.choice((0.01, 0.3, 0.3, 3.0, 60.0)), max(reach, 0.01))
        self._stalls = 0
        self._mishaps: Mishaps | None = None

    def pick(self, steps: Sequence[Step]) -> Step:
        return self.random.choice(steps)

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        random = self.random
        step = self._fairness.overdue(steps, now) or (steps[0] if len(steps) == 1 else self.pick(self.near(steps, now)))
        if step.is_of_a_loop:
            self._mishaps = self._mishaps or Mishaps(random)
            self._mishaps.befall(step, now)
            return step
        for fault in step.faults:
            if random.random() < (self._crash_chance if fault == "crashed" else self._fault_chance):
                step.fault = fault
        if self._stall_chance and self._stalls < MOST_STALLS and random.random() < self._stall_chance:
            soonest = max(now, step.due)
            at = min(round(soonest + random.random() * self._longest_stall, 4), step.latest)
            if at > soonest:
                step.at = at
                self._stalls += 1
        return step

    def near(self, steps: Sequence[Step], now: float) -> Sequence[Step]:
        if len(steps) > MOST_COMPARED:
            steps = [steps[0], *self.random.choices(steps, k=MOST_COMPARED)]
        elif steps[-1].due <= now:  # the last is the latest
            return steps
        if self._reach == math.inf:
            return steps
        limit = max(now, steps[0].due) + self._reach
        return [step for step in steps if step.due <= limit]


class Priorities(RandomChooser):
    """PCT: the lane of highest priority goes on, and at a few random points it drops to the lowest.

    A race that needs one actor to fall far behind is then as likely as one that needs a small slip.
    """

    def __init__(self, random: Random, reach: float = math.inf) -> None:
        super().__init__(random, reach)
        self._priorities: dict[str, float] = {}
        self._lowest = 0.0
        # The run's length is not known beforehand, so it is guessed, on a different scale each run.
        self._change_chance = random.randint(1, 3) / random.choice((8, 20, 50, 200, 1000))

    def pick(self, steps: Sequence[Step]) -> Step:
        priorities = self._priorities
        random = self.random
        for step in steps:
            if step.lane not in priorities:
                priorities[step.lane] = random.random()
        step = max(steps, key=lambda step: priorities[step.lane])
        if random.random() < self._change_chance:
            priorities[step.lane] = self._lowest = self._lowest - 1
        return step


class RandomDelays(RandomChooser):
    """Calm, but that a step now and then is put off for a while."""

    def __init__(self, random: Random, reach: float = math.inf) -> None:
        super().__init__(random, reach)
        self._slip_chance = random.choice((0.03, 0.1, 0.3))
        self._longest_slip = random.choice((3, 10, 40))
        self._picks = 0
        self._put_off: dict[str, int] = {}

    def pick(self, steps: Sequence[Step]) -> Step:
        self._picks += 1
        for step in steps:
            if step.name not in self._put_off and self.random.random() < self._slip_chance:
                self._put_off[step.name] = self._picks + self.random.randint(1, self._longest_slip)
            elif self._put_off.get(step.name, 0) <= self._picks:
                return step
        return min(steps, key=lambda step: self._put_off[step.name])


class Collisions(RandomChooser):
    """Holds threads back at racy accesses until the others have caught up, and then has them take turns.

    Most races need only that one thread is stopped after an access or two, and that another then goes all the way.
    """

    def __init__(self, random: Random) -> None:
        super().__init__(random, reach=0.0)
        #: Whose turn it is, and for how many more accesses.
        self._lane, self._left = "", 0

    def pick(self, steps: Sequence[Step]) -> Step:
        random = self.random
        if others := [step for step in steps if not step.is_racy]:
            return random.choice(others)
        step = next((step for step in steps if step.lane == self._lane), None) if self._left else None
        if step is None:
            step = random.choice([step for step in steps if step.lane != self._lane] or steps)
            self._left = random.choice((1, 2, 5, 20, 20, 20) if self._lane else (1, 1, 1, 1, 2, 2, 3, 5))
        self._lane, self._left = step.lane, self._left - 1
        return step


def random_chooser(strategy: str, random: Random) -> Chooser:
    if strategy == "random":
        return RandomChooser(random)
    if strategy == "pct":
        return Priorities(random)
    # Where timers set the pace, as in a game, most races need only a little lateness.
    reach = random.choice((0.02, 0.1, 0.3, math.inf, math.inf))
    return random.choice((RandomChooser, Priorities, Priorities, RandomDelays))(random, reach)


class Repeat:
    """Makes these choices. Once they are used up, or one is not on offer, another chooser goes on."""

    def __init__(self, choices: Sequence[Choice], then: Chooser | None = None) -> None:
        #: How many of the choices have been made.
        self.made = 0
        self._choices = choices
        self._then = then

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        if self.made < len(self._choices):
            name, fault, at = self._choices[self.made]
            step = next((step for step in steps if step.name == name), None)
            if step is not None and (fault is None or fault in step.faults):
                step.fault = fault
                step.at = at
                self.made += 1
                return step
            self._choices = ()
        return None if self._then is None else self._then.choose(steps, now)


def choices_of(steps: Sequence[Step]) -> list[Choice]:
    return [Choice(step.name, step.fault, step.at) for step in steps]
