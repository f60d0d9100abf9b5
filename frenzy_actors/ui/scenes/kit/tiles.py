"""Where the cells of a grid are on the screen."""

from pygame import Rect

from ....games.kit.board import Cell
from ...kit.widgets import Position


class Tiles:
    """A grid of square cells, each a whole number of pixels, in the middle of a space."""

    def __init__(self, space: Rect, columns: int, rows: int, largest: int = 10_000) -> None:
        self.side = max(2, min(space.width // columns, space.height // rows, largest))
        self.rect = Rect(0, 0, self.side * columns, self.side * rows)
        self.rect.center = space.center

    def cell_rect(self, cell: Cell) -> Rect:
        return Rect(self.rect.left + cell[0] * self.side, self.rect.top + cell[1] * self.side, self.side, self.side)

    def cell_at(self, position: Position) -> Cell:
        return (position[0] - self.rect.left) // self.side, (position[1] - self.rect.top) // self.side
