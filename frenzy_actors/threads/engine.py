"""The engine for an unmodified program."""

import gc
import math
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from random import Random

from ..core.choice import Bounds, Chooser
from ..core.choosers import Fifo
from ..core.engine import Engine, Follower, Run
from ..core.errors import BadInput
from ..core.inspection import Observer
from ..core.options import Options
from ..core.outcome import Interrupted, Outcome
from ..core.record import Recording
from ..core.text.masking import new_mask
from ..instrument.races.findings import Coverage
from ..instrument.races.site import is_site
from ..instrument.rewrite.swapping import Swap, packages_to_watch
from ..trace.output import save_trace
from . import cleanup, real
from .control import pinning
from .control.controller import MAX_STEPS, ThreadController
from .control.ending import LAST_TICKS
from .patches import install
from .playing import Case, ThreadRun, play
from .program import ThreadProgram
from .record.recorder import Recorder
from .replay.comparison import replay
from .replay.following import RecordedRun, WithNewAccesses
from .story.narrator import ThreadNarrator

YOUNG_OBJECTS = 5000


def thread_bounds(options: Options) -> Bounds:
    if options.order == "pairwise":
        raise BadInput("threads and pykka actors have real queues, so their order is 'causal', not 'pairwise'")
    if options.lose or options.duplicate:
        raise BadInput("pykka neither loses nor doubles a message, so lose and duplicate are only for a System")
    return Bounds(
        order="causal",
        max_delay=options.max_delay or 0.0,
        max_steps=options.max_steps or MAX_STEPS,
        allow_crashes=bool(options.allow_crashes),
    )


class ThreadEngine(Engine[Case]):
    discovers = True

    def __init__(
        self, program: ThreadProgram, bounds: Bounds | None = None, watch: object = False, *, keep_values: bool = False
    ) -> None:
        self.keep_values = keep_values
        self.program = program
        self.watch(watch)
        self.bounds = bounds or thread_bounds(Options())
        self._origins = (float(math.ceil(real.wall_clock())), float(math.ceil(real.monotonic())))
        self._learned: set[Hashable] = set()
        self._cut_timers = False
        self._alone: bool | None = None
        #: The threads that were there before a run which failed after a timeout.
        self._bystanders: list[str] = []
        self._coverage = Coverage()

    def watch(self, option: object) -> None:
        packages = packages_to_watch(option)
        self._swap = None if packages is None else Swap(packages)

    @contextmanager
    def ready(self) -> Iterator[None]:
        # A run's objects refer to one another. Collected a few runs at a time, most are dead at the first look.
        thresholds = gc.get_threshold()
        gc.set_threshold(max(thresholds[0], YOUNG_OBJECTS) if thresholds[0] else 0, *thresholds[1:])
        try:
            with (
                self._swap.in_place() if self._swap else nullcontext(),
                install.for_control(self.program.function),
                pinning.kept(),
            ):
                yield
        finally:
            gc.set_threshold(*thresholds)

    def cases(self, seed: int) -> Sequence[Case]:
        return [self.with_switch_points(Case(seed, self._origins))]

    def draw(self, random: Random, run: int) -> Case:
        return self.with_switch_points(Case(random.getrandbits(32), self._origins))

    def run(self, seed: int, *, virtual: bool, trace: Path | None, notify: Callable[[str], None]) -> Outcome:
        if not virtual:
            recorder = Recorder(self.program, seed, notify, self.keep_values)
            outcome = recorder.record(trace)
            if recorder.interrupted:
                raise Interrupted(outcome)
            return outcome
        played = self.play(self.cases(seed)[0], Fifo())
        if trace is not None:
            save_trace(trace, played.trace())
        return Outcome(played.summary)

    def play(self, case: Case, chooser: Chooser, observers: Sequence[Observer] = ()) -> ThreadRun:
        controller = ThreadController(
            case.seed, chooser, self.bounds, self._learned, observers, keep_values=self.keep_values
        )
        run = play(self.program, case._replace(hot=self.hot) if case.hot is None else case, controller)
        if run.findings is not None:
            self._coverage.add(run.findings)
        self._cut_timers |= controller.ending.cut_timers
        self._alone = self._alone is not False and len(controller.threads) == 1 and run.law is None
        if run.law == "crash" and any(op.timed_out and op.deadline is not None for op in controller.steps):
            self._bystanders = cleanup.foreign_names(controller.threads)
        return run

    def narrator(self, wanted: Container[int]) -> ThreadNarrator:
        return ThreadNarrator(wanted, new_mask(self.keep_values))

    def replay(self, trace: Recording, until: int | None = None, observers: Sequence[Observer] = ()) -> Outcome:
        return replay(self.program, trace, until, observers)

    def follow(self, trace: Recording) -> tuple[Case, Follower]:
        recorded = RecordedRun(trace)
        self.hot |= recorded.case.hot or frozenset()
        if self._swap is not None and recorded.case.watch:
            self._swap.add(recorded.case.watch)
        return recorded.case, recorded.follower()

    def with_switch_points(self, case: Case) -> Case:
        return case._replace(hot=None, watch=None if self._swap is None else self._swap.packages)

    @property
    def has_racy_steps(self) -> bool:
        return self._swap is not None and any(map(is_site, self.hot))

    def detailed(self, run: Run[Case]) -> Run[Case]:
        hot = run.case.hot or frozenset()
        if not run.discovered or not run.races or not run.repeatable:
            return run
        again = self.play(run.case._replace(hot=hot | run.discovered), WithNewAccesses(run.steps, hot))
        return again if (again.law, again.signature) == (run.law, run.signature) else run

    def incomplete_reason(self) -> str | None:
        return self._coverage.incomplete_reason()

    def assumptions(self) -> list[str]:
        sharing = [
            "Threads share data only through messages, futures, locks, events and queues, and each run starts afresh."
        ]
        if self._swap is not None and self._coverage.has_runs:
            sharing = self._coverage.assumptions(self._swap)
        return [
            *sharing,
            *[f"Timers fire at most {LAST_TICKS} times after the function has returned."] * self._cut_timers,
            *[
                f"Nothing waits for a thread from before the run ({', '.join(self._bystanders[:3])}), "
                "since a virtual timeout expires before it answers."
            ]
            * bool(self._bystanders),
            *["This is the program that you meant, though it started no actor and no thread."] * bool(self._alone),
        ]
