"""A screen on which no actors run live. It is drawn only when something has changed."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeVar

from pygame import Rect

from ...core.errors import printable
from . import theme
from .canvas import Canvas, lettering, text_width
from .widgets import ENTER, HELP_KEYS, Controls, Position
from .window import Window

Value = TypeVar("Value")


class Page(ABC):
    def __init__(self, window: Window) -> None:
        self.controls = Controls()
        self.helping = False
        self._window = window
        self._leaving = False
        self._stale = True
        self._refusal: str | None = None

    @abstractmethod
    def compose(self, canvas: Canvas) -> None:
        """Draw, and declare the controls."""

    def advance(self, seconds: float) -> bool:
        """Let time pass, and return whether that changed anything."""
        return False

    @property
    def has_left(self) -> bool:
        return self._leaving

    def leave(self) -> None:
        self._leaving = True

    def quit(self) -> None:
        self._window.closed = True

    def toggle_help(self) -> None:
        self.helping = not self.helping

    def watch(self) -> None:
        last = time.monotonic()
        self.draw()
        while not (self._leaving or self._window.closed):
            now = time.monotonic()
            self.frame(min(now - last, 0.25))
            last = now
            self._window.wait_for_frame()

    def visit(self, page: "Page") -> None:
        """Show another page until it is left."""
        page.controls = self.controls  # which know where the pointer is
        page.watch()
        self.draw()
        self._stale = True

    def frame(self, seconds: float) -> None:
        stirred = self._window.poll(self.controls, self.draw)  # so each of several quick keys sees the last's effect
        if self.advance(seconds) or stirred or self._stale or self._refusal != self.controls.refusal:
            self.draw()
            self._window.flip()
            self._stale = False

    def draw(self) -> None:
        surface = self._window.surface
        surface.fill(theme.BACKGROUND)
        canvas = Canvas(surface, surface.get_rect())
        self.controls.clear()
        self.compose(canvas)
        self._refusal = self.controls.refusal
        if self._refusal:
            canvas.tag(self._refusal, (canvas.area.centerx, canvas.area.bottom - canvas.px(56)), theme.YELLOW, 15)

    def dialog(self, canvas: Canvas, width: float, height: float, outline: str = theme.OUTLINE) -> Rect:
        self.controls.clear()
        canvas.wash(canvas.area, theme.VEIL)
        return canvas.dialog(canvas.area, width, height, outline)

    def draw_help(self, canvas: Canvas, title: str, text: str, keys: Sequence[tuple[str, str]]) -> None:
        room = self.dialog(canvas, 780, 228 + 22 * len(keys))
        canvas.text(title, canvas.cut_top(room, 30).midleft, 24, theme.YELLOW)
        prose(canvas, text, canvas.cut_top(room, 82), 15, theme.TEXT)
        for key, meaning in keys:
            left, right = canvas.split(canvas.cut_top(room, 22, gap=0), 1, 2.6)
            canvas.text(key, left.midleft, 15, theme.YELLOW)
            canvas.text(meaning, right.midleft, 15, theme.MUTED, width=right.width)
        back = canvas.cut_bottom(room, theme.BUTTON_HEIGHT)
        self.controls.button(canvas, back, "Back", self.toggle_help, ("escape", *HELP_KEYS, *ENTER), primary=True)


def prose(canvas: Canvas, text: str, room: Rect, size: float, colour: str, *, from_top: bool = False) -> None:
    """Wrapped text in the middle of `room`, cut short with dots if it does not fit."""
    step = canvas.px(size * 1.32)
    size = canvas.px(size)
    lines = [""]
    most = max(1, room.height // step)
    for word in printable(text[:1000]).split():
        if lines[-1] and len(lines) < most and text_width(f"{lines[-1]} {word}", size) > room.width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    top = room.top if from_top else room.centery - step * len(lines) / 2
    for index, line in enumerate(lines):
        canvas.put(lettering(line, size, colour, room.width), (room.left, top + step * (index + 0.5)), "midleft")


def on_click(act: Callable[[Value], object], value: Value) -> Callable[[Position], object]:
    """For a clickable area in which the exact position does not matter."""
    return lambda position: act(value)
