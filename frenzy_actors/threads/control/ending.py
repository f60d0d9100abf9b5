"""When a controlled run is at its end, and with what verdict.

- A cycle of waits is a deadlock at once, while the other threads could still go on. But any thread may release a plain
  lock, so a cycle through one is only doubted, until the clock has moved often or nothing else is left.
- So is an `ask` that reached a stopped actor, unless only daemon threads wait for its answer.
- With no step left before the function has returned, the blocked threads are deadlocked.
- After it has returned, the others go on until they have nothing to do, and timers fire only while a thread is working.
"""

import math
from typing import TYPE_CHECKING

from ...core.failure import Kind, RunFailure
from ...core.stacks import site_of, top_frame
from .. import cleanup, real
from ..deadlock import any_cycle, cycle_from, deadlock_of, fatal_cycle, is_abandoned, is_certain, is_likely, waiting
from ..model import MAIN, ThreadState
from ..steps import Op
from ..verbs import Verb

if TYPE_CHECKING:
    from .controller import ThreadController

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
    def __init__(self, controller: "ThreadController") -> None:
        self._controller = controller
        self.last_ticks = LAST_TICKS
        #: Whether the chooser would not go on, and whether timers were left because of `last_ticks`.
        self.unfinished = self.cut_timers = False
        #: Whether `steps` must be asked even while work is ready.
        self.is_near = False
        #: How often the clock had moved when the function returned.
        self._returned_at: int | None = None
        self._exit_by = math.inf
        #: A thread in a doubted cycle, and the tick at which the doubt ends.
        self._doubted: tuple[ThreadState, int] | None = None

    def settle(self) -> None:
        """On the main thread: let the others run until they have nothing left to do."""
        self._returned_at, self._exit_by, self.is_near = self._controller.offers.ticks, math.inf, True
        self._controller.switch_thread(self._controller.main)
        self._returned_at = None

    def needs_the_world(self) -> bool:
        """Whether the process would still be there to hear from it."""
        return self._returned_at is None or any(map(is_working, self._controller.members.values()))

    def look_for_cycle(self, op: Op) -> None:
        controller = self._controller
        if op.verb is Verb.REPLY and (other := controller.members.get(op.message.to)) and other.idle:
            return  # by far the commonest case
        if cycle := cycle_from(op.owner):
            if is_abandoned(op.owner) and fatal_cycle(controller.members.values()) != cycle:
                return
            if is_certain(cycle):
                controller.end(deadlock_of(cycle))
            elif len(cycle) > 1 and self._doubted is None:
                self._doubted, self.is_near = (
                    (op.owner, controller.offers.ticks + DOUBTFUL_TICKS[is_likely(cycle)]),
                    True,
                )

    def steps(self) -> list[Op]:
        """The steps on offer when the run may be at its end. If there are none, that has been dealt with."""
        controller, offers = self._controller, self._controller.offers
        if self._doubted and offers.ticks > self._doubted[1]:
            cycle, self._doubted = cycle_from(self._doubted[0]), None
            if cycle:
                controller.end(deadlock_of(cycle))
                return []
        if self._returned_at is None:
            if not (steps := offers.steps()):
                controller.end(self.deadlock_among(list(controller.members.values())))
            return steps
        if offers.timers:
            on_offer = controller.bounds.max_delay or not offers.ready
            if on_offer and not any(map(is_working, reversed(controller.members.values()))):
                # Only daemons are left, which get as long as the process might take to end.
                self._exit_by = min(self._exit_by, offers.now + controller.bounds.max_delay)
                if offers.timers[0].due > self._exit_by:
                    return list(offers.ready)
            if offers.ticks - self._returned_at >= self.last_ticks:
                self.cut_timers = True
                return list(offers.ready)
        return offers.steps()

    def deadlock_among(self, members: list[ThreadState]) -> RunFailure:
        controller = self._controller
        blocked = [each for each in members if each.wait() and (each is controller.main or is_working(each))]
        if not any_cycle(blocked):
            real.sleep(FOREIGN_SECONDS / 50)  # one that has only just been started does not show until it has run
            if cleanup.has_foreign_threads(controller.threads, controller.caller):
                real.sleep(FOREIGN_SECONDS)
        for each in controller.threads:
            if each.op is not None and each.op.gate is not None and each.op.gate.test() and not each.op.gate.open:
                reason, site = "waits for a thread that was started outside the run", site_of(top_frame(each.thread))
                return RunFailure(Kind.UNCONTROLLED, reason, actor=each.name, sites=[site])
        return deadlock_of(blocked)

    def out_of_steps(self) -> RunFailure | None:
        controller, steps = self._controller, self._controller.steps
        lately, busy = ({op.owner for op in steps[-count:]} for count in (1000, 100))
        if self._returned_at is not None and not any(each.actor is not None or is_working(each) for each in lately):
            return None  # only daemon threads are busy, and the process would have ended
        if cycle := fatal_cycle(controller.members.values()):
            return deadlock_of(cycle)
        told = [each for each in controller.threads if each in busy or each is controller.main or is_working(each)]
        return RunFailure(
            Kind.ENDLESS,
            f"the run had not ended after {len(steps):,} steps",
            waits=[waiting(each, None if each in busy else each.wait()) for each in told if each.op],
            advice=["If it is only long, raise max_steps."],
        )
