"""The player actor, which is the same in every game."""

from ...actors.actor import Actor
from ...actors.messages import Address
from .board import BOARD, Played


class Player(Actor[Played]):
    """The controller: all input passes through here, so it reaches the board in one order."""

    def __init__(self) -> None:
        super().__init__()
        self._board: Address[Played] = Address(BOARD)

    def receive(self, message: Played) -> None:
        self.send(self._board, message)
