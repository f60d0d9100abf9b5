"""Runs a program's real threads one at a time.

Before each operation on something shared, a thread offers it as a step and asks the chooser who goes
on. If that is another thread, it wakes that one and sleeps. There is no scheduler thread, so a step
that stays on the same thread costs no switch.

A run has three phases. Until the verdict is in, the chooser picks and everything is recorded. While it
is `closing`, the oldest step goes first, so that fixtures and `on_stop` can tidy up. Once it is `over`,
each thread that is left is unwound by `Abort`.

This file is the hand-off alone. offers.py knows what could go next, dependencies.py what each step touched,
world.py what the operating system is to wake, ending.py when a run is at its end, and unwinding.py how its threads
are then ended.
"""

import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

from ...core.choice import Bounds, Chooser
from ...core.choosers import RandomChooser
from ...core.failure import Kind, RunFailure
from ...core.inspection import Observer
from ...core.stacks import site_of
from .. import cleanup, real
from ..model import MAIN, Abort, RunState, ThreadState, crash_of, current
from ..records import MessageRecord
from ..steps import Gate, Keys, Op
from ..timeouts import as_number
from ..verbs import Subject, Verb
from . import importing
from .dependencies import THREADS, Dependencies
from .ending import Ending
from .locals import drop_thread_locals
from .os_waits import OsWaits
from .ready_queue import ReadyQueue
from .survivors import poll, wait_for_real
from .thread import ControlledThread
from .unwinding import Unwinding

if TYPE_CHECKING:
    from ...instrument.races.log import Log

#: By this, calls.py knows where the program's frames end.
__frenzy_schedules__ = True

MAX_STEPS = 200_000
#: Few races turn on these steps inside pykka. In three runs of four, random search takes them at once.
HURRIED = frozenset({Verb.ANSWER, Verb.MAY_SEND, Verb.REGISTER, Verb.UNREGISTER})
#: In calm order a thread goes straight on through these, as it mostly would in a real run.
_ACCESSES = frozenset({Verb.READ, Verb.WRITE})


