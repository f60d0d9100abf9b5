from collections.abc import Iterator, Sequence
from functools import partial

from frenzy_actors import Message
from frenzy_actors.lab import Cast, Exercise, Objected, Sender, Witness, every

from .starters.ghost_move import Board, Eaten, Hide, Move, Pounce, Show


class Mouse(Sender):
    eaten = False

    def receive(self, message: Message) -> None:
        if isinstance(message, Eaten):
            self.eaten = True
            self.stop()


class Screen(Witness):
    def __init__(self, prey: str, other: str, route: list[int]) -> None:
        self.__prey, self.__other, self.__route = prey, other, route
        self.shown: list[tuple[str, int]] = []
        self.hidden: list[str] = []

    def receive(self, message: Message) -> None:
        if isinstance(message, Hide):
            self.hidden.append(message.mouse)
        elif isinstance(message, Show):
            if message.mouse in self.hidden:
                self.law_broken("an eaten mouse is never shown again", f"{message.mouse} came back")
            self.shown.append((message.mouse, message.cell))

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        told = [name for name, actor in cast.items() if isinstance(actor, Mouse) and actor.eaten]
        if set(self.hidden) != {self.__prey} or told != [self.__prey]:
            text = f"the cat ate {self.__prey}, but {self.hidden} were hidden and {told} were told"
            yield Objected("an eaten mouse is hidden and told", text)
        if (seen := [cell for mouse, cell in self.shown if mouse == self.__other]) != self.__route:
            yield Objected("every move of the other mouse is shown", f"it went to {self.__route}, and {seen} was shown")


def hunt(prey: str, other: str, route: list[int], flight: Sequence[int] = (1, 2)) -> Cast:
    return {
        "cat": Sender(("board", Pounce(prey))),
        prey: Mouse(*(("board", Move(cell)) for cell in flight)),
        other: Mouse(*(("board", Move(cell)) for cell in route)),
        "board": Board(),
        "screen": Screen(prey, other, route),
    }


def chase(prey: str, flight: int, moves: int) -> Cast:
    """Both mice run over the same cells."""
    return hunt(prey, "squeak" if prey == "pip" else "pip", [*range(moves)], range(flight))


exercise = Exercise(
    kind="actors",
    scenarios={
        "the cat eats pip": partial(hunt, "pip", "squeak", [7]),
        "the cat eats squeak": partial(hunt, "squeak", "pip", [2, 3]),
        "the prey moves once": partial(hunt, "pip", "squeak", [4, 4], [4]),
        "each mouse moves once": partial(hunt, "squeak", "pip", [0], [9]),
    },
    variants=every(chase, prey=("pip", "squeak"), flight=(1, 2), moves=(1, 2)),
)
