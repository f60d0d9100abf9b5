"""Frenzy's board: the only actor that moves, feeds, adds or removes a piece.

The board sends each enemy a `Turn` for when it is due, the enemy answers with a `Move`, and the
board applies it and sends the next `Turn`. So each enemy has exactly one message outstanding.

Nothing is ever cancelled. A request that arrives in a freeze is parked, and one that arrives early
because of a freeze is sent round again as `Held`. Pausing can therefore neither lose a turn nor
double one.
"""

from collections import deque
from collections.abc import Callable
from typing import assert_never

from ...runtime.actor import Actor
from ...runtime.messages import Address, Crashed
from ..board import PLAYER, SPAWNER, Board, Cell, Pause, Restart, Restarted, Resume
from . import rules
from .enemy import Enemy
from .events import Ate, Ignored, Moved, Over, Pace, Removed, Spawned
from .messages import (
    Eaten,
    Faster,
    FrenzySnapshot,
    Held,
    Meal,
    Move,
    Origin,
    Quicken,
    Slower,
    Spawn,
    Summon,
    ToBoard,
    Turn,
    Vacancy,
)
from .routes import Route, draw_route
from .rules import Grid, Options, Piece, neighbour
from .timetable import Timetable

EnemyFactory = Callable[[Address[Move], Route], Actor[Turn | Eaten]]

MEALS_SHOWN = 200
_RAMP = "ramp"
_TURN = Turn()


