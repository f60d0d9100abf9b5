"""Predicts deadlocks from one run that had none: a cycle of threads, each of which took a lock while it held the lock
that the one before it took. Two that held one lock between them cannot both be at that point."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

from ..core.choice import Step

#: The search of one run's locks ends after so many cycles, or so many tries.
MOST_CYCLES = 8
EFFORT = 20_000


class Taking(NamedTuple):
    """A thread's taking of a lock: how many it had taken before, and where."""

    thread: str
    number: int
    spot: Hashable


Cycle = frozenset[Taking]


class _Edge(NamedTuple):
    taking: Taking
    #: The locks go by their addresses.
    held: frozenset[int]
    wanted: int


def cycles_in(steps: Sequence[Step]) -> list[Cycle]:
    edges = _edges(steps)
    holding: defaultdict[int, list[int]] = defaultdict(list)
    for number, edge in enumerate(edges):
        for lock in edge.held:
            holding[lock].append(number)
    tries = count()

    def closings(first: int) -> Iterator[Cycle]:
        """The shortest first. Each cycle is found from its earliest edge."""
        paths = [[edges[first]]]
        for path in paths:
            for number in holding[path[-1].wanted]:
                if next(tries) > EFFORT:
                    return
                edge = edges[number]
                if number > first and all(_can_overlap(edge, each) for each in path):
                    if edge.wanted in path[0].held:
                        yield frozenset(each.taking for each in (*path, edge))
                    else:
                        paths.append([*path, edge])

    found = (cycle for first in range(len(edges)) for cycle in islice(closings(first), 1))
    return list(islice(found, MOST_CYCLES))


def _can_overlap(one: _Edge, other: _Edge) -> bool:
    return one.taking.thread != other.taking.thread and one.held.isdisjoint(other.held)


def _edges(steps: Sequence[Step]) -> list[_Edge]:
    """Each first time that a thread has waited for a lock, or might have, while it held some others."""
    held: defaultdict[str, frozenset[int]] = defaultdict(frozenset)
    taken: Counter[str] = Counter()
    edges: dict[Hashable, _Edge] = {}
    for step in steps:
        if (use := step.lock_use) is None or use.lock is None:
            continue
        thread = step.actor
        lock = id(use.lock)
        if use.kind == "releases":
            held[thread] -= {lock}
            continue
        if use.kind == "takes":
            if held[thread]:
                edge = _Edge(Taking(thread, taken[thread], step.spot), held[thread], lock)
                edges.setdefault((thread, edge.held, lock), edge)
            taken[thread] += 1
        held[thread] |= {lock}
    return list(edges.values())
