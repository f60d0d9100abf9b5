"""Makes a failing run as short and as calm as it can, while it still fails in the same way.

A run by chance departs from calm at many steps (departures.py), and the failure needs few of those. Taking them out
costs runs in proportion to their number. So for a long run of threads it first tries the other way: to add one.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from random import Random
from typing import Any

from ..core.choice import Chooser, Step, conflict
from ..core.choosers import Repeat, choices_of, random_chooser
from ..core.engine import Engine, Run
from .budget import Budget
from .departures import NEVER, Departing, Departures, Observed, Shrunk

#: Taking input away renames the steps that come after it, and the departures no longer fit. So a
#: simpler case also gets new schedules in which to fail: a few, and more only if nothing else works.
FRESH_SCHEDULES = (1, 5)
#: Each half of the work stops after this many steps in all, which is some seconds.
EFFORT = 120_000
#: While a case is larger than this, so many rounds that make it smaller are not counted.
LARGE_CASE, FREE_ROUNDS = 4, 10
#: With more departures or steps than this, one is added to calm. So many spots are tried, and so many single steps.
MANY_DEPARTURES, MANY_STEPS = 12, 150
MOST_SPOTS, MOST_STEPS_HELD = 6, 4
#: A held step is let go after one of its first so many rivals, if that will do.
MOST_RIVALS = 3


class Shrinker:
    def __init__(self, engine: Engine[Any], failing: Run[Any], budget: Budget, *, shortest: bool = False) -> None:
        """A run that is known to be a `shortest` one is never made longer for the sake of calm."""
        self._engine = engine
        self._budget = budget
        self._longest = len(failing.steps) if shortest else math.inf
        self._signature = (failing.law, failing.signature)
        self.best = Shrunk(failing, ())
        self._random = Random(0)
        self._spent = 0
        self._in_turns = False

    def run(self) -> Shrunk:
        failing = self.best.run
        again = self._play(failing.case, Repeat(choices_of(failing.steps)), math.inf)
        if again is None:
            return self.best
        self.best = again
        is_large = len(again.departures) > MANY_DEPARTURES or len(failing.steps) > MANY_STEPS
        if is_large and self._hold_one_step():
            return self.best
        self._remove_reorderings(room=0)
        free_rounds = FREE_ROUNDS
        while self._may_go_on() and any(map(self._simpler_case, FRESH_SCHEDULES)):
            if free_rounds and self._engine.size(self.best.run.case) > LARGE_CASE:
                self._spent = 0
                free_rounds -= 1
            self._remove_reorderings(room=0)
        self._spent = 0
        # A few more ordinary steps are easier to read than one more departure.
        self._remove_reorderings(room=4 + len(self.best.run.steps) // 4)
        self._release_sooner()
        self._shorten_hold_ups()
        return self.best

    def in_turns(self) -> Shrunk | None:
        """A run that fails alike though each thread goes on until it waits, but for one step that is held back.

        In calm order threads move in lockstep, and so may collide many times. In this run they do so once.
        """
        self._in_turns = True
        return self.best if self._hold_one_step() and self.best.overtakings else None

    def _may_go_on(self) -> bool:
        return self._spent < EFFORT and not self._budget.is_spent

    def _hold_one_step(self) -> bool:
        """Whether calm with one step held back fails alike. If calm itself does, each thread goes on until it waits."""
        failing = self.best
        case = failing.run.case
        most_steps = 2 * len(failing.run.steps)
        suspects = _held_back(failing)
        if not suspects:
            return False
        calm, found = self._try(case, Departing(Departures()), most_steps)
        if found is not None and not self._in_turns:
            self.best = found
            self._in_turns = True
            calm, found = self._try(case, Departing(Departures()), most_steps)
        for name in _steps_to_hold(suspects, calm) if calm.law is None else ():
            if not self._may_go_on():
                break
            if (found := self._play(case, Departing(Departures({name: NEVER})), most_steps)) is not None:
                self.best = found
                if not self._release_at_a_rival(name):
                    self._release_sooner()
                return True
        self._in_turns = False
        return not self.best.overtakings

    def _release_at_a_rival(self, name: str) -> bool:
        run = self.best.run
        steps = run.steps
        place = next((place for place, step in enumerate(steps) if step.name == name), None)
        if place is None:
            return False
        held = steps[place]
        since = max((each for each in range(place) if steps[each].actor == held.actor), default=-1)
        rivals = (step for step in steps[since + 1 : place] if step.writes and conflict(step, held))
        for rival in islice(rivals, MOST_RIVALS):
            if (found := self._play(run.case, Departing(Departures({name: rival.name})), 2 * len(steps))) is not None:
                self.best = found
                return True
        return False

    def _simpler_case(self, fresh: int) -> bool:
        run = self.best.run
        departures = self.best.departures
        size = (len(run.steps), self._engine.size(run.case))
        for case in chain([run.case] if fresh else [], self._engine.simpler(run)):
            for attempt in range(1 + fresh):
                if not self._may_go_on():
                    return False
                chooser = random_chooser("mixed", self._random) if attempt else Departing(departures)
                found = self._play(case, chooser, size[0])
                if found is not None and (len(found.run.steps), self._engine.size(found.run.case)) < size:
                    self.best = found
                    return True
        return False

    def _remove_reorderings(self, room: int) -> None:
        most_steps = len(self.best.run.steps) + room
        while self._may_go_on():
            before = len(self.best.departures)
            for kind in ("times", "faults", "holds"):
                self._drop_departures(kind, most_steps)
            if len(self.best.departures) == before:
                return

    def _drop_departures(self, kind: str, most_steps: int) -> None:
        """Try without all of them, then without each half, and so on, keeping each cut that works."""
        size = len(getattr(self.best.departures, kind))
        while size and self._may_go_on():
            first = 0
            while self._may_go_on():
                departures = self.best.departures
                items = list(getattr(departures, kind).items())
                if first >= len(items):
                    break
                fewer: Any = {kind: dict(items[:first] + items[first + size :])}
                found = self._play(self.best.run.case, Departing(replace(departures, **fewer)), most_steps)
                if found is not None and len(found.departures) < len(departures):
                    self.best = found
                else:
                    first += size
            size //= 2
            if size and len(getattr(self.best.departures, kind)) > size * MANY_DEPARTURES:
                return  # every part had one that is needed, as when a crowd of threads must all stay back

    def _release_sooner(self) -> None:
        """Hold each step for no longer than is needed, so that the one it waits for is the one that matters."""
        most_steps = len(self.best.run.steps) + 4
        holds = list(self.best.departures.holds)
        for name in holds if len(holds) <= MANY_DEPARTURES else ():
            stride = len(self.best.run.steps)
            while stride and self._may_go_on():
                run = self.best.run
                departures = self.best.departures
                names = [step.name for step in run.steps]
                if name not in departures.holds:
                    break
                sooner = names.index(departures.holds[name]) - stride
                found = None
                if sooner >= 0:
                    shorter = {**departures.holds, name: names[sooner]}
                    found = self._play(run.case, Departing(replace(departures, holds=shorter)), most_steps)
                if found is not None and len(found.departures) <= len(departures) and found.departures != departures:
                    self.best = found
                else:
                    stride //= 2

    def _shorten_hold_ups(self) -> None:
        """To whole milliseconds, where those will do."""
        most_steps = len(self.best.run.steps) * 5 // 4 + 20
        for name in [step.name for step in self.best.run.steps if step.held]:
            step = next((each for each in self.best.run.steps if each.name == name), None)
            if step is None or step.at is None:
                continue
            began = step.at - step.held
            too_short = 0
            enough = math.ceil(round(step.held * 1000, 6)) + 1
            while enough - too_short > 1 and self._may_go_on():
                middle = (too_short + enough) // 2
                departures = self.best.departures
                times = {**departures.times, name: round(began + middle / 1000, 9)}
                found = self._play(self.best.run.case, Departing(replace(departures, times=times)), most_steps)
                if found is not None and len(found.departures) <= len(departures):
                    self.best = found
                    enough = middle
                else:
                    too_short = middle

    def _play(self, case: Any, chooser: Chooser, most_steps: float) -> Shrunk | None:
        """The run, if it fails alike."""
        return self._try(case, chooser, most_steps)[1]

    def _try(self, case: Any, chooser: Chooser, most_steps: float) -> tuple[Run[Any], Shrunk | None]:
        observed = Observed(chooser, min(most_steps, self._longest), in_turns=self._in_turns)
        run = self._engine.play(case, observed)
        self._budget.count_run()
        self._spent += max(len(run.steps), run.deliveries) + observed.passed_over // 50 + 20
        if not run.repeatable:  # it hung, and so might the next
            self._spent = EFFORT
        if (run.law, run.signature) != self._signature or not run.repeatable:
            return run, None
        return run, Shrunk(run, observed.overtakings)


def _held_back(failing: Shrunk) -> list[Step]:
    """The steps before which a rival came between them and their thread's last one. Racy writes come first, and
    then the latest."""
    suspects = []
    last_written: dict[object, int] = {}
    last_of: dict[str, int] = {}
    for place, step in enumerate(failing.run.steps):
        since = last_of.get(step.actor, place)
        if step.topic is not None and any(last_written.get(key, -1) > since for key in (*step.reads, *step.writes)):
            suspects.append(step)
        last_written.update(dict.fromkeys(step.writes, place))
        last_of[step.actor] = place
    suspects.reverse()
    return sorted(suspects, key=lambda step: (not step.is_racy, not step.writes))


def _steps_to_hold(suspects: list[Step], calm: Run[Any]) -> Iterator[str]:
    """Among threads that are alike any will do, so first the earliest at each spot. Then the very steps."""
    earliest = {step.spot: step.name for step in reversed(calm.steps)}
    spots = dict.fromkeys(step.spot for step in suspects if step.spot in earliest)
    names = [
        *(earliest[spot] for spot in islice(spots, MOST_SPOTS)),
        *(step.name for step in suspects[:MOST_STEPS_HELD]),
    ]
    return iter(dict.fromkeys(names))
