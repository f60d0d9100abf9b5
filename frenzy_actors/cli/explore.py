"""`frenzy explore`."""

import argparse
import multiprocessing
import os
import shlex
import signal
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ..games.catalogue import BUGS, GAMES, named_game
from ..games.frenzy.stress import Swarm
from ..runtime.errors import BadInput
from ..search.search import BATCH_RUNS, Search, follow, search
from ..trace.output import ensure_writable
from ..trace.reader import Trace
from .arguments import Parser, whole
from .progress import progress_bar
from .report import FAILED, FINISHED, notify, print_json
from .signals import Signals
from .systems import game_of, load_system

#: Windows allows no more in one pool.
MOST_JOBS = 61


def _parser() -> Parser:
    parser = Parser(
        "frenzy explore",
        "Play many short, crowded games on hostile schedules. If a law breaks, shrink the run and record it.",
        "example:\n  frenzy explore --bug ghost-move",
    )
    add = parser.add_argument
    add("game", nargs="?", metavar="GAME", help=f"{', '.join(GAMES)}, or module:name for your own system")
    add(
        "--runs",
        type=whole(1, 10**9),
        default=1000,
        metavar="N",
        help="how many games at most (default 1000)",
    )
    parser.add_seed()
    add("--bug", choices=BUGS, metavar="NAME", help="swap in a deliberately broken actor")
    parser.flag("--list-bugs", "list those bugs")
    add("--from", type=Path, dest="recorded", metavar="TRACE", help="check a fix against a recorded run")
    add("--jobs", type=whole(1, MOST_JOBS), metavar="N", help="processes to use (default: all cores)")
    add(
        "--output",
        type=Path,
        metavar="FILE",
        help="where to record a failure (default failure.jsonl, if free)",
    )
    parser.flag("--json", "print the result as JSON")
    return parser


def explore(words: Sequence[str]) -> int:
    arguments = _parser().parse_args(words)
    if arguments.list_bugs:
        return _list_bugs(as_json=arguments.json)
    system = arguments.game if ":" in (arguments.game or "") else None
    if system and arguments.bug:
        raise BadInput("--bug is for the built-in games")
    output = arguments.output or _free_name()
    if arguments.recorded is not None and output.exists() and output.samefile(arguments.recorded):
        raise BadInput(f"{output}: --output would overwrite the trace that --from reads")
    if arguments.output:
        ensure_writable(output)
    with Signals() as signals:
        try:
            if arguments.recorded is None:
                found = _search(arguments, system, output, signals)
            else:
                signals.on_signal(_give_up)
                found = _follow(arguments, system, output)
        except KeyboardInterrupt:
            return signals.status(FAILED)
    failure = found.failure
    if arguments.json:
        trace = failure and failure.trace and str(failure.trace)
        details = failure and {
            "run": failure.run,
            "law": failure.law,
            "deliveries": failure.deliveries,
            "trace": trace,
        }
        print_json({"seed": arguments.seed, "runs": found.runs, "deliveries": found.deliveries, "failure": details})
    else:
        print(_describe(found, arguments, system))
    return FINISHED if failure is None else FAILED


def _search(arguments: argparse.Namespace, system: str | None, output: Path, signals: Signals) -> Search:
    name = arguments.game or (BUGS[arguments.bug].name if arguments.bug else "frenzy")
    make_game = partial(load_system, system) if system else partial(named_game, name, arguments.bug)
    make_game().cast()  # so that a mistake shows here, and not in a worker
    runs = arguments.runs
    jobs = min(arguments.jobs or _cores(), MOST_JOBS, -(-runs // BATCH_RUNS))
    context = multiprocessing.get_context("spawn")
    executor = ProcessPoolExecutor(jobs, context, _leave_ctrl_c_to_the_parent) if jobs > 1 else None
    with ExitStack() as leaving, progress_bar() as show:
        if executor is not None:
            leaving.callback(executor.shutdown, cancel_futures=True)
            _start_workers(executor, jobs)
        signals.on_signal(_give_up)  # only now: a worker whose start is cut short dies with a traceback

        def progress(done: int) -> None:
            show(f"{done:,} of {runs:,} runs", done / runs)

        return search(make_game, runs, arguments.seed, output, executor, progress, notify)


def _follow(arguments: argparse.Namespace, system: str | None, output: Path) -> Search:
    recorded = Trace(arguments.recorded, notify)
    if not system and recorded.header.mode == "system":
        raise BadInput(f"{recorded.path}: this is a run of your own system: frenzy explore module:name --from ...")
    game = game_of(recorded, system, arguments.bug)
    if not system and arguments.game not in (None, game.name):
        raise BadInput(f"{recorded.path}: this is a run of {game.name}, not of {arguments.game}")
    if isinstance(game, Swarm) and not game.options.interval_ms:
        raise BadInput(f"{recorded.path}: a flat-out run cannot be played in virtual time; use frenzy trace replay")
    arguments.seed = recorded.header.seed
    return follow(game, recorded, output, notify)


def _describe(found: Search, arguments: argparse.Namespace, system: str | None) -> str:
    failure = found.failure
    played = f"{found.runs:,} {'run' if found.runs == 1 else 'runs'} and {found.deliveries:,} deliveries"
    if failure is None:
        return f"No law was broken in {played} (seed {arguments.seed})."
    lines = [
        f"Run {failure.run:,} failed (seed {arguments.seed}). Shrunk to {failure.deliveries:,} deliveries:",
        "",
    ]
    lines.append(failure.story)
    if failure.trace is not None:
        file, own = shlex.quote(str(failure.trace)), f" --system {system}" if system else ""
        lines += [
            "",
            f"Read it:        frenzy trace why {file}{own}",
            f"Replay it:      frenzy trace replay {file}{own}",
            f"Watch it:       frenzy trace replay {file}{own} --window",
            f"Check a fix:    frenzy explore {system + ' ' if system else ''}--from {file}",
        ]
    return "\n".join(lines)


def _list_bugs(*, as_json: bool) -> int:
    bugs = [{"name": name, "game": game.name, "description": game.flaw} for name, game in BUGS.items()]
    if as_json:
        print_json({"bugs": bugs})
    else:
        print("\n".join("{name:<16}{game:<14}{description}".format(**bug) for bug in bugs))
    return FINISHED


def _free_name() -> Path:
    """An earlier failure may be the only record of a rare race, so it is kept."""
    path, number = Path("failure.jsonl"), 1
    while os.path.lexists(path):
        number += 1
        path = Path(f"failure-{number}.jsonl")
    return path


def _start_workers(executor: ProcessPoolExecutor, jobs: int) -> None:
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # they inherit this, for the time until they are ready
    try:
        for _ in range(jobs):
            executor.submit(int)
    finally:
        signal.signal(signal.SIGINT, handler)


def _give_up() -> None:
    """An exception, so that the pool of workers is shut down on the way out."""
    raise KeyboardInterrupt


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
