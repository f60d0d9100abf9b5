"""Finds the race behind a failure: two steps whose reversal makes the run pass.

Nothing is guessed. Each suspect pair is played the other way round, with all else kept as it was: first come the
steps that do not depend on the pair's first step, then its second, then its first, and then the rest in their old
order. A harmless reversal then fails as before. Suspects are tried in this order:

1. The first rival that got in while a step was held back, against that step, or against the read that it goes by.
2. The races of the failing run, those that the shrinker could not put back in order first, then those of the steps
   just before, and then the latest.
3. The races that other steps stand between, and those with a step that the run never came to. These show when one
   step is held back for as long as possible.
4. Steps that overtook others with which they seem to share nothing, since an engine does not see all that is shared.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple

from ..core.choice import MAIL, Choice, Step, conflict
from ..core.choosers import Fairness, choices_of
from ..core.engine import Engine, Run
from .budget import Budget
from .departures import Shrunk
from .happens_before import HappensBefore

#: The search for the race stops after this many steps in all, which is some seconds.
EFFORT = 200_000
#: A run is taken to be going round for ever after this many steps more than twice the failing one's.
SPARE_STEPS = 20_000
#: Races are looked for in runs of up to this many steps.
LONGEST_RUN = 30_000
NEAR_STEPS = 3


class _Suspect(NamedTuple):
    #: The place of the step that went first, and the name of the one that is to pass it.
    first: int
    second: str
    #: The steps to take from that place on, the second last.
    way: Sequence[Choice]


@dataclass(frozen=True)
class Blame:
    #: The names of the step that went first and of the one that it beat, and the run in which they are reversed.
    race: tuple[str, str] | None
    reversed: Run[Any] | None
    #: How many reversals were played, and whether that was all that could be found.
    tried: int
    is_thorough: bool


def blame(engine: Engine[Any], shrunk: Shrunk, budget: Budget) -> Blame:
    if len(shrunk.run.steps) > LONGEST_RUN:
        return Blame(None, None, 0, False)
    return _Trial(engine, shrunk, budget).run()


class _Trial:
    def __init__(self, engine: Engine[Any], shrunk: Shrunk, budget: Budget) -> None:
        self._budget = budget
        self._engine = engine
        self._failing = shrunk.run
        self._steps = shrunk.run.steps
        self._choices = choices_of(shrunk.run.steps)
        self._overtaken = shrunk.overtakings
        self._overtakings = {(fast.name, slow.name) for fast, slow in shrunk.overtakings}
        self._spent = 0
        self._is_thorough = True

    def run(self) -> Blame:
        tried = 0
        for suspect in chain(self._around_a_hold(), self._races(), self._hidden_races(), self._unseen_races()):
            if self._spent >= EFFORT:
                break
            chooser = _Reversing(self._choices, suspect.first, suspect.way)
            run = self._play(chooser)
            tried += chooser.is_reversed
            if chooser.is_reversed and run is not None:
                return Blame((self._steps[suspect.first].name, suspect.second), run, tried, True)
        return Blame(None, None, tried, self._is_thorough and self._spent < EFFORT)

    def _around_a_hold(self) -> Iterator[_Suspect]:
        steps = self._steps
        places = {step: place for place, step in enumerate(steps)}
        for _, held in self._overtaken[-NEAR_STEPS:]:
            before = next((each for each in held.after if each.actor == held.actor), None)
            if before is None or held not in places or held.topic in (None, MAIL):
                continue
            rivals = (each for each in range(places[before] + 1, places[held]) if _overwrites(steps[each], held))
            for rival in islice(rivals, 1):
                if held.is_racy and before.is_racy and before.topic == held.topic:
                    yield _Suspect(places[before], steps[rival].name, self._choices[places[before] + 1 : rival + 1])
                elif len(self._overtaken) == 1:
                    yield _Suspect(rival, held.name, [self._choices[places[held]]])

    def _races(self) -> Iterator[_Suspect]:
        order = HappensBefore()
        steps = self._steps
        found = list[tuple[int, int, Step]]()
        blocked = sorted(self._failing.blocked, key=itemgetter(0), reverse=True)
        for number in range(len(steps) + 1):
            while blocked and blocked[-1][0] <= number:
                step = blocked.pop()[1]
                found += [(first, number, step) for first, _ in order.races(step).rivals]
            for step in steps[number : number + 1]:
                order.add(step, races := order.races(step))
                found += [(first, number, step) for first, _ in races.rivals]
        places = {step.name: place for place, step in enumerate(steps)}
        found += [(places[fast.name], 0, slow) for fast, slow in self._overtaken if slow.name not in places]
        near = self._near_a_held_step()

        def rank(race: tuple[int, int, Step]) -> tuple[bool, bool, int, int]:
            names = steps[race[0]].name, race[2].name
            return names in self._overtakings, not near.isdisjoint(names), race[0], race[1]

        found.sort(key=rank, reverse=True)
        for first, second, step in found:
            free = [self._choices[each] for each in range(first, second) if not order.past[each] >> first & 1]
            yield _Suspect(first, step.name, [*free, Choice(step.name, step.fault, step.at)])

    def _near_a_held_step(self) -> set[str]:
        """The names of those that were overtaken, and of their thread's last few before that."""
        near = set()
        for _, step in self._overtaken:
            for _ in range(NEAR_STEPS):
                near.add(step.name)
                step = next((each for each in step.after if each.actor == step.actor), step)
        return near

    def _hidden_races(self) -> Iterator[_Suspect]:
        late = self._overtakers() or [len(self._steps)]
        for first in sorted(range(len(self._steps)), key=lambda place: min(abs(place - each) for each in late[-20:])):
            if self._spent >= EFFORT * 3 // 4:
                self._is_thorough = False
                return
            ahead = self._steps_that_could_pass(first)
            for place, step in enumerate(ahead):
                if conflict(self._steps[first], step):
                    yield _Suspect(first, step.name, choices_of(ahead[: place + 1]))

    def _unseen_races(self) -> Iterator[_Suspect]:
        for first in reversed(self._overtakers()):
            ahead = self._steps_that_could_pass(first) if self._spent < EFFORT else ()
            yield from (_Suspect(first, step.name, choices_of(ahead[: place + 1])) for place, step in enumerate(ahead))

    def _overtakers(self) -> list[int]:
        fast = {name for name, _ in self._overtakings}
        return [place for place, step in enumerate(self._steps) if step.name in fast]

    def _steps_that_could_pass(self, first: int) -> Sequence[Step]:
        """What happens while a step is held back for as long as possible, if the run then passes."""
        if (run := self._play(_Reversing(self._choices, first, None))) is None:
            return ()
        held = (place for place, step in enumerate(run.steps) if step.name == self._steps[first].name)
        return run.steps[first : next(held, None)]

    def _play(self, chooser: "_Reversing") -> Run[Any] | None:
        """The run, if it passes."""
        run = self._engine.play(self._failing.case, chooser)
        self._budget.count_run()
        self._spent += max(len(run.steps), run.deliveries) + 100 if run.repeatable else EFFORT
        if self._budget.is_spent:
            self._spent = EFFORT
        return run if run.law is None and not chooser.gave_up else None


