"""The steps of an asyncio loop. They are its thread's steps, and each knows the task that it is for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import msgspec

from ..core.choice import Step
from ..core.record import Count, Seconds
from ..core.stacks import Mark, site_at
from .model import TaskState
from .steps import ControlledThread, Op
from .verbs import Verb


class Timer(NamedTuple):
    #: The same in every run.
    name: str
    #: `sleep`, `timeout` or `timer`.
    kind: str
    #: Who set it, and where.
    task: TaskState | None
    place: Mark | None

    def __str__(self) -> str:
        site = "" if self.place is None else f" ({site_at(self.place)})"
        return f"a {self.kind}{site}" if self.task is None else f"{self.task.title}'s {self.kind}{site}"


class LoopOp(Op):
    __slots__ = ()

    is_of_a_loop = True
    #: For how long it may be held up, and the timers that have yet to come due, each with its time.
    allowance = 0.0
    pending: Callable[[], Iterable[tuple[float, Timer]]] = tuple
    #: The timer that it fires, and by each of its faults the timer that it would end or the task that it would cancel.
    timer: Timer | None = None
    timers: Mapping[str, Timer] = MappingProxyType({})
    victims: Mapping[str, TaskState] = MappingProxyType({})
    #: Whether its callback is the program's, and not one with which asyncio does its own work.
    is_programs = False
    #: What became of its task, if that ended in it.
    ending: str | None = None
    has_raised = False

    def __init__(self, owner: ControlledThread, verb: Verb, name: str, task: TaskState | None) -> None:
        super().__init__(owner, verb)
        owner.count -= 1  # so that the thread's other steps keep their names, however many turns the loop takes
        self.name = f"{owner.name}:{name}"
        self.task = task

    @property
    def latest(self) -> float:  # type: ignore[override]
        return round(self.owner.controller.now() + self.allowance, 9) if self.allowance else 0.0

    @property
    def deadlines(self) -> Sequence[float]:
        return [*(due for due, _ in self.pending()), *self.owner.controller.deadlines()]

    def __str__(self) -> str:
        return f"{self.actor if self.task is None else self.task.title}'s {self.noun()}"


class Mishap(msgspec.Struct, array_like=True):
    """What befell an event loop's step: its place in the schedule, its name, its fault, and when its hold-up ended."""

    index: Count
    name: str
    fault: str | None
    at: Seconds | None


def mishaps_of(steps: Sequence[Step]) -> list[Mishap]:
    return [Mishap(index, each.name, each.fault, each.at) for index, each in enumerate(steps) if each.fault or each.at]
