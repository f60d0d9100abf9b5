"""Which deliveries a user asked for, and which actors a delivery concerns."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..core.record import Line
from ..core.story import StoryStep


def named_in(event: Mapping[str, Any], names: Container[str]) -> list[str]:
    """The actors that an event concerns: those whose names stand in its fields."""
    return [
        value for key, value in event.items() if type(value) is str and value in names and key not in ("event", "label")
    ]


def concerns(line: Line, names: Container[str]) -> bool:
    return line.sender in names or line.to in names or any(named_in(event, names) for event in line.events)


def labels_in(line: Line) -> Iterator[tuple[str, str]]:
    """Each piece to which the line's events give a label, with that label."""
    for event in line.events:
        if "label" in event and "piece" in event:
            yield str(event["piece"]), str(event["label"])


@dataclass(frozen=True)
class Selection:
    #: An actor's name, or a label, which stands for every piece that has borne it.
    actor: str | None = None
    type: str | None = None
    since: float = 0.0
    until: float = math.inf

    def of(self, lines: Iterable[Line]) -> Iterator[Line]:
        return iter(lines) if self == Selection() else self._filter(lines)

    def has_step(self, told: StoryStep, name: str) -> bool:
        """For a thread's step that is no delivery, and so has no type. `name` is the user's own for that thread."""
        return self.type is None and self.actor in (None, told.thread, name) and self.since <= told.t <= self.until

    def _filter(self, lines: Iterable[Line]) -> Iterator[Line]:
        names = set() if self.actor is None else {self.actor}
        wanted = None if self.type is None else self.type.lower()
        for line in lines:
            if names and line.events:
                names.update(piece for piece, label in labels_in(line) if label == self.actor)
            if (
                self.since <= line.t <= self.until
                and (wanted is None or line.type.lower() == wanted)
                and (not names or concerns(line, names))
            ):
                yield line
