"""Frenzy's window: the score, the meals and the controls, beside the grid or above it."""

from collections.abc import Iterator, Sequence

from pygame import Rect

from ....games.frenzy import rules
from ....games.frenzy.game import Frenzy, status_text
from ....games.frenzy.messages import Faster, FrenzySnapshot, Meal, Move, Slower, Spawn
from ....games.kit.board import PLAYER, Restart
from ...audio.sounds import Sound
from ...kit import theme
from ...kit.canvas import Canvas
from ...kit.widgets import ARROWS, ENTER, draw_thumb
from ..kit.scene import Culprit, Frame, Scene
from .own import draw_own, lost_bot
from .pieces import OVERHANG, OWN_PAINTS, GridPicture, body

#: The height of a card above the grid, and the least width of one beside it: in two columns, and in one.
CARD_HEIGHT = 84
NARROW_COLUMN = 200
WIDE_COLUMN = 270
LATE_STEP_SECONDS = 0.7
MOVES: dict[str, Move] = {step: Move(step) for step in rules.STEPS}

_BASICS = (
    "You are the yellow P. Land on an enemy to eat it, before one lands on you. The board wraps on all "
    "four sides, and each enemy's arrow shows where it will step next. Squares climb stairs, hexagons "
    "spiral and stars hunt you."
)
_CLASSIC_KEYS = (("Click, or E", "Add an enemy at the pointer"), ("+ and -", "Faster and slower enemies"))


def steer(frame: Frame, snapshot: FrenzySnapshot) -> None:
    if snapshot.status == "running" and not frame.covered:
        frame.controls.steering(lambda step: frame.send(MOVES[step]))
    else:
        frame.controls.no_steering()


def seed_text(frame: Frame, snapshot: FrenzySnapshot) -> str:
    """A seed deals only the first game of a run."""
    return f"Seed {frame.seed}" + (f", game {snapshot.game}" if snapshot.game > 1 else "")


