from collections.abc import Iterator
from functools import partial

from frenzy_actors import Address, Message
from frenzy_actors.lab import Cast, Exercise, Objected, Puzzle, Sender, Witness, every

from .starters.start_order import Order, Ready, Waiter

LAW = "nothing is cooked on a cold stove"


class Hot(Message): ...


class Cook(Witness):
    def __init__(self, dishes: tuple[str, ...]) -> None:
        self.__dishes = dishes
        self.stove = "cold"
        self.cooked: list[str] = []

    def on_start(self) -> None:
        self.send_later(2, self.address, Hot())

    def receive(self, message: Message) -> None:
        if isinstance(message, Hot):
            self.stove = "hot"
            self.send(Address("waiter"), Ready())
        elif isinstance(message, Order):
            if self.stove == "cold":
                self.law_broken(LAW, f"{message.dish} went out raw")
            self.cooked.append(message.dish)

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        if sorted(self.cooked) != sorted(self.__dishes):
            yield Objected("each order is cooked once", f"of {list(self.__dishes)}, the cook made {self.cooked}")


def cafe(*dishes: str) -> Cast:
    guests = {f"guest-{number}": Sender(("waiter", Order(dish))) for number, dish in enumerate(dishes, 1)}
    return {"cook": Cook(dishes), "waiter": Waiter(), **guests}


def morning(guests: int, dishes: str) -> Cast:
    step = {"alike": 0, "rising": 1, "falling": -1}[dishes]
    return cafe(*(f"dish-{5 + step * each}" for each in range(guests)))


exercise = Exercise(
    kind="actors",
    scenarios={
        "one guest": partial(cafe, "soup"),
        "two guests": partial(cafe, "fish", "pie"),
        "two guests who order the same": partial(cafe, "stew", "stew"),
        "three guests": partial(cafe, "pie", "soup", "pie"),
    },
    large={f"{count} guests": partial(cafe, *(f"dish-{each % 7}" for each in range(count))) for count in (5, 24)},
    variants=every(morning, guests=(2, 3, 4), dishes=("alike", "rising", "falling")),
)

puzzle = Puzzle(
    title="Opening time",
    topic="Start order",
    story="The cook is started first, and lights the stove. The guest is started last, and orders soup. On the "
    "programmer's laptop the stove has been hot in time, every time.",
    law="Nothing is cooked on a cold stove.",
    why="To be started first is not to be ready first. Each actor gets going when its thread does, and the waiter "
    "passed the order on without knowing.",
    fix="Hold the orders until the cook says Ready. A longer wait only makes the race rarer.",
    started=False,
)
