"""`frenzy trace replay` of a plain pykka program."""

import argparse
import pdb
import sys
from types import FrameType
from typing import Any

from ..core.errors import BadInput, printable, quoted
from ..core.record import Line
from ..core.stacks import is_users
from ..plain.control.replay import replay
from ..plain.program import PlainProgram
from ..plain.state import here
from ..targets import load_target
from ..trace.reader import Trace
from ..trace.text import summarize
from .report import FAILED, FINISHED, notify, print_json
from .run import tally


class _Debugger(pdb.Pdb):
    """Stops at the first of the user's lines that this thread comes to."""

    left = False

    def __init__(self) -> None:
        super().__init__(skip=["frenzy_actors.plain.*", "pykka.*", "threading", "queue"], nosigint=True)

    def arm(self) -> None:
        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            if not is_users(frame.f_code.co_filename):
                return None
            self.reset()
            sys.settrace(self.trace_dispatch)
            return self.trace_dispatch(frame, event, argument)

        sys.settrace(on_call)

    def interaction(self, *arguments: Any) -> None:
        with here.controlled.controller.aside():  # what is typed at the prompt is no part of the run
            super().interaction(*arguments)

    def set_quit(self) -> None:
        self.left = True
        self.set_continue()


def replay_plain(trace: Trace, arguments: argparse.Namespace) -> int:
    """Raises `ReplayDiffers`."""
    if arguments.system is None:
        raise BadInput(f"{trace.path}: name the program that made this trace: --system file.py, or file.py:function")
    program = load_target(arguments.system, arguments.theirs, "aside" if arguments.json else "kept")
    if not isinstance(program, PlainProgram):
        raise BadInput(
            f"{trace.path}: this is a run of the plain pykka program {quoted(trace.header.game)}, not of a System"
        )
    debugger = None if arguments.break_at is None else _Debugger()

    def on_line(line: Line) -> None:
        if debugger is not None and line.n == arguments.break_at:
            notify(f"Breaking at {summarize(line)}. Step with n or s, and go on with c.")
            debugger.arm()

    outcome = replay(
        program, trace, until=arguments.until, on_line=on_line, leave=lambda: debugger is not None and debugger.left
    )
    if debugger is not None and debugger.left:
        return FINISHED
    if arguments.json:
        print_json(outcome.summary)
    else:
        end = trace.end or {}
        print(tally(outcome))
        if end.get("digest") == outcome.digest and (end.get("settled") or outcome.failure):
            print("The replay matches the record, and reaches its digest.")
        else:
            print(f"The replay matches the record as far as it goes{', and fails alike' * (not outcome.ok)}.")
    if outcome.failure is not None:
        notify("\n".join(map(printable, [outcome.failure, *outcome.summary["details"]])))
    return FINISHED if outcome.ok else FAILED
