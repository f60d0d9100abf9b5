"""Buttons, clickable areas and keys.

A screen declares its controls anew each time it draws, and events are matched against what was
drawn last. So no widget holds game state, and none can fall out of step with the snapshot.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import pygame
from pygame import Rect

from . import keyboard, theme
from .canvas import Canvas, lettering, shape

Act = Callable[[], object]
Position = tuple[int, int]

ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
ENTER = ("return", "enter")

_NO_REFUSAL = ("", 0.0)
_BOX = '<rect x="8" y="8" width="84" height="84" rx="20" fill="{fill}" stroke="{line}" stroke-width="10"/>'
_TICK = (
    f'<path d="M28 52 44 68 73 33" fill="none" stroke="{theme.INK}" stroke-width="13" '
    'stroke-linecap="round" stroke-linejoin="round"/>'
)


@dataclass(frozen=True)
class Button:
    label: str
    rect: Rect
    act: Act
    #: Why it is disabled, if it is.
    objection: str | None


@dataclass(frozen=True)
class Question:
    """Asked before a key does something that cannot be undone."""

    text: str
    #: The label of the button that goes ahead.
    verb: str
    act: Act


class Controls:
    def __init__(self, *, inert: bool = False) -> None:
        """Inert controls are drawn disabled, for a scene that is only being looked at."""
        self.inert = inert
        self.pointer: Position | None = None
        self.buttons: list[Button] = []
        self.question: Question | None = None
        self._areas: dict[object, tuple[Rect, Callable[[Position], object], bool]] = {}
        self._wheels: list[tuple[Rect, Callable[[int], object]]] = []
        self._keys: dict[str, tuple[Act, bool]] = {}
        self._held: set[int] = set()
        self._pressed: str | None = None
        self._focused: str | None = None
        self._dragging: Callable[[Position], object] | None = None
        self._refusal = _NO_REFUSAL

    def clear(self) -> None:
        """Begin a frame, or put whatever was declared so far out of reach behind a dialog."""
        self.buttons, self._areas, self._wheels, self._keys = [], {}, [], {}

    def refuse(self, reason: str) -> None:
        """It shows for a moment, or until the next key or click, which may well make it untrue."""
        self._refusal = (reason, time.monotonic() + theme.NOTICE_SECONDS)

    @property
    def refusal(self) -> str | None:
        reason, until = self._refusal
        return reason if time.monotonic() < until else None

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
        self.button(canvas, no, "Keep playing", partial(self._answer, False), ("escape",))
        self.button(canvas, yes, self.question.verb, partial(self._answer, True), ENTER, primary=True)

    def _await_answer(self) -> None:
        # The key that asked is no answer: a finger that has slipped onto it may well tap it again.
        self.clear()
        self.key((*ENTER, "y"), partial(self._answer, True))
        self.key(("escape", "n"), partial(self._answer, False))

    def _answer(self, yes: bool) -> None:
        question, self.question = self.question, None
        if yes and question is not None:
            question.act()

    def hovering(self, rect: Rect) -> bool:
        return self.pointer is not None and rect.collidepoint(self.pointer)

    def key(self, keys: Sequence[str], act: Act, *, repeats: bool = False) -> None:
        for key in keys:
            self._keys[key] = (act, repeats)

    def steering(self, steer: Callable[[str], object]) -> None:
        """The arrows and the WASD block. Declare it before any button, whose key may have to give way."""
        for direction, place in keyboard.STEERING.items():
            self.key((direction, place), partial(steer, direction), repeats=True)

    def cap(self, key: str) -> str:
        """What is printed on a key, on this keyboard."""
        return keyboard.cap(key, self._keys)

    def area(self, rect: Rect, click: Callable[[Position], object], *, drags: bool = False) -> None:
        self._areas[tuple(rect)] = (rect, click, drags)  # declaring it again replaces it

    def wheel(self, rect: Rect, scroll: Callable[[int], object]) -> None:
        self._wheels.append((rect, scroll))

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
        outline = theme.TEXT if self._focused == label else theme.YELLOW if chosen else None
        canvas.box(rect, fill, outline)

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
            parts.insert(0, shape(box + _TICK * checked, (canvas.px(size + 2),) * 2))
        if keys and not self.inert:
            cap = f"[{keyboard.cap(keys[0], self._keys)}]"
            parts.append(lettering(cap, canvas.px(size - 3), colour if off or primary else theme.MUTED))
        gap = canvas.px(size * 0.4)
        left = rect.centerx - (sum(part.get_width() + gap for part in parts) - gap) // 2
        for part in parts:
            left = canvas.put(part, (left, rect.centery), "midleft").right + gap

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.KEYDOWN:
            self._key_down(event)
        elif event.type == pygame.KEYUP:
            self._held.discard(event.key)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._held.clear()
        elif event.type == pygame.WINDOWLEAVE:
            self.pointer = None
        elif event.type == pygame.MOUSEMOTION:
            self.pointer = event.pos
            if self._dragging is not None:
                self._dragging(event.pos)
        elif event.type == pygame.MOUSEWHEEL:
            for rect, scroll in self._wheels:
                if self.hovering(rect):
                    scroll(-event.y)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._mouse_down(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            button = self._button_at(event.pos)
            if button is not None and button.label == self._pressed:
                self._press(button)
            self._pressed = self._dragging = None

    def _button_at(self, position: Position) -> Button | None:
        return next((each for each in reversed(self.buttons) if each.rect.collidepoint(position)), None)

    def _mouse_down(self, position: Position) -> None:
        self.pointer, self._focused, self._refusal = position, None, _NO_REFUSAL
        if (button := self._button_at(position)) is not None:
            self._pressed = button.label
            return
        for rect, click, drags in reversed(self._areas.values()):
            if rect.collidepoint(position):
                self._dragging = click if drags else None
                click(position)
                return

    def _key_down(self, event: pygame.Event) -> None:
        repeated = event.key in self._held
        self._held.add(event.key)
        if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_LALT | pygame.KMOD_GUI):
            return
        name = keyboard.meaning(event, self._keys)
        labels = [button.label for button in self.buttons]
        if name == "tab" and labels:
            step = -1 if event.mod & pygame.KMOD_SHIFT else 1
            at = labels.index(self._focused) + step if self._focused in labels else min(step, 0)
            self._focused = labels[at % len(labels)]
        elif name in ENTER and self._focused in labels:
            if not repeated:
                self._press(self.buttons[labels.index(self._focused)])
        elif name in self._keys:
            act, repeats = self._keys[name]
            if repeats or not repeated:
                self._focused, self._refusal = None, _NO_REFUSAL
                act()

    def _press(self, button: Button) -> None:
        if button.objection is None:
            button.act()
        else:
            self.refuse(button.objection)
