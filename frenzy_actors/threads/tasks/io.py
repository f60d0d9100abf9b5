"""With `sleeps_as_io`: the sleeps of one loop that stand for I/O. Each may end at any turn, or after another timer."""

import heapq
from typing import Any

from ..loop_steps import LoopOp
from ..steps import ControlledThread
from ..verbs import Verb
from .loops import RunLoops
from .timeline import NANOSECONDS, Moment
from .timers import Timers

OVERRUN = "overrun"


class PendingIo:
    def __init__(self, loops: RunLoops, loop: Any, timers: Timers) -> None:
        self._loops = loops
        self._loop = loop
        self._timers = timers
        #: Each one's handle, by the fault that ends it early.
        self._handles: dict[str, Any] = {}
        self._overruns = 0

    def add(self, handle: Any) -> None:
        self._handles[self._fault(handle)] = handle

    def offer_to_end(self, me: ControlledThread) -> None:
        while pending := [fault for fault, each in self._handles.items() if each._scheduled and not each._cancelled]:
            op = LoopOp(me, Verb.END_IO, self._loops.unique(pending[0]), None)
            op.faults = pending
            op.timers = {fault: self._timers.of(self._handles[fault]) for fault in pending}
            me.controller.offer(op)
            if op.fault not in pending:
                return
            handle = self._handles.pop(op.fault)
            self._loop.call_soon(handle._callback, *handle._args)
            handle.cancel()

    def overrun_of(self, handle: Any) -> Moment | None:
        """For a timer that is due: how late it might end instead, if it is I/O. That is after the next timer which is
        none, since its order with other I/O is varied by ending that early."""
        if not self._handles or self._handles.pop(self._fault(handle), None) is None:
            return None
        others = (
            each for each in self._loop._scheduled if not each._cancelled and self._fault(each) not in self._handles
        )
        due = min((each._when for each in others if self._loops.timeline.time_of(each._when)), default=None)
        self._overruns += 1
        later = None if due is None else due + self._overruns / NANOSECONDS  # no two at one instant
        return later if isinstance(later, Moment) else None

    def put_off(self, handle: Any, until: Moment) -> None:
        handle._when = until
        handle._scheduled = True
        heapq.heappush(self._loop._scheduled, handle)
        self.add(handle)

    def _fault(self, handle: Any) -> str:
        return f"end {self._timers.of(handle).name}"
