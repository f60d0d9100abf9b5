"""Rush: enemies come ever sooner, and the pace rises by itself."""

from ..kit.board import SPAWNER
from . import rules
from .board import FrenzyBoard
from .messages import Held, Move, Quicken, Summon

#: The name under which the next rise of the pace stands in the timetable.
_RAMP = "ramp"


class RushBoard(FrenzyBoard):
    mode_title = "Rush"
    #: The running time at which this game began.
    _began = 0.0

    def on_start(self) -> None:
        super().on_start()
        self._hold(Held(_RAMP, Quicken()))

    def _begin_game(self, now: float) -> None:
        self._began = self._timetable.running_time(now)
        self._timetable.enter(SPAWNER, rules.RUSH_SPAWN_SECONDS, now)
        self._timetable.enter(_RAMP, rules.RUSH_PACE_STAGE, now)

    def _spawner_seconds(self) -> float:
        return rules.rush_spawn_seconds(self._timetable.due[SPAWNER] - self._began)

    def _take_up(self, name: str, request: Move | Summon | Quicken) -> None:
        if not isinstance(request, Quicken):
            super()._take_up(name, request)
            return
        if self._timetable.take_turn(_RAMP, rules.RUSH_PACE_STAGE, self.now) is not None:
            self._set_pace(max(rules.RUSH_FASTEST_MS, self._interval_ms - rules.PACE_STEP_MS))
        self._put_off(Held(_RAMP, request))
