"""Runs a program's real threads one at a time.

Before each operation on something shared, a thread offers it as a step and asks the chooser who goes
on. If that is another thread, it wakes that one and sleeps. There is no scheduler thread, so a step
that stays on the same thread costs no switch.

A run has three phases. Until the verdict is in, the chooser picks and everything is recorded. While it
is `closing`, the oldest step goes first, so that fixtures and `on_stop` can tidy up. Once it is `over`,
each thread that is left is unwound by `Abort`.
"""

import math
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NoReturn

from ...core.choice import Bounds, Chooser
from ...core.choosers import RandomChooser
from ...core.stacks import site_of
from .. import unwinding
from ..deadlock import cycle_from, deadlock_of, is_certain
from ..state import MAIN, Abort, RunFailure, RunState, ThreadState, crash_of, here, quote
from .offers import Offers
from .standstill import deadlock_among, is_working, out_of_steps
from .steps import ControlledThread, Gate, Op

MAX_STEPS = 200_000
#: How often the clock may move once the function has returned, so that a run with a ticker ends.
LAST_TICKS = 100
#: A cycle through a plain lock is a deadlock once the clock has moved this often and nobody has broken it.
DOUBTFUL_TICKS = 100
#: How many steps the main thread may take as it unwinds, besides ten for each thread.
TIDYING_STEPS = 500
CLOCK = "clock"
#: A look at the list of threads writes this. Starts and ends only read it, since they commute with one another.
THREADS = "threads"
#: Few races turn on these steps inside pykka. In three runs of four, chance is spent on the others.
HURRIED = frozenset({"answer", "may-send", "register", "unregister"})


