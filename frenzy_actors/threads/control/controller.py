"""Runs a program's real threads one at a time.

Before each operation on something shared, a thread offers it as a step and asks the chooser who goes
on. If that is another thread, it wakes that one and sleeps. There is no scheduler thread, so a step
that stays on the same thread costs no switch.

A run has three phases. Until the verdict is in, the chooser picks and everything is recorded. While it
is `closing`, the oldest step goes first, so that fixtures and `on_stop` can tidy up. Once it is `over`,
each thread that is left is unwound by `Abort`.

The controller alone switches threads and ends a run. Its parts read the `Execution` and give it answers: ready_queue.py
what could go next, dependencies.py what each step touched, os_waits.py what the operating system has woken, and
ending.py whether the run is at its end. `Controller` says what each of its public methods is for.
"""

import gc
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import NoReturn

from ...core.choice import Chooser
from ...core.choosers import RandomChooser
from ...core.current import unwatched
from ...core.failure import MOST_TOLD, Kind, RunFailure
from ...core.inspection import Observer
from ...core.stacks import mark, site_of
from ...instrument.races.lasting import Lasting
from ...instrument.races.log import Log
from .. import cleanup, real
from ..current import current
from ..model import MAIN, Subject, ThreadState, crash_of
from ..program import Abort
from ..records import MessageRecord
from ..steps import Clock, ControlledThread, Controller, Gate, Keys, Op
from ..timeouts import as_number
from ..verbs import Verb
from . import importing
from .dependencies import CLOCK, THREADS, Dependencies
from .ending import Ending
from .execution import Execution
from .locals import drop_thread_locals
from .log_host import LogHost
from .os_waits import OUTSIDER, POLL_STEPS, SYSTEM, OsWaits
from .ready_queue import ReadyQueue
from .settings import Settings
from .survivors import Survivors, may_survive, poll, wait_for_real
from .unwinding import end_threads, reraise_on_next_line

#: By this, calls.py knows where the program's frames end.
__frenzy_schedules__ = True

MAX_STEPS = 200_000
#: Few races turn on these steps inside pykka. In three runs of four, random search takes them at once.
HURRIED = frozenset({Verb.ANSWER, Verb.MAY_SEND, Verb.REGISTER, Verb.UNREGISTER})
#: In calm order a thread goes straight on through these, as it mostly would in a real run.
_ACCESSES = frozenset({Verb.READ, Verb.WRITE})
#: A thread that has been told to unwind this often is taken to be catching that in a loop.
SWALLOWED = 50
#: How many steps the main thread may take as it unwinds, besides ten for each thread.
TIDYING_STEPS = 500
MOST_DEADLINES = 8


