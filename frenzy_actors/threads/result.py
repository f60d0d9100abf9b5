"""A controlled run that has ended: what was played, what came of it, and its trace."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..core.choice import Bounds
from ..core.engine import Run
from ..core.failure import RunFailure
from ..core.story import Story
from ..core.text.masking import Mask
from ..instrument.races.findings import Findings
from ..instrument.races.lasting import Change
from ..trace.format import PLAIN, encode_end, encode_header
from ..trace.steps import story_lines
from .control.settings import Case
from .control.survivors import Survivors
from .loop_model import LoopFacts
from .loop_steps import mishaps_of
from .records import Lines, MessageRecord
from .steps import Op
from .story.narrator import ThreadNarrator


@dataclass(frozen=True, kw_only=True, eq=False)
class ThreadRun(Run[Case]):
    #: The program's.
    name: str
    bounds: Bounds
    steps: Sequence[Op]
    records: Sequence[MessageRecord]
    #: The names of its threads, oldest first.
    threads: Sequence[str]
    #: The virtual time at its verdict.
    seconds: float
    #: The crashes that the bounds allowed.
    crashes: Sequence[RunFailure]
    #: Whether the chooser would not go on, and whether timers were left pending.
    unfinished: bool
    cut_timers: bool
    has_timers: bool
    #: What its asyncio loops did, if it had any.
    loops: LoopFacts | None
    #: How many of its threads read the clock.
    clock_readers: int
    drew_at_random: bool
    #: Whether it started a process, waited for something outside itself, or shared work with a thread from outside.
    has_children: bool
    met_the_world: bool
    has_outsider: bool
    #: The threads from before the run, if it failed after a timeout, for which one of them may be to blame.
    bystanders: Sequence[str]
    #: Whether any of its threads had to be unwound, and those that were spared.
    was_unwound: bool
    survivors: Survivors
    findings: Findings | None
    #: What it did to state that outlasts a run, and that has been put back.
    undone: Sequence[Change]
    mask: Mask
    #: More for its trace's options, from its program.
    notes: Mapping[str, object] = field(default_factory=dict)
    #: Frees what its steps refer to, once nobody needs this.
    let_go: Callable[[], None] | None = None

    def __del__(self) -> None:
        if self.let_go is not None:
            self.let_go()

    @property
    def reads_clock(self) -> bool:
        return self.clock_readers > 0

    @property
    def is_concurrent(self) -> bool:
        return len(self.threads) > 1 or (self.loops is not None and self.loops.is_concurrent)

    @cached_property
    def _encoded(self) -> tuple[bytes, Lines]:
        lines = Lines()
        return lines.encode(self.records, self.seconds), lines

    @property
    def summary(self) -> dict[str, Any]:
        lines = self._encoded[1]
        return lines.summary(
            self.name, self.case.seed, self.seconds, self.failure, self.mask, settled=not self.unfinished
        )

    def story(self, told: Story | None = None) -> list[str]:
        lines = story_lines(told or ThreadNarrator.afterward(self.steps, self.mask).story())
        if self.failure is not None:
            lines.append("\n".join(self.failure.lines()))
        return lines

    def trace(self) -> bytes:
        bounds = self.bounds
        numbers: dict[str, int] = {}
        options: dict[str, object] = {
            "clocks": self.case.origins,
            "max_delay": None if bounds.max_delay == math.inf else bounds.max_delay,
            "max_steps": bounds.max_steps,
            "allow_crashes": bounds.allow_crashes,
            "schedule": [numbers.setdefault(step.actor, len(numbers)) for step in self.steps],
            "threads": list(numbers),
            "masked": self.mask.is_on,
        }
        if self.case.switch_points:
            options["hot"] = sorted(self.case.switch_points)
        if bounds.expected_crashes:
            options["expected_crashes"] = bounds.expected_crashes
        if self.case.watch is not None:
            options["watch"] = list(self.case.watch)
        if self.loops is not None:
            options["loops"] = {
                "max_hold": None if bounds.max_hold == math.inf else bounds.max_hold,
                "cancel": bounds.cancel,
                "sleeps_as_io": bounds.sleeps_as_io,
                "mishaps": mishaps_of(self.steps),
            }
        header = encode_header({"game": self.name, "mode": PLAIN, "options": options | {**self.notes}}, self.case.seed)
        return header + self._encoded[0] + encode_end(self.summary)
