"""What Color Wars' actors say to each other."""

from typing import Literal

from ...actors.messages import Message
from ..kit.board import BoardSnapshot, Cell, Pause, Restart, Resume, TogglePause
from ..kit.rounds import Answer
from .rules import LINE, Colour, Layout

Phase = Literal["preparing", "choosing", "racing", "won", "lost"]


class Place(Message):
    """Plant orange on this cell, or on a line beside it."""

    cell: Cell


class Cut(Message):
    """In Cuts: take this cell, or a line cell beside it, out of the lines."""

    cell: Cell


class NewRivals(Message):
    """Try the level again, with the rivals somewhere else."""


class Reveal(Message):
    """After a loss: show how each cell would have done. The level then scores nothing."""


class Hint(Message):
    """Before the race: mark a stretch of line that has the best start in it. That costs a star."""


class NextLevel(Message):
    pass


Input = Place | Cut | NewRivals | Reveal | Hint | NextLevel | Pause | TogglePause | Resume | Restart


class Lay(Message):
    """The board to the spawner: lay out a level, or place its rivals anew."""

    level: int


class Survey(Message):
    """The board to the spawner: work out how each cell would do."""


class Laying(Answer):
    layout: Layout
    #: The seed whose level this is, if it is not the run's own.
    seed: int | None = None
    #: In Cuts, the most cells that a win can have.
    best: int = 0


class Prospect(Message):
    cell: Cell
    cells: int
    wins: bool


class Plan(Message):
    cut: Cell | None
    start: Cell
    cells: int
    wins: bool


class Surveyed(Answer):
    prospects: tuple[Prospect, ...]
    #: In Cuts, the best cut, which the prospects assume.
    cut: Cell | None = None


class Plant(Message):
    """The board to a colour: a race begins on this field."""

    rows: tuple[str, ...]


class Grow(Message):
    """The board to a colour: you were given these cells. What do you claim next?"""

    given: tuple[Cell, ...]


class Claim(Answer):
    cells: tuple[Cell, ...]


class Filling(Message):
    """The cells that one colour took in one round. Round 0 is the starts."""

    colour: Colour
    round: int
    cells: tuple[Cell, ...]


class ColorWarsSnapshot(BoardSnapshot):
    phase: Phase
    #: None on a board file.
    level: int | None
    score: int
    #: What the race that has just ended added to the score.
    points: int
    rows: tuple[str, ...]
    fillings: tuple[Filling, ...]
    round: int
    round_at: float
    #: The map, once it has been asked for and for as long as the rivals stay.
    prospects: tuple[Prospect, ...]
    #: Whether this level's map has been seen, after which it earns nothing.
    unranked: bool
    #: After a win: its stars, and the most cells that any win has.
    stars: int
    best_cells: int
    #: The seed that deals this level, if it is not the run's own.
    seed: int | None
    #: In Cuts: the cell that is missing from `rows`, when it went, and the cut that the map or the hint assumes.
    cut: Cell | None
    cut_at: float
    best_cut: Cell | None
    #: The cells that the hint has marked, for as long as the rivals stay.
    hint: tuple[Cell, ...]
    #: Whether the rivals have been placed anew, so that the seed no longer deals this board.
    new_rivals: bool

    unlisted = (*BoardSnapshot.unlisted, "rows", "round_at", "unranked")

    @property
    def share(self) -> int:
        """Orange's percentage of the line cells, rounded down."""
        return 100 * self.count("orange") // sum(row.count(LINE) for row in self.rows)

    def count(self, colour: Colour) -> int:
        return sum(len(filling.cells) for filling in self.fillings if filling.colour == colour)

    def start(self, colour: Colour) -> Cell | None:
        return next((filling.cells[0] for filling in self.fillings if filling.colour == colour), None)
