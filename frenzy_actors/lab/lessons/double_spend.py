from collections.abc import Iterator
from functools import partial
from itertools import permutations

from frenzy_actors import Message
from frenzy_actors.lab import Cast, Exercise, Objected, Sender, Witness, every

from .starters.double_spend import Board, Buy, Pay, Place


class Shop(Witness):
    def __init__(self, purse: int, prices: dict[str, int], covered: list[str]) -> None:
        self.__purse, self.__prices, self.__covered = purse, prices, covered
        self.placed: list[str] = []
        self.owed = self.paid = 0

    def receive(self, message: Message) -> None:
        if isinstance(message, Pay):
            self.paid += message.price
        elif isinstance(message, Place):
            self.placed.append(message.cat)
            self.owed += self.__prices.get(message.cat, 0)
            if self.owed > self.__purse:
                self.law_broken(
                    "the purse is never overspent", f"cats for {self.owed} came of a purse of {self.__purse}"
                )

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        if sorted(self.placed) != sorted(self.__covered):
            yield Objected("each cat that the purse covers is placed", f"{self.placed} came, not {self.__covered}")
        if self.paid != self.owed:
            yield Objected("each cat is paid for", f"the cats cost {self.owed}, and {self.paid} was paid")


def spree(purse: int, prices: dict[str, int], covered: list[str], times: int = 1) -> Cast:
    player = Sender(*(("board", Buy(cat, price)) for cat, price in [*prices.items()] * times))
    return {"player": player, "board": Board(purse), "shop": Shop(purse, prices, covered)}


def prices(purse: int, *costs: int) -> Cast:
    named, covered, left = {f"cat-{number}": cost for number, cost in enumerate(costs, 1)}, [], purse
    for cat, cost in named.items():
        if cost <= left:
            covered.append(cat)
            left -= cost
    return spree(purse, named, covered)


def basket(purse: int, costs: tuple[int, ...]) -> Cast:
    return prices(purse, *costs)


exercise = Exercise(
    kind="actors",
    scenarios={
        "enough for one cat": partial(spree, 100, {"yarn": 100, "chef": 50}, ["yarn"]),
        "enough for the first and the last": partial(
            spree, 150, {"yarn": 100, "ice": 150, "chef": 50}, ["yarn", "chef"]
        ),
        "enough for any two of three": partial(prices, 100, 50, 30, 40),
        "three of one price": partial(prices, 80, 40, 40, 40),
        "too little for the first": partial(prices, 20, 30, 20),
        "one kind of cat, three times": partial(spree, 100, {"yarn": 40}, ["yarn", "yarn"], 3),
    },
    large={
        f"a purse of {purse} and {count} cats": partial(prices, purse, *(10 + each * 30 % 70 for each in range(count)))
        for purse, count in ((0, 2), (130, 5), (1000, 6), (700, 24))
    },
    variants=every(basket, purse=(30, 50, 60), costs=permutations((10, 20, 30))),
)
