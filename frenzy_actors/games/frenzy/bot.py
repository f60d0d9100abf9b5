"""Frenzy's built-in player."""

from collections.abc import Sequence

from ...actors.messages import Message
from ..kit.board import PLAYER, Cell, Restart
from ..kit.bot import Bot
from .messages import FrenzySnapshot, Move
from .rules import BOT_SECONDS, STEPS, distance, neighbour


class FrenzyBot(Bot[FrenzySnapshot]):
    """Heads for the nearest enemy, and keeps off the cells that enemies are about to step on."""

    reaction_seconds = BOT_SECONDS

    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size

    def choose(self, snapshot: FrenzySnapshot) -> Sequence[Message]:
        size = self._size
        here = next(piece.cell for piece in snapshot.pieces if piece.name == PLAYER)
        prey = self.prey(snapshot)
        if not prey:
            return []
        threatened = {neighbour(piece.cell, piece.next, size) for piece in snapshot.pieces if piece.next}

        def cost(cell: Cell) -> tuple[bool, int, float]:
            return cell in threatened, min(distance(cell, each, size) for each in prey), self.random.random()

        return [Move(min(STEPS, key=lambda step: cost(neighbour(here, step, size))))]

    def prey(self, snapshot: FrenzySnapshot) -> list[Cell]:
        return [piece.cell for piece in snapshot.pieces if piece.name != PLAYER]

    def go_on(self, snapshot: FrenzySnapshot) -> Message:
        return Restart()
