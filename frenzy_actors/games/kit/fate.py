"""What became of an actor in a game, for `trace why`: it is gone, it waits, or it is in play."""

from collections.abc import Sequence

from ...core.record import Line
from ...trace.text import moment_of
from .board import Paused, Restarted, Resumed


class GameFate:
    """A game adds how its pieces leave."""

    #: The events after which a game that had ended goes on.
    beginnings: tuple[type, ...] = (Restarted,)

    def __init__(self, actor: str, endings: tuple[type, ...]) -> None:
        self.actor = actor
        #: How it left, while it is gone.
        self.gone: str | None = None
        self._endings = endings
        self._over: str | None = None
        self._paused: str | None = None

    @property
    def waiting(self) -> str | None:
        return self._over or self._paused

    def see(self, line: Line, events: Sequence[object]) -> None:
        for event in events:
            if isinstance(event, self._endings):
                self._over = f"is waiting for a restart, since {event} {moment_of(line)}"
            elif isinstance(event, self.beginnings):
                self._over = None
            elif isinstance(event, Paused):
                self._paused = f"is waiting for the pause to end, since {event} {moment_of(line)}"
            elif isinstance(event, Resumed):
                self._paused = None

    def tell(self) -> list[str]:
        return [self.gone or self.waiting or "was still in play when the record ended"]
