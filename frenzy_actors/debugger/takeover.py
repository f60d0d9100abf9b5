"""Takes over from a recorded run at any delivery, so that a person can choose another order from there."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..actors.engine import ActorEngine
from ..actors.following import TraceFollower
from ..actors.searchable import Searchable
from ..core.choice import Step
from ..core.choosers import choices_of
from ..core.errors import BadInput
from ..core.options import actor_bounds
from ..core.record import Line
from ..plain.control.following import ByMailbox, BySchedule, RecordedRun
from ..plain.control.playing import play
from ..plain.control.scheduler import ThreadController
from ..plain.program import PlainProgram
from ..trace.reader import Trace
from .actor_driver import ActorDriver
from .driver import Driver
from .plain_driver import USUAL_VERBS, PlainDriver

#: A game goes on for this long past the end of its trace.
MORE_SECONDS = 60.0


def take_over(program: Searchable | PlainProgram, trace: Trace, lines: Sequence[Line]) -> Driver:
    """`lines` are the deliveries that are to stay as they were."""
    if isinstance(program, PlainProgram):
        controller = _Following(recorded := RecordedRun(trace), lines)
        opening = choices_of(play(program, recorded.case, controller).steps)
        return PlainDriver(program, recorded.case, recorded.bounds, USUAL_VERBS, opening)
    bounds = replace(actor_bounds("exhaustive"), impose_crashes=any(line.crashed for line in lines))
    engine, follower = ActorEngine(lambda: program, bounds), TraceFollower(program, lines)
    case = engine.follow(trace)[0]
    if case.seconds != program.seconds_to_follow(0.0):
        case = replace(case, seconds=case.seconds + MORE_SECONDS)
    driver = ActorDriver(engine, case, follower)
    if follower.followed < follower.total:
        raise BadInput(f"The actors could not follow the trace past its step {follower.followed:,}")
    return driver


class _Following(ThreadController):
    """A run on real threads has no one order of steps, so it is followed as far as the mail that had been sent."""

    def __init__(self, recorded: RecordedRun, lines: Sequence[Line]) -> None:
        super().__init__(recorded.case.seed, self, recorded.bounds, set())
        sent = [line for line in recorded.trace if line.n <= len(lines) or line.queued < lines[-1].t]
        self._follower = BySchedule(recorded.schedule) if recorded.schedule else ByMailbox(sent)
        self._wanted = sum(line.kind != "finish" for line in lines) if recorded.schedule else math.inf

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        return None if len(self.records) >= self._wanted else self._follower.choose(steps, now)
