"""Frenzy with no player and a fixed number of enemies, which the stress test runs."""

from ..kit.board import Pause, Resume
from .classic import ClassicBoard
from .messages import Summon, Vacancy
from .rules import Piece


class StressBoard(ClassicBoard):
    """Differs from the classic board only in how pieces arrive. Turns, moves and meals are the same."""

    _filling = True

    def on_start(self) -> None:
        # As timers, so that the stepper fills one vacancy before it asks for the next.
        for _ in range(self._options.swarm):
            self.send_later(0, self._spawner, Vacancy())

    def pause_or_resume(self, message: Pause | Resume) -> None:
        """A swarm never pauses."""

    def _spawner_turn(self, summon: Summon) -> None:
        if len(self._enemies) < self._options.swarm:
            self._summon("start" if self._filling else summon.by)

    def _first_turn(self, enemy: Piece) -> None:
        if not self._filling:
            super()._first_turn(enemy)
        elif len(self._enemies) == self._options.swarm:
            # Turns begin only now, or they would starve the spawning, and spread over one pace.
            self._filling = False
            for piece in self._grid.pieces.values():
                wait = self.random.random() * self._interval_ms / 1000
                self._timetable.enter(piece.name, wait, self.now)
                self._give_turn(piece, wait)

    def _take_off(self, name: str) -> Piece:
        self.send(self._spawner, Vacancy())
        return super()._take_off(name)
