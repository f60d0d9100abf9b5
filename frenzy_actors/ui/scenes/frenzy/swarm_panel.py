"""What stands around the field in Swarm: the stages, the score, the combo and the map."""

import math
from collections.abc import Sequence

from pygame import Rect, Surface

from ....games.frenzy.rules import Options
from ....games.frenzy.swarm import rules
from ....games.frenzy.swarm.messages import SwarmSnapshot
from ....games.kit.board import Cell
from ...kit import theme
from ...kit.canvas import Canvas, shape
from ..kit.scene import Frame
from .camera import Camera
from .classic import seed_text
from .crowd import hue

STAGE_HUES = (theme.GREEN, theme.BLUE, "#c49cff", theme.RED)

_HEART = "M50 88C20 66 8 50 8 34a21 21 0 0 1 42-4 21 21 0 0 1 42 4c0 16-12 32-42 54z"


def heart(full: bool, side: int) -> Surface:
    fill, edge = (theme.RED, "#ffb0a8") if full else ("none", theme.OUTLINE)
    return shape(f'<path d="{_HEART}" fill="{fill}" stroke="{edge}" stroke-width="7"/>', (side, side))


def _dot(side: int, colour: str) -> Surface:
    return shape(f'<circle cx="50" cy="50" r="42" fill="{colour}" stroke="#0d1126" stroke-width="14"/>', (side, side))


def draw_stages(canvas: Canvas, row: Rect, snapshot: SwarmSnapshot, clock: float, options: Options) -> None:
    """A bar for each. The first three fill with time, and the last as the swarm dwindles."""
    enemies = len(snapshot.pieces) - (snapshot.death is None)
    rects = canvas.split(row, *[1] * rules.LAST_STAGE)
    for number, (stage, colour, rect) in enumerate(zip(rules.STAGES, STAGE_HUES, rects, strict=True), 1):
        words = canvas.cut_top(rect, 17, gap=3)
        done = float(number < snapshot.stage)
        current = number == snapshot.stage
        colour = colour if current else theme.DISABLED
        name = canvas.text(stage.name, words.midleft, 15, colour)
        beside = (name.right + canvas.px(10), words.centery)
        if current and number == rules.LAST_STAGE:
            done = 1 - enemies / options.swarm
            canvas.text(f"{enemies:,} to go", beside, 14)
        elif current:
            seconds = rules.stage_seconds(options.interval_ms)
            done = (clock - snapshot.stage_began) / seconds
            canvas.text(f"{math.ceil(max(0, 1 - done) * seconds)} s", beside, 14)
        canvas.bar(rect, done, colour, theme.RAISED)


def draw_panel(
    frame: Frame,
    room: Rect,
    snapshot: SwarmSnapshot,
    clock: float,
    camera: Camera,
    biggest: Sequence[tuple[Cell, int]],
    options: Options,
) -> None:
    canvas = frame.canvas
    _draw_score(frame, _card(canvas, canvas.cut_top(room, 112)), snapshot, options)
    _draw_combo(canvas, _card(canvas, canvas.cut_top(room, 76)), snapshot, clock)
    card = _card(canvas, canvas.cut_top(room, 226))
    words = canvas.cut_top(card, 20, gap=6)
    canvas.text(f"Swarm of {options.swarm:,}", words.midleft, 14)
    if biggest:
        canvas.text(f"Top {biggest[0][1]:,}", words.midright, 14, hue(biggest[0][1]), "midright")
    camera.draw_map(canvas, Rect(card.topleft, (card.width, card.width)), snapshot)
    for cell, worth in reversed(biggest):
        canvas.put(_dot(canvas.px(5 + 1.5 * rules.rank(worth)), hue(worth)), camera.on_map(cell))
    canvas.put(_dot(canvas.px(9), theme.YELLOW), camera.on_map(snapshot.focus))
    camera.zoom_buttons(canvas, frame.controls, canvas.cut_top(room, 28, gap=4))
    pause, leave = canvas.split(canvas.cut_bottom(room, theme.BUTTON_HEIGHT, gap=4), 1.4, 1)
    frame.pause_box(pause, snapshot.paused)
    frame.quit_button(leave)
    canvas.text(seed_text(frame, snapshot), room.center, theme.SMALL, theme.MUTED, "center", room.width)


def _card(canvas: Canvas, rect: Rect) -> Rect:
    canvas.box(rect, theme.PANEL)
    return canvas.inside(rect, 10)


def _draw_score(frame: Frame, card: Rect, snapshot: SwarmSnapshot, options: Options) -> None:
    canvas = frame.canvas
    words = canvas.cut_top(card, 18, gap=0)
    canvas.text("Score", words.midleft, 15, theme.MUTED)
    if frame.live:
        ahead = frame.ranked and 0 < frame.best < snapshot.score
        best = "A new best!" if ahead else f"Best {frame.best:,}"
        best = "No record" if options.enemies or options.player else best
        canvas.text(best, words.midright, 14, theme.GREEN if ahead else theme.MUTED, "midright")
    canvas.text(f"{snapshot.score:,}", canvas.cut_top(card, 46, gap=2).midleft, 36, theme.YELLOW, width=card.width)
    for life in range(rules.MOST_LIVES):
        canvas.put(
            heart(life < snapshot.lives, canvas.px(26)), (card.left + life * canvas.px(30), card.centery), "midleft"
        )


def _draw_combo(canvas: Canvas, card: Rect, snapshot: SwarmSnapshot, clock: float) -> None:
    combo = snapshot.combo
    colour = theme.PINK if combo >= 20 else theme.ORANGE if combo else theme.DISABLED
    row = canvas.cut_top(card, 42, gap=4)
    canvas.text("Combo", row.midleft, 15, theme.MUTED)
    canvas.text(f"x{max(1, combo)}", row.midright, 36, colour, "midright")
    canvas.bar(card, (snapshot.combo_halves - clock) / rules.COMBO_SECONDS if combo else 0, colour)
