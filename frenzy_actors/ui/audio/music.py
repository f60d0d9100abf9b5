"""A tune for each game and one for the menu, written out as notes and synthesised when first played.

A part is a row of steps: a note such as `C5` or `F#4`, `-` to hold the last note, or `.` to rest.
Bars are parted by `|`. All parts of a tune are as long as each other, so they loop in step.
A layer is a further part, which a game fades in as it builds.
"""

import math
from array import array
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from random import Random

RATE = 22_050
PARTS = 3

#: How loud each layer is, by its name, from 0 to 1. One that is left out is silent.
Layers = Mapping[str, float]

_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_WAVE_SAMPLES = 512


@dataclass(frozen=True)
class Voice:
    #: The loudness of the note itself, and then of each overtone.
    overtones: tuple[float, ...]
    #: How fast it dies away: by a factor of e this many times a second.
    decay: float
    #: For a drum, which has no pitch of its own: the pitch that it falls from, in Hz, and how loud its hiss is.
    drum: tuple[float, float] | None = None


BELL = Voice((0.17, 0.03, 0.0, 0.02), 3.5)
REED = Voice((0.11, 0.0, 0.035, 0.0, 0.015), 3.0)
FLUTE = Voice((0.13, 0.03, 0.008), 1.2)
PLUCK = Voice((0.06, 0.025, 0.01), 11.0)
BASS = Voice((0.17, 0.08, 0.03), 4.5)
SAW = Voice((0.045, 0.03, 0.02, 0.015, 0.01), 9.0)
CHIME = Voice((0.05, 0.0, 0.015), 6.0)
KICK = Voice((0.17,), 16.0, (170, 0.0))
SNARE = Voice((0.03,), 24.0, (330, 0.07))
HAT = Voice((), 55.0, (0, 0.045))


@dataclass(frozen=True)
class Tune:
    step_seconds: float
    melody: tuple[Voice, str]
    #: A chord for each bar, as its lowest note and its kind, such as `A2m`.
    chords: str
    #: What these two play in each bar: 0 is the chord's root, 1 its third, 2 its fifth, 3 its octave, and so on.
    bass: str
    accompaniment: str
    #: Each has a voice and a bar, written as the bass is. A bar with twice the steps goes twice as fast.
    layers: Mapping[str, tuple[Voice, str]] = field(default_factory=dict)


TUNES = {
    "menu": Tune(
        0.27,
        (
            BELL,
            "E5 - G5 - C6 - - - | B5 - A5 - E5 - - - | F5 - A5 - C6 - A5 - | G5 - - - D5 - - . |"
            "E5 - G5 - C6 - D6 - | E6 - C6 - A5 - - - | A5 - F5 - D5 - F5 - | D5 - - - B4 - - .",
        ),
        "C3 A2m F2 G2 C3 A2m D3m G2",
        "0 - - - 2 - - -",
        ". 3 4 5 . 5 4 3",
    ),
    "frenzy": Tune(
        0.2,
        (
            REED,
            "A4 . C5 E5 . E5 D5 C5 | A4 . C5 F5 . F5 E5 C5 | G4 . C5 E5 . G5 E5 C5 | D5 - B4 G4 B4 - D5 . |"
            "A4 . C5 E5 . A5 G5 E5 | F5 - E5 C5 A4 - C5 . | D5 . F5 A5 . F5 E5 D5 | E5 - G#4 - B4 - E5 . |"
            "A5 - - F5 A5 - C6 - | B5 - - G5 D5 - G5 - | G5 - - E5 B4 - E5 G5 | A5 - E5 - C5 - E5 . |"
            "F5 - - D5 F5 - A5 - | A5 G5 F5 - C5 - F5 - | E5 . E5 D5 B4 . G#4 B4 | E5 - - - . . . .",
        ),
        "A2m F2 C3 G2 A2m F2 D3m E2 F2 G2 E2m A2m D3m F2 E2 E2",
        "0 0 3 0 0 3 0 2",
        ". 5 . 4 . 5 4 3",
        {
            "kick": (KICK, "0 . 0 . 0 . 0 ."),
            "hat": (HAT, ". . 0 . . . 0 0 . . 0 . . 0 0 0"),
            "snare": (SNARE, ". . . . 0 - . . . . . . 0 - . 0"),
            "drive": (SAW, "3 3 0 3 3 0 3 5 3 3 0 3 3 0 5 6"),
            "arpeggio": (PLUCK, "6 7 8 9 8 7 6 7 8 9 10 9 8 7 8 7"),
            "chime": (CHIME, "12 - 11 9 - 11 12 11"),
        },
    ),
    "color-wars": Tune(
        0.3,
        (
            FLUTE,
            "F#5 - - A5 - - | B5 - A5 F#5 - - | G5 - - B5 - G5 | E5 - - - - . |"
            "F#5 - - A5 - D6 | C#6 - A5 F#5 - - | G5 - F#5 E5 - D5 | E5 - - - - . |"
            "D5 - F#5 B5 - - | A5 - F#5 C#5 - - | B4 - D5 G5 - - | F#5 - E5 D5 - - |"
            "E5 - G5 B5 - G5 | A5 - - E5 - C#5 | D5 - - - - - | . . . . . .",
        ),
        "D3 B2m G2 A2 D3 F#2m G2 A2 B2m F#2m G2 D3 E2m A2 D3 D3",
        "0 - - 2 - -",
        "3 4 5 6 5 4",
    ),
    "cats-vs-mice": Tune(
        0.235,
        (
            BELL,
            "D5 . F5 . G#5 A5 - . | F5 . D5 . A4 - - . | G5 . A#5 . C#6 D6 - . | A5 . F5 . D5 - - . |"
            "D6 . A#5 . F5 . A#5 . | G5 A5 A#5 . G5 . D5 . | E5 . A5 . G#5 A5 C#6 . | A5 - - . A4 B4 C#5 . |"
            "F5 . A5 . C6 - A5 . | G5 . E5 . C5 - - . | D5 E5 F5 . A5 . F5 . | E5 . C#5 . A4 - - . |"
            "A#4 . D5 . F5 . A#5 . | A#5 A5 G5 . D5 . G5 . | A5 . E5 . C#5 . E5 . | D5 - - . . . . .",
        ),
        "D3m D3m G2m D3m A#2 G2m A2 A2 F2 C3 D3m A2 A#2 G2m A2 D3m",
        "0 . 2 . 0 . 2 .",
        ". 4 . 5 . 4 . 5",
    ),
}
CHANNELS = PARTS + max(len(tune.layers) for tune in TUNES.values())


