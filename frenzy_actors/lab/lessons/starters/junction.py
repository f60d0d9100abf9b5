"""The junction. You are the board.

Around you: each of three colours answers Grow with a Claim to some cells, or to none.
The screen takes a Paint for each cell.

The law: each claimed cell is painted once, in the first of COLOURS that claims it.
"""

from frenzy_actors import Actor, Address, Message

COLOURS = ("orange", "pink", "blue")


class Grow(Message): ...


class Claim(Message):
    cells: tuple[int, ...]


class Paint(Message):
    cell: int
    colour: str


class Board(Actor[Message]):
    def __init__(self) -> None:
        self.painted: set[int] = set()

    def on_start(self) -> None:
        for colour in COLOURS:
            self.send(Address(colour), Grow())

    def receive(self, message: Message) -> None:
        if isinstance(message, Claim):
            # They answer in the order in which they were asked.
            for cell in message.cells:
                if cell not in self.painted:
                    self.painted.add(cell)
                    self.send(Address("screen"), Paint(cell, self.sender))
