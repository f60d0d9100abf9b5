"""The picture of a paused run, as plain values. It is the same for our own actors, plain pykka and a trace."""

import enum
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from types import MemberDescriptorType
from typing import Literal, NamedTuple

import msgspec
import pykka

from ..actors.messages import Address
from ..core.choice import Fault
from ..core.describe import describe
from ..core.outcome import Violation
from ..core.record import Line
from ..games.board import Board, BoardSnapshot
from ..trace.text import event_text, message_text
from .source import Source

#: A picture holds at most this many of each, so its size does not grow with the run.
MOST_ACTORS, MOST_ROWS, MOST_MAIL, MOST_FIELDS = 24, 40, 24, 24
#: An actor that has ended stays in the picture for as long as it is in this many of the latest rows.
LATELY = 8

_RUNTIME_FIELDS = {"sender", "actor_urn", "actor_inbox", "actor_ref", "actor_stopped", "_actor_ref"}
_CLASS_SETTINGS = {"expendable", "use_daemon_thread", "pykka_traversable"}
_DULL_IN_A_SNAPSHOT = {"at", "notice", "beat_at", "round_at", "next_spawn", "unranked", "flourishes", "rows"}

Fields = Mapping[str, str]


class Field(NamedTuple):
    name: str
    value: str
    #: Whether the latest step changed it.
    changed: bool


@dataclass(frozen=True)
class Envelope:
    """A message on its way, or another step that an actor could take."""

    name: str
    sender: str
    to: str
    text: str
    kind: Literal["message", "timer", "step"] = "message"
    #: The number of the row in which it was sent, if that is known.
    sent: int | None = None
    #: Why it cannot be delivered now, if it cannot.
    held: str | None = None
    faults: Sequence[Fault] = ()


@dataclass(frozen=True)
class Figure:
    """One actor."""

    name: str
    fields: Sequence[Field] = ()
    mail: Sequence[Envelope] = ()
    ended: bool = False
    #: What it is blocked on, as in "waits for ...", and who could end that.
    waits_for: str | None = None
    waits_on: str | None = None
    source: Source | None = None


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
    #: The game's own picture, and the time at which to draw it.
    snapshot: BoardSnapshot | None = None
    now: float = 0.0

    @property
    def offered(self) -> list[Envelope]:
        return [each for actor in self.actors for each in actor.mail if each.held is None]


def row_of(line: Line, events: Iterable[object] | None = None) -> Row:
    """`events` are the announced objects, which say more than their record does."""
    fate = "crashed" if line.crashed else line.fault or ("dropped" if line.dropped else None)
    said = map(event_text, line.events[:8]) if events is None else map(_said, islice(events, 8))
    return Row(line.n, line.sender, line.to, text_of(line), line.cause, fate, tuple(said))


def text_of(line: Line) -> str:
    if line.kind == "start":
        return "Start"
    if line.kind in ("tell", "ask"):
        return message_text(line).partition(" ")[2]
    if line.kind is None and line.body:
        return f"{line.type}({', '.join(shown(value, 1) for value in line.body.values())})"
    return message_text(line)


def _said(event: object) -> str:
    with suppress(Exception):  # a user's own __str__
        return str(event)
    return shown(event)


def shown(value: object, depth: int = 2, most: int = 6) -> str:
    """A value in a few words, with no memory address in them."""
    if isinstance(value, Address):
        return value.name
    if isinstance(value, str):
        return value[: 20 * most] or '""'
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, msgspec.Struct):
        inside = (shown(getattr(value, name), depth - 1, most) for name in value.__struct_fields__[:most])
        return f"{type(value).__name__}({', '.join(inside) if depth > 0 else '...'})"
    if type(value) in (list, tuple, set, dict) and depth > 0:
        assert isinstance(value, Collection)
        parts = [shown(each, depth - 1, most) for each in islice(value, most)]
        if isinstance(value, dict):
            parts = [f"{key}: {shown(each, depth - 1, most)}" for key, each in zip(parts, value.values(), strict=False)]
        text = ", ".join([*(sorted(parts) if isinstance(value, set) else parts), *["..."] * (len(value) > most)])
        return f"{{{text}}}" if isinstance(value, set | dict) else f"[{text}]"
    if depth > 1 and type(value).__repr__ is object.__repr__ and not isinstance(value, enum.Enum):
        public = [(key, each) for key, each in getattr(value, "__dict__", {}).items() if key[0] != "_"]
        if public:
            return " ".join(f"{key}={shown(each, depth - 1, most)}" for key, each in public[:most])
    return describe(value)


def fields_of(actor: object) -> Fields:
    """An actor's state. A board's is its snapshot. Names with two underscores are left out."""
    if isinstance(actor, Board):
        return snapshot_fields(actor.snapshot())
    values: dict[str, object] = {}
    for owner in reversed(type(actor).__mro__):
        if owner not in pykka.ThreadingActor.__mro__ and not owner.__module__.startswith("frenzy_actors.actors"):
            values |= {
                name: value
                for name, value in vars(owner).items()
                if name[0] != "_"
                and not (callable(value) or hasattr(type(value), "__get__") or name in _CLASS_SETTINGS)
            }
            slots = (name for name, value in vars(owner).items() if isinstance(value, MemberDescriptorType))
            values |= {name: getattr(actor, name, None) for name in slots}
    values |= getattr(actor, "__dict__", {})
    kept = (
        (name, value)
        for name, value in values.items()
        if "__" not in name and name not in _RUNTIME_FIELDS and not _is_namesake(name, value)
    )
    return {name.lstrip("_"): shown(value) for name, value in islice(kept, MOST_FIELDS)}


def _is_namesake(name: str, value: object) -> bool:
    """The address of the board in a field named `board` says nothing."""
    return isinstance(value, Address) and value.name == name.lstrip("_")


def snapshot_fields(snapshot: BoardSnapshot) -> Fields:
    names = [name for name in snapshot.__struct_fields__ if name not in _DULL_IN_A_SNAPSHOT]
    names.sort(key=lambda name: isinstance(getattr(snapshot, name), bool | None))
    return {name: _in_a_snapshot(getattr(snapshot, name)) for name in names}


def _in_a_snapshot(value: object) -> str:
    return str(len(value)) if type(value) is tuple else shown(value)  # the game's own picture shows the pieces


def compared(before: Fields | None, after: Fields) -> list[Field]:
    return [Field(name, value, before is not None and before.get(name) != value) for name, value in after.items()]
