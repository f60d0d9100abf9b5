"""Frenzy's window: the score, the meals and the controls, above the grid."""

from collections.abc import Iterator, Sequence

from pygame import Rect

from ....games.frenzy import rules
from ....games.frenzy.game import Frenzy, status_text
from ....games.frenzy.messages import Faster, FrenzySnapshot, Meal, Move, Slower, Spawn
from ....games.kit.board import PLAYER, Restart
from ...audio.sounds import Sound
from ...kit import theme
from ...kit.widgets import ARROWS, ENTER
from ..kit.scene import Culprit, Frame, Scene
from .pieces import GridPicture, body

MEAL_ROWS = 4
LATE_STEP_SECONDS = 0.7
MOVES: dict[str, Move] = {step: Move(step) for step in rules.STEPS}

_BASICS = (
    "You are the yellow P. Land on an enemy to eat it, before one lands on you. The board wraps on all "
    "four sides, and each enemy's arrow shows where it will step next. Squares climb stairs, hexagons "
    "spiral and stars hunt you."
)
_CLASSIC_KEYS = (("Click, or E", "Add an enemy at the pointer"), ("+ and -", "Faster and slower enemies"))


def steer(frame: Frame, snapshot: FrenzySnapshot) -> None:
    if snapshot.death is None and not frame.covered:
        frame.controls.steering(lambda step: frame.send(MOVES[step]))
    else:
        frame.controls.no_steering()


def seed_text(frame: Frame, snapshot: FrenzySnapshot) -> str:
    """A seed deals only the first game of a run."""
    return f"Seed {frame.seed}" + (f", game {snapshot.game}" if snapshot.game > 1 else "")


