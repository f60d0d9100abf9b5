"""One controlled run, from its surroundings to its trace."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from ..core.engine import Run
from ..core.story import Story
from ..core.tuning import no_collections
from ..instrument.races.findings import Findings
from ..instrument.races.log import Log
from ..instrument.rewrite.swapping import Swap, is_in_place
from ..trace.format import PLAIN, encode_end, encode_header
from ..trace.steps import story_lines
from . import real
from .control.controller import ThreadController
from .control.ending import LAST_TICKS
from .control.pinning import pinned
from .control.watchdog import run_watched
from .model import current, in_progress, summarize
from .patches import install
from .program import ThreadProgram, seeded
from .records import Lines
from .story.narrator import ThreadNarrator

#: A stuck run of more steps is handed over as it is, since playing it again and again would take a minute.
LONGEST_SHRUNK = 20_000
#: The garbage collector and `random` are the whole process's, so runs take turns.
_one_at_a_time = real.Lock()


class Case(NamedTuple):
    seed: int
    #: What `time.time` and `time.monotonic` read when the run begins.
    origins: tuple[float, float]
    #: As `Engine.hot`. None stands for whatever the engine has when the run is played.
    hot: frozenset[str] | None = None
    #: The packages whose shared state is watched besides the user's own. None if nothing is.
    watch: tuple[str, ...] | None = None


@contextmanager
def _alone() -> Iterator[None]:
    """The collector is off, since it would run `__del__` at other points in another run."""
    outer = current.controlled  # a test that is being searched may search too
    with outer.controller.aside() if outer else _one_at_a_time, no_collections():
        yield


def play(program: ThreadProgram, case: Case, controller: ThreadController) -> "ThreadRun":
    if case.watch is not None and not is_in_place(case.watch):
        with Swap(case.watch).in_place():
            return play(program, case, controller)
    controller.origins, controller.hot = case.origins, case.hot or frozenset()
    modules = len(sys.modules)
    with (
        _alone(),
        install.for_control(program.function),
        program.surroundings(),
        seeded(case.seed),
        pinned() as unpin,
        in_progress(controller),
    ):
        controller.world.unpin_thread = unpin
        log = controller.log = None if case.watch is None else Log(controller, controller.hot)
        try:
            run_watched(controller, program)
            findings = None if log is None else Findings(log)
        finally:
            controller.log = None
            if log is not None:
                log.close()
    if controller.error is not None:
        raise controller.error
    # An import does things that the next run will not do again, and so shifts the names of what is made after it.
    controller.dependencies.needs_restart |= len(sys.modules) > modules
    return ThreadRun(program.name, case, controller, findings)


class ThreadRun(Run[Case]):
    def __init__(self, name: str, case: Case, controller: ThreadController, findings: Findings | None) -> None:
        self.name, self.case, self.controller, self.findings = name, case, controller, findings
        if findings is not None:
            self.races, self.incomplete_reason = frozenset(findings.races), findings.incomplete_reason
        dependencies, ending = controller.dependencies, controller.ending
        self.steps, self.blocked, self.needs_restart = (
            controller.steps,
            dependencies.blocked,
            dependencies.needs_restart,
        )
        self.discovered = frozenset(controller.discovered)
        self.needs_restart |= bool(self.discovered)
        if controller.world.visitor is not None:
            self.incomplete_reason = (
                f"{controller.world.visitor} waited for the outside world, whose timing nobody chose"
            )
        if ending.cut_timers:
            self.incomplete_reason = (
                f"timers were still pending after {LAST_TICKS} had fired since the function returned"
            )
        self.deliveries, self.failure = len(controller.records), controller.failure
        if self.failure is not None:
            self.law, self.signature = self.failure.law, self.failure.signature
        self.repeatable = self.law != "uncontrolled" and (self.law != "stuck" or len(self.steps) <= LONGEST_SHRUNK)

    def __del__(self) -> None:
        if self.law is None and self.controller.is_sampling:  # whoever keeps a step of any other run may look behind it
            self.controller.let_go()

    @cached_property
    def _encoded(self) -> tuple[bytes, Lines]:
        lines = Lines()
        return lines.encode(self.controller.records, self.controller.seconds), lines

    @property
    def summary(self) -> dict[str, Any]:
        controller = self.controller
        return summarize(self.name, controller, self._encoded[1], settled=not controller.ending.unfinished)

    def story(self, told: Story | None = None) -> list[str]:
        told, failure = (
            told or ThreadNarrator.afterward(self.controller.steps, self.controller.mask).story(),
            self.controller.failure,
        )
        return [*story_lines(told), *(["\n".join(failure.lines())] if failure else ())]

    def trace(self) -> bytes:
        bounds, threads = self.controller.bounds, dict[str, int]()
        options: dict[str, object] = {
            "clocks": self.case.origins,
            "max_delay": None if bounds.max_delay == math.inf else bounds.max_delay,
            "max_steps": bounds.max_steps,
            "allow_crashes": bounds.allow_crashes,
            "schedule": [threads.setdefault(step.actor, len(threads)) for step in self.steps],
            "threads": list(threads),
            "masked": self.controller.mask.is_on,
        }
        if self.case.hot:
            options["hot"] = sorted(self.case.hot)
        if bounds.expected_crashes:
            options["expected_crashes"] = bounds.expected_crashes
        if self.case.watch is not None:
            options["watch"] = list(self.case.watch)
        header = encode_header({"game": self.name, "mode": PLAIN, "options": options}, self.case.seed)
        return header + self._encoded[0] + encode_end(self.summary)
