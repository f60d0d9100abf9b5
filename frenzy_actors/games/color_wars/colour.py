"""A colour: one actor, which owns its front and claims the cells beyond it."""

from typing import assert_never

from ...actors.actor import Actor
from ..kit.board import Cell
from .messages import Claim, Grow, Plant
from .rules import line_cells, neighbours


class Front(Actor[Plant | Grow]):
    """Knows the lines and its own cells. Only the board knows what the rivals have."""

    def __init__(self) -> None:
        super().__init__()
        self._unclaimed: set[Cell] = set()

    def receive(self, message: Plant | Grow) -> None:
        match message:
            case Plant():
                self._unclaimed = set(line_cells(message.rows))
            case Grow():
                self._unclaimed.difference_update(message.given)
                beyond = sorted({cell for own in message.given for cell in neighbours(own)} & self._unclaimed)
                self._unclaimed.difference_update(beyond)
                self.reply(Claim(tuple(beyond)))
            case _:
                assert_never(message)
