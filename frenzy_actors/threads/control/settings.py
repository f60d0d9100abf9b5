"""All that fixes a controlled run, apart from its program and its choices."""

from dataclasses import dataclass
from typing import NamedTuple

from ...core.choice import Bounds
from .ending import LAST_TICKS

#: For how long a run's event loops may be held up by default. asyncio itself calls a callback slow from there on.
MAX_HOLD = 0.1


class Case(NamedTuple):
    seed: int
    #: What `time.time` and `time.monotonic` read when the run begins.
    origins: tuple[float, float]
    #: As `Knowledge.switch_points`. None stands for whatever the engine knows when the run is played.
    switch_points: frozenset[str] | None = None
    #: The packages whose shared state is watched besides the user's own. None if nothing is.
    watch: tuple[str, ...] | None = None
    #: Whether a package is to be watched once a thread has entered it beside another, and not only once it has raced.
    is_thorough: bool = False
    #: False for a trace that has no steps of an asyncio loop, as one from real threads or from an early release.
    models_loops: bool = True


@dataclass(frozen=True)
class AsUsual:
    """For a program that may well start no thread and no second task. Until it does, the collector runs, no access is
    logged, and time is real for so many seconds of waiting."""

    real_seconds: float = 0.0
    #: Whether a run that passes leaves its plain threads parked. See survivors.py.
    spares: bool = False


@dataclass(frozen=True)
class Settings:
    case: Case
    bounds: Bounds
    keep_values: bool
    last_ticks: int = LAST_TICKS
    as_usual: AsUsual | None = None
