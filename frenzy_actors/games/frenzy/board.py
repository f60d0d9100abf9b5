"""Frenzy's rules. The board is the only actor that moves, feeds, adds or removes a piece.

It handles one message at a time, so two moves never overlap, and no lock is needed.

turns.py makes each enemy wait until it is due. How enemies arrive is up to the mode, which is a
subclass in a file of its own, such as classic.py.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable
from typing import assert_never

from ...actors.actor import Actor
from ...actors.messages import Address, Crashed
from ..kit.board import PLAYER, SPAWNER, Cell, Pause, Restart, Restarted, Resume
from . import rules
from .enemy import Enemy
from .events import Ate, Fault, Ignored, Moved, Over, Pace, Removed, Spawned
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
from .rules import Grid, Motion, Options, Piece, neighbour
from .turns import TURN, TurnBoard

EnemyFactory = Callable[[Address[Move], Route], Actor[Turn | Eaten]]

MEALS_SHOWN = 200


class FrenzyBoard(TurnBoard):
    #: The mode's name, for telling the player what it does not allow.
    mode_title = "this mode"
    #: Those of users' own pieces, which own/board.py adds to any mode.
    faults: tuple[Fault, ...] = ()

    def __init__(self, options: Options, make_enemy: EnemyFactory = Enemy) -> None:
        super().__init__()
        self._options = options
        self._make_enemy = make_enemy
        self._spawner: Address[Turn | Vacancy] = Address(SPAWNER)
        self._grid = Grid(options.size)
        self._enemies: dict[str, Address[Turn | Eaten]] = {}
        self._interval_ms = options.interval_ms
        self._born = 0
        self._eaten = 0
        self._consumption = 0
        self._meals: deque[Meal] = deque(maxlen=MEALS_SHOWN)
        self._death: Meal | None = None
        self._unranked = False
        self._games = 1

    def on_start(self) -> None:
        self._place_player()
        self._begin_game(0.0)
        self.send_later(self._timetable.wait(SPAWNER, self.now), self._spawner, TURN)

    def play(self, message: ToBoard) -> None:
        if type(message) is Move and self.sender != PLAYER:  # nearly every message, so it goes first
            self._enemy_turn(self.sender, message)
            return
        match message:
            case Move():
                self._player_turn(message)
            case Summon():
                self._spawner_turn(message)
            case Held(name, request):
                self._take_up(name, request)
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

    # A piece moves one cell, and eats whatever it lands on

    def _player_turn(self, move: Move) -> None:
        if self.ended:
            self.announce(Ignored(PLAYER, "the game is over"))
        elif self.paused:
            self.announce(Ignored(PLAYER, "paused"))
            self.refuse("Nothing moves while the game is paused")
        else:
            self._move(PLAYER, move, self.now)

    def _enemy_turn(self, name: str, move: Move) -> None:
        now = self.now
        wait = self._timetable.take_turn(name, self._interval_ms / 1000, now)
        if wait is None:  # it has been eaten, the game is frozen, or it is early
            self._put_off(Held(name, move))
        else:
            self._give_turn(self._move(name, move, now), wait)

    def _give_turn(self, enemy: Piece, wait: float) -> None:
        turn = Turn(self._player_cell()) if enemy.motion == "hunter" else TURN
        self.send_later(wait, self._enemies[enemy.name], turn)

    def _move(self, name: str, move: Move, now: float) -> Piece:
        grid = self._grid
        old = grid.pieces[name]
        cell = neighbour(old.cell, move.step, grid.size)
        piece = Piece(name, old.label, cell, old.motion, move.step, now, move.next)
        if cell in grid.occupants:
            self._land(piece, Moved(name, cell))
        else:
            grid.put(piece)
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
        prey = self._take_off(victim)
        meal = Meal(self._eaten, self.now, eater.cell, eater.name, eater.label, victim, prey.label, prey.motion)
        self._meals.append(meal)
        self.announce(Ate(eater.name, victim, self._consumption))

    def _remove(self, name: str) -> None:
        self._take_off(name)
        self.announce(Removed(name))

    def _take_off(self, name: str) -> Piece:
        if name != PLAYER:
            self.send(self._enemies.pop(name), Eaten())
            self._timetable.due.pop(name, None)
        return self._grid.take(name)

    # A new enemy takes a free cell away from the player, and moves a pace later

    def _spawner_turn(self, summon: Summon) -> None:
        wait = self._timetable.take_turn(SPAWNER, self._spawner_seconds(), self.now)
        if wait is None:
            self._put_off(Held(SPAWNER, summon))
        else:
            self._summon(summon.by)
            self.send_later(wait, self._spawner, TURN)

    def _summon(self, by: Origin) -> None:
        player = self._player_cell()
        cell = self._grid.free_cell(self.random, [player] if player else [])
        if cell is not None:
            self._add_enemy(cell, by)

    def _add_enemy(self, cell: Cell, by: Origin) -> Piece:
        self._born += 1
        name = f"enemy-{self._born}"
        label = self.random.choice(rules.LABELS)
        motion = self._draw_motion()
        route = self._draw_route(motion, cell)
        piece = Piece(name, label, cell, motion, None, self.now, route.next)
        self._enemies[name] = self.spawn(name, self._make_enemy(self.address, route))
        self._land(piece, Spawned(name, label, cell, by))
        self._first_turn(piece)
        return piece

    def _draw_motion(self) -> Motion:
        chosen = self._options.motion
        return self.random.choice(rules.MOTIONS) if chosen == "mixed" else chosen

    def _draw_route(self, motion: Motion, cell: Cell) -> Route:
        return draw_route(motion, self.random, self._grid.size, cell, self._player_cell())

    def _first_turn(self, enemy: Piece) -> None:
        self._timetable.enter(enemy.name, self._interval_ms / 1000, self.now)
        self._give_turn(enemy, self._interval_ms / 1000)

    # Once the player is eaten, a restart brings a new one

    @property
    def ended(self) -> bool:
        return self._death is not None

    def _restart(self) -> None:
        if not self.ended:
            self.refuse("Restart is for when the game is over")
            return
        self.announce(Restarted())
        self._clear_up()
        self._death = None
        self._consumption = 0
        self.notice = None
        self._games += 1
        self._place_player()
        self._begin_game(self.now)
        self._freeze_or_thaw()

    def _place_player(self) -> None:
        grid = self._grid
        cell = grid.free_cell(self.random, grid.occupants)
        if cell is None:
            cell = self.random.choice(list(grid.occupants))
            self._remove(grid.occupants[cell])
        player = Piece(PLAYER, rules.PLAYER_LABEL, cell, None, None, self.now, None)
        self._land(player, Spawned(PLAYER, player.label, cell, "start"))

    def _player_cell(self) -> Cell | None:
        player = self._grid.pieces.get(PLAYER)
        return None if player is None else player.cell

    def _set_pace(self, interval_ms: int) -> None:
        if interval_ms != self._interval_ms:
            self._interval_ms = interval_ms
            self.announce(Pace(interval_ms))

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
            unranked=self._unranked,
            next_spawn=self._timetable.due.get(SPAWNER),
            game=self._games,
            mishaps=(),
        )

    # What each mode decides

    @abstractmethod
    def _begin_game(self, now: float) -> None:
        """The player has been placed. Enter the spawner in the timetable."""

    @abstractmethod
    def _spawner_seconds(self) -> float:
        """The running time from this turn of the spawner's to its next."""

    def _clear_up(self) -> None:
        """Before a restart, take away what the next game must not inherit."""
        for name in list(self._enemies):
            self._remove(name)
        self._set_pace(self._options.interval_ms)

    def _take_up(self, name: str, request: Move | Summon | Quicken) -> None:
        """A request that was put off has come again."""
        if isinstance(request, Move):
            self._enemy_turn(name, request)
        elif isinstance(request, Summon):
            self._spawner_turn(request)

    def _pickups(self) -> tuple[tuple[Cell, str], ...]:
        """Where each lies, and its kind."""
        return ()

    def _click(self, cell: Cell) -> None:
        self.refuse(f"Clicks are off in {self.mode_title}")

    def _change_pace(self, *, faster: bool) -> None:
        self.refuse(f"{self.mode_title} sets the pace itself")
