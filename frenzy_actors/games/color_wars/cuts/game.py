"""Cuts, as the tools see it."""

from collections.abc import Callable, Collection
from random import Random
from typing import Any

from ....actors.actor import Cast
from ....actors.messages import Message
from ....actors.program import Cue
from ....actors.searchable import Case
from ...kit.board import BOARD, PLAYER, SPAWNER, Cell, Restart
from ..game import ColorWars
from ..messages import ColorWarsSnapshot, Cut
from ..rules import Options, line_cells
from ..scenarios import JUNCTION, ORANGE
from .actors import CutsBoard, CutsBot, CutsSpawner


class Cuts(ColorWars):
    mode = "cuts"
    title = "Color Wars Cuts"

    def cast(self) -> Cast:
        return {**super().cast(), BOARD: CutsBoard(self.options), SPAWNER: CutsSpawner(self.options)}

    def bot(self) -> CutsBot:
        return CutsBot()

    def cell_actions(self) -> dict[str, Callable[[Cell], Message]]:
        return super().cell_actions() | {"cut": Cut}

    def tally(self, snapshot: ColorWarsSnapshot, living: Collection[str]) -> dict[str, Any]:
        return super().tally(snapshot, living) | {"cut": snapshot.cut}

    @property
    def campaign(self) -> str | None:
        return f"{self.name}/cuts" if self.options.board is None else None

    def dealt(self, draw_seed: Callable[[], int]) -> tuple[ColorWars, int]:
        return self, draw_seed()  # every level is fair as it is

    def small_scenarios(self, seed: int) -> list[Case]:
        def case(title: str, *inputs: Message) -> Case:
            return Case(type(self)(Options(board=JUNCTION)), 0, 1.0, [Cue(0.0, PLAYER, each) for each in inputs], title)

        middle = Cut((1, 1))
        return [case("the junction is cut out", middle, ORANGE), case("a cut is taken back", middle, Restart(), ORANGE)]

    def random_choices(self, snapshot: ColorWarsSnapshot, random: Random) -> dict[Message, float]:
        cut = Cut(random.choice(line_cells(snapshot.rows) or [(0, 0)]))
        return super().random_choices(snapshot, random) | {cut: 2 if snapshot.cut else 24}
