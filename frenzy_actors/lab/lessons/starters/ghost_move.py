"""The ghost move. You are the board.

Around you: each mouse sends you a Move or two, and stops when it is told Eaten. The
cat sends you a Pounce on one of them. The screen draws what you Show and Hide.

The laws: an eaten mouse is hidden, told, and never shown again. Every move of the
other mouse is shown.
"""

from frenzy_actors import Actor, Address, Message


class Move(Message):
    cell: int


class Pounce(Message):
    mouse: str


class Eaten(Message): ...


class Show(Message):
    mouse: str
    cell: int


class Hide(Message):
    mouse: str


class Board(Actor[Message]):
    def receive(self, message: Message) -> None:
        if isinstance(message, Pounce):
            self.send(Address(message.mouse), Eaten())
            self.send(Address("screen"), Hide(message.mouse))
        elif isinstance(message, Move):
            # An eaten mouse has been told to stop.
            self.send(Address("screen"), Show(self.sender, message.cell))
