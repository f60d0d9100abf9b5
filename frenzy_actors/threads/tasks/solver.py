"""Finds times for a run's readings of the clock that meet some constraints, within a limit on their hold-ups in all.

Times are whole nanoseconds, and reading 0 is the start of the run. A constraint bounds the difference of two readings,
so Bellman-Ford gives the earliest times. But those may not be the cheapest: a timer that is set later makes the idle
wait for it longer, and that is free. The cheapest come from the dual problem, a flow, by cancelling cycles. Whether a
reading is held up from the one before it or from the end of its wait is an either-or, for branch and bound.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from ...core.choice import Undecided

MOST_BRANCHES = 300


class Gap(NamedTuple):
    """Reading `later` comes at least so long after reading `earlier`."""

    later: int
    earlier: int
    least: int

    def slack(self, times: Sequence[int]) -> int:
        return times[self.later] - times[self.earlier] - self.least

    def reversed(self) -> "Gap":
        """With this too, there is no slack."""
        return Gap(self.earlier, self.later, -self.least)


#: All that a reading must wait for: the one before it, and after an idle wait the timer that ended that.
Floors = tuple[Gap, ...]


def hold_up(floors: Floors, times: Sequence[int]) -> int:
    return min(each.slack(times) for each in floors)


def solve(readings: Sequence[Floors], gaps: Collection[Gap], limit: float) -> list[int] | None:
    """A time for reading 0 and for each of these. None if there are no such times."""
    edges = {*gaps, *(each for floors in readings for each in floors)}
    size = len(readings) + 1
    branches = count(1)

    def is_cheap(times: list[int]) -> bool:
        return sum(hold_up(floors, times) for floors in readings) <= limit

    def branch(paid: list[Gap], open_: list[Floors]) -> list[int] | None:
        if next(branches) > MOST_BRANCHES:
            raise Undecided("its timers are too many to work out every order that they can take")
        times = _cheapest(size, edges, paid, limit)
        if times is None or is_cheap(times):
            return times
        worst = max(open_, key=lambda floors: hold_up(floors, times))
        rest = [floors for floors in open_ if floors is not worst]
        return next(filter(None, (branch([*paid, each], rest) for each in worst)), None)

    earliest, cycle = _earliest(size, edges)
    if cycle:
        return None
    if is_cheap(earliest):
        return earliest
    return branch([each[0] for each in readings if len(each) == 1], [each for each in readings if len(each) > 1])


def _cheapest(size: int, edges: set[Gap], paid: Sequence[Gap], limit: float) -> list[int] | None:
    """The times that give the `paid` gaps the least slack in all, unless that is past the limit."""
    flow = Counter(paid)
    cost = 0
    while cost <= limit:
        times, cycle = _earliest(size, edges | {each.reversed() for each, amount in flow.items() if amount})
        if not cycle:
            return times
        for each in cycle:
            cost += each.least
            if each in edges:
                flow[each] += 1
            else:
                flow[each.reversed()] -= 1
    return None


def _earliest(size: int, gaps: set[Gap]) -> tuple[list[int], list[Gap]]:
    """The earliest times, or else a cycle of gaps that no times can meet."""
    forward = sorted(each for each in gaps if each.later > each.earlier)
    backward = sorted((each for each in gaps if each.later <= each.earlier), reverse=True)
    times = [0] * size
    set_by: dict[int, Gap] = {}
    while True:
        moved = None
        for gap in (*forward, *backward):
            later, earlier, least = gap
            if times[earlier] + least > times[later]:
                times[later] = times[earlier] + least
                set_by[later] = gap
                moved = later
        if moved is None:
            return [each - times[0] for each in times], []
        path: dict[int, Gap] = {}
        while moved in set_by and moved not in path:
            path[moved] = set_by[moved]
            moved = set_by[moved].earlier
        if moved in path:
            return times, list(path.values())[list(path).index(moved) :]