class FrenzyBoard(Board[ToBoard]):
    def __init__(self, options: Options, breed: EnemyFactory = Enemy) -> None:
        super().__init__()
        self._options = options
        self._breed = breed
        self._spawner: Address[Turn | Vacancy] = Address(SPAWNER)
        self._grid = Grid(options.size)
        self._enemies: dict[str, Address[Turn | Eaten]] = {}
        self._timetable = Timetable()
        self._parked: list[Held] = []
        self._interval_ms = options.interval_ms
        self._born = self._eaten = self._consumption = 0
        self._meals: deque[Meal] = deque(maxlen=MEALS_SHOWN)
        self._death: Meal | None = None
        self._clicked: set[str] = set()
        self._staged = False
        self._rush_began = 0.0

    def on_start(self) -> None:
        self._begin_game(0.0)
        self.send_later(self._timetable.wait(SPAWNER, self.now), self._spawner, _TURN)
        if self._options.rush:
            self._hold(Held(_RAMP, Quicken()))

    def play(self, message: ToBoard) -> None:
        if type(message) is Move and self.sender != PLAYER:  # nearly every message, so it goes first
            self._enemy_turn(self.sender, message)
            return
        match message:
            case Move():
                self._move_player(message)
            case Summon():
                self._spawner_turn(message)
            case Held(name, request):
                if isinstance(request, Move):
                    self._enemy_turn(name, request)
                elif isinstance(request, Summon):
                    self._spawner_turn(request)
                else:
                    self._ramp_turn()
            case Spawn():
                self._click(message.cell)
            case Faster() | Slower():
                self._change_pace(faster=isinstance(message, Faster))
            case Pause() | Resume():
                self.pause_or_resume(message)
                self._freeze_or_thaw()
            case Restart():
                self._restart()
            case Crashed():
                if message.actor in self._enemies:
                    self._remove(message.actor)
            case _:
                assert_never(message)

    @property
    def ended(self) -> bool:
        return self._death is not None

    def snapshot(self) -> FrenzySnapshot:
        return FrenzySnapshot(
            at=self.now,
            status="running" if self._death is None else "over",
            paused=self.paused,
            notice=self.notice,
            pieces=tuple(self._grid.pieces.values()),
            consumption=self._consumption,
            interval_ms=self._interval_ms,
            meals=tuple(self._meals),
            death=self._death,
            staged=self._staged,
            next_spawn=self._timetable.due.get(SPAWNER),
        )

    # Taking turns

    def _enemy_turn(self, name: str, move: Move) -> None:
        wait = self._timetable.take_turn(name, self._interval_ms / 1000, self.now)
        if wait is None:
            self._put_off(Held(name, move))
        else:
            self._give_turn(self._move(name, move), wait)

    def _spawner_turn(self, summon: Summon) -> None:
        wait = self._timetable.take_turn(SPAWNER, self._spawn_seconds(), self.now)
        if wait is None:
            self._put_off(Held(SPAWNER, summon))
        else:
            self._summon(summon.by)
            self.send_later(wait, self._spawner, _TURN)

    def _ramp_turn(self) -> None:
        if self._timetable.take_turn(_RAMP, rules.RUSH_PACE_STAGE, self.now) is not None:
            self._set_pace(max(rules.RUSH_FASTEST_MS, self._interval_ms - rules.PACE_STEP_MS))
        self._put_off(Held(_RAMP, Quicken()))

    def _put_off(self, held: Held) -> None:
        if held.name not in self._timetable.due:
            self.announce(Ignored(held.name, "no longer on the board"))
        elif self._timetable.frozen_at is not None:
            self._parked.append(held)
        else:
            self._hold(held)

    def _hold(self, held: Held) -> None:
        self.send_later(self._timetable.wait(held.name, self.now), self.address, held)

    def _give_turn(self, enemy: Piece, wait: float) -> None:
        turn = Turn(self._player_cell()) if enemy.motion == "hunter" else _TURN
        self.send_later(wait, self._enemies[enemy.name], turn)

    def _freeze_or_thaw(self) -> None:
        if self.paused or self._death is not None:
            self._timetable.freeze(self.now)
            return
        self._timetable.thaw(self.now)
        for held in self._parked:
            if held.name in self._timetable.due:
                self._hold(held)
        self._parked.clear()

    def _spawn_seconds(self) -> float:
        if self._options.rush:
            return rules.rush_spawn_seconds(self._timetable.due[SPAWNER] - self._rush_began)
        return rules.SPAWN_SECONDS

    def _change_pace(self, *, faster: bool) -> None:
        wanted = self._interval_ms + (-rules.PACE_STEP_MS if faster else rules.PACE_STEP_MS)
        if self._options.rush:
            self.refuse("Rush sets the pace itself")
        elif not rules.FASTEST_MS <= wanted <= rules.SLOWEST_MS:
            self.refuse(f"That is the {'fastest' if faster else 'slowest'} pace")
        else:
            self._set_pace(wanted)

    def _set_pace(self, interval_ms: int) -> None:
        if interval_ms != self._interval_ms:
            self._interval_ms = interval_ms
            self.announce(Pace(interval_ms))

    # Moving and eating

    def _move_player(self, move: Move) -> None:
        if self._death is not None:
            self.announce(Ignored(PLAYER, "the game is over"))
        elif self.paused:
            self.announce(Ignored(PLAYER, "paused"))
            self.refuse("Nothing moves while the game is paused")
        else:
            self._move(PLAYER, move)

    def _move(self, name: str, move: Move) -> Piece:
        old = self._grid.pieces[name]
        cell = neighbour(old.cell, move.step, self._grid.size)
        piece = Piece(name, old.label, cell, old.motion, move.step, self.now, move.next)
        if cell in self._grid.occupants:
            self._land(piece, Moved(name, cell))
        else:
            self._grid.put(piece)
            self.announce(Moved(name, cell))
        return piece

    def _land(self, piece: Piece, landing: Moved | Spawned) -> None:
        victim = self._grid.occupants.get(piece.cell)
        if victim is not None:
            self._eat(piece, victim)
        self._grid.put(piece)
        self.announce(landing)
        if victim == PLAYER:
            self._death = self._meals[-1]
            self.announce(Over())
            self._freeze_or_thaw()

    def _eat(self, eater: Piece, victim: str) -> None:
        self._eaten += 1
        self._consumption += eater.name == PLAYER
        label = self._take_off(victim).label
        self._meals.append(Meal(self._eaten, self.now, eater.cell, eater.name, eater.label, victim, label))
        self.announce(Ate(eater.name, victim, self._consumption))

    def _remove(self, name: str) -> None:
        self._take_off(name)
        self.announce(Removed(name))

    def _take_off(self, name: str) -> Piece:
        if name != PLAYER:
            self.send(self._enemies.pop(name), Eaten())
            self._timetable.due.pop(name, None)
            self._clicked.discard(name)
        return self._grid.take(name)

    def _player_cell(self) -> Cell | None:
        player = self._grid.pieces.get(PLAYER)
        return None if player is None else player.cell

    # New pieces

    def _summon(self, by: Origin) -> None:
        player = self._player_cell()
        cell = self._grid.free_cell(self.random, [player] if player else [])
        if cell is not None:
            self._add_enemy(cell, by)

    def _click(self, cell: Cell) -> None:
        if (objection := self._objection_to_click(cell)) is not None:
            self.refuse(objection)
        else:
            self._staged = True
            self._clicked.add(self._add_enemy(cell, "click").name)

    def _objection_to_click(self, cell: Cell) -> str | None:
        if self._options.rush:
            return "Clicks are off in Rush"
        if self._death is not None:
            return "The game is over: restart to add enemies"
        if not self._grid.holds(cell):
            return "That cell is off the board"
        if self.paused and cell in self._grid.occupants:
            return "Nothing is eaten while paused: pick a free cell"
        return None

    def _add_enemy(self, cell: Cell, by: Origin) -> Piece:
        self._born += 1
        name, label = f"enemy-{self._born}", self.random.choice(rules.LABELS)
        chosen = self._options.motion
        motion = self.random.choice(rules.MOTIONS) if chosen == "mixed" else chosen
        route = draw_route(motion, self.random, self._grid.size, cell, self._player_cell())
        piece = Piece(name, label, cell, motion, None, self.now, route.next)
        self._enemies[name] = self.spawn(name, self._breed(self.address, route))
        self._land(piece, Spawned(name, label, cell, by))
        self._first_turn(piece)
        return piece

    def _first_turn(self, enemy: Piece) -> None:
        self._timetable.enter(enemy.name, self._interval_ms / 1000, self.now)
        self._give_turn(enemy, self._interval_ms / 1000)

    def _restart(self) -> None:
        if self._death is None:
            self.refuse("Restart is for when the game is over")
            return
        self.announce(Restarted())
        if self._options.rush:
            for name in list(self._enemies):
                self._remove(name)
            self._set_pace(self._options.interval_ms)
        self._death, self._consumption = None, 0
        self._begin_game(self.now)
        self._freeze_or_thaw()

    def _begin_game(self, now: float) -> None:
        grid, timetable = self._grid, self._timetable
        cell = grid.free_cell(self.random, grid.occupants)
        if cell is None:
            cell = self.random.choice(list(grid.occupants))
            self._remove(grid.occupants[cell])
        self._staged = bool(self._clicked)
        player = Piece(PLAYER, rules.PLAYER_LABEL, cell, None, None, self.now, None)
        self._land(player, Spawned(PLAYER, player.label, cell, "start"))
        if self._options.rush:
            self._rush_began = timetable.running_time(now)
            timetable.enter(SPAWNER, rules.RUSH_SPAWN_SECONDS, now)
            timetable.enter(_RAMP, rules.RUSH_PACE_STAGE, now)
        elif SPAWNER not in timetable.due:
            timetable.enter(SPAWNER, rules.SPAWN_SECONDS, now)
