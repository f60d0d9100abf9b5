"""Finds the race behind a failure: two steps whose reversal makes the run pass.

Nothing is guessed. Each suspect pair is played the other way round, with all else kept as it was: first come the
steps that do not depend on the pair's first step, then its second, then its first, and then the rest in their old
order. A harmless reversal then fails as before. Suspects are tried in this order:

1. The first rival that got in while a step was held back, against that step, or against the read that it goes by.
2. The races of the failing run: data races first, then those that the shrinker could not put back in order, then those
   of the steps just before, and then the latest.
3. The races that other steps stand between, and those with a step that the run never came to. These show when one
   step is held back for as long as possible.
4. Steps that overtook others with which they seem to share nothing, since an engine does not see all that is shared.

A harmless pair may still pass by luck: swap two turns at a correct lock, and a thread may miss the collision that came
after. So a reversal is *exact* only if nothing else that threads share changed its order. One that is not is moved
down its thread, to the last step that can be held back so that the run passes, and the first that must then pass it.
If no reversal is exact, the run may pass only with two. And it may fail only with two lost updates, each exact.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple

from ..core.choice import MAIL, Choice, Step, conflict
from ..core.choosers import choices_of
from ..core.engine import Engine, Run
from .budget import Budget
from .departures import Shrunk
from .happens_before import HappensBefore
from .reversing import Reversing, moves_others, name_in

#: The search for the race stops after this many steps in all, which is some seconds.
EFFORT = 200_000
#: Races are looked for in runs of up to this many steps.
LONGEST_RUN = 30_000
NEAR_STEPS = 3
#: Once a reversal has passed that is not exact, this many more are tried, and so many later steps of its thread.
MORE_SUSPECTS, LATER_STEPS = 20, 16
#: For two reversals: how many are tried as the one, and with each of those as the other.
FIRST_OF_TWO, SECOND_OF_TWO = 6, 12


class _Suspect(NamedTuple):
    #: The place of the step that went first, and the steps to take from there on. The last is the one that it beat.
    first: int
    way: Sequence[Choice]


class Reversal(NamedTuple):
    #: The failing run's names for the step that went first and for the one that it beat, if it ever came to that one.
    first: str
    second: str | None
    #: The run in which they are reversed, and the second step there.
    run: Run[Any]
    ahead: Step
    is_exact: bool


@dataclass(frozen=True)
class Blame:
    #: None, one, or two.
    reversals: Sequence[Reversal] = ()
    #: How many reversals were played, and whether that was all that could be found.
    tried: int = 0
    is_thorough: bool = True
    #: Of two: whether the run passes only with both reversed. If not, it fails only with neither.
    needs_both: bool = False

    @property
    def is_exact(self) -> bool:
        return bool(self.reversals) and all(each.is_exact for each in self.reversals)


def blame(engine: Engine[Any], shrunk: Shrunk, budget: Budget) -> Blame:
    if len(shrunk.run.steps) > LONGEST_RUN:
        return Blame(is_thorough=False)
    return _Trial(engine, shrunk, budget).run()


class _Trial:
    def __init__(self, engine: Engine[Any], shrunk: Shrunk, budget: Budget, spent: int = 0) -> None:
        self._budget = budget
        self._engine = engine
        self._failing = shrunk.run
        self._steps = shrunk.run.steps
        self._places = {step.name: place for place, step in enumerate(self._steps)}
        self._choices = choices_of(shrunk.run.steps)
        self._overtaken = shrunk.overtakings
        self._overtakings = {(fast.name, slow.name) for fast, slow in shrunk.overtakings}
        self._spent = spent
        self._tried = 0
        self._is_thorough = True
        #: Exact reversals after which the run failed all the same.
        self._not_enough: list[Reversal] = []

    def run(self) -> Blame:
        suspects = chain(self._around_a_hold(), self._races(), self._hidden_races(), self._unseen_races())
        one = next(self._passing(suspects), None)
        if one is not None and not one.is_exact:
            exact = (each for each in self._passing(islice(suspects, MORE_SUSPECTS)) if each.is_exact)
            one = self._last_chance(one)
            one = one if one.is_exact else next(exact, one)
        if one is not None and one.is_exact:
            others = (each for each in self._passing(self._other_lost_updates(one)) if each.is_exact)
            return Blame([one, *islice(others, 1)], self._tried)
        is_thorough = self._is_thorough and self._spent < EFFORT
        if two := self._two(can_pass=one is not None):
            return Blame(two, self._tried, needs_both=True)
        return Blame([] if one is None else [one], self._tried, is_thorough)

    def _passing(self, suspects: Iterator[_Suspect]) -> Iterator[Reversal]:
        for suspect in suspects:
            if self._spent >= EFFORT:
                return
            if (reversal := self._reverse(suspect)) is None:
                continue
            if reversal.run.law is None:
                yield reversal
            elif reversal.is_exact and reversal.run.repeatable:
                self._not_enough.append(reversal)
                self._not_enough.sort(key=lambda each: not self._steps[self._places[each.first]].is_racy)
                del self._not_enough[FIRST_OF_TWO:]

    def _reverse(self, suspect: _Suspect, *, is_known_to_matter: bool = False) -> Reversal | None:
        """None if the second step cannot go first."""
        chooser = Reversing(self._choices, suspect.first, suspect.way)
        run = self._play(chooser)
        self._tried += chooser.is_reversed
        if not chooser.is_reversed or chooser.gave_up:
            return None
        first = self._steps[suspect.first]
        second = run.steps[place := suspect.first + len(suspect.way) - 1]
        moved = next((step for step in run.steps if step.name == first.name), first)
        shares = is_known_to_matter or conflict(first, second) or conflict(moved, second)
        is_exact = shares and not moves_others(self._steps, run.steps, first)
        return Reversal(first.name, name_in(self._steps, run.steps, place), run, second, is_exact)

    def _last_chance(self, lucky: Reversal) -> Reversal:
        start = self._places[lucky.first]
        actor = self._steps[start].actor
        own = [place for place in range(start, len(self._steps)) if self._steps[place].actor == actor]
        for first in reversed(own[:LATER_STEPS]):
            if self._spent < EFFORT and (ahead := self._steps_that_could_pass(first)):
                return self._soonest_release(first, ahead) or lucky
        return lucky

    def _soonest_release(self, first: int, ahead: Sequence[Step]) -> Reversal | None:
        """One step sooner the run fails, so these two matter to each other, whatever the engine saw them touch."""
        passing: dict[int, Reversal] = {}

        def passes(place: int) -> bool:
            suspect = _Suspect(first, choices_of(ahead[: place + 1]))
            if (found := self._reverse(suspect, is_known_to_matter=True)) and found.run.law is None:
                passing[place] = found
            return place in passing

        return passing.get(bisect_left(range(len(ahead)), True, key=passes))

    def _other_lost_updates(self, named: Reversal) -> Iterator[_Suspect]:
        """The first on each other piece of state: a read, a rival's write, and the reader's own write."""
        steps = self._steps
        topics = {steps[self._places[named.first]].topic}
        for place, write in enumerate(steps):
            read = next((each for each in write.after if each.actor == write.actor), None)
            if read and read.is_racy and write.is_racy and read.topic == write.topic not in topics:
                first = self._places[read.name]
                rival = next((each for each in range(first + 1, place) if _overwrites(steps[each], write)), None)
                if rival is not None and len(topics) <= NEAR_STEPS:
                    topics.add(write.topic)
                    yield _Suspect(first, self._choices[first + 1 : rival + 1])

    def _two(self, *, can_pass: bool) -> list[Reversal]:
        """Hidden races cost a run for each step, so they are looked for only if some run is known to pass."""
        for one in self._not_enough:
            trial = _Trial(self._engine, Shrunk(one.run, ()), self._budget, self._spent)
            suspects = chain(trial._races(), trial._hidden_races() if can_pass else ())
            for other in trial._passing(islice(suspects, SECOND_OF_TWO)):
                first = name_in(self._steps, one.run.steps, trial._places[other.first])
                order = [step.name for step in other.run.steps if step.name in (one.first, one.ahead.name)]
                if other.is_exact and first is not None and order[:1] == [one.ahead.name]:  # the one is not undone
                    second = name_in(self._steps, other.run.steps, other.run.steps.index(other.ahead))
                    return [one, other._replace(first=first, second=second)]
            self._spent = trial._spent
        return []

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
                    yield _Suspect(places[before], self._choices[places[before] + 1 : rival + 1])
                elif len(self._overtaken) == 1:
                    yield _Suspect(rival, [self._choices[places[held]]])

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
        places = self._places
        found += [(places[fast.name], 0, slow) for fast, slow in self._overtaken if slow.name not in places]
        near = self._near_a_held_step()

        def rank(race: tuple[int, int, Step]) -> tuple[bool, bool, bool, int, int]:
            names = steps[race[0]].name, race[2].name
            is_racy = steps[race[0]].is_racy and race[2].is_racy
            return is_racy, names in self._overtakings, not near.isdisjoint(names), race[0], race[1]

        found.sort(key=rank, reverse=True)
        for first, second, step in found:
            free = [self._choices[each] for each in range(first, second) if not order.past[each] >> first & 1]
            yield _Suspect(first, [*free, Choice(step.name, step.fault, step.at)])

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
                    if len(own := [each for each in ahead[: place + 1] if each.actor == step.actor]) <= place:
                        yield _Suspect(first, choices_of(own))
                    yield _Suspect(first, choices_of(ahead[: place + 1]))

    def _unseen_races(self) -> Iterator[_Suspect]:
        for first in reversed(self._overtakers()):
            ahead = self._steps_that_could_pass(first) if self._spent < EFFORT else ()
            yield from (_Suspect(first, choices_of(ahead[: place + 1])) for place, step in enumerate(ahead))

    def _overtakers(self) -> list[int]:
        fast = {name for name, _ in self._overtakings}
        return [place for place, step in enumerate(self._steps) if step.name in fast]

    def _steps_that_could_pass(self, first: int) -> Sequence[Step]:
        """What happens while a step is held back for as long as possible, if the run then passes."""
        run = self._play(chooser := Reversing(self._choices, first, None))
        if run.law is not None or chooser.gave_up:
            return ()
        held = (place for place, step in enumerate(run.steps) if step.name == self._steps[first].name)
        return run.steps[first : next(held, None)]

    def _play(self, chooser: Reversing) -> Run[Any]:
        run = self._engine.play(self._failing.case, chooser)
        self._budget.count_run()
        self._spent += max(len(run.steps), run.deliveries) + 100 if run.repeatable else EFFORT
        if self._budget.is_spent:
            self._spent = EFFORT
        return run


def _overwrites(one: Step, other: Step) -> bool:
    return not {*one.writes}.isdisjoint(other.writes)