class ThreadController(RunState):
    def __init__(
        self,
        seed: int,
        chooser: Chooser,
        bounds: Bounds,
        learned: set[Hashable],
        observers: Sequence[Observer] = (),
        *,
        keep_values: bool = False,
    ) -> None:
        super().__init__(seed, keep_values)
        self.chooser, self.bounds, self.observers = chooser, bounds, observers
        #: Random search skips the chooser when only one step is enabled, and records no dependencies.
        self.is_sampling = isinstance(chooser, RandomChooser)
        self.offers = ReadyQueue(bounds.max_delay)
        self.dependencies = Dependencies(self, learned)
        self.touch = self.dependencies.touch
        self.ending = Ending(self)
        self.unwinding = Unwinding(self)
        self.world = OsWaits(self)
        self.steps: list[Op] = []
        self.threads: list[ControlledThread] = []
        #: The state of each lock, queue and the like, by its id. Each entry keeps its object alive.
        self.states: dict[int, Any] = {}
        #: The crashes that the bounds allowed.
        self.crashes: list[RunFailure] = []
        #: An exception that is not the program's, such as Ctrl-C, for the caller to raise.
        self.error: BaseException | None = None
        #: For the watchdog: whose turn it is (nobody's while the chooser thinks), and a count that shows progress.
        self.holder: ControlledThread | None = None
        self.progress = 0
        #: The places at which this run switches threads besides the usual ones, and those that later runs should add.
        self.hot = frozenset[str]()
        self.discovered: set[str] = set()
        #: The accesses to shared state, if that is watched.
        self.log: Log | None = None
        #: While this is above 0, the run has one thread, its clocks are the real ones, and it may wait for so long.
        self.real_seconds_left = 0.0
        self.has_read_real_time = False
        self.registry_lock = nullcontext()
        self.main = self.admit(MAIN, threading.current_thread())
        self.main.done.test = lambda: self.returned
        self._hurried = HURRIED if seed % 4 else frozenset()
        self._left = bounds.max_steps or MAX_STEPS

    def now(self) -> float:
        return self.offers.now

    def step(
        self,
        me: ControlledThread,
        verb: Verb,
        what: Subject = None,
        reads: Keys = (),
        writes: Keys = (),
        gate: Gate | None = None,
        timeout: float | None = None,
    ) -> Op:
        """Offer an operation, and return when it is chosen: with its gate open, or else `timed_out`."""
        if timeout is not None:
            timeout = as_number(timeout)
        if gate is not None and not gate.open:
            self._release_dropped(me)
        op = Op(me, verb, what, reads, writes, gate)
        if self.over or me.stalled:
            return self.unwinding.step(op, timeout)
        if me.importing and importing.goes_ahead(op, timeout):
            return op
        offers = self.offers
        if timeout is not None:
            if not timeout <= threading.TIMEOUT_MAX:
                return self._step_or_overflow(op, timeout)
            if self.real_seconds_left and gate is not None and not gate.open:
                self._wait_in_real_time(me, gate, timeout)
            op.deadline = round(offers.now + max(timeout, 1e-9), 9) if timeout > 0 else offers.now
            self.dependencies.sets_timer(me)
        elif (
            self.is_sampling
            and (not offers.ready or (verb in self._hurried and me.last is not None and me.last.verb is not verb))
            and (gate is None or gate.open)
            and not offers.timers
            and not self.world.waits
            and self._left > 0
        ):
            self._left -= 1
            self.progress += 1
            me.last = op
            if not self.closing:
                self.steps.append(op)
            if self.log is not None:
                self.log.resumed(me)
            return op
        me.op = op
        if gate is None and verb in _ACCESSES:
            offers.add_first(op)
        elif gate is None and not offers.now:
            offers.ready[op] = None
        else:
            offers.add(op)
            if gate is not None and not gate.open and verb is not Verb.MAIL:
                self.ending.look_for_cycle(op)
        self.switch_thread(me)
        return op

    def _release_dropped(self, me: ControlledThread) -> None:
        """A finalizer may be what ends a wait, and no statement of this thread's will free its object before then."""
        if self.log is not None and not (self.over or me.stalled or me.importing):
            self.log.places.release_dropped(thoroughly=True)

    def _step_or_overflow(self, op: Op, timeout: float) -> Op:
        """Python refuses an endless timeout, but only once it has to wait."""
        op = self.step(op.owner, op.verb, op.what, tuple(op.reads), tuple(op.writes), op.gate, 0)
        if op.timed_out:
            real.Lock().acquire(timeout=timeout)
        return op

    def _wait_in_real_time(self, me: ControlledThread, gate: Gate, seconds: float) -> None:
        if seconds >= self.real_seconds_left:
            self._leave_real_time()
        elif seconds > 0 and not self.world.is_outside(gate):  # for which the wait is real in any case
            self.real_seconds_left -= seconds
            holder, self.holder = self.holder, None  # so that the watchdog does not count it
            try:
                poll(gate, seconds)  # a signal's handler may end the wait
            finally:
                self.progress += 1
                self.holder = holder
            self.changed(me, gate)

    def _leave_real_time(self) -> None:
        """The virtual clocks go on from where the real ones stand."""
        self.real_seconds_left = 0.0
        if self.has_read_real_time:
            with self.aside():
                self.origins = real.wall_clock() - self.offers.now, real.monotonic() - self.offers.now

    def discover(self, place: str) -> None:
        if place not in self.hot:
            self.discovered.add(place)

    def changed(self, me: ControlledThread, gate: Gate) -> None:
        """The step in progress has written to what a gate tests."""
        if not self.over:
            self.offers.refresh(gate, me.last)

    def switch_thread(self, me: ControlledThread) -> None:
        """Have the next step chosen. Unless this thread has ended, return when its turn has come again."""
        current.controlled = current.thread = self.holder = None
        me.parked = True
        try:
            chosen = self.holder = self.main if self.over else self._choose()
            if chosen is not me:
                if chosen.turn.locked():  # or else the watchdog has woken it already
                    chosen.turn.release()
                if me.ended:
                    return
                me.turn.acquire()
        except Abort:  # it had stalled, and came back just as it was given up on
            pass
        except BaseException as error:  # from the chooser, or from a signal's handler
            if self.holder is me and me is not self.main:  # or the program raised it in this thread, from another
                me.parked, current.controlled, current.thread = False, me, me
                raise
            self.error = self.error or error
            self.end(None)
            if me is not self.main:
                self.wake_main()
                if me.ended:
                    return
                me.turn.acquire()
        me.parked = False
        current.controlled = current.thread = me
        if self.over:
            if me.is_free and (op := me.op) is not None:
                wait_for_real(op, None if op.deadline is None else op.deadline - self.offers.now)
                return
            self.unwinding.unwind(me)
        if self.log is not None:
            self.log.resumed(me)

    def _choose(self) -> ControlledThread:
        self.progress += 1
        offers = self.offers
        if self.world.waits:
            self.world.poll()
            if self.over:
                return self.main
        if not offers.ready or self.ending.is_near:
            if not (steps := self.ending.steps()):
                return self.main
        else:
            steps = offers.steps() if offers.timers else [*offers.ready]
        if self._left <= 0:
            self.end(self.ending.out_of_steps())
            return self.main
        op: Op | None = steps[0] if self.closing else self.chooser.choose(steps, offers.now)  # type: ignore[assignment]
        if op is None or (self.observers and not self.closing and not self._tell_observers(op)):
            self.ending.unfinished = True
            self.end(None)
            return self.main
        if op.gate is None and not offers.timers:
            del offers.ready[op]
        else:
            if op.due > offers.now and not (self.is_sampling or self.closing or self.bounds.max_delay):
                self.dependencies.note_blocked()
            offers.take(op)
        self._left -= 1
        op.owner.op, op.owner.last = None, op
        if not self.closing:
            self.steps.append(op)
            if not self.is_sampling:
                self.dependencies.taken(op)
        return op.owner

    def _tell_observers(self, op: Op) -> bool:
        for observer in self.observers:
            observer.before_step(self, op)
        return not any(observer.done for observer in self.observers)

    def note(self, record: MessageRecord) -> None:
        if not self.closing:
            self.records.append(record)
            for observer in self.observers:
                observer.delivered(self, record.as_line(len(self.records)))

    def actor_named(self, name: str) -> object:
        return member.actor if (member := self.members.get(name)) else None

    def admit(self, name: str, thread: threading.Thread) -> ControlledThread:
        parent = current.controlled if self.threads else None
        if parent is not None and self.over:
            self.unwinding.unwind(parent)
        if self.real_seconds_left:
            self._leave_real_time()
        member = self.members[name] = ControlledThread(self, name)
        member.thread, member.op = thread, Op(member, Verb.BEGIN)
        self.threads.append(member)
        if parent is not None and parent.last is not None:
            member.op.after = (parent.last,)
            self.touch(parent, (THREADS,), (member.done.key,))
        if parent is not None and self.log is not None:
            self.log.started(parent, member)
        self.offers.add(member.op)
        return member

    def refused(self, member: ThreadState) -> None:
        super().refused(member)
        if (op := self.threads.pop().op) is not None:
            self.offers.ready.pop(op, None)

    def live(self, member: ThreadState, body: Callable[[], None]) -> None:
        assert isinstance(member, ControlledThread)
        member.turn.acquire()
        member.parked = member.idle = False
        current.controlled = current.thread = member
        try:
            if not self.over:
                if self.log is not None:
                    self.log.resumed(member)
                body()
                self._release_dropped(member)
                drop_thread_locals()
                if member.actor is None:
                    self.step(member, Verb.END, writes=(member.done.key,))
        except Abort:
            pass
        finally:
            member.ended = True
            if self.over:
                cleanup.release_locks(member)
            else:
                del self.members[member.name]
                self.touch(member, (THREADS,), (member.done.key,))
                self.changed(member, member.done)
                self.switch_thread(member)
            current.controlled = current.thread = None

    def crashed(self, member: ThreadState, error: BaseException) -> None:
        if not self.closing:
            crash = crash_of(member, error)
            earlier = sum(each.fingerprint == crash.fingerprint for each in self.crashes)
            if self.bounds.allow_crashes or earlier < self.bounds.expected_crashes.count(crash.fingerprint):
                self.crashes.append(crash)
            else:
                self.fail(crash)

    def fail(self, failure: RunFailure) -> None:
        """End the run, from the thread whose turn it is. That thread is unwound."""
        assert current.controlled is not None
        self.end(failure)
        self.switch_thread(current.controlled)

    def exited(self, member: ThreadState, call: str, status: int | None) -> None:
        reason, sites = f"calls {call}, which would end the search too", [site_of(sys._getframe())]
        advice = ["Return from the function, or call sys.exit, when the program is being searched."]
        self.fail(RunFailure(Kind.UNCONTROLLED, reason, actor=member.name, sites=sites, advice=advice))

    def outlasts_its_end(self) -> bool:
        return self.unwinding.spares

    def used_by_outsider(self, primitive: object) -> None:
        if world := vars(self).get("world"):  # the run may have been let go of meanwhile
            world.note_outsider(primitive)

    def intruded(self, actor: str) -> None:
        if not self.closing:
            who, sites = "a thread that was started outside the run", [site_of(sys._getframe())]
            self.failure = RunFailure(Kind.UNCONTROLLED, f"sends to {actor}", actor=who, sites=sites)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """In this block the thread whose turn it is is neither controlled nor timed."""
        me = current.controlled
        current.controlled = current.thread = self.holder = None
        try:
            yield
        finally:
            self.progress += 1
            current.controlled = current.thread = self.holder = me

    def close(self, failure: RunFailure | None) -> None:
        """Give the verdict. The first stands."""
        if not self.closing:
            self.world.look_for_outsiders()
            self.failure, self.seconds = self.failure or self.world.review(failure), self.offers.now
            self.dependencies.note_blocked()
            for observer in self.observers:
                observer.finished(self)
            cleanup.close_record(self)
            self.closing, self._left = True, MAX_STEPS

    def end(self, failure: RunFailure | None) -> None:
        self.close(failure)
        self.over = True

    def go_on_without_main(self) -> None:
        """From the watchdog, once the verdict is in: the main thread may be in a native loop that another will end."""
        self.main.stalled, self.over = True, False
        if (chosen := self._choose()) is not self.main:
            self.holder = chosen
            chosen.turn.release()

    def wake_main(self) -> None:
        with suppress(RuntimeError):
            self.main.turn.release()

    def let_go(self) -> None:
        """Undo the circles of references, so that a run which nobody needs costs the garbage collector nothing."""
        if all(each.ended for each in self.threads[1:]):
            for each in self.threads:
                if each.actor is not None:
                    each.actor.actor_inbox.let_go()
                vars(each).update(op=None, last=None, actor=None, thread=None, done=None)
            vars(self).clear()
