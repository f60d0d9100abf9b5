from typing import Any

from ....actors.actor import Cast
from ....actors.messages import Address, Message
from ...kit.board import BOARD, SPAWNER, Cell
from ..board import FrenzyBoard
from ..classic import ClassicBoard
from ..game import Frenzy
from ..spawner import Spawner


class Fetch(Message):
    cell: Cell


class Land(Message):
    cell: Cell


class FetchingSpawner(Spawner):
    def receive(self, message: Any) -> None:
        if isinstance(message, Fetch):
            self.reply(Land(message.cell))
        else:
            super().receive(message)


class DelegatingBoard(ClassicBoard):
    def _click(self, cell: Cell) -> None:
        if self._objection_to_click(cell) is None:
            self.send(Address(SPAWNER), Fetch(cell))

    def play(self, message: Any) -> None:
        if not isinstance(message, Land):
            super().play(message)
        elif not (self.paused and message.cell in self._grid.occupants):
            # Wrong: the game was not over at the click, so surely it is not over now.
            self._add_enemy(message.cell, "click")


class LateSpawn(Frenzy):
    bug = "late-spawn"
    flaw = "An enemy lands after the game is over."

    def cast(self) -> Cast:
        return {**super().cast(), SPAWNER: FetchingSpawner(Address(BOARD))}

    def board(self) -> FrenzyBoard:
        return super().board() if self.options.rush else DelegatingBoard(self.options)  # Rush has no clicks
