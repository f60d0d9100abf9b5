"""A user's own actors and laws, and that system as the tools see it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from random import Random
from typing import Any

from ..core.engine import ForAnotherEngine
from ..core.errors import BadInput, quoted
from ..core.options import check_seconds, check_whole
from ..core.record import Recording
from ..core.text.describe import describe_error
from .actor import Actor, Cast, is_new
from .laws import Laws
from .messages import Event
from .searchable import Case, Scenario, Searchable
from .values import Unrecordable, check_name


@dataclass(frozen=True)
class System(ForAnotherEngine):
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
    #: A run that delivers more messages than this is stuck.
    max_steps: int | None = None
    #: It is not meant to come to rest. The search by states then takes a loop for a livelock only if a goal is missed.
    forever: bool = False

    def __post_init__(self) -> None:
        _check_name(self.name, "a System's name")
        check_seconds(self.seconds, f"{self.name}: seconds")
        if self.max_steps is not None:
            check_whole(self.max_steps, f"{self.name}: max_steps", least=1)


class SystemProgram(Searchable):
    """A user's system, as the tools see it."""

    mode = "system"
    validated = True

    def __init__(self, system: System) -> None:
        self.name = system.name
        self.events = system.events
        self.max_steps = system.max_steps
        self.seconds = float(system.seconds)
        self.forever, self.comes_to_rest = bool(system.forever), not system.forever
        self._system = system

    def cast(self) -> Cast:
        try:
            cast = dict(self._system.actors())
        except Exception as error:
            raise BadInput(f"{self.name}: actors() gave no actors by name: {describe_error(error)}") from error
        seen = set()
        for name, actor in cast.items():
            _check_name(name, f"{self.name}: an actor's name")
            if name in self.outside:
                raise BadInput(f"{self.name}: no actor may be named {name!r}, which stands for the outside world")
            if not is_new(actor) or id(actor) in seen:
                raise BadInput(f"{self.name}: actors() must make new Actor objects each time, and {name!r} is not one")
            seen.add(id(actor))
        return cast

    def laws(self) -> Laws:
        try:
            laws = self._system.laws()
        except Exception as error:
            raise BadInput(f"{self.name}: laws() gave no Laws: {describe_error(error)}") from error
        if not isinstance(laws, Laws):
            raise BadInput(f"{self.name}: laws() must make a Laws object, and made a {type(laws).__name__}")
        return laws

    def scenario(self, random: Random, *, long: bool) -> Scenario:
        return Scenario(self, self.seconds)

    def small_scenarios(self, seed: int) -> Sequence[Case]:
        return [Case(self, seed, self.seconds)]

    def seconds_to_follow(self, recorded: float) -> float:
        return self.seconds

    def as_recorded(self, trace: Recording) -> "SystemProgram":
        if (trace.header.mode, trace.header.game) != (self.mode, self.name):
            raise BadInput(f"{trace.path}: this is a run of {quoted(trace.header.game)}, not of {quoted(self.name)}")
        return self


def _check_name(name: object, role: str) -> None:
    try:
        check_name(name, role)
    except Unrecordable as error:
        raise BadInput(str(error)) from None
