"""How enemies walk. A route always knows its next step, so that the board can show it."""

from abc import ABC, abstractmethod
from random import Random

from ..kit.board import Cell
from .rules import STEPS, Direction, Motion, distance, neighbour, offset

_CLOCKWISE = tuple(STEPS)
#: A dodger runs from a player who is this close.
_DODGE_STEPS = 3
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
        self.next = horizontal
        self._other = vertical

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


class Runner(Route):
    """Straight on."""

    def __init__(self, first: Direction) -> None:
        self.next = first

    def advance(self, player: Cell | None) -> None:
        pass


class Watcher(Route):
    """Steers by where it last saw the player, and otherwise goes straight on."""

    def __init__(self, first: Direction, size: int, cell: Cell, player: Cell | None) -> None:
        self.next = first
        self._size = size
        self._cell = cell
        self._player = player
        self._aim()

    @abstractmethod
    def steer(self, player: Cell) -> Direction:
        """The next step, for a player who is on another cell."""

    def advance(self, player: Cell | None) -> None:
        self._cell = neighbour(self._cell, self.next, self._size)
        self._player = player or self._player
        self._aim()

    def _aim(self) -> None:
        if self._player is not None and self._player != self._cell:
            self.next = self.steer(self._player)


class Hunter(Watcher):
    """Toward the player."""

    def steer(self, player: Cell) -> Direction:
        across = offset(self._cell[0], player[0], self._size)
        down = offset(self._cell[1], player[1], self._size)
        return _HORIZONTAL[across > 0] if abs(across) >= abs(down) else _VERTICAL[down > 0]


class Charger(Hunter):
    """Turns on a player who is in its row or its column."""

    def steer(self, player: Cell) -> Direction:
        return super().steer(player) if player[0] == self._cell[0] or player[1] == self._cell[1] else self.next


class Dodger(Watcher):
    """Away from a player who is near."""

    def steer(self, player: Cell) -> Direction:
        size = self._size
        here = self._cell
        if distance(here, player, size) > _DODGE_STEPS:
            return self.next
        return max(
            _CLOCKWISE, key=lambda step: (distance(neighbour(here, step, size), player, size), step != self.next)
        )


_WATCHERS: dict[Motion, type[Watcher]] = {"hunter": Hunter, "charger": Charger, "dodger": Dodger}


def draw_route(motion: Motion, random: Random, size: int, cell: Cell, player: Cell | None) -> Route:
    if motion == "stairs":
        return Stairs(random.choice(_HORIZONTAL), random.choice(_VERTICAL))
    first = random.choice(_CLOCKWISE)
    if motion in _WATCHERS:
        return _WATCHERS[motion](first, size, cell, player)
    return Spiral(first, size) if motion == "spiral" else Runner(first)
