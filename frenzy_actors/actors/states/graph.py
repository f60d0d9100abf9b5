"""The states that have been reached and the steps between them, in flat arrays, with the walks over them."""

from array import array
from collections import deque
from collections.abc import Callable, Container, Iterator, Sequence


class Graph:
    """States are numbered as they are reached, and expanded in that order. Edges are numbered as they are added."""

    def __init__(self) -> None:
        #: For each edge, the state that it leads to and its step's label.
        self.targets, self.labels = array("I"), array("I")
        #: The edges of state n are those from `bounds[n]` up to `bounds[n + 1]`.
        self.bounds = array("I", [0])
        #: For each state, the state from which it was first reached.
        self.parents = array("I")

    @property
    def expanded(self) -> int:
        return len(self.bounds) - 1

    def edges(self, state: int) -> range:
        return range(self.bounds[state], self.bounds[state + 1])

    def label_into(self, state: int) -> int:
        """Of the step by which it was first reached."""
        return self.labels[self.targets.index(state, self.bounds[self.parents[state]])]

    def path_to(self, state: int) -> list[int]:
        """The labels of a shortest path from the first state."""
        path = []
        while state:
            path.append(self.label_into(state))
            state = self.parents[state]
        return path[::-1]

    def components(self, among: Callable[[int], bool] | None = None) -> Iterator[Sequence[int]]:
        """The strongly connected components of the expanded states, each after all that it leads to (Tarjan)."""
        bounds = self.bounds
        targets = self.targets
        done = len(self.parents) + 1
        # A state's place on the stack, from 1, lowered to the least that it is known to reach; `done` once it is off.
        low = array("I", (0 if among is None or among(state) else done for state in range(self.expanded)))
        low.extend([done] * (len(self.parents) - self.expanded))
        stack: list[int] = []
        for root in range(self.expanded):
            if low[root]:
                continue
            stack.append(root)
            low[root] = 1
            walk = [(root, 1, iter(targets[bounds[root] : bounds[root + 1]]))]
            while walk:
                state, place, following = walk[-1]
                for target in following:
                    if not (reached := low[target]):
                        stack.append(target)
                        low[target] = len(stack)
                        walk.append((target, len(stack), iter(targets[bounds[target] : bounds[target + 1]])))
                        break
                    if reached < low[state]:
                        low[state] = reached
                else:
                    walk.pop()
                    if low[state] == place:
                        component = stack[place - 1 :]
                        del stack[place - 1 :]
                        for member in component:
                            low[member] = done
                        yield component
                    elif low[state] < low[walk[-1][0]]:
                        low[walk[-1][0]] = low[state]

    def is_loop(self, component: Sequence[int]) -> bool:
        state = component[0]
        return len(component) > 1 or state in self.targets[self.bounds[state] : self.bounds[state + 1]]

    def walk(self, start: int, inside: Container[int], wanted: Callable[[int], bool]) -> list[int]:
        """The fewest edges that stay inside, of which the last is wanted. There must be such a walk."""
        came_by: dict[int, tuple[int, int]] = {}
        queue = deque([start])
        while True:
            state = queue.popleft()
            for edge in self.edges(state):
                if (target := self.targets[edge]) not in inside:
                    continue
                if wanted(edge):
                    edges = [edge]
                    while state != start:
                        state, earlier = came_by[state]
                        edges.append(earlier)
                    return edges[::-1]
                if target not in came_by and target != start:
                    came_by[target] = state, edge
                    queue.append(target)

    def heaviest_path(self, weight: Callable[[int], float]) -> list[int] | None:
        """The labels of the path whose weights have the greatest sum. None if a loop leaves that without a limit."""
        ahead = array("d", bytes(8 * self.expanded))
        best = array("i", [-1]) * self.expanded
        for component in self.components():
            inside = set(component)
            most = -1.0
            chosen = -1
            for edge in (edge for state in component for edge in self.edges(state)):
                if self.targets[edge] in inside:
                    if weight(self.labels[edge]):
                        return None
                elif (total := weight(self.labels[edge]) + ahead[self.targets[edge]]) > most:
                    most = total
                    chosen = edge
            for state in component:  # a loop of no weight is skipped, so the path may have gaps
                ahead[state], best[state] = max(most, 0.0), chosen
        path = []
        state = 0
        while (edge := best[state]) >= 0:
            path.append(self.labels[edge])
            state = self.targets[edge]
        return path
