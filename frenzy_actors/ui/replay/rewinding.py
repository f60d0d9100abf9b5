"""What shows while a run is played again up to the moment that the player wound it back to."""

import time
from collections.abc import Iterator

from pygame import Rect

from ..kit import theme
from ..kit.canvas import Canvas
from ..kit.page import Page
from ..kit.window import Window

WORK_SECONDS = 0.1


class Rewinding(Page):
    def __init__(self, window: Window, times: Iterator[float], moment: float) -> None:
        """Each of the `times` is how far the run has come."""
        super().__init__(window)
        self.done = False
        self._times = times
        self._moment = moment
        self._reached = 0.0

    def advance(self, seconds: float) -> bool:
        give_up = time.perf_counter() + WORK_SECONDS
        for reached in self._times:
            if time.perf_counter() >= give_up:
                self._reached = reached
                return True
        self.done = True
        self.leave()
        self._stale = False  # a short run is there at once, and this page would only flash
        return False

    def compose(self, canvas: Canvas) -> None:
        room = canvas.dialog(canvas.area, 460, 186)
        canvas.text("Rewinding", canvas.cut_top(room, 44).center, theme.TITLE, theme.YELLOW, "center")
        canvas.bar(canvas.cut_top(room, 14), self._reached / (self._moment or 1), theme.YELLOW)
        button = Rect(0, 0, canvas.px(180), canvas.px(theme.BUTTON_HEIGHT))
        button.midbottom = room.midbottom
        self.controls.button(canvas, button, "Menu", self.leave, ("escape",))
