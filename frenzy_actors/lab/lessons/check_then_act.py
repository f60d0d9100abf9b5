from collections.abc import Iterator
from functools import partial

from frenzy_actors import Message
from frenzy_actors.lab import Cast, Exercise, Objected, Sender, Witness, every

from .starters.check_then_act import Board, Go, Show, Walker

WANTED = "a cell that anyone wants is taken by one who wants it"


class Screen(Witness):
    def __init__(self, wishes: dict[str, int]) -> None:
        self.__wishes = wishes
        self.cells: dict[int, str] = {}

    def receive(self, message: Message) -> None:
        if isinstance(message, Show):
            walker, cell = message.walker, message.cell
            if self.__wishes.get(walker) != cell:
                self.law_broken(WANTED, f"{walker} did not want cell {cell}")
            elif self.cells.setdefault(cell, walker) != walker:
                self.law_broken("no two walkers share a cell", f"{walker} joined {self.cells[cell]} on cell {cell}")

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        for cell in sorted(set(self.__wishes.values()) - set(self.cells)):
            yield Objected(WANTED, f"nobody was shown on cell {cell}")


def walk(**wishes: int) -> Cast:
    dice = Sender(*((walker, Go(cell)) for walker, cell in wishes.items()))
    return {"dice": dice, **{name: Walker() for name in wishes}, "board": Board(), "screen": Screen(wishes)}


exercise = Exercise(
    kind="actors",
    scenarios={
        "both want one cell": partial(walk, ann=4, bob=4),
        "each wants its own": partial(walk, ann=6, bob=4),
        "both want cell 0": partial(walk, ann=0, bob=0),
        "ann wants the lower cell": partial(walk, ann=0, bob=1000),
    },
    variants=every(walk, ann=(0, 1, 7), bob=(0, 1, 7)),
)
