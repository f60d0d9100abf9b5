"""Color Wars' numbers, and the field of lines. Plain code, with no actors."""

from collections.abc import Container, Iterable
from random import Random
from typing import Annotated, Literal

import msgspec

from ...actors.messages import Message
from ..kit.board import Cell

Colour = Literal["orange", "pink", "blue"]

#: Of those that reach a cell in the same round, the first gets it.
COLOURS: tuple[Colour, ...] = ("orange", "pink", "blue")

ROUND_SECONDS = 0.07
LAST_LEVEL = 10
HIGHEST_LEVEL = 9999
LARGEST_FIELD = 50
LARGEST_DRAWING = 100
MOST_LINE_CELLS = 2500
FEWEST_LINE_CELLS = 3
SNAP_CELLS = 1

#: The share of the best winning placement's cells that two stars need, and three.
STAR_SHARES = (0.8, 0.95)
#: How many cells a hint marks.
HINT_CELLS = 7
#: On a fair board, each rival would take this share with no orange.
OPEN_SHARE = 0.2
#: From this level on, no start beside a rival wins.
NO_SHADOWING_LEVEL = 5

LINE = "#"
EMPTY = "."


class Layout(Message):
    """A field, as rows of `#` and `.`, with the rivals' starts where they are known."""

    rows: tuple[str, ...]
    blue: Cell | None = None
    pink: Cell | None = None


class Options(msgspec.Struct, frozen=True, omit_defaults=True):
    level: Annotated[int, msgspec.Meta(ge=1, le=HIGHEST_LEVEL)] = 1
    #: A board file's content, which takes the place of the campaign.
    board: Layout | None = None
    #: Whether a level that this seed deals unfairly is taken from another seed.
    fair: bool = False


def line_cells(rows: Iterable[str]) -> list[Cell]:
    return [(column, row) for row, text in enumerate(rows) for column, mark in enumerate(text) if mark != EMPTY]


def as_rows(cells: Container[Cell], columns: int, rows: int) -> tuple[str, ...]:
    return tuple("".join(LINE if (x, y) in cells else EMPTY for x in range(columns)) for y in range(rows))


def without(layout: Layout, cut: Cell | None) -> Layout:
    if cut is None:
        return layout
    x, y = cut
    rows = list(layout.rows)
    rows[y] = rows[y][:x] + EMPTY + rows[y][x + 1 :]
    return Layout(tuple(rows), layout.blue, layout.pink)


def stars(cells: int, best: int, *, hinted: bool = False) -> int:
    """For a win with this many cells."""
    return 1 + sum(cells >= share * best for share in STAR_SHARES) - hinted


def stretch_around(start: Cell, free: Container[Cell], random: Random) -> tuple[Cell, ...]:
    """A few joined cells that include `start`. They grow from it by chance, so their middle gives nothing away."""
    cells = [start]
    while len(cells) < HINT_CELLS:
        onward = [near for cell in cells for near in neighbours(cell) if near in free and near not in cells]
        if not onward:
            break
        cells.append(random.choice(onward))
    return tuple(sorted(cells))


def neighbours(cell: Cell) -> tuple[Cell, ...]:
    x, y = cell
    return (x, y - 1), (x - 1, y), (x + 1, y), (x, y + 1)


def snap(cell: Cell, lines: Container[Cell]) -> Cell | None:
    """The line cell that a click on `cell` means, if one is near."""
    near = range(-SNAP_CELLS, SNAP_CELLS + 1)
    offsets = sorted(((x, y) for y in near for x in near), key=lambda offset: abs(offset[0]) + abs(offset[1]))
    return next((found for x, y in offsets if (found := (cell[0] + x, cell[1] + y)) in lines), None)
