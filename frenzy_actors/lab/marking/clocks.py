"""Gives a student's actors the run's time, whichever clock they ask. On the wall, nothing in a search is ever late."""

import datetime
import sys
import time
from collections.abc import Callable
from typing import Any

from ...actors.actor import Actor, is_new
from ...core.stacks import frames_of, module_of
from ..solution import MODULE


def use_run_time() -> None:
    """For the rest of this process."""
    time.sleep = lambda seconds: None  # a sleep only makes things late, and the search tries every lateness
    for name in ("time", "monotonic", "perf_counter"):
        setattr(time, name, _clock(getattr(time, name), float))
        setattr(time, f"{name}_ns", _clock(getattr(time, f"{name}_ns"), lambda seconds: round(seconds * 1e9)))
    real = datetime.datetime

    class RunDatetime(datetime.datetime):
        @classmethod
        def now(cls, tz: datetime.tzinfo | None = None) -> Any:
            seconds = _run_time()
            return real.now(tz) if seconds is None else real(2000, 1, 1, tzinfo=tz) + datetime.timedelta(0, seconds)

    datetime.datetime = RunDatetime  # type: ignore[misc]


def _clock(real: Callable[[], float], convert: Callable[[float], float]) -> Callable[[], float]:
    return lambda: real() if (seconds := _run_time()) is None else convert(seconds)


def _run_time() -> float | None:
    """None unless the clock was asked by a handler of the student's, or by a function of theirs that one called."""
    for frame in frames_of(sys._getframe(2)):
        if module_of(frame) != MODULE:
            break
        if isinstance(actor := frame.f_locals.get("self"), Actor) and not is_new(actor):
            return actor.now
    return None
