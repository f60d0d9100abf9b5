"""The public functions: run, record, replay or explore a `System`, or a function that uses plain pykka."""

import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from pathlib import Path

from .actors.system import System
from .core.options import check_whole
from .core.outcome import Outcome
from .search.search import search
from .search.states import MAX_STATES
from .search.verdict import Search
from .targets import BuiltIn, engine_for
from .trace.output import ensure_writable
from .trace.reader import Trace

_log = logging.getLogger("frenzy_actors")

FilePath = str | os.PathLike[str]
Function = Callable[[], object]


def run(system: System | Function, *, seed: int = 0, virtual: bool = False, trace: FilePath | None = None) -> Outcome:
    """Run a system with a thread for each actor, or in virtual time, and record it if asked to."""
    return engine_for(system).run(check_whole(seed, "seed"), virtual=virtual, trace=_writable(trace), notify=_log.error)


def replay(system: System | Function, trace: FilePath) -> Outcome:
    """Run a system again in a trace's order. Raises `ReplayDiffers` where it parts from the record."""
    return engine_for(system).replay(Trace(Path(trace), _log.warning))


def explore(
    system: System | Function | BuiltIn,
    *,
    runs: int = 1000,
    seed: int = 0,
    trace: FilePath | None = None,
    executor: Executor | None = None,
    strategy: str = "mixed",
    max_delay: float | None = None,
    order: str | None = None,
    lose: int = 0,
    duplicate: int = 0,
    max_steps: int | None = None,
    allow_crashes: bool = False,
    max_states: int = MAX_STATES,
    watch: bool | Sequence[str] = True,
) -> Search:
    """Play a system, a function that uses plain pykka or a built-in game in one order after another, until a run fails.

    A function's shared state is watched in your own code. `watch` may name packages to add, or be False.

    A failure is shrunk, and recorded in `trace`. An executor that uses other processes must be able
    to pickle the system, so its `actors` and `laws` cannot be lambdas.
    """
    runs, seed = check_whole(runs, "runs", least=0), check_whole(seed, "seed")
    max_states = check_whole(max_states, "max_states", least=1)
    engine = engine_for(system, strategy, order, max_delay, lose, duplicate, max_steps, allow_crashes, watch)
    return search(
        engine,
        strategy=strategy,
        runs=runs,
        seed=seed,
        trace=_writable(trace),
        executor=executor,
        max_states=max_states,
    )


def _writable(file: FilePath | None) -> Path | None:
    if file is not None:
        ensure_writable(Path(file))
    return None if file is None else Path(file)
