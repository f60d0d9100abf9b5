"""Buttons, checkboxes and the question that a rash key asks first. controls.py routes the input to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pygame import Rect

from . import keyboard, theme
from .canvas import Canvas, lettering, shape
from .controls import ARROWS, ENTER, Act, Button, Position, Switchboard

__all__ = ["ARROWS", "ENTER", "HELP_KEYS", "Act", "Controls", "Position", "Question", "draw_thumb"]

HELP_KEYS = ("h", "f1", "?")

_BOX = '<rect x="8" y="8" width="84" height="84" rx="20" fill="{fill}" stroke="{line}" stroke-width="10"/>'
_TICK = (
    f'<path d="M28 52 44 68 73 33" fill="none" stroke="{theme.INK}" stroke-width="13" '
    'stroke-linecap="round" stroke-linejoin="round"/>'
)


@dataclass(frozen=True)
class Question:
    """Asked before a key does something that cannot be undone."""

    text: str
    #: The label of the button that goes ahead.
    verb: str
    act: Act
    way_back: str = "Keep playing"


class Controls(Switchboard):
    def __init__(self, *, inert: bool = False) -> None:
        """Inert controls are drawn disabled, for a scene that is only being looked at."""
        super().__init__()
        self.inert = inert
        self.question: Question | None = None

    def ask(self, question: Question) -> None:
        """Until it is answered, the screen must end each drawing with `draw_question`."""
        self.question = question
        self._await_answer()

    def draw_question(self, canvas: Canvas, over: Rect) -> None:
        if self.question is None:
            return
        self._await_answer()
        canvas.wash(over, theme.VEIL)
        room = canvas.dialog(over, 480, 156, theme.YELLOW)
        canvas.text(self.question.text, canvas.cut_top(room, 48, gap=18).center, 26, anchor="center", width=room.width)
        no, yes = canvas.split(canvas.cut_top(room, 44), 1, 1)
        self.button(canvas, no, self.question.way_back, partial(self._answer, False), ("escape",))
        self.button(canvas, yes, self.question.verb, partial(self._answer, True), ENTER, primary=True)

    def _await_answer(self) -> None:
        # The key that asked is no answer: a finger that has slipped onto it may well tap it again.
        self.clear()
        self.key((*ENTER, "y"), partial(self._answer, True))
        self.key(("escape", "n"), partial(self._answer, False))

    def _answer(self, yes: bool) -> None:
        question = self.question
        self.question = None
        if yes and question is not None:
            question.act()

    def plate(
        self,
        canvas: Canvas,
        rect: Rect,
        label: str,
        act: Act,
        keys: Sequence[str] = (),
        objection: str | None = None,
        *,
        chosen: bool = False,
        primary: bool = False,
        repeats: bool = False,
        asks: str | None = None,
    ) -> None:
        """A button with nothing drawn on it. With `asks`, its keys put that question first; a click never does."""
        button = Button(label, rect, act, objection)
        self.buttons.append(button)
        if ENTER[0] in keys:
            self.first = label
        if asks is None or objection is not None:
            self.key(keys, partial(self._press, button), repeats=repeats)
        else:
            self.key(keys, partial(self.ask, Question(asks, label, act)))
        hovered = self.hovering(rect)
        pressed = hovered and self._pressed == label
        if objection is not None or self.inert:
            fill = theme.SUNKEN
        elif primary:
            fill = theme.ORANGE if pressed else "#ffe27d" if hovered else theme.YELLOW
        else:
            fill = theme.PRESSED if pressed else theme.HOVERED if hovered else theme.RAISED
        canvas.box(rect, fill, theme.YELLOW if chosen else None)
        if label == (self._focused or self.first) and not self.inert and (objection is None or self._focused):
            canvas.box(rect.inflate(2 * canvas.px(4), 2 * canvas.px(4)), "#ffffff00", theme.TEXT, theme.RADIUS + 3)

    def button(
        self,
        canvas: Canvas,
        rect: Rect,
        label: str,
        act: Act,
        keys: Sequence[str] = (),
        objection: str | None = None,
        *,
        checked: bool | None = None,
        chosen: bool = False,
        primary: bool = False,
        repeats: bool = False,
        size: float = theme.BODY,
        name: str | None = None,
        asks: str | None = None,
    ) -> None:
        """A button, or with `checked` a checkbox, that shows the first of its keys.

        Focus goes by label, so one whose label changes or is shared needs a `name` too.
        """
        self.plate(
            canvas,
            rect,
            name or label,
            act,
            keys,
            objection,
            chosen=chosen,
            primary=primary,
            repeats=repeats,
            asks=asks,
        )
        off = objection is not None or self.inert
        colour = theme.DISABLED if off else theme.INK if primary else theme.TEXT
        parts = [lettering(label, canvas.px(size), colour, rect.width - canvas.px(8))]
        if checked is not None:
            box = _BOX.format(fill=theme.YELLOW if checked else "none", line=theme.YELLOW if checked else colour)
            if checked:
                box += _TICK
            parts.insert(0, shape(box, canvas.square(size + 2)))
        if keys and not self.inert:
            cap = f"[{keyboard.cap(keys[0], self._keys)}]"
            parts.append(lettering(cap, canvas.px(size - 3), colour if off or primary else theme.MUTED))
        gap = canvas.px(size * 0.4)
        left = rect.centerx - (sum(part.get_width() + gap for part in parts) - gap) // 2
        for part in parts:
            left = canvas.put(part, (left, rect.centery), "midleft").right + gap


def draw_thumb(canvas: Canvas, room: Rect, top: int, fit: int, count: int) -> None:
    """A scroll bar at the right of `room`, if not everything fits."""
    if count > fit:
        thumb = Rect(room.right, room.top, canvas.px(5), max(canvas.px(20), room.height * fit // count))
        thumb.top += (room.height - thumb.height) * top // (count - fit)
        canvas.box(thumb, theme.OUTLINE, radius=2)
