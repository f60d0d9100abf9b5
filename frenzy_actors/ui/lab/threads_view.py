"""A puzzle on threads: the shared values, and under them a column for each thread, with its code and its next line."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from pygame import Rect

from ...debugger.picture import Field, Figure, Picture
from ...lab.line_driver import ThreadsPicture
from ..kit import theme
from ..kit.canvas import Canvas, lettering
from ..kit.page import prose
from ..kit.widgets import Controls
from ..paused.listing import Listing
from ..paused.portraits import INK, icon, portrait
from ..paused.stage import ALARM, FAINT, SHELVES, WOOD, Hands
from ..paused.view import PausedView

THREAD_KEYS = (
    ("Its button, or 1 to 9", "Let that thread run its marked line"),
    ("Arrows, Enter", "Pick a thread, and let it run"),
    ("U, R", "Undo a step, or all of them"),
    ("The wheel", "Scroll a thread's code"),
    ("S", "Save the run as a trace"),
)
CHIP_HEIGHT = 24
MOST_ROWS_OF_CHIPS = 3


class ThreadsView(PausedView):
    def __init__(self) -> None:
        super().__init__(None)
        self._listings: defaultdict[str, Listing] = defaultdict(Listing)

    def draw(
        self,
        canvas: Canvas,
        controls: Controls,
        room: Rect,
        picture: Picture,
        pick: Callable[[str], object],
        *,
        hands: Hands | None = None,
        go_to: Callable[[int], object] | None = None,
        caption: str | None = None,
        now: float | None = None,
    ) -> None:
        assert isinstance(picture, ThreadsPicture)
        assert hands is not None
        room = room.copy()
        self.stage.envelopes = {}
        _draw_news(canvas, canvas.cut_top(room, 34, gap=6), picture, caption)
        _draw_shared(canvas, room, picture.shared)
        columns = canvas.split(room, *[1] * len(picture.actors)) if picture.actors else []
        for thread, column in zip(picture.actors, columns, strict=True):
            _draw_thread(canvas, canvas.cut_top(column, 62, gap=4), thread, has_run=thread.name == picture.ran)
            self._draw_button(canvas, controls, canvas.cut_bottom(column, 38, gap=4), thread, picture, hands)
            note = "" if thread.source else "It has yet to call the code."
            self._listings[thread.name].draw(canvas, controls, column, thread.source, note)

    def _draw_button(
        self, canvas: Canvas, controls: Controls, rect: Rect, thread: Figure, picture: Picture, hands: Hands
    ) -> None:
        step = thread.mail[0] if thread.mail else None
        if step is None:
            text = f"Waits for {thread.waits_for}" if thread.waits_for else "Done" if thread.ended else "Stopped"
            text += f", held by {thread.waits_on}" if thread.waits_on else ""
            why = "The run is over" if picture.broken else f"{thread.name} cannot go on. {text}"
            controls.plate(canvas, rect, thread.name, lambda: None, objection=why)
        else:
            text = step.text
            self.stage.envelopes[step.name] = rect
            controls.plate(canvas, rect, thread.name, partial(hands.deliver, step), chosen=step.name == hands.selected)
            if step.name == hands.hinted:
                canvas.box(rect.inflate(canvas.px(6), canvas.px(6)), "#ffffff00", theme.GREEN)
        badge = (rect.left + canvas.px(20), rect.centery)
        key = step and hands.keys.get(step.name)
        if key:
            canvas.put(icon("key", canvas.px(24)), badge)
            canvas.text(key, (badge[0], badge[1] + 1), 14, INK, "center")
        left = rect.left + canvas.px(40 if key else 12)
        colour = theme.TEXT if step else theme.PALE_RED if thread.waits_for else theme.DISABLED
        canvas.text(text, (left, rect.centery), 15, colour, width=rect.right - left - canvas.px(8))


def _draw_news(canvas: Canvas, panel: Rect, picture: Picture, caption: str | None) -> None:
    is_broken = caption is None and picture.broken is not None
    text = caption or ""
    if caption is None and picture.broken is not None:
        text = picture.broken.text
    elif caption is None and picture.rows:
        row = picture.rows[-1]
        text = f"{row.to}: {row.text}" + "".join(f"  ({row.to} {each})" for each in row.events)
    canvas.box(panel, theme.PANEL, theme.RED if is_broken else None)
    prose(canvas, text, panel.inflate(-canvas.px(20), 0), 15, theme.PALE_RED if is_broken else theme.TEXT)


def _draw_shared(canvas: Canvas, room: Rect, fields: Sequence[Field]) -> None:
    """It takes its place from the top of `room`. Two rows are always kept, so that the columns do not jump."""
    margin = canvas.px(5)
    label = canvas.px(66)
    rows = _in_rows(canvas, fields, room.width - 4 * margin - label, 15)[:MOST_ROWS_OF_CHIPS]
    panel = canvas.cut_top(room, max(2, len(rows)) * CHIP_HEIGHT + 14, gap=6)
    canvas.box(panel, WOOD)
    canvas.box(shelf := canvas.inside(panel, 4), SHELVES[0], radius=7)
    canvas.text("Shared", (shelf.left + 2 * margin, shelf.centery), theme.BODY, WOOD)
    for index, row in enumerate(rows):
        y = shelf.centery + canvas.px(CHIP_HEIGHT) * (index - (len(rows) - 1) / 2)
        _draw_fields(canvas, row, shelf.left + 2 * margin + label, y, shelf.right - margin, 15)


def _draw_thread(canvas: Canvas, rect: Rect, thread: Figure, *, has_run: bool) -> None:
    canvas.box(rect, SHELVES[1], theme.ORANGE if has_run else None, radius=7)
    room = canvas.inside(rect, 5)
    face = canvas.put(portrait(thread.name, room.height), room.midleft, "midleft", 0.35 if thread.ended else 1)
    left = face.right + canvas.px(8)
    step = canvas.px(17)
    ink = FAINT if thread.ended else INK
    name = canvas.text(thread.name, (left, room.centery - step), theme.BODY, ink, width=room.right - left)
    if thread.holds:
        lock = canvas.put(icon("held", canvas.px(14)), (name.right + canvas.px(10), name.centery), "midleft")
        at = lock.right + canvas.px(4)
        text = f"holds {', '.join(thread.holds)}"
        canvas.text(text, (at, name.centery), 14, ALARM, width=max(1, room.right - at))
    for index, row in enumerate(_in_rows(canvas, thread.fields, room.right - left, theme.SMALL)[:2]):
        _draw_fields(canvas, row, left, room.centery + index * step + canvas.px(1), room.right, theme.SMALL)


def _in_rows(canvas: Canvas, fields: Sequence[Field], width: int, size: float) -> list[list[Field]]:
    rows: list[list[Field]] = []
    x = width
    for field in fields:
        length = sum(lettering(each, canvas.px(size), INK).width for each in field[:2]) + canvas.px(5)
        if x + length > width:
            rows.append([])
            x = 0
        rows[-1].append(field)
        x += length + canvas.px(size * 1.2)
    return rows


def _draw_fields(canvas: Canvas, fields: Sequence[Field], x: int, y: float, right: int, size: float) -> None:
    """Those that the latest step changed are on yellow."""
    for field in fields:
        name = lettering(field.name, canvas.px(size), FAINT, max(1, (right - x) * 2 // 3))
        left = x + name.width + canvas.px(5)
        value = lettering(field.value, canvas.px(size), INK, max(1, right - left))
        if field.changed:
            plate = Rect(x, 0, left + value.width - x, canvas.px(size * 1.3)).inflate(canvas.px(8), 0)
            plate.centery = round(y)
            canvas.box(plate, theme.YELLOW, "#c98410", radius=5)
        canvas.put(name, (x, y), "midleft")
        x = canvas.put(value, (left, y), "midleft").right + canvas.px(size * 1.2)
