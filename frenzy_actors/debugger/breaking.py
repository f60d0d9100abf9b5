"""Stops a replay of either engine in pdb, as one delivery is handled."""

import pdb
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..actors.drawn import Drawn
from ..core.choice import Step
from ..core.errors import BadInput
from ..core.inspection import Observer, Paused
from ..core.origin import Origin, is_program, origin_of_module
from ..core.record import OUTSIDE, Line, Recording
from ..trace.text import summarize


class Breakpoint(Observer, pdb.Pdb):
    def __init__(self, trace: Recording, number: int, until: int | None, notify: Callable[[str], None]) -> None:
        line = next((line for line in trace if line.n == number), None)
        if line is None and next(iter(trace), None) is None:
            raise BadInput(
                f"{trace.path}: --break stops at a message, and this run sent none. "
                "Put breakpoint() in your code, and replay without --break"
            )
        if line is None or (until is not None and until < number):
            raise BadInput(f"{trace.path}: the replay ends before delivery {number}")
        if line.dropped or (line.kind is None and line.to in OUTSIDE):
            cause = "was dropped" if line.dropped else f"went to {line.to}, which a replay does not run"
            raise BadInput(f"{trace.path}: delivery {number} {cause}, so it has no handler to break in")
        if line.kind in ("reply", "finish") or (line.kind and str((line.body or {}).get("text")).startswith(".")):
            raise BadInput(f"{trace.path}: delivery {number} runs no handler of yours to break in: {summarize(line)}")
        pdb.Pdb.__init__(self, skip=["threading", "queue"], nosigint=True)
        self._number = number
        self._notify = notify

    def before_step(self, run: Paused, step: Step | Line) -> None:
        if isinstance(step, Line) and step.n == self._number:
            self._notify(f"Breaking at {summarize(step)}. Step with n or s, and go on with c.")
            actor = run.actor_named(step.to)
            self._run = run
            self._function = actor.handler_name(step.type) if isinstance(actor, Drawn) else None
            sys.settrace(self._await_users_code)

    def _await_users_code(self, frame: FrameType, event: str, argument: object) -> Any:
        if not is_program(frame.f_code.co_filename) or self._function not in (None, frame.f_code.co_name):
            return None
        self.reset()
        sys.settrace(self.trace_dispatch)
        return self.trace_dispatch(frame, event, argument)

    def is_skipped_module(self, module_name: str) -> bool:
        return origin_of_module(module_name) in (Origin.TOOLKIT, Origin.PYKKA) or super().is_skipped_module(module_name)

    def interaction(self, *arguments: Any) -> None:
        with self._run.aside():  # what is typed at the prompt is no part of the run
            super().interaction(*arguments)

    def set_quit(self) -> None:
        self.done = True
        self.set_continue()