def _lay_out(canvas: Canvas) -> tuple[Rect, ...]:
    """The room for the grid, the score, the status, the meals and the buttons: whichever way the grid is largest."""
    room = canvas.inside(canvas.area, 12)
    gap = canvas.px(theme.GAP)
    space = Rect(0, 0, *[room.height + 2 * gap] * 2).move_to(center=room.center)
    spare = room.width - space.width
    if spare // 2 - gap >= canvas.px(NARROW_COLUMN):
        left = Rect(0, room.top, min(spare // 2 - gap, canvas.px(WIDE_COLUMN)), room.height)
        left.right = space.left - gap
        meals = left.move_to(left=space.right + gap)
        score = canvas.cut_top(left, 150)
        buttons = canvas.cut_bottom(left, 2 * CARD_HEIGHT + theme.GAP)
        return space, score, left, meals, buttons
    space.width = min(space.width, room.width - canvas.px(WIDE_COLUMN) - gap)
    if space.width > room.height - canvas.px(CARD_HEIGHT):
        left = room.move_to(width=min(room.width - space.width - gap, canvas.px(1.2 * WIDE_COLUMN)))
        left.left += (room.width - left.width - space.width) // 2
        score, status = (canvas.cut_top(left, CARD_HEIGHT) for _ in range(2))
        buttons = canvas.cut_bottom(left, CARD_HEIGHT)
        return space.move_to(left=left.right + gap), score, status, left, buttons
    cards = canvas.split(canvas.cut_top(room, CARD_HEIGHT), 1, 1.55, 0.9, 2.1)
    return room, *cards


def _is_tall(canvas: Canvas, card: Rect) -> bool:
    return card.height > canvas.px(CARD_HEIGHT)


def _panel(canvas: Canvas, card: Rect) -> Rect:
    canvas.box(card, theme.PANEL)
    return card.inflate(-canvas.px(24), -canvas.px(24 if _is_tall(canvas, card) else 18))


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
        self._game = game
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
        space, score, status, meals, buttons = _lay_out(canvas)
        self._draw_score(frame, score, snapshot)
        self._draw_status(frame, status, snapshot)
        self._draw_meals(frame, meals, snapshot.meals)
        self._draw_buttons(frame, buttons, snapshot)
        grid = GridPicture.within(space, self._options.size)
        self.grid = grid
        grid.draw_floor(canvas)
        grid.draw_threats(canvas, snapshot, theme.GREEN + "1c")
        grid.draw_pieces(frame, snapshot, OWN_PAINTS)
        with canvas.clipped(grid.rect):
            for meal in snapshot.meals[-12:]:
                grid.draw_meal(frame, meal)
        grid.jolt(frame, snapshot)
        self.spots = grid.spots
        draw_own(frame, self._game, snapshot, grid.spots, grid.cell_rect)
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
        return (
            Culprit(death.eater, lost_bot(snapshot) or f"{death.eater_label} ate you", death.victim) if death else None
        )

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
        room = _panel(canvas, card)
        tall = _is_tall(canvas, card)
        canvas.text("Consumption", room.topleft, theme.BODY, theme.MUTED, "topleft")
        count_at = (room.left, room.centery if tall else room.bottom - canvas.px(21))
        canvas.text(str(snapshot.consumption), count_at, 72 if tall else 42, theme.YELLOW)
        if frame.live:
            record = "No record" if snapshot.unranked or not frame.ranked else f"Best {frame.best}"
            corner = "bottomleft" if tall else "bottomright"
            canvas.text(record, getattr(room, corner), 15 if tall else theme.SMALL, theme.MUTED, corner)

    def _draw_status(self, frame: Frame, card: Rect, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        room = _panel(canvas, card)
        if _is_tall(canvas, card):
            status, piece, pace, mode, seed = (canvas.cut_top(room, height, gap=2) for height in (42, 36, 36, 28, 28))
            anchor = "midleft"
            size = theme.LARGE
        else:
            status, piece, mode = (canvas.cut_top(room, height, gap=2) for height in (24, 22, 16))
            pace = piece
            seed = canvas.split(mode, 1, 1.7)[1]
            anchor = "midright"
            size = theme.BODY
        colour = theme.GREEN if snapshot.death is None else theme.RED
        canvas.text(status_text(snapshot.status), status.midleft, 22, colour)
        words = canvas.text(f"Piece is {rules.PLAYER_LABEL}", piece.midleft, size)
        canvas.put(body(None, canvas.px(size + 4)), (words.right + canvas.px(6), piece.centery), "midleft")
        canvas.text(f"Pace {snapshot.interval_ms} ms", getattr(pace, anchor), size, anchor=anchor)
        small = 0.8 * size
        kinds = ", ".join(dict.fromkeys(self._options.enemies)) or self._options.motion
        title = "Rush" if self._options.rush else "Classic"
        room_for_it = mode.width if seed.top != mode.top else seed.left - mode.left + canvas.px(20)
        canvas.text(f"{title}, {kinds}", mode.midleft, small, theme.MUTED, width=room_for_it)
        canvas.text(seed_text(frame, snapshot), getattr(seed, anchor), small, theme.MUTED, anchor, seed.width)

    def _draw_meals(self, frame: Frame, card: Rect, meals: tuple[Meal, ...]) -> None:
        canvas = frame.canvas
        room = _panel(canvas, card)
        tall = _is_tall(canvas, card)
        if tall:
            canvas.text("Meals", canvas.cut_top(room, 20, gap=4).midleft, theme.BODY, theme.MUTED)
        first, other = (38, 25) if tall else (22, 15)
        fit = 1 + (room.height - canvas.px(first) + canvas.px(4)) // canvas.px(other)
        furthest = max(0, len(meals) - fit)

        def scroll(rows: int) -> None:
            self._scrolled = min(furthest, max(0, self._scrolled + rows))

        frame.controls.wheel(card, scroll)
        frame.controls.key(("page up",), lambda: scroll(1 - fit), repeats=True)
        frame.controls.key(("page down",), lambda: scroll(fit - 1), repeats=True)
        if not meals:
            canvas.text("No meals yet", room.center, theme.BODY, theme.DISABLED, "center")
            return
        scroll(0)
        draw_thumb(canvas, room, self._scrolled, fit, len(meals))
        earlier = meals[-2::-1][self._scrolled :]  # the eat message itself stays on top
        for meal in (meals[-1], *earlier[: fit - 1]):
            newest = meal is meals[-1]
            row = canvas.cut_top(room, first if newest else other, gap=0)
            colour = theme.YELLOW if meal.eater == PLAYER else theme.TEXT if newest else theme.MUTED
            size = (first if newest else other) * (0.72 if tall else 0.92)
            canvas.text(meal.text, row.midleft, size, colour)
            canvas.text(f"#{meal.number}", (row.right - canvas.px(10), row.centery), 12, theme.DISABLED, "midright")

    def _draw_buttons(self, frame: Frame, room: Rect, snapshot: FrenzySnapshot) -> None:
        canvas = frame.canvas
        controls = frame.controls
        if _is_tall(canvas, room):
            pace, pause, restart, leave = (canvas.cut_top(room, theme.BUTTON_HEIGHT) for _ in range(4))
            faster, slower = canvas.split(pace, 1, 1)
        else:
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
        # The card goes in the middle of the larger space above or below the culprit, and never over it.
        culprit = grid.cell_rect(death.cell).scale_by(1 + 2 * OVERHANG)
        card = Rect(0, 0, canvas.px(440), canvas.px(216)).move_to(centerx=grid.rect.centerx)
        if culprit.centery < grid.rect.centery:
            card.top = max(culprit.bottom, (culprit.bottom + grid.rect.bottom - card.height) // 2)
        else:
            card.bottom = min(culprit.top, (grid.rect.top + culprit.top + card.height) // 2)
        room = canvas.dialog(card, 440, 216, theme.RED)
        self.spots = {name: spot for name, spot in self.spots.items() if not spot.colliderect(card)}
        record = frame.ranked and not snapshot.unranked and 0 < frame.best <= snapshot.consumption
        canvas.text("GAME IS OVER!", canvas.cut_top(room, 34, gap=4).center, theme.TITLE, theme.RED, "center")
        killer = lost_bot(snapshot) or f"{death.eater_label} ({death.eater}) ate you"
        canvas.text(killer, canvas.cut_top(room, 26, gap=2).center, theme.LARGE, anchor="center", width=room.width)
        score = f"Consumption {snapshot.consumption}"
        if record:
            score += ", your best!"
        canvas.text(score, canvas.cut_top(room, 26).center, theme.LARGE, theme.YELLOW, "center")
        frame.replay_buttons(canvas.cut_top(room, 32), lost=True, size=15)
        frame.controls.button(canvas, room, "Restart", frame.sends(Restart()), ENTER, primary=True, name="Play again")