class ThreadController(Controller):
    def __init__(
        self,
        settings: Settings,
        abort: type[BaseException],
        chooser: Chooser,
        observers: Sequence[Observer],
        learned: set[Hashable],
        lasting: Lasting,
        unpin_thread: Callable[[int], None],
    ) -> None:
        """`abort` unwinds the main thread. `unpin_thread` gives a thread, by its native id, every core again."""
        super().__init__(settings.case.seed, settings.keep_values)
        self.settings = settings
        self.abort = abort
        self._chooser = chooser
        self._observers = observers
        self._unpin_thread: Callable[[int], None] | None = unpin_thread
        self.bounds = settings.bounds
        self._queue = ReadyQueue(settings.bounds.max_delay)
        execution = Execution(settings.bounds, self._queue, self.members, self.caller)
        self.dependencies = Dependencies(execution, learned)
        self.ending = Ending(execution, settings.last_ticks)
        self.os_waits = OsWaits(execution, learned)
        self.threads = execution.threads
        self.steps = execution.steps
        self.states = execution.states
        self.system = execution.system
        self.clock = Clock(settings.case.origins)
        self.crashes = []
        self.joined = set()
        self.is_sampling = isinstance(chooser, RandomChooser)
        self.switch_points = settings.case.switch_points or frozenset()
        #: The places that later runs should add to those.
        self.discovered: set[str] = set()
        self.log: Log | None = None
        if settings.case.watch is not None:
            self.log = Log(LogHost(self, execution, self.os_waits), self.switch_points, settings.case.watch, lasting)
        #: An exception that is not the program's, such as Ctrl-C, for the caller to raise.
        self.error: BaseException | None = None
        #: Whether the chooser would not go on.
        self.unfinished = False
        #: The threads' sleeps, and their waits with a timeout.
        self.timed: list[Op] = []
        self.models_loops = settings.case.models_loops
        self.loops = None
        self.wants_forks = getattr(chooser, "wants_forks", False)
        self._marks_spots = getattr(chooser, "wants_spots", False)
        #: How many steps there had been when the run last waited for the clock.
        self._jumped_at = 0
        self.survivors = Survivors()
        #: For the watchdog: whose turn it is (nobody's while the chooser thinks), and a count that shows progress.
        self.holder: ControlledThread | None = None
        self.progress = 0
        self.registry_lock = nullcontext()
        self._hurried = HURRIED if self.seed % 4 else frozenset()
        self._left = settings.bounds.max_steps or MAX_STEPS
        self._is_cleared_up = False
        self.main = self.admit(MAIN, threading.current_thread())
        self.main.done.test = lambda: self.returned
        if settings.as_usual is not None:
            self.clock.real_seconds_left = settings.as_usual.real_seconds
            if self.log is not None and not self.switch_points:
                self.log.idle_until_a_thread_starts()

    def now(self) -> float:
        return self._queue.now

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
        if timeout is not None:
            timeout = as_number(timeout)
        if self.log is not None and gate is not None and not gate.open:
            self._release_dropped(me)
        op = Op(me, verb, what, reads, writes, gate)
        if self.over or me.stalled:
            return self._step_after_the_end(op, timeout)
        if me.importing and importing.goes_ahead(op, timeout):
            self.touch(me, reads, writes)
            self.progress += 1
            return op
        queue = self._queue
        if timeout is not None:
            if not timeout <= threading.TIMEOUT_MAX:
                return self._step_or_overflow(op, timeout)
            if self.clock.real_seconds_left and gate is not None and not gate.open:
                self._wait_in_real_time(me, gate, timeout)
            if timeout > 0 and not me.is_polling:
                self.timed.append(op)
            op.deadline = round(queue.now + max(timeout, 1e-9), 9) if timeout > 0 else queue.now
            if self.has_learned(CLOCK):
                self.touch(me, reads=(CLOCK,))
        elif (
            self.is_sampling
            and (not queue.ready or (verb in self._hurried and me.last is not None and me.last.verb is not verb))
            and (gate is None or gate.open)
            and not queue.timers
            and not self.os_waits.waits
            and self._left > 0
        ):
            self._left -= 1
            self.progress += 1
            me.last = op
            if not self.closing:
                self.steps.append(op)
            if self.log is not None:
                self._resume_log(self.log, me)
            return op
        me.op = op
        if self._marks_spots:
            op.place = mark()
        if gate is None and verb in _ACCESSES:
            queue.add_first(op)
        elif gate is None and not queue.now:
            queue.ready[op] = None
        else:
            queue.add(op)
            if gate is not None and not gate.open and verb is not Verb.MAIL and (found := self.ending.deadlock_at(op)):
                self.end(found)
        self.switch_thread(me)
        return op

    def offer(self, op: Op) -> None:
        me = op.owner
        if self.over or me.stalled:
            self._step_after_the_end(op, None)
            return
        queue = self._queue
        me.op = op
        queue.add(op)
        self.switch_thread(me)
        if op.at is not None:
            at = min(op.at, op.latest)
            op.at = at if at > queue.now else None
            if op.at is not None:
                op.held = round(at - queue.now, 9)
                queue.advance(at)

    def _resume_log(self, log: Log, me: ControlledThread) -> None:
        if self.is_sampling and (op := me.last) is not None and op.gate is not None:
            op.enabler = op.enabler or op.gate.opener  # which the log needs, though sampling records no dependencies
        log.resumed(me)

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
        if seconds >= self.clock.real_seconds_left:
            self._leave_real_time()
        elif seconds > 0 and not self.os_waits.is_outside(gate):  # for which the wait is real in any case
            self.clock.real_seconds_left -= seconds
            holder, self.holder = self.holder, None  # so that the watchdog does not count it
            try:
                poll(gate, seconds)  # a signal's handler may end the wait
            finally:
                self.progress += 1
                self.holder = holder
            self.changed(me, gate)

    def _leave_real_time(self) -> None:
        """The virtual clocks go on from where the real ones stand."""
        self.clock.real_seconds_left = 0.0
        if self.clock.has_read_real_time:
            with self.aside():
                self.clock.origins = real.wall_clock() - self._queue.now, real.monotonic() - self._queue.now

    def await_system(
        self,
        me: ControlledThread,
        verb: Verb,
        what: str,
        is_ready: Callable[[], object],
        timeout: float | None,
        *,
        own: bool,
    ) -> bool:
        outside = self.system.has_children or not own
        if outside:
            self.os_waits.visitor = self.os_waits.visitor or me.name
        if verb is Verb.TRANSMIT:  # it may announce what the thread has just done, as asyncio's wake-up does
            self.touch(me, writes=(SYSTEM,))
        if timeout == 0 or not outside:
            # First a try, which can always be taken, and so races with whoever else might use the data up.
            op = self.step(me, verb, what, (), (SYSTEM,))
            if (ready := bool(is_ready())) or timeout == 0:
                op.place = mark()
                op.timed_out = not ready
                return ready
        gate = Gate(SYSTEM, is_ready)
        gate.open = False
        self.os_waits.waits[gate] = me, outside
        try:
            op = self.step(me, verb, what, (), (SYSTEM,), gate, timeout)
        finally:
            del self.os_waits.waits[gate]
        op.place = mark()
        return not op.timed_out

    def act_on_system(self, me: ControlledThread, verb: Verb, what: str) -> None:
        self.step(me, verb, what, (), (SYSTEM,)).place = mark()

    def begin_with(self, member: ControlledThread, verb: Verb, what: Subject, writes: Keys, gate: Gate) -> Op:
        op = member.op
        assert op is not None
        del self._queue.ready[op]
        op.verb = verb
        op.what = what
        op.writes = writes
        op.gate = gate
        self._queue.add(op)
        return op

    def touch(self, me: ControlledThread, reads: Keys = (), writes: Keys = ()) -> None:
        if (op := me.last) is not None and not self.closing:
            op.reads = tuple(dict.fromkeys((*op.reads, *reads))) if reads else op.reads
            op.writes = (*op.writes, *writes)

    def learn(self, key: Hashable, matters: bool = True) -> None:
        if not self.closing:
            self.dependencies.learn(key, matters)

    def has_learned(self, key: Hashable) -> bool:
        return key in self.dependencies.learned

    def note_clock_read(self, me: ControlledThread) -> None:
        if self.bounds.max_delay:
            self.learn(CLOCK)
            self.touch(me, reads=(CLOCK,))
        me.clock_reads += 1

    def note_blocked(self) -> None:
        self.dependencies.note_blocked()

    def has_ready_step(self) -> bool:
        return bool(self._queue.ready)

    def has_timers(self) -> bool:
        return bool(self._queue.timers)

    def deadlines(self) -> list[float]:
        return [op.due for op in self._queue.timers[:MOST_DEADLINES]]

    def has_rivals(self, me: ControlledThread) -> bool:
        if len(self.threads) == 1:
            return False
        return bool(self._queue.ready) or any(op.owner is not me for op in self.steps[self._jumped_at :])

    def note_concurrency(self) -> None:
        if self.settings.as_usual is not None:
            gc.disable()
            if self.clock.real_seconds_left:
                self._leave_real_time()

    def allow_steps(self, steps: int) -> None:
        self._left = steps

    def unpin(self) -> None:
        unpin = self._unpin_thread
        if unpin is None:
            return
        self._unpin_thread = None
        for each in self.threads:
            while each.thread.native_id is None:  # it has been started, and has yet to run
                real.sleep(0)
            if not each.ended:
                unwatched(unpin, each.thread.native_id)

    def discover(self, place: str) -> None:
        if place not in self.switch_points:
            self.discovered.add(place)

    def changed(self, me: ControlledThread, gate: Gate) -> None:
        if not self.over:
            self._queue.refresh(gate, me.last)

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
                wait_for_real(op, None if op.deadline is None else op.deadline - self._queue.now)
                return
            self.unwind(me)
        if self.log is not None:
            self._resume_log(self.log, me)
        if self._observers:
            self._tell_of_turn(me)

    def _tell_of_turn(self, me: ControlledThread) -> None:
        if not self.closing and self.steps and self.steps[-1].owner is me:
            for observer in self._observers:
                observer.began(self, self.steps[-1])

    def settle(self) -> None:
        """On the main thread: let the others run until they have nothing left to do."""
        with self.ending.settling():
            self.switch_thread(self.main)

    def _choose(self) -> ControlledThread:
        self.progress += 1
        queue = self._queue
        if self.os_waits.waits:
            failure = self.os_waits.poll(
                outside_too=self.progress % POLL_STEPS == 0, may_wait=self.ending.needs_the_world()
            )
            if failure is not None:
                self.end(failure)
                return self.main
        if not queue.ready or self.ending.is_near:
            steps = self.ending.steps()
            if isinstance(steps, RunFailure):
                self.end(steps)
                return self.main
            if not steps:
                return self.main
        else:
            steps = queue.steps() if queue.timers else [*queue.ready]
        if self._left <= 0:
            self.end(self.ending.out_of_steps())
            return self.main
        op: Op | None = steps[0] if self.closing else self._chooser.choose(steps, queue.now)  # type: ignore[assignment]
        if op is None or (self._observers and not self.closing and not self._tell_observers(op)):
            self.unfinished = True
            self.end(None)
            return self.main
        if op.gate is None and not queue.timers:
            del queue.ready[op]
        else:
            if op.due > queue.now:
                self._jumped_at = len(self.steps)
                if not (self.is_sampling or self.closing or self.bounds.max_delay):
                    self.dependencies.note_blocked()
            queue.take(op)
        self._left -= 1
        op.owner.op, op.owner.last = None, op
        if not self.closing:
            self.steps.append(op)
            if not self.is_sampling:
                self.dependencies.taken(op)
        return op.owner

    def _tell_observers(self, op: Op) -> bool:
        for observer in self._observers:
            observer.before_step(self, op)
        return not any(observer.done for observer in self._observers)

    def note(self, record: MessageRecord) -> None:
        if not self.closing:
            self.records.append(record)
            for observer in self._observers:
                observer.delivered(self, record.as_line(len(self.records)))

    def actor_named(self, name: str) -> object:
        return member.actor if (member := self.members.get(name)) else None

    def admit(self, name: str, thread: threading.Thread) -> ControlledThread:
        parent = current.controlled if self.threads else None
        if parent is not None and self.over:
            self.unwind(parent)
        if parent is not None:
            self.note_concurrency()
        member = self.members[name] = ControlledThread(self, name)
        member.log = self.log
        member.thread, member.op = thread, Op(member, Verb.BEGIN)
        self.threads.append(member)
        if parent is not None and parent.last is not None:
            member.op.after = (parent.last,)
            self.touch(parent, (THREADS,), (member.done.key,))
        if parent is not None and self.log is not None:
            self.log.started(parent, member)
        self._queue.add(member.op)
        return member

    def refused(self, member: ThreadState) -> None:
        super().refused(member)
        if (op := self.threads.pop().op) is not None:
            self._queue.ready.pop(op, None)

    def live(self, member: ThreadState, body: Callable[[], None]) -> None:
        assert isinstance(member, ControlledThread)
        member.turn.acquire()
        member.parked = member.idle = False
        current.controlled = current.thread = member
        try:
            if not self.over:
                if self.log is not None:
                    self._resume_log(self.log, member)
                self._tell_of_turn(member)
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
        if not (self.closing or self.excuses(error) or self.allows(crash := crash_of(member, error))):
            self.fail(crash)

    def allows(self, crash: RunFailure) -> bool:
        earlier = sum(each.fingerprint == crash.fingerprint for each in self.crashes)
        if self.bounds.allow_crashes or earlier < self.bounds.expected_crashes.count(crash.fingerprint):
            self.crashes.append(crash)
            return True
        return False

    def fail(self, failure: RunFailure) -> None:
        assert current.controlled is not None
        self.end(failure)
        self.switch_thread(current.controlled)

    def exited(self, member: ThreadState, call: str, status: int | None) -> None:
        reason = f"calls {call}, which would end the search too"
        sites = [site_of(sys._getframe())]
        advice = ["Return from the function, or call sys.exit, when the program is being searched."]
        self.fail(RunFailure(Kind.UNCONTROLLED, reason, actor=member.name, sites=sites, advice=advice))

    def outlasts_its_end(self) -> bool:
        return self.settings.as_usual is not None and self.settings.as_usual.spares

    def used_by_outsider(self, primitive: object) -> None:
        if os_waits := vars(self).get("os_waits"):  # the run may have been let go of meanwhile
            os_waits.note_outsider(primitive)

    def intruded(self, actor: str) -> None:
        if not self.closing:
            sites = [site_of(sys._getframe())]
            self.failure = RunFailure(Kind.UNCONTROLLED, f"sends to {actor}", actor=OUTSIDER, sites=sites)

    @contextmanager
    def aside(self) -> Iterator[None]:
        me = current.controlled
        current.controlled = current.thread = self.holder = None
        try:
            yield
        finally:
            self.progress += 1
            current.controlled = current.thread = self.holder = me

    def close(self, failure: RunFailure | None) -> None:
        if not self.closing:
            self.os_waits.look_for_outsiders()
            if failure is not None and failure.law != "crash" and self.loops is not None:
                earlier = [f"Earlier, with nobody to retrieve it: {each}" for each in self.loops.unretrieved()]
                failure = replace(failure, advice=[*earlier[:MOST_TOLD], *failure.advice])
            self.failure, self.seconds = self.failure or self.os_waits.review(failure), self._queue.now
            self.dependencies.note_blocked()
            for observer in self._observers:
                observer.finished(self)
            cleanup.close_record(self)
            self.closing = True
            self._left = MAX_STEPS
            if self.log is not None:
                self.log.is_judged = True

    def end(self, failure: RunFailure | None) -> None:
        self.close(failure)
        self.over = True

    def _step_after_the_end(self, op: Op, timeout: float | None) -> Op:
        """The main thread unwinds last, and may still take steps that need no other, so that fixtures can tidy up."""
        me = op.owner
        self.over = True
        if me.is_free:
            return wait_for_real(op, timeout)
        op.timed_out = op.gate is not None and not op.gate.test()
        me.count_after_the_end += 1
        tired = me.count_after_the_end > TIDYING_STEPS + 10 * len(self.threads)
        if me is not self.main or not me.aborts or (op.timed_out and timeout is None) or tired:
            self.unwind(me)
        return op

    def unwind(self, me: ControlledThread) -> NoReturn:
        abort = self.abort if me is self.main else Abort
        me.aborts += 1
        if self.loops is not None:
            self.loops.before_unwinding()
        if me.aborts > SWALLOWED:
            reraise_on_next_line(abort)
        if me is self.main:
            current.controlled = current.thread = None
            self.clear_up()
            current.controlled = current.thread = self.holder = me
            self.progress += 1
        raise abort

    def clear_up(self) -> None:
        """Unwind every thread but the main one."""
        if self._is_cleared_up:
            return
        self._is_cleared_up = True
        self.holder = None
        others = self.threads[1:]
        if self.outlasts_its_end() and self.returned and self.failure is None and self.error is None:
            self.survivors.threads = [each for each in others if may_survive(each)]
        if self.survivors.threads:
            self.unpin()
        end_threads([each for each in others if each not in self.survivors.threads])

    def go_on_without_main(self) -> None:
        """From the watchdog, once the verdict is in: the main thread may be in a native loop that another will end."""
        self.main.stalled = True
        self.over = False
        if (chosen := self._choose()) is not self.main:
            self.holder = chosen
            chosen.turn.release()

    def wake_main(self) -> None:
        with suppress(RuntimeError):
            self.main.turn.release()

    def close_log(self) -> None:
        log = self.log
        if log is not None:
            self.log = None
            for each in self.threads:
                each.log = None
            log.close()

    def let_go(self) -> None:
        """Undo the circles of references, so that a run which nobody needs costs the garbage collector nothing."""
        if all(each.ended for each in self.threads[1:]):
            for each in self.threads:
                if each.actor is not None:
                    each.actor.actor_inbox.let_go()
                vars(each).update(op=None, last=None, actor=None, thread=None, done=None)
            vars(self).clear()
