"""Takes over from a recorded run at any delivery, so that a person can choose another order from there."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..plain.baton import Baton
from ..plain.following import ByMailbox, BySchedule, Record
from ..plain.playing import play
from ..plain.program import PlainProgram
from ..runtime.choice import Step
from ..runtime.errors import BadInput
from ..search.actors import ActorSubject
from ..search.choosers import choices_of
from ..search.following import TraceFollower
from ..search.options import actor_bounds
from ..search.searchable import Searchable
from ..trace.format import Line
from ..trace.reader import Trace
from .actor_driver import ActorDriver
from .driver import Driver
from .plain_driver import USUAL_VERBS, PlainDriver

#: A game goes on for this long past the end of its trace.
MORE_SECONDS = 60.0


def take_over(program: Searchable | PlainProgram, trace: Trace, lines: Sequence[Line]) -> Driver:
    """`lines` are the deliveries that are to stay as they were."""
    if isinstance(program, PlainProgram):
        baton = _Following(record := Record(trace), lines)
        opening = choices_of(play(program, record.case, baton).steps)
        return PlainDriver(program, record.case, record.bounds, USUAL_VERBS, opening)
    bounds = replace(actor_bounds("exhaustive"), impose_crashes=any(line.crashed for line in lines))
    subject, follower = ActorSubject(lambda: program, bounds), TraceFollower(program, lines)
    case = subject.follow(trace)[0]
    if case.seconds != program.seconds_to_follow(0.0):
        case = replace(case, seconds=case.seconds + MORE_SECONDS)
    driver = ActorDriver(subject, case, follower)
    if follower.followed < follower.total:
        raise BadInput(f"The actors could not follow the trace past its step {follower.followed:,}")
    return driver


class _Following(Baton):
    """A run on real threads has no one order of steps, so it is followed as far as the mail that had been sent."""

    def __init__(self, record: Record, lines: Sequence[Line]) -> None:
        super().__init__(record.case.seed, self, record.bounds, set())
        sent = [line for line in record.trace if line.n <= len(lines) or line.queued < lines[-1].t]
        self._follower = BySchedule(record.schedule) if record.schedule else ByMailbox(sent)
        self._wanted = sum(line.kind != "finish" for line in lines) if record.schedule else math.inf

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        return None if len(self.letters) >= self._wanted else self._follower.choose(steps, now)
