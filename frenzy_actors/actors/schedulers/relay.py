"""What a replay knows of foreign actors, whose handlers it never runs."""

from collections.abc import Container
from functools import lru_cache
from typing import Any

from ...core.record import RUNTIME, Line
from ..actor import Context
from ..foreign import Faulted, Foreign
from ..messages import Delivery, Message


class Relay:
    def __init__(self, cast: Container[str]) -> None:
        #: The program's own first actors, which take only what it knows.
        self._cast = cast
        #: Every foreign actor that there has been. Its mail may outlive it.
        self.names: set[str] = set()
        #: By actor: what it has handled and not yet been heard to answer, or the notice of its end.
        self._owed: dict[str, tuple[str, Message]] = {}

    def carries(self, line: Line) -> bool:
        """Whether a message must be taken from the record unread, since its class is not at hand."""
        if line.sender in self.names:
            return line.to not in self._cast
        return line.sender == RUNTIME and line.to in self.names

    def as_recorded(self, line: Line) -> object:
        return _named(line.type)(line.body or {})

    def act(self, context: Context, delivery: Delivery, line: Line) -> None:
        """In place of the handler."""
        assert isinstance(context.actor, Foreign)
        context.stopping = type(delivery.body) is context.actor._ends_with
        delivery.sent = line.sent
        if line.crashed is not None and context.parent is not None:
            self._owed[line.to] = context.parent, Faulted(line.to, "crash", line.crashed)
        elif context.stopping:
            self._owed.pop(line.to, None)
        elif line.sent and line.sender == context.parent:
            self._owed[line.to] = line.to, delivery.body

    def heard(self, delivery: Delivery) -> None:
        """Of a message that was taken from the record."""
        if isinstance(delivery.body, Faulted):
            if delivery.body.gone:
                self._owed.pop(delivery.body.actor, None)
        elif delivery.to in self._cast and self._owed.get(delivery.sender, (None,))[0] == delivery.sender:
            del self._owed[delivery.sender]

    def loose_ends(self) -> list[tuple[str, Message]]:
        """What a run that goes on from here must send, and to whom, for the answers that are only in the record."""
        return list(self._owed.values())


@lru_cache(maxsize=256)
def _named(name: str) -> type[dict[str, Any]]:
    """A dict that is recorded again under the same type."""
    return type(name.encode(errors="replace").decode().replace("\0", ""), (dict,), {})
