"""A plain pykka program, as the search sees it."""

import math
from collections.abc import Hashable, Sequence
from pathlib import Path
from random import Random

from ..runtime.choice import Bounds, Chooser
from ..search.subject import Follower, Subject
from ..trace.reader import Trace
from ..trace.replay import ReplayDiffers
from . import real
from .baton import LAST_TICKS, Baton
from .following import Record
from .playing import Case, PlainRun, play
from .program import PlainProgram
from .replay import replay

DEFAULT_BOUNDS = Bounds(order="causal", max_delay=0.0)


class PlainSubject(Subject[Case]):
    #: Whether a replay must repeat the text of each message, and not only its type.
    compares_text = True

    def __init__(self, program: PlainProgram, bounds: Bounds = DEFAULT_BOUNDS) -> None:
        self.program = program
        self.bounds = bounds
        self._origins = (float(math.ceil(real.wall_clock())), float(math.ceil(real.monotonic())))
        self._learned: set[Hashable] = set()
        self._cut_timers = False

    def cases(self, seed: int) -> Sequence[Case]:
        return [Case(seed, self._origins)]

    def draw(self, random: Random, run: int) -> Case:
        return Case(random.getrandbits(32), self._origins)

    def play(self, case: Case, chooser: Chooser) -> PlainRun:
        baton = Baton(case.seed, chooser, self.bounds, self._learned)
        run = play(self.program, case, baton)
        self._cut_timers |= baton.cut_timers
        return run

    def replay(self, trace: Path) -> str | None:
        try:
            replay(self.program, Trace(trace), compares_text=self.compares_text)
        except ReplayDiffers as differs:
            return str(differs)
        return None

    def follow(self, trace: Trace) -> tuple[Case, Follower]:
        record = Record(trace)
        return record.case, record.follower()

    def assumptions(self) -> list[str]:
        return [
            "Threads share data only through messages, futures, locks, events and queues, and each run starts afresh.",
            *[f"Timers fire at most {LAST_TICKS} times after the function has returned."] * self._cut_timers,
        ]
