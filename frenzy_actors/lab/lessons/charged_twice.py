from collections.abc import Iterator
from functools import partial
from itertools import permutations

from frenzy_actors import Address, Message
from frenzy_actors.lab import Cast, Exercise, Objected, Puzzle, Witness, every

from .starters.charged_twice import Bank, Charge, Debit, Paid

LAW = "each order is charged once"


class Timeout(Message): ...


class Shop(Witness):
    def __init__(self, charges: list[Charge], timeout: float | None, repeats: int) -> None:
        self.__timeout, self.__repeats = timeout, repeats
        self.unpaid = charges

    def on_start(self) -> None:
        for charge in self.unpaid:
            self.send(Address("bank"), charge)
        if self.__timeout is not None:
            for repeat in range(1, self.__repeats + 1):
                self.send_later(repeat * self.__timeout, self.address, Timeout())

    def receive(self, message: Message) -> None:
        if isinstance(message, Paid):
            self.unpaid = [c for c in self.unpaid if c.order != message.order]
        elif isinstance(message, Timeout):
            for charge in self.unpaid:  # it must have been lost
                self.send(Address("bank"), charge)

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        for charge in self.unpaid:
            yield Objected("the shop hears that it is paid", f"{self.name} never heard of order {charge.order}")


class Card(Witness):
    def __init__(self, prices: dict[int, int]) -> None:
        self.__prices = prices
        self.charged: dict[int, int] = {}

    def receive(self, message: Message) -> None:
        if isinstance(message, Debit):
            order = message.order
            if order in self.charged:
                self.law_broken(LAW, f"order {order} was charged again")
            self.charged[order] = self.charged.get(order, 0) + message.price

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        if self.charged != self.__prices:
            yield Objected(LAW, f"by order, the card was charged {self.charged}, and owed {self.__prices}")


def town(*shops: tuple[dict[int, int], float | None], repeats: int = 1) -> Cast:
    cast = {
        f"shop-{number}": Shop([Charge(*order) for order in orders.items()], timeout, repeats)
        for number, (orders, timeout) in enumerate(shops, 1)
    }
    return {**cast, "bank": Bank(), "card": Card({order: each[order] for each, _ in shops for order in each})}


def street(shops: int, numbers: tuple[int, ...]) -> Cast:
    """The orders go to the shops by turns."""
    return town(*((dict.fromkeys(numbers[shop::shops], 10), 5) for shop in range(shops)))


exercise = Exercise(
    kind="actors",
    scenarios={
        "one order": partial(town, ({1: 30}, 5)),
        "two orders of one price, and a long timeout": partial(town, ({8: 12, 7: 12}, 86_400)),
        "two shops": partial(town, ({4: 9}, 5), ({2: 15}, None)),
        "three orders, one of them number 0": partial(town, ({3: 5, 0: 6, 1003: 5}, 5)),
        "one order, repeated twice": partial(town, ({6: 20}, 5), repeats=2),
    },
    large={
        "two orders, repeated twelve times": partial(town, ({1: 3, 2: 3}, 5), repeats=12),
        "three shops": partial(town, ({9: 4, 1: 4}, 5), ({5: 7, 2: 1}, 60), ({10**9: 3}, 1)),
        "130 orders": partial(town, ({order * 37 % 131: 1 + order % 9 for order in range(130)}, 5)),
    },
    variants=every(street, shops=(1, 2, 3), numbers=permutations((1, 2, 3))),
)

puzzle = Puzzle(
    title="Charged twice",
    topic="Timeout and retry",
    story="A shop asks the bank to charge a card for one order. A timer is just another envelope, and no "
    "message is lost. Make the customer pay double.",
    law="Each order is charged once.",
    why="A timeout says that no answer has come, not that nothing has happened. The first request was only late, "
    "and the bank obeyed both.",
    fix="Make a repeat harmless: the bank remembers each order's number, and charges it only the first time.",
)
