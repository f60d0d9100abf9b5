"""How enemies walk. A route always knows its next step, so that the board can show it."""

from abc import ABC, abstractmethod
from random import Random

from ..board import Cell
from .rules import STEPS, Direction, Motion, neighbour, offset

_CLOCKWISE = tuple(STEPS)
_HORIZONTAL: tuple[Direction, ...] = ("left", "right")
_VERTICAL: tuple[Direction, ...] = ("up", "down")


class Route(ABC):
    next: Direction

    @abstractmethod
    def advance(self, player: Cell | None) -> None:
        """Take the step in `next`, and choose the one after it."""


class Stairs(Route):
    """Along one diagonal: horizontal, vertical, horizontal, and so on."""

    def __init__(self, horizontal: Direction, vertical: Direction) -> None:
        self.next, self._other = horizontal, vertical

    def advance(self, player: Cell | None) -> None:
        self.next, self._other = self._other, self.next


class Spiral(Route):
    """Clockwise, with legs of 1, 1, 2, 2, 3 and so on, from 1 again when a leg would span the board."""

    def __init__(self, first: Direction, size: int) -> None:
        self.next = first
        self._size = size
        self._legs = 0
        self._steps = 0

    def advance(self, player: Cell | None) -> None:
        self._steps += 1
        if self._steps > self._legs // 2:
            self._steps = 0
            self._legs = (self._legs + 1) % (2 * (self._size - 1))
            self.next = _CLOCKWISE[(_CLOCKWISE.index(self.next) + 1) % 4]


class Hunter(Route):
    """Toward where it last saw the player, and straight on once it is there."""

    def __init__(self, first: Direction, size: int, cell: Cell, player: Cell | None) -> None:
        self.next = first
        self._size = size
        self._cell = cell
        self._quarry = player
        self._aim()

    def advance(self, player: Cell | None) -> None:
        self._cell = neighbour(self._cell, self.next, self._size)
        self._quarry = player or self._quarry
        self._aim()

    def _aim(self) -> None:
        if self._quarry is None or self._quarry == self._cell:
            return
        across = offset(self._cell[0], self._quarry[0], self._size)
        down = offset(self._cell[1], self._quarry[1], self._size)
        self.next = _HORIZONTAL[across > 0] if abs(across) >= abs(down) else _VERTICAL[down > 0]


def draw_route(motion: Motion, random: Random, size: int, cell: Cell, player: Cell | None) -> Route:
    if motion == "stairs":
        return Stairs(random.choice(_HORIZONTAL), random.choice(_VERTICAL))
    first = random.choice(_CLOCKWISE)
    return Spiral(first, size) if motion == "spiral" else Hunter(first, size, cell, player)
