"""Makes a failing run as short as it can, while the same law still breaks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar

from .schedules import Hostile
from .trial import Result, Trial, improvise, play

Item = TypeVar("Item")

#: Taking input away renames the pieces that come after it, and the delays no longer fit. So a run
#: with less input also gets this many new schedules in which to fail.
FRESH_SCHEDULES = 24
FRESH_INPUTS = 400
#: Shrinking stops after this many deliveries in all, which is some seconds.
EFFORT = 600_000


def shrink(failing: Result) -> Result:
    return _Shrinker(failing).run()


def _without_parts(items: Sequence[Item]) -> Iterator[list[Item]]:
    """The items without each half, then without each quarter, and so on down to single ones."""
    size = len(items)
    while size:
        for first in range(0, len(items), size):
            yield [*items[:first], *items[first + size :]]
        size = size // 2 if size != 3 else 2


def _size(result: Result) -> tuple[int, int, int, float]:
    trial = result.trial
    return result.deliveries, len(trial.cues), len(trial.delays) + len(trial.crashes), trial.seconds


class _Shrinker:
    def __init__(self, failing: Result) -> None:
        self._law = failing.law
        self._best = failing
        self._random = Random(0)
        self._spent = 0

    def run(self) -> Result:
        while self._spent < EFFORT and (
            self._less_input() or self._earlier() or self._other_input() or self._other_schedule()
        ):
            pass
        self._spent = 0
        while self._spent < EFFORT and self._calmer():
            pass
        return self._best

    def _less_input(self, fresh: int = 0) -> bool:
        trial = self._best.trial
        return any(self._try(replace(trial, cues=cues), fresh) for cues in _without_parts(trial.cues))

    def _earlier(self, fresh: int = 0) -> bool:
        """Close up the wait before some input, in which ordinary turns go by."""
        trial = self._best.trial
        for index, cue in enumerate(trial.cues):
            wait = cue.at - (trial.cues[index - 1].at if index else 0.0)
            for cut in (wait - 0.01, wait / 2, 0.6, 0.2):
                if 0.02 < cut < wait:
                    moved = [replace(each, at=round(each.at - cut, 4)) for each in trial.cues[index:]]
                    if self._try(replace(trial, cues=[*trial.cues[:index], *moved]), fresh):
                        return True
        return False

    def _other_schedule(self) -> bool:
        return (
            self._try(self._best.trial, FRESH_SCHEDULES)
            or self._earlier(FRESH_SCHEDULES // 4)
            or self._less_input(FRESH_SCHEDULES)
        )

    def _other_input(self) -> bool:
        """Where no part of the input can go, as little or less of another input may do the same."""
        trial, random = self._best.trial, self._random
        for _ in range(FRESH_INPUTS if trial.cues else 0):
            moments = sorted(round(random.uniform(0.001, 0.5), 4) for _ in range(random.randint(1, len(trial.cues))))
            schedule = Hostile(Random(random.random()))
            if self._spent < EFFORT and self._keep(improvise(trial, moments, random, schedule, self._best.deliveries)):
                return True
        return False

    def _calmer(self) -> bool:
        trial = self._best.trial
        return (
            any(self._try(replace(trial, crashes=crashes)) for crashes in _without_parts(trial.crashes))
            or self._later_input()
            or any(self._try(replace(trial, delays=delays)) for delays in _without_parts(trial.delays))
            or self._less_input()
        )

    def _later_input(self) -> bool:
        """Input that is held up on its way is more plainly told as input that comes later."""
        trial = self._best.trial
        for key, delay in trial.delays:
            rest = [each for each in trial.delays if each[0] != key]
            for cue in (cue for cue in trial.cues if key[2] == type(cue.message).__name__):
                cues = [replace(each, at=round(each.at + delay, 4)) if each is cue else each for each in trial.cues]
                if self._try(replace(trial, cues=sorted(cues, key=lambda each: each.at), delays=rest)):
                    return True
        return False

    def _try(self, trial: Trial, fresh: int = 0) -> bool:
        """Keep the trial if it is smaller and fails alike, under its own schedule or a new one."""
        for attempt in range(1 + fresh):
            if self._spent >= EFFORT:
                break
            schedule = Hostile(Random(self._random.random())) if attempt else None
            if self._keep(play(trial, schedule, most_deliveries=self._best.deliveries)):
                return True
        return False

    def _keep(self, result: Result) -> bool:
        self._spent += result.deliveries + 20
        if better := result.law == self._law and _size(result) < _size(self._best):
            self._best = result
        return better
