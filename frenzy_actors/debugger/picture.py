"""The picture of a paused run, as plain values. It is the same for our own actors, plain pykka and a trace."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from ..actors.story.fields import Fields, fields_of
from ..core.inspection import Envelope, Inspection
from ..core.outcome import Violation
from ..core.record import Line
from ..core.source import Source, class_source, source_at
from ..core.text.values import shown
from ..trace.text import brief_text, event_text

#: A picture holds at most this many of each, so its size does not grow with the run.
MOST_ACTORS = 24
MOST_ROWS = 40
#: An actor that has ended stays in the picture for as long as it is in this many of the latest rows.
LATELY = 8


class Field(NamedTuple):
    name: str
    value: str
    #: Whether the latest step changed it.
    changed: bool


class Still(NamedTuple):
    """What an actor held at some time, which stands for it in an `Inspection` of a recorded run."""

    kind: type | None
    fields: Fields


@dataclass(frozen=True)
class Figure:
    """One actor or thread."""

    name: str
    fields: Sequence[Field] = ()
    mail: Sequence[Envelope] = ()
    ended: bool = False
    #: What it is blocked on, as in "waits for ...", and who could end that.
    waits_for: str | None = None
    waits_on: str | None = None
    #: The function that it is in, with its line marked.
    source: Source | None = None
    holds: Sequence[str] = ()

    @classmethod
    def of(cls, seen: Inspection, before: Fields | None) -> "Figure":
        """`before` has its fields before the latest step, if that may have changed them."""
        actor = seen.object
        if isinstance(actor, Still):
            kind, fields = actor
        elif actor is None:
            kind = None
            fields = seen.values
        else:
            kind = type(actor)
            fields = fields_of(actor)
        compared = [
            Field(name, value, before is not None and before.get(name) != value) for name, value in fields.items()
        ]
        source = source_at(seen.line) or (None if kind is None else class_source(kind))
        return cls(seen.name, compared, seen.mail, seen.ended, seen.waits_for, seen.waits_on, source, seen.holds)


class Row(NamedTuple):
    """One delivery in the chart. A step that is no delivery was sent in its own row."""

    n: int
    sender: str
    to: str
    text: str
    sent: int | None
    #: Such as `lost`, `dropped` or `crashed`.
    fate: str | None = None
    events: Sequence[str] = ()


class Broken(NamedTuple):
    law: int | str
    text: str
    #: The rows involved. It breaks at the last.
    rows: Sequence[int]

    @classmethod
    def of(cls, violation: Violation) -> "Broken":
        law = f"Law {violation.law}" if isinstance(violation.law, int) else f"The law '{violation.law}'"
        return cls(violation.law, f"{law} is broken: {violation.text}", violation.deliveries)

    def at(self, row: int) -> "Broken":
        """For a law that is judged only at the end."""
        return self._replace(rows=(*(each for each in self.rows if each < row), row))


@dataclass(frozen=True)
class Picture:
    actors: Sequence[Figure]
    rows: Sequence[Row]
    #: The number of the latest row, and the actor that took the latest step.
    current: int
    ran: str | None = None
    source: Source | None = None
    broken: Broken | None = None
    #: A `Drawn` actor's own picture, and the time at which to draw it.
    snapshot: Any = None
    now: float = 0.0

    @property
    def offered(self) -> list[Envelope]:
        return [each for actor in self.actors for each in actor.mail if each.held is None]


def row_of(line: Line, events: Iterable[object] | None = None) -> Row:
    """`events` are the announced objects, which say more than their record does."""
    fate = "crashed" if line.crashed else line.fault or ("dropped" if line.dropped else None)
    if line.never_returned:
        fate = "never returned"
    said = map(event_text, line.events[:8]) if events is None else map(_said, islice(events, 8))
    return Row(line.n, line.sender, line.to, brief_text(line), line.cause, fate, tuple(said))


def _said(event: object) -> str:
    with suppress(Exception):  # a user's own __str__
        return str(event)
    return shown(event)
