"""The values that pass between actors, and the record of each passage."""

import re
from collections.abc import Sequence
from typing import Any, Generic, Self, TypeVar, dataclass_transform

import msgspec

from ..core.text.values import Name

#: Two times closer than this are the same time: sums of seconds pick up rounding errors.
INSTANT = 1e-6
#: No run's clock goes past this.
END_OF_TIME = 1e9


@dataclass_transform(frozen_default=True)  # subclasses are frozen too, which type checkers must be told
class Message(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """An immutable value that one actor sends to another. Subclass it and annotate the fields."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _event_name(qualified_name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", qualified_name.rpartition(".")[2]).lower()


@dataclass_transform(frozen_default=True)
class Event(msgspec.Struct, frozen=True, gc=False, tag_field="event", tag=_event_name):
    """A fact that an actor announces, for the laws and the trace. Name it in the past tense.

    An event concerns every actor whose name stands in one of its fields.
    """

    def __str__(self) -> str:
        fields = " ".join(f"{name}={getattr(self, name)}" for name in self.__struct_fields__)
        return f"{self.__struct_config__.tag} {fields}".rstrip()


Accepted = TypeVar("Accepted", bound=Message, contravariant=True)


class Address(Name, Generic[Accepted], frozen=True, gc=False):
    """An actor's name, typed by the messages that the actor accepts."""


class Start(Message):
    """The first delivery to an actor that has an `on_start`."""


class Crashed(Message):
    """Tells an actor that an expendable actor which it spawned has raised and is gone."""

    actor: str


class Unrecorded(Message):
    """A large message for the outside world. Traces leave its body out, since replay rebuilds it."""


class Delivery(msgspec.Struct, gc=False, eq=False):
    """One message on its way. The scheduler fills it in, and it ends as one line of the trace."""

    sender: str
    to: str
    body: Any
    #: For a timer, when it is to enter the mailbox.
    due: float | None = None
    cause: int | None = None
    queued: float = 0.0
    t: float = 0.0
    dur: float = 0.0
    n: int = 0
    sent: int = 0
    events: Sequence[Event] = ()
    dropped: bool = False
    #: Whether it is dropped because its handler never returned.
    unfinished: bool = False
    crashed: str | None = None
    #: Whether a search called for that crash.
    injected: bool = False
    #: Counts the run's sends, so it tells whether this one came before an actor was born.
    serial: int = 0
    #: `lost` or `doubled`, if a search made it so.
    fault: str | None = None
    #: The bytes of its body and events, and whether they hold a float that JSON lacks. Set by a `Validator`.
    size: int = 0
    non_finite: bool = False


# msgspec's own setter only looks after garbage collection, which is off here, and it keeps Python
# from specializing the dozen stores that each message needs.
for _method in ("__setattr__", "__delattr__"):
    setattr(Delivery, _method, getattr(object, _method))


def plain(value: object) -> Any:
    """The value as it would be read back from JSON, so that a live run and its trace compare equal."""
    return msgspec.json.decode(msgspec.json.encode(value))
