from collections.abc import Iterator

from frenzy_actors import Actor, Address, Message
from frenzy_actors.lab import Cast, Exercise, Objected, Puzzle, Sender, Witness

from .starters.sandwich import Bread, Chef, Fetch, Laid, Order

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


exercise = Exercise(
    kind="actors",
    scenarios={"one order": lunch},
)

puzzle = Puzzle(
    title="The sandwich",
    topic="Overtaking",
    story="You are the scheduler: no message arrives until you click it. The chef sends bread to the plate, and "
    "then sends the mouse for cheese. The bread has a head start. What could go wrong?",
    law="The bread goes under the cheese.",
    why="Mail keeps its order only from one sender to one receiver. The bread and the cheese had different "
    "senders, so the head start meant nothing.",
    fix="Wait for the plate to say that the bread is laid, and only then send for the cheese.",
)
