"""How an enemy of the swarm walks."""

from ...kit.board import Cell
from ..routes import Hunter, Route
from ..rules import neighbour


class Prowler(Hunter):
    """Keeps to its own walk, but hunts in each turn that tells it where the player is."""

    def __init__(self, walk: Route, size: int, cell: Cell) -> None:
        super().__init__(walk.next, size, cell, None)
        self._walk = walk

    def advance(self, player: Cell | None) -> None:
        self._cell = neighbour(self._cell, self.next, self._size)
        self._walk.advance(None)
        self.next = self._walk.next if player is None or player == self._cell else self.steer(player)