def parts(name: str) -> "list[array[int]]":
    """The melody, the bass and the accompaniment, as signed 16-bit mono samples."""
    tune = TUNES[name]
    voice, melody = tune.melody
    sung = [step if step in "-." else _pitch(step) for step in melody.replace("|", " ").split()]
    played = ((voice, sung), (BASS, _over_chords(tune, tune.bass)), (PLUCK, _over_chords(tune, tune.accompaniment)))
    return [_part(voice, steps, round(tune.step_seconds * RATE)) for voice, steps in played]


def layers(name: str) -> "dict[str, array[int]]":
    tune = TUNES[name]
    bar = round(tune.step_seconds * RATE) * len(tune.bass.split())
    return {
        layer: _part(voice, _over_chords(tune, pattern), bar // len(pattern.split()))
        for layer, (voice, pattern) in tune.layers.items()
    }


def _pitch(note: str) -> int:
    """In semitones, with middle C at 60."""
    return _SEMITONES[note[0]] + ("#" in note) + 12 * (int(note[-1]) + 1)


def _over_chords(tune: Tune, pattern: str) -> list[int | str]:
    steps: list[int | str] = []
    for chord in tune.chords.split():
        root = _pitch(chord.removesuffix("m"))
        triad = (0, 3 if chord.endswith("m") else 4, 7)
        steps += [
            step if step in "-." else root + 12 * (int(step) // 3) + triad[int(step) % 3] for step in pattern.split()
        ]
    return steps


def _part(voice: Voice, steps: list[int | str], step_samples: int) -> "array[int]":
    samples = array("h")
    for index, step in enumerate(steps):
        if step == ".":
            samples += array("h", [0]) * step_samples
        elif isinstance(step, int):
            held = next(
                (count for count, later in enumerate(steps[index + 1 :]) if later != "-"), len(steps) - index - 1
            )
            count = (1 + held) * step_samples
            samples += _hit(voice, *voice.drum, count) if voice.drum else _note(voice, step, count)
    return samples


@cache
def _hit(voice: Voice, hertz: float, hiss: float, count: int) -> "array[int]":
    """A tone whose pitch falls by half every 60 ms, with noise."""
    wave = _wave(voice)
    random = Random(0)
    samples = array("h")
    place = 0.0
    for index, loudness in enumerate(_envelope(voice, count)):
        place += _WAVE_SAMPLES * hertz * 0.5 ** (index / RATE / 0.06) / RATE
        samples.append(int((wave[int(place) % _WAVE_SAMPLES] + 32_767 * random.uniform(-hiss, hiss)) * loudness))
    return samples


@cache
def _note(voice: Voice, pitch: int, count: int) -> "array[int]":
    wave = _wave(voice)
    stride = _WAVE_SAMPLES * 440 * 2 ** ((pitch - 69) / 12) / RATE
    shaped = enumerate(_envelope(voice, count))
    return array("h", [int(wave[int(index * stride) % _WAVE_SAMPLES] * loudness) for index, loudness in shaped])


@cache
def _wave(voice: Voice) -> list[float]:
    """One cycle."""
    angles = (math.tau * index / _WAVE_SAMPLES for index in range(_WAVE_SAMPLES))
    return [32_767 * sum(size * math.sin(n * angle) for n, size in enumerate(voice.overtones, 1)) for angle in angles]


@cache
def _envelope(voice: Voice, count: int) -> "array[float]":
    """From zero and back to it, so that no note clicks."""
    return array(
        "f", [min(1, at / 150, (count - 1 - at) / 600) * math.exp(-voice.decay * at / RATE) for at in range(count)]
    )
