"""The window of Waves: the grid, between the score and a key to the pickups and enemies."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace
from pygame import Rect

from ....games.frenzy.messages import Meal
from ....games.frenzy.rules import OWN_MOTIONS, Motion
from ....games.frenzy.waves import rules
from ....games.frenzy.waves.game import Waves
from ....games.frenzy.waves.messages import WavesSnapshot
from ....games.kit.board import PLAYER
from ...audio.music import Layers
from ...audio.sounds import Sound
from ...kit import theme
from ...kit.canvas import Canvas, lettering
from ...kit.widgets import ARROWS, ENTER
from ..kit.results import CELEBRATION_SECONDS, draw_run
from ..kit.scene import Culprit, Frame, Scene
from .classic import seed_text, steer
from .faces import face
from .own import draw_own, lost_bot
from .pickups import HUES, PURPOSES, badge, draw_flourish, draw_pickup
from .pieces import FROZEN, OVERHANG, PAINTS, GridPicture, body
from .stages import combo_hue, draw_sky, draw_stage, floor_of, music_layers

#: How long the scene of a death shows before the summary covers it.
DEATH_SECONDS = 1.1
BANNER_SECONDS = 1.6
PANEL_WIDTH = 206
#: Strong enough to be red on every floor.
THREAT = "#ff28466c"

_ENEMIES: dict[Motion, tuple[str, str]] = {
    "stairs": ("Climber", "Walks a diagonal"),
    "runner": ("Runner", "Straight and fast"),
    "spiral": ("Spinner", "Spirals outward"),
    "hunter": ("Hunter", "Comes for you"),
    "dodger": ("Dodger", "Runs from you"),
    "charger": ("Charger", "Turns when in line"),
}


class WavesScene(Scene[WavesSnapshot]):
    hint = "Arrows or WASD move. Land on enemies, and keep off the red cells."
    how_to_play = (
        "You are the yellow P. Land on an enemy to eat it, before one lands on you. The board wraps. Each meal "
        f"within {rules.COMBO_SECONDS:g} s of the last raises your combo, and with it the points. Clear a wave early "
        f"for a bonus: after {rules.WAVE_SECONDS:g} s the next one comes anyway. Pickups appear beside enemies."
    )
    keys = (("Arrows or WASD", "Move one cell"), ("R or Enter", "Play again, once the game is over"))
    linger_seconds = DEATH_SECONDS + CELEBRATION_SECONDS

    def __init__(self, game: Waves) -> None:
        super().__init__()
        self._game = game
        kinds = zip(OWN_MOTIONS, game.options.enemies, strict=False)
        own: dict[Motion, tuple[str, str]] = {motion: (kind, "Your own") for motion, kind in kinds}
        #: The name and the habit of each kind of enemy, and the wave that brings it in.
        self._kinds = own or _ENEMIES
        self._first_waves = {motion: 0 if own else wave for wave, motion in enumerate(self._kinds, 1)}
        self.grid = GridPicture(Rect(), game.options.size)

    def draw(self, frame: Frame, snapshot: WavesSnapshot) -> None:
        canvas = frame.canvas
        steer(frame, snapshot)
        room = canvas.inside(canvas.area, 12)
        beside = canvas.px(PANEL_WIDTH + 6)
        grid = GridPicture.within(room.inflate(-2 * beside, canvas.px(16)), self._game.options.size)
        self.grid = grid
        beside += max(canvas.px(8), round(OVERHANG * grid.side))
        left = Rect(0, 0, canvas.px(PANEL_WIDTH), min(room.height, canvas.px(542)))
        left.midleft = (grid.rect.left - beside, room.centery)
        right = left.move(grid.rect.right + beside - left.right, 0)
        # The snapshot's clock runs on until the next snapshot, so that the bars move smoothly.
        running = snapshot.death is None and not snapshot.paused
        clock = snapshot.clock + (max(0.0, frame.now - snapshot.at) if running else 0.0)
        draw_sky(frame, snapshot, clock)
        self._draw_score(frame, left, snapshot, clock)
        self._draw_key(canvas, right, snapshot, clock)
        self._draw_grid(frame, snapshot, clock)
        self.spots = grid.spots
        draw_own(frame, self._game, snapshot, grid.spots, grid.cell_rect)
        if snapshot.death is not None:
            self._draw_death(frame, snapshot, snapshot.death)
        elif snapshot.paused:
            frame.paused_veil(grid.rect)
        elif snapshot.wave:
            self._draw_banner(frame, snapshot, clock)

    def sounds(self, before: WavesSnapshot, after: WavesSnapshot) -> Iterator[Sound]:
        yield from super().sounds(before, after)
        for flourish in (each for each in after.flourishes if each.at > before.at):
            if flourish.kind == "scored":
                yield "meal" if after.combo < 3 else "combo"
            else:
                yield "hit" if flourish.kind == "blocked" else "pickup"
        if after.bonus is not None and before.bonus is None:
            yield "cleared"
        elif after.wave > before.wave and before.bonus is None:
            yield "alarm"

    def layers(self, snapshot: WavesSnapshot) -> Layers:
        return music_layers(snapshot)

    def culprit(self, snapshot: WavesSnapshot) -> Culprit | None:
        if (death := snapshot.death) is None:
            return None
        motion = next((piece.motion for piece in snapshot.pieces if piece.name == death.eater), None)
        caption = f"A {self._kinds[motion][0]} ate you" if motion else "You were eaten"
        return Culprit(death.eater, lost_bot(snapshot) or caption, death.victim)

    def _draw_grid(self, frame: Frame, snapshot: WavesSnapshot, clock: float) -> None:
        canvas = frame.canvas
        grid = self.grid
        frozen = snapshot.thaws is not None
        draw_stage(frame, grid, snapshot, clock)
        if not frozen:
            grid.draw_threats(canvas, snapshot, THREAT)
        draw_pickup(frame, grid, snapshot, clock)
        paints = dict.fromkeys(PAINTS, FROZEN) if frozen else PAINTS
        grid.draw_pieces(frame, snapshot, paints, shielded=snapshot.shielded, frozen=frozen)
        with canvas.clipped(grid.rect):
            for meal in snapshot.meals[-12:]:
                if meal.eater != PLAYER:
                    grid.draw_meal(frame, meal)
            for flourish in snapshot.flourishes:
                draw_flourish(frame, grid, flourish)
        grid.jolt(frame, snapshot)
        for flourish in snapshot.flourishes:
            if flourish.kind in ("blast", "blocked"):
                canvas.shake(grid.rect, 7, frame.progress(flourish.at, 0.35))

    def _draw_banner(self, frame: Frame, snapshot: WavesSnapshot, clock: float) -> None:
        """See-through, since play goes on under it."""
        if snapshot.bonus is not None:
            since = snapshot.next_wave - rules.BREAK_SECONDS
            colour = theme.GREEN
            heading = "Cleared!"
            detail = f"Time bonus +{snapshot.bonus}"
        else:
            since = snapshot.wave_began
            colour = theme.TEXT
            heading = f"Wave {snapshot.wave}"
            new = [motion for motion, wave in self._first_waves.items() if wave == snapshot.wave]
            detail = "Eat them all" if snapshot.wave == 1 else f"New: {_ENEMIES[new[0]][0]}s" if new else "Faster!"
        if (left := 1 - (clock - since) / BANNER_SECONDS) > 0:
            canvas = frame.canvas
            x, y = self.grid.rect.center
            alpha = 0.6 if frame.reduced_motion else min(0.75, 2 * left)
            canvas.put(lettering(heading, canvas.px(60), colour), (x, y - canvas.px(20)), alpha=alpha)
            canvas.put(lettering(detail, canvas.px(24), theme.YELLOW), (x, y + canvas.px(32)), alpha=alpha)

    def _draw_score(self, frame: Frame, room: Rect, snapshot: WavesSnapshot, clock: float) -> None:
        canvas = frame.canvas
        card = _panel(canvas, canvas.cut_top(room, 124), "Score")
        canvas.text(f"{snapshot.score:,}", canvas.cut_top(card, 50, gap=2).midleft, 44, theme.YELLOW, width=card.width)
        if frame.live:
            ahead = frame.ranked and 0 < frame.best < snapshot.score
            best = "A new best!" if ahead else "No record" if self._game.has_foreign_actors else f"Best {frame.best:,}"
            canvas.text(best, card.midleft, 15, theme.GREEN if ahead else theme.MUTED)

        card = _panel(canvas, canvas.cut_top(room, 124), "Combo")
        left = (snapshot.combo_ends - clock) / rules.COMBO_SECONDS
        combo = snapshot.combo if left > 0 else 0
        hue = combo_hue(combo) if combo else theme.DISABLED
        row = canvas.cut_top(card, 54)
        canvas.text(f"x{max(1, combo)}", row.midleft, 40 + combo, hue)
        following = rules.MEAL_POINTS * min(rules.HIGHEST_COMBO, combo + 1)
        canvas.text(f"Next +{following}", row.midright, 15, theme.MUTED, "midright")
        canvas.bar(canvas.cut_top(card, 12), left, hue)

        card = _panel(canvas, canvas.cut_top(room, 156), f"Pace {snapshot.interval_ms} ms")
        canvas.text(f"Wave {max(1, snapshot.wave)}", canvas.cut_top(card, 42, gap=0).midleft, theme.TITLE)
        enemies = sum(piece.name != PLAYER for piece in snapshot.pieces)
        wait = max(0.0, snapshot.next_wave - clock)
        canvas.text(
            f"{enemies} left" if enemies else "Cleared", canvas.cut_top(card, 22, gap=6).midleft, 18, theme.GREEN
        )
        canvas.bar(
            canvas.cut_top(card, 12, gap=4),
            wait / rules.WAVE_SECONDS,
            theme.RED if enemies and wait < 5 else theme.BLUE,
        )
        canvas.text(f"Next wave in {int(wait) + 1} s", card.midleft, 14, theme.MUTED)

        frame.quit_button(canvas.cut_bottom(room, theme.BUTTON_HEIGHT))
        frame.pause_box(canvas.cut_bottom(room, theme.BUTTON_HEIGHT), snapshot.paused)
        canvas.text(seed_text(frame, snapshot), room.center, theme.SMALL, theme.MUTED, "center", room.width)

    def _draw_key(self, canvas: Canvas, room: Rect, snapshot: WavesSnapshot, clock: float) -> None:
        card = _panel(canvas, canvas.cut_top(room, 194), "Pickups")
        active: dict[rules.PickupKind, str] = {"shield": "Ready"} if snapshot.shielded else {}
        if snapshot.thaws is not None:
            active["freeze"] = f"{max(0.0, snapshot.thaws - clock):.1f} s left"
        for kind in rules.PICKUPS:
            row = canvas.cut_top(card, 46, gap=4)
            if kind in active:
                canvas.box(row.inflate(canvas.px(10), 0), theme.RAISED, HUES[kind])
            canvas.put(badge(kind, canvas.px(36)), row.midleft, "midleft")
            _caption(canvas, row, kind.title(), active.get(kind, PURPOSES[kind]), HUES[kind])
        card = _panel(canvas, room, "Enemies")
        for motion, wave in self._first_waves.items():
            row = canvas.cut_top(card, 45, gap=4)
            met = wave <= snapshot.wave
            spot = canvas.put(body(motion, canvas.px(38), PAINTS[motion]), row.midleft, "midleft", 1 if met else 0.15)
            if met:
                canvas.put(face("calm", "left", spot.width), (spot.centerx, spot.centery + canvas.px(4)))
            name, habit = self._kinds[motion] if met else ("?", f"From wave {wave}")
            _caption(canvas, row, name, habit, theme.TEXT if met else theme.DISABLED)

    def _draw_death(self, frame: Frame, snapshot: WavesSnapshot, death: Meal) -> None:
        self.grid.draw_death(frame.canvas, death)
        if frame.ledger is None:
            return
        if frame.now - death.at < DEATH_SECONDS:
            frame.controls.key((*ENTER, "r"), frame.again)
            frame.controls.key(tuple(ARROWS), lambda: None)  # a late step must not move the focus
            return
        self.spots = {}
        culprit = self.culprit(snapshot)
        assert culprit is not None
        facts = (("Meals", str(snapshot.consumption)), ("Best combo", f"x{max(1, snapshot.best_combo)}"))
        run = self._game.run_so_far(snapshot)
        picture = partial(_draw_close_up, frame, snapshot, self.grid.size)
        draw_run(frame, frame.ledger, run, culprit.caption, "points", facts, death.at + DEATH_SECONDS, picture)
        frame.controls.no_steering()


def _draw_close_up(frame: Frame, snapshot: WavesSnapshot, size: int, rect: Rect) -> None:
    """The culprit and the cells around it, for the summary, which covers the board."""
    assert snapshot.death is not None
    x, y = snapshot.death.cell
    moved = (
        replace(each, cell=((each.cell[0] - x + 1) % size, (each.cell[1] - y + 1) % size), next=None)
        for each in snapshot.pieces
    )
    near = replace(snapshot, pieces=tuple(each for each in moved if max(each.cell) < 3), meals=())
    grid = GridPicture(rect, 3)
    grid.draw_floor(frame.canvas, look=floor_of(snapshot.wave))
    grid.draw_pieces(frame, near, PAINTS)
    grid.draw_death(frame.canvas, replace(snapshot.death, cell=(1, 1)))


def _panel(canvas: Canvas, rect: Rect, title: str) -> Rect:
    canvas.box(rect, theme.PANEL)
    room = canvas.inside(rect, 12)
    canvas.text(title, canvas.cut_top(room, 20, gap=4).midleft, 15, theme.MUTED)
    return room


def _caption(canvas: Canvas, row: Rect, name: str, detail: str, colour: str) -> None:
    x = row.left + canvas.px(44)
    canvas.text(name, (x, row.centery - canvas.px(9)), theme.BODY, colour, width=row.right - x + canvas.px(6))
    canvas.text(detail, (x, row.centery + canvas.px(10)), 14, theme.MUTED, width=row.right - x + canvas.px(6))
