from collections.abc import Iterator
from functools import partial
from itertools import product

from frenzy_actors import Actor, Message
from frenzy_actors.lab import Cast, Exercise, Objected, Witness, every

from .starters.junction import Board, Claim, Grow, Paint

LAW = "each claimed cell is painted once, in the first colour that claims it"
CLAIMS = ((0,), (1,), (1, 0))


class Colour(Actor[Message]):
    def __init__(self, cells: tuple[int, ...]) -> None:
        self.cells = cells

    def receive(self, message: Message) -> None:
        if isinstance(message, Grow):
            self.reply(Claim(self.cells))


class Screen(Witness):
    def __init__(self, claims: dict[str, tuple[int, ...]]) -> None:
        self.to_come = {cell: colour for colour, cells in reversed(claims.items()) for cell in cells}

    def receive(self, message: Message) -> None:
        if isinstance(message, Paint):
            rightful = self.to_come.pop(message.cell, None)
            if rightful is None:
                self.law_broken(LAW, f"cell {message.cell} was painted again, or was never claimed")
            elif rightful != message.colour:
                self.law_broken(LAW, f"cell {message.cell} went to {message.colour}, and not to {rightful}")

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        for cell in self.to_come:
            yield Objected(LAW, f"cell {cell} was never painted")


def one_round(orange: tuple[int, ...], pink: tuple[int, ...], blue: tuple[int, ...]) -> Cast:
    claims = {"orange": orange, "pink": pink, "blue": blue}
    return {"board": Board(), **{name: Colour(cells) for name, cells in claims.items()}, "screen": Screen(claims)}


exercise = Exercise(
    kind="actors",
    scenarios={
        "all three claim one cell": partial(one_round, (5,), (5,), (5,)),
        "orange claims nothing": partial(one_round, (), (5,), (5, 9)),
        "each claims its own": partial(one_round, (1,), (2,), (3, 1)),
        # Each way in which some colours claim nothing, and the others meet on cell 0.
        **{
            f"claims to {claims}": partial(one_round, *claims)
            for claims in product(((), (0, 1)), ((), (2, 0)), ((), (2, 1, 0, 3)))
        },
    },
    variants=every(one_round, orange=CLAIMS, pink=CLAIMS, blue=CLAIMS),
)
