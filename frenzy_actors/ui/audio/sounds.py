"""Short sounds, synthesised from a table of notes, and the speaker. With no sound device there is silence."""

import math
from array import array
from typing import Literal

import pygame

from ..kit.window import stderr_muted
from . import music
from .music import RATE

Sound = Literal[
    "meal", "combo", "cleared", "snip", "nibble", "hit", "place", "pickup", "refusal", "alarm", "win", "loss", "rewind"
]

EFFECTS_AT_ONCE = 8

#: Each sound's loudness, then its notes: the pitch that each starts and ends on, and its seconds.
TUNES: dict[Sound, tuple[float, tuple[tuple[float, float, float], ...]]] = {
    "meal": (0.45, ((420, 880, 0.07), (990, 1320, 0.07))),
    "combo": (0.45, ((660, 1100, 0.05), (1320, 1320, 0.05), (1760, 1980, 0.09))),
    "cleared": (0.40, ((784, 784, 0.08), (988, 988, 0.08), (1175, 1175, 0.22))),
    "snip": (0.30, ((2200, 1400, 0.03), (2600, 1200, 0.05))),
    "nibble": (0.18, ((300, 200, 0.06),)),
    "hit": (0.22, ((230, 90, 0.07),)),
    "place": (0.40, ((260, 520, 0.09),)),
    "pickup": (0.35, ((988, 988, 0.05), (1480, 1480, 0.13))),
    "refusal": (0.25, ((170, 160, 0.06), (140, 130, 0.09))),
    "alarm": (0.35, ((440, 660, 0.18), (440, 660, 0.18))),
    "win": (0.40, ((523, 523, 0.1), (659, 659, 0.1), (784, 784, 0.1), (1047, 1047, 0.35))),
    "loss": (0.40, ((392, 370, 0.16), (311, 294, 0.16), (233, 150, 0.42))),
    "rewind": (0.22, ((1400, 700, 0.06), (1050, 520, 0.06), (1250, 620, 0.06), (930, 460, 0.06))),
}


def synthesise(sound: Sound) -> "array[int]":
    """Signed 16-bit mono samples."""
    loudness, notes = TUNES[sound]
    samples = array("h")
    for first, last, seconds in notes:
        count = int(RATE * seconds)
        phase = 0.0
        for index in range(count):
            along = index / count
            phase += math.tau * (first + (last - first) * along) / RATE
            envelope = min(1.0, index / 80) * (1 - along) ** 1.5  # from and to zero, so no clicks
            samples.append(int(25_000 * loudness * envelope * (math.sin(phase) + 0.3 * math.sin(2 * phase))))
    return samples


class Speaker:
    def __init__(self) -> None:
        self._sounds: dict[Sound, pygame.mixer.Sound] = {}
        #: One for each part of a tune, and each layer.
        self._channels: list[pygame.mixer.Channel] = []
        self._tune: str | None = None
        self._layers: dict[str, pygame.mixer.Sound] = {}
        try:
            with stderr_muted():
                pygame.mixer.init(RATE, -16, 1, 512, allowedchanges=0)
        except (pygame.error, NotImplementedError):
            return
        self._sounds = {name: pygame.mixer.Sound(buffer=synthesise(name).tobytes()) for name in TUNES}
        pygame.mixer.set_num_channels(music.CHANNELS + EFFECTS_AT_ONCE)
        self._channels = [pygame.mixer.Channel(number) for number in range(pygame.mixer.set_reserved(music.CHANNELS))]

    def play(self, sound: Sound, volume: float = 1.0) -> None:
        if sound in self._sounds:
            self._sounds[sound].set_volume(volume)
            self._sounds[sound].play()

    def hush_music(self) -> None:
        """Until the next `play_music`. The tune keeps its place."""
        for channel in self._channels:
            channel.set_volume(0)

    def play_music(self, tune: str | None, volume: float, layers: music.Layers) -> None:
        """Loop a tune, or none. One that is playing already goes on.

        All of its layers play from the start, in silence until they are asked for, so that they come in on the beat.
        """
        tune = tune if tune in music.TUNES and self._channels else None
        if tune != self._tune:
            self._tune = tune
            parts = [pygame.mixer.Sound(buffer=part) for part in music.parts(tune)] if tune else []
            added = music.layers(tune) if tune else {}
            self._layers = {name: pygame.mixer.Sound(buffer=part) for name, part in added.items()}
            for layer in self._layers.values():
                layer.set_volume(0)
            for channel in self._channels:
                channel.stop()
            for channel, part in zip(self._channels, [*parts, *self._layers.values()], strict=False):
                channel.play(part, loops=-1)
                channel.set_volume(volume)
        for channel in self._channels:
            channel.set_volume(volume)
        for name, layer in self._layers.items():
            layer.set_volume(layers.get(name, 0))
