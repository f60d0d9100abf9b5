"""A run's choices as departures from calm: which steps were held back until which others, and which went wrong or came
late. Unlike a list of choices, that still makes sense with parts taken out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..core.choice import Chooser, Fault, Step
from ..core.engine import Run

#: A step that waits for this is held back for as long as anything else can happen.
NEVER = "no step"


@dataclass(frozen=True)
class Departures:
    #: By each step's name: the step that it waits for, its fault, and its time.
    holds: Mapping[str, str] = field(default_factory=dict)
    faults: Mapping[str, Fault] = field(default_factory=dict)
    times: Mapping[str, float] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.holds) + len(self.faults) + len(self.times)


@dataclass(frozen=True)
class Shrunk:
    run: Run[Any]
    #: Each step that overtook another, with that other.
    overtakings: Sequence[tuple[Step, Step]]

    @property
    def departures(self) -> Departures:
        steps = self.run.steps
        return Departures(
            {slow.name: fast.name for fast, slow in self.overtakings},
            {step.name: step.fault for step in steps if step.fault is not None},
            {step.name: step.at for step in steps if step.at is not None},
        )


class Departing:
    """Calm, but for the departures."""

    def __init__(self, departures: Departures) -> None:
        self._departures = departures
        self._taken: set[str | None] = {None}

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        departures = self._departures
        taken = self._taken
        holds = departures.holds
        step = next((step for step in steps if holds.get(step.name) in taken), steps[0])
        taken.add(step.name)
        if (fault := departures.faults.get(step.name)) is not None and fault in step.faults:
            step.fault = fault
        if (at := min(departures.times.get(step.name, 0.0), step.latest)) > max(now, step.due):
            step.at = at
        return step


class Observed:
    """Notes which step was the last to overtake each other, and leaves off a run that grows too long.

    Calm is the oldest step first, or `in_turns` that of the thread which went last, so that each goes on until it
    waits.
    """

    def __init__(self, chooser: Chooser, most_steps: float, *, in_turns: bool) -> None:
        self.overtaken_by: dict[Step, Step] = {}
        self.passed_over = 0
        self._chooser = chooser
        self._steps_left = most_steps
        self._in_turns = in_turns
        #: For each thread, how many steps were left when it last took one.
        self._latest: dict[str, float] = {}

    @property
    def overtakings(self) -> list[tuple[Step, Step]]:
        return [(fast, slow) for slow, fast in self.overtaken_by.items()]

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        if self._in_turns:
            steps = sorted(steps, key=lambda step: (step.due > now, self._latest.get(step.actor, math.inf)))
        self._steps_left -= 1
        step = self._chooser.choose(steps, now) if self._steps_left >= 0 else None
        if step is not None and step is not steps[0]:
            slower = steps[: steps.index(step)]
            self.overtaken_by.update(dict.fromkeys(slower, step))
            self.passed_over += len(slower)
        if step is not None:
            self._latest[step.actor] = self._steps_left
        return step
