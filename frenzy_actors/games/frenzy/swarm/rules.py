"""The numbers of Swarm. Times are seconds of running time."""

import math
from bisect import bisect_right
from typing import NamedTuple

from ..rules import Motion

DEFAULT_ENEMIES = 500
MOST_ENEMIES = 10_000
#: What the menu offers.
USUAL_ENEMIES = (100, 250, DEFAULT_ENEMIES, 1000, 2000)
CELLS_AN_ENEMY = 15
#: On a board whose size was chosen.
FEWEST_CELLS_AN_ENEMY = 5
SMALLEST_USUAL_BOARD = 20
WALKS: tuple[Motion, ...] = ("stairs", "runner", "spiral")


class Stage(NamedTuple):
    name: str
    #: Its pace, as a share of the first.
    pace: float
    #: An enemy that is worth this much hunts a player who is within `scent` steps.
    hunts_from: int
    scent: float
    news: str


STAGES = (
    Stage("Grazing", 1.0, 1, 0, "Eat, and chase the big ones"),
    Stage("Stirring", 0.85, 5, 7, "The big ones hunt you"),
    Stage("Hunting", 0.72, 1, 6, "All that are near hunt you"),
    Stage("Frenzy", 0.58, 1, math.inf, "They all come. Eat the last one!"),
)
LAST_STAGE = len(STAGES)
#: Each stage but the last, which has no end, lasts this many paces of the first.
STAGE_PACES = 37.5
FASTEST_MS = 40

#: The least worth of each rank, and the share of the pace that it waits between steps.
RANKS = (1, 2, 5, 15, 50)
RANK_PACES = (1.0, 1.0, 0.9, 0.8, 0.7)

#: The spawner's turns are the clock for the stages, the combo and the replacing of enemies.
BEAT_SECONDS = 0.1
#: Each is a thread to start, and the board answers nobody meanwhile.
MOST_BORN_A_BEAT = 200
#: No enemy moves in a game's first paces.
GRACE_PACES = 2.5

LIVES = 3
MOST_LIVES = 5
#: An enemy of the top rank is a giant, and eating one gives a life.
GIANT = RANKS[-1]
DAZE_SECONDS = 1.5
COMBO_SECONDS = 2.0
HIGHEST_COMBO = 99
#: What each life that is left adds to a winner's score.
BONUS_PERCENT = 10


def size_for(enemies: int) -> int:
    return max(SMALLEST_USUAL_BOARD, math.isqrt(enemies * CELLS_AN_ENEMY))


def rank(worth: int) -> int:
    """From 0."""
    return bisect_right(RANKS, worth) - 1


def stage_seconds(first_ms: int) -> float:
    return STAGE_PACES * max(FASTEST_MS, first_ms) / 1000


def pace_ms(stage: int, first_ms: int) -> int:
    return max(FASTEST_MS, round(first_ms * STAGES[stage - 1].pace))


def hunts(stage: int, worth: int, steps_away: int) -> bool:
    return worth >= STAGES[stage - 1].hunts_from and steps_away <= STAGES[stage - 1].scent
