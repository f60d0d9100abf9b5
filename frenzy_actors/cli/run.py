"""`frenzy run`: a program with threads or actors, once, on real threads."""

import math
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType

from ..actors.system import System
from ..api import engine_for
from ..core.options import Options
from ..core.outcome import Interrupted
from ..threads import is_tidying_up, load_target
from ..trace.output import ensure_writable
from .kit.arguments import Parser, shell_words, split_arguments
from .kit.outcomes import describe, report_outcome
from .kit.report import FAILED, FINISHED, notify, print_json
from .kit.signals import ENDING

#: Signals closer together than this are one: `timeout`, for one, sends each twice.
REPEAT_SECONDS = 1.0


def _parser() -> Parser:
    parser = Parser(
        "frenzy run",
        "Run your program once on real threads, and record its messages if asked to.\n"
        "A crash, a deadlock or a broken law is exit status 1.",
        "example:\n  frenzy run server.py --trace run.jsonl -- --port 8000",
    )
    parser.add_argument(
        "target", metavar="TARGET", help="file.py, or a function or a System as file.py:name or module:name"
    )
    parser.add_seed()
    parser.add_trace()
    parser.add_keep_values()
    parser.flag("--json", "print the result as JSON, and send the program's own output to standard error")
    return parser


def run(words: Sequence[str]) -> int:
    own, theirs = split_arguments(words)
    arguments = _parser().parse_args(own)
    if arguments.trace is not None:
        ensure_writable(arguments.trace)
    target = load_target(arguments.target, theirs, "aside" if arguments.json else "kept")
    engine = engine_for(target, Options(keep_values=arguments.keep_values))
    received: list[int] = []
    try:
        with _signals_as_ctrl_c(received):
            outcome = engine.run(arguments.seed, virtual=False, trace=arguments.trace, notify=notify)
    except Interrupted as interrupted:  # the program may raise it with no signal
        outcome = interrupted.outcome
        received = [*received, signal.SIGINT]
    except KeyboardInterrupt:
        return 128 + [*received, signal.SIGINT][0]
    if isinstance(target, System):  # a plain run tells of its failure as that happens
        report_outcome(outcome, ())
    if arguments.json:
        print_json(outcome.summary)
    else:
        notify(describe(target, outcome))
    if arguments.trace is not None and not outcome.ok and not arguments.json:
        system = ["--system", arguments.target]
        why = shell_words("frenzy", "trace", "why", arguments.trace, *system * isinstance(target, System))
        replay = shell_words(
            "frenzy", "trace", "replay", arguments.trace, *system, *(["--", *theirs] if theirs else [])
        )
        notify(f"Read it:        {why}\nReplay it:      {replay}")
    return 128 + received[0] if received else FINISHED if outcome.ok else FAILED


@contextmanager
def _signals_as_ctrl_c(received: list[int]) -> Iterator[None]:
    """The program gets `KeyboardInterrupt`, as it would with no tool. A second must not cut the trace short."""
    latest = -math.inf

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal latest
        received.append(number)
        if not is_tidying_up() and time.monotonic() - latest > REPEAT_SECONDS:
            latest = time.monotonic()
            raise KeyboardInterrupt

    usual = (signal.SIG_DFL, signal.default_int_handler)  # and not ignored, as under nohup
    ours = [number for number in ENDING if signal.getsignal(number) in usual]
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # as in a script's background job; the other commands heed it
        ours.append(signal.SIGINT)
    before = {number: signal.signal(number, interrupt) for number in ours}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
