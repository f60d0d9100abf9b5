"""One run under the baton, from its surroundings to its trace."""

import gc
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from ..runtime.tuning import one_core
from ..search.subject import Run
from . import patches, real
from .baton import Baton
from .letters import Lines, end_line, header_line
from .program import PlainProgram, seeded
from .running import here, summarize
from .story import tell

#: A stuck run of more steps is handed over as it is, since playing it again and again would take a minute.
LONGEST_SHRUNK = 20_000
#: The garbage collector and `random` are the whole process's, so runs take turns.
_one_at_a_time = real.Lock()


class Case(NamedTuple):
    seed: int
    #: What `time.time` and `time.monotonic` read when the run begins.
    origins: tuple[float, float]


@contextmanager
def _alone() -> Iterator[None]:
    """The collector is off, since it would run `__del__` at other points in another run."""
    outer: Baton | None = here.strand and here.strand.baton  # a test that is being searched may search too
    with outer.aside() if outer else _one_at_a_time:
        collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if collecting:
                gc.enable()


def play(program: PlainProgram, case: Case, baton: Baton) -> "PlainRun":
    baton.origins = case.origins
    modules = len(sys.modules)
    with _alone(), patches.controlling(), program.surroundings(), seeded(case.seed), one_core():
        patches.watchdog.conduct(baton, program)
    if baton.error is not None:
        raise baton.error
    # An import does things that the next run will not do again, and so shifts the names of what is made after it.
    baton.stale |= len(sys.modules) > modules
    return PlainRun(program.name, case, baton)


class PlainRun(Run[Case]):
    def __init__(self, name: str, case: Case, baton: Baton) -> None:
        self.name, self.case, self.baton = name, case, baton
        self.steps, self.blocked, self.stale = baton.steps, baton.blocked, baton.stale
        if baton.cut_timers:
            self.gap = f"timers were still pending after {baton.last_ticks} had fired since the function returned"
        self.deliveries = len(baton.letters)
        self.law = baton.trouble.law if baton.trouble else None
        self.signature = baton.trouble and baton.trouble.signature
        self.repeatable = self.law != "uncontrolled" and (self.law != "stuck" or len(self.steps) <= LONGEST_SHRUNK)

    def __del__(self) -> None:
        if self.law is None and self.baton.is_sampling:  # whoever keeps a step of any other run may look behind it
            self.baton.let_go()

    @cached_property
    def _encoded(self) -> tuple[bytes, Lines]:
        lines = Lines()
        return lines.encode(self.baton.letters, self.baton.seconds), lines

    @property
    def summary(self) -> dict[str, Any]:
        baton = self.baton
        return summarize(self.name, baton, self._encoded[1], baton.seconds, settled=not baton.unfinished)

    def story(self) -> list[str]:
        _ = self._encoded  # which numbers the letters
        trouble = self.baton.trouble
        return [*tell(self.baton.steps), *(["\n".join(trouble.lines())] if trouble else ())]

    def trace(self) -> bytes:
        bounds, threads = self.baton.bounds, dict[str, int]()
        options = {
            "clocks": self.case.origins,
            "max_delay": None if bounds.max_delay == math.inf else bounds.max_delay,
            "max_steps": bounds.max_steps,
            "allow_crashes": bounds.allow_crashes,
            "schedule": [threads.setdefault(step.actor, len(threads)) for step in self.steps],
            "threads": list(threads),
        }
        return header_line(self.name, self.case.seed, options) + self._encoded[0] + end_line(self.summary)
