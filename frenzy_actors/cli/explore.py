"""`frenzy explore`."""

import argparse
import importlib
import json
import math
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from ..core.engine import Engine
from ..core.errors import BadInput
from ..core.failure import RunFailure
from ..core.hashing import doubt_about
from ..core.options import MAX_STATES, STRATEGIES, Options
from ..search.sampling import SMALLEST_BATCH
from ..search.search import search
from ..search.verdict import Failure, Interrupted, Search
from ..threads import RecordedRun, ThreadEngine, ThreadProgram, load_target, on_hang, under_control
from ..trace.output import NewFile
from ..trace.reader import Trace
from .kit.arguments import Parser, draw_seed, is_target, number, shell_words, split_arguments, whole
from .kit.outputs import check_outputs, write_page
from .kit.progress import progress_bar
from .kit.report import FAILED, FINISHED, UNPROVED, notify, print_json
from .kit.signals import Signals
from .kit.workers import MOST_JOBS, cores, workers

#: The options that a later search must repeat, to have the same bounds.
_BOUNDS = ("order", "max_delay", "lose", "duplicate", "max_steps", "cancel")
QUIET_SECONDS = 2.0
#: How many there will be is not known, so the bar is half full after so many.
USUAL_SHRINKING_RUNS = 30


def _parser() -> Parser:
    parser = Parser(
        "frenzy explore",
        "Run a program's threads, tasks or actors in one order after another. If a run fails, shrink it and record it.",
        "examples:\n  frenzy explore program.py:main --report race.html\n"
        "  frenzy explore program.py -- its own arguments\n"
        "  frenzy explore --bug ghost-move\n  frenzy explore color-wars --strategy exhaustive",
    )
    add = parser.add_argument
    add(
        "target",
        nargs="?",
        metavar="TARGET",
        help="a game, such as frenzy, or your own program: module:name, file.py:name or file.py",
    )
    add(
        "--strategy",
        choices=STRATEGIES,
        help="exhaustive plays every order, and states visits every state (default mixed)",
    )
    parser.flag("--prove", "play every order, or with --strategy states every state, and exit 3 with no proof")
    add("--runs", type=whole(1, 10**9), default=1000, metavar="N", help="how many runs at most (default 1000)")
    add(
        "--max-states",
        type=whole(1, 10**9),
        default=MAX_STATES,
        metavar="N",
        help=f"how many states at most (default {MAX_STATES:,})",
    )
    parser.add_seed()
    parser.set_defaults(seed=None)  # with --from it is the trace's
    add(
        "--order",
        choices=("pairwise", "causal"),
        help="which order of messages is kept (default pairwise; threads and pykka are causal)",
    )
    add(
        "--max-delay",
        type=number(0, math.inf),
        metavar="S",
        help="how far a timer may overtake ready work (default inf; 0 for threads and pykka), "
        "and how long an asyncio loop may be held up in all (default 0.1)",
    )
    add("--cancel", metavar="PATTERN", help="cancel one asyncio task whose name matches, at any await")
    parser.flag("--sleeps-as-io", "let each asyncio.sleep and AsyncMock end at any time, as I/O may")
    add("--lose", type=whole(0, 10**6), default=0, metavar="N", help="lose up to N messages a run")
    add("--duplicate", type=whole(0, 10**6), default=0, metavar="N", help="double up to N messages a run")
    add("--max-steps", type=whole(1, 10**9), metavar="N", help="a run with more steps is stuck")
    parser.flag("--allow-crashes", "the crash of a thread or a pykka actor is no failure")
    watch = parser.add_mutually_exclusive_group()
    watch.add_argument(
        "--watch", action="append", metavar="PACKAGE", help="watch this package from the first run (may be repeated)"
    )
    watch.add_argument("--no-watch", action="store_true", help="do not watch shared state, even in your own code")
    add("--from", type=Path, dest="recorded", metavar="TRACE", help="follow a recorded run, to check a fix")
    bug = parser.add_mutually_exclusive_group()
    bug.add_argument("--bug", metavar="NAME", help="swap in a deliberately broken actor")
    bug.add_argument("--without-bug", action="store_true", help="with --from: leave out the trace's planted bug")
    bug.add_argument("--enemy", action="append", metavar="FILE.py:Class", help="search Frenzy with your own enemies")
    parser.flag("--list-bugs", "list those bugs")
    add("--jobs", type=whole(1, MOST_JOBS), metavar="N", help="processes to use (default: all cores)")
    add("--output", type=Path, metavar="FILE", help="where to record a failure (default failure.jsonl, if free)")
    add("--report", type=Path, metavar="FILE.html", help="also write an HTML report of a failure")
    parser.add_keep_values()
    parser.flag("--json", "print the result as JSON")
    return parser


