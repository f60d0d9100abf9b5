"""What each step touched and what enabled it, which is how the exhaustive search knows the steps that race.

Some resources are left out until a run shows that they matter. A queue with one consumer, say, need not order its gets
against later puts. When a run shows otherwise, that is *learned* for all later runs, and the search begins again.
"""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from ...core.choice import Step
from ..steps import Keys, Op
from .thread import ControlledThread

if TYPE_CHECKING:
    from .controller import ThreadController

CLOCK = "clock"
#: A look at the list of threads writes this. Starts and ends only read it, since they commute with one another.
THREADS = "threads"


class Dependencies:
    def __init__(self, controller: "ThreadController", learned: set[Hashable]) -> None:
        self._controller = controller
        self.learned = learned
        self.needs_restart = False
        #: The operations that another step kept from being taken.
        self.blocked: list[tuple[int, Step]] = []

    def learn(self, key: Hashable, matters: bool = True) -> None:
        if key not in self.learned and not self._controller.closing:
            self.learned.add(key)
            self.needs_restart |= matters

    def touch(self, me: ControlledThread, reads: Keys = (), writes: Keys = ()) -> None:
        """Add to what the step in progress touches, for an operation that needs no step of its own."""
        if (op := me.last) is not None and not self._controller.closing:
            op.reads = (*op.reads, *[key for key in reads if key not in op.reads])
            op.writes = (*op.writes, *writes)

    def sets_timer(self, me: ControlledThread) -> None:
        if CLOCK in self.learned:
            self.touch(me, reads=(CLOCK,))

    def taken(self, op: Op) -> None:
        max_delay, now = self._controller.bounds.max_delay, self._controller.now()
        if not max_delay:
            op.epoch = now
        if (gate := op.gate) is None:
            return
        if op.deadline is not None and (max_delay or op.deadline <= now):
            # It was on offer whether or not the gate was open, so it races with whatever changed that.
            op.reads = (*op.reads, gate.key)
            if op.timed_out and CLOCK in self.learned:
                op.writes = (*op.writes, CLOCK)
        elif gate.opener is not None:
            if gate.closer is None:
                op.after = (*op.after, gate.opener)
            elif op.reads or op.writes:
                op.previous_acquire, op.enabler = gate.closer, gate.opener

    def note_blocked(self) -> None:
        """The clock is about to move, or the run to end. An operation may yet be taken later, so this notes a copy."""
        controller = self._controller
        for op in (each.op for each in controller.threads):
            closer = op.gate.closer if op is not None and op.gate is not None and not op.gate.open else None
            if op is not None and closer is not None and (op.reads or op.writes):
                step = Step(op.name, op.actor)
                step.after, step.previous_acquire = op.after, closer
                step.epoch = 0.0 if controller.bounds.max_delay else controller.now()
                self.blocked.append((len(controller.steps), step))
