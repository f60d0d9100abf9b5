"""What became of one of Frenzy's actors: eaten, taken off, or parked by the board as turns.py describes."""

from collections.abc import Sequence

from ...core.record import Line
from ...trace.text import moment_of
from ..kit.board import BOARD, PLAYER
from ..kit.fate import GameFate
from .events import Ate, Removed, Spawned
from .messages import Held


class FrenzyFate(GameFate):
    _parked: Line | None = None

    def see(self, line: Line, events: Sequence[object]) -> None:
        actor = self.actor
        if self.waiting and line.to == BOARD and actor != PLAYER and not line.dropped:
            asker = (line.body or {}).get("name") if line.type == Held.__name__ else line.sender
            if asker == actor:
                self._parked = line
        super().see(line, events)
        if not self.waiting:
            self._parked = None
        for index, event in enumerate(events):
            match event:
                case Spawned(piece=piece) if piece == actor:
                    self.gone = None
                case Ate(victim=victim) if victim == actor:
                    self.gone = f"was eaten by {event.eater} {moment_of(line)}"
                case Removed(piece=piece) if piece == actor:
                    causes = [each for each in events[:index] if getattr(each, "piece", actor) == actor]
                    self.gone = f"was taken off the board {moment_of(line)}" + (f": {causes[-1]}" if causes else "")

    def tell(self) -> list[str]:
        if self.gone or self._parked is None:
            return super().tell()
        return [*super().tell(), f"asked for its turn {moment_of(self._parked)}, and the board has parked that request"]
