"""The board of Swarm: Frenzy's rules, with worth, lives and stages.

Like that of Waves it sets no timers of its own. At each of the spawner's turns it does whatever has
come due, and replaces the enemies that are gone. In the last stage it replaces none, and tells every
enemy where the player is, so the whole swarm closes in and eats itself down to a few giants.
"""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict

from ....actors.messages import INSTANT
from ...kit.board import PLAYER, SPAWNER, Cell
from ..board import FrenzyBoard
from ..events import Moved, Spawned
from ..messages import Held, Move, Origin, ToBoard, Turn
from ..routes import Route
from ..rules import Motion, Options, Piece, distance, neighbour
from ..turns import TURN
from . import rules
from .events import Bit, Caught, Grew, StageBegan, Won
from .messages import Catch, Prize, Step, SwarmSnapshot
from .route import Prowler

#: Of the player's catches, and of its steps.
LATEST_KEPT = 12


@dataclass
class _Game:
    """All that a restart forgets. The fields are the snapshot's."""

    game_began: float = 0.0
    stage_began: float = 0.0
    combo_halves: float = 0.0
    daze_ends: float = 0.0
    stage: int = 1
    score: int = 0
    combo: int = 0
    best_combo: int = 0
    biggest_catch: int = 0
    lives: int = rules.LIVES
    bitten_at: float | None = None
    won_at: float | None = None
    bonus: int = 0
    focus: Cell = (0, 0)
    catches: tuple[Catch, ...] = ()
    steps: tuple[Step, ...] = ()


