"""Watches a student's globals and class attributes, through which actors could race unseen by the search."""

from collections.abc import Sequence
from logging import Logger
from types import FunctionType, ModuleType

from ...actors.schedulers.pending_mail import DeliveryStep
from ...core.choice import Chooser, Step
from ...core.text.values import shown
from ..actor_scenario import ActorScenario
from ..solution import MODULE

#: It looks before each of a run's first steps, and at its end.
MOST_LOOKS = 60


class SharingWatch:
    """Stands between a run and its chooser, and notes the first that changes."""

    def __init__(self, chooser: Chooser, program: ActorScenario) -> None:
        self.changed: str | None = None
        self.ran: set[str] = set()
        self._chooser = chooser
        self._program = program
        self._looks = 0
        self._first: dict[str, str] | None = None

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        self._looks += 1
        if self._looks <= MOST_LOOKS:
            self.look()
        step = self._chooser.choose(steps, now)
        if isinstance(step, DeliveryStep):
            self.ran.add(step.actor)
        return step

    def look(self) -> None:
        if self._program.module is not None and self.changed is None:
            values = {name: shown(each, 4, 1000) for name, each in shared_values(self._program.module).items()}
            self._first = first = values if self._first is None else self._first
            self.changed = next((name for name, value in values.items() if first.get(name) != value), None)


def shared_values(module: ModuleType) -> dict[str, object]:
    """By name: its globals, its classes' attributes, and its functions' default arguments."""
    values = dict(vars(module))
    for name, owner in vars(module).items():
        if isinstance(owner, type) and owner.__module__ == module.__name__:
            values |= {f"{name}.{key}": value for key, value in vars(owner).items() if not key.startswith("_abc")}
    own = {name: each for name, each in values.items() if isinstance(each, FunctionType) and each.__module__ == MODULE}
    defaults = {f"a default argument of {name}": each.__defaults__ for name, each in own.items() if each.__defaults__}
    return defaults | {name: value for name, value in values.items() if not name.endswith("__") and _is_data(value)}


def _is_data(value: object) -> bool:
    return not (callable(value) or hasattr(type(value), "__get__") or isinstance(value, ModuleType | Logger))
