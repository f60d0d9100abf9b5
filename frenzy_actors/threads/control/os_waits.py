"""Waits that the operating system ends: for a socket, a pipe or a semaphore between processes.

Such a call first tries, in one step, and if it must wait, takes a second whose gate is polled before every choice.
All such steps touch one resource, since the system does not say which descriptors are joined.

A descriptor is the run's *own* if the run made both of its ends. Only the run's threads can make it ready, so the clock
may jump while they wait for it. Any other is the *outside world*. When no thread can go on, the run waits for that in
real time before it moves the clock, and it can no longer be a proof, since nobody chose when the answer came.
"""

import math
import signal
import sys
import threading
from collections.abc import Hashable

from ...core.failure import Kind, RunFailure
from ...core.origin import Origin, origin_of
from ...core.stacks import site_of, top_frame
from .. import cleanup, real
from ..deadlock import fatal_cycle
from ..model import MAIN
from ..steps import ControlledThread, Gate
from .execution import Execution
from .patience import IF_ONLY_SLOW, patience

SYSTEM = "the operating system"
POLL_SECONDS = 0.0005
#: The system may take a moment to carry data between two of the run's own sockets.
SETTLE_SECONDS = 0.002
#: The outside world is heard only when no thread can go on, so that runs repeat, or after this many steps.
POLL_STEPS = 200
#: How long a thread outside the run is given to answer, before a timeout is taken for the program's own.
OUTSIDER_SECONDS = 0.3
OUTSIDER = "a thread that was started outside the run"


class OsWaits:
    def __init__(self, execution: Execution, learned: set[Hashable]) -> None:
        self._execution = execution
        self._learned = learned
        #: The gate of each wait, with its thread and whether it is for the outside world.
        self.waits: dict[Gate, tuple[ControlledThread, bool]] = {}
        #: The first thread that depended on the outside world.
        self.visitor: str | None = None
        #: Whether a thread outside the run has used something that the run does.
        self.has_outsider = False
        #: What such threads have used, by address and thread. It is kept so that nothing else gets its address.
        self._used_outside: dict[tuple[int, int], object] = {}
        self._waited = 0.0

    def is_outside(self, gate: Gate) -> bool:
        return gate in self.waits and self.waits[gate][1]

    def note_outsider(self, primitive: object) -> None:
        """From any thread: one that is not under control uses something, which the run may use now or later."""
        self._used_outside[id(primitive), threading.get_native_id()] = primitive

    def look_for_outsiders(self) -> bool:
        execution = self._execution
        ours = {each.thread.native_id for each in execution.threads}  # which are not under control as they start
        if any(address in execution.states and user not in ours for address, user in list(self._used_outside)):
            self.has_outsider, self.visitor = True, self.visitor or MAIN
        return self.has_outsider

    def review(self, failure: RunFailure | None) -> RunFailure | None:
        """A failure is no verdict on the program if the run did not wait for someone outside it."""
        execution = self._execution
        if failure is None or failure.kind is Kind.UNCONTROLLED or fatal_cycle(execution.threads):
            return failure
        sites = [each.site for each in failure.waits[:1]] or failure.sites[-1:]
        if failure.kind is not Kind.CRASH and execution.system.unvisited and self.waits:
            name = next(iter(self.waits.values()))[0].name
            advice = "Connect to it from a thread inside the run."
            reason = "waits for the outside world, at a socket that no thread of the run connects to"
            return RunFailure(Kind.UNCONTROLLED, reason, actor=name, sites=sites, advice=[advice])
        if failure.kind is Kind.DEADLOCK and _has_set_an_alarm():
            advice = "Signals come in real time. Use a threading.Timer, or record the program with frenzy run."
            return RunFailure(Kind.UNCONTROLLED, "waits for a signal", actor=MAIN, sites=sites, advice=[advice])
        if failure.kind is Kind.CRASH and not any(op.timed_out for op in execution.steps):
            return failure
        learned = self._learned
        if OUTSIDER not in learned and cleanup.has_foreign_threads(execution.threads, execution.caller):
            learned.add(OUTSIDER)  # once in a search is enough
            give_up = real.clock() + OUTSIDER_SECONDS
            while not self.look_for_outsiders() and real.clock() < give_up:
                real.sleep(POLL_SECONDS)
        if not self.look_for_outsiders():
            return failure
        advice = "Virtual time does not wait for it. Start it inside the function, the test or a function's fixture."
        return RunFailure(
            Kind.UNCONTROLLED, f"waits for {OUTSIDER}", actor=failure.actor or MAIN, sites=sites, advice=[advice]
        )

    def poll(self, *, outside_too: bool, may_wait: bool) -> RunFailure | None:
        """Open the gates that are ready. If no thread can go on then, and it `may_wait`, give the system time."""
        queue = self._execution.queue
        system = self._execution.system
        self._refresh(outside_too=outside_too or not queue.ready)
        if queue.ready or not may_wait:
            return None
        if outside := next((me for me, outside in self.waits.values() if outside or system.has_children), None):
            return self._wait_for_real(outside, queue.timers[0].due - queue.now if queue.timers else math.inf)
        if system.uses_network:
            real.sleep(SETTLE_SECONDS)
            self._refresh()
        return None

    def _refresh(self, *, outside_too: bool = True) -> None:
        for gate, (_, outside) in self.waits.items():
            if (outside_too or not outside) and gate.open != bool(gate.test()):
                last = self._execution.steps[-1]  # which may have closed a descriptor where we could not see
                if SYSTEM not in last.writes:
                    last.writes = (*last.writes, SYSTEM)
                self._execution.queue.refresh(gate, last)

    def _wait_for_real(self, me: ControlledThread, seconds: float) -> RunFailure | None:
        queue = self._execution.queue
        began = real.clock()
        self.visitor = self.visitor or me.name
        while not queue.ready and (waited := real.clock() - began) < seconds:
            if self._waited + waited > patience():
                reason = f"waited for the outside world for {patience():g} s, through a socket, a pipe or a process"
                advice = [
                    "Start its other end inside the run, on a thread, or replace it with a mock.",
                    IF_ONLY_SLOW,
                ]
                sites = [site_of(top_frame(me.thread))]
                return RunFailure(Kind.UNCONTROLLED, reason, actor=me.name, sites=sites, advice=advice)
            real.sleep(POLL_SECONDS)
            self._refresh()
        if not queue.ready:  # only a wait in vain counts
            self._waited += real.clock() - began
        return None


def _has_set_an_alarm() -> bool:
    """One that the program's own handler is waiting for, and not a test runner's limit."""
    if sys.platform == "win32" or not signal.getitimer(signal.ITIMER_REAL)[0]:
        return False
    code = getattr(signal.getsignal(signal.SIGALRM), "__code__", None)
    return code is not None and origin_of(code.co_filename) is Origin.USER
