from typing import Any

from ....actors.actor import Cast
from ....actors.messages import Address, Message
from ...kit.board import BOARD
from ..board import CatsBoard
from ..game import CatsVsMice


class Bill(Message):
    price: int


class BillingBoard(CatsBoard):
    def _charge(self, price: int) -> None:
        # Wrong: the purse was full enough just now, so surely it still is when the bill comes.
        self.send(Address(BOARD), Bill(price))

    def handle_input(self, message: Any) -> None:
        if not isinstance(message, Bill):
            super().handle_input(message)
        elif self._playing:
            self._floor.pay(message.price)
            self._publish()


class DoubleSpend(CatsVsMice):
    bug = "double-spend"
    flaw = "The board checks the purse, and pays later."

    def cast(self) -> Cast:
        return {**super().cast(), BOARD: BillingBoard(self.options)}
