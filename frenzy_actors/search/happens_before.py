"""The happens-before order of one run, and the races in it.

Two steps *conflict* if one writes what the other reads or writes. A step *happens before* a later one if it caused it
or conflicts with it, or through a chain of such pairs. Two steps *race* if they conflict and no other chain joins
them, so that they could have been neighbours, and so could have gone the other way round.

    0  ann writes x
    1  bob writes y
    2  bob writes x     races with 0. To reverse that, bob must first take step 1, which is an *ancestor* of 2
    3  cid reads x      races with 2, and not with 0, which reaches it through 2

A step that had to wait, such as the taking of a lock, cannot go before its `enabler`, the release. It races instead
with its `previous_acquire`, and with whatever has looked at the lock since the release.

A set of steps is an integer with a bit for each, so that a union is one operation.
"""

from collections.abc import Hashable
from typing import NamedTuple

from ..core.choice import Step


class Races(NamedTuple):
    #: The number of each earlier step that a step races with, and the steps that must go with it to pass that one.
    rivals: list[tuple[int, int]]
    #: Every step that happens before it.
    ancestors: int


class HappensBefore:
    def __init__(self) -> None:
        #: For each step so far: itself, and every step that happens before it.
        self.past: list[int] = []
        self._numbers: dict[int, int] = {}
        self._last_write: dict[Hashable, int] = {}
        self._reads_since: dict[Hashable, list[int]] = {}
        self._epoch = 0.0
        self._epoch_began = 0

    def races(self, step: Step) -> Races:
        """For a step that comes, or could have come, after all so far."""
        if step.epoch != self._epoch:  # steps at different times never race
            self._epoch, self._epoch_began, self._last_write, self._reads_since = step.epoch, len(self.past), {}, {}
        past = self.past
        numbers = self._numbers
        causes = 0
        for cause in step.after:
            causes |= past[numbers[id(cause)]]
        waited_for = 0 if step.enabler is None else past[numbers[id(step.enabler)]]
        conflicts = sorted(each for each in self._conflicts(step) if not waited_for >> each & 1)
        ancestors = causes
        for each in conflicts:
            ancestors |= past[each] ^ (1 << each)
        direct = [each for each in conflicts if not ancestors >> each & 1]
        for each in direct:
            ancestors |= 1 << each
        rivals = [(each, ancestors | waited_for) for each in direct]
        if step.previous_acquire is not None:
            taken = numbers[id(step.previous_acquire)]
            if taken >= self._epoch_began and not causes >> taken & 1:
                rivals.append((taken, causes))
            ancestors |= past[taken]
        return Races(rivals, ancestors | waited_for)

    def add(self, step: Step, races: Races) -> None:
        number = self._numbers[id(step)] = len(self.past)
        self.past.append(races.ancestors | 1 << number)
        for resource in step.reads:
            self._reads_since.setdefault(resource, []).append(number)
        for resource in step.writes:
            self._last_write[resource], self._reads_since[resource] = number, []

    def could_go_at(self, number: int, point: int) -> bool:
        """Whether no step from `point` on happens before this one."""
        return self.past[number] >> point == 1 << (number - point)

    def _conflicts(self, step: Step) -> set[int]:
        found = {self._last_write[each] for each in (*step.reads, *step.writes) if each in self._last_write}
        for resource in step.writes:
            found.update(self._reads_since.get(resource, ()))
        return found
