"""Color Wars, as the tools see it."""

from collections.abc import Callable, Collection, Mapping
from random import Random
from typing import Any, get_args

from msgspec.structs import replace

from ...actors.actor import Cast
from ...actors.messages import Message
from ...actors.schedulers.virtual import VirtualScheduler
from ...actors.searchable import Case, Scenario
from ..kit.arcade import Arcade, random_moments
from ..kit.board import BOARD, PLAYER, SPAWNER, Cell, Look, Restart
from ..kit.fate import GameFate
from ..kit.player import Player
from ..kit.records import Rating
from ..kit.script import Action, Actions, parse_cell
from . import rules
from .board import ColorWarsBoard
from .bot import ColorWarsBot
from .colour import Front
from .events import EVENTS, Ended, Filled, Laid
from .laws import ColorWarsLaws
from .levels import campaign_of, is_fair, make_level
from .messages import ColorWarsSnapshot, Input, NewRivals, NextLevel, Place, Reveal
from .rules import COLOURS, Layout, Options
from .scenarios import hardest_moments
from .spawner import Spawner


class ColorWarsFate(GameFate):
    beginnings = (Laid,)


class ColorWars(Arcade):
    name = "color-wars"
    title = "Color Wars"
    inputs = (*get_args(Input), Look)
    events = EVENTS
    endings = (Ended,)
    fates = ColorWarsFate
    routine = (Filled,)
    liveness_timeout = 1.0
    options: Options

    def cast(self) -> Cast:
        return {
            BOARD: ColorWarsBoard(self.options),
            PLAYER: Player(),
            SPAWNER: Spawner(self.options),
            **{str(colour): Front() for colour in COLOURS},
        }

    def laws(self) -> ColorWarsLaws:
        return ColorWarsLaws()

    def bot(self) -> ColorWarsBot:
        return ColorWarsBot()

    def actions(self, seed: int) -> Actions:
        opening = VirtualScheduler(self, seed)  # the field's size is known only once the level is laid out
        opening.advance(0)
        snapshot = self.snapshot(opening.cast)
        assert isinstance(snapshot, ColorWarsSnapshot)
        size = (len(snapshot.rows[0]), len(snapshot.rows))

        def action(make: Callable[[Cell], Message]) -> Action:
            return Action(lambda column, row: make(parse_cell(column, row, *size)), "COLUMN ROW")

        return {name: action(make) for name, make in self.cell_actions().items()}

    def cell_actions(self) -> dict[str, Callable[[Cell], Message]]:
        return {"place": Place}

    def dealt(self, draw_seed: Callable[[], int]) -> "tuple[ColorWars, int]":
        level = self.options.level
        if self.options.board is not None:
            return self, draw_seed()
        while not is_fair(make_level(campaign_of(seed := draw_seed()), level), level):
            pass
        return type(self)(replace(self.options, fair=True)), seed

    def tally(self, snapshot: ColorWarsSnapshot, living: Collection[str]) -> dict[str, Any]:
        marks = {cell: each.colour[0].upper() for each in snapshot.fillings for cell in each.cells}
        return {
            "level": snapshot.level,
            "score": snapshot.score,
            "stars": snapshot.stars,
            "cells": {colour: snapshot.count(colour) for colour in ("orange", "blue", "pink")},
            "rows": [
                "".join(marks.get((x, y), mark) for x, mark in enumerate(row)) for y, row in enumerate(snapshot.rows)
            ],
        }

    @property
    def score_key(self) -> str | None:
        return self.campaign

    @property
    def campaign(self) -> str | None:
        return self.name if self.options.board is None else None

    def score(self, snapshot: ColorWarsSnapshot, *, leaving: bool) -> int:
        return snapshot.score

    def level_won(self, snapshot: ColorWarsSnapshot) -> tuple[int, Rating | None] | None:
        if snapshot.status != "won":
            return None
        return snapshot.level or 1, None if snapshot.unranked else Rating(snapshot.stars, snapshot.share)

    def caption(self, snapshot: ColorWarsSnapshot) -> str:
        level = "A board file" if snapshot.level is None else f"Level {snapshot.level}"
        return f"{level}: {'unfinished' if snapshot.status == 'running' else snapshot.status}"

    def as_text(self, summary: Mapping[str, Any]) -> str:
        cells = ", ".join(f"{colour} {count}" for colour, count in summary["cells"].items())
        level = "The board" if summary["level"] is None else f"Level {summary['level']}"
        return "\n".join([*summary["rows"], f"{level}: {summary['status']}; {cells}; score {summary['score']}"])

    def progress(self, cast: Cast) -> Mapping[str, object]:
        snapshot = self.snapshot(cast)
        assert isinstance(snapshot, ColorWarsSnapshot)
        busy = snapshot.phase in ("preparing", "racing") and not snapshot.paused
        return {"the race": snapshot.round} if busy else {}

    def small_scenarios(self, seed: int) -> list[Case]:
        return hardest_moments(type(self))

    def own_scenario(self, random: Random, *, long: bool) -> Scenario:
        # A small field with holes in it is all junctions and loops.
        side = random.randint(3, 7)
        cells = {(x, y) for x in range(side) for y in range(side) if y == 0 or random.random() < 0.75}
        drawing = Layout(rules.as_rows(cells, side, side))
        options = Options(random.randint(1, 2)) if long else Options(board=drawing)
        return Scenario(type(self)(options), 8.0, random_moments(random, 8.0, random.randint(5, 25)))

    def random_choices(self, snapshot: ColorWarsSnapshot, random: Random) -> dict[Message, float]:
        ended = 8 if snapshot.status != "running" else 0.3
        cell = random.choice(rules.line_cells(snapshot.rows) or [(0, 0)])
        return {
            Place(cell): 12,
            Restart(): ended,
            NewRivals(): ended,
            Reveal(): ended / 4,
            NextLevel(): ended,
        }