class ThreadController(RunState):
    def __init__(self, seed: int, chooser: Chooser, bounds: Bounds, learned: set[Hashable]) -> None:
        super().__init__(seed)
        self.chooser = chooser
        #: Chance needs to know neither of a step that is the only one, nor how steps depend on one another.
        self.is_sampling = isinstance(chooser, RandomChooser)
        self._hurried = HURRIED if seed % 4 else frozenset()
        self.bounds = bounds
        self.offers = Offers(bounds.max_delay)
        #: What `time.time` and `time.monotonic` read at the start.
        self.origins = (0.0, 0.0)
        self.clock_reads = 0
        self.steps: list[Op] = []
        self.blocked: list[Op] = []
        #: When the verdict came, and whether it came because the chooser would not go on.
        self.seconds = 0.0
        self.unfinished = False
        #: How often the clock may move after the function has returned, and whether that ended the run.
        self.last_ticks = LAST_TICKS
        self.cut_timers = False
        #: What this run or an earlier one has shown to be shared, and whether this one added to that.
        self.learned = learned
        self.needs_restart = False
        #: An exception that is not the program's, such as Ctrl-C, for the caller to raise.
        self.error: BaseException | None = None
        #: What unwinds the main thread.
        self.abort: type[BaseException] = Abort
        #: For the watchdog: who has the baton (nobody while the chooser thinks), and a count that shows progress.
        self.holder: ControlledThread | None = None
        self.progress = 0
        #: The state of each lock, queue and the like, by its id. Each entry keeps its object alive.
        self.states: dict[int, Any] = {}
        self.registry_lock = nullcontext()
        self.threads: list[ControlledThread] = []
        self.main = self.admit(MAIN, threading.current_thread())
        self.main.done.test = lambda: self.returned
        self._left = bounds.max_steps or MAX_STEPS
        #: Once the function has returned: how often the clock had moved by then.
        self.returned_at: int | None = None
        self._doubted: tuple[ThreadState, int] | None = None
        self._cleared = False
        self.caller = threading.get_ident()
        self._intrusion: RunFailure | None = None

    def now(self) -> float:
        return self.offers.now

    def learn(self, key: Hashable, matters: bool = True) -> None:
        if key not in self.learned and not self.closing:
            self.learned.add(key)
            self.needs_restart |= matters

    def step(
        self,
        me: ControlledThread,
        verb: str,
        what: Any = None,
        reads: tuple[Hashable, ...] = (),
        writes: tuple[Hashable, ...] = (),
        gate: Gate | None = None,
        timeout: float | None = None,
    ) -> Op:
        """Offer an operation, and return when it is chosen: with its gate open, or else `timed_out`."""
        op = Op(me, verb, what, reads, writes, gate)
        if self.over:
            return self._step_when_over(op, timeout)
        offers = self.offers
        if timeout is not None and timeout != math.inf:
            op.deadline = round(offers.now + max(timeout, 1e-9), 9) if timeout > 0 else offers.now
            if CLOCK in self.learned:
                self.touch(me, reads=(CLOCK,))
        elif (
            self.is_sampling
            and (not offers.ready or (verb in self._hurried and me.last is not None and me.last.verb != verb))
            and (gate is None or gate.open)
            and not offers.timers
            and self._left > 0
        ):
            self._left -= 1
            self.progress += 1
            me.last = op
            if not self.closing:
                self.steps.append(op)
            return op
        me.op = op
        if gate is None and not offers.now:
            offers.ready[op] = None
        else:
            offers.add(op)
            if gate is not None and not gate.open and verb != "mail":
                self._look_for_cycle(me)
        self.switch_thread(me)
        return op

    def changed(self, me: ControlledThread, gate: Gate) -> None:
        if not self.over:
            self.offers.refresh(gate, me.last)

    def touch(self, me: ControlledThread, reads: tuple[Hashable, ...] = (), writes: tuple[Hashable, ...] = ()) -> None:
        """Add to what the step in progress touches, for an operation that needs no step of its own."""
        if (op := me.last) is not None and not self.closing:
            op.reads = (*op.reads, *[key for key in reads if key not in op.reads])
            op.writes = (*op.writes, *writes)

    def switch_thread(self, me: ControlledThread) -> None:
        """Have the next step chosen. Unless this thread has ended, return when the baton is back with it."""
        here.controlled = here.member = self.holder = None
        me.parked = True
        try:
            chosen = self.main if self.over else self._choose()
            self.holder = chosen
            if chosen is not me:
                if chosen.turn.locked():  # or else the watchdog has woken it already
                    chosen.turn.release()
                if me.ended:
                    return
                me.turn.acquire()
        except Abort:  # it had stalled, and came back just as it was given up on
            pass
        except BaseException as error:  # from the chooser, or from a signal's handler
            self.error = self.error or error
            self.end(None)
            if me is not self.main:
                self.wake_main()
                if me.ended:
                    return
                me.turn.acquire()
        me.parked = False
        here.controlled = here.member = me
        if self.over:
            self.unwind(me)

    def _choose(self) -> ControlledThread:
        self.progress += 1
        offers = self.offers
        if not offers.ready or self.returned_at is not None or self._doubted:
            steps = self._steps_near_the_end()
            if not steps:
                return self.main
        else:
            steps = offers.steps() if offers.timers else [*offers.ready]
        if self._left <= 0:
            self.end(out_of_steps(self))
            return self.main
        op: Any = steps[0] if self.closing else self.chooser.choose(steps, offers.now)
        if op is None:
            self.unfinished = True
            self.end(None)
            return self.main
        controlled: ControlledThread = op.controlled
        if op.gate is None and not offers.timers:
            del offers.ready[op]
        else:
            offers.take(op)
        self._left -= 1
        controlled.op, controlled.last = None, op
        if not self.closing:
            self.steps.append(op)
            if not self.is_sampling:
                self._say_what_enabled(op)
        return controlled

    def _say_what_enabled(self, op: Op) -> None:
        if not self.bounds.max_delay:
            op.epoch = self.offers.now
        if (gate := op.gate) is None:
            return
        if op.deadline is not None and (self.bounds.max_delay or op.deadline <= self.offers.now):
            # It was on offer whether or not the gate was open, so it races with whatever changed that.
            op.reads = (*op.reads, gate.key)
            if op.timed_out and CLOCK in self.learned:
                op.writes = (*op.writes, CLOCK)
        elif gate.opener is not None:
            if gate.closer is None:
                op.after = (*op.after, gate.opener)
            elif op.reads or op.writes:
                op.previous_acquire = gate.closer

    def _steps_near_the_end(self) -> list[Op]:
        """The steps on offer when the run may be at its end. If there are none, that has been dealt with."""
        offers = self.offers
        if self._doubted and offers.ticks > self._doubted[1]:
            cycle, self._doubted = cycle_from(self._doubted[0]), None
            if cycle:
                self.end(deadlock_of(cycle))
                return []
        if self.returned_at is None:
            if not (steps := offers.steps()):
                self.end(deadlock_among(self, list(self.members.values())))
            return steps
        if (
            offers.timers
            and (self.bounds.max_delay or not offers.ready)
            and not any(map(is_working, reversed(self.members.values())))
        ):
            return list(offers.ready)
        if offers.timers and offers.ticks - self.returned_at >= self.last_ticks:
            self.cut_timers = True
            return list(offers.ready)
        return offers.steps()

    def _look_for_cycle(self, me: ControlledThread) -> None:
        op = me.op
        if op is not None and op.verb == "reply" and (other := self.members.get(op.what.to)) and other.idle:
            return  # by far the commonest case
        if cycle := cycle_from(me):
            if is_certain(cycle):
                self.end(deadlock_of(cycle))
            elif len(cycle) > 1:
                self._doubted = self._doubted or (me, self.offers.ticks + DOUBTFUL_TICKS)

    def admit(self, name: str, thread: threading.Thread) -> ControlledThread:
        parent: ControlledThread | None = here.controlled if self.threads else None
        if parent is not None and self.over:
            self.unwind(parent)
        controlled = self.members[name] = ControlledThread(self, name)
        controlled.thread = thread
        self.threads.append(controlled)
        controlled.op = Op(controlled, "begin")
        if parent is not None and parent.last is not None:
            controlled.op.after = (parent.last,)
            self.touch(parent, (THREADS,), (controlled.done.key,))
        self.offers.add(controlled.op)
        return controlled

    def refused(self, member: ThreadState) -> None:
        super().refused(member)
        controlled = self.threads.pop()
        assert controlled.op is not None
        self.offers.ready.pop(controlled.op, None)

    def live(self, member: ThreadState, body: Callable[[], None]) -> None:
        assert isinstance(member, ControlledThread)
        member.turn.acquire()
        member.parked = member.idle = False
        here.controlled = here.member = member
        try:
            if not self.over:
                body()
                if member.actor is None:
                    self.step(member, "end", writes=(member.done.key,))
        except Abort:
            pass
        finally:
            member.ended = True
            if self.over:
                unwinding.release_locks(member)
            else:
                del self.members[member.name]
                self.touch(member, (THREADS,), (member.done.key,))
                self.changed(member, member.done)
                self.switch_thread(member)
            here.controlled = here.member = None

    def crashed(self, member: ThreadState, error: BaseException) -> None:
        if not (self.bounds.allow_crashes or self.closing):
            self.end(crash_of(member, error))
            self.switch_thread(member)  # type: ignore[arg-type]

    def intruded(self, actor: str) -> None:
        if not self.closing:
            text = f"Uncontrolled: a thread that was started outside the run sends to {actor}"
            self._intrusion = RunFailure("uncontrolled", text, quote(site_of(sys._getframe())), "uncontrolled")

    @contextmanager
    def aside(self) -> Iterator[None]:
        """In this block the thread that has the baton is neither controlled nor timed."""
        me = here.controlled
        here.controlled = here.member = self.holder = None
        try:
            yield
        finally:
            self.progress += 1
            here.controlled = here.member = self.holder = me

    def close(self, failure: RunFailure | None) -> None:
        """Give the verdict. The first stands."""
        if self.closing:
            return
        self.failure, self.seconds = self._intrusion or failure, self.offers.now
        for each in self.threads:
            op = each.op
            if (
                op is not None
                and op.gate is not None
                and not op.gate.open
                and op.gate.closer
                and (op.reads or op.writes)
            ):
                op.previous_acquire = op.gate.closer
                op.epoch = self.offers.now if self.bounds.max_delay == 0 else 0.0
                self.blocked.append(op)
        unwinding.close_record(self)
        self.closing = True
        self._left = MAX_STEPS

    def end(self, failure: RunFailure | None) -> None:
        self.close(failure)
        self.over = True

    def let_go(self) -> None:
        """Undo the circles of references, so that a run which nobody needs costs the garbage collector nothing."""
        if all(each.ended for each in self.threads[1:]):
            for each in self.threads:
                if each.actor is not None:
                    each.actor.actor_inbox.let_go()
                vars(each).update(op=None, last=None, actor=None, thread=None, done=None)
            vars(self).update(steps=[], threads=[], members={}, states={}, registry=[], main=None, chooser=None)

    def wake_main(self) -> None:
        with suppress(RuntimeError):
            self.main.turn.release()

    def clear_up(self) -> None:
        """Unwind every thread but the main one, one at a time."""
        if not self._cleared:
            self._cleared = True
            self.holder = None
            unwinding.unwind_all(self.threads[1:])

    def unwind(self, me: ControlledThread) -> NoReturn:
        me.aborts += 1
        if me.aborts > unwinding.SWALLOWED:
            unwinding.reraise_on_next_line(self.abort if me is self.main else Abort)
        if me is not self.main:
            raise Abort
        here.controlled = here.member = None
        self.clear_up()
        here.controlled = here.member = self.holder = me
        self.progress += 1
        raise self.abort

    def _step_when_over(self, op: Op, timeout: float | None) -> Op:
        """The main thread may tidy up as it unwinds, so long as that needs no other thread."""
        me = op.controlled
        op.timed_out = op.gate is not None and not op.gate.test()
        me.count_after_the_end += 1
        tired = me.count_after_the_end > TIDYING_STEPS + 10 * len(self.threads)
        if me is not self.main or not me.aborts or (op.timed_out and timeout is None) or tired:
            self.unwind(me)
        return op
