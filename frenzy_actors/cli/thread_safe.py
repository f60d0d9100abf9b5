"""`frenzy thread-safe`."""

import argparse
import ast
import math
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

from ..checker.checking import MOST_THREADS, SCENARIOS, Request, check
from ..checker.verdict import ThreadSafety, Unsafe
from ..core.errors import BadInput, quoted
from ..threads import load_maker
from ..trace.output import NewFile
from .kit.arguments import Parser, number, shell_words, whole
from .kit.outputs import check_outputs, write_page
from .kit.progress import progress_bar
from .kit.report import FAILED, FINISHED, notify, print_json
from .kit.signals import Signals
from .kit.workers import MOST_JOBS, cores, workers


def _parser() -> Parser:
    parser = Parser(
        "frenzy thread-safe",
        "Call a class's methods from two threads at once, and look for results that one call at a time cannot give.",
        "examples:\n  frenzy thread-safe shop.py:Registry\n  frenzy thread-safe cachetools:LRUCache --all --skip clear",
    )
    add = parser.add_argument
    add("target", metavar="TARGET", help="module:Class or file.py:Class, or a function that makes the object")
    add("--only", action="append", default=[], metavar="NAME", help="overlap only these methods (may be repeated)")
    add("--skip", action="append", default=[], metavar="NAME", help="never call this method (may be repeated)")
    add(
        "--call",
        action="append",
        default=[],
        metavar="CALL",
        help="arguments to use, as in \"put('a', 1)\" (may be repeated)",
    )
    add("--threads", type=whole(2, MOST_THREADS), default=2, metavar="N", help="threads or tasks (default 2)")
    add(
        "--scenarios",
        type=whole(1, 10**9),
        metavar="N",
        help=f"how many (default: up to {SCENARIOS}, or more for a large class)",
    )
    add("--seconds", type=number(0, math.inf), default=math.inf, metavar="S", help="begin no scenario after so long")
    parser.flag("--all", "go on after a failure, and show which pairs of methods are safe together")
    add("--seed", type=whole(0, 2**63), default=0, metavar="S", help="draw other scenarios (default 0)")
    add("--jobs", type=whole(1, MOST_JOBS), metavar="N", help="processes to use (default: all cores)")
    add("--output", type=Path, metavar="FILE", help="where to record a failure (default failure.jsonl, if free)")
    add("--report", type=Path, metavar="FILE.html", help="also write an HTML report of a failure")
    parser.flag("--json", "print the result as JSON")
    return parser


def thread_safe(words: Sequence[str]) -> int:
    arguments = _parser().parse_args(words)
    check_outputs(arguments.output, arguments.report)
    request = Request(
        only=arguments.only,
        skip=arguments.skip,
        arguments=_given(arguments.call),
        threads=arguments.threads,
        scenarios=arguments.scenarios,
        seconds=arguments.seconds,
        seed=arguments.seed,
        goes_on=arguments.all,
    )
    with Signals() as signals:
        try:
            signals.on_signal(signals.give_up)
            found = _check(arguments, request, signals)
        except (KeyboardInterrupt, BrokenExecutor) as error:
            cause = "The check was interrupted" if isinstance(error, KeyboardInterrupt) else "frenzy: a worker died"
            notify(f"{cause}, so there is no verdict.")
            return signals.status(FAILED)
    if arguments.json:
        print_json(_as_json(found, arguments.all))
    else:
        print("\n".join([found.verdict, *_hints(found.failure, arguments.target, arguments.all)]))
    if arguments.report:
        write_page(None if found.failure is None else found.failure.trace, arguments.report)
    return FINISHED if found else FAILED


def _check(arguments: argparse.Namespace, request: Request, signals: Signals) -> ThreadSafety:
    make = load_maker(arguments.target)
    signals.ignore()  # a worker whose start is cut short dies with a traceback
    with workers(arguments.jobs or cores()) as executor, progress_bar() as show:
        signals.on_signal(signals.give_up)
        try:
            show("one call at a time", 0)
            return check(
                make.value,
                request,
                trace=arguments.output or NewFile("failure"),
                executor=executor,
                sent=make,
                progress=lambda done, most: show(f"{done:,} of {most:,} scenarios", done / most),
            )
        finally:
            signals.ignore()


def _given(calls: Sequence[str]) -> dict[str, list[object]]:
    given: dict[str, list[object]] = {}
    for text in calls:
        try:
            match ast.parse(text.strip(), mode="eval").body:
                case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
                    given.setdefault(name, []).append(tuple(map(ast.literal_eval, args)))
                case _:
                    raise ValueError
        except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            advice = "a method's name with plain values in their order, as in \"put('a', 1)\""
            raise BadInput(f"--call takes {advice}, not {quoted(text)}") from None
    return given


def _as_json(found: ThreadSafety, goes_on: bool) -> dict[str, Any]:
    failures = [vars(each) | {"trace": each.trace and str(each.trace)} for each in found.failures]
    counts = {"scenarios": found.scenarios, "runs": found.runs, "checked": found.checked, "skipped": found.skipped}
    every = {"failures": failures} if goes_on else {}
    return {"failure": next(iter(failures), None), **every, **counts, "verdict": found.verdict}


def _hints(failure: Unsafe | None, target: str, goes_on: bool) -> list[str]:
    if failure is None:
        return []
    lines = (
        []
        if failure.test is None
        else ["", "As a test:", "", *(f"    {each}".rstrip() for each in failure.test.split("\n"))]
    )
    more = "" if goes_on else " To see every pair that fails, give --all."
    lines += ["", f"If nobody makes these calls at once, --skip a method.{more}"]
    if failure.trace is not None:
        lines += [
            f"Step by step:   frenzy trace why {shell_words(failure.trace)}",
            f"Replay it:      frenzy trace replay {shell_words(failure.trace, '--system', target)}",
        ]
    return lines
