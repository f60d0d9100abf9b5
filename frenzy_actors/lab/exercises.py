"""The exercises by name, each with the bounds of its search. Each has a file in starters/ and one in worlds/."""

import math
from pathlib import Path

from ..core.choice import Bounds
from ..core.errors import BadInput, quoted
from ..trace.reader import Trace
from .exercise import Exercise, Solution

ANY_DELAY = Bounds(max_delay=math.inf)

EXERCISES = {
    "sandwich": ANY_DELAY,
    "start-order": ANY_DELAY,
    "lost-update": ANY_DELAY,
    "charged-twice": ANY_DELAY,
    # With any delay, a coordinator that repeats itself until it is answered would have orders without end.
    "two-phase-commit": Bounds(max_delay=0, lose=2),
    "ghost-move": ANY_DELAY,
    "late-spawn": ANY_DELAY,
    "double-spend": ANY_DELAY,
    "check-then-act": ANY_DELAY,
    "junction": ANY_DELAY,
}


def recorded_exercise(trace: Trace, file: str | None) -> Exercise:
    """The program of one of the lab's traces, with a student's file or else the starter."""
    if trace.header.game not in EXERCISES:
        raise BadInput(f"{trace.path}, line 1: the lab has no exercise named {quoted(trace.header.game)}")
    return Exercise(trace.header.game, None if file is None else Solution.read(Path(file))).as_recorded(trace)
