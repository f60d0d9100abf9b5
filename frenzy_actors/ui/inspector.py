"""A live look at the runtime: its actors, their threads and mailboxes, and the latest messages."""

import threading
from collections.abc import Sequence

from pygame import Rect

from ..games.board import Look
from ..runtime.live import RealTime
from ..trace.format import as_line
from ..trace.text import message_text
from . import theme
from .canvas import Canvas
from .widgets import Controls

ROW = 18
ROWS = 12


def draw_inspector(canvas: Canvas, controls: Controls, scheduler: RealTime) -> None:
    height = canvas.px(ROW * (ROWS + 1) + 58)
    panel = Rect(canvas.area.left, canvas.area.bottom - height, canvas.area.width, height)
    canvas.wash(panel, "#0a0d1ce8")
    controls.area(panel, lambda position: None)
    room = canvas.inside(panel, 12)
    actors, deliveries = scheduler.inspect(ROWS)
    heading = (
        f"{len(scheduler.actors):,} actors    {threading.active_count():,} threads    "
        f"{scheduler.handled:,} messages handled    {scheduler.dropped:,} dropped"
    )
    canvas.text(heading, canvas.cut_top(room, 24).midleft, theme.BODY, theme.YELLOW)
    left, right = canvas.split(room, 1, 1.9)
    actor_rows = [(each.name, str(each.thread_id or "-"), str(each.mailbox)) for each in actors]
    if (hidden := len(scheduler.actors) - ROWS) > 0:
        actor_rows[-1] = (f"{hidden + 1:,} more", "", "")
    _table(canvas, left, (1.3, 1, 1), ("actor", "thread", "mailbox"), actor_rows)
    # The view's own Look and snapshot come every frame, and would crowd out the game's messages.
    lines = [as_line(each) for each in deliveries if not isinstance(each.body, Look) and each.to != "view"][-ROWS:]
    message_rows = [
        (str(line.n), line.sender, line.to, message_text(line) + " (dropped)" * line.dropped)
        for line in reversed(lines)
    ]
    _table(canvas, right, (0.8, 1.1, 1.1, 3.2), ("n", "from", "to", "message"), message_rows)


def _table(
    canvas: Canvas,
    room: Rect,
    shares: tuple[float, ...],
    head: tuple[str, ...],
    rows: Sequence[Sequence[str]],
) -> None:
    for row in (head, *rows):
        for text, cell in zip(row, canvas.split(canvas.cut_top(room, ROW, gap=0), *shares), strict=True):
            colour = theme.MUTED if row is head else theme.TEXT
            canvas.text(text, cell.midleft, theme.SMALL, colour, width=cell.width)
