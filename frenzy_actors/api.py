"""Users' own actors: describe a system, then run, record, replay or explore it."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from .runtime.outcome import Outcome
from .runtime.scheduler import Crash
from .runtime.stepper import Stepper
from .runtime.threads import ThreadScheduler
from .search.search import Search, search
from .search.searchable import Searchable
from .search.system import System, SystemProgram
from .trace.output import ensure_writable
from .trace.reader import Trace
from .trace.replay import Replay
from .trace.writer import TraceWriter

_log = logging.getLogger("frenzy_actors")

FilePath = str | os.PathLike[str]


def run(system: System, *, seed: int = 0, virtual: bool = False, trace: FilePath | None = None) -> Outcome:
    """Run a system with a thread for each actor, or in virtual time, and record it if asked to."""
    game = SystemProgram(system)
    scheduler = Stepper(game, seed) if virtual else ThreadScheduler(game, seed)
    scheduler.on_crash = _log_crash
    writer = None if trace is None else TraceWriter(Path(trace), scheduler, _log.warning)
    try:
        scheduler.advance(system.seconds, lambda: scheduler.drained)
    finally:
        outcome = scheduler.finish()
        if writer is not None:
            writer.close(outcome)
    return outcome


def replay(system: System, trace: FilePath) -> Outcome:
    """Run a system again in a trace's order. Raises `ReplayDiffers` where it parts from the record."""
    recorded = Trace(Path(trace), _log.warning)
    return Replay(SystemProgram(system).must_have_made(recorded), recorded).run()


def explore(
    system: System | Callable[[], Searchable],
    *,
    runs: int = 1000,
    seed: int = 0,
    trace: FilePath | None = None,
    executor: Executor | None = None,
) -> Search:
    """Play a system, or the built-in game of that name, on hostile schedules until a law breaks.

    A failure is shrunk, and recorded in `trace`. An executor that uses other processes must be able
    to pickle the system, so its `actors` and `laws` cannot be lambdas.
    """
    make_game = partial(SystemProgram, system) if isinstance(system, System) else system
    make_game()  # so that a wrong name fails here, and not in a worker
    path = None if trace is None else Path(trace)
    if path is not None:
        ensure_writable(path)
    return search(make_game, runs, seed, path, executor, notify=_log.warning)


def _log_crash(crash: Crash) -> None:
    _log.error("%s crashed\n%s", crash.actor, crash.traceback)