def _overwrites(one: Step, other: Step) -> bool:
    return not {*one.writes}.isdisjoint(other.writes)


class _Reversing:
    """Repeats a run, but for one step, which waits until some others have been taken. With no `way`, it waits for
    as long as anything else can happen."""

    def __init__(self, choices: Sequence[Choice], held: int, way: Sequence[Choice] | None) -> None:
        self.gave_up = False
        self._script = [*choices[:held], *(way or ())]
        self._held = choices[held].name
        self._patience = 0 if way else len(choices) - held + 200
        self._old = {choice.name: (place, choice) for place, choice in enumerate(choices)}
        self._made = 0
        self._most = 2 * len(choices) + SPARE_STEPS
        self._fairness = Fairness(1000)

    @property
    def is_reversed(self) -> bool:
        return self._made >= len(self._script)

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        if self.is_reversed:
            step = self._next(steps, now) if self._made < self._most else None
            choice = self._old[step.name][1] if step is not None and step.name in self._old else None
        else:
            choice = self._script[self._made]
            step = next((each for each in steps if each.name == choice.name), None)
        if step is None:
            self.gave_up = True
            return None
        self._made += 1
        if choice is not None:
            step.fault = choice.fault if choice.fault in step.faults else None
            step.at = at if (at := min(choice.at or 0.0, step.latest)) > max(now, step.due) else None
        return step

    def _next(self, steps: Sequence[Step], now: float) -> Step:
        if self._patience and (others := [each for each in steps if each.name != self._held]):
            self._patience -= 1
            steps = others
        else:
            self._patience = 0
        if (overdue := self._fairness.overdue(steps, now)) is not None:
            return overdue
        earliest = min(steps, key=lambda step: self._old.get(step.name, (math.inf,))[0])
        # A timer keeps its old turn, but not ahead of work that is new in this run.
        new = (each for each in steps if each.name not in self._old and each.due < earliest.due)
        return next(new, earliest) if earliest.due > now else earliest
