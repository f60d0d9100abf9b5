"""The numbers of Waves. Times are seconds of running time."""

from typing import Literal

from ..rules import DEFAULT_SIZE, Motion

PickupKind = Literal["freeze", "shield", "blast"]
PICKUPS: tuple[PickupKind, ...] = ("freeze", "shield", "blast")

#: The motion that each of the first waves brings in.
NEW_MOTIONS: tuple[Motion, ...] = ("stairs", "runner", "spiral", "hunter", "dodger", "charger")
#: A runner waits this share of the pace between steps.
RUNNER_PACE = 0.6
#: Each wave's pace, as a share of the one before.
PACE_FACTOR = 0.9
FASTEST_MS = 40

#: The spawner's turns are the clock for everything below.
BEAT_SECONDS = 0.25
#: New enemies stand still for this long, and up to a pace more.
GRACE_SECONDS = 1.0
#: The next wave comes this long after a wave began, or a break after it was cleared.
WAVE_SECONDS = 25.0
BREAK_SECONDS = 1.5

MEAL_POINTS = 10
BONUS_A_SECOND = 10
COMBO_SECONDS = 2.0
HIGHEST_COMBO = 9

FIRST_DROP_SECONDS = 2.0
DROP_SECONDS = 5.0
PICKUP_SECONDS = 6.0
FREEZE_SECONDS = 3.0


def enemies_in(wave: int, size: int) -> int:
    """Five in the first wave on the usual board, and one more in each wave after."""
    return max(2, round((4 + wave) * (size / DEFAULT_SIZE) ** 1.5))


def most_enemies(size: int) -> int:
    return size * size // 5


def pace_ms(wave: int, first_ms: int) -> int:
    return max(FASTEST_MS, round(first_ms * PACE_FACTOR ** (wave - 1)))


def blast_reach(size: int) -> int:
    """In steps from the player."""
    return size // 3
