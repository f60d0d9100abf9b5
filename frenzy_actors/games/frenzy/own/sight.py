"""A grid that can tell who is near a cell, at a cost that does not grow with the crowd."""

from functools import cache

from ...kit.board import Cell
from ..rules import Grid, Piece

#: An enemy sees the others that are within this many cells, across and down.
SIGHT = 3


class SightedGrid(Grid):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        #: For each row, a bit for each column that is occupied.
        self._rows = [0] * size

    def put(self, piece: Piece) -> None:
        rows = self._rows
        if (before := self.pieces.get(piece.name)) is not None:
            rows[before.cell[1]] ^= 1 << before.cell[0]
        rows[piece.cell[1]] |= 1 << piece.cell[0]
        Grid.put(self, piece)

    def take(self, name: str) -> Piece:
        piece = super().take(name)
        self._rows[piece.cell[1]] ^= 1 << piece.cell[0]
        return piece

    def near(self, cell: Cell) -> list[Piece]:
        """The others within sight, row by row."""
        column, own_row = cell
        lines, masks = _within_sight(self.size)
        mask = masks[column]
        rows = self._rows
        found = []
        for row in lines[own_row]:
            if seen := rows[row] & mask:
                if row == own_row:
                    seen &= ~(1 << column)
                while seen:
                    other = seen.bit_length() - 1
                    seen ^= 1 << other
                    found.append(self.pieces[self.occupants[other, row]])
        return found


@cache
def _within_sight(size: int) -> tuple[list[tuple[int, ...]], list[int]]:
    """For each column or row, those that can be seen from it: as numbers, and as bits."""
    lines = [tuple(dict.fromkeys((at + by) % size for by in range(-SIGHT, SIGHT + 1))) for at in range(size)]
    return lines, [sum(1 << each for each in line) for line in lines]
