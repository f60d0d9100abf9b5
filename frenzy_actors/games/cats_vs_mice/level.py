"""What a level is. `level_file.py` reads one from TOML."""

from typing import Annotated

import msgspec

from .rules import MICE, ROWS, beats

LATEST_SECONDS = 86_400
#: This many mice within this many seconds are a big wave.
WAVE_MICE = 5
WAVE_SECONDS = 6


class Entry(msgspec.Struct, frozen=True):
    at: Annotated[float, msgspec.Meta(ge=0, le=LATEST_SECONDS)]
    kind: Annotated[str, msgspec.Meta(pattern=f"^({'|'.join(MICE)})$")]
    row: Annotated[int, msgspec.Meta(ge=0, lt=ROWS)]


class Level(msgspec.Struct, frozen=True):
    name: str
    cheese: int
    #: In order of time, and of the file at equal times.
    mice: tuple[Entry, ...]

    def waves(self) -> list[int]:
        """The beats at which big waves begin."""
        starts: list[float] = []
        for first, last in zip(self.mice, self.mice[WAVE_MICE - 1 :], strict=False):
            if last.at - first.at <= WAVE_SECONDS and not (starts and first.at - starts[-1] < 3 * WAVE_SECONDS):
                starts.append(first.at)
        return [beats(at) for at in starts]


class Options(msgspec.Struct, frozen=True, omit_defaults=True):
    level: Level
    #: Which of the built-in levels it is, if any.
    number: int | None = None
    #: Whether play waits at the start screen.
    waits: bool = False
    #: In Endless, the wave to begin with. The search skips ahead to the crowded ones.
    first_wave: Annotated[int, msgspec.Meta(ge=1, le=100)] = 1
