"""Plays a run again with two steps the other way round, and tells whether that was all that changed."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from ..core.choice import MAIL, PAUSE, Choice, Step
from ..core.choosers import Fairness

#: A run is taken to be going round for ever after this many steps more than twice the failing one's.
SPARE_STEPS = 20_000


class Reversing:
    """Repeats a run, but for one step, which waits until some others have been taken. With no `way`, it waits for
    as long as anything else can happen."""

    def __init__(self, choices: Sequence[Choice], held: int, way: Sequence[Choice] | None) -> None:
        self.gave_up = False
        self._script = [*choices[:held], *(way or ())]
        self._held = choices[held].name
        self._patience = 0 if way else len(choices) - held + 200
        self._old = {choice.name: (place, choice) for place, choice in enumerate(choices)}
        self._made = 0
        #: For each thread, when it last took a step.
        self._latest: dict[str, int] = {}
        self._locks_held: Counter[str] = Counter()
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
        self._latest[step.actor] = self._made
        if (use := step.lock_use) is not None:
            self._locks_held[step.actor] += {"takes": 1, "releases": -1}.get(use.kind, 0)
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
        if earliest.name not in self._old and earliest.due <= now:
            # Past the old run's end each thread goes on until it waits, and one that holds a lock goes first.
            # In lockstep they would meet the fault again.
            ready = (each for each in steps if each.due <= now)
            return max(ready, key=lambda step: (self._locks_held[step.actor] > 0, self._latest.get(step.actor, 0)))
        # A timer keeps its old turn, but not ahead of work that is new in this run.
        new = (each for each in steps if each.name not in self._old and each.due < earliest.due)
        return next(new, earliest) if earliest.due > now else earliest


def moves_others(before: Sequence[Step], after: Sequence[Step], reversed_step: Step) -> bool:
    """Whether two steps that conflict have changed places, apart from those about the same thing as the reversed one.

    A step that the first run never came to counts as later than all of that run's. If a data race was reversed
    and a thread then takes another branch, that is the race's own doing, and so is all that follows.
    """
    places = {key: place for place, key in enumerate(_identities(before))}
    spots = {step.name: step.spot for step in before}
    #: For each resource, the latest old place of the steps that have read it so far, and of those that have written it.
    read: dict[Hashable, float] = {}
    written: dict[Hashable, float] = {}
    is_reversed = False
    for step, key in zip(after, _identities(after), strict=True):
        is_reversed |= step.name == reversed_step.name
        if is_reversed and reversed_step.is_racy and spots.get(step.name, step.spot) != step.spot:
            break
        if step.topic in (None, MAIL, PAUSE, reversed_step.topic) or (key not in places and step.name in spots):
            continue
        place = places.get(key, math.inf)
        for latest, resources in ((written, step.reads), (written, step.writes), (read, step.writes)):
            if any(latest.get(each, -1) > place for each in resources):
                return True
        for latest, resources in ((read, step.reads), (written, step.writes)):
            latest.update({each: max(place, latest.get(each, -1)) for each in resources})
    return False


def name_in(run: Sequence[Step], other: Sequence[Step], place: int) -> str | None:
    """What a run calls the step that has this place in another, if it has that step."""
    if other[place].spot is None:
        return next((step.name for step in run if step.name == other[place].name), None)
    *_, wanted = _identities(other[: place + 1])
    return next((step.name for step, key in zip(run, _identities(run), strict=True) if key == wanted), None)


def _identities(steps: Sequence[Step]) -> Iterator[Hashable]:
    """A name counts its thread's steps, so one more wait would rename all that follow. This counts visits to a spot."""
    visits: Counter[Hashable] = Counter()
    for step in steps:
        visits[key := (step.actor, step.spot)] += 1
        yield key, visits[key]
