"""Takes over from a recorded run at any delivery, so that a person can choose another order from there."""

from collections.abc import Sequence
from dataclasses import replace

from ..actors.engine import ActorEngine, actor_bounds
from ..actors.replay.following import TraceFollower
from ..actors.searchable import Searchable
from ..core.choosers import choices_of
from ..core.errors import BadInput
from ..core.inspection import Observer, Paused
from ..core.options import Options
from ..core.record import Line
from ..threads import RecordedRun, ThreadEngine, ThreadProgram
from ..threads.replay.following import ByMailbox
from ..trace.reader import Trace
from .actor_driver import ActorDriver
from .driver import Driver
from .thread_driver import USUAL_VERBS, ThreadDriver

#: A program with no end of its own goes on for this long past the end of its trace.
MORE_SECONDS = 60.0


def take_over(program: Searchable | ThreadProgram, trace: Trace, lines: Sequence[Line]) -> Driver:
    """`lines` are the deliveries that are to stay as they were."""
    if isinstance(program, ThreadProgram):
        return _take_over_threads(program, RecordedRun(trace), lines)
    bounds = replace(actor_bounds(Options(strategy="exhaustive")), impose_crashes=any(line.crashed for line in lines))
    engine = ActorEngine(lambda: program, bounds)
    follower = TraceFollower(program, lines)
    case = engine.follow(trace)[0]
    if case.seconds != program.seconds_to_follow(0.0):
        case = replace(case, seconds=case.seconds + MORE_SECONDS)
    driver = ActorDriver(engine, case, follower)
    if follower.followed < follower.total:
        raise BadInput(f"The actors could not follow the trace past its step {follower.followed:,}")
    return driver


def _take_over_threads(program: ThreadProgram, recorded: RecordedRun, lines: Sequence[Line]) -> Driver:
    engine = ThreadEngine(program, recorded.bounds)
    if recorded.schedule:
        limit = _UpTo(sum(line.kind != "finish" for line in lines))
        run = engine.play(recorded.case, recorded.by_schedule(), [limit])
    else:  # a run on real threads has no one order of steps, so it is followed as far as the mail that had been sent
        sent = [line for line in recorded.trace if line.n <= len(lines) or line.queued < lines[-1].t]
        run = engine.play(recorded.case, ByMailbox(sent))
    return ThreadDriver(engine, recorded.case, USUAL_VERBS, choices_of(run.steps))


class _UpTo(Observer):
    def __init__(self, number: int) -> None:
        self._number = number
        self.done = not number

    def delivered(self, run: Paused, line: Line) -> None:
        self.done = line.n >= self._number
