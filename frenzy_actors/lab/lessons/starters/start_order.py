"""Opening time. You are the waiter.

Around you: each guest sends you an Order as it starts. The cook lights the stove as it
starts, and sends you Ready once that is hot. It cooks each Order that you pass on.

The laws: nothing is cooked on a cold stove, and each order is cooked once.
"""

from frenzy_actors import Actor, Address, Message


class Order(Message):
    dish: str


class Ready(Message): ...


class Waiter(Actor[Message]):
    def receive(self, message: Message) -> None:
        if isinstance(message, Order):
            # The cook is started first, so it is ready.
            self.send(Address("cook"), message)
