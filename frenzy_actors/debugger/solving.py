"""The shortest win from a position, by a breadth-first search of the moves on offer."""

from collections import deque

from ..core.choice import Choice
from .driver import Driver, Moves


def shortest_win(driver: Driver, made: Moves = ()) -> list[Choice] | None:
    """The fewest further moves that win, or None if no order wins. Every puzzle has only so many positions."""
    with driver.searching():
        start = driver.position(made)
        if start.won:
            return []
        queue = deque([(list(made), start)])
        seen = {start.key}
        while queue:
            moves, position = queue.popleft()
            for move in position.moves:
                after = driver.position([*moves, move])
                if after.won:
                    return [*moves, move][len(made) :]
                if after.key not in seen:
                    seen.add(after.key)
                    queue.append(([*moves, move], after))
    return None
