"""The numbers of Cats vs. Mice. Distances are in 1/1200 tile and times in beats, so all are exact.

To add a cat or a mouse, give it a row in `CATS` or `MICE`, and its drawings in ui/art/: `KIND.svg` and `KIND-act.svg`
for a cat, or `KIND-1.svg`, `KIND-2.svg` and `KIND-bite.svg` for a mouse. The SVG renderer takes shapes, gradients and
hex colours; it ignores text, `<use>`, clipping and filters. A cat that neither cooks, throws nor pounces also needs a
behaviour in pieces.py, whose answer the board must settle.
"""

import math
from dataclasses import dataclass
from typing import Literal

ROWS = 5
COLUMNS = 9
TILE = 1200
BEAT_SECONDS = 0.1
LEVELS = 9
MOST_MICE = 2000


def beats(seconds: float) -> int:
    """Times round up to a beat."""
    return math.ceil(round(seconds / BEAT_SECONDS, 6))


def per_beat(tiles_a_second: float) -> int:
    return round(tiles_a_second * TILE * BEAT_SECONDS)


FIRST_CHEESE = 50
CHEESE_DROP = 25
CAT_HP = 100
CAT_LEFT = TILE // 4
CAT_CENTRE = TILE // 2
CAT_RIGHT = 3 * TILE // 4
COOK_BEATS = beats(10)
THROW_BEATS = beats(3)
BITE_BEATS = beats(3)
POUNCE_DAMAGE = 150
SHOT_SPEED = per_beat(5 / 6)
VACUUM_SPEED = per_beat(5 / 3)
SLOWEST = per_beat(1 / 24)
MOUSE_HOLE = 19 * TILE // 2
FAR_END = 10 * TILE
FEAST = -TILE // 2


@dataclass(frozen=True)
class ShotKind:
    damage: int
    slows: int = 0


SHOTS = {"yarn": ShotKind(20), "snowball": ShotKind(8, slows=per_beat(1 / 60))}


@dataclass(frozen=True)
class CatKind:
    title: str
    price: int
    behaviour: Literal["cook", "throw", "pounce"]
    blurb: str
    #: What it throws at once, and how far ahead of its centre each starts.
    volley: tuple[tuple[str, int], ...] = ()


CATS = {
    "chef": CatKind("Chef", 50, "cook", "25 cheese every 10 s"),
    "single": CatKind("Single Yarn", 100, "throw", "A yarn ball every 3 s", (("yarn", 0),)),
    "double": CatKind("Double Yarn", 200, "throw", "Two yarn balls every 3 s", (("yarn", 0), ("yarn", 3 * TILE // 10))),
    "sleepy": CatKind("Sleepy", 150, "pounce", "Hits all on its tile, once"),
    "ice": CatKind("Ice", 150, "throw", "Snowballs slow mice", (("snowball", 0),)),
}


@dataclass(frozen=True)
class MouseKind:
    title: str
    #: What a player should know on first meeting it.
    advice: str
    hp: int
    speed: int
    bite: int
    length: int
    #: How many rows it fills on each side of its own.
    spread: int = 0

    def rows(self, row: int) -> tuple[int, ...]:
        """The rows that it is in, in the order in which it bites: its own, then from the top."""
        beside = range(max(0, row - self.spread), min(ROWS, row + self.spread + 1))
        return (row, *(each for each in beside if each != row))


MICE = {
    "basic": MouseKind("Mouse", "Five yarn balls beat it.", 100, per_beat(1 / 8), 20, TILE // 2),
    "helmet": MouseKind(
        "Helmet Mouse", "Half as tough again. A Double Yarn cat wears it down.", 150, per_beat(1 / 8), 20, TILE // 2
    ),
    "sporty": MouseKind(
        "Sporty Mouse", "Twice as fast. An Ice cat slows it for good.", 80, per_beat(1 / 4), 20, TILE // 2
    ),
    "boss": MouseKind(
        "The Boss",
        "Fills three rows, so the cats of all three can hit it.",
        1000,
        per_beat(1 / 24),
        50,
        3 * TILE // 2,
        spread=1,
    ),
}


def stars(unused_vacuums: int) -> int:
    """For a win: three with every vacuum unused, and two with three or four."""
    return 3 if unused_vacuums == ROWS else 2 if unused_vacuums >= 3 else 1
