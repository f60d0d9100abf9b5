from collections.abc import Iterator
from functools import partial
from itertools import product

from frenzy_actors import Actor, Message
from frenzy_actors.lab import Cast, Exercise, Objected, Sender, Witness, every

from .starters.late_spawn import Board, Click, Fetch, GameOver, Land, Quit, Show

EACH_CLICK = "each click adds one enemy"


class Spawner(Actor[Message]):
    def receive(self, message: Message) -> None:
        if isinstance(message, Fetch):
            self.reply(Land(message.cell))


class Screen(Witness):
    def __init__(self, clicks: list[int], quits: bool) -> None:
        self.__quits = quits
        self.to_come = list(clicks)
        self.over = False

    def receive(self, message: Message) -> None:
        if isinstance(message, GameOver):
            self.over = True
        elif isinstance(message, Show):
            if self.over:
                self.law_broken("nothing lands after the game is over", f"an enemy landed on cell {message.cell}")
            elif message.cell not in self.to_come:
                self.law_broken(EACH_CLICK, f"no click called for this one on cell {message.cell}")
            else:
                self.to_come.remove(message.cell)

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        if self.over != self.__quits:
            yield Objected("a Quit ends the game", "it never ended" if self.__quits else "it ended with no Quit")
        if self.to_come and not self.__quits:
            yield Objected(EACH_CLICK, f"nothing landed on {self.to_come}")


def game(clicks: list[int], *, quits: bool) -> Cast:
    inputs: list[Message] = [*map(Click, clicks)]
    if quits:
        inputs.append(Quit())
    player = Sender(*(("board", each) for each in inputs))
    return {"player": player, "board": Board(), "spawner": Spawner(), "screen": Screen(clicks, quits)}


exercise = Exercise(
    kind="actors",
    scenarios={
        "two clicks and a quit": partial(game, [3, 5], quits=True),
        "three clicks": partial(game, [2, 8, 2], quits=False),
        "a quit alone": partial(game, [], quits=True),
        "one click": partial(game, [0], quits=False),
        "one click and a quit": partial(game, [4], quits=True),
        "two clicks on one cell, and a quit": partial(game, [6, 6], quits=True),
    },
    large={
        f"{count} clicks{' and a quit' if quits else ''}": partial(
            game, [each % 5 for each in range(count)], quits=quits
        )
        for count in (4, 25)
        for quits in (True, False)
    },
    variants=every(
        game, clicks=[[*each] for count in (2, 3) for each in product((0, 1), repeat=count)], quits=(True, False)
    ),
)
