"""The message chart: a lane an actor, a row a delivery, and an arrow that slants down from each send."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise

import pygame
from pygame import Rect, Vector2

from ...core.record import OUTSIDE, RUNTIME
from ...debugger.picture import Picture, Row
from ..kit import theme
from ..kit.canvas import Canvas, Point, lettering, shape
from ..kit.page import on_click
from ..kit.widgets import Controls
from .portraits import portrait

ROW = 21
MOST_LANES = 6
_DOT = '<circle cx="50" cy="50" r="48" fill="{}"/>'
_CROSS = f'<path d="M18 18 82 82M82 18 18 82" stroke="{theme.RED}" stroke-width="22" stroke-linecap="round"/>'


def _visible(picture: Picture, most: int) -> list[Row]:
    """As many rows around the current one as there is room and are lanes for. The past matters more."""
    past = [row for row in reversed(picture.rows) if row.n <= picture.current]
    ahead = [row for row in picture.rows if row.n > picture.current]
    rows: list[Row] = []
    lanes = {RUNTIME}
    for part in (past[: max(1, most - min(1, len(ahead)))], ahead):
        for row in part:
            if len(rows) == most or len(lanes | {row.sender, row.to}) > MOST_LANES + 1:
                break
            rows.append(row)
            lanes |= {row.sender, row.to}
    return sorted(rows)


def _lanes(picture: Picture, rows: Sequence[Row]) -> list[str]:
    actors = [actor.name for actor in picture.actors]
    needed = dict.fromkeys(name for row in rows for name in (row.sender, row.to) if name != RUNTIME)
    names = list(needed | dict.fromkeys(actors))[:MOST_LANES]
    return sorted(names, key=lambda name: (actors.index(name) if name in actors else -1 - (name in OUTSIDE), name))


def _short(name: str, canvas: Canvas, width: int) -> str:
    """Its number matters more than its last letters."""
    found = re.fullmatch(r"(.*?)[-#]?(\d*)", name.rpartition("/")[2][:60], re.DOTALL)
    assert found is not None
    stem, digits = found.groups()
    forms = [name, stem + digits, *(stem[:length] + (digits or ".") for length in range(len(stem) - 2, 0, -1))]
    return next((form for form in forms if lettering(form, canvas.px(13), theme.MUTED).width <= width), forms[-1])


def draw_chart(
    canvas: Canvas,
    controls: Controls,
    panel: Rect,
    picture: Picture,
    pick: Callable[[str], object],
    go_to: Callable[[int], object] | None,
) -> None:
    """A click on a name picks that actor, and one on a row goes there."""
    canvas.box(panel, theme.PANEL)
    room = canvas.inside(panel, 8)
    head = canvas.cut_top(room, 40, gap=6)
    step = canvas.px(ROW)
    rows = _visible(picture, max(1, room.height // step))
    names = _lanes(picture, rows)
    has_arrows = not rows or any(row.sent != row.n for row in rows)
    gutter = canvas.px(10 + 8 * len(str(rows[-1].n if rows else 0)))
    words = round(room.width * (0.28 if has_arrows or len(names) > 4 else 0.46))
    width = (room.width - gutter - words) // max(1, len(names))
    lanes = {name: room.left + gutter + width * index + width // 2 for index, name in enumerate(names)}
    numbers = [row.n for row in rows]

    def y_of(number: int) -> float:
        """A send that is not in the chart falls between the rows around it."""
        index = bisect_left(numbers, number)
        return room.top + step * (index + 0.5 if numbers[index : index + 1] == [number] else index or -0.25)

    for name, x in lanes.items():
        pygame.draw.line(canvas.surface, theme.RAISED, (x, head.bottom), (x, room.bottom), canvas.px(2))
        canvas.put(portrait(name, canvas.px(25)), (x, head.top), "midtop")
        canvas.text(
            _short(name, canvas, width - canvas.px(4)), (x, head.bottom), theme.SMALL, theme.MUTED, "midbottom", width
        )
        controls.area(Rect(x - width // 2, head.top, width, head.height), on_click(pick, name))
    involved = picture.broken.rows if picture.broken else ()
    for index, row in enumerate(rows):
        strip = Rect(room.left, room.top + index * step, room.width, step)
        if row.n in involved or row.n == picture.current:
            breaks = row.n == max(involved, default=0)
            hue = theme.RED if row.n in involved else theme.YELLOW
            canvas.box(strip, hue + "2a", hue if breaks else None, radius=5)
        if go_to is not None:
            controls.area(strip, on_click(go_to, row.n))
    for envelope in (each for actor in picture.actors for each in actor.mail):
        if go_to is None and envelope.sent and envelope.sender in lanes and envelope.to in lanes:
            bottom = min(room.bottom, room.top + step * (len(rows) + 1.5))
            _dots(canvas, (lanes[envelope.sender], y_of(envelope.sent)), (lanes[envelope.to], bottom))
    for row in rows:
        y = y_of(row.n)
        past = row.n <= picture.current
        colour = theme.YELLOW if row.n == picture.current else theme.TEXT if past else theme.DISABLED
        colour = theme.RED if row.fate and past else colour
        canvas.text(str(row.n), (room.left + canvas.px(4), y), theme.SMALL, theme.MUTED if past else colour)
        text = f"{row.fate}: {row.text}" if row.fate else row.text
        canvas.text(text, (room.right - words, y), theme.SMALL, colour, width=words - canvas.px(3))
        if row.sent == row.n and row.to in lanes:
            canvas.put(shape(_DOT.format(colour), canvas.square(11)), (lanes[row.to], y))
        elif row.to in lanes:
            end = (lanes[row.to], y)
            sent = y - step * 0.6 if row.sent is None else y_of(row.sent)
            start = (lanes.get(row.sender, end[0] - canvas.px(16)), sent)
            _arrow(canvas, start, end, colour, arrives=row.fate not in ("lost", "dropped"))
    if not rows:
        canvas.text("Deliveries appear here", (room.right, room.top + step), theme.SMALL, theme.DISABLED, "midright")


def _dots(canvas: Canvas, start: Point, end: Point) -> None:
    """Mail that is still on its way."""
    dot = shape(_DOT.format(theme.BLUE), canvas.square(3))
    count = round(math.dist(start, end) / canvas.px(7))
    for index in range(1, count):
        canvas.put(dot, _between(start, end, index / count))


def _between(start: Point, end: Point, along: float) -> Point:
    return start[0] + (end[0] - start[0]) * along, start[1] + (end[1] - start[1]) * along


def _arrow(canvas: Canvas, start: Point, end: Point, colour: str, *, arrives: bool) -> None:
    canvas.put(shape(_DOT.format(colour), canvas.square(6)), start)
    if start[0] == end[0]:
        bend = start[0] + canvas.px(17)
        draw_arrow(
            canvas, [start, (bend, start[1] + canvas.px(3)), (bend, end[1] - canvas.px(5)), end], colour, arrives
        )
    else:
        end = end if arrives else _between(start, end, 0.8)
        draw_arrow(canvas, [start, end], colour, arrives)
    if not arrives:
        canvas.put(shape(_CROSS, canvas.square(12)), end)


def draw_arrow(canvas: Canvas, points: Sequence[Point], colour: str, head: bool = True, weight: float = 2) -> None:
    tip = Vector2(points[-1])
    way = Vector2(points[-1]) - points[-2]
    if way.length() < 1:
        return
    way.scale_to_length(canvas.px(5 + 2 * weight))
    shaft_end = tip - way * 0.6 if head else tip
    for start, end in pairwise([*map(Vector2, points[:-1]), shaft_end]):
        pygame.draw.aaline(canvas.surface, colour, start, end, canvas.px(weight))
    if head:
        corners = [tip, tip - way + way.rotate(90) * 0.45, tip - way - way.rotate(90) * 0.45]
        pygame.draw.polygon(canvas.surface, colour, corners)
        pygame.draw.aalines(canvas.surface, colour, True, corners)
