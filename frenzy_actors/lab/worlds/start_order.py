from collections.abc import Iterator
from functools import partial

from ...actors.actor import Cast
from ...actors.messages import Address, Message
from ..starters.start_order import Order, Ready, Waiter
from ..witness import Objected, Sender, Witness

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


SCENARIOS = {
    "one guest": partial(cafe, "soup"),
    "two guests": partial(cafe, "fish", "pie"),
    "two guests who order the same": partial(cafe, "stew", "stew"),
}
