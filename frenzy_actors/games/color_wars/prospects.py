"""How well orange would do from one cell, worked out with no race.

The field is one big integer with a bit a cell, so a round of growth is four shifts. That makes it
quick enough to try hundreds of rivals' starts while a level is made.
"""

from collections.abc import Sequence

from ..kit.board import Cell
from .rules import line_cells


class Prospects:
    def __init__(self, rows: Sequence[str]) -> None:
        self.cells = line_cells(rows)
        self._stride = max(map(len, rows)) + 1  # the spare column keeps growth from wrapping
        self._lines = sum(self._bit(cell) for cell in self.cells)
        self._blue = 0
        self._pink = 0
        #: For each round, the cells that no rival had taken before it.
        self._open: list[int] = []

    def face(self, blue: Cell, pink: Cell, cut: Cell | None = None) -> None:
        """Set the rivals' starts, and the cell that is cut out, if any."""
        self._blue = self._bit(blue)
        self._pink = self._bit(pink)
        grey = self._lines & ~(self._blue | self._pink | (0 if cut is None else self._bit(cut)))
        self._open = []
        while not self._open or grey != self._open[-1]:
            self._open.append(grey)
            self._pink |= self._around(self._pink) & grey
            self._blue |= self._around(self._blue) & grey & ~self._pink
            grey &= ~(self._pink | self._blue)

    @property
    def smaller_rival(self) -> int:
        """The cells that the worse-placed rival would take if there were no orange."""
        return min(self._blue.bit_count(), self._pink.bit_count())

    def result(self, start: Cell) -> tuple[int, bool]:
        """The cells that orange would take from a start, and whether that wins."""
        orange = self._bit(start)
        rounds = iter(self._open)
        stride = self._stride
        before = 0
        while orange != before:
            before = orange
            around = orange << 1 | orange >> 1 | orange << stride | orange >> stride
            orange |= around & next(rounds, self._open[-1])
        cells = orange.bit_count()
        return cells, cells > max((self._blue & ~orange).bit_count(), (self._pink & ~orange).bit_count())

    def _bit(self, cell: Cell) -> int:
        return 1 << (cell[1] * self._stride + cell[0])

    def _around(self, cells: int) -> int:
        return cells << 1 | cells >> 1 | cells << self._stride | cells >> self._stride
