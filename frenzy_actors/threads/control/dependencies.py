"""What each step touched and what enabled it, which is how the exhaustive search knows the steps that race.

Some resources are left out until a run shows that they matter. A queue with one consumer, say, need not order its gets
against later puts. When a run shows otherwise, that is *learned* for all later runs, and the search begins again.
"""

from collections.abc import Hashable

from ...core.choice import Step
from ..steps import Op
from .execution import Execution

CLOCK = "clock"
#: A look at the list of threads writes this. Starts and ends only read it, since they commute with one another.
THREADS = "threads"


class Dependencies:
    def __init__(self, execution: Execution, learned: set[Hashable]) -> None:
        self._execution = execution
        self.learned = learned
        self.needs_restart = False
        #: The operations that another step kept from being taken.
        self.blocked: list[tuple[int, Step]] = []

    def learn(self, key: Hashable, matters: bool) -> None:
        if key not in self.learned:
            self.learned.add(key)
            self.needs_restart |= matters

    def taken(self, op: Op) -> None:
        max_delay = self._execution.bounds.max_delay
        now = self._execution.queue.now
        if not max_delay:
            op.epoch = self._execution.queue.epoch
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
                op.previous_acquire = gate.closer
                op.enabler = gate.opener

    def note_blocked(self) -> None:
        """The clock is about to move, or the run to end. An operation may yet be taken later, so this notes a copy."""
        execution = self._execution
        for op in (each.op for each in execution.threads):
            closer = op.gate.closer if op is not None and op.gate is not None and not op.gate.open else None
            if op is not None and closer is not None and (op.reads or op.writes):
                step = Step(op.name, op.actor)
                step.after = op.after
                step.previous_acquire = closer
                step.epoch = 0.0 if execution.bounds.max_delay else execution.queue.epoch
                self.blocked.append((len(execution.steps), step))
