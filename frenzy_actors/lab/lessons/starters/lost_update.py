"""The lost update. You are the account and both tellers.

Around you: a customer sends each teller a Deposit or two. Once nothing is left to
deliver, an auditor looks at the account's `balance`.

The law: every deposit counts.
"""

from frenzy_actors import Actor, Address, Message


class Deposit(Message):
    amount: int


class Read(Message): ...


class Balance(Message):
    amount: int


class Write(Message):
    amount: int


class Account(Actor[Message]):
    def __init__(self, balance: int) -> None:
        self.balance = balance

    def receive(self, message: Message) -> None:
        if isinstance(message, Read):
            self.reply(Balance(self.balance))
        elif isinstance(message, Write):
            self.balance = message.amount


class Teller(Actor[Message]):
    def __init__(self) -> None:
        self.in_hand = 0

    def receive(self, message: Message) -> None:
        if isinstance(message, Deposit):
            self.in_hand += message.amount
            self.send(Address("account"), Read())
        elif isinstance(message, Balance):
            # The balance has only just been read.
            self.reply(Write(message.amount + self.in_hand))
            self.in_hand = 0
