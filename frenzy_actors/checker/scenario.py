"""A scenario, and the history of one play of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .operations import Call
from .values import BLOCKED, Value, renumbered

Calls = tuple[Call, ...]
#: The parts of a scenario besides its threads, which are counted from 0.
BEFORE, AFTER = -2, -1


class Place(NamedTuple):
    """Of a call in a scenario."""

    part: int
    number: int


@dataclass(frozen=True)
class Scenario:
    """Calls that set an object up, calls on each of some threads, and calls that look at what came of that."""

    before: Calls
    threads: tuple[Calls, ...] = ()
    after: Calls = ()

    def calls_of(self, part: int) -> Calls:
        return self.before if part == BEFORE else self.after if part == AFTER else self.threads[part]

    def call(self, place: Place) -> Call:
        return self.calls_of(place.part)[place.number]

    def places(self, *parts: int) -> list[Place]:
        parts = parts or (BEFORE, *range(len(self.threads)), AFTER)
        return [Place(part, number) for part in parts for number in range(len(self.calls_of(part)))]

    @property
    def methods(self) -> frozenset[str]:
        """Those that its threads call."""
        return frozenset(call.name for calls in self.threads for call in calls)

    @property
    def pairs(self) -> set[frozenset[str]]:
        """Of methods that may overlap."""
        threads = self.threads
        rivals = [(one, other) for index, one in enumerate(threads) for other in threads[:index]]
        return {frozenset((a.name, b.name)) for one, other in rivals for a in one for b in other}

    def without(self, place: Place) -> "Scenario | None":
        """None if that would leave one thread."""
        calls = self.calls_of(place.part)
        rest = calls[: place.number] + calls[place.number + 1 :]
        if place.part in (BEFORE, AFTER):
            return replace(self, before=rest) if place.part == BEFORE else replace(self, after=rest)
        threads = tuple(
            filter(None, (rest if index == place.part else each for index, each in enumerate(self.threads)))
        )
        return replace(self, threads=threads) if len(threads) > 1 else None


@dataclass
class History:
    scenario: Scenario
    #: For each call that has begun, in that order: what it gave, and which calls had returned by then.
    results: dict[Place, Value] = field(default_factory=dict)
    follows: dict[Place, int] = field(default_factory=dict)
    returned: list[Place] = field(default_factory=list)
    #: The object's state after each call, if that was asked for.
    states: list[Value] | None = None
    #: Why it says nothing, if it does not: the call to blame, or None for the constructor, and what is wrong.
    trouble: tuple[Call | None, str] | None = None
    #: What the exceptions said, by their place.
    messages: dict[Place, str] = field(default_factory=dict)

    def begin(self, place: Place) -> None:
        self.results[place] = BLOCKED
        self.follows[place] = len(self.returned)

    def end(self, place: Place, result: Value) -> None:
        self.results[place] = result
        self.returned.append(place)

    @property
    def blocked(self) -> list[Place]:
        return [place for place, result in self.results.items() if result is BLOCKED]

    def made(self, part: int) -> list[Place]:
        return [place for place in self.results if place.part == part]

    def results_at(self, places: Sequence[Place]) -> tuple[Value, ...]:
        return renumbered(self.results.get(place, BLOCKED) for place in places)

    def orders(self, places: Sequence[Place]) -> Iterator[tuple[Place, ...]]:
        """Each order of these calls in which one that returned before another began comes first."""
        if not places:
            yield ()
        for first in places:
            if not any(each in self.returned[: self.follows[first]] for each in places):
                yield from ((first, *rest) for rest in self.orders([each for each in places if each != first]))


def merges_of(threads: Sequence[Calls]) -> Iterator[Calls]:
    """Each sequence of all the calls that keeps every thread's own order."""
    if not any(threads):
        yield ()
    for index, calls in enumerate(threads):
        if calls:
            yield from ((calls[0], *rest) for rest in merges_of([*threads[:index], calls[1:], *threads[index + 1 :]]))
