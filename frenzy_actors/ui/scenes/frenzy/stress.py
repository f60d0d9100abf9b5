"""The stress test's window: a dot for each enemy, beside the live figures."""

import math
from collections.abc import Callable, Sequence
from itertools import repeat, takewhile

from pygame import Rect, Surface

from ....games.frenzy.game import Frenzy
from ....games.frenzy.messages import FrenzySnapshot
from ...kit import theme
from ...kit.canvas import Canvas, shape
from ...kit.widgets import Position
from ..kit.scene import Frame, Scene

Figures = Sequence[tuple[str, str]]

FIGURE_SECONDS = 0.5
FLASH_SECONDS = 0.3
_FLOOR = "#171c36"
_RING = f'<circle cx="50" cy="50" r="42" fill="none" stroke="{theme.YELLOW}" stroke-width="12"/>'


class _Dots:
    """A picture of the swarm that redraws only the pieces that have landed since the last frame."""

    def __init__(self, span: int, size: int) -> None:
        self.picture = Surface((span, span))
        self.side = max(2, span // size - 1)
        self.pixels = [index * span // size for index in range(size)]
        self._dot = Surface((self.side, self.side))
        self._blank = Surface((self.side, self.side))
        self._dot.fill(theme.GREEN)
        self._blank.fill(_FLOOR)
        self._places: dict[str, Position] = {}
        self._drawn_at = math.inf

    def update(self, snapshot: FrenzySnapshot) -> None:
        since = self._drawn_at
        places = self._places
        landed = list(takewhile(lambda piece: piece.since >= since, reversed(snapshot.pieces)))
        gone = [meal.victim for meal in takewhile(lambda meal: meal.at >= since, reversed(snapshot.meals))]
        stale = [places.pop(name) for name in (*gone, *(piece.name for piece in landed)) if name in places]
        if snapshot.at < since or len(places) + len(landed) != len(snapshot.pieces):  # rewound, or a crash
            self.picture.fill(_FLOOR)
            places.clear()
            landed = list(snapshot.pieces)
            stale = []
        pixels = self.pixels
        fresh = {piece.name: (pixels[piece.cell[0]], pixels[piece.cell[1]]) for piece in landed}
        places.update(fresh)
        self.picture.fblits(zip(repeat(self._blank), stale))
        self.picture.fblits(zip(repeat(self._dot), fresh.values()))
        self._drawn_at = snapshot.at


class StressScene(Scene[FrenzySnapshot]):
    hint = "Each dot is an enemy actor. A ring is a meal."
    how_to_play = (
        "There is nothing to play here. The game's own board, spawner and enemies run with no player, "
        "and each enemy that is eaten is replaced. The laws are checked throughout. "
        "Each enemy has a thread of its own, unless the test was started with --pool."
    )
    keys = ()
    playable = False
    look_seconds = 0.025

    def __init__(self, game: Frenzy, figures: Callable[[], Figures] = tuple) -> None:
        super().__init__()
        self._size = game.options.size
        self._measure = figures
        self._figures: Figures = ()
        self._measured_at = -FIGURE_SECONDS
        self._board = Rect()
        self._dots: _Dots | None = None
        self._snapshot: FrenzySnapshot | None = None

    def draw(self, frame: Frame, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        space, panel = canvas.split(canvas.column(1100), 2.6, 1)
        board = Rect(0, 0, min(space.size), min(space.size))
        self._board = board
        board.center = space.center
        if self._dots is None or self._dots.picture.size != board.size:
            self._dots = _Dots(board.width, self._size)
        self._draw_swarm(frame, snapshot, self._dots)
        self._draw_figures(frame, panel, snapshot)

    def touch_up(self, frame: Frame, snapshot: FrenzySnapshot) -> bool:
        if self._dots is None or frame.now - self._measured_at >= FIGURE_SECONDS:
            return False
        if snapshot is not self._snapshot:
            self._draw_swarm(frame, snapshot, self._dots)
        return True

    def _draw_swarm(self, frame: Frame, snapshot: FrenzySnapshot, dots: _Dots) -> None:
        canvas = frame.canvas
        board = self._board
        self._snapshot = snapshot
        dots.update(snapshot)
        canvas.surface.blit(dots.picture, board)
        ring = shape(_RING, (dots.side + canvas.px(10),) * 2)
        with canvas.clipped(board):
            for meal in snapshot.meals[-12:]:
                if frame.progress(meal.at, FLASH_SECONDS) < 1:
                    x, y = dots.pixels[meal.cell[0]], dots.pixels[meal.cell[1]]
                    canvas.put(ring, (board.left + x + dots.side / 2, board.top + y + dots.side / 2))

    def piece_at(self, position: Position | None) -> str | None:
        """Found on demand: keeping a spot for each of thousands of pieces would cost a frame."""
        board = self._board
        if position is None or self._snapshot is None or not board.collidepoint(position):
            return None
        x, y = ((position[axis] - board.topleft[axis]) * self._size // board.width for axis in (0, 1))
        reach = 4 * self._size // board.width
        for piece in self._snapshot.pieces:
            if abs(piece.cell[0] - x) <= reach and abs(piece.cell[1] - y) <= reach:
                return piece.name
        return None

    def name_piece(self, canvas: Canvas, position: Position | None) -> None:
        """No name on hover, for the same reason."""

    def _draw_figures(self, frame: Frame, panel: Rect, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        if frame.now - self._measured_at >= FIGURE_SECONDS:
            self._figures = self._measure()
            self._measured_at = frame.now
        canvas.surface.fill(theme.PANEL, panel)
        room = canvas.inside(panel)
        for name, value in self._figures or [("Enemies", f"{len(snapshot.pieces):,}")]:
            canvas.text(name, canvas.cut_top(room, 16, gap=0).midleft, theme.SMALL, theme.MUTED)
            canvas.text(value, canvas.cut_top(room, 26, gap=4).midleft, 22, theme.YELLOW, width=room.width)
        height = canvas.px(theme.BUTTON_HEIGHT)
        frame.quit_button(Rect(room.left, room.bottom - height, room.width, height))
