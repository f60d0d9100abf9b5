"""Stops a replay of either engine in pdb: as one delivery is handled, or at one step of a run that has none."""

import pdb
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..actors.drawn import Drawn
from ..core.choice import Step
from ..core.errors import BadInput, printable
from ..core.inspection import Observer, Paused
from ..core.origin import Origin, is_program, origin_of_module
from ..core.record import OUTSIDE, Line
from ..threads.calls import call_of
from ..threads.steps import Op
from ..threads.verbs import Verb
from ..trace.reader import Trace
from ..trace.steps import story_of
from ..trace.text import summarize

HOW = "Step with n or s, and go on with c."


def breakpoint_at(trace: Trace, number: int, until: int | None, notify: Callable[[str], None]) -> "Breakpoint":
    if next(iter(trace), None) is None:
        return _AtStep(trace, number, notify)
    return _AtDelivery(trace, number, until, notify)


class Breakpoint(Observer, pdb.Pdb):
    _paused: Paused

    def __init__(self, number: int, notify: Callable[[str], None]) -> None:
        pdb.Pdb.__init__(self, skip=["threading", "queue", "asyncio.*"], nosigint=True)
        self._number = number
        self._notify = notify

    def _stop_at_a_call(self, is_wanted: Callable[[FrameType], bool], *, at_once: bool = False) -> None:
        """Of the user's code, on this thread, and at its first line. A coroutine that goes on counts as a call."""

        def await_call(frame: FrameType, event: str, argument: object) -> Any:
            if not is_program(frame.f_code.co_filename) or not is_wanted(frame):
                return None
            self.reset()
            self.botframe = frame.f_back if at_once else None
            sys.settrace(self.trace_dispatch)
            return self.trace_dispatch(frame, event, argument)

        sys.settrace(await_call)

    def is_skipped_module(self, module_name: str) -> bool:
        return origin_of_module(module_name) in (Origin.TOOLKIT, Origin.PYKKA) or super().is_skipped_module(module_name)

    def interaction(self, *arguments: Any) -> None:
        with self._paused.aside():  # what is typed at the prompt is no part of the run
            super().interaction(*arguments)

    def set_quit(self) -> None:
        self.done = True
        self.set_continue()


class _AtDelivery(Breakpoint):
    def __init__(self, trace: Trace, number: int, until: int | None, notify: Callable[[str], None]) -> None:
        line = next((line for line in trace if line.n == number), None)
        if line is None or (until is not None and until < number):
            raise BadInput(f"{trace.path}: the replay ends before delivery {number}")
        if line.dropped or (line.kind is None and line.to in OUTSIDE):
            cause = "was dropped" if line.dropped else f"went to {line.to}, which a replay does not run"
            if line.never_returned:
                cause = "never returned, so a replay does not run it"
            raise BadInput(f"{trace.path}: delivery {number} {cause}, so it has no handler to break in")
        if line.kind in ("reply", "finish") or (line.kind and str((line.body or {}).get("text")).startswith(".")):
            raise BadInput(f"{trace.path}: delivery {number} runs no handler of yours to break in: {summarize(line)}")
        super().__init__(number, notify)

    def before_step(self, run: Paused, step: Step | Line) -> None:
        if isinstance(step, Line) and step.n == self._number:
            self._notify(f"Breaking at {summarize(step)}. {HOW}")
            actor = run.actor_named(step.to)
            self._paused = run
            function = actor.handler_name(step.type) if isinstance(actor, Drawn) else None
            self._stop_at_a_call(lambda frame: function in (None, frame.f_code.co_name))


class _AtStep(Breakpoint):
    def __init__(self, trace: Trace, number: int, notify: Callable[[str], None]) -> None:
        story = story_of(trace, 0)
        told = next((each for each in story.steps if each.step == number), None)
        if told is None:
            raise BadInput(
                f"{trace.path}: it has no delivery, and tells no step {number}; frenzy trace show lists those"
            )
        super().__init__(number, notify)
        self._row = printable(f"{story.name_of(told.thread)} {told.text}")

    def began(self, run: Paused, step: Step) -> None:
        assert isinstance(step, Op)
        if len(step.owner.controller.steps) != self._number or hasattr(self, "_paused"):
            return
        self._notify(f"Breaking at step {self._number}: {self._row}. {HOW}")
        self._paused = run
        call = call_of(step.owner.thread)
        if call is not None and not (call.is_in_asyncio and step.owner.loop and step.owner.loop.task is None):
            self.reset()
            call.frame.f_trace = self.trace_dispatch
            self.botframe = call.frame.f_back
            self.interaction(call.frame, None)
            sys.settrace(self.trace_dispatch)
        else:
            awaiting = step.task.frame() if step.verb is Verb.RESUME and step.task is not None else None
            self._stop_at_a_call(lambda frame: awaiting in (None, frame), at_once=awaiting is not None)
