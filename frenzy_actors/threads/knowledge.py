"""What the runs of a program of threads have shown so far, and what a verdict must therefore say that it assumed."""

import math
from collections.abc import Hashable, Sequence

from ..core.choice import Bounds
from ..core.engine import Knowledge
from ..instrument.coverage import Coverage
from ..instrument.races.site import WATCH, is_site
from ..instrument.rewrite.swapping import Swap
from .afresh import Afresh
from .control.ending import LAST_TICKS
from .result import ThreadRun


class ThreadKnowledge(Knowledge):
    grows = True

    def __init__(self, swap: Swap | None) -> None:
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
        self._alone = self._alone is not False and len(run.threads) == 1 and run.law is None
        self._bystanders = run.bystanders or self._bystanders

    @property
    def has_racy_steps(self) -> bool:
        return self.swap is not None and any(map(is_site, self.switch_points))

    @property
    def incomplete_reason(self) -> str | None:
        if self.afresh.has_left_state:
            return "threads change state that outlasts a run, and the program does not work if that is put back"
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
