"""One event loop in a controlled run. asyncio's own code still runs each turn, and calls this at three points.

1. It polls. If it has nothing to do, that is a wait for its first timer, for a socket or for another thread.
2. It reads the clock, to see which timers are due. That is a step which may be held up, as is the setting of a timer.
3. It runs each callback that is ready, in order. Each is a step, before which a task may be cancelled.

The ready queue is one resource, which the loop and `call_soon_threadsafe` both write.
"""

import asyncio
from collections.abc import Callable
from fnmatch import fnmatchcase
from selectors import BaseSelector
from typing import Any

from ...core.current import unwatched
from ...core.stacks import mark
from ...core.text.describe import describe_error
from ...instrument.sites import targets
from ..control.os_waits import SYSTEM
from ..loop_model import Loop
from ..loop_steps import LoopOp
from ..model import LONGEST_ERROR
from ..steps import ControlledThread, Gate, Keys
from ..verbs import Verb
from . import callbacks
from .io import OVERRUN, PendingIo
from .loops import RunLoops
from .task import Task
from .timeline import NANOSECONDS
from .timers import Timers

#: The attribute of a loop that is set when another thread wakes it.
WOKEN = "_frenzy_woken"
#: A loop that is never idle takes time too: so much for so many turns, which is about what a fast machine needs.
BUSY_TURNS, BUSY_SECONDS = 100, 0.001
#: It may be polling, so each such stretch is longer than the last. Before a timeout, that begins only after so many.
PATIENT_STRETCHES = 500
#: Of the program's own readings of the clock in one callback, so many may be held up.
MOST_CLOCK_READS = 10

Select = Callable[[float | None], Any]


