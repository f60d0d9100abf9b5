"""The public functions: run, record, replay or explore a `System`, or a function that uses plain pykka.

This is where a target gets its engine. Each engine, and the games, are loaded only once a target needs them.
"""

import logging
import math
import os
import reprlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .core.engine import Engine
from .core.errors import BadInput
from .core.options import MAX_STATES, Options, check_whole
from .core.outcome import Outcome
from .core.process.tuning import no_collections
from .search.search import search
from .search.verdict import Search
from .trace.format import PLAIN
from .trace.output import ensure_writable
from .trace.reader import Trace

if TYPE_CHECKING:
    from .actors.system import System
    from .checker.verdict import ThreadSafety
    from .contest.ranking import Standing

_log = logging.getLogger("frenzy_actors")

FilePath = str | os.PathLike[str]
Function = Callable[[], object]


def run(
    system: "System | Function",
    *,
    seed: int = 0,
    virtual: bool = False,
    trace: FilePath | None = None,
    keep_values: bool = False,
) -> Outcome:
    """Run a system with a thread for each actor, or in virtual time, and record it if asked to."""
    options = Options(seed=seed, watch=False, keep_values=keep_values)
    return engine_for(system, options).run(options.seed, virtual=virtual, trace=_writable(trace), notify=_log.error)


def replay(system: "System | Function", trace: FilePath) -> Outcome:
    """Run a system again in a trace's order. Raises `ReplayDiffers` where it parts from the record."""
    recorded = Trace(Path(trace), _log.warning)
    if callable(system) and recorded.header.mode == PLAIN and "scenario" in recorded.header.options:
        from .checker.program import recorded_program

        system = recorded_program(recorded, system)
    return engine_for(system, Options()).replay(recorded)


def explore(
    system: "System | Function | str",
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
    keep_values: bool = False,
    cancel: str | None = None,
    sleeps_as_io: bool = False,
) -> Search:
    """Play a system, a built-in game or a function with threads or tasks in one order after another, until one fails.

    A function's shared state is watched in your own code. `watch` may name packages to add, or be False.

    An asyncio loop is held up, by `max_delay` in all or else by 0.1 s. `cancel` is a pattern for the name of a task to
    cancel at any await, and with `sleeps_as_io` a sleep or an `AsyncMock` may end at any time.

    A failure is shrunk, and recorded in `trace`, with secrets masked unless `keep_values` is set. An executor that uses
    other processes must be able to pickle the system, so its `actors` and `laws` cannot be lambdas.
    """
    options = Options(
        runs=runs,
        seed=seed,
        strategy=strategy,
        max_states=max_states,
        order=order,
        max_delay=max_delay,
        max_steps=max_steps,
        lose=lose,
        duplicate=duplicate,
        allow_crashes=allow_crashes,
        watch=watch,
        keep_values=keep_values,
        cancel=cancel,
        sleeps_as_io=sleeps_as_io,
    )
    if isinstance(system, str):
        from .games.catalogue import game_engine

        engine: Engine[Any] = game_engine(system, options=options)
    else:
        engine = engine_for(system, options)
    return search(engine, options, trace=_writable(trace), executor=executor)


def thread_safe(
    make: Callable[..., object],
    *,
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
    arguments: Mapping[str, Sequence[object]] | None = None,
    threads: int = 2,
    scenarios: int | None = None,
    seconds: float = math.inf,
    seed: int = 0,
    all: bool = False,
    trace: FilePath | None = None,
    executor: Executor | None = None,
) -> "ThreadSafety":
    """Check whether a class, or what a function makes, gives threads only what it could give one call at a time.

    The result is true if nothing failed. `arguments` has, by a method's name, the arguments of each call to make, or by
    a parameter's name its values. Raises `BadInput` if nothing could be checked.
    """
    from .checker.checking import Request, check

    request = Request(
        only=only,
        skip=skip,
        arguments=arguments or {},
        threads=threads,
        scenarios=scenarios,
        seconds=seconds,
        seed=seed,
        goes_on=all,
    )
    found = check(make, request, trace=_writable(trace), executor=executor)
    if found.failures and "PYTEST_CURRENT_TEST" in os.environ:  # whose account of a failed `assert` has one line of it
        _log.warning("%s", found.verdict)
    return found


def arena(
    bots: Sequence[FilePath],
    *,
    games: int = 100,
    enemies: Sequence[str] = (),
    seed: int = 0,
    executor: Executor | None = None,
) -> "list[Standing]":
    """Rank bots, best first, on the same games of Waves. Each is `FILE.py:Class`, a file, a folder or `builtin`.

    With no executor it uses every core. The result is the same with any.
    """
    from .contest.tournament import MOST_GAMES, hold

    if isinstance(bots, str | os.PathLike) or isinstance(enemies, str):
        raise BadInput("bots and enemies are lists, such as ['mine.py:Greedy', 'builtin']")
    check_whole(games, "games", least=1)
    seed = Options(seed=seed).seed
    if games > MOST_GAMES:
        raise BadInput(f"games goes up to {MOST_GAMES:,}")
    with ThreadPoolExecutor(os.cpu_count()) as own:
        return hold([os.fspath(each) for each in bots], range(seed, seed + games), enemies, executor or own)


def engine_for(target: object, options: Options) -> Engine[Any]:
    if callable(target):
        with no_collections():  # modules are many objects and no garbage
            from .threads import ThreadEngine, ThreadProgram

        return ThreadEngine.of(target if isinstance(target, ThreadProgram) else ThreadProgram(target), options)
    from .actors.engine import ActorEngine
    from .actors.system import System, SystemProgram

    if not isinstance(target, System):
        raise BadInput(f"{reprlib.repr(target)} is not a frenzy_actors.System, nor a function")
    return ActorEngine.of(partial(SystemProgram, target), options)


def _writable(file: FilePath | None) -> Path | None:
    if file is not None:
        ensure_writable(Path(file))
    return None if file is None else Path(file)
