"""Runs a plain program again as its trace says, and stops at the first message that differs."""

import sys
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from ..runtime.choice import Step
from ..runtime.errors import printable
from ..runtime.outcome import Outcome
from ..trace.format import Line
from ..trace.reader import Trace
from ..trace.replay import ReplayDiffers
from .baton import MAX_STEPS, Baton
from .following import ByMailbox, BySchedule, Record
from .letters import Letter
from .playing import play
from .program import PlainProgram
from .running import Member, Trouble, crash_of

#: No run takes this many steps for each of its messages, unless it is stuck.
STEPS_A_LINE = 100


def _as_text(each: Line | Letter, text: str) -> str:
    verb = {"reply": "raised " if each.raised else "returned "}.get(each.kind or "", "")
    return printable(f"{each.sender} -> {each.to} {verb}{text}{' [dropped]' * each.dropped}")


def _line_text(line: Line) -> str:
    return _as_text(line, str((line.body or {}).get("text"))) + (printable(f" ({line.site})") if line.site else "")


class _Replaying(Baton):
    """Compares each letter with its line, as it comes."""

    def __init__(self, record: Record, until: int | None, compares_text: bool) -> None:
        self.lines = [line for line in record.trace if line.kind != "finish"]
        self.recorded_end = record.trace.end
        #: A run on real threads has no one order, only an order for each mailbox.
        self.exact = record.schedule is not None
        self.follower = BySchedule(record.schedule) if record.schedule else ByMailbox(self.lines, to_the_end=True)
        steps = MAX_STEPS + STEPS_A_LINE * len(self.lines)
        bounds = record.bounds if self.exact else replace(record.bounds, max_steps=steps)
        super().__init__(record.case.seed, self, bounds, set())
        if not self.exact:
            self.last_ticks = sys.maxsize
        self.expected: defaultdict[Hashable, deque[Line]] = defaultdict(deque)
        for line in self.lines:
            self.expected[self._stream(line)].append(line)
        self.differs: ReplayDiffers | None = None
        self.first_crash: Trouble | None = None
        self.reached = False
        self.on_line: Callable[[Line], None] = lambda line: None
        self.leave: Callable[[], bool] = bool
        #: Whether the record ends at an arbitrary point, as far as the other threads are concerned.
        end = self.recorded_end
        self.cut_short = end is None or (not self.exact and not end.get("settled"))
        self._until, self._compares_text = until, compares_text
        self._unmatched = sum(not line.dropped for line in self.lines)
        self._release = record.trace.header.release

    def _stream(self, each: Line | Letter) -> Hashable:
        return None if self.exact else (each.sender, "reply") if each.kind == "reply" else each.to

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        self.reached |= self.leave()
        if self.differs is not None or self.reached:
            return None
        if self.cut_short and not self._unmatched and not (self.recorded_end or {}).get("law"):
            self.reached = True
            return None
        return self.follower.choose(steps, now)

    def note(self, letter: Letter) -> None:
        if self.closing or self.differs is not None or self.reached:
            return
        super().note(letter)
        expected = self.expected[self._stream(letter)]
        if not expected:
            if not self.cut_short and not self.unfinished:
                self.differ(None, "nothing more for " + printable(letter.to), _as_text(letter, letter.text))
            return
        line = expected.popleft()
        if (
            (line.kind, line.sender, line.to, line.type, line.raised)
            != (letter.kind, letter.sender, letter.to, letter.type, letter.raised)
            or (self._compares_text and (line.body or {}).get("text") != letter.text)
            or (line.dropped != letter.dropped and not self.cut_short)
        ):
            self.differ(line.n, _line_text(line), _as_text(letter, letter.text))
            return
        self._unmatched -= not line.dropped
        self.reached = line.n == self._until
        self.on_line(line)

    def close(self, trouble: Trouble | None) -> None:
        self.reached |= self.unfinished and self.differs is not None
        super().close(self.first_crash or trouble)

    def crashed(self, member: Member, error: BaseException) -> None:
        if self.exact:
            super().crashed(member, error)
        elif not self.closing:  # on real threads the program went on
            self.first_crash = self.first_crash or crash_of(member, error)

    def differ(self, number: int | None, recorded: str, replayed: str) -> None:
        self.differs = self.differs or ReplayDiffers(number, recorded, replayed, self._release)

    def compare_ends(self) -> None:
        end, trouble = self.recorded_end or {}, self.trouble
        ending = "the run ended" if trouble is None else printable(trouble.headline)
        if self.unfinished:
            ending = "the thread that went on here in the record could not"
        alike = (trouble and trouble.law) == end.get("law") and not self.unfinished
        if alike and trouble is not None and self.exact and trouble.law == "crash":  # the same actor and exception
            alike = trouble.headline.split()[0] == str(end.get("failure")).split()[0]
        missing = [lines[0] for lines in self.expected.values() if lines and not (self.cut_short and lines[0].dropped)]
        if missing and not (alike and trouble is not None and self.cut_short):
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
    record = Record(trace)
    baton = _Replaying(record, until, compares_text)
    baton.on_line, baton.leave = on_line, leave
    run = play(program, record.case, baton)
    if not baton.reached:
        baton.compare_ends()
    if baton.differs is not None:
        raise baton.differs
    return Outcome(run.summary)
