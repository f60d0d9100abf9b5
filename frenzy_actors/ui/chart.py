"""The replay window's message chart: a lane an actor, a row a delivery."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pygame
from pygame import Rect

from ..trace.format import Line
from . import theme
from .canvas import Canvas, shape
from .widgets import Controls, Position

ROW = 30
MOST_LANES = 6
_HEAD = '<path d="M{0} 15 {1} 50 {0} 85z" fill="{2}"/>'
_CROSS = '<path d="M20 20 80 80M80 20 20 80" stroke="{2}" stroke-width="20"/>'
_FIRST_LANES = ("runtime", "script", "bot", "view", "player", "board", "spawner")


def _around(lines: Sequence[Line], numbers: Sequence[int], current: int, most_rows: int) -> list[Line]:
    """As many deliveries on both sides of the current one as there are rows and lanes for."""
    middle = min(bisect_left(numbers, current), len(numbers) - 1)
    rows: list[Line] = []
    lanes: set[str] = set()
    ends = {-1: middle, 1: middle + 1}
    while ends and len(rows) < most_rows:
        for way in [way for way in (-1, -1, 1) if len(rows) < most_rows]:  # the past matters more
            if way not in ends or len(rows) == most_rows:
                continue
            line = lines[numbers[ends[way]] - 1] if 0 <= ends[way] < len(numbers) else None
            if line is None or len(lanes | {line.sender, line.to}) > MOST_LANES:
                del ends[way]
            else:
                rows.append(line)
                lanes |= {line.sender, line.to}
                ends[way] += way
    return sorted(rows, key=lambda line: line.n)


def _lane_order(name: str) -> tuple[int, int, str]:
    return _FIRST_LANES.index(name) if name in _FIRST_LANES else len(_FIRST_LANES), len(name), name


def draw_chart(
    canvas: Canvas,
    controls: Controls,
    room: Rect,
    lines: Sequence[Line],
    numbers: Sequence[int],
    current: int,
    labels: Mapping[str, str],
    go_to: Callable[[int], None],
    follow: Callable[[str], None],
) -> None:
    """Chart the deliveries with these numbers. A click on a row goes there, and one on a name follows it."""
    head = canvas.cut_top(room, 26)
    rows = _around(lines, numbers, current, room.height // canvas.px(ROW)) if numbers else []
    names = sorted({name for line in rows for name in (line.sender, line.to)}, key=_lane_order)
    gutter = canvas.px(54)
    width = (room.width - gutter) // max(1, len(names))
    lanes = {name: room.left + gutter + width * index + width // 2 for index, name in enumerate(names)}
    for name, x in lanes.items():
        pygame.draw.line(canvas.surface, theme.RAISED, (x, head.bottom), (x, room.bottom), canvas.px(2))
        plate = Rect(x - width // 2 + 2, head.top, width - 4, head.height)
        label = f"{name} ({labels[name]})" if name in labels else name
        controls.button(canvas, plate, label, partial(follow, name), size=12)
    for line in rows:
        row = canvas.cut_top(room, ROW, gap=0)
        controls.area(row, partial(_clicked, go_to, line.n))
        if line.n == current:
            canvas.wash(row, theme.YELLOW + "26")
        colour = theme.YELLOW if line.n == current else theme.TEXT if line.n < current else theme.DISABLED
        colour = theme.RED if (line.dropped or line.crashed) and line.n <= current else colour
        canvas.text(str(line.n), row.midleft, 12, colour, width=gutter)
        _draw_arrow(canvas, row, lanes[line.sender], lanes[line.to], line, colour)


def _clicked(go_to: Callable[[int], None], number: int, position: Position) -> None:
    go_to(number)


def _draw_arrow(canvas: Canvas, row: Rect, start: int, end: int, line: Line, colour: str) -> None:
    y, size = row.bottom - canvas.px(8), canvas.px(13)
    if start == end:
        start += canvas.px(36)
        pygame.draw.line(canvas.surface, colour, (start, y), (start, y - canvas.px(5)), canvas.px(2))
    way = 1 if end > start else -1
    pygame.draw.line(canvas.surface, colour, (start, y), (end - way * size // 2, y), canvas.px(2))
    tip = (_CROSS if line.dropped else _HEAD).format(50 - 50 * way, 50 + 50 * way, colour)
    canvas.put(shape(tip, (size, size)), (end - way * size // 2, y))
    words = canvas.text(line.type, ((start + end) / 2, y - canvas.px(3)), 12, colour, "midbottom")
    if line.events:
        dot = shape(f'<circle cx="50" cy="50" r="48" fill="{theme.GREEN}"/>', (canvas.px(7),) * 2)
        canvas.put(dot, (words.right + canvas.px(7), words.centery))
