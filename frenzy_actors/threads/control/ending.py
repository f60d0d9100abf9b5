"""When a controlled run is at its end, and with what verdict.

- A cycle of waits is a deadlock at once, while the other threads could still go on. But any thread may release a plain
  lock, so a cycle through one is only doubted, until the clock has moved often or nothing else is left.
- So is an `ask` that reached a stopped actor, unless only daemon threads wait for its answer.
- With no step left before the function has returned, the blocked threads are deadlocked.
- After it has returned, the others go on until they have nothing to do, and timers fire only while a thread is working.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from ...core.failure import Kind, RunFailure
from ...core.stacks import site_of, top_frame
from .. import cleanup, real
from ..deadlock import (
    any_cycle,
    cycle_from,
    deadlock_of,
    deadlock_with_tasks,
    fatal_cycle,
    is_abandoned,
    is_certain,
    is_likely,
    task_cycle,
    waiting,
)
from ..model import MAIN, ThreadState, titles
from ..steps import Op
from ..verbs import Verb
from .execution import Execution
from .os_waits import OUTSIDER

#: How often the clock may move once the function has returned, so that a run with a ticker ends.
LAST_TICKS = 100
#: How long a cycle through a plain lock is doubted, by whether it `is_likely`.
DOUBTFUL_TICKS = {True: 100, False: 5000}
#: How long a thread outside the run is given to end a wait, before that is called a deadlock.
FOREIGN_SECONDS = 0.05


def is_working(member: ThreadState) -> bool:
    """Whether the process would have to wait for this thread, once the idle actors were stopped."""
    if member.actor is not None:
        return not member.idle
    if member.pool is not None:
        return not member.is_idle_worker()
    return member.name != MAIN and not member.thread.daemon


class Ending:
    def __init__(self, execution: Execution, last_ticks: int) -> None:
        self._execution = execution
        self._last_ticks = last_ticks
        #: Whether timers were left because of `last_ticks`.
        self.cut_timers = False
        #: Whether `steps` must be asked even while work is ready.
        self.is_near = False
        #: How often the clock had moved when the function returned.
        self._returned_at: int | None = None
        self._exit_by = math.inf
        #: A thread in a doubted cycle, and the tick at which the doubt ends.
        self._doubted: tuple[ThreadState, int] | None = None

    @contextmanager
    def settling(self) -> Iterator[None]:
        """While the main thread waits for the others to have nothing left to do."""
        self._returned_at = self._execution.queue.ticks
        self._exit_by = math.inf
        self.is_near = True
        yield
        self._returned_at = None

    def needs_the_world(self) -> bool:
        """Whether the process would still be there to hear from it."""
        return self._returned_at is None or any(map(is_working, self._execution.members.values()))

    def deadlock_at(self, op: Op) -> RunFailure | None:
        """For an operation that has just had to wait."""
        members = self._execution.members
        if op.verb is Verb.REPLY and (other := members.get(op.message.to)) and other.idle:
            return None  # by far the commonest case
        cycle = cycle_from(op.owner)
        if not cycle or (is_abandoned(op.owner) and fatal_cycle(members.values()) != cycle):
            return None
        if is_certain(cycle):
            return deadlock_of(cycle)
        if len(cycle) > 1 and self._doubted is None:
            self._doubted = op.owner, self._execution.queue.ticks + DOUBTFUL_TICKS[is_likely(cycle)]
            self.is_near = True
        return None

    def steps(self) -> list[Op] | RunFailure:
        """The steps on offer when the run may be at its end. With none, the threads have settled."""
        execution = self._execution
        queue = execution.queue
        if self._doubted and queue.ticks > self._doubted[1]:
            cycle = cycle_from(self._doubted[0])
            self._doubted = None
            if cycle:
                return deadlock_of(cycle)
        if self._returned_at is None:
            return queue.steps() or self.deadlock_among(list(execution.members.values()))
        if queue.timers:
            on_offer = execution.bounds.max_delay or not queue.ready
            if on_offer and not any(map(is_working, reversed(execution.members.values()))):
                # Only daemons are left, which get as long as the process might take to end.
                self._exit_by = min(self._exit_by, queue.now + execution.bounds.max_delay)
                if queue.timers[0].due > self._exit_by:
                    return list(queue.ready)
            if queue.ticks - self._returned_at >= self._last_ticks:
                self.cut_timers = True
                return list(queue.ready)
        return queue.steps()

    def deadlock_among(self, members: list[ThreadState]) -> RunFailure:
        execution = self._execution
        blocked = [each for each in members if each.wait() and (each.name == MAIN or is_working(each) or each.tasks())]
        if not any_cycle(blocked):
            real.sleep(FOREIGN_SECONDS / 50)  # one that has only just been started does not show until it has run
            if cleanup.has_foreign_threads(execution.threads, execution.caller):
                real.sleep(FOREIGN_SECONDS)
        for each in execution.threads:
            if each.op is not None and each.op.gate is not None and each.op.gate.test() and not each.op.gate.open:
                reason = f"waits for {OUTSIDER}"
                return RunFailure(Kind.UNCONTROLLED, reason, actor=each.name, sites=[site_of(top_frame(each.thread))])
        return deadlock_of(blocked)

    def out_of_steps(self) -> RunFailure | None:
        execution = self._execution
        lately = {op.owner for op in execution.steps[-1000:]}
        busy = {op.owner for op in execution.steps[-100:]}
        if self._returned_at is not None and not any(each.actor is not None or is_working(each) for each in lately):
            return None  # only daemon threads are busy, and the process would have ended
        if cycle := fatal_cycle(execution.members.values()):
            return deadlock_of(cycle)
        told = [each for each in execution.threads if each in busy or each.name == MAIN or is_working(each)]
        tasks = [task for each in told for task in each.tasks()]
        if task_cycle([each.waiting() for each in tasks]):
            return deadlock_with_tasks([each for each in told if each.tasks()])
        threads = [
            waiting(each, None if each in busy else each.wait()) for each in told if each.op and not each.tasks()
        ]
        return RunFailure(
            Kind.ENDLESS,
            f"the run had not ended after {len(execution.steps):,} steps",
            waits=[*threads, *(each.waiting() for each in tasks)],
            names=titles(tasks),
            advice=["If it is only long, raise max_steps."],
        )
