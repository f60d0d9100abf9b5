"""The board of Waves: Frenzy's rules, with waves, a score and pickups.

It sets no timers of its own. The spawner takes a turn four times a second, and the board then does
whatever has come due, so a pause stops all of it and a late turn only makes it late.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import asdict

from ....actors.messages import INSTANT
from ...kit.board import PLAYER, SPAWNER, Cell
from ..board import FrenzyBoard
from ..messages import Held, Move, Origin, ToBoard, Turn
from ..rules import SAFE_DISTANCE, STEPS, Motion, Options, Piece, distance, neighbour
from . import rules
from .events import Blocked, Dropped, Faded, Scored, Thawed, Took, WaveBegan, WaveCleared
from .messages import Flourish, Pickup, WavesSnapshot

FLOURISHES_KEPT = 24


@dataclass
class _Game:
    """All that a restart forgets. The fields are the snapshot's."""

    game_began: float = 0.0
    wave: int = 0
    wave_began: float = 0.0
    next_wave: float = 0.0
    bonus: int | None = None
    score: int = 0
    combo: int = 0
    combo_ends: float = 0.0
    best_combo: int = 0
    pickup: Pickup | None = None
    shielded: bool = False
    thaws: float | None = None
    flourishes: deque[Flourish] = field(default_factory=lambda: deque(maxlen=FLOURISHES_KEPT))


