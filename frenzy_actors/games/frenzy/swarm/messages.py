"""What the board of Swarm shows. Its actors say nothing that those of the classic game do not."""

from ....actors.messages import Message
from ...kit.board import Cell
from ..messages import FrenzySnapshot
from ..rules import Direction


class Prize(Message):
    """An enemy that has eaten. Any other is worth 1."""

    name: str
    worth: int


class Catch(Message):
    cell: Cell
    at: float
    worth: int
    points: int


class Step(Message):
    direction: Direction
    at: float


class SwarmSnapshot(FrenzySnapshot):
    #: The running time at `at`, on which the next four are measured. It stands still in a pause.
    clock: float
    game_began: float
    stage_began: float
    combo_halves: float
    #: When the enemies move again after the latest bite.
    daze_ends: float
    stage: int
    score: int
    combo: int
    best_combo: int
    biggest_catch: int
    lives: int
    bitten_at: float | None
    won_at: float | None
    bonus: int
    #: The player's cell, or where it was eaten.
    focus: Cell
    prizes: tuple[Prize, ...]
    #: The player's latest, oldest first, from which a view works out its pops and its camera's glide.
    catches: tuple[Catch, ...]
    steps: tuple[Step, ...]

    unlisted = (*FrenzySnapshot.unlisted, "bitten_at", "won_at", "focus", "catches", "steps")

    def worths(self) -> dict[str, int]:
        return {prize.name: prize.worth for prize in self.prizes}
