"""A view of part of a board that is larger than the window, and a map of all of it.

The board wraps, so it has no edge to stop at: each cell is drawn at whichever of its places is nearest
to the middle of the view, and the map slides round under a frame that stays in its middle.
"""

from collections.abc import Iterable
from functools import lru_cache, partial
from random import Random

import pygame
from pygame import Rect, Surface

from ....games.frenzy.messages import FrenzySnapshot
from ....games.frenzy.rules import Piece
from ....games.kit.board import Cell
from ...kit import theme
from ...kit.canvas import Canvas, Point
from ...kit.widgets import Controls, Position
from .dots import Dots
from .pieces import GridPicture

#: A cell's side at each zoom. At the least, a piece still has a face and a number.
ZOOMS = (18, 22, 27, 35)
USUAL_ZOOM = 2
#: A board that would not fill the view gets larger cells, up to this.
LARGEST_CELL = 56
#: A piece this many cells out of view may still reach into it.
MARGIN = 2

#: The colour of a cell, of the odd lighter one, and of the lines between them.
Floor = tuple[str, str, str]
NIGHT: Floor = ("#1e2547", "#242c54", "#171c36")


@lru_cache(maxsize=4)
def _tiles(columns: int, rows: int, side: int, floor: Floor) -> Surface:
    tiles = Surface((columns * side, rows * side))
    tiles.fill(floor[0])
    gap = max(1, side // 22)
    for column in range(1, columns + 1):
        tiles.fill(floor[2], (column * side - gap, 0, gap, tiles.height))
    for row in range(1, rows + 1):
        tiles.fill(floor[2], (0, row * side - gap, tiles.width, gap))
    return tiles


@lru_cache(maxsize=256)
def _lighter(row: int, size: int) -> frozenset[int]:
    """On a floor that was the same everywhere, the eye could not tell how far it had slid."""
    return frozenset(Random(row).sample(range(size), size // 8))


class Camera(GridPicture):
    def __init__(self, size: int, *, widest: int = 0) -> None:
        """A scene that has a picture of the whole board to go out to gives -1 as the `widest` zoom."""
        super().__init__(Rect(), size)
        self.zoom = USUAL_ZOOM
        self._zooms = range(widest, len(ZOOMS))
        #: The cell in the middle of the view, which may be between cells.
        self.centre: Point = (0.0, 0.0)
        #: The column and the row that are half the board before it, and where on the screen they begin.
        self._first = (0, 0, 0, 0)
        self.map = Rect()
        self._dots = Dots(size, "#3f9e72")

    def aim(self, canvas: Canvas, space: Rect, centre: Point) -> None:
        """Begin a frame."""
        self.centre = centre
        self.spots = {}
        self.side = max(canvas.px(ZOOMS[max(0, self.zoom)]), min(space.height // self.size, canvas.px(LARGEST_CELL)))
        span = self.size * self.side
        self.rect = Rect(0, 0, min(space.width, span), min(space.height, span))
        self.rect.center = space.center
        column, row = (round(middle - (self.size - 1) / 2) for middle in centre)
        left = round(self.rect.centerx + (column - centre[0] - 0.5) * self.side)
        self._first = (column, row, left, round(self.rect.centery + (row - centre[1] - 0.5) * self.side))

    # Zoom

    def zoom_by(self, steps: int) -> None:
        if self.zoom + steps in self._zooms:
            self.zoom += steps

    def take_zoom_key(self, controls: Controls) -> None:
        """One key that goes round them all, outward, for a replay, in which the others have their own uses."""
        controls.key(("x",), lambda: setattr(self, "zoom", self._zooms[self._zooms.index(self.zoom) - 1]))

    def zoom_buttons(self, canvas: Canvas, controls: Controls, row: Rect) -> None:
        if controls.inert:
            canvas.text("X zooms", row.center, theme.SMALL, theme.MUTED, "center")
            return
        controls.wheel(self.rect, lambda turns: self.zoom_by(1 if turns < 0 else -1 if turns else 0))
        ways = (("Zoom out", -1, ("-", "_", "pad previous")), ("Zoom in", 1, ("+", "=", "pad next")))
        for rect, (label, steps, keys) in zip(canvas.split(row, 1, 1), ways, strict=True):
            objection = None if self.zoom + steps in self._zooms else "The zoom goes no further"
            controls.button(canvas, rect, label, partial(self.zoom_by, steps), keys, objection, size=theme.SMALL)

    # Where things are

    def away(self, cell: Point) -> Point:
        """From the middle of the view, in cells, by the shorter way round."""
        half = self.size / 2
        return (cell[0] - self.centre[0] + half) % self.size - half, (
            cell[1] - self.centre[1] + half
        ) % self.size - half

    def cell_rect(self, cell: Cell) -> Rect:
        side = self.side
        size = self.size
        column, row, left, top = self._first
        return Rect(left + (cell[0] - column) % size * side, top + (cell[1] - row) % size * side, side, side)

    def _in_view(self, axis: int) -> set[int]:
        middle = round(self.centre[axis])
        reach = self.rect.size[axis] // (2 * self.side) + MARGIN
        return {index % self.size for index in range(middle - reach, middle + reach + 1)}

    def visible(self, pieces: Iterable[Piece]) -> list[Piece]:
        columns = self._in_view(0)
        rows = self._in_view(1)
        return [piece for piece in pieces if piece.cell[1] in rows and piece.cell[0] in columns]

    # Drawing

    def draw_ground(self, canvas: Canvas, floor: Floor = NIGHT) -> None:
        """Clip it to `rect`."""
        rect = self.rect
        side = self.side
        left, top = self._first[2:]
        tiles = _tiles(rect.width // side + 2, rect.height // side + 2, side, floor)
        canvas.surface.blit(tiles, (rect.left - (rect.left - left) % side, rect.top - (rect.top - top) % side))
        columns = self._in_view(0)
        lighter = _tiles(1, 1, side, (floor[1], floor[1], floor[2]))
        cells = ((column, row) for row in self._in_view(1) for column in _lighter(row, self.size) & columns)
        canvas.surface.fblits([(lighter, self.cell_rect(cell).topleft) for cell in cells])

    def draw_map(self, canvas: Canvas, rect: Rect, snapshot: FrenzySnapshot) -> None:
        """In a square."""
        self.map = rect
        span = rect.width
        picture = self._dots.picture(snapshot, span)
        left, top = (round(span / 2 - (middle + 0.5) * span / self.size) % span for middle in self.centre)
        with canvas.clipped(rect):
            canvas.surface.fblits(
                [(picture, (rect.left + x, rect.top + y)) for x in (left - span, left) for y in (top - span, top)]
            )
        view = Rect((0, 0), [max(5, length * span // (self.size * self.side)) for length in self.rect.size])
        view.center = rect.center
        pygame.draw.rect(canvas.surface, theme.MUTED, view, canvas.px(1), canvas.px(2))

    def on_map(self, cell: Cell) -> Point:
        across, down = self.away(cell)
        scale = self.map.width / self.size
        return self.map.centerx + across * scale, self.map.centery + down * scale

    def under_map(self, position: Position) -> Point:
        x, y = (self.centre[i] + (position[i] - self.map.center[i]) * self.size / self.map.width for i in (0, 1))
        return x, y
