"""Small systems whose size the benchmark can turn up."""

from typing import Any

from frenzy_actors import Actor, Address, Event, Laws, Message, System

RECEIVER: Address["Note"] = Address("receiver")


class Note(Message):
    number: int


class Got(Event):
    number: int


class Receiver(Actor[Note]):
    def receive(self, message: Note) -> None:
        self.announce(Got(message.number))


class Sender(Receiver):
    def __init__(self, numbers: range, *, timers: bool = False) -> None:
        super().__init__()
        self._numbers, self._timers = numbers, timers

    def on_start(self) -> None:
        for number in self._numbers:
            if self._timers:
                self.send_later(number / 1000, RECEIVER, Note(number))
            else:
                self.send(RECEIVER, Note(number))


class ZeroIsNeverLast(Laws):
    last = -1

    def see(self, event: Event) -> None:
        assert isinstance(event, Got)
        self.last = event.number

    def finish(self, summary: Any) -> None:
        assert self.last != 0


def fan_in(senders: int, laws: type[Laws] = Laws) -> System:
    def actors() -> dict[str, Actor[Any]]:
        return {"receiver": Receiver(), **{f"sender-{n}": Sender(range(n, n + 1)) for n in range(senders)}}

    return System("fan-in", actors, laws=laws, events=[Got])


def stream(messages: int, *, timers: bool = False, laws: type[Laws] = Laws) -> System:
    """One sender of many messages, and one of a single message."""

    def actors() -> dict[str, Actor[Any]]:
        return {"receiver": Receiver(), "one": Sender(range(1)), "many": Sender(range(1, messages), timers=timers)}

    return System("stream", actors, laws=laws, events=[Got])
