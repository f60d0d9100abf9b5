from collections.abc import Iterator

from ...actors.actor import Actor, Cast
from ...actors.messages import Address, Message
from ..starters.sandwich import Bread, Chef, Fetch, Laid, Order
from ..witness import Objected, Sender, Witness

LAW = "the bread goes under the cheese"


class Cheese(Message): ...


class Mouse(Actor[Message]):
    def receive(self, message: Message) -> None:
        if isinstance(message, Fetch):
            self.send(Address("plate"), Cheese())


class Plate(Witness):
    def __init__(self) -> None:
        self.layers: list[str] = []

    def receive(self, message: Message) -> None:
        if isinstance(message, Bread):
            self.layers.append("bread")
            self.reply(Laid())
        elif isinstance(message, Cheese):
            if not self.layers:
                self.law_broken(LAW, "the plate was bare")
            self.layers.append("cheese")
            self.reply(Laid())

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        if self.layers != ["bread", "cheese"]:
            yield Objected("the guest gets one of each", f"the plate holds {' and '.join(self.layers) or 'nothing'}")


def lunch() -> Cast:
    return {"guest": Sender(("chef", Order())), "chef": Chef(), "mouse": Mouse(), "plate": Plate()}


SCENARIOS = {"one order": lunch}
