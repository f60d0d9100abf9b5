"""The stress test's window: Swarm's camera, or a dot for each enemy, beside the live figures."""

from collections.abc import Callable, Sequence

from pygame import Rect

from ....games.frenzy.game import Frenzy
from ....games.frenzy.messages import FrenzySnapshot
from ....games.frenzy.rules import STEPS
from ...kit import theme
from ...kit.canvas import Canvas, Point, shape
from ...kit.widgets import Controls, Position
from ..kit.scene import Frame, Scene
from .camera import Camera
from .crowd import draw_crowd
from .dots import Dots
from .own import draw_own

Figures = Sequence[tuple[str, str]]

FIGURE_SECONDS = 0.5
FLASH_SECONDS = 0.3
PANEL_WIDTH = 220
#: The zoom at which all of the board shows, as dots.
WHOLE = -1
#: With more enemies the window opens at that zoom, which leaves them more of the processor.
MOST_FOR_CLOSE_UP = 2000
PAN_CELLS = 3
#: The share of the way to its goal that the camera goes in a frame.
PAN_EASE = 0.25
_RING = f'<circle cx="50" cy="50" r="42" fill="none" stroke="{theme.YELLOW}" stroke-width="12"/>'


class StressScene(Scene[FrenzySnapshot]):
    hint = "Each piece is an enemy actor. Arrows or a click on the map move the camera."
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
        self._game = game
        self._size = game.options.size
        self.grid = Camera(self._size, widest=WHOLE)
        self.grid.zoom = WHOLE if game.options.swarm > MOST_FOR_CLOSE_UP else 0
        self._goal: Point = (self._size // 2, self._size // 2)
        self.grid.centre = self._goal
        self._measure = figures
        self._figures: Figures = ()
        self._measured_at = -FIGURE_SECONDS
        self._dots = Dots(self._size, theme.GREEN)
        self._snapshot: FrenzySnapshot | None = None

    def draw(self, frame: Frame, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        camera = self.grid
        space = canvas.inside(canvas.area, 10)
        panel = Rect(space.right - canvas.px(PANEL_WIDTH), space.top, canvas.px(PANEL_WIDTH), space.height)
        space.width -= panel.width + canvas.px(10)
        frame.controls.steering(self._pan)
        share = PAN_EASE if frame.live else 1  # a replay that stands still is drawn only once
        across, down = camera.away(self._goal)
        camera.aim(canvas, space, (camera.centre[0] + across * share, camera.centre[1] + down * share))
        if camera.zoom == WHOLE:
            camera.rect = Rect(0, 0, min(space.size), min(space.size)).move_to(center=space.center)
            self._draw_dots(frame, snapshot)
        else:
            with canvas.clipped(camera.rect):
                camera.draw_ground(canvas)
                draw_crowd(frame, camera, snapshot, {})
                draw_own(frame, self._game, snapshot, camera.spots, camera.cell_rect)
        self.spots = camera.spots
        self._draw_panel(frame, panel, snapshot)
        self.look_around(frame.controls)

    def look_around(self, controls: Controls) -> None:
        camera = self.grid
        camera.take_zoom_key(controls)
        if camera.zoom == WHOLE:
            controls.area(camera.rect, self._close_in)
        else:
            controls.area(camera.map, lambda position: setattr(self, "_goal", camera.under_map(position)))

    def touch_up(self, frame: Frame, snapshot: FrenzySnapshot) -> bool:
        if self.grid.zoom != WHOLE or self._snapshot is None or frame.now - self._measured_at >= FIGURE_SECONDS:
            return False
        if snapshot is not self._snapshot:
            self._draw_dots(frame, snapshot)
        return True

    def piece_at(self, position: Position | None) -> str | None:
        """Among dots it is found on demand: keeping a spot for each of thousands of pieces would cost a frame."""
        board = self.grid.rect
        if self.grid.zoom != WHOLE or position is None or self._snapshot is None or not board.collidepoint(position):
            return super().piece_at(position)
        x, y = self._cell_under(position)
        reach = 4 * self._size // board.width
        for piece in self._snapshot.pieces:
            if abs(piece.cell[0] - x) <= reach and abs(piece.cell[1] - y) <= reach:
                return piece.name
        return None

    def name_piece(self, canvas: Canvas, position: Position | None) -> None:
        if self.grid.zoom != WHOLE:
            super().name_piece(canvas, position)

    def _pan(self, direction: str) -> None:
        across, down = next(step for name, step in STEPS.items() if name == direction)
        cells = min(PAN_CELLS, self._size / 8)  # or the shorter way to the goal would be backward
        self._goal = (self._goal[0] + across * cells, self._goal[1] + down * cells)

    def _cell_under(self, position: Position) -> Position:
        board = self.grid.rect
        x, y = ((position[axis] - board.topleft[axis]) * self._size // board.width for axis in (0, 1))
        return x, y

    def _close_in(self, position: Position) -> None:
        self._goal = self._cell_under(position)
        self.grid.centre = self._goal
        self.grid.zoom = 0

    def _draw_dots(self, frame: Frame, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        board = self.grid.rect
        dots = self._dots
        self._snapshot = snapshot
        canvas.surface.blit(dots.picture(snapshot, board.width), board)
        ring = shape(_RING, (dots.side + canvas.px(10),) * 2)
        with canvas.clipped(board):
            for meal in snapshot.meals[-12:]:
                if frame.progress(meal.at, FLASH_SECONDS) < 1:
                    x, y = dots.pixels[meal.cell[0]], dots.pixels[meal.cell[1]]
                    canvas.put(ring, (board.left + x + dots.side / 2, board.top + y + dots.side / 2))

    def _draw_panel(self, frame: Frame, panel: Rect, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        if frame.now - self._measured_at >= FIGURE_SECONDS:
            self._figures = self._measure()
            self._measured_at = frame.now
        canvas.box(panel, theme.PANEL)
        room = canvas.inside(panel, 10)
        for name, value in self._figures or [("Enemies", f"{len(snapshot.pieces):,}")]:
            row = canvas.cut_top(room, 24, gap=2)
            canvas.text(name, row.midleft, theme.SMALL, theme.MUTED)
            canvas.text(value, row.midright, theme.BODY, theme.YELLOW, "midright")
        frame.quit_button(canvas.cut_bottom(room, theme.BUTTON_HEIGHT))
        self.grid.zoom_buttons(canvas, frame.controls, canvas.cut_bottom(room, 28))
        square = Rect(room.left, room.bottom - room.width, room.width, room.width)
        if self.grid.zoom == WHOLE:
            canvas.paragraph("A dot is an enemy, and a ring is a meal. Click to look closer.", square, 14, centred=True)
        else:
            self.grid.draw_map(canvas, square, snapshot)
