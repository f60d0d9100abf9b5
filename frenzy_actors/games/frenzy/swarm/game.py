"""Swarm, as the tools see it."""

from collections.abc import Collection, Mapping
from random import Random
from typing import Any

from ....actors.messages import Message
from ....actors.program import Cue
from ....actors.searchable import Case, Scenario
from ....core.errors import BadInput
from ...kit.arcade import random_moments
from ...kit.board import PLAYER, Pause, Restart, Resume
from ...kit.records import Run
from ..events import Over
from ..game import Frenzy
from ..messages import Faster, FrenzySnapshot, Move
from ..rules import SMALLEST, STEPS, Options
from . import rules
from .board import SwarmBoard
from .bot import SwarmBot
from .events import EVENTS, Won
from .laws import SwarmLaws
from .messages import SwarmSnapshot


def swarm_options(enemies: int | None = None, size: int | None = None) -> Options:
    """Whichever is not given suits the other."""
    if enemies is None:
        enemies = rules.DEFAULT_ENEMIES if size is None else max(2, size**2 // rules.CELLS_AN_ENEMY)
    return Options(size or rules.size_for(enemies), swarm=enemies)


class Swarm(Frenzy):
    mode = "swarm"
    title = "Frenzy Swarm"
    events = EVENTS
    endings = (Over, Won)
    thread_advice = "Ask for fewer with --enemies"

    def __init__(self, options: Options) -> None:
        most = min(rules.MOST_ENEMIES, options.size**2 // rules.FEWEST_CELLS_AN_ENEMY)
        if not 1 <= options.swarm <= most:
            board = f"{options.size} by {options.size}"
            raise BadInput(f"a swarm on a board of {board} has 1 to {most:,} enemies, not {options.swarm:,}")
        super().__init__(options)

    def board(self) -> SwarmBoard:
        return self.hosting(SwarmBoard)(self.options)

    def laws(self) -> SwarmLaws:
        return SwarmLaws(self.options.size, self.options.swarm)

    def bot(self) -> SwarmBot:
        return SwarmBot(self.options.size)

    def tally(self, snapshot: FrenzySnapshot, living: Collection[str]) -> dict[str, Any]:
        assert isinstance(snapshot, SwarmSnapshot)
        tally = super().tally(snapshot, living)
        worths = snapshot.worths()
        for enemy in tally["enemies"]:
            enemy["worth"] = worths.get(enemy["id"], 1)
        return tally | {
            key: getattr(snapshot, key) for key in ("stage", "score", "best_combo", "biggest_catch", "lives")
        }

    def as_text(self, summary: Mapping[str, Any]) -> str:
        own = "Stage {stage}, score {score}, best combo {best_combo}, biggest catch {biggest_catch}, lives {lives}"
        return f"{super().as_text(summary)}\n{own.format_map(summary)}"

    @property
    def score_key(self) -> str:
        return f"frenzy/{self.options.size}/swarm/{self.options.swarm}"

    def score(self, snapshot: FrenzySnapshot, *, leaving: bool) -> int:
        return 0  # the best score is that of the best run

    def run_so_far(self, snapshot: SwarmSnapshot) -> Run:
        seconds = int(snapshot.clock - snapshot.game_began)
        return Run(snapshot.score, snapshot.stage, seconds, won=snapshot.status == "won")

    def again(self, seed: int) -> "tuple[Swarm, int]":
        return self, Random(seed).randrange(1_000_000)

    def caption(self, snapshot: SwarmSnapshot) -> str:
        how_far = "won" if snapshot.status == "won" else f"stage {snapshot.stage}"
        return f"{snapshot.score:,} points against {self.options.swarm:,}, {how_far}"

    def small_scenarios(self, seed: int) -> list[Case]:
        def case(title: str, *inputs: Message) -> Case:
            game = type(self)(Options(SMALLEST, swarm=2))
            return Case(game, 0, 0.25, [Cue(0.0, PLAYER, each) for each in inputs], title)

        return [
            case("a pause amid the spawner's turns", Pause(), Resume()),
            case("steps on both sides of a pause", Move("left"), Pause(), Move("up"), Resume(), Move("up")),
        ]

    def own_scenario(self, random: Random, *, long: bool) -> Scenario:
        # A stage's length goes by the pace, so the long ones get to the last stage and beyond it.
        pace = rules.FASTEST_MS if long else 100
        game = type(self)(Options(random.randint(SMALLEST, 9), interval_ms=pace, swarm=random.randint(2, 6)))
        seconds = 9.0 if long else 3.0
        return Scenario(game, seconds, random_moments(random, seconds, random.randint(30, 90)))

    def random_choices(self, snapshot: FrenzySnapshot, random: Random) -> dict[Message, float]:
        if snapshot.status != "running":
            return {Restart(): 20, Move("left"): 2}
        return {Move(step): 8 for step in STEPS} | {Restart(): 0.3, Faster(): 0.3}