def explore(words: Sequence[str]) -> int:
    ours, theirs = split_arguments(words)
    arguments = _parser().parse_args(ours)
    arguments.theirs = theirs
    if arguments.list_bugs:
        from .explore_actors import list_bugs

        return list_bugs(as_json=arguments.json)
    own = arguments.target if is_target(arguments.target or "") else None
    if theirs and not own:
        raise BadInput("arguments after -- are for a program of your own, named before it")
    if arguments.enemy and arguments.target not in (None, "frenzy"):
        raise BadInput("--enemy is for the game frenzy")
    if own and arguments.bug:
        raise BadInput("--bug is for the built-in games")
    recorded = None if arguments.recorded is None else Trace(arguments.recorded, notify)
    output = arguments.output
    if output and arguments.recorded is not None and output.exists() and output.samefile(arguments.recorded):
        raise BadInput(f"{output}: --output would overwrite the trace that --from reads")
    check_outputs(output, arguments.report)
    options = _options(arguments, recorded)
    with Signals() as signals, on_hang(partial(_last_words, arguments.json, options.seed, sys.stdout)):
        try:
            signals.on_signal(signals.give_up)
            engine = _engine(arguments, options, own, recorded)
            found = _search(engine, options, arguments, recorded, signals)
        except Interrupted as stopped:
            _print(stopped.found, arguments, options.seed, own, plain=isinstance(engine, ThreadEngine))
            return signals.status(FAILED)
        except KeyboardInterrupt:
            notify("The search was interrupted, so there is no verdict.")
            return signals.status(FAILED)
        except BrokenExecutor:
            notify("frenzy: a worker process died, so there is no verdict. --jobs 1 may show why.")
            return signals.status(FAILED)
    _print(found, arguments, options.seed, own, plain=isinstance(engine, ThreadEngine))
    if found.failure is not None:
        return FAILED
    if recorded is not None and (doubt := doubt_about(recorded.header)) is not None:
        notify(doubt)
    if arguments.prove and not found.complete:
        notify(f"frenzy: there is no proof: {'; '.join(found.unproved)}.")
        return UNPROVED
    return FINISHED


def _print(found: Search, arguments: argparse.Namespace, seed: int, own: str | None, *, plain: bool) -> None:
    if arguments.json:
        print_json(_as_json(found, seed))
    else:
        print("\n".join([found.verdict, *_hints(found, arguments, own, plain=plain)]))
    if arguments.report:
        write_page(None if found.failure is None else found.failure.trace, arguments.report)


def _options(arguments: argparse.Namespace, recorded: Trace | None) -> Options:
    strategy = arguments.strategy
    seed = arguments.seed
    if arguments.prove and strategy != "states":
        if strategy not in (None, "exhaustive"):
            notify(f"--strategy {strategy} only samples, so --prove uses exhaustive.")
        strategy = "exhaustive"
    if seed is None:
        seed = draw_seed() if recorded is None else recorded.header.seed
    elif recorded is not None and seed != recorded.header.seed:
        notify(
            f"The trace is followed with its own seed, {recorded.header.seed}. "
            f"--seed {seed} draws any orders that are sampled after that."
        )
    return Options(
        runs=arguments.runs,
        seed=seed,
        strategy=strategy or "mixed",
        max_states=arguments.max_states,
        allow_crashes=arguments.allow_crashes,
        watch=arguments.watch or not arguments.no_watch,
        keep_values=arguments.keep_values,
        sleeps_as_io=arguments.sleeps_as_io,
        **{name: getattr(arguments, name) for name in _BOUNDS},
    )


def _engine(arguments: argparse.Namespace, options: Options, own: str | None, recorded: Trace | None) -> Engine[Any]:
    target: object = load_target(own, arguments.theirs, "discarded") if own else None
    if isinstance(target, ThreadProgram):
        return ThreadEngine.of(target, options if recorded is None else RecordedRun(recorded).with_its_bounds(options))
    from .explore_actors import actor_engine

    return actor_engine(arguments, options, own, recorded)


