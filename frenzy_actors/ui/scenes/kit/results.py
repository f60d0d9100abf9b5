"""What the games show of how well they went: stars, confetti, and a run beside its top-ten table."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from random import Random

from pygame import Rect, Surface

from ....games.kit.records import MOST_STARS, Run
from ...kit import theme
from ...kit.canvas import Canvas, Point, shape
from ...kit.widgets import ENTER
from ...store.ledger import Ledger
from ...store.saves import TABLE_ROWS
from .scene import Frame

#: How long the confetti falls, which is the longest that any of this moves.
CELEBRATION_SECONDS = 3.2
STAR_SECONDS = 0.28

_STAR = '<path d="M50 7 63 35 94 39 71 60 77 91 50 76 23 91 29 60 6 39 37 35z" stroke-width="7" stroke-linejoin="round"'
_CONFETTI = (theme.YELLOW, theme.ORANGE, theme.GREEN, theme.BLUE, theme.PINK, theme.TEXT)


def star(earned: bool, side: int) -> Surface:
    fill = theme.YELLOW if earned else theme.SUNKEN
    edge = "#e09a00" if earned else theme.OUTLINE
    return shape(f'{_STAR} fill="{fill}" stroke="{edge}"/>', (side, side))


def play_mark(side: int, colour: str) -> Surface:
    path = (
        f'<path d="M28 18 82 50 28 82z" fill="{colour}" stroke="{colour}" stroke-width="12" stroke-linejoin="round"/>'
    )
    return shape(path, (side, side))


def draw_stars(canvas: Canvas, middle: Point, earned: int, side: int) -> None:
    canvas.in_a_row([star(index < earned, side) for index in range(MOST_STARS)], middle, side * 1.1)


def award_stars(frame: Frame, row: Rect, earned: int, since: float) -> None:
    """Stars that land in their sockets, one after another."""
    draw_stars(frame.canvas, row.center, 0, row.height)
    for index in range(earned):
        if along := frame.progress(since + index * STAR_SECONDS, STAR_SECONDS):
            side = round(row.height * (1 + 0.15 * round(6 * (1 - along))))
            frame.canvas.put(star(True, side), (row.centerx + (index - 1) * row.height * 1.1, row.centery), alpha=along)


@cache
def _flakes() -> list[tuple[float, float, float, float]]:
    random = Random(0)
    return [(random.random(), random.random(), random.random(), random.random()) for _ in range(150)]


def confetti(frame: Frame, over: Rect, since: float) -> None:
    """Two bursts from the bottom corners, which then flutter down. Draw it before any text."""
    along = frame.progress(since, CELEBRATION_SECONDS)
    if not 0 < along < 1:
        return
    canvas = frame.canvas
    thrown = 1 - math.exp(-9 * along)
    with canvas.clipped(over):
        for index, (across, up, spin, weight) in enumerate(_flakes()):
            x = (0.05 + 0.7 * across) * thrown + 0.012 * math.sin(18 * along + 9 * spin)
            y = 1 - (0.45 + 0.7 * up) * thrown + (1.2 + 0.6 * weight) * along**2
            flake = Rect(0, 0, canvas.px(9), canvas.px(2 + 9 * abs(math.sin((14 + 14 * spin) * along + index))))
            flake.center = (
                over.left + round(over.width * (x if index % 2 else 1 - x)),
                over.top + round(over.height * y),
            )
            canvas.surface.fill(_CONFETTI[index // 2 % len(_CONFETTI)], flake)


def as_time(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def draw_run(
    frame: Frame,
    ledger: Ledger,
    run: Run,
    heading: str,
    unit: str,
    facts: Sequence[tuple[str, str]],
    since: float,
    picture: Callable[[Rect], None] | None = None,
    part: str = "Wave",
) -> None:
    """The end of a run, beside the top ten. `unit` is what the score counts, and `part` what its `wave` counts.

    The card covers the game, so `picture` may draw what ended it, in a square beside the score.
    """
    canvas = frame.canvas
    controls = frame.controls
    frame.take_controls()
    canvas.wash(canvas.area, theme.VEIL)
    record = ledger.place == 1
    summary, table = canvas.split(canvas.dialog(canvas.area, 920, 500, theme.YELLOW if record else theme.OUTLINE), 1, 1)
    if record:
        confetti(frame, canvas.area, since)
    summary.width -= canvas.px(16)
    hue = theme.GREEN if run.won else theme.RED
    canvas.text(heading, canvas.cut_top(summary, 36, gap=16).center, 28, hue, "center", summary.width)
    score = canvas.cut_top(summary, 144, gap=18)
    if picture is not None:
        picture(score.move_to(width=score.height))
        score = score.move_to(width=score.width - score.height - canvas.px(12), right=score.right)
    canvas.text(f"{run.score:,}", canvas.cut_top(score, 76, gap=0).center, 64, theme.YELLOW, "center")
    canvas.text(unit, canvas.cut_top(score, 20).center, theme.BODY, theme.MUTED, "center")
    tone = theme.MUTED if ledger.place is None else theme.GREEN
    canvas.text(_standing(ledger, run), score.center, 18, tone, "center", score.width)
    for name, value in ((part, str(run.wave)), ("Time", as_time(run.seconds)), *facts):
        row = canvas.cut_top(summary, 27, gap=0).inflate(-canvas.px(60), 0)
        canvas.text(name, row.midleft, 17, theme.MUTED)
        canvas.text(value, row.midright, 17, anchor="midright")
    play, leave = canvas.split(canvas.cut_bottom(summary, 46), 2, 1)
    controls.button(canvas, play, "Play again", frame.again, (*ENTER, "r"), primary=True, size=theme.LARGE)
    frame.menu_button(leave)
    frame.replay_buttons(canvas.cut_bottom(summary, 38), lost=not run.won)
    _draw_table(frame, table, ledger, unit, part)


def _standing(ledger: Ledger, run: Run) -> str:
    if not ledger.ranked:
        return "Unranked"
    if ledger.place is not None:
        return "A new best!" if ledger.place == 1 else f"Number {ledger.place} in your top ten"
    if len(ledger.table) < TABLE_ROWS:
        return "Any score makes the table"
    return f"{ledger.table[-1].score + 1 - run.score:,} short of the top ten"


def _draw_table(frame: Frame, rect: Rect, ledger: Ledger, unit: str, part: str) -> None:
    canvas = frame.canvas
    canvas.box(rect, theme.SUNKEN)
    room = canvas.inside(rect, 12)
    canvas.text("Top ten", canvas.cut_top(room, 32, gap=4).center, 22, anchor="center")
    rows = [
        (f"{run.score:,}", "Won" if run.won else str(run.wave), as_time(run.seconds), run.date) for run in ledger.table
    ]
    rows += [("-", "", "", "")] * (TABLE_ROWS - len(rows))
    for place, texts in enumerate([(unit.split()[0].title(), part, "Time", "Date"), *rows]):
        line = canvas.cut_top(room, 34, gap=2)
        own = place == ledger.place
        row, watch = canvas.split(line, 10, 1)
        if 0 < place <= len(ledger.table) and (footage := ledger.table[place - 1].footage) is not None:
            frame.controls.plate(
                canvas, watch.inflate(0, -canvas.px(4)), f"Watch {place}", partial(frame.watch, footage)
            )
            canvas.put(play_mark(canvas.px(15), theme.TEXT), watch.center)
        if own:
            canvas.box(row, theme.YELLOW, radius=7)
        colour = theme.INK if own else theme.TEXT if place and texts[1] else theme.MUTED
        cells = canvas.split(row.inflate(-canvas.px(20), 0), 0.4, 1.3, 0.9, 1, 1.7)
        for text, cell in zip((str(place or ""), *texts), cells, strict=True):
            canvas.text(text, cell.midright, theme.BODY if place else 14, colour, "midright", cell.width)
