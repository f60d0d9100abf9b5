"""What the board of Waves shows. Its actors say nothing that those of the classic game do not."""

from typing import Literal

from ....actors.messages import Message
from ...kit.board import Cell
from ..messages import FrenzySnapshot
from .rules import PickupKind


class Pickup(Message):
    kind: PickupKind
    cell: Cell
    fades: float


class Flourish(Message):
    """Something that has just happened at a cell, for the view to show."""

    kind: PickupKind | Literal["scored", "blocked"]
    cell: Cell
    at: float
    points: int = 0


class WavesSnapshot(FrenzySnapshot):
    #: The running time at `at`, on which the other times here are measured. It stands still in a pause.
    clock: float
    game_began: float
    wave: int
    wave_began: float
    next_wave: float
    #: What clearing this wave earned, once it is cleared.
    bonus: int | None
    score: int
    combo: int
    combo_ends: float
    best_combo: int
    pickup: Pickup | None
    shielded: bool
    #: When the enemies will move again, while they are frozen.
    thaws: float | None
    flourishes: tuple[Flourish, ...]

    unlisted = (*FrenzySnapshot.unlisted, "flourishes")
