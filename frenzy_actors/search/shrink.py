"""Makes a failing run as short and as calm as it can, while it still fails in the same way.

A run's choices are restated as departures from calm: which steps were held back until which others,
and which went wrong or came late. Unlike a list of choices, that still makes sense with parts taken out.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from random import Random
from typing import Any

from ..core.choice import Chooser, Fault, Step
from ..core.choosers import Repeat, choices_of, random_chooser
from ..core.engine import Engine, Run
from .budget import Budget

#: Taking input away renames the steps that come after it, and the departures no longer fit. So a
#: simpler case also gets new schedules in which to fail: a few, and more only if nothing else works.
FRESH_SCHEDULES = (1, 5)
#: Each half of the work stops after this many steps in all, which is some seconds.
EFFORT = 120_000
#: While a case is larger than this, so many rounds that make it smaller are not counted.
LARGE_CASE, FREE_ROUNDS = 4, 10


@dataclass(frozen=True)
class _Departures:
    #: By each step's name: the step that it waits for, its fault, and its time.
    holds: Mapping[str, str] = field(default_factory=dict)
    faults: Mapping[str, Fault] = field(default_factory=dict)
    times: Mapping[str, float] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.holds) + len(self.faults) + len(self.times)


@dataclass(frozen=True)
class Shrunk:
    run: Run[Any]
    #: Each step that overtook another, with that other.
    overtakings: Sequence[tuple[Step, Step]]

    @property
    def departures(self) -> _Departures:
        steps = self.run.steps
        return _Departures(
            {slow.name: fast.name for fast, slow in self.overtakings},
            {step.name: step.fault for step in steps if step.fault is not None},
            {step.name: step.at for step in steps if step.at is not None},
        )


def shrink(engine: Engine[Any], failing: Run[Any], budget: Budget, *, shortest: bool = False) -> Shrunk:
    """A run that is known to be a `shortest` one is never made longer for the sake of calm."""
    return _Shrinker(engine, failing, budget, len(failing.steps) if shortest else math.inf).run()


class _Departing:
    """Calm, but for the departures."""

    def __init__(self, departures: _Departures) -> None:
        self._departures = departures
        self._taken: set[str | None] = {None}

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        departures = self._departures
        taken = self._taken
        holds = departures.holds
        step = next((step for step in steps if holds.get(step.name) in taken), steps[0])
        taken.add(step.name)
        if (fault := departures.faults.get(step.name)) is not None and fault in step.faults:
            step.fault = fault
        if (at := min(departures.times.get(step.name, 0.0), step.latest)) > max(now, step.due):
            step.at = at
        return step


class _Observed:
    """Notes which step was the last to overtake each other, and leaves off a run that grows too long."""

    def __init__(self, chooser: Chooser, most_steps: float) -> None:
        self.overtaken_by: dict[Step, Step] = {}
        self.passed_over = 0
        self._chooser = chooser
        self._steps_left = most_steps

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        self._steps_left -= 1
        step = self._chooser.choose(steps, now) if self._steps_left >= 0 else None
        if step is not None and step is not steps[0]:
            slower = steps[: steps.index(step)]
            self.overtaken_by.update(dict.fromkeys(slower, step))
            self.passed_over += len(slower)
        return step


class _Shrinker:
    def __init__(self, engine: Engine[Any], failing: Run[Any], budget: Budget, longest: float) -> None:
        self._engine = engine
        self._budget = budget
        self._longest = longest
        self._signature = (failing.law, failing.signature)
        self._best = Shrunk(failing, ())
        self._random = Random(0)
        self._spent = 0

    def run(self) -> Shrunk:
        failing = self._best.run
        again = self._play(failing.case, Repeat(choices_of(failing.steps)), math.inf)
        if again is None:
            return self._best
        self._best = again
        self._remove_reorderings(room=0)
        free_rounds = FREE_ROUNDS
        while self._may_go_on() and any(map(self._simpler_case, FRESH_SCHEDULES)):
            if free_rounds and self._engine.size(self._best.run.case) > LARGE_CASE:
                self._spent = 0
                free_rounds = free_rounds - 1
            self._remove_reorderings(room=0)
        self._spent = 0
        # A few more ordinary steps are easier to read than one more departure.
        self._remove_reorderings(room=4 + len(self._best.run.steps) // 4)
        self._release_sooner()
        self._shorten_hold_ups()
        return self._best

    def _may_go_on(self) -> bool:
        return self._spent < EFFORT and not self._budget.is_spent

    def _simpler_case(self, fresh: int) -> bool:
        run = self._best.run
        departures = self._best.departures
        size = (len(run.steps), self._engine.size(run.case))
        for case in chain([run.case] if fresh else [], self._engine.simpler(run)):
            for attempt in range(1 + fresh):
                if not self._may_go_on():
                    return False
                chooser = random_chooser("mixed", self._random) if attempt else _Departing(departures)
                found = self._play(case, chooser, size[0])
                if found is not None and (len(found.run.steps), self._engine.size(found.run.case)) < size:
                    self._best = found
                    return True
        return False

    def _remove_reorderings(self, room: int) -> None:
        most_steps = len(self._best.run.steps) + room
        while self._may_go_on():
            before = len(self._best.departures)
            for kind in ("times", "faults", "holds"):
                self._drop_departures(kind, most_steps)
            if len(self._best.departures) == before:
                return

    def _drop_departures(self, kind: str, most_steps: int) -> None:
        """Try without all of them, then without each half, and so on, keeping each cut that works."""
        size = len(getattr(self._best.departures, kind))
        while size and self._may_go_on():
            first = 0
            while self._may_go_on():
                departures = self._best.departures
                items = list(getattr(departures, kind).items())
                if first >= len(items):
                    break
                fewer: Any = {kind: dict(items[:first] + items[first + size :])}
                found = self._play(self._best.run.case, _Departing(replace(departures, **fewer)), most_steps)
                if found is not None and len(found.departures) < len(departures):
                    self._best = found
                else:
                    first += size
            size //= 2

    def _release_sooner(self) -> None:
        """Hold each step for no longer than is needed, so that the one it waits for is the one that matters."""
        most_steps = len(self._best.run.steps) + 4
        for name in list(self._best.departures.holds):
            stride = len(self._best.run.steps)
            while stride and self._may_go_on():
                run = self._best.run
                departures = self._best.departures
                names = [step.name for step in run.steps]
                if name not in departures.holds:
                    break
                sooner = names.index(departures.holds[name]) - stride
                found = None
                if sooner >= 0:
                    holds = {**departures.holds, name: names[sooner]}
                    found = self._play(run.case, _Departing(replace(departures, holds=holds)), most_steps)
                if found is not None and len(found.departures) <= len(departures) and found.departures != departures:
                    self._best = found
                else:
                    stride //= 2

    def _shorten_hold_ups(self) -> None:
        """To whole milliseconds, where those will do."""
        most_steps = len(self._best.run.steps) * 5 // 4 + 20
        for name in [step.name for step in self._best.run.steps if step.held]:
            step = next((each for each in self._best.run.steps if each.name == name), None)
            if step is None or step.at is None:
                continue
            began = step.at - step.held
            too_short = 0
            enough = math.ceil(round(step.held * 1000, 6)) + 1
            while enough - too_short > 1 and self._may_go_on():
                middle = (too_short + enough) // 2
                departures = self._best.departures
                times = {**departures.times, name: round(began + middle / 1000, 9)}
                found = self._play(self._best.run.case, _Departing(replace(departures, times=times)), most_steps)
                if found is not None and len(found.departures) <= len(departures):
                    self._best = found
                    enough = middle
                else:
                    too_short = middle

    def _play(self, case: Any, chooser: Chooser, most_steps: float) -> Shrunk | None:
        """The run, if it fails alike."""
        observed = _Observed(chooser, min(most_steps, self._longest))
        run = self._engine.play(case, observed)
        self._spent += max(len(run.steps), run.deliveries) + observed.passed_over // 50 + 20
        if not run.repeatable:  # it hung, and so might the next
            self._spent = EFFORT
        if (run.law, run.signature) != self._signature or not run.repeatable:
            return None
        return Shrunk(run, [(fast, slow) for slow, fast in observed.overtaken_by.items()])
