"""The facts that Color Wars' board announces. Traces store them, so their names and fields are fixed."""

from typing import Literal

from ...actors.messages import Event
from ..kit.board import Cell, Paused, Restarted, Resumed
from .rules import Colour


class Laid(Event):
    """A race is set up, on a field that is all grey."""

    level: int | None
    rows: tuple[str, ...]

    def __str__(self) -> str:
        return f"{'the board' if self.level is None else f'level {self.level}'} was laid out"


class Planted(Event):
    piece: Colour
    cell: Cell

    def __str__(self) -> str:
        return f"{self.piece} started at {list(self.cell)}"


class CellCut(Event):
    cell: Cell

    def __str__(self) -> str:
        return f"{list(self.cell)} was cut out"


class Filled(Event):
    piece: Colour
    round: int
    cells: tuple[Cell, ...]

    def __str__(self) -> str:
        cells = " ".join(str(list(cell)) for cell in self.cells[:4])
        if len(self.cells) > 4:
            cells += " and more"
        return f"{self.piece} took {cells} in round {self.round}"


class Ended(Event):
    status: Literal["won", "lost"]
    #: The colour with the most cells. A tie goes against orange.
    winner: Colour
    points: int
    score: int

    def __str__(self) -> str:
        return f"the race was {self.status}, with {self.winner} in front"


class Revealed(Event):
    def __str__(self) -> str:
        return "the map was shown"


class Hinted(Event):
    cells: tuple[Cell, ...]

    def __str__(self) -> str:
        return "a hint was given"


EVENTS = (Laid, Planted, CellCut, Filled, Ended, Revealed, Hinted, Paused, Resumed, Restarted)
