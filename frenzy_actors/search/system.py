"""A user's own actors and laws, and that system as the tools see it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from random import Random
from typing import Any

import msgspec

from ..runtime.actor import Actor, Cast
from ..runtime.errors import BadInput, quoted
from ..runtime.laws import Laws
from ..runtime.messages import Delivery, Event, Message
from ..trace.format import OUTSIDE
from ..trace.reader import Trace
from .searchable import Scenario, Searchable


@dataclass(frozen=True)
class System:
    """Your own actors, and the laws that they must keep."""

    name: str
    #: Makes the actors that a run begins with, by name. It is called anew for each run.
    actors: Callable[[], Mapping[str, Actor[Any]]]
    _: KW_ONLY
    laws: Callable[[], Laws] = Laws
    #: Every type of event that the actors announce, so that a trace can be read back.
    events: Sequence[type[Event]] = ()
    #: A run ends once nothing is left to deliver, or else at this time.
    seconds: float = 60.0


class SystemProgram(Searchable):
    """A user's system, as the tools see it."""

    mode = "system"

    def __init__(self, system: System) -> None:
        self.name, self.events, self._system = system.name, system.events, system

    def cast(self) -> Cast:
        try:
            cast = dict(self._system.actors())
        except Exception as error:
            raise BadInput(f"{self.name}: actors() gave no actors by name: {type(error).__name__}: {error}") from error
        for name, actor in cast.items():
            if name in OUTSIDE:
                raise BadInput(f"{self.name}: no actor may be named {name!r}, which stands for the outside world")
            if not isinstance(actor, Actor) or hasattr(actor, "_context"):
                raise BadInput(f"{self.name}: actors() must make new Actor objects each time, and {name!r} is not one")
        return cast

    def laws(self) -> Laws:
        return self._system.laws()

    def validate(self, batch: Sequence[Delivery]) -> None:
        for delivery in batch:
            if not isinstance(delivery.to, str):
                raise TypeError(f"{delivery.sender} sent to an Address whose name is {delivery.to!r}, not a string")
            _validate(delivery.body, Message, f"{delivery.sender} sent")
            for event in delivery.events:
                _validate(event, Event, f"{delivery.to} announced")

    def scenario(self, random: Random, *, long: bool) -> Scenario:
        return Scenario(self, self._system.seconds)

    def must_have_made(self, trace: Trace) -> "SystemProgram":
        if (trace.header.mode, trace.header.game) != (self.mode, self.name):
            raise BadInput(f"{trace.path}: this is a run of {quoted(trace.header.game)}, not of {quoted(self.name)}")
        return self


def _validate(value: object, kind: type, deed: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{deed} {value!r}, which is no {kind.__name__}")
    parts = [value]
    for part in parts:
        if isinstance(part, list | dict | set | frozenset | bytearray):  # changeable, or in no fixed order
            raise TypeError(f"{deed} a {type(value).__name__} that holds a {type(part).__name__}: use a tuple")
        if isinstance(part, msgspec.Struct | tuple):
            parts += part if isinstance(part, tuple) else msgspec.structs.astuple(part)
