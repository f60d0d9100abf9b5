"""An enemy: one actor, one thread, one piece."""

from typing import assert_never

from ...actors.actor import Actor
from ...actors.messages import Address
from .messages import Eaten, Move, Turn
from .routes import Route


class Enemy(Actor[Turn | Eaten]):
    """Walks its route, a step each time the board gives it a turn."""

    __slots__ = ("_board", "_route")

    expendable = True

    def __init__(self, board: Address[Move], route: Route) -> None:
        super().__init__()
        self._board = board
        self._route = route

    def receive(self, message: Turn | Eaten) -> None:
        if isinstance(message, Turn):
            route = self._route
            step = route.next
            route.advance(message.player)
            self.send(self._board, Move(step, route.next))
        elif isinstance(message, Eaten):
            self.stop()
        else:
            assert_never(message)
