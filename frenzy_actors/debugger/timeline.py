"""A recorded run that can be looked at from any delivery, forward or back. It loads a little each frame.

Who has mail and who awaits an answer is read from the trace alone. Fields and source need the program.
"""

import time
from array import array
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from ..actors.messages import Event
from ..actors.searchable import Searchable
from ..core.errors import BadInput
from ..core.inspection import MOST_MAIL, Envelope, Inspection
from ..core.outcome import ReplayDiffers, Violation
from ..core.record import OUTSIDE, Line
from ..threads import ThreadProgram
from ..trace.reader import Trace
from ..trace.selection import labels_in
from ..trace.text import brief_text
from .driver import Driver
from .picture import LATELY, MOST_ROWS, Broken, Figure, Picture, Row, Still, row_of
from .rerun import ActorRerun, Rerun, ThreadRerun
from .takeover import take_over

#: With more actors than this, a picture has only those in its chart.
FEW_ACTORS = 8
ROWS_AHEAD = 3
#: Waiting mail is looked for among this many of an actor's next deliveries.
MAIL_AHEAD = 400
RECORDED = "This is a record: press T to take over"


class Timeline:
    #: What a row is called.
    unit = "Delivery"

    def __init__(self, program: Searchable | ThreadProgram | None, trace: Trace, until: int | None = None) -> None:
        self.program = program
        self.trace = trace
        self.seed = trace.header.seed
        self.lines: list[Line] = []
        #: For each line, the latest time so far. Threads commit slightly out of the order of time.
        self.times = array("d")
        #: The deliveries with any event, and those with one that is more than routine or that break a law.
        self.eventful: list[int] = []
        self.notable: list[int] = []
        #: By the delivery at which each breaks.
        self.broken: dict[int, Broken] = {}
        self.labels: dict[str, str] = {}
        self.loaded = False
        #: Why the replay stopped short, if it did.
        self.trouble: ReplayDiffers | BadInput | None = None
        self._until = until
        self._unread = iter(trace)
        self._rerun = Rerun()
        if program is not None:
            self._rerun = (
                ThreadRerun(program, trace) if isinstance(program, ThreadProgram) else ActorRerun(program, trace)
            )
        self._routine = program.routine if isinstance(program, Searchable) else ()
        self._events: dict[int, Sequence[Event]] = {}
        self._violations = 0
        #: By actor: its deliveries, and its asks. And by ask, its reply.
        self._mail: dict[str, list[int]] = {name: [] for name in self._rerun.kinds}
        self._asks: defaultdict[str, list[int]] = defaultdict(list)
        self._replies: dict[int, int] = {}

    def load(self, seconds: float) -> None:
        """Replay further, for about this long."""
        give_up = time.perf_counter() + seconds
        try:
            while not self.loaded and (time.perf_counter() < give_up or not self.lines):
                if len(self.lines) == self._until:
                    self.loaded = True
                    if isinstance(self._rerun, ThreadRerun):
                        self._rerun.finish()
                elif (line := next(self._unread, None)) is None:
                    self.loaded = True
                    self._finish()
                else:
                    self._note(line, self._rerun.step(line))
        except (ReplayDiffers, BadInput) as trouble:
            self.loaded = True
            self.trouble = trouble
        self._mark_violations()

    def number_at(self, seconds: float) -> int:
        """The last delivery up to a time."""
        return max(1, bisect_right(self.times, seconds))

    def snapshot(self, number: int) -> Any:
        """The picture that a `Drawn` actor gives just after a delivery, if there is one."""
        return self._rerun.snapshot(number)

    def picture(self, number: int, numbers: Sequence[int]) -> Picture:
        """The run just after a delivery. Its chart has only that one and these `numbers`."""
        line = self.lines[number - 1]
        rerun = self._rerun
        rows = self._rows_around(number, numbers)
        names = list(self._mail)
        if len(names) > FEW_ACTORS:
            near = [line.to, *(name for row in reversed(rows) if row.n <= number for name in (row.to, row.sender))]
            names = [name for name in dict.fromkeys(near) if name in self._mail][:FEW_ACTORS]
            names.sort(key=lambda name: (name.partition("-")[0], len(name), name))
        lately = {name for each in self.lines[max(0, number - LATELY) : number] for name in (each.to, each.sender)}
        before = rerun.fields(line.to, number - 1)
        source = rerun.source(line)
        actors = [
            Figure.of(
                Inspection(
                    name,
                    Still(rerun.kinds.get(name), rerun.fields(name, number) or {}),
                    self._waiting(name, number),
                    not alive,
                    *self._wait_of(name, number),
                ),
                before if name == line.to else None,
            )
            for name in names
            if (alive := rerun.is_alive(name, number)) or (alive is False and name in lately)
        ]
        broken = self.broken.get(max((each for each in self.broken if each <= number), default=0))
        now = self.times[number - 1]
        return Picture(actors, rows, number, line.to, source, broken, self.snapshot(number), now)

    def take_over(self, number: int) -> Driver:
        """A run that has gone as this one did up to a delivery. It needs the program."""
        assert self.program is not None
        return take_over(self.program, self.trace, self.lines[:number])

    def _rows_around(self, number: int, numbers: Sequence[int]) -> list[Row]:
        end = bisect_right(numbers, number) + ROWS_AHEAD
        return [self._row(each) for each in sorted({number, *numbers[max(0, end - MOST_ROWS) : end]})]

    def _row(self, number: int) -> Row:
        return row_of(self.lines[number - 1], self._events.get(number))

    def _was_sent(self, line: Line, number: int) -> bool:
        if line.cause is not None:
            return line.cause <= number
        now = self.times[number - 1]
        return line.queued < now or (line.kind is None and line.queued == now)

    def _waiting(self, name: str, number: int) -> list[Envelope]:
        numbers = self._mail[name]
        first = bisect_right(numbers, number)
        ahead = (self.lines[each - 1] for each in numbers[first : first + MAIL_AHEAD])
        sent = [line for line in ahead if line.kind not in ("reply", "finish") and self._was_sent(line, number)]
        return [
            Envelope(
                str(line.n),
                line.sender,
                name,
                brief_text(line),
                "timer" if line.due else "message",
                line.cause,
                RECORDED,
            )
            for line in sent[:MOST_MAIL]
        ]

    def _wait_of(self, name: str, number: int) -> tuple[str | None, str | None]:
        asks = self._asks.get(name, [])
        index = bisect_left(asks, number)
        for ask in (self.lines[each - 1] for each in asks[max(0, index - 1) : index + 2]):
            if (ask.n <= number or self._was_sent(ask, number)) and self._replies.get(ask.n, number + 1) > number:
                return f"{ask.to} to answer {brief_text(ask)}", ask.to
        waits = (self.trace.end or {}).get("waits") if self.broken and number >= min(self.broken) else None
        for wait in waits if isinstance(waits, list) else ():
            if isinstance(wait, dict) and wait.get("actor") == name and wait.get("for"):
                return str(wait["for"]), str(wait["on"]) if wait.get("on") else None
        return None, None

    def _note(self, line: Line, events: Sequence[Event] | None) -> None:
        self.lines.append(line)
        self.times.append(max(line.t, self.times[-1] if self.times else 0.0))
        if line.kind is not None:
            self._mail.setdefault(line.sender, [])
        if line.to not in OUTSIDE or line.kind is not None:
            self._mail.setdefault(line.to, []).append(line.n)
        if line.kind == "ask":
            self._asks[line.sender].append(line.n)
        elif line.kind == "reply" and line.cause is not None:
            self._replies[line.cause] = line.n
        if line.events or line.crashed or line.fault or line.raised:
            self.eventful.append(line.n)
            self.labels.update(labels_in(line))
            if events:
                self._events[line.n] = events
            if not events or not all(isinstance(event, self._routine) for event in events):
                self.notable.append(line.n)

    def _finish(self) -> None:
        self._mark_violations()
        end = self.trace.end or {}
        last = next((line.n for line in reversed(self.lines) if not line.dropped or line.fault), len(self.lines))
        if isinstance(failure := end.get("failure"), str):
            crash = next(
                (line.n for line in reversed(self.lines) if line.crashed and line.to == end.get("culprit")), last
            )
            self._mark(Broken("crash", failure, (crash,)))
        if self.program is None:
            with suppress(msgspec.ValidationError):
                for violation in msgspec.convert(end.get("violations", ()), list[Violation]):
                    self._mark(Broken.of(violation).at(min(last, max(violation.deliveries, default=last))))
        self._rerun.finish()
        self._mark_violations(last)

    def _mark_violations(self, at: int | None = None) -> None:
        violations = self._rerun.violations
        for violation in violations[self._violations :]:
            self._mark(Broken.of(violation) if at is None else Broken.of(violation).at(at))
        self._violations = len(violations)

    def _mark(self, broken: Broken) -> None:
        number = max(broken.rows, default=0)
        if 0 < number <= len(self.lines) and self.broken.setdefault(number, broken) is broken:
            for numbers in (self.eventful, self.notable):
                if numbers[bisect_left(numbers, number) :][:1] != [number]:
                    insort(numbers, number)
