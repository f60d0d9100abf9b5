"""The double spend. You are the board, and keep the purse.

Around you: the player sends you a Buy for each cat that it wants, and some may be alike.
The shop takes Place for each cat that is bought, and Pay for its price.

The laws: the purse is never overspent, and each cat is paid for. Taking the purchases
in their order, each cat that the purse still covers is placed.
"""

from frenzy_actors import Actor, Address, Message


class Buy(Message):
    cat: str
    price: int


class Place(Message):
    cat: str


class Pay(Message):
    price: int


class Bill(Message):
    price: int


class Board(Actor[Message]):
    def __init__(self, purse: int) -> None:
        self.purse = purse

    def receive(self, message: Message) -> None:
        if isinstance(message, Buy):
            if self.purse >= message.price:
                self.send(Address("shop"), Place(message.cat))
                self.send(self.address, Bill(message.price))
        elif isinstance(message, Bill):
            # The purse was full enough just now.
            self.purse -= message.price
            self.send(Address("shop"), Pay(message.price))
