"""A controlled run, as the log of its accesses needs it."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from ...core.choice import Action
from ...core.stacks import mark
from ...instrument.races.host import Keys
from .. import cleanup
from ..steps import ControlledThread, Controller, Gate
from ..verbs import Verb
from .execution import Execution
from .os_waits import OsWaits

#: A step that reads this and writes nothing may be polling, which lets timers go before it in the end.
_ONLY_LOOKS = ("shared state",)
_POLLS = ("a loop",)


class LogHost:
    def __init__(self, controller: Controller, execution: Execution, os_waits: OsWaits) -> None:
        self._controller = controller
        self._execution = execution
        self._os_waits = os_waits
        self._gates: dict[ControlledThread, Gate] = {}
        self.steps = execution.steps
        self.threads = execution.threads
        self.mask = controller.mask

    def access(self, me: Any, action: Action, *, writes: bool) -> None:
        if writes:
            self._controller.step(me, Verb.WRITE, action).place = mark()
        else:
            self._controller.step(me, Verb.READ, action, _ONLY_LOOKS).place = mark()

    def touch(self, me: Any, reads: Keys, writes: Keys) -> None:
        self._controller.touch(me, reads, writes)

    def give_way(self, me: Any, loop: Action, *, polls: bool) -> None:
        self._controller.step(me, Verb.SPIN, loop, _POLLS if polls else ()).place = mark()

    def wait_in_loop(self, me: Any, loop: Action, reads: Keys, is_woken: Callable[[], bool]) -> None:
        gate = self._gates[me] = Gate(("spin", me.name), is_woken)
        self._controller.step(me, Verb.SPIN, loop, reads, (), gate).place = mark()

    def wake(self, me: Any, other: Any) -> None:
        if (gate := self._gates.pop(other, None)) is not None:
            self._controller.changed(me, gate)
            gate.opener = None  # any other write would have done as well, so these two steps race

    def can_anything_else_happen(self) -> bool:
        execution = self._execution
        return bool(
            execution.queue.timers
            or self._os_waits.waits
            or any(op.verb is not Verb.SPIN or op.gate or not op.reads for op in execution.queue.ready)
            or self.has_foreign_threads()
        )

    def has_foreign_threads(self) -> bool:
        return cleanup.has_foreign_threads(self._execution.threads, self._execution.caller)

    def has_only_looked(self, me: Any, steps: int) -> bool:
        latest = list(islice((op for op in reversed(self.steps) if op.owner is me), steps))
        return len(latest) == steps and all(
            op.verb is Verb.READ or (op.verb is Verb.SLEEP and not op.due) for op in latest
        )
