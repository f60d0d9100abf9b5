"""Finds a loop of states in which a fair scheduler can stay for ever.

A scheduler is fair if no lane, such as the mail from one sender to one receiver, stays on offer for ever and is never
taken. A run that goes round a whole strongly connected component is as fair as any run in it can be. So the
component holds a livelock unless some lane is on offer in all of its states, and taken only by steps that leave it.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from .graph import Graph


class Livelock(NamedTuple):
    #: The labels of the steps that lead to the loop, and of those that go round it once.
    way_in: list[int]
    loop: list[int]
    #: What should have come true and never does, in a system that is meant to run for ever.
    goal: str | None = None


class Livelocks:
    def __init__(self, graph: Graph, lane_of: Callable[[int], Hashable]) -> None:
        self._graph = graph
        self._lane_of = lane_of

    def nearest(self, among: Callable[[int], bool] | None = None) -> Livelock | None:
        """The one with the shortest way in, of those that stay among some states."""
        graph = self._graph
        fair = (each for each in graph.components(among) if graph.is_loop(each) and self._is_fair(each))
        if (component := min(fair, key=min, default=None)) is None:
            return None
        entry = min(component)
        return Livelock(graph.path_to(entry), [graph.labels[edge] for edge in self._fair_loop(entry, set(component))])

    def _lane(self, edge: int) -> Hashable:
        return self._lane_of(self._graph.labels[edge])

    def _offered(self, state: int) -> set[Hashable]:
        return set(map(self._lane, self._graph.edges(state)))

    def _is_fair(self, component: Sequence[int]) -> bool:
        graph = self._graph
        inside = set(component)
        starved = self._offered(component[0])
        for state in component:
            starved &= self._offered(state)
            starved -= {self._lane(edge) for edge in graph.edges(state) if graph.targets[edge] in inside}
            if not starved:
                return True
        return False

    def _fair_loop(self, entry: int, inside: set[int]) -> list[int]:
        """Go to the nearest step that serves a lane which still waits, until none does, and then back."""
        graph = self._graph
        waiting = self._offered(entry)
        state = entry

        def served(edge: int) -> set[Hashable]:
            return waiting - (self._offered(graph.targets[edge]) - {self._lane(edge)})

        loop: list[int] = []
        while waiting:
            loop += graph.walk(state, inside, lambda edge: bool(served(edge)))
            waiting -= served(loop[-1])
            state = graph.targets[loop[-1]]
        return loop if state == entry else loop + graph.walk(state, inside, lambda edge: graph.targets[edge] == entry)
