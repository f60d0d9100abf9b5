"""The actors that judge an exercise, and the laws that pass on what they say.

A witness keeps its own record of what reached it. The only event that the laws heed is an objection,
so whatever else a student's actors announce, it cannot make a run pass.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from ..actors.actor import Actor, Cast
from ..actors.laws import Laws
from ..actors.messages import Address, Event, Message


class Objected(Event):
    law: str
    text: str

    def __str__(self) -> str:
        return f"objected that {self.text}"


class Witness(Actor[Message]):
    def law_broken(self, law: str, text: str) -> None:
        self.announce(Objected(law, text))

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        """What is wrong, once nothing is left to deliver."""
        return iter(())


class Objections(Laws):
    def see(self, event: Event) -> None:
        if isinstance(event, Objected):
            self.broken(event.law, event.text)

    def finish(self, summary: Mapping[str, Any]) -> None:
        for law, text in summary.get("left_undone", ()):
            self.broken(law, text)


class Sender(Actor[Message]):
    """Sends its messages as it starts."""

    def __init__(self, *mail: tuple[str, Message]) -> None:
        self.__mail = mail

    def on_start(self) -> None:
        for name, message in self.__mail:
            self.send(Address(name), message)

    def receive(self, message: Message) -> None:
        pass
