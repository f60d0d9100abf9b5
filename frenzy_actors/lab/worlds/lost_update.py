from collections.abc import Iterator
from functools import partial

from ...actors.actor import Cast
from ..starters.lost_update import Account, Deposit, Teller
from ..witness import Objected, Sender, Witness

LAW = "every deposit counts"


class Customer(Sender, Witness):
    def __init__(self, balance: int, deposits: tuple[tuple[str, int], ...]) -> None:
        super().__init__(*((teller, Deposit(amount)) for teller, amount in deposits))
        self.expected = balance + sum(amount for _, amount in deposits)

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        balance = getattr(cast["account"], "balance", None)
        if not isinstance(balance, int | float):
            yield Objected(LAW, "the auditor found no number in the account's `balance`")
        elif balance != self.expected:
            yield Objected(LAW, f"the account holds {balance}, and should hold {self.expected}")


def bank(balance: int, *deposits: tuple[str, int]) -> Cast:
    return {"customer": Customer(balance, deposits), "ann": Teller(), "bob": Teller(), "account": Account(balance)}


SCENARIOS = {
    "a deposit at each teller": partial(bank, 100, ("ann", 10), ("bob", 20)),
    "two like deposits at one teller": partial(bank, 3, ("bob", 7), ("bob", 7)),
    "two like deposits at two tellers": partial(bank, 40, ("ann", 5), ("bob", 5)),
}
