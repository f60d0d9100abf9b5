"""Check, then act. You are the board and both walkers.

Around you: the dice tell each walker to Go to a cell, once. The screen draws each
walker where you Show it. A walker whose cell is taken stays where it is.

The laws: no two walkers share a cell, and a cell that anyone wants is taken by one
who wants it.
"""

from frenzy_actors import Actor, Address, Message


class Go(Message):
    cell: int


class Show(Message):
    walker: str
    cell: int


class IsFree(Message):
    cell: int


class Free(Message):
    cell: int


class Move(Message):
    cell: int


class Walker(Actor[Message]):
    def receive(self, message: Message) -> None:
        if isinstance(message, Go):
            self.send(Address("board"), IsFree(message.cell))
        elif isinstance(message, Free):
            self.reply(Move(message.cell))


class Board(Actor[Message]):
    def __init__(self) -> None:
        self.taken: set[int] = set()

    def receive(self, message: Message) -> None:
        if isinstance(message, IsFree):
            if message.cell not in self.taken:
                self.reply(Free(message.cell))
        elif isinstance(message, Move):
            # The walker has asked, so the cell is free.
            self.taken.add(message.cell)
            self.send(Address("screen"), Show(self.sender, message.cell))
