"""Goes breadth first through a space, a level at a time, and keeps the graph of what it has seen."""

from array import array
from collections.abc import Callable
from functools import cache

from .graph import Graph
from .livelock import Livelock, Livelocks
from .space import CELL, FAILED, Space
from .tables import Numbering

#: Progress is reported after this many states.
_STRIDE = 256
#: The states in which a first actor has yet to start are not counted, and have a limit of at least this.
_ROOM_TO_START = 20_000
#: One large dict of states would need an int object for each, and twice its room whenever it grew. So states are
#: dealt out among this many dicts, whose values are the same few ints, and each has an array of its states' numbers.
_SHARDS = 509


class Explorer:
    def __init__(self, space: Space, max_states: int, *, forever: bool) -> None:
        self.space = space
        self.graph = Graph()
        #: How many states have been reached in which every first actor has started, and how many others.
        self.starting = int(space.worlds.values[space.first & CELL].unstarted > 0)
        self.states = 1 - self.starting
        #: Every state that is fewer steps than this from the first has been expanded.
        self.depth = 0
        self.is_full = False
        #: The labels of a shortest path that fails, once there is one.
        self.failing: list[int] | None = None
        self._max_states = max_states
        self._forever = forever
        self._shards = [(dict[int, int](), array("I")) for _ in range(_SHARDS)]
        self._places = list[int]()
        self._level = list[int]()
        self._add(space.first, 0)
        #: For each state, the number of the goals that are false in it.
        self._unmet, self._goals = array("I"), Numbering[tuple[str, ...]]()

    @property
    def done(self) -> bool:
        return not self._level or self.is_full or self.failing is not None

    def expand_level(self, ends_well: Callable[[int, int], bool], progress: Callable[[int], None]) -> None:
        """`ends_well` judges a state that has no steps, and gets its number too."""
        graph = self.graph
        shards = self._shards
        steps_from = self.space.steps
        add_target = graph.targets.append
        add_label = graph.labels.append
        level = self._level
        self._level = []
        keeps_goals = self._forever and self.space.has_goals
        for number, state in enumerate(level, graph.expanded):
            if not number % _STRIDE:
                progress(self.states)
            if not (steps := steps_from(state)) and not ends_well(state, number):
                self.failing = graph.path_to(number)
                return
            if self.failing is not None:  # only a run that ends at this depth could be shorter
                continue
            for label, following in steps:
                places, numbers = shards[following % _SHARDS]
                if (place := places.get(following)) is None:
                    if following == FAILED:
                        self.failing = [*graph.path_to(number), label]
                        break
                    if not self._has_room_for(following):
                        self.is_full = True
                        return
                    place = self._add(following, number)
                add_target(numbers[place])
                add_label(label)
            else:
                graph.bounds.append(len(graph.targets))
                if keeps_goals:
                    self._unmet.append(self._goals.number(self.space.goals_unmet(state)))
        self.depth += bool(self._level)

    def forget_states(self) -> None:
        """Once it is done only the graph is needed, and the walks over that can use the memory."""
        self._shards.clear()

    def livelock(self) -> Livelock | None:
        """The nearest, among the states that have been expanded."""
        loops = Livelocks(self.graph, cache(lambda label: self.space.step_of(label)[0].lane))
        if not self._forever:
            return loops.nearest()
        found = []
        for goal in dict.fromkeys(goal for goals in self._goals.values for goal in goals):
            is_unmet = [goal in goals for goals in self._goals.values]
            if livelock := loops.nearest(lambda state: is_unmet[self._unmet[state]]):  # noqa: B023
                found.append(livelock._replace(goal=goal))
        return min(found, key=lambda each: len(each.way_in), default=None)

    def _add(self, state: int, parent: int) -> int:
        """Returns its place in its shard."""
        places, numbers = self._shards[state % _SHARDS]
        if len(numbers) == len(self._places):
            self._places.append(len(numbers))
        place = places[state] = self._places[len(numbers)]
        numbers.append(len(self.graph.parents))
        self.graph.parents.append(parent)
        self._level.append(state)
        return place

    def _has_room_for(self, state: int) -> bool:
        if self.space.worlds.values[state & CELL].unstarted:
            if self.starting >= max(self._max_states, _ROOM_TO_START):
                return False
            self.starting += 1
        elif self.states >= self._max_states:
            return False
        else:
            self.states += 1
        return True
