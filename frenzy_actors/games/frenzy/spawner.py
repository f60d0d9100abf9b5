"""The spawner asks for enemies. Only the board can place one."""

from typing import assert_never

from ...actors.actor import Actor
from ...actors.messages import Address
from .messages import Summon, Turn, Vacancy


class Spawner(Actor[Turn | Vacancy]):
    def __init__(self, board: Address[Summon]) -> None:
        super().__init__()
        self._board = board

    def receive(self, message: Turn | Vacancy) -> None:
        match message:
            case Turn():
                self.send(self._board, Summon("timer"))
            case Vacancy():
                self.send(self._board, Summon("refill"))
            case _:
                assert_never(message)
