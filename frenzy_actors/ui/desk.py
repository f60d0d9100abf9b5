"""What lasts from one game to the next: the window, the speaker, the saves and the kept runs."""

from collections.abc import Iterable
from dataclasses import dataclass

from .audio.music import Layers
from .audio.sounds import Sound, Speaker
from .kit.widgets import Controls
from .kit.window import Window
from .store.library import Library
from .store.saves import LOUDEST, Saves


@dataclass(frozen=True)
class Desk:
    window: Window
    speaker: Speaker
    saves: Saves
    library: Library

    def show(self, title: str) -> None:
        self.window.show(title)
        self.window.set_full_screen(self.saves.settings.full_screen)

    def play_sounds(self, sounds: Iterable[Sound]) -> None:
        settings = self.saves.settings
        for sound in () if settings.muted or not settings.effects else dict.fromkeys(sounds):
            self.speaker.play(sound, settings.effects / LOUDEST)

    def play_music(self, tune: str | None, layers: Layers | None = None) -> None:
        settings = self.saves.settings
        tune = None if settings.muted or not settings.music else tune
        self.speaker.play_music(tune, settings.music / LOUDEST, layers or {})

    def setting_keys(self, controls: Controls) -> None:
        controls.key(("m",), self.toggle_sound)
        controls.key(("f", "f11"), self.toggle_screen)
        controls.key(("v",), self.toggle_motion)

    def set_volume(self, which: str, volume: int) -> None:
        self.saves.set(**{which: volume})
        if which == "effects":
            self.play_sounds(["pickup"])

    def toggle_recording(self) -> None:
        self.saves.set(record_runs=not self.saves.settings.record_runs)

    def toggle_sound(self) -> None:
        self.saves.set(muted=not self.saves.settings.muted)

    def toggle_screen(self) -> None:
        self.saves.set(full_screen=not self.saves.settings.full_screen)
        self.window.set_full_screen(self.saves.settings.full_screen)

    def toggle_motion(self) -> None:
        self.saves.set(reduced_motion=not self.saves.settings.reduced_motion)
