"""Turn-keeping: how Frenzy's board makes everyone wait until they are due.

The board sends an enemy a `Turn` for when it is due, the enemy answers with a `Move`, and the board
applies it and sends the next `Turn`. So each enemy has exactly one message outstanding. The spawner
takes turns in the same way.

Nothing is ever cancelled. A request that arrives in a freeze is parked, and one that arrives early
because of a freeze is sent round again as `Held`. Pausing can therefore neither lose a turn nor
double one.
"""

from ..kit.board import Board
from .events import Ignored
from .messages import Held, ToBoard, Turn
from .timetable import Timetable

TURN = Turn()


class TurnBoard(Board[ToBoard]):
    def __init__(self) -> None:
        super().__init__()
        self._timetable = Timetable()
        self._parked: list[Held] = []

    @property
    def _clock(self) -> float:
        return self._timetable.running_time(self.now)

    def _put_off(self, held: Held) -> None:
        """Deal with a request that is not due: drop it, park it, or have it come again."""
        if held.name not in self._timetable.due:
            self.announce(Ignored(held.name, "no longer on the board"))
        elif self._timetable.frozen_at is not None:
            self._parked.append(held)
        else:
            self._hold(held)

    def _hold(self, held: Held) -> None:
        self.send_later(self._timetable.wait(held.name, self.now), self.address, held)

    def _freeze_or_thaw(self) -> None:
        """The game runs only while it is neither paused nor over."""
        if self.paused or self.ended:
            self._timetable.freeze(self.now)
            return
        self._timetable.thaw(self.now)
        for held in self._parked:
            if held.name in self._timetable.due:
                self._hold(held)
        self._parked.clear()
