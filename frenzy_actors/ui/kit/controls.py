"""Where keys, clicks and the gamepad go. widgets.py draws the buttons that are declared here.

A screen declares its controls anew each time it draws, and events are matched against what was
drawn last. So no widget holds game state, and none can fall out of step with the snapshot.

An arrow that the screen has no use for moves the focus from button to button, and Enter presses
the one that has it. That is all it takes for every dialog to work by keys and by gamepad.
"""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial

import pygame
from pygame import Rect

from . import keyboard, theme
from .held import HeldKeys

Act = Callable[[], object]
Position = tuple[int, int]

ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
ENTER = ("return", "enter")

_DIRECTIONS = (*ARROWS, *keyboard.STEERING.values())
_NO_REFUSAL = ("", 0.0)


@dataclass(frozen=True)
class Button:
    label: str
    rect: Rect
    act: Act
    #: Why it is disabled, if it is.
    objection: str | None


class Switchboard:
    def __init__(self) -> None:
        self.pointer: Position | None = None
        self.buttons: list[Button] = []
        self.held = HeldKeys()
        #: The button that has the focus until the player moves it, and from which the first arrow starts.
        self.first: str | None = None
        self._areas: dict[object, tuple[Rect, Callable[[Position], object], bool]] = {}
        self._wheels: list[tuple[Rect, Callable[[int], object]]] = []
        self._keys: dict[str, tuple[Act, bool]] = {}
        self._steers = False
        self._pressed: str | None = None
        self._focused: str | None = None
        self._dragging: Callable[[Position], object] | None = None
        self._refusal = _NO_REFUSAL

    def clear(self) -> None:
        """Begin a frame, or put whatever was declared so far out of reach behind a dialog."""
        self.buttons = []
        self._areas = {}
        self._wheels = []
        self._keys = {}
        self.first = None
        self._steers = False

    def refuse(self, reason: str) -> None:
        """It shows for a moment, or until the next key or click, which may well make it untrue."""
        self._refusal = (reason, time.monotonic() + theme.NOTICE_SECONDS)

    @property
    def refusal(self) -> str | None:
        reason, until = self._refusal
        return reason if time.monotonic() < until else None

    def hovering(self, rect: Rect) -> bool:
        return self.pointer is not None and rect.collidepoint(self.pointer)

    def key(self, keys: Sequence[str], act: Act, *, repeats: bool = False) -> None:
        for key in keys:
            self._keys[key] = (act, repeats)

    def steering(self, steer: Callable[[str], object]) -> None:
        """The arrows and the WASD block. Declare it before any button, whose key may have to give way."""
        self._steers = True
        for direction, place in keyboard.STEERING.items():
            self.key((direction, place), partial(steer, direction), repeats=True)

    def no_steering(self) -> None:
        """For a dialog over a game that steers. The WASD block does nothing, or a late step could quit in France."""
        self.key(tuple(keyboard.STEERING.values()), lambda: None)

    def cap(self, key: str) -> str:
        """What is printed on a key, on this keyboard."""
        return keyboard.cap(key, self._keys)

    def area(self, rect: Rect, click: Callable[[Position], object], *, drags: bool = False) -> None:
        self._areas[tuple(rect)] = (rect, click, drags)  # declaring it again replaces it

    def wheel(self, rect: Rect, scroll: Callable[[int], object]) -> None:
        self._wheels.append((rect, scroll))

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.KEYDOWN:
            self._key_down(event)
        elif event.type == pygame.KEYUP:
            self.held.release(event.key, time.monotonic())
        elif event.type == pygame.WINDOWFOCUSLOST:
            self.held.release_all()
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
            self._pressed = None
            self._dragging = None

    def handle_pad(self, name: str, down: bool) -> None:
        if down:
            self._down(("pad", name), name, name if name in ARROWS else None)
        else:
            self.held.release(("pad", name), time.monotonic())

    def tick(self, now: float) -> bool:
        """Call this once a frame, to repeat a held direction. Returns whether that did anything."""
        if self._button_named(self._focused) is None:
            self._focused = None
        early = self.held.take_early(now) if self._steers else None
        direction = early or self.held.due([name for name, (_, repeats) in self._keys.items() if repeats], now)
        if direction is not None:
            self._keys[direction][0]()
        return direction is not None

    def _button_at(self, position: Position) -> Button | None:
        return next((each for each in reversed(self.buttons) if each.rect.collidepoint(position)), None)

    def _button_named(self, label: str | None) -> Button | None:
        return next((each for each in self.buttons if each.label == label), None)

    def _mouse_down(self, position: Position) -> None:
        self.pointer = position
        self._focused = None
        self._refusal = _NO_REFUSAL
        if (button := self._button_at(position)) is not None:
            self._pressed = button.label
            return
        for rect, click, drags in reversed(self._areas.values()):
            if rect.collidepoint(position):
                self._dragging = click if drags else None
                click(position)
                return

    def _key_down(self, event: pygame.Event) -> None:
        if not event.mod & (pygame.KMOD_CTRL | pygame.KMOD_LALT | pygame.KMOD_GUI):
            name = keyboard.meaning(event, self._keys)
            direction = keyboard.meaning(event, _DIRECTIONS)
            name = "shift tab" if name == "tab" and event.mod & pygame.KMOD_SHIFT else name
            self._down(event.key, name, direction if direction in _DIRECTIONS else None)

    def _down(self, key: Hashable, name: str, direction: str | None) -> None:
        now = time.monotonic()
        repeated = self.held.press(key, direction, now)
        if repeated and (name in _DIRECTIONS or name in ENTER):  # `tick` repeats the directions
            return
        if direction is not None and not self._steers:
            self.held.keep(direction, now)
        focused = self._button_named(self._focused)
        if name in ("tab", "shift tab"):
            self._focus_in_order(1 if name == "tab" else -1)
        elif name in ENTER and focused is not None:
            self._press(focused)
        elif name in self._keys:
            act, repeats = self._keys[name]
            if repeats or not repeated:
                self._focused = None
                self._refusal = _NO_REFUSAL
                act()
        elif name in ARROWS:
            self._focus_toward(*ARROWS[name])
        elif name in ENTER and (first := self._button_named(self.first)) is not None:
            self._press(first)

    def _focus_in_order(self, step: int) -> None:
        if labels := [button.label for button in self.buttons]:
            at = labels.index(self._focused) + step if self._focused in labels else min(step, 0)
            self._focused = labels[at % len(labels)]

    def _focus_toward(self, across: int, down: int) -> None:
        here = self._button_named(self._focused) or self._button_named(self.first)
        if here is None:
            self._focus_in_order(1)
            return
        start = here.rect

        def gaps(rect: Rect) -> tuple[int, int]:
            """How far ahead a button is, and how far off to the side."""
            x = (rect.left - start.right, start.left - rect.right)
            y = (rect.top - start.bottom, start.top - rect.bottom)
            return (x[across < 0], max(0, *y)) if across else (y[down < 0], max(0, *x))

        def distance(button: Button) -> tuple[int, int]:
            ahead, aside = gaps(button.rect)
            return ahead + 4 * aside, abs(button.rect.centerx - start.centerx) + abs(
                button.rect.centery - start.centery
            )

        self._focused = min(
            (each for each in self.buttons if gaps(each.rect)[0] >= 0), key=distance, default=here
        ).label

    def _press(self, button: Button) -> None:
        if button.objection is None:
            button.act()
        else:
            self.refuse(button.objection)
