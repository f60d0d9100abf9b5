"""Does what a trace of our own actors did, for as long as today's actors can."""

from collections.abc import Sequence

from ...core.choice import Step
from ...core.engine import Follower
from ...core.errors import BadInput
from ...core.record import RUNTIME, Line
from ..program import Cue
from ..recording import as_recorded
from ..schedulers.pending_mail import DeliveryStep
from ..schedulers.replay import decode_input
from ..searchable import Searchable


def recorded_input(program: Searchable, lines: Sequence[Line]) -> list[Cue]:
    cues = []
    for line in lines:
        if _is_input(program, line) and _is_followed(program, line):
            message = decode_input(program, line)
            if message is None:
                raise BadInput(f"delivery {line.n} cannot be followed: {program.name} takes no such {line.type}")
            cues.append(Cue(min(line.queued, line.t), line.to, message, line.sender))
    return sorted(cues, key=lambda cue: cue.at)


class TraceFollower(Follower):
    """Delivers each message in its recorded turn and at its recorded time, matched by sender, receiver and type."""

    def __init__(self, program: Searchable, lines: Sequence[Line]) -> None:
        self._program = program
        last = max((line.n for line in lines if not line.dropped or line.fault), default=0)
        self._lines = [line for line in lines[:last] if _is_followed(program, line)]
        self._next = self.followed = 0
        self.total = sum(not _was_dropped(line) for line in self._lines)

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        while self._next < len(self._lines):
            line = self._lines[self._next]
            self._next += 1
            found = self._match(line, steps)
            if _was_dropped(line):  # a timer that found nobody; other mail is dropped with no step
                if found is not None and not found.offers.is_alive(line.to):
                    return found
            elif found is None or not self._as_recorded(found, line):
                return None
            else:
                self.followed += 1
                found.at = line.t if line.t != max(now, found.due) and line.t <= found.latest else None
                return found
        return None

    def _match(self, line: Line, steps: Sequence[Step]) -> DeliveryStep | None:
        timer = line.due is not None or _is_input(self._program, line)
        alike = [
            step
            for step in steps
            if step.actor == line.to
            and isinstance(step, DeliveryStep)
            and (step.delivery.sender, type(step.delivery.body).__name__) == (line.sender, line.type)
            and (step.delivery.due is not None) == timer
        ]
        if len(alike) < 2:
            return alike[0] if alike else None
        return min(
            alike,
            key=lambda found: (
                as_recorded(found.delivery.body, found.delivery) != line.body,
                abs(found.due - (line.due or 0)),
            ),
        )

    def _as_recorded(self, found: DeliveryStep, line: Line) -> bool:
        """Give the letter the line's fault, if the bounds allow it."""
        # A user's handler that raised may have been fixed since, so it runs again.
        crashed = line.crashed is not None and (line.injected or not self._program.validated)
        for fault in found.faults:
            if fault == line.fault or (fault == "crashed" and crashed):
                found.fault = fault
        return line.fault in (None, found.fault)


def _is_input(program: Searchable, line: Line) -> bool:
    return line.sender in program.outside and line.sender != RUNTIME


def _was_dropped(line: Line) -> bool:
    return line.dropped and line.fault is None


def _is_followed(program: Searchable, line: Line) -> bool:
    if line.to in program.outside or any(kind.__name__ == line.type for kind in program.queries):
        return False
    return not _was_dropped(line) or (line.due is not None and line.to != line.sender and not _is_input(program, line))
