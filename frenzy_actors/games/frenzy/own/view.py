"""What a user's piece is shown at each turn."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Self

from ....actors.messages import Message, Unrecorded
from ...kit.board import Cell
from ..rules import STEPS, Direction, distance, neighbour, offset


class Seen(tuple[int, int]):
    """An enemy in view. It is a cell, and a message can be sent to it."""

    #: The actor's name, and that of its class if it is a user's.
    name: str
    kind: str | None

    def __new__(cls, cell: Cell, name: str, kind: str | None) -> Self:
        seen = super().__new__(cls, cell)
        vars(seen).update(name=name, kind=kind)
        return seen

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self), self.name, self.kind

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a view cannot be changed")


class View(Message):
    """The board as a piece finds it. A cell is `(column, row)`, from the top left, and the board wraps."""

    me: Cell
    #: None under stress, which has no player.
    player: Cell | None
    size: int
    #: How long the piece has to answer.
    seconds: float
    others: tuple[tuple[Cell, str, str | None], ...] = ()

    @property
    def enemies(self) -> tuple[Seen, ...]:
        return tuple(Seen(*each) for each in self.others)

    def distance(self, cell: Cell, start: Cell | None = None) -> int:
        """In steps, by the shorter way round, from this piece or from `start`."""
        return distance(start or self.me, cell, self.size)

    def after(self, step: Direction, start: Cell | None = None) -> Cell:
        """Where a step leads, from this piece or from `start`."""
        return neighbour(start or self.me, step, self.size)

    def toward(self, cell: Cell | None) -> Direction:
        """The step that closes the larger gap. Any step will do for None, or for the piece's own cell."""
        column, row = self.me
        if cell is None:
            return "right" if (column + row) % 2 else "down"
        across = offset(column, cell[0], self.size)
        down = offset(row, cell[1], self.size)
        if abs(across) >= abs(down):
            return "right" if across > 0 else "left"
        return "down" if down > 0 else "up"

    def away_from(self, cell: Cell | None) -> Direction:
        """The step that leaves the piece farthest from a cell. Any step will do for None."""
        if cell is None:
            return "left" if sum(self.me) % 2 else "up"
        return max(STEPS, key=lambda step: distance(self.after(step), cell, self.size))


class BotView(View, Unrecorded):
    """A bot sees every enemy, with its arrow, and the pickups."""

    steps: tuple[Direction | None, ...] = ()
    lying: tuple[tuple[Cell, str], ...] = ()

    @property
    def arrows(self) -> Mapping[Cell, Direction]:
        """By its cell, each enemy's next step. One that has not decided yet is left out."""
        return MappingProxyType({each[0]: step for each, step in zip(self.others, self.steps, strict=True) if step})

    @property
    def pickups(self) -> Mapping[Cell, str]:
        """By its cell, each pickup's kind."""
        return MappingProxyType(dict(self.lying))
