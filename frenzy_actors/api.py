"""The public functions: run, record, replay or explore a `System`, or a function that uses plain pykka."""

import logging
import os
import reprlib
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from .actors.engine import ActorEngine
from .actors.running import run_and_record
from .actors.schedulers.base import Crash
from .actors.schedulers.live import Live
from .actors.schedulers.replay import replay_watched
from .actors.schedulers.threads import ThreadScheduler
from .actors.schedulers.virtual import VirtualScheduler
from .actors.searchable import Searchable
from .actors.system import System, SystemProgram
from .core.choosers import Fifo
from .core.engine import Engine
from .core.errors import BadInput
from .core.options import actor_bounds, check_whole
from .core.outcome import Outcome
from .plain.control.replay import replay as replay_plain
from .plain.engine import PlainEngine, plain_bounds
from .plain.program import PlainProgram
from .plain.record.recorder import Recorder
from .search.search import search
from .search.verdict import Search
from .trace.output import ensure_writable, save_trace
from .trace.reader import Trace

_log = logging.getLogger("frenzy_actors")

FilePath = str | os.PathLike[str]
Function = Callable[[], object]


@dataclass(frozen=True)
class BuiltIn:
    """A program that comes with the package. The package's own `explore` makes one from a game's name."""

    make: Callable[[], Searchable]


def run(system: System | Function, *, seed: int = 0, virtual: bool = False, trace: FilePath | None = None) -> Outcome:
    """Run a system with a thread for each actor, or in virtual time, and record it if asked to."""
    seed, path = check_whole(seed, "seed"), None if trace is None else Path(trace)
    if callable(system):
        return _run_plain(PlainProgram(system), seed, virtual, path)
    program = _program(system)
    kind = VirtualScheduler if virtual else ThreadScheduler

    def drive(scheduler: Live) -> None:
        scheduler.on_crash = _log_crash
        scheduler.advance(program.seconds, lambda: scheduler.drained)

    return run_and_record(partial(kind, program, seed), drive, watched=kind.needs_watching, trace=path)[1]


def _run_plain(program: PlainProgram, seed: int, virtual: bool, trace: Path | None) -> Outcome:
    if not virtual:
        recorder = Recorder(program, seed, _log.error)
        outcome = recorder.record(trace)
        if recorder.interrupted:
            raise KeyboardInterrupt
        return outcome
    if trace is not None:
        ensure_writable(trace)
    engine = PlainEngine(program)
    played = engine.play(engine.cases(seed)[0], Fifo())
    if trace is not None:
        save_trace(trace, played.trace())
    return Outcome(played.summary)


def replay(system: System | Function, trace: FilePath) -> Outcome:
    """Run a system again in a trace's order. Raises `ReplayDiffers` where it parts from the record."""
    recorded = Trace(Path(trace), _log.warning)
    if callable(system):
        return replay_plain(PlainProgram(system), recorded)
    return replay_watched(_program(system).must_have_made(recorded), recorded)[1]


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
) -> Search:
    """Play a system, a function that uses plain pykka or a built-in game in one order after another, until a run fails.

    A failure is shrunk, and recorded in `trace`. An executor that uses other processes must be able
    to pickle the system, so its `actors` and `laws` cannot be lambdas.
    """
    runs, seed = check_whole(runs, "runs", least=0), check_whole(seed, "seed")
    engine: Engine[Any]
    if callable(system):
        bounds = plain_bounds(max_delay, order, lose, duplicate, max_steps, allow_crashes)
        engine = PlainEngine(PlainProgram(system), bounds)
    else:
        make = system.make if isinstance(system, BuiltIn) else partial(_program, system)
        engine = ActorEngine(make, actor_bounds(strategy, order, max_delay, lose, duplicate, max_steps))
    path = None if trace is None else Path(trace)
    if path is not None:
        ensure_writable(path)
    return search(engine, strategy=strategy, runs=runs, seed=seed, trace=path, executor=executor)


def _program(system: System) -> SystemProgram:
    if not isinstance(system, System):
        raise BadInput(f"{reprlib.repr(system)} is not a frenzy_actors.System, nor a function")
    return SystemProgram(system)


def _log_crash(crash: Crash) -> None:
    # A lone surrogate in the exception's text would break whatever handles the log, pytest-xdist for one.
    _log.error("%s crashed\n%s", crash.actor, crash.traceback.encode(errors="backslashreplace").decode())
