"""The classic game: an enemy every 6 s and at each click, at a pace that the player sets."""

from ..kit.board import SPAWNER, Cell
from . import rules
from .board import EnemyFactory, FrenzyBoard
from .enemy import Enemy
from .rules import Options, Piece


class ClassicBoard(FrenzyBoard):
    def __init__(self, options: Options, make_enemy: EnemyFactory = Enemy) -> None:
        super().__init__(options, make_enemy)
        #: The living enemies that were clicked in. A game that has one sets no record.
        self._clicked: set[str] = set()

    def _begin_game(self, now: float) -> None:
        self._unranked = bool(self._clicked)
        if SPAWNER not in self._timetable.due:
            self._timetable.enter(SPAWNER, rules.SPAWN_SECONDS, now)

    def _spawner_seconds(self) -> float:
        return rules.SPAWN_SECONDS

    def _clear_up(self) -> None:
        """A restart keeps the enemies and the pace. On a full board the player replaces an enemy, unscored."""

    def _click(self, cell: Cell) -> None:
        if (objection := self._objection_to_click(cell)) is not None:
            self.refuse(objection)
        else:
            self._unranked = True
            self._clicked.add(self._add_enemy(cell, "click").name)

    def _objection_to_click(self, cell: Cell) -> str | None:
        if self._death is not None:
            return "The game is over: restart to add enemies"
        if not self._grid.holds(cell):
            return "That cell is off the board"
        if self.paused and cell in self._grid.occupants:
            return "Nothing is eaten while paused: pick a free cell"
        return None

    def _take_off(self, name: str) -> Piece:
        self._clicked.discard(name)
        return super()._take_off(name)

    def _change_pace(self, *, faster: bool) -> None:
        wanted = self._interval_ms + (-rules.PACE_STEP_MS if faster else rules.PACE_STEP_MS)
        if rules.FASTEST_MS <= wanted <= rules.SLOWEST_MS:
            self._set_pace(wanted)
        else:
            self.refuse(f"That is the {'fastest' if faster else 'slowest'} pace")
