"""What a board of any mode adds for users' pieces: it asks them for their steps, and supervises them.

After each move an enemy is sent its `View`. Its `Answer` is shown as an arrow, and is then a `Move` like any other,
which waits until it is due. A bot's answer is made at once. The board waits for neither, so neither can hold it up.

The runtime tells the board of a piece that has crashed, is late or has hung. The board restarts it, passes it over or
takes it off.
"""

from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from msgspec.structs import replace

from ....actors.foreign import Faulted
from ....actors.messages import Address
from ...kit.board import BOARD, PLAYER, Cell
from ..board import FrenzyBoard
from ..events import Fault, Over, Sequel, Spawned
from ..messages import FrenzySnapshot, Meal, Mishap, Move, Origin
from ..rules import BOT, BOT_SECONDS, OWN_MOTIONS, PLAYER_LABEL, STEPS, Motion, Options, Piece
from .actors import Bot, Breed, Enemy, OwnPiece
from .loading import Kennel
from .messages import Answer, Ask, Reloaded
from .sight import SightedGrid
from .view import BotView, View

#: A piece that has been restarted this often within this time is taken off at its next crash.
MOST_RESTARTS, RESTART_SECONDS = 3, 10.0
FAULTS_KEPT = 1000
FAULTS_SHOWN = 120

_BOARD: Address[Ask] = Address(BOARD)

AnyMode = TypeVar("AnyMode", bound=FrenzyBoard)


@cache
def supervising(mode: type[AnyMode]) -> Callable[..., AnyMode]:
    """A mode's board with supervision in front of it. The built-in games pay nothing for it, as they have none."""
    return type(mode.__name__, (Supervisor, mode), {})


