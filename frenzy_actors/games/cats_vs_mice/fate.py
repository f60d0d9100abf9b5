"""What became of a cat, a mouse or a vacuum."""

from collections.abc import Sequence

from ...core.record import Line
from ...trace.text import moment_of
from ..kit.fate import GameFate
from .events import Beaten, Bit, Left, Pounced
from .messages import Leave


class CatsFate(GameFate):
    def see(self, line: Line, events: Sequence[object]) -> None:
        super().see(line, events)
        for event in events:
            if self.gone is None and (how := self._departure(event)):
                self.gone = f"{how} {moment_of(line)}"
        if self.gone is None and (line.to, line.type) == (self.actor, Leave.__name__):
            self.gone = f"left the floor at a restart, {moment_of(line)}"

    def _departure(self, event: object) -> str | None:
        match event:
            case Bit(hp=0) | Pounced(hp=0) if event.victim == self.actor:
                return f"was beaten by {event.piece}"
            case Beaten() if event.piece == self.actor:
                return f"was beaten by a {event.by}"
            case Left() if event.piece == self.actor:
                return f"left the floor ({event.reason})"
        return None
