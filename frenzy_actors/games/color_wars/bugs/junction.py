from typing import Any, cast

from ....actors.actor import Cast
from ...kit.board import BOARD
from ..board import ColorWarsBoard
from ..game import ColorWars
from ..messages import Claim
from ..rules import Colour


class HastyBoard(ColorWarsBoard):
    def play(self, message: Any) -> None:
        if isinstance(message, Claim):
            # Wrong: the colours were asked in the order of the tie rule, so surely they answer in it.
            self._grant(cast(Colour, self.sender), message.cells)
        super().play(message)


class Junction(ColorWars):
    bug = "junction"
    flaw = "A contested cell goes to whoever asks first."

    def cast(self) -> Cast:
        return {**super().cast(), BOARD: HastyBoard(self.options)}
