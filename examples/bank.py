"""A lost update: two tellers move money from Ann to Bob, each by reading a balance and writing it back."""

from collections.abc import Mapping
from typing import Any

from frenzy_actors import Actor, Address, Event, Laws, Message, System


class Read(Message): ...


class Balance(Message):
    amount: int


class Written(Event):
    account: str
    amount: int


class Account(Actor[Read | Balance]):
    amount = 100

    def receive(self, message: Read | Balance) -> None:
        if isinstance(message, Read):
            self.reply(Balance(self.amount))
        else:
            self.amount = message.amount
            self.announce(Written(self.name, self.amount))


class Teller(Actor[Balance]):
    def on_start(self) -> None:
        moment = self.random.uniform(0, 0.2)
        for account in ("ann", "bob"):
            self.send_later(moment, Address(account), Read())

    def receive(self, message: Balance) -> None:
        self.reply(Balance(message.amount + (10 if self.sender == "bob" else -10)))  # it may be stale


class MoneyIsKept(Laws):
    def __init__(self) -> None:
        self.balances = {"ann": 100, "bob": 100}

    def see(self, event: Event) -> None:
        if isinstance(event, Written):
            self.balances[event.account] = event.amount

    def finish(self, summary: Mapping[str, Any]) -> None:
        if sum(self.balances.values()) != 200:
            self.broken("money is kept", f"the accounts hold {self.balances}")


def actors() -> dict[str, Actor[Any]]:
    return {"ann": Account(), "bob": Account(), "teller-1": Teller(), "teller-2": Teller()}


system = System("bank", actors, laws=MoneyIsKept, events=[Written])
