"""Charged twice. You are the bank.

Around you: a shop sends you a Charge, and sends it again whenever Paid is slow to come.
No two orders have the same number. The card takes each Debit that you send it.

The laws: each order is charged once, and its shop hears that it is paid.
"""

from frenzy_actors import Actor, Address, Message


class Charge(Message):
    order: int
    price: int


class Paid(Message):
    order: int


class Debit(Message):
    order: int
    price: int


class Bank(Actor[Message]):
    def receive(self, message: Message) -> None:
        if isinstance(message, Charge):
            # A shop asks only for what it is still owed.
            debit = Debit(message.order, message.price)
            self.send(Address("card"), debit)
            self.reply(Paid(message.order))
