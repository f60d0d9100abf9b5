from typing import Any, cast

from ...games.board import BOARD
from ...games.color_wars.board import ColorWarsBoard
from ...games.color_wars.game import ColorWars
from ...games.color_wars.messages import Claim
from ...games.color_wars.rules import Colour
from ...runtime.actor import Cast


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
