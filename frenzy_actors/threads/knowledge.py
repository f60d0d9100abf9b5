"""What the runs of a program of threads have shown so far, and what a verdict must therefore say that it assumed."""

from collections.abc import Hashable, Sequence

from ..core.engine import Knowledge
from ..instrument.coverage import Coverage
from ..instrument.races.site import is_site
from ..instrument.rewrite.swapping import Swap
from .control.ending import LAST_TICKS
from .result import ThreadRun


class ThreadKnowledge(Knowledge):
    grows = True

    def __init__(self, swap: Swap | None) -> None:
        #: The code that is watched, if any is.
        self.swap = swap
        #: The resources that every run counts. See control/dependencies.py.
        self.learned: set[Hashable] = set()
        self._coverage = Coverage()
        self._cut_timers = False
        #: Whether every run has passed with one thread. None before the first.
        self._alone: bool | None = None
        self._bystanders: Sequence[str] = ()

    def add(self, run: ThreadRun) -> None:
        if run.findings is not None:
            self._coverage.add(run.findings)
        self._cut_timers |= run.cut_timers
        self._alone = self._alone is not False and len(run.threads) == 1 and run.law is None
        self._bystanders = run.bystanders or self._bystanders

    @property
    def has_racy_steps(self) -> bool:
        return self.swap is not None and any(map(is_site, self.switch_points))

    @property
    def incomplete_reason(self) -> str | None:
        return self._coverage.incomplete_reason()

    def assumptions(self) -> list[str]:
        if self.swap is not None and self._coverage.has_runs:
            said = self._coverage.assumptions(self.swap)
        else:
            said = [
                "Threads share data only through messages, futures, locks, events and queues, "
                "and each run starts afresh."
            ]
        if self._cut_timers:
            said.append(f"Timers fire at most {LAST_TICKS} times after the function has returned.")
        if self._bystanders:
            said.append(
                f"Nothing waits for a thread from before the run ({', '.join(self._bystanders[:3])}), "
                "since a virtual timeout expires before it answers."
            )
        if self._alone:
            said.append("This is the program that you meant, though it started no actor and no thread.")
        return said
