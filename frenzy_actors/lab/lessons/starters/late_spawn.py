"""The late spawn. You are the board.

Around you: the player sends you each Click, and may then Quit. The spawner answers
Fetch with Land. The screen takes Show for each new enemy, and GameOver.

The laws: nothing lands after the game is over, and a Quit ends the game. In a game
that nobody quits, each click adds one enemy.
"""

from frenzy_actors import Actor, Address, Message


class Click(Message):
    cell: int


class Quit(Message): ...


class Fetch(Message):
    cell: int


class Land(Message):
    cell: int


class Show(Message):
    cell: int


class GameOver(Message): ...


class Board(Actor[Message]):
    def __init__(self) -> None:
        self.over = False

    def receive(self, message: Message) -> None:
        if isinstance(message, Click) and not self.over:
            self.send(Address("spawner"), Fetch(message.cell))
        elif isinstance(message, Land):
            # The game was not over at the click.
            self.send(Address("screen"), Show(message.cell))
        elif isinstance(message, Quit):
            self.over = True
            self.send(Address("screen"), GameOver())
