"""Runs a plain program again as its trace says, and stops at the first message that differs."""

import sys
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from ...core.choice import Step
from ...core.errors import printable
from ...core.outcome import Outcome, ReplayDiffers
from ...core.record import Line
from ...trace.reader import Trace
from ..program import PlainProgram
from ..records import MessageRecord
from ..state import RunFailure, ThreadState, crash_of
from .following import ByMailbox, BySchedule, RecordedRun
from .playing import play
from .scheduler import MAX_STEPS, ThreadController

#: No run takes this many steps for each of its messages, unless it is stuck.
STEPS_A_LINE = 100


def _as_text(each: Line | MessageRecord, text: str) -> str:
    verb = {"reply": "raised " if each.raised else "returned "}.get(each.kind or "", "")
    return printable(f"{each.sender} -> {each.to} {verb}{text}{' [dropped]' * each.dropped}")


def _line_text(line: Line) -> str:
    return _as_text(line, str((line.body or {}).get("text"))) + (printable(f" ({line.site})") if line.site else "")


class _Replaying(ThreadController):
    """Compares each letter with its line, as it comes."""

    def __init__(self, recorded: RecordedRun, until: int | None, compares_text: bool) -> None:
        self.lines = [line for line in recorded.trace if line.kind != "finish"]
        self.recorded_end = recorded.trace.end
        #: A run on real threads has no one order, only an order for each mailbox.
        self.exact = recorded.schedule is not None
        self.follower = BySchedule(recorded.schedule) if recorded.schedule else ByMailbox(self.lines, to_the_end=True)
        steps = MAX_STEPS + STEPS_A_LINE * len(self.lines)
        bounds = recorded.bounds if self.exact else replace(recorded.bounds, max_steps=steps)
        super().__init__(recorded.case.seed, self, bounds, set())
        if not self.exact:
            self.last_ticks = sys.maxsize
        self.expected: defaultdict[Hashable, deque[Line]] = defaultdict(deque)
        for line in self.lines:
            self.expected[self._stream(line)].append(line)
        self.differs: ReplayDiffers | None = None
        self.first_crash: RunFailure | None = None
        self.reached = False
        self.on_line: Callable[[Line], None] = lambda line: None
        self.leave: Callable[[], bool] = bool
        #: Whether the record ends at an arbitrary point, as far as the other threads are concerned.
        end = self.recorded_end
        self.cut_short = end is None or (not self.exact and not end.get("settled"))
        self._until, self._compares_text = until, compares_text
        self._unmatched = sum(not line.dropped for line in self.lines)
        self._release = recorded.trace.header.release

    def _stream(self, each: Line | MessageRecord) -> Hashable:
        return None if self.exact else (each.sender, "reply") if each.kind == "reply" else each.to

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        self.reached |= self.leave()
        if self.differs is not None or self.reached:
            return None
        if self.cut_short and not self._unmatched and not (self.recorded_end or {}).get("law"):
            self.reached = True
            return None
        return self.follower.choose(steps, now)

    def note(self, record: MessageRecord) -> None:
        if self.closing or self.differs is not None or self.reached:
            return
        super().note(record)
        expected = self.expected[self._stream(record)]
        if not expected:
            if not self.cut_short and not self.unfinished:
                self.differ(None, "nothing more for " + printable(record.to), _as_text(record, record.text))
            return
        line = expected.popleft()
        if (
            (line.kind, line.sender, line.to, line.type, line.raised)
            != (record.kind, record.sender, record.to, record.type, record.raised)
            or (self._compares_text and (line.body or {}).get("text") != record.text)
            or (line.dropped != record.dropped and not self.cut_short)
        ):
            self.differ(line.n, _line_text(line), _as_text(record, record.text))
            return
        self._unmatched -= not line.dropped
        self.reached = line.n == self._until
        self.on_line(line)

    def close(self, failure: RunFailure | None) -> None:
        self.reached |= self.unfinished and self.differs is not None
        super().close(self.first_crash or failure)

    def crashed(self, member: ThreadState, error: BaseException) -> None:
        if self.exact:
            super().crashed(member, error)
        elif not self.closing:  # on real threads the program went on
            self.first_crash = self.first_crash or crash_of(member, error)

    def differ(self, number: int | None, recorded: str, replayed: str) -> None:
        self.differs = self.differs or ReplayDiffers(number, recorded, replayed, self._release)

    def compare_ends(self) -> None:
        end, failure = self.recorded_end or {}, self.failure
        ending = "the run ended" if failure is None else printable(failure.headline)
        if self.unfinished:
            ending = "the thread that went on here in the record could not"
        alike = (failure and failure.law) == end.get("law") and not self.unfinished
        if alike and failure is not None and self.exact and failure.law == "crash":  # the same actor and exception
            alike = failure.headline.split()[0] == str(end.get("failure")).split()[0]
        missing = [lines[0] for lines in self.expected.values() if lines and not (self.cut_short and lines[0].dropped)]
        if missing and not (alike and failure is not None and self.cut_short):
            line = min(missing, key=lambda line: line.n)
            self.differ(line.n, _line_text(line), f"no such message; {ending}")
        elif not alike and self.recorded_end is not None and (end.get("law") or not self.cut_short):
            self.differ(None, printable(str(end.get("failure") or "the run ended")), ending)


def replay(
    program: PlainProgram,
    trace: Trace,
    *,
    until: int | None = None,
    on_line: Callable[[Line], None] = lambda line: None,
    leave: Callable[[], bool] = bool,
    compares_text: bool = True,
) -> Outcome:
    """Raises `ReplayDiffers`. `on_line` is called on the actor's thread, just before it handles each line.

    It ends early after the line `until`, or once `leave()` is true.
    """
    recorded = RecordedRun(trace)
    controller = _Replaying(recorded, until, compares_text)
    controller.on_line, controller.leave = on_line, leave
    run = play(program, recorded.case, controller)
    if not controller.reached:
        controller.compare_ends()
    if controller.differs is not None:
        raise controller.differs
    return Outcome(run.summary)