class Supervisor(FrenzyBoard):
    def __init__(self, options: Options, *more: Any, kennel: Kennel | None) -> None:
        """With no kennel, as in a replay, the base classes stand in."""
        super().__init__(options, *more)
        self._grid: SightedGrid = SightedGrid(options.size)
        self._kennel = kennel or Kennel([Breed(Enemy) for _ in options.enemies], Breed(Bot))
        self._kinds: dict[Motion | None, str] = dict(zip(OWN_MOTIONS, options.enemies, strict=False))
        #: The pieces that owe an answer, and those of them that are late with it.
        self._asked: set[str] = set()
        self._late: set[str] = set()
        self._restarts: dict[str, tuple[float, ...]] = {}
        #: Those that are to be asked once the game runs again.
        self._resting: list[str] = []
        self._has_bot = False
        self._latest: deque[Mishap] = deque(maxlen=FAULTS_SHOWN)

    def play(self, message: Any) -> None:
        kind = type(message)
        if kind is Answer:
            if self.sender == PLAYER:
                self._bot_answered(message)
            else:
                self._enemy_answered(self.sender, message)
        elif kind is Ask:
            self._ask(message.name)
        elif kind is Faulted:
            self._supervise(message)
        elif kind is Reloaded:
            self.refuse(message.text)
        else:
            super().play(message)

    def snapshot(self) -> FrenzySnapshot:
        return replace(super().snapshot(), mishaps=tuple(self._latest))

    def _hatch(self, motion: Motion | None) -> OwnPiece:
        kennel = self._kennel
        breed = kennel.player if motion is None else kennel.enemies[OWN_MOTIONS.index(motion)]
        assert breed is not None
        return breed.hatch()

    def _ask(self, name: str) -> None:
        if self.paused or self.ended:
            self._resting.append(name)
        elif name == BOT:
            self._ask_bot()
        else:
            self._ask_again(name)

    def _freeze_or_thaw(self) -> None:
        super()._freeze_or_thaw()
        while self._resting and not (self.paused or self.ended):
            self.send_later(BOT_SECONDS, _BOARD, Ask(self._resting.pop()))

    # Enemies

    def _add_enemy(self, cell: Cell, by: Origin) -> Piece:
        """The kinds take turns, and each is labelled with its initial."""
        kinds = self._options.enemies
        if not kinds:
            return super()._add_enemy(cell, by)
        index = self._born % len(kinds)
        self._born += 1
        name = f"enemy-{self._born}"
        initial = next((each for each in kinds[index] if each.isascii() and each.isalnum()), "?")
        label = initial.lower() if initial == PLAYER_LABEL else initial
        piece = Piece(name, label, cell, OWN_MOTIONS[index], None, self.now, None)
        self._enemies[name] = self.spawn(name, self._hatch(piece.motion))
        self._land(piece, Spawned(name, label, cell, by))
        self._first_turn(piece)
        return piece

    def _give_turn(self, enemy: Piece, wait: float) -> None:
        if not self._kinds:
            super()._give_turn(enemy, wait)
            return
        grid = self._grid
        me = enemy.cell
        others: tuple[tuple[Cell, str, str | None], ...] = ()
        if near := grid.near(me):
            others = tuple([(each.cell, each.name, self._kinds[each.motion]) for each in near if each.motion])
        self._asked.add(enemy.name)
        player = self._player_cell() if self._death is None else self._death.cell  # never None in a game
        view = View(me, player, grid.size, int(wait * 1000) / 1000, others)
        # As a timer, which the end of the run holds back. Or a piece that is behind would go on for ever.
        self.send_later(0, self._enemies[enemy.name], view)  # type: ignore[misc]

    def _enemy_answered(self, name: str, answer: Answer) -> None:
        if name not in self._asked or answer.step is None:  # it has been eaten
            return
        self._asked.remove(name)
        if name in self._late:
            self._late.remove(name)
            self._timetable.pass_over(name, self._interval_ms / 1000, self.now)
        pieces = self._grid.pieces
        piece = pieces[name]
        super().play(_MOVES[answer.step])
        if pieces.get(name) is piece:  # its turn has yet to come
            pieces[name] = replace(piece, next=answer.step)
            self.changed()

    def _ask_again(self, name: str) -> None:
        """For a piece that crashed, and so lost its turn."""
        if name in self._enemies:
            timetable = self._timetable
            pace = self._interval_ms / 1000
            timetable.due[name] = max(timetable.due[name], self._clock + pace)
            self._give_turn(self._grid.pieces[name], pace)

    def _take_off(self, name: str) -> Piece:
        self._forget(name)
        return super()._take_off(name)

    def _forget(self, name: str) -> None:
        self._asked.discard(name)
        self._late.discard(name)
        self._restarts.pop(name, None)

    # The bot

    def _place_player(self) -> None:
        super()._place_player()
        if self._options.player is not None and not self._has_bot:
            self._has_bot = True
            self.spawn(BOT, self._hatch(None))
            self.send_later(0, _BOARD, Ask(BOT))

    def _ask_bot(self) -> None:
        if (me := self._player_cell()) is not None:
            enemies = [piece for piece in self._grid.pieces.values() if piece.motion]
            others = tuple((each.cell, each.name, self._kinds.get(each.motion)) for each in enemies)
            arrows = tuple(each.next for each in enemies)
            self._asked.add(BOT)
            self.send(Address(BOT), BotView(me, me, self._grid.size, BOT_SECONDS, others, arrows, self._pickups()))

    def _bot_answered(self, answer: Answer) -> None:
        if BOT in self._asked:
            self._asked.remove(BOT)
            self.send_later(BOT_SECONDS, _BOARD, Ask(BOT))
            if answer.step is not None and not (self.paused or self.ended):
                super().play(_MOVES[answer.step])

    def _lose_bot(self) -> None:
        self._has_bot = False
        self._forget(BOT)
        if (cell := self._player_cell()) is not None and not self.ended:
            self._remove(PLAYER)
            self._death = Meal(self._eaten, self.now, cell, BOT, PLAYER_LABEL, PLAYER, PLAYER_LABEL, None)
            self.announce(Over())
            self._freeze_or_thaw()

    # Supervision

    def _supervise(self, notice: Faulted) -> None:
        name = notice.actor
        piece = self._grid.pieces.get(PLAYER if name == BOT else name)
        restarts = tuple(at for at in self._restarts.get(name, ()) if at > self.now - RESTART_SECONDS)
        sequel: Sequel
        if piece is None and name != BOT:
            sequel = "already gone"
        elif not notice.gone:
            sequel = "passed over"
            if name in self._asked and name != BOT:
                self._late.add(name)
        elif notice.kind == "hang" or (notice.kind == "crash" and len(restarts) >= MOST_RESTARTS):
            sequel = "taken off"
        else:
            sequel = "restarted" if notice.kind == "crash" else "passed over"  # as the run ends
            self._restarts[name] = (*restarts, self.now)
            self._restart_piece(name, piece)
        fault = Fault(name, notice.kind, notice.text, sequel)
        self.announce(fault)
        if len(self.faults) < FAULTS_KEPT:
            self.faults += (fault,)
        if piece is not None:
            self._latest.append(Mishap(piece.name, piece.cell, self.now, notice.kind, notice.text))
        self.refuse(str(fault))
        if sequel == "taken off":
            self._lose_bot() if name == BOT else self._remove(name)

    def _restart_piece(self, name: str, piece: Piece | None) -> None:
        self.spawn(name, self._hatch(piece.motion if piece else None))
        self._late.discard(name)
        if name in self._asked:
            self._asked.remove(name)
            self.send_later(BOT_SECONDS if name == BOT else self._interval_ms / 1000, _BOARD, Ask(name))


_MOVES = {step: Move(step) for step in STEPS}
