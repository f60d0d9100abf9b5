from collections.abc import Iterator
from functools import partial

from frenzy_actors.lab import Cast, Exercise, Objected, Puzzle, Sender, Witness, every

from .starters.lost_update import Account, Deposit, Teller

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


def deposits() -> Iterator[tuple[tuple[str, int], ...]]:
    """The ways to send three or four, with no more than two to one teller."""
    for ann, bob in (((1, 2), (4,)), ((8,), (3, 3)), ((1, 20), (300, 4000)), ((5, 5), (5, 5))):
        yield (*(("ann", each) for each in ann), *(("bob", each) for each in bob))


def day(ann: tuple[int, ...], bob: tuple[int, ...]) -> Cast:
    return bank(10, *(("ann", each) for each in ann), *(("bob", each) for each in bob))


AMOUNTS = ((), (1,), (2,), (2, 1))


exercise = Exercise(
    kind="actors",
    scenarios={
        "a deposit at each teller": partial(bank, 100, ("ann", 10), ("bob", 20)),
        "two like deposits at one teller": partial(bank, 3, ("bob", 7), ("bob", 7)),
        "two like deposits at two tellers": partial(bank, 40, ("ann", 5), ("bob", 5)),
        "two deposits at ann and one at bob": partial(bank, 0, ("ann", 1), ("ann", 2), ("bob", 4)),
    },
    large={
        " and ".join(f"{amount} at {teller}" for teller, amount in each): partial(bank, 50, *each)
        for each in deposits()
    },
    variants=every(day, ann=AMOUNTS, bob=AMOUNTS),
)

puzzle = Puzzle(
    title="Two tellers",
    topic="Lost update",
    story="Ann pays in 10 and Bob pays in 20. The auditor looks once all the mail is delivered. Make some money"
    " vanish.",
    law="Every deposit counts.",
    why="Both tellers read 100 before either wrote, so the second write wiped out the first. The account takes "
    "one message at a time, but a read and a write are two.",
    fix="Send the change, not the result: one Add message, which the account applies in one handler.",
)