class FrenzyScene(Scene[FrenzySnapshot]):
    hint = "Arrows or WASD move. Click for an enemy."
    pad = "The stick steers, shoulders set the pace; A is Enter, B is Esc, Start pauses"
    how_to_play = f"{_BASICS} A game with a clicked enemy sets no record."
    keys: Sequence[tuple[str, str]] = (
        ("Arrows or WASD", "Move one cell"),
        *_CLASSIC_KEYS,
        ("R or Enter", "Restart, once the game is over"),
        ("Page Up, Page Down", "Scroll the meals"),
    )

    def __init__(self, game: Frenzy) -> None:
        super().__init__()
        self._options = game.options
        self._scrolled = 0
        self.grid = GridPicture(Rect(), game.options.size)
        if game.options.rush:
            self.hint = "Arrows or WASD move."
            self.pad = Scene.pad
            self.how_to_play = f"{_BASICS} In Rush, ever more and faster enemies come by themselves."
            self.keys = [row for row in self.keys if row not in _CLASSIC_KEYS]

    def draw(self, frame: Frame, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        steer(frame, snapshot)
        room = canvas.column(1000)
        score, status, meals, buttons = canvas.split(canvas.cut_top(room, 84, gap=10), 1, 1.55, 0.9, 2.1)
        self._draw_score(frame, score, snapshot)
        self._draw_status(frame, status, snapshot)
        self._draw_meals(frame, meals, snapshot.meals)
        self._draw_buttons(frame, buttons, snapshot)
        grid = GridPicture(canvas.inside(room, 2), self._options.size)
        self.grid = grid
        grid.draw_floor(canvas)
        with canvas.clipped(grid.rect):
            grid.draw_threats(canvas, snapshot, theme.GREEN + "1c")
            grid.draw_pieces(frame, snapshot, {})
            for meal in snapshot.meals[-12:]:
                grid.draw_meal(frame, meal)
        grid.jolt(frame, snapshot)
        self.spots = grid.spots
        self._take_input(frame, snapshot)
        if snapshot.death is not None:
            self._draw_death(frame, snapshot, snapshot.death)
        elif snapshot.paused:
            frame.paused_veil(grid.rect)

    def sounds(self, before: FrenzySnapshot, after: FrenzySnapshot) -> Iterator[Sound]:
        yield from super().sounds(before, after)
        if after.consumption > before.consumption:
            yield "meal"
        elif after.meals[-1:] != before.meals[-1:]:
            yield "nibble"

    def culprit(self, snapshot: FrenzySnapshot) -> Culprit | None:
        death = snapshot.death
        return Culprit(death.eater, f"{death.eater_label} ate you", death.victim) if death else None

    def _take_input(self, frame: Frame, snapshot: FrenzySnapshot) -> None:
        controls = frame.controls
        grid = self.grid
        controls.area(grid.rect, lambda position: frame.send(Spawn(grid.cell_at(position))))
        if controls.pointer is not None and controls.hovering(grid.rect):
            cell = grid.cell_at(controls.pointer)
            controls.key(("e",), frame.sends(Spawn(cell)))
            if not self._options.rush and snapshot.death is None:
                frame.canvas.box(grid.cell_rect(cell), "#ffffff14", theme.OUTLINE, radius=4)
        else:
            controls.key(("e",), lambda: controls.refuse("Point at a cell first"))

    def _draw_score(self, frame: Frame, card: Rect, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        canvas.box(card, theme.PANEL)
        room = canvas.inside(card, 9)
        canvas.text("Consumption", room.topleft, theme.BODY, theme.MUTED, "topleft")
        count_at = (room.left, room.bottom + canvas.px(4))
        canvas.text(str(snapshot.consumption), count_at, 42, theme.YELLOW, "bottomleft")
        if frame.live:
            record = "No record" if snapshot.unranked or not frame.ranked else f"Best {frame.best}"
            canvas.text(record, room.bottomright, theme.SMALL, theme.MUTED, "bottomright")

    def _draw_status(self, frame: Frame, card: Rect, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        canvas.box(card, theme.PANEL)
        room = canvas.inside(card, 9)
        colour = theme.GREEN if snapshot.death is None else theme.RED
        canvas.text(status_text(snapshot.status), canvas.cut_top(room, 24, gap=2).midleft, 22, colour)
        middle = canvas.cut_top(room, 22, gap=2)
        words = canvas.text(f"Piece is {rules.PLAYER_LABEL}", middle.midleft)
        canvas.put(body(None, canvas.px(20)), (words.right + canvas.px(6), middle.centery), "midleft")
        canvas.text(f"Pace {snapshot.interval_ms} ms", middle.midright, anchor="midright")
        mode = f"{'Rush' if self._options.rush else 'Classic'}, {self._options.motion}"
        words = canvas.text(mode, room.midleft, theme.SMALL, theme.MUTED)
        spare = room.right - words.right - canvas.px(8)
        canvas.text(seed_text(frame, snapshot), room.midright, theme.SMALL, theme.MUTED, "midright", spare)

    def _draw_meals(self, frame: Frame, card: Rect, meals: tuple[Meal, ...]) -> None:
        canvas = frame.canvas
        canvas.box(card, theme.PANEL)
        room = canvas.inside(card, 8)
        furthest = max(0, len(meals) - MEAL_ROWS)

        def scroll(rows: int) -> None:
            self._scrolled = min(furthest, max(0, self._scrolled + rows))

        frame.controls.wheel(card, scroll)
        frame.controls.key(("page up",), lambda: scroll(1 - MEAL_ROWS), repeats=True)
        frame.controls.key(("page down",), lambda: scroll(MEAL_ROWS - 1), repeats=True)
        if not meals:
            canvas.text("No meals yet", room.center, theme.BODY, theme.DISABLED, "center")
            return
        scroll(0)
        if furthest:
            thumb = Rect(room.right - canvas.px(3), room.top, canvas.px(5), canvas.px(22))
            thumb.top += (room.height - thumb.height) * self._scrolled // furthest
            canvas.box(thumb, theme.OUTLINE, radius=2)
        earlier = meals[-2::-1][self._scrolled :]  # the eat message itself stays on top
        for meal in (meals[-1], *earlier[: MEAL_ROWS - 1]):
            newest = meal is meals[-1]
            row = canvas.cut_top(room, 22 if newest else 15.5, gap=0)
            colour = theme.YELLOW if meal.eater == PLAYER else theme.TEXT if newest else theme.MUTED
            canvas.text(meal.text, (row.left + canvas.px(2), row.centery), theme.LARGE if newest else 14, colour)
            canvas.text(f"#{meal.number}", (row.right - canvas.px(10), row.centery), 12, theme.DISABLED, "midright")

    def _draw_buttons(self, frame: Frame, room: Rect, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        controls = frame.controls
        pause, faster, slower = canvas.split(canvas.cut_top(room, theme.BUTTON_HEIGHT), 1.5, 1, 1)
        restart, leave = canvas.split(room, 1, 1)
        frame.pause_box(pause, snapshot.paused)
        for rect, label, message, keys, bound in (
            (faster, "++", Faster(), ("+", "=", "pad next"), rules.FASTEST_MS),
            (slower, "--", Slower(), ("-", "_", "pad previous"), rules.SLOWEST_MS),
        ):
            objection = f"The pace stops at {bound} ms" if snapshot.interval_ms == bound else None
            if self._options.rush:
                objection = "Rush sets the pace itself"
            controls.button(canvas, rect, label, frame.sends(message), keys, objection, size=theme.LARGE)
        objection = "Restart is for when the game is over" if snapshot.death is None else None
        controls.button(canvas, restart, "Restart", frame.sends(Restart()), ("r",), objection, primary=True)
        frame.quit_button(leave)

    def _draw_death(self, frame: Frame, snapshot: FrenzySnapshot, death: Meal) -> None:
        canvas = frame.canvas
        grid = self.grid
        grid.draw_death(canvas, death)
        if not frame.live:
            return
        if frame.now - death.at < LATE_STEP_SECONDS:  # a late step must not move the focus
            frame.controls.key(tuple(ARROWS), lambda: None)
        # The card goes in the half of the board where it does not hide what happened.
        half = Rect(grid.rect.topleft, (grid.rect.width, grid.rect.height // 2))
        if grid.cell_rect(death.cell).centery < grid.rect.centery:
            half.top = grid.rect.centery
        room = canvas.dialog(half, 440, 216, theme.RED)
        self.spots = {name: spot for name, spot in self.spots.items() if not spot.colliderect(room)}
        record = frame.ranked and not snapshot.unranked and 0 < frame.best <= snapshot.consumption
        canvas.text("GAME IS OVER!", canvas.cut_top(room, 34, gap=4).center, theme.TITLE, theme.RED, "center")
        killer = f"{death.eater_label} ({death.eater}) ate you"
        canvas.text(killer, canvas.cut_top(room, 26, gap=2).center, theme.LARGE, anchor="center")
        score = f"Consumption {snapshot.consumption}"
        if record:
            score += ", your best!"
        canvas.text(score, canvas.cut_top(room, 26).center, theme.LARGE, theme.YELLOW, "center")
        frame.replay_buttons(canvas.cut_top(room, 32), lost=True, size=15)
        frame.controls.button(canvas, room, "Restart", frame.sends(Restart()), ENTER, primary=True, name="Play again")
