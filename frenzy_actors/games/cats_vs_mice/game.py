"""Cats vs. Mice, as the tools see it."""

from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import Any, get_args

from msgspec.structs import replace

from ...actors.actor import Cast
from ...actors.messages import Message
from ...actors.program import Cue
from ...actors.searchable import Case, Scenario
from ...core.errors import quoted
from ..kit.arcade import Arcade, random_moments
from ..kit.board import BOARD, PLAYER, SPAWNER, Look, Restart
from ..kit.player import Player
from ..kit.records import Rating
from ..kit.script import Action, Actions, parse_cell
from . import rules
from .board import CatsBoard
from .bot import CatsBot
from .events import EVENTS, Beat, Cooked, Ended, Swept, Threw, Walked
from .fate import CatsFate
from .laws import CatsLaws
from .level import Entry, Level, Options
from .messages import Cage, CatsSnapshot, Collect, Input, Place, Timed, ToggleSpeed
from .pieces import Spawner
from .rules import COLUMNS, ROWS, TILE
from .scenarios import hardest_moments


class CatsVsMice(Arcade):
    name = "cats-vs-mice"
    title = "Cats vs. Mice"
    inputs = (*get_args(Input), Look)
    events = EVENTS
    endings = (Ended,)
    fates = CatsFate
    routine = (Beat, Walked, Swept, Threw, Cooked)
    liveness_timeout = 0.5
    options: Options

    def cast(self) -> Cast:
        return {BOARD: CatsBoard(self.options), PLAYER: Player(), SPAWNER: Spawner(self.options.level)}

    def laws(self) -> CatsLaws:
        return CatsLaws()

    def bot(self) -> CatsBot:
        return CatsBot()

    def attended(self) -> "CatsVsMice":
        return type(self)(replace(self.options, waits=True))

    def again(self, seed: int) -> "tuple[CatsVsMice, int]":
        return type(self)(replace(self.options, waits=False)), seed

    def caption(self, snapshot: CatsSnapshot) -> str:
        level = f"Level {self.options.number}" if self.options.number else self.options.level.name
        return f"{level}: {'unfinished' if snapshot.status == 'running' else snapshot.status}, {snapshot.beaten} beaten"

    def actions(self, seed: int) -> Actions:
        return {
            "place": Action(_parse_place, "CAT COLUMN ROW"),
            "cage": Action(lambda column, row: Cage(parse_cell(column, row, COLUMNS, ROWS)), "COLUMN ROW"),
            "collect": Action(Collect),
        }

    def timed(self, cues: Sequence[Cue]) -> Sequence[Cue]:
        return [Cue(0.0, cue.to, Timed.of(rules.beats(cue.at), cue.message)) for cue in cues]

    def tally(self, snapshot: CatsSnapshot, living: Collection[str]) -> dict[str, Any]:
        unused = snapshot.unused_vacuums
        beats_a_second = round(1 / rules.BEAT_SECONDS)
        return {
            "cheese": snapshot.cheese,
            "beaten": snapshot.beaten,
            "total": len(self.options.level.mice),
            "stars": rules.stars(len(unused)) if snapshot.status == "won" else 0,
            "vacuums": [row in unused for row in range(ROWS)],
            "cats": [{"kind": cat.kind, "cell": cat.cell, "hp": cat.hp} for cat in snapshot.cats],
            "mice": [
                {
                    "kind": m.kind,
                    "row": m.rows[0],
                    "x": m.x / TILE,
                    "hp": m.hp,
                    "speed": m.speed * beats_a_second / TILE,
                }
                for m in snapshot.mice
            ],
        }

    @property
    def campaign(self) -> str | None:
        return self.name if self.options.number else None

    def level_won(self, snapshot: CatsSnapshot) -> tuple[int, Rating] | None:
        if snapshot.status != "won":
            return None
        return self.options.number or 1, Rating(rules.stars(len(snapshot.unused_vacuums)))

    def as_text(self, summary: Mapping[str, Any]) -> str:
        tiles = {
            (min(COLUMNS, max(0, int(mouse["x"]))), mouse["row"]): f"<{mouse['kind']}" for mouse in summary["mice"]
        }
        tiles |= {(cat["cell"][0], cat["cell"][1]): cat["kind"].upper() for cat in summary["cats"]}
        rows = [
            ("V " if unused else "  ") + "".join(tiles.get((x, y), ".").center(7) for x in range(COLUMNS + 1)).rstrip()
            for y, unused in enumerate(summary["vacuums"])
        ]
        return "\n".join([*rows, f"{self.outcome_text(summary)} mice beaten, {summary['cheese']} cheese"])

    def outcome_text(self, summary: Mapping[str, Any]) -> str:
        return f"The level is {summary['status']}: {summary['beaten']} of {summary['total']}"

    def progress(self, cast: Cast) -> Mapping[str, object]:
        snapshot = self.snapshot(cast)
        assert isinstance(snapshot, CatsSnapshot)
        return {"the beat": snapshot.beat} if snapshot.status == "running" and not snapshot.paused else {}

    def small_scenarios(self, seed: int) -> list[Case]:
        return hardest_moments(type(self))

    def own_scenario(self, random: Random, *, long: bool) -> Scenario:
        kinds = ["sporty"] if long else list(rules.MICE)
        times = sorted(random.randrange(8 if long else 3) for _ in range(random.randint(1, 6)))
        mice = tuple(Entry(at, random.choice(kinds), random.randrange(3)) for at in times)
        game = type(self)(Options(Level("A random level", random.choice((100, 150, 300, 800)), mice)))
        seconds = 55.0 if long else 10.0  # long enough for a sporty mouse to reach the feast
        return Scenario(game, seconds, random_moments(random, seconds, random.randint(5, 30)))

    def random_choices(self, snapshot: CatsSnapshot, random: Random) -> dict[Message, float]:
        cell = (random.randrange(COLUMNS - 3, COLUMNS), random.randrange(3))
        return {
            Place(random.choice(list(rules.CATS)), cell): 14,
            Cage(cell): 3,
            Collect(): 2,
            ToggleSpeed(): 1,
            Restart(): 0.3 if snapshot.status == "running" else 10,
        }


def _parse_place(cat: str, column: str, row: str) -> Place:
    if cat not in rules.CATS:
        raise ValueError(f"unknown cat {quoted(cat)}; the cats are {', '.join(rules.CATS)}")
    return Place(cat, parse_cell(column, row, COLUMNS, ROWS))
