"""Waits that the operating system ends: for a socket, a pipe or a semaphore between processes.

Such a call first tries, in one step, and if it must wait, takes a second whose gate is polled before every choice.
All such steps touch one resource, since the system does not say which descriptors are joined.

A descriptor is the run's *own* if the run made both of its ends. Only the run's threads can make it ready, so the clock
may jump while they wait for it. Any other is the *outside world*. When no thread can go on, the run waits for that in
real time before it moves the clock, and it can no longer be a proof, since nobody chose when the answer came.
"""

import signal
import sys
import threading
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from ...core.failure import Kind, RunFailure
from ...core.origin import Origin, origin_of
from ...core.stacks import mark, site_of, top_frame
from .. import cleanup, real
from ..deadlock import fatal_cycle
from ..model import MAIN, unwatched
from ..steps import Gate
from ..verbs import Verb
from .patience import patience
from .thread import ControlledThread

if TYPE_CHECKING:
    from .controller import ThreadController

SYSTEM = "the operating system"
POLL_SECONDS = 0.0005
#: The system may take a moment to carry data between two of the run's own sockets.
SETTLE_SECONDS = 0.002
#: The outside world is heard only when no thread can go on, so that runs repeat, or after this many steps.
POLL_STEPS = 200
#: How long a thread outside the run is given to answer, before a timeout is taken for the program's own.
OUTSIDER_SECONDS = 0.3
_OUTSIDER = "a thread that was started outside the run"


class OsWaits:
    def __init__(self, controller: "ThreadController") -> None:
        self._controller = controller
        #: The gate of each wait, with its thread and whether it is for the outside world.
        self.waits: dict[Gate, tuple[ControlledThread, bool]] = {}
        #: The names of the run's own descriptors and addresses. A child process may share any of them.
        self.own: set[Hashable] = set()
        #: The addresses that the run listens at, and that none of its threads has reached.
        self.unvisited: set[Hashable] = set()
        self.has_children = self.uses_network = False
        #: The first thread that depended on the outside world.
        self.visitor: str | None = None
        #: Gives a thread, by its native id, every core again.
        self.unpin_thread: Callable[[int], None] | None = None
        #: Whether a thread outside the run has used something that the run does.
        self.has_outsider = False
        #: What such threads have used, by address and thread. It is kept so that nothing else gets its address.
        self._used_outside: dict[tuple[int, int], object] = {}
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
        controller, outside = self._controller, self.has_children or not own
        if outside:
            self.visitor = self.visitor or me.name
        if verb is Verb.TRANSMIT:  # it may announce what the thread has just done, as asyncio's wake-up does
            controller.touch(me, writes=(SYSTEM,))
        if timeout == 0 or not outside:
            # First a try, which can always be taken, and so races with whoever else might use the data up.
            op = controller.step(me, verb, what, (), (SYSTEM,))
            if (ready := bool(is_ready())) or timeout == 0:
                op.place, op.timed_out = mark(), not ready
                return ready
        gate = Gate(SYSTEM, is_ready)
        gate.open, self.waits[gate] = False, (me, outside)
        try:
            op = controller.step(me, verb, what, (), (SYSTEM,), gate, timeout)
        finally:
            del self.waits[gate]
        op.place = mark()
        return not op.timed_out

    def is_outside(self, gate: Gate) -> bool:
        return gate in self.waits and self.waits[gate][1]

    def act(self, me: ControlledThread, verb: Verb, what: str) -> None:
        """Take a step that may end another thread's wait."""
        self._controller.step(me, verb, what, (), (SYSTEM,)).place = mark()

    def unpin(self) -> None:
        """The program is about to see, or to pass on, that the run's threads share one core."""
        unpin, self.unpin_thread = self.unpin_thread, None
        for each in self._controller.threads if unpin else ():
            while each.thread.native_id is None:  # it has been started, and has yet to run
                real.sleep(0)
            if unpin and not each.ended:
                unwatched(unpin, each.thread.native_id)

    def note_outsider(self, primitive: object) -> None:
        """From any thread: one that is not under control uses something, which the run may use now or later."""
        self._used_outside[id(primitive), threading.get_native_id()] = primitive

    def look_for_outsiders(self) -> bool:
        controller = self._controller
        ours = {each.thread.native_id for each in controller.threads}  # which are not under control as they start
        if any(address in controller.states and user not in ours for address, user in list(self._used_outside)):
            self.has_outsider, self.visitor = True, self.visitor or controller.main.name
        return self.has_outsider

    def review(self, failure: RunFailure | None) -> RunFailure | None:
        """A failure is no verdict on the program if the run did not wait for someone outside it."""
        controller = self._controller
        if failure is None or failure.kind is Kind.UNCONTROLLED or fatal_cycle(controller.threads):
            return failure
        sites = [each.site for each in failure.waits[:1]] or failure.sites[-1:]
        if failure.kind is not Kind.CRASH and self.unvisited and self.waits:
            name, advice = next(iter(self.waits.values()))[0].name, "Connect to it from a thread inside the run."
            reason = "waits for the outside world, at a socket that no thread of the run connects to"
            return RunFailure(Kind.UNCONTROLLED, reason, actor=name, sites=sites, advice=[advice])
        if failure.kind is Kind.DEADLOCK and _has_set_an_alarm():
            advice = "Signals come in real time. Use a threading.Timer, or record the program with frenzy run."
            return RunFailure(Kind.UNCONTROLLED, "waits for a signal", actor=MAIN, sites=sites, advice=[advice])
        if failure.kind is Kind.CRASH and not any(op.timed_out for op in controller.steps):
            return failure
        learned = controller.dependencies.learned
        if _OUTSIDER not in learned and cleanup.has_foreign_threads(controller.threads, controller.caller):
            learned.add(_OUTSIDER)  # once in a search is enough
            give_up = real.clock() + OUTSIDER_SECONDS
            while not self.look_for_outsiders() and real.clock() < give_up:
                real.sleep(POLL_SECONDS)
        if not self.look_for_outsiders():
            return failure
        advice = "Virtual time does not wait for it. Start it inside the function, the test or a function's fixture."
        return RunFailure(
            Kind.UNCONTROLLED, f"waits for {_OUTSIDER}", actor=failure.actor or MAIN, sites=sites, advice=[advice]
        )

    def poll(self) -> None:
        controller = self._controller
        self._refresh(outside_too=not controller.offers.ready or controller.progress % POLL_STEPS == 0)
        if not controller.offers.ready and controller.ending.needs_the_world():
            timers = controller.offers.timers
            gap = timers[0].due - controller.now() if timers else float("inf")
            if outside := next((me for me, outside in self.waits.values() if outside or self.has_children), None):
                self._wait_for_real(outside, gap)
            elif self.uses_network:
                real.sleep(SETTLE_SECONDS)
                self._refresh()

    def _refresh(self, *, outside_too: bool = True) -> None:
        controller = self._controller
        for gate, (_, outside) in self.waits.items():
            if (outside_too or not outside) and gate.open != bool(gate.test()):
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


def _has_set_an_alarm() -> bool:
    """One that the program's own handler is waiting for, and not a test runner's limit."""
    if sys.platform == "win32" or not signal.getitimer(signal.ITIMER_REAL)[0]:
        return False
    code = getattr(signal.getsignal(signal.SIGALRM), "__code__", None)
    return code is not None and origin_of(code.co_filename) is Origin.USER