class ControlledLoop(Loop):
    def __init__(self, loops: RunLoops, loop: Any, me: ControlledThread) -> None:
        self.loops = loops
        self.task: Task | None = None
        self._loop = loop
        self._controller = loops.controller
        self._timers = Timers(loops, loop)
        self._io = PendingIo(loops, loop, self._timers)
        self._key = ("ready queue", me.next_key())
        #: The thread that runs it, or ran it last, and what that waits at while it polls.
        self._runner = me
        self._gate: Gate | None = None
        #: What the turn in progress has come to: whether it has polled, and whether it then waited for a timer.
        self._has_polled = self._has_waited = False
        self._busy_turns = self._clock_reads = 0
        #: The name of the latest callback, for which the steps that follow are named.
        self._doing = "loop"
        if not loop._ready and not loop._scheduled:
            loops.fresh.append(loop)

    def tasks(self) -> list[Task]:
        return [each for each, task in self.loops.tasks.items() if task.get_loop() is self._loop and not task.done()]

    def is_for(self, loop: object) -> bool:
        return loop is self._loop

    def turn(self, me: ControlledThread, run_once: Callable[[Any], None]) -> None:
        selector = self._loop._selector
        select = selector.select
        outer = me.loop
        me.loop = self
        self._runner = me
        selector.select = lambda timeout: self._poll(me, select)
        try:
            run_once(self._loop)
        finally:
            del selector.select
            me.loop = outer

    def _poll(self, me: ControlledThread, select: Select) -> Any:
        loop = self._loop
        timers = self._timers
        self._controller.touch(me, reads=self._ready_queue())
        setattr(loop, WOKEN, False)
        gate = self._gate = Gate(self._key, lambda: getattr(loop, WOKEN))
        self._io.offer_to_end(me)
        first = timers.first()
        is_idle = not (loop._ready or loop._stopping)
        if not is_idle:
            self._pass_a_busy_turn(me, first)
        elif first is not None and self._controller.has_rivals(me):
            timers.read_before_a_wait(self._op(me, Verb.TURN, "wait after"))
        timeout = 0 if not is_idle else None if first is None else timers.seconds_until(first)
        began = timers.now()
        me.is_polling = True
        try:
            events = self._wait(me, select, timeout, is_idle=is_idle)
        finally:
            me.is_polling = False
            self._gate = None
        self._has_polled = True
        self._has_waited = is_idle and not events and not gate.open
        if self._has_waited:
            self.loops.late += timers.now() - began
        if is_idle or events:
            self._busy_turns = 0
        return events

    def _wait(self, me: ControlledThread, select: Select, timeout: float | None, *, is_idle: bool) -> Any:
        selector = self._loop._selector
        has_only_its_own_pipe = isinstance(selector, BaseSelector) and len(selector.get_map()) == 1
        if has_only_its_own_pipe and not getattr(self._loop, "_signal_handlers", None):
            if is_idle:
                self._controller.step(me, Verb.IDLE, None, (), (), self._gate, timeout)
            return []
        events = select(timeout)
        if is_idle and timeout == 0 and not events:
            events = select(0)  # as many steps as a wait has, so that a hold-up which changes nothing changes none
        return events

    def _pass_a_busy_turn(self, me: ControlledThread, first: Any) -> None:
        self._busy_turns += 1
        stretch, rest = divmod(self._busy_turns, BUSY_TURNS)
        has_threads = len(self._controller.members) > 1
        if rest or (first is None and not has_threads):
            return
        if first is not None and self._timers.of(first).kind == "timeout":
            stretch = max(1, stretch - PATIENT_STRETCHES)
        seconds = BUSY_SECONDS * stretch
        left = None if first is None else self._timers.seconds_until(first)
        if has_threads or (left is not None and left <= seconds + 2 * self.loops.bounds.max_hold):
            self.loops.rule_out_a_proof("its tasks keep the loop busy, and may be polling", even_if_idle=True)
        self._controller.step(me, Verb.SLEEP, None, (), (), Gate("never", bool), seconds)

    def read_in_a_turn(self, me: ControlledThread) -> float:
        """The loop also reads the clock for its timeout, which `_poll` works out itself, and to find slow callbacks."""
        if not self._has_polled:
            return self._timers.clock() - self.loops.held / NANOSECONDS
        self._has_polled = False
        op = self._op(me, Verb.TURN, "turn after")
        op.writes = self._ready_queue()
        return self._timers.read_what_is_due(op, has_waited=self._has_waited)

    def read_for_a_timer(self, me: ControlledThread, deadline: float | None = None) -> float:
        return self._timers.read_to_set(self._op(me, Verb.TIMER, "timer of"), deadline)

    def before_clock_read(self) -> None:
        self._clock_reads += 1
        if self._clock_reads <= MOST_CLOCK_READS:
            self._timers.offer(self._op(self._runner, Verb.CLOCK, "clock of"))

    def _op(self, me: ControlledThread, verb: Verb, purpose: str) -> LoopOp:
        op = LoopOp(me, verb, self.loops.unique(f"{purpose} {self._doing}"), self.task if me is self._runner else None)
        if verb in (Verb.TIMER, Verb.CLOCK):
            op.place = callbacks.place_in_callback()
        return op

    def timer_set(self, me: ControlledThread, handle: Any, *, is_io: bool) -> None:
        self._timers.add(handle, self._doing, self.task if me is self._runner else None)
        if is_io:
            self._io.add(handle)

    def before_call_soon(self, me: ControlledThread, callback: object) -> None:
        resumed = callbacks.task_resumed_by(callback)
        task = None if resumed is None else self.loops.task_for(resumed, me)
        if me is not self._runner and self._loop.is_running():
            reason = "it uses a running loop from another thread{}, and not through call_soon_threadsafe"
            self.loops.rule_out_a_proof(reason, even_if_idle=True)
        if writes := self._ready_queue():
            self._controller.step(me, Verb.SCHEDULE, task or callbacks.name_of(callback), (), writes)

    def before_close(self, me: ControlledThread) -> None:
        if writes := self._ready_queue():
            self._controller.step(me, Verb.CLOSE, "its loop", (), writes)

    def call_from_a_thread(self, me: ControlledThread, call: Callable[[], Any]) -> Any:
        """The callback is queued and the loop woken in one step. To part them would add no order that can be seen."""
        self._controller.step(me, Verb.HAND_OVER, None, (), (self._key, SYSTEM)).place = mark()
        handle = unwatched(call)
        setattr(self._loop, WOKEN, True)
        if self._gate is not None and not self._gate.open:
            self._controller.changed(me, self._gate)
        return handle

    def _ready_queue(self) -> Keys:
        return (self._key,) if len(self._controller.threads) > 1 else ()

    def run_callback(self, me: ControlledThread, handle: Any, run: Callable[[Any], None]) -> None:
        resumed = callbacks.task_resumed_by(handle._callback)
        task = None if resumed is None else self.loops.task_for(resumed, me)
        timer = self._timers.of(handle) if isinstance(handle, asyncio.TimerHandle) else None
        self._doing = task.name if task else timer.name if timer else callbacks.name_of(handle._callback)
        if self.loops.bounds.cancel is not None:
            self._offer_to_cancel(me, self.loops.bounds.cancel)
        op = LoopOp(me, Verb.CALLBACK if task is None else Verb.RESUME, self.loops.unique(self._doing), task)
        if task is None:
            op.what = callbacks.name_of(handle._callback)
            op.is_programs = not callbacks.is_asyncios(handle._callback)
            op.timer = timer
        if (later := self._io.overrun_of(handle)) is not None:
            op.faults = (OVERRUN,)
        self._controller.offer(op)
        if later is not None and op.fault:
            self._io.put_off(handle, later)
        else:
            self.call_callback(me, handle, task, run)
        if task is not None and resumed.done():
            self.loops.tasks.pop(task, None)
            op.ending = _ending_of(resumed, me)
            op.has_raised = resumed._exception is not None

    def call_callback(self, me: ControlledThread, handle: Any, task: Task | None, run: Callable[[Any], None]) -> None:
        self._clock_reads = 0
        aborts = me.aborts
        if me.log is not None and not me.is_unrivalled:  # watched code has no call for what the loop calls
            if task is None:
                handle._callback = targets.as_target(handle._callback)
            else:
                targets.enter_frames(task.frames())
        self.task = task
        try:
            run(handle)
        finally:
            self.task = None
        if task is not None:
            task.has_started = True
        if me.aborts > aborts:  # asyncio has taken that for the callback's own exception
            self._controller.unwind(me)

    def _offer_to_cancel(self, me: ControlledThread, pattern: str) -> None:
        facts = self.loops.facts
        tasks = [] if facts.has_cancelled else self.tasks()
        matching = (each for each in tasks if (name := each.given_name) and fnmatchcase(name, pattern))
        victims = {f"cancel {each.name}": each for each in matching}
        if not victims:
            return
        facts.has_match = True
        self.loops.note_concurrency()
        op = self._op(me, Verb.CANCEL, "cancel before")
        op.faults = list(victims)
        op.victims = victims
        self._controller.offer(op)
        if op.fault in victims:
            facts.has_cancelled = True
            self.loops.tasks[victims[op.fault]].cancel()


def _ending_of(task: Any, me: ControlledThread) -> str:
    if task._exception is not None:
        return f"raises {describe_error(task._exception, me.run.mask, LONGEST_ERROR).splitlines()[0]}"
    return "ends as cancelled" if task.cancelled() else "ends"
