"""The sandwich. You are the chef.

Around you: a guest sends you an Order. The plate answers each layer with Laid. Only the
mouse can get at the cheese: send it Fetch, and it puts the cheese on the plate.

The laws: the bread goes under the cheese, and the guest gets one of each.
"""

from frenzy_actors import Actor, Address, Message


class Order(Message): ...


class Bread(Message): ...


class Fetch(Message): ...


class Laid(Message): ...


class Chef(Actor[Message]):
    def receive(self, message: Message) -> None:
        if isinstance(message, Order):
            self.send(Address("plate"), Bread())
            # The bread left first, so it lands first.
            self.send(Address("mouse"), Fetch())