class SwarmBoard(FrenzyBoard):
    mode_title = "Swarm"

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._game = _Game()
        self._prizes: dict[str, Prize] = {}
        #: How many of this game's first enemies are yet to come.
        self._awaited = 0

    @property
    def ended(self) -> bool:
        return super().ended or self._game.won_at is not None

    def play(self, message: ToBoard) -> None:
        super().play(message)
        if not self._enemies and self._game.stage == rules.LAST_STAGE and not (self.paused or self.ended):
            self._win()

    def snapshot(self) -> SwarmSnapshot:
        fields: dict[str, Any] = asdict(super().snapshot()) | vars(self._game)
        if self._game.won_at is not None:
            fields["status"] = "won"
        return SwarmSnapshot(**fields, clock=self._clock, prizes=tuple(self._prizes.values()))

    # Stages

    def _begin_game(self, now: float) -> None:
        self._game = _Game(self._clock, self._clock, focus=self._grid.pieces[PLAYER].cell)
        self._awaited = self._options.swarm
        self.announce(StageBegan(1))
        if SPAWNER not in self._timetable.due:
            self._timetable.enter(SPAWNER, rules.BEAT_SECONDS, now)
        if not self.paused:
            self._fill_up()

    def _clear_up(self) -> None:
        super()._clear_up()
        if PLAYER in self._grid.pieces:  # it has won
            self._remove(PLAYER)

    def _spawner_seconds(self) -> float:
        return rules.BEAT_SECONDS

    def _summon(self, by: Origin) -> None:
        game = self._game
        self._let_combo_fade()
        if game.stage == rules.LAST_STAGE:
            return
        self._fill_up()
        if game.stage_began + rules.stage_seconds(self._options.interval_ms) <= self._clock + INSTANT:
            game.stage += 1
            game.stage_began = self._clock
            self.announce(StageBegan(game.stage))
            self._set_pace(rules.pace_ms(game.stage, self._options.interval_ms))

    def _fill_up(self) -> None:
        for _ in range(min(rules.MOST_BORN_A_BEAT, self._options.swarm - len(self._enemies))):
            super()._summon("start" if self._awaited else "refill")
            self._awaited = max(0, self._awaited - 1)

    def _win(self) -> None:
        game = self._game
        game.won_at = self.now
        game.bonus = game.score * game.lives * rules.BONUS_PERCENT // 100
        game.score += game.bonus
        self.announce(Won(game.bonus))
        self._freeze_or_thaw()

    # Enemies

    def _draw_motion(self) -> Motion:
        return self.random.choice(rules.WALKS)

    def _draw_route(self, motion: Motion, cell: Cell) -> Route:
        return Prowler(super()._draw_route(motion, cell), self._grid.size, cell)

    def _first_turn(self, enemy: Piece) -> None:
        game = self._game
        pace = self._interval_ms / 1000
        still_until = max(game.game_began + rules.GRACE_PACES * pace, game.daze_ends, self._clock + pace)
        wait = still_until - self._clock + self.random.random() * pace
        self._timetable.enter(enemy.name, wait, self.now)
        self._give_turn(enemy, wait)

    def _give_turn(self, enemy: Piece, wait: float) -> None:
        game = self._game
        hunts = rules.hunts(game.stage, self._worth(enemy.name), distance(enemy.cell, game.focus, self._grid.size))
        self.send_later(wait, self._enemies[enemy.name], Turn(game.focus) if hunts else TURN)

    def _enemy_turn(self, name: str, move: Move) -> None:
        enemy = self._grid.pieces.get(name)
        pace = rules.pace_ms(self._game.stage, self._options.interval_ms) / 1000
        wait = self._timetable.take_turn(name, pace * rules.RANK_PACES[rules.rank(self._worth(name))], self.now)
        if enemy is None or wait is None:
            self._put_off(Held(name, move))
        elif self._game.lives > 1 and neighbour(enemy.cell, move.step, self._grid.size) == self._game.focus:
            self._bite(name)
        else:
            self._give_turn(self._move(name, move, self.now), wait)

    def _bite(self, name: str) -> None:
        """The biter is gone with all its worth. The rest are due later, so a move on its way is put off."""
        game = self._game
        game.lives -= 1
        game.combo //= 2
        game.bitten_at = self.now
        game.daze_ends = self._clock + rules.DAZE_SECONDS
        self.announce(Bit(name, game.lives))
        self._remove(name)
        due = self._timetable.due
        clock = self._clock
        for other in self._enemies:
            due[other] = max(due[other], clock) + rules.DAZE_SECONDS

    # Worth passes to the eater

    def _worth(self, name: str) -> int:
        prize = self._prizes.get(name)
        return 1 if prize is None else prize.worth

    def _land(self, piece: Piece, landing: Moved | Spawned) -> None:
        victim = self._grid.occupants.get(piece.cell)
        worth = 0 if victim is None else self._worth(victim)
        super()._land(piece, landing)
        if victim == PLAYER:
            self._game.lives = 0
        elif victim is not None and piece.name == PLAYER:
            self._score(victim, worth, piece.cell)
        elif victim is not None:
            worth += self._worth(piece.name)
            self._prizes[piece.name] = Prize(piece.name, worth)
            self.announce(Grew(piece.name, worth))

    def _take_off(self, name: str) -> Piece:
        self._prizes.pop(name, None)
        return super()._take_off(name)

    # The player

    def _player_turn(self, move: Move) -> None:
        super()._player_turn(move)
        game = self._game
        if not (self.paused or self.ended):
            game.focus = self._grid.pieces[PLAYER].cell
            game.steps = (*game.steps, Step(move.step, self.now))[-LATEST_KEPT:]

    def _score(self, name: str, worth: int, cell: Cell) -> None:
        game = self._game
        self._let_combo_fade()
        game.combo = min(rules.HIGHEST_COMBO, game.combo + 1)
        game.combo_halves = self._clock + rules.COMBO_SECONDS
        game.best_combo = max(game.best_combo, game.combo)
        game.biggest_catch = max(game.biggest_catch, worth)
        game.score += worth * game.combo
        if worth >= rules.GIANT:
            game.lives = min(rules.MOST_LIVES, game.lives + 1)
        game.catches = (*game.catches, Catch(cell, self.now, worth, worth * game.combo))[-LATEST_KEPT:]
        self.announce(Caught(name, worth, game.combo))

    def _let_combo_fade(self) -> None:
        game = self._game
        while game.combo and game.combo_halves < self._clock - INSTANT:
            game.combo //= 2
            game.combo_halves += rules.COMBO_SECONDS
            self.changed()
