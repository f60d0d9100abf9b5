"""Waits that the operating system ends: for a socket, a pipe or a semaphore between processes.

Such a wait is a step like any other, whose gate is polled before every choice. All of them touch one resource, since
the system does not say which descriptors are joined.

A descriptor is the run's *own* if the run made both of its ends. Only the run's threads can make it ready, so the clock
may jump while they wait for it. Any other is the *outside world*. When no thread can go on, the run waits for that in
real time before it moves the clock, and it can no longer be a proof, since nobody chose when the answer came.
"""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from ...core.failure import Kind, RunFailure
from ...core.stacks import mark, site_of, top_frame
from .. import real
from ..operations import Verb
from .patience import patience
from .steps import Gate
from .thread import ControlledThread

if TYPE_CHECKING:
    from .scheduler import ThreadController

SYSTEM = "the operating system"
POLL_SECONDS = 0.0005
#: The system may take a moment to carry data between two of the run's own sockets.
SETTLE_SECONDS = 0.002


class World:
    def __init__(self, controller: "ThreadController") -> None:
        self._controller = controller
        #: The gate of each wait, with its thread and whether it is for the outside world.
        self.waits: dict[Gate, tuple[ControlledThread, bool]] = {}
        #: The names of the run's own descriptors and addresses. A child process may share any of them.
        self.own: set[Hashable] = set()
        self.has_children = self.uses_network = False
        #: The first thread that depended on the outside world.
        self.visitor: str | None = None
        self._waited = 0.0

    def wait(
        self,
        me: ControlledThread,
        verb: Verb,
        what: str,
        is_ready: Callable[[], object],
        timeout: float | None,
        *,
        own: bool,
    ) -> bool:
        """Take a step once `is_ready()`. False if the time ran out first."""
        gate, outside = Gate(SYSTEM, is_ready), self.has_children or not own
        if outside:
            self.visitor = self.visitor or me.name
        self.waits[gate] = me, outside
        try:
            op = self._controller.step(me, verb, what, (), (SYSTEM,), gate, timeout)
        finally:
            del self.waits[gate]
        op.place = mark()
        return not op.timed_out

    def poll(self) -> None:
        controller = self._controller
        self._refresh()
        if not controller.offers.ready and controller.ending.needs_the_world():
            timers = controller.offers.timers
            gap = timers[0].due - controller.now() if timers else float("inf")
            if outside := next((me for me, outside in self.waits.values() if outside or self.has_children), None):
                self._wait_for_real(outside, gap)
            elif self.uses_network:
                real.sleep(SETTLE_SECONDS)
                self._refresh()

    def _refresh(self) -> None:
        controller = self._controller
        for gate in self.waits:
            if gate.open != bool(gate.test()):
                last = controller.steps[-1]  # which may have closed a descriptor where we could not see
                controller.touch(last.owner, writes=() if SYSTEM in last.writes else (SYSTEM,))
                controller.offers.refresh(gate, last)

    def _wait_for_real(self, me: ControlledThread, seconds: float) -> None:
        controller, began = self._controller, real.clock()
        self.visitor = self.visitor or me.name
        while not controller.offers.ready and (waited := real.clock() - began) < seconds:
            if self._waited + waited > patience():
                reason = f"waited for the outside world for {patience():g} s, through a socket, a pipe or a process"
                advice = [
                    "Start its other end inside the run, on a thread, or replace it with a mock.",
                    "If it is only slow, set FRENZY_WATCHDOG to more seconds.",
                ]
                sites = [site_of(top_frame(me.thread))]
                controller.end(RunFailure(Kind.UNCONTROLLED, reason, actor=me.name, sites=sites, advice=advice))
                return
            real.sleep(POLL_SECONDS)
            self._refresh()
        if not controller.offers.ready:  # only a wait in vain counts
            self._waited += real.clock() - began