class WavesBoard(FrenzyBoard):
    mode_title = "Waves"

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._game = _Game()
        self._next_drop = 0.0
        #: The number of this wave's first enemy.
        self._first_of_wave = 0

    def _has_come(self, moment: float) -> bool:
        return moment <= self._clock + INSTANT

    def play(self, message: ToBoard) -> None:
        # Before anything else, since an enemy's move may get here sooner than the spawner's turn.
        if self._game.thaws is not None and self._has_come(self._game.thaws):
            self._thaw()
        super().play(message)
        if not self._enemies and self._game.wave and self._game.bonus is None and not (self.paused or self.ended):
            self._clear_wave()

    def snapshot(self) -> WavesSnapshot:
        game: dict[str, Any] = vars(self._game) | {"flourishes": tuple(self._game.flourishes)}
        return WavesSnapshot(**asdict(super().snapshot()), **game, clock=self._clock)

    # Waves

    def _begin_game(self, now: float) -> None:
        self._game = _Game(game_began=self._clock)
        if SPAWNER not in self._timetable.due:
            self._timetable.enter(SPAWNER, rules.BEAT_SECONDS, now)
        if not self.paused:
            self._begin_wave()

    def _spawner_seconds(self) -> float:
        return rules.BEAT_SECONDS

    def _summon(self, by: Origin) -> None:
        game = self._game
        if game.thaws is None and self._has_come(game.next_wave):
            self._begin_wave()
        if game.pickup is not None and self._has_come(game.pickup.fades):
            self._lose_pickup()
            self.announce(Faded())
        elif game.pickup is None and self._enemies and self._has_come(self._next_drop):
            self._drop_pickup()

    def _begin_wave(self) -> None:
        game = self._game
        size = self._grid.size
        game.wave += 1
        game.wave_began = self._clock
        game.next_wave = self._clock + rules.WAVE_SECONDS
        game.bonus = None
        self._next_drop = self._clock + rules.FIRST_DROP_SECONDS
        self.announce(WaveBegan(game.wave))
        self._set_pace(rules.pace_ms(game.wave, self._options.interval_ms))
        self._first_of_wave = self._born + 1
        for _ in range(min(rules.enemies_in(game.wave, size), rules.most_enemies(size) - len(self._enemies))):
            super()._summon("timer")

    def _draw_motion(self) -> Motion:
        """Every other enemy of a wave has its new motion, while there are new ones."""
        wave = self._game.wave
        known = rules.NEW_MOTIONS[: self._game.wave]
        shows_new = wave <= len(rules.NEW_MOTIONS) and (self._born - self._first_of_wave) % 2 == 0
        return known[-1] if shows_new else self.random.choice(known[: max(1, wave - 1)])

    def _clear_wave(self) -> None:
        game = self._game
        game.bonus = rules.BONUS_A_SECOND * int(max(0.0, game.next_wave - self._clock))
        game.score += game.bonus
        game.next_wave = self._clock + rules.BREAK_SECONDS
        game.combo_ends += rules.BREAK_SECONDS  # so that a combo can run on into the next wave
        self.announce(WaveCleared(game.wave, game.bonus))
        if game.thaws is not None:
            self._thaw()

    # Enemies

    def _first_turn(self, enemy: Piece) -> None:
        wait = rules.GRACE_SECONDS + self.random.random() * self._interval_ms / 1000
        self._timetable.enter(enemy.name, wait, self.now)
        self._give_turn(enemy, wait)

    def _give_turn(self, enemy: Piece, wait: float) -> None:
        self.send_later(wait, self._enemies[enemy.name], Turn(self._player_cell()))

    def _enemy_turn(self, name: str, move: Move) -> None:
        enemy = self._grid.pieces.get(name)
        pace = self._interval_ms / 1000 * (rules.RUNNER_PACE if enemy and enemy.motion == "runner" else 1)
        wait = self._timetable.take_turn(name, pace, self.now)
        if enemy is None or wait is None:
            self._put_off(Held(name, move))
        elif self._game.shielded and (cell := neighbour(enemy.cell, move.step, self._grid.size)) == self._player_cell():
            self._game.shielded = False
            self.announce(Blocked(name))
            self._game.flourishes.append(Flourish("blocked", cell, self.now))
            self._knock_out(enemy)
        else:
            self._give_turn(self._move(name, move, self.now), wait)

    # The score

    def _player_turn(self, move: Move) -> None:
        meals = self._consumption
        super()._player_turn(move)
        if self._consumption > meals:
            self._score(self._meals[-1].victim, self._meals[-1].cell)
        if self._game.pickup is not None and self._game.pickup.cell == self._player_cell():
            self._take(self._game.pickup)

    def _knock_out(self, enemy: Piece) -> None:
        self._remove(enemy.name)
        self._score(enemy.name, enemy.cell)

    def _score(self, name: str, cell: Cell) -> None:
        game = self._game
        game.combo = min(rules.HIGHEST_COMBO, game.combo + 1) if self._clock <= game.combo_ends + INSTANT else 1
        game.combo_ends = self._clock + rules.COMBO_SECONDS
        game.best_combo = max(game.best_combo, game.combo)
        points = rules.MEAL_POINTS * game.combo
        game.score += points
        game.flourishes.append(Flourish("scored", cell, self.now, points))
        self.announce(Scored(name, game.combo, points))

    # Pickups

    def _drop_pickup(self) -> None:
        """In an enemy's way and out of the player's, so that fetching it is a risk."""
        grid = self._grid
        player = self._grid.pieces[PLAYER].cell
        beside = [neighbour(grid.pieces[name].cell, step, grid.size) for name in self._enemies for step in STEPS]
        free = [cell for cell in beside if cell not in grid.occupants]
        if cells := [cell for cell in free if distance(cell, player, grid.size) > SAFE_DISTANCE]:
            kind = self.random.choice([each for each in rules.PICKUPS if each != "shield" or not self._game.shielded])
            pickup = Pickup(kind, self.random.choice(cells), self._clock + rules.PICKUP_SECONDS)
            self._game.pickup = pickup
            self.announce(Dropped(kind, pickup.cell))

    def _pickups(self) -> tuple[tuple[Cell, str], ...]:
        pickup = self._game.pickup
        return () if pickup is None else ((pickup.cell, pickup.kind),)

    def _lose_pickup(self) -> None:
        self._game.pickup = None
        self._next_drop = self._clock + rules.DROP_SECONDS

    def _take(self, pickup: Pickup) -> None:
        self._lose_pickup()
        self.announce(Took(pickup.kind))
        self._game.flourishes.append(Flourish(pickup.kind, pickup.cell, self.now))
        match pickup.kind:
            case "shield":
                self._game.shielded = True
            case "freeze":
                self._freeze_enemies()
            case "blast":
                size = self._grid.size
                for enemy in [self._grid.pieces[name] for name in self._enemies]:
                    if distance(enemy.cell, pickup.cell, size) <= rules.blast_reach(size):
                        self._knock_out(enemy)

    def _freeze_enemies(self) -> None:
        """Make every enemy due later. A move that is on its way then comes early, and is put off."""
        due = self._timetable.due
        clock = self._clock
        for name in self._enemies:
            due[name] = max(due[name], clock) + rules.FREEZE_SECONDS
        self._game.thaws = clock + rules.FREEZE_SECONDS

    def _thaw(self) -> None:
        self._game.thaws = None
        self.announce(Thawed())
