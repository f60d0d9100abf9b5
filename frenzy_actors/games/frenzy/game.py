"""Frenzy, as the tools see it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any, Self, get_args

import msgspec

from ...actors.actor import Cast
from ...actors.messages import Address, Event, Message
from ...actors.searchable import Case, Scenario
from ...core.record import Recording
from ..kit.arcade import Arcade, random_moments
from ..kit.board import BOARD, PLAYER, SPAWNER, Look, Restart
from ..kit.player import Player
from ..kit.script import Action, Actions, parse_cell
from . import rules
from .board import FrenzyBoard
from .bot import FrenzyBot
from .classic import ClassicBoard
from .events import EVENTS, Moved, Over
from .fate import FrenzyFate
from .laws import FrenzyLaws
from .messages import Faster, FrenzySnapshot, Input, Move, Slower, Spawn
from .own.board import AnyMode, supervising
from .own.loading import Kennel
from .own.messages import Answer, Reloaded
from .rules import BOT, OWN_MOTIONS, STEPS, Options
from .rush import RushBoard
from .scenarios import hardest_moments
from .spawner import Spawner


class Frenzy(Arcade):
    name = "frenzy"
    title = "Frenzy"
    inputs = (*get_args(Input), Look, Answer, Reloaded)
    events: Sequence[type[Event]] = EVENTS
    endings: tuple[type[Event], ...] = (Over,)
    routine = (Moved,)
    fates = FrenzyFate
    liveness_timeout = rules.SPAWN_SECONDS + 1
    options: Options
    #: The code of the user's own pieces. A game that is made from a trace has none.
    kennel: Kennel | None = None

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.has_foreign_actors = bool(options.enemies or options.player)
        self.plays_itself = options.player is not None
        if self.plays_itself:
            self.outside = self.outside - {BOT}

    def with_pieces(self, kennel: Kennel | None) -> Self:
        """This game with a user's own enemies, or bot."""
        if kennel is None:
            return self
        enemies = tuple(breed.code.__name__ for breed in kennel.enemies)
        player = kennel.player and kennel.player.code.__name__
        game = copy(self)
        Frenzy.__init__(game, msgspec.structs.replace(self.options, enemies=enemies, player=player))
        game.kennel = kennel
        game.validated = kennel.is_searched
        return game

    def hosting(self, mode: type[AnyMode]) -> Callable[..., AnyMode]:
        """A mode's board, with supervision if the game has a user's pieces."""
        return partial(supervising(mode), kennel=self.kennel) if self.has_foreign_actors else mode

    def as_recorded(self, trace: Recording) -> "Frenzy":
        game = super().as_recorded(trace)
        assert isinstance(game, Frenzy)
        return game.with_pieces(self.kennel)

    def cast(self) -> Cast:
        return {BOARD: self.board(), PLAYER: Player(), SPAWNER: Spawner(Address(BOARD))}

    def board(self) -> FrenzyBoard:
        return self.hosting(RushBoard if self.options.rush else ClassicBoard)(self.options)

    def laws(self) -> FrenzyLaws:
        return FrenzyLaws(self.options.size)

    def bot(self) -> FrenzyBot:
        return FrenzyBot(self.options.size)

    def actions(self, seed: int) -> Actions:
        size = self.options.size
        return {
            **{str(step): Action(partial(Move, step)) for step in STEPS},
            "spawn": Action(lambda column, row: Spawn(parse_cell(column, row, size, size)), "COLUMN ROW"),
            "faster": Action(Faster),
            "slower": Action(Slower),
        }

    def summary(self, cast: Cast, living: Collection[str]) -> dict[str, Any]:
        board = cast[BOARD]
        assert isinstance(board, FrenzyBoard)
        faults = [{"actor": each.actor, "kind": each.kind, "text": each.text} for each in board.faults]
        return super().summary(cast, living) | {"faults": faults}

    def kind_of(self, piece: rules.Piece) -> str | None:
        """The name of its class, if it is a user's."""
        kinds: dict[object, str] = dict(zip(OWN_MOTIONS, self.options.enemies, strict=False))
        return self.options.player if piece.motion is None else kinds.get(piece.motion)

    def tally(self, snapshot: FrenzySnapshot, living: Collection[str]) -> dict[str, Any]:
        return {
            "size": self.options.size,
            "player": next((piece.cell for piece in snapshot.pieces if piece.name == PLAYER), None),
            "consumption": snapshot.consumption,
            "interval_ms": snapshot.interval_ms,
            "last_meal": snapshot.meals[-1].text if snapshot.meals else None,
            "enemies": [
                {"id": piece.name, "label": piece.label, "cell": piece.cell}
                | ({"kind": self.kind_of(piece)} if self.options.enemies else {})
                for piece in sorted(snapshot.pieces, key=lambda piece: (len(piece.name), piece.name))
                if piece.name != PLAYER
            ],
            "enemy_actors": sum(name.startswith("enemy-") for name in living),
        }

    @property
    def score_key(self) -> str:
        options = self.options
        return f"frenzy/{options.size}/{options.motion}/{'rush' if options.rush else 'classic'}"

    @property
    def picture_seconds(self) -> float:
        return self.options.swarm / 50_000  # so many pieces are pictured in a second, however large the swarm

    def score(self, snapshot: FrenzySnapshot, *, leaving: bool) -> int:
        # A click at any time spoils the record, so a game counts only once it has ended.
        ended = leaving or snapshot.status != "running"
        return snapshot.consumption if ended and not snapshot.unranked else 0

    def caption(self, snapshot: Any) -> str:
        mode = "Rush" if self.options.rush else "Classic"
        return f"{mode}, {self.options.size} by {self.options.size}: consumption {snapshot.consumption}"

    def as_text(self, summary: Mapping[str, Any]) -> str:
        size = summary["size"]
        lines = []
        if size <= rules.LARGEST:
            labels = {tuple(enemy["cell"]): f"({enemy['label']})" for enemy in summary["enemies"]}
            if summary["player"] is not None:
                labels[tuple(summary["player"])] = f"[{rules.PLAYER_LABEL}]"
            lines = ["".join(labels.get((x, y), " . ") for x in range(size)).rstrip() for y in range(size)]
        lines.append(
            f"{status_text(summary['status'])}  Consumption {summary['consumption']}, "
            f"enemies {len(summary['enemies'])}, pace {summary['interval_ms']} ms, "
            f"last meal: {summary['last_meal'] or 'none'}"
        )
        return "\n".join(lines)

    def progress(self, cast: Cast) -> Mapping[str, object]:
        snapshot = self.snapshot(cast)
        assert isinstance(snapshot, FrenzySnapshot)
        if snapshot.paused or snapshot.status != "running":
            return {}
        moves = {piece.name: piece.since for piece in snapshot.pieces if piece.name != PLAYER}
        return {SPAWNER: snapshot.next_spawn, **moves}

    def small_scenarios(self, seed: int) -> list[Case]:
        return hardest_moments(lambda options: type(self)(options).with_pieces(self.kennel), pack=bool(self.kennel))

    def scenario(self, random: Random, *, long: bool) -> Scenario:
        scenario = super().scenario(random, long=long)
        assert isinstance(scenario.game, Frenzy)
        return replace(scenario, game=scenario.game.with_pieces(self.kennel))

    def own_scenario(self, random: Random, *, long: bool) -> Scenario:
        rush = long and random.random() < 0.4
        motion = random.choice((*rules.MOTIONS, "mixed"))
        pace = random.choice((200, 300, 400))
        game = type(self)(Options(rules.SMALLEST, rush, motion, pace))  # type: ignore[arg-type]
        seconds = 20.0 if rush else 7.0 if long else random.choice((1.0, 2.0))
        return Scenario(game, seconds, random_moments(random, seconds, random.randint(10, 50)))

    def random_choices(self, snapshot: FrenzySnapshot, random: Random) -> dict[Message, float]:
        # Most clicks fall on a piece or in its way, so that pieces meet within a move or two.
        if not snapshot.pieces:  # the player was eaten, and then every enemy crashed
            return {Restart(): 20}
        size = self.options.size
        piece = random.choice(snapshot.pieces)
        step = random.choice(list(STEPS))
        return {
            Spawn((random.randrange(size), random.randrange(size))): 4,
            Spawn(rules.neighbour(piece.cell, piece.next or step, size)): 6,
            Spawn(piece.cell): 3,
            Move(step): 5,
            Restart(): 0.5 if snapshot.death is None else 20,
            Faster(): 1,
            Slower(): 1,
        }


def status_text(status: str) -> str:
    return {"running": "Game Running!", "won": "YOU WON!"}.get(status, "GAME IS OVER!")
