"""Waves, as the tools see it."""

from collections.abc import Collection, Mapping
from random import Random
from typing import Any

from ....actors.messages import Message
from ....actors.program import Cue
from ....actors.searchable import Case, Scenario
from ...kit.arcade import random_moments
from ...kit.board import PLAYER, Pause, Restart, Resume
from ...kit.records import Run
from ..game import Frenzy
from ..messages import Faster, FrenzySnapshot, Move
from ..rules import SMALLEST, STEPS, Options, distance, neighbour
from .board import WavesBoard
from .bot import WavesBot
from .events import EVENTS
from .fate import WavesFate
from .laws import WavesLaws
from .messages import WavesSnapshot


class Waves(Frenzy):
    mode = "waves"
    title = "Frenzy Waves"
    events = EVENTS
    fates = WavesFate

    def board(self) -> WavesBoard:
        return self.hosting(WavesBoard)(self.options)

    def laws(self) -> WavesLaws:
        return WavesLaws(self.options.size)

    def bot(self) -> WavesBot:
        return WavesBot(self.options.size)

    def tally(self, snapshot: FrenzySnapshot, living: Collection[str]) -> dict[str, Any]:
        assert isinstance(snapshot, WavesSnapshot)
        own = {"wave": snapshot.wave, "score": snapshot.score, "best_combo": snapshot.best_combo}
        return super().tally(snapshot, living) | own

    def as_text(self, summary: Mapping[str, Any]) -> str:
        own = f"Wave {summary['wave']}, score {summary['score']}, best combo {summary['best_combo']}"
        return f"{super().as_text(summary)}\n{own}"

    @property
    def score_key(self) -> str:
        return f"frenzy/{self.options.size}/waves"

    def score(self, snapshot: FrenzySnapshot, *, leaving: bool) -> int:
        return 0  # the best score is that of the best run

    def run_so_far(self, snapshot: WavesSnapshot) -> Run:
        return Run(snapshot.score, snapshot.wave, int(snapshot.clock - snapshot.game_began))

    def again(self, seed: int) -> "tuple[Waves, int]":
        return self, Random(seed).randrange(1_000_000)

    def caption(self, snapshot: WavesSnapshot) -> str:
        return f"{snapshot.score:,} points, wave {snapshot.wave}"

    def small_scenarios(self, seed: int) -> list[Case]:
        def case(title: str, *inputs: Message) -> Case:
            return Case(type(self)(Options(SMALLEST)), 0, 0.6, [Cue(0.0, PLAYER, each) for each in inputs], title)

        return [
            case("a pause amid the spawner's turns", Pause(), Resume()),
            case("steps on both sides of a pause", Move("left"), Pause(), Move("up"), Resume(), Move("up")),
        ]

    def own_scenario(self, random: Random, *, long: bool) -> Scenario:
        game = type(self)(Options(random.randint(SMALLEST, 9), interval_ms=random.choice((200, 400, 800))))
        seconds = 12.0 if long else 4.0
        return Scenario(game, seconds, random_moments(random, seconds, random.randint(30, 90)))

    def random_choices(self, snapshot: FrenzySnapshot, random: Random) -> dict[Message, float]:
        # Most moves head for the pickup or an enemy, or waves would seldom be cleared.
        assert isinstance(snapshot, WavesSnapshot)
        size = self.options.size
        cells = {piece.name: piece.cell for piece in snapshot.pieces}
        if (here := cells.pop(PLAYER, None)) is None:
            return {Restart(): 20}
        goals = [snapshot.pickup.cell] if snapshot.pickup else list(cells.values()) or [here]
        toward = min(STEPS, key=lambda step: min(distance(neighbour(here, step, size), goal, size) for goal in goals))
        return {Move(step): 30 if step == toward else 1 for step in STEPS} | {Restart(): 0.3, Faster(): 0.3}
