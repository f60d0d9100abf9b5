"""`frenzy run`: a plain pykka program or a system, once, on real threads."""

import math
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType

from .. import api
from ..actors.system import System
from ..core.errors import printable
from ..core.outcome import Outcome
from ..plain.record.recorder import Recorder
from ..targets import load_target
from ..trace.output import ensure_writable
from ..trace.text import describe_violation
from .arguments import Parser, shell_words, split_arguments
from .report import FAILED, FINISHED, notify, print_json
from .signals import ENDING

#: Signals closer together than this are one: `timeout`, for one, sends each twice.
REPEAT_SECONDS = 1.0


def _parser() -> Parser:
    parser = Parser(
        "frenzy run",
        "Run a pykka program on real threads, and record it if asked to. A crash or a deadlock is exit status 1.",
        "example:\n  frenzy run server.py --trace run.jsonl -- --port 8000",
    )
    parser.add_argument(
        "target", metavar="TARGET", help="file.py, or a function or a System as file.py:name or module:name"
    )
    parser.add_seed()
    parser.add_trace()
    parser.flag("--json", "print the result as JSON, and send the program's own output to standard error")
    return parser


def run(words: Sequence[str]) -> int:
    own, theirs = split_arguments(words)
    arguments = _parser().parse_args(own)
    if arguments.trace is not None:
        ensure_writable(arguments.trace)
    target = load_target(arguments.target, theirs, "aside" if arguments.json else "kept")
    received: list[int] = []
    recorder: Recorder | None = None
    with _signals_as_ctrl_c(received, lambda: recorder is not None and recorder.closing):
        if isinstance(target, System):
            try:
                outcome = api.run(target, seed=arguments.seed, trace=arguments.trace)
            except KeyboardInterrupt:
                return 128 + [*received, signal.SIGINT][0]
            for violation in outcome.violations[:5]:
                notify(describe_violation(violation))
            if outcome.failure is not None:
                notify(f"frenzy: {printable(outcome.failure)}")
        else:
            recorder = Recorder(target, arguments.seed, notify)
            outcome = recorder.record(arguments.trace)
            if recorder.interrupted:  # the program may raise it with no signal
                received.append(signal.SIGINT)
    if arguments.json:
        print_json(outcome.summary)
    else:
        notify(tally(outcome))
    if arguments.trace is not None and not outcome.ok and not arguments.json:
        system = ["--system", arguments.target]
        why = shell_words("frenzy", "trace", "why", arguments.trace, *system * isinstance(target, System))
        replay = shell_words("frenzy", "trace", "replay", arguments.trace, *system, *["--"] * bool(theirs), *theirs)
        notify(f"Read it:        {why}\nReplay it:      {replay}")
    return 128 + received[0] if received else FINISHED if outcome.ok else FAILED


def tally(outcome: Outcome) -> str:
    messages = outcome.summary["messages"]
    return (
        f"Seed {outcome.seed}, {outcome.summary['seconds']:.1f} s, {messages['handled']:,} messages handled and "
        f"{messages['dropped']:,} dropped, digest {outcome.digest}"
    )


@contextmanager
def _signals_as_ctrl_c(received: list[int], is_closing: Callable[[], bool]) -> Iterator[None]:
    """The program gets `KeyboardInterrupt`, as it would with no tool. A second must not cut the trace short."""
    latest = -math.inf

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal latest
        received.append(number)
        if not is_closing() and time.monotonic() - latest > REPEAT_SECONDS:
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
