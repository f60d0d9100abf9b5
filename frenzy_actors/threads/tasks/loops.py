"""What the event loops of one run have in common: the budget for hold-ups, the tasks, and the verdict on those."""

import asyncio
import sys
import warnings
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any
from zlib import crc32

from ...core.errors import printable
from ...core.failure import RunFailure
from ...core.stacks import site_of
from ..loop_model import LoopFacts, Loops
from ..model import ThreadState, crash_of
from ..steps import ControlledThread, Controller
from .task import Task, task_of
from .timeline import NANOSECONDS, Timeline

#: How often a coroutine is told to close, if it awaits again in a `finally`.
MOST_CLOSES = 10


class RunLoops(Loops):
    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        self.bounds = controller.bounds
        self.facts = LoopFacts()
        limit = self.bounds.max_hold * NANOSECONDS
        self.timeline = Timeline(limit if limit == float("inf") else round(limit))
        #: In nanoseconds: the hold-ups so far, and all since the last reading that was one or was an idle wait.
        self.held = 0
        self.late = 0
        #: The tasks that have not ended, oldest first, each with asyncio's own, which must last until `clear_up`.
        self.tasks: dict[Task, Any] = {}
        #: The loops that had nothing to do when the run first met them.
        self.fresh: list[Any] = []
        self._futures: list[weakref.ref[Any]] = []
        self._names: Counter[str] = Counter()
        self._kept: list[object] = []
        self._reader: ControlledThread | None = None
        self._hashes = {True: count(), False: count()}

    def unique(self, name: str) -> str:
        """A step's name says what it is for, and not how many came before, so it means the same with less delay."""
        self._names[name] += 1
        return f"{name} {self._names[name]}"

    def rule_out_a_proof(self, reason: str, *, even_if_idle: bool = False) -> None:
        if self.facts.unproved is None and (self.bounds.max_hold or even_if_idle):
            site = site_of(sys._getframe())
            self.facts.unproved = printable(reason.format(f" ({site})" if site else ""))

    def note_reading(self, me: ControlledThread) -> None:
        self.facts.has_time = True
        if self._reader not in (None, me):
            self.rule_out_a_proof("timers are set on more than one thread{}")
        self._reader = me

    def note_clock_read(self) -> None:
        self.facts.has_time = True
        self.rule_out_a_proof("it reads the clock itself{}, so any length of hold-up may matter")

    def note_concurrency(self) -> None:
        if not self.facts.is_concurrent:
            self.facts.is_concurrent = True
            self.controller.note_concurrency()

    def task_for(self, task: Any, me: ControlledThread) -> Task:
        known = task_of(task)
        if known is None or known.member.run is not self.controller:
            known = Task(task, me)
            if not known.is_chore and any(not each.is_chore for each in self.tasks):
                self.note_concurrency()
            if not task.done():
                self.tasks[known] = task
            self._futures.append(known.get)
        return known

    def add_future(self, future: Any) -> None:
        self._futures.append(weakref.ref(future))

    def next_hash(self, *, is_task: bool) -> int:
        """Sets iterate in the order of their hashes. Two seeds that differ in their last bit give opposite orders."""
        seed = self.controller.seed
        salt = crc32(b"%d %d" % (seed >> 1, is_task))
        number = next(self._hashes[is_task]) * (salt >> 8 | 1) + salt
        return ~number if seed & 1 else number

    def excuses(self, error: BaseException) -> bool:
        return self.facts.has_cancelled and isinstance(error, asyncio.CancelledError)

    def crash_of(self, member: ThreadState, error: BaseException, source: object, advice: str) -> RunFailure:
        crash = replace(crash_of(member, error), advice=[advice])
        if (task := task_of(source)) is None:
            return crash
        return replace(crash, actor=task.name, names={task.name: task.title})

    def unretrieved(self) -> Iterator[RunFailure]:
        """asyncio tells of these only when they are freed, and a traceback often holds its own task in a cycle."""
        for future in self._living_futures():
            handler = future.get_loop().get_exception_handler()
            is_handled = handler is not None and not str(getattr(handler, "__module__", "")).startswith("anyio.")
            if future._log_traceback and not is_handled and not isinstance(future._exception, asyncio.CancelledError):
                future._log_traceback = False
                yield self.crash_of(self.controller.main, future._exception, future, "Nobody retrieved this exception.")

    def before_unwinding(self) -> None:
        """A stream or a coroutine that a task has yet to finish with would warn as it was freed."""
        self._kept = self._kept or [list(frame.f_locals.values()) for task in self.tasks for frame in task.frames()]

    def clear_up(self, *, was_cut_short: bool) -> None:
        if was_cut_short:
            self._close_quietly()
        self.tasks.clear()

    def _close_quietly(self) -> None:
        """Or else Python would tell of each task, whenever it came to free that."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for future in list(self._living_futures()):
                future._log_traceback = False
                if task_of(future) is not None and not future.done():
                    future._log_destroy_pending = False
                    for _ in range(MOST_CLOSES):
                        with suppress(BaseException):
                            future.get_coro().close()
            for loop in self.fresh:
                loop._ready.clear()
                loop._scheduled.clear()
                for transport in list(getattr(loop, "_transports", {}).values()):
                    transport._closing = True
                    if (sock := vars(transport).get("_sock")) is not None:
                        sock.close()
                        transport._sock = None
            self._kept.clear()

    def _living_futures(self) -> Iterator[Any]:
        return (future for each in self._futures if (future := each()) is not None)
