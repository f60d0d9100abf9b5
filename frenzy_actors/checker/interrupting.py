"""The order that is easiest to read: one thread is stopped in a call, and the others run to their end meanwhile."""

import math
from collections.abc import Sequence
from itertools import count, groupby

from ..core.choice import Step
from ..search.departures import Observed, Shrunk
from ..threads import ThreadEngine, ThreadRun
from ..threads.steps import Op

MOST_STEPS = 200


class _Interrupting:
    def __init__(self, names: Sequence[str], victim: str, steps: int) -> None:
        self._names = names
        self._victim = victim
        self.steps_left = steps

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        step = min(steps, key=lambda each: (max(each.due, now), self._rank(each)))
        self.steps_left -= self._rank(step) == 0
        return step

    def _rank(self, step: Step) -> float:
        assert isinstance(step, Op)
        name = step.owner.thread.name
        if name == self._victim:
            return 0 if self.steps_left else math.inf
        return 1 + self._names.index(name) if name in self._names else -1


def with_one_interruption(engine: ThreadEngine, failing: ThreadRun, names: Sequence[str]) -> Shrunk | None:
    """One that fails alike. A thread that is stopped with a lock in its hands costs more turns, so the fewest win."""
    found: list[Shrunk] = []
    for victim in names:
        for steps in count(1):
            chooser = _Interrupting(names, victim, steps)
            observed = Observed(chooser, 10 * len(failing.steps), in_turns=True)
            run = engine.play(engine.with_switch_points(failing.case), observed)
            if run.law == failing.law:
                found.append(Shrunk(run, observed.overtakings))
            if chooser.steps_left or steps == MOST_STEPS:
                break
    return min(found, key=lambda each: len([*groupby(step.actor for step in each.run.steps)]), default=None)
