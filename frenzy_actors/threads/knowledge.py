"""What the runs of a program of threads have shown so far, and what a verdict must therefore say that it assumed."""

import math
from collections.abc import Hashable, Iterator, Sequence

from ..core.choice import Bounds
from ..core.engine import Knowledge
from ..core.errors import quoted
from ..instrument.coverage import Coverage
from ..instrument.races.site import WATCH, is_site
from ..instrument.rewrite.swapping import Swap
from .afresh import Afresh
from .control.ending import LAST_TICKS
from .result import ThreadRun


class ThreadKnowledge(Knowledge):
    grows = True

    def __init__(self, swap: Swap | None, cancel: str | None) -> None:
        #: The code that is watched, if any is.
        self.swap = swap
        #: The resources that every run counts. See control/dependencies.py.
        self.learned: set[Hashable] = set()
        self.afresh = Afresh()
        self._coverage = Coverage()
        self._cut_timers = self._has_timers = self._compares_clocks = False
        self._draws = self._sees_lifetimes = self._crashed = False
        #: Whether every run has passed with one thread. None before the first.
        self._alone: bool | None = None
        self._bystanders: Sequence[str] = ()
        #: Whether any run had an asyncio loop, and had two tasks in sets.
        self.has_loop = self.orders_tasks = False
        self._loop_has_time = self._has_foreign_loop = self._has_own_factory = self._has_untried_orders = False
        #: The pattern for a task to cancel, until a task has matched it.
        self._unmatched = cancel

    def add(self, run: ThreadRun) -> None:
        if run.findings is not None:
            self._coverage.add(run.findings)
            self._sees_lifetimes |= run.findings.sees_lifetimes
        self.afresh.add(run)
        self._has_timers |= run.has_timers and len(run.threads) > 1
        self._compares_clocks |= run.clock_readers > 1
        self._draws |= run.drew_at_random
        self._crashed |= bool(run.crashes)
        self._cut_timers |= run.cut_timers
        self._alone = self._alone is not False and not run.is_concurrent and run.law is None
        if (loops := run.loops) is not None:
            self.has_loop = True
            self.orders_tasks |= len(loops.in_sets) > 1
            self._has_untried_orders |= len(loops.in_sets) > 2
            self._loop_has_time |= loops.has_time
            self._has_foreign_loop |= loops.foreign is not None
            self._has_own_factory |= loops.has_own_factory
            self._unmatched = None if loops.has_match else self._unmatched
        self._bystanders = run.bystanders or self._bystanders

    @property
    def has_racy_steps(self) -> bool:
        return self.swap is not None and any(map(is_site, self.switch_points))

    @property
    def incomplete_reason(self) -> str | None:
        if self.afresh.has_left_state:
            return "threads change state that outlasts a run, and the program does not work if that is put back"
        if self._unmatched is not None:
            return f"no task has a name that matches {quoted(self._unmatched)}, so none was cancelled"
        if self._has_own_factory:
            return "its tasks come from a factory of its own, so a set of them is in an order that nobody chose"
        if self._has_untried_orders:
            return "three or more tasks are in sets, of whose orders only one and its opposite were tried"
        return self._coverage.incomplete_reason()

    @property
    def watched(self) -> tuple[str, ...]:
        asked = {each.removeprefix(WATCH) for each in self.switch_points if each.startswith(WATCH)}
        return () if self.swap is None else tuple(sorted({*self.swap.packages, *asked}))

    def assumptions(self, bounds: Bounds) -> list[str]:
        """The bounds that mattered to this program. Each fits "This assumes that ..."."""
        said = []
        if self.swap is None:
            said.append("threads share data only through messages, futures, locks, events and queues")
        if self._has_timers and bounds.max_delay == 0:
            said.append("no timeout or sleep ends while a thread is ready to run (--max-delay lifts that)")
        elif self._has_timers and bounds.max_delay < math.inf:
            said.append(f"no thread is held up for more than {bounds.max_delay:g} s")
        said += self._about_tasks(bounds)
        if self._compares_clocks:
            said.append("threads do not compare readings of the clock that they took at one instant")
        if self._draws:
            said.append("`random` draws what it did with this seed")
        if self._sees_lifetimes:
            said.append("no cycle of objects, and no actor, is collected during a run")
        if self._crashed:
            said.append("the crash of a thread or an actor is no failure")
        if self._cut_timers:
            said.append(f"timers fire at most {LAST_TICKS} times after the function has returned")
        if self._bystanders:
            said.append(f"nothing waits for a thread from before the run ({', '.join(self._bystanders[:3])})")
        if self._alone:
            said.append("this is the program that you meant, though it started no actor and no thread")
        return said

    def _about_tasks(self, bounds: Bounds) -> Iterator[str]:
        if self._has_foreign_loop:
            yield "an event loop that is not asyncio's own, or has a clock of its own, is never held up"
        elif self._loop_has_time and bounds.max_hold == 0:
            yield "the event loop is never held up"
        elif self._loop_has_time and bounds.max_hold < math.inf:
            yield f"the event loop is held up for at most {bounds.max_hold:g} s in all (--max-delay changes that)"
        if self._unmatched is not None:
            yield f"no task is cancelled, since none was seen with a name that matches {quoted(self._unmatched)}"
        elif bounds.cancel is not None:
            yield f"one task whose name matches {quoted(bounds.cancel)} may be cancelled"
        if bounds.sleeps_as_io:
            yield "sleeps and mocks stand for I/O and may end at any time, as they cannot on a real loop"
