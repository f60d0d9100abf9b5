"""Runs a plain program again as its trace says, and stops at the first message that differs.

A trace that a search made has the thread of each step, and so one order for all its lines. A run on real threads has
only an order for each mailbox, so each receiver's lines are compared apart, and its end may come at any point as far as
the other threads are concerned.
"""

import sys
from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from dataclasses import replace

from ...core.choice import Step
from ...core.errors import printable
from ...core.failure import RunFailure
from ...core.inspection import Observer, Paused
from ...core.outcome import Outcome, ReplayDiffers
from ...core.record import Line, Recording
from ...core.text.masking import may_be_same
from ...instrument.races.lasting import Lasting
from ..control.controller import MAX_STEPS
from ..control.settings import Settings
from ..playing import play
from ..program import ThreadProgram
from .following import ByMailbox, RecordedRun

#: No run takes this many steps for each of its messages, unless it is stuck.
STEPS_A_LINE = 100


def _body(line: Line) -> str:
    return str((line.body or {}).get("text"))


def _text(line: Line) -> str:
    verb = "" if line.kind != "reply" else "raised " if line.raised else "returned "
    text = f"{line.sender} -> {line.to} {verb}{_body(line)}{' [dropped]' if line.dropped else ''}"
    return printable(f"{text} ({line.site})" if line.site else text)


class _Comparison(Observer):
    """Follows the record as a chooser, and compares each line as it comes."""

    def __init__(self, recorded: RecordedRun, until: int | None, compares_text: bool, observers: Sequence[Observer]):
        self.lines = [line for line in recorded.trace if line.kind != "finish"]
        self.exact = recorded.schedule is not None
        self.differs: ReplayDiffers | None = None
        #: How many lines were as recorded.
        self.matched = 0
        self._trace = recorded.trace
        self._until = until
        self._compares_text = compares_text
        self._observers = observers
        self._follower = recorded.by_schedule() if recorded.schedule else ByMailbox(self.lines, to_the_end=True)
        self._expected: defaultdict[Hashable, deque[Line]] = defaultdict(deque)
        for line in self.lines:
            self._expected[self._stream(line)].append(line)
        self._end = self._trace.end or {}
        self._cut_short = self._trace.end is None or (not self.exact and not self._end.get("settled"))
        self._unmatched = sum(not line.dropped for line in self.lines)
        self._lost_track = False

    def _stream(self, line: Line) -> Hashable:
        return None if self.exact else (line.sender, "reply") if line.kind == "reply" else line.to

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        all_matched = self._cut_short and not self._unmatched and not self._end.get("law")
        self.done |= all_matched or any(observer.done for observer in self._observers)
        step = None if self.done else self._follower.choose(steps, now)
        self._lost_track = step is None and not self.done
        return step

    def began(self, run: Paused, step: Step) -> None:
        for observer in self._observers:
            observer.began(run, step)

    def delivered(self, run: Paused, line: Line) -> None:
        if self.done:
            return
        if not (expected := self._expected[self._stream(line)]):
            if not self._cut_short and not self._lost_track:
                self._differ(None, "nothing more for " + printable(line.to), _text(line))
            return
        recorded = expected.popleft()
        if (
            any(getattr(line, key) != getattr(recorded, key) for key in ("kind", "sender", "to", "type", "raised"))
            or (self._compares_text and not may_be_same(_body(line), _body(recorded)))
            or (line.dropped != recorded.dropped and not self._cut_short)
        ):
            self._differ(recorded.n, _text(recorded), _text(line))
            return
        self.matched, self.done = line.n, recorded.n == self._until
        self._unmatched -= not recorded.dropped
        for observer in self._observers:
            observer.before_step(run, recorded)
            observer.delivered(run, recorded)

    def compare_ends(self, failure: RunFailure | None) -> None:
        end = self._end
        cut_short = self._cut_short
        ending = "the run ended" if failure is None else printable(str(failure))
        if self._lost_track:
            ending = "the thread that went on here in the record could not"
        alike = (failure and failure.law) == end.get("law") and not self._lost_track
        if alike and failure is not None and self.exact and failure.law == "crash":
            alike = failure.actor == end.get("culprit")
        missing = [lines[0] for lines in self._expected.values() if lines and not (cut_short and lines[0].dropped)]
        if missing and not (alike and failure is not None and cut_short):
            line = min(missing, key=lambda line: line.n)
            self._differ(line.n, _text(line), f"no such message; {ending}")
        elif not alike and self._trace.end is not None and (end.get("law") or not cut_short):
            self._differ(None, printable(str(end.get("failure") or "the run ended")), ending)

    def _differ(self, number: int | None, recorded: str, replayed: str) -> None:
        self.differs = ReplayDiffers.of(self._trace.header, number, recorded, replayed)
        self.differs.followed = self._follower.followed
        self.done = True


def replay(program: ThreadProgram, trace: Recording, until: int | None, observers: Sequence[Observer]) -> Outcome:
    recorded = RecordedRun(trace)
    comparison = _Comparison(recorded, until, program.compares_text, observers)
    settings = Settings(recorded.case, recorded.bounds, keep_values=not recorded.is_masked)
    if not comparison.exact:  # on real threads the program went on after a crash, and for as long as it liked
        max_steps = MAX_STEPS + STEPS_A_LINE * len(comparison.lines)
        bounds = replace(recorded.bounds, max_steps=max_steps, allow_crashes=True)
        settings = replace(settings, bounds=bounds, last_ticks=sys.maxsize)
    run = play(program, settings, comparison, [comparison], set(), Lasting())
    if not comparison.exact and run.crashes:
        run = replace(run, failure=run.crashes[0])
    if not comparison.done:
        comparison.compare_ends(run.failure)
    if comparison.differs is not None:
        raise comparison.differs
    if comparison.done:
        run = replace(run, records=list(run.records)[: comparison.matched])
    return Outcome(run.summary)