def _search(
    engine: Engine[Any], options: Options, arguments: argparse.Namespace, recorded: Trace | None, signals: Signals
) -> Search:
    most, unit = (options.max_states, "states") if options.strategy == "states" else (options.runs, "runs")
    jobs = 1
    if recorded is None and not options.can_prove:
        jobs = min(arguments.jobs or cores(), math.ceil(options.runs / SMALLEST_BATCH))
    if isinstance(engine, ThreadEngine) and sys.stderr.isatty():
        with under_control():  # the program may use rich too, and the locks that it binds must be ours
            importlib.import_module("rich.progress")
    signals.ignore()  # a worker whose start is cut short dies with a traceback
    with workers(jobs) as executor, progress_bar() as show:
        signals.on_signal(signals.give_up)
        try:
            return search(
                engine,
                options,
                trace=arguments.output or NewFile("failure"),
                executor=executor,
                recorded=recorded,
                progress=lambda done: show(f"{done:,} of {most:,} {unit}", done / most),
                on_failure=partial(_tell_at_once, arguments.json, show),
            )
        finally:
            signals.ignore()  # a second Ctrl-C must not leave the workers behind


def _tell_at_once(as_json: bool, show: Callable[[str, float], None], run: int, failure: str) -> Callable[[], None]:
    """With `--json` only the result is on standard output, and a quick search says nothing else."""
    news = [f"Found in run {run:,}: {failure.splitlines()[0]}"]
    began = time.monotonic()
    runs = count(1)
    if not as_json:
        print(news.pop(), flush=True)

    def after_a_run() -> None:
        if news and time.monotonic() - began > QUIET_SECONDS:
            notify(news.pop())
        done = next(runs)
        show(f"Shrinking, {done:,} runs so far. Ctrl-C gives it as it stands", done / (done + USUAL_SHRINKING_RUNS))

    return after_a_run


def _last_words(as_json: bool, seed: int, output: TextIO, failure: RunFailure) -> None:
    """The main thread is lost in native code, so this is all the verdict that there will be."""
    story = "\n".join(failure.lines())
    found = Search(0, 0, Failure(0, failure.law, 0, None, story), verdict=story)
    print(json.dumps(_as_json(found, seed)) if as_json else story, file=output, flush=True)


def _as_json(found: Search, seed: int) -> dict[str, Any]:
    failure = found.failure
    details = failure and {
        "run": failure.run,
        "law": failure.law,
        "deliveries": failure.deliveries,
        "trace": failure.trace and str(failure.trace),
        "story": failure.story,
    }
    counts = {"seed": seed, "runs": found.runs, "deliveries": found.deliveries, "states": found.states}
    races = [{"name": each.name, "sites": list(each.sites), "exempt": each.exempt} for each in found.races]
    proof = {"complete": found.complete, "unproved": list(found.unproved), "watched": list(found.watched)}
    return {**counts, "failure": details, **proof, "races": races, "verdict": found.verdict}


def _hints(found: Search, arguments: argparse.Namespace, own: str | None, *, plain: bool) -> list[str]:
    if found.failure is None or found.failure.trace is None:
        return []
    file = found.failure.trace
    system = ["--system", own] if own else []
    again: list[object] = [*([own] if own else []), "--from", file]
    if arguments.strategy == "states":
        again += ["--strategy", "states"]
    for name in _BOUNDS:
        if getattr(arguments, name) not in (None, 0) or (name == "max_delay" and arguments.max_delay == 0):
            again += [f"--{name.replace('_', '-')}", getattr(arguments, name)]
    again += [word for each in arguments.enemy or () for word in ("--enemy", each)]
    again += ["--no-watch"] if arguments.no_watch else []
    theirs = ["--", *arguments.theirs] if arguments.theirs else []
    return [
        "",
        f"Read it:        frenzy trace why {shell_words(file, *[] if plain else [*system, *theirs])}",
        f"Replay it:      frenzy trace replay {shell_words(file, *system, *theirs)}",
        f"Watch it:       frenzy trace replay {shell_words(file, *system, '--window', *theirs)}",
        f"Check a fix:    frenzy explore {shell_words(*again, *theirs)}",
    ]
