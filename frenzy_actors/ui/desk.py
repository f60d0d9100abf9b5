"""What lasts from one game to the next: the window, the speaker and the saves."""

from dataclasses import dataclass

from pygame import Rect

from .canvas import Canvas
from .saves import Saves
from .sounds import Speaker
from .widgets import Controls
from .window import Window


@dataclass(frozen=True)
class Desk:
    window: Window
    speaker: Speaker
    saves: Saves

    def show(self, title: str) -> None:
        self.window.show(title)
        self.window.set_full_screen(self.saves.settings.full_screen)

    def settings_row(self, canvas: Canvas, controls: Controls, rect: Rect) -> None:
        sound, screen, motion = canvas.split(rect, 0.8, 1, 1.25)
        settings = self.saves.settings
        controls.button(canvas, sound, "Sound", self.toggle_sound, ("m",), checked=not settings.muted)
        controls.button(canvas, screen, "Full screen", self.toggle_screen, ("f", "f11"), checked=settings.full_screen)
        controls.button(canvas, motion, "Reduced motion", self.toggle_motion, ("v",), checked=settings.reduced_motion)

    def toggle_sound(self) -> None:
        self.saves.set(muted=not self.saves.settings.muted)

    def toggle_screen(self) -> None:
        self.saves.set(full_screen=not self.saves.settings.full_screen)
        self.window.set_full_screen(self.saves.settings.full_screen)

    def toggle_motion(self) -> None:
        self.saves.set(reduced_motion=not self.saves.settings.reduced_motion)
