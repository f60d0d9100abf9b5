"""The engine for an unmodified program."""

import gc
import math
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from random import Random

from ..core.choice import Bounds, Chooser
from ..core.choosers import Fifo, Repeat, choices_of
from ..core.engine import Engine, Follower, Run
from ..core.errors import BadInput
from ..core.inspection import Observer
from ..core.options import Options
from ..core.outcome import Interrupted, Outcome
from ..core.record import Recording
from ..core.text.masking import new_mask
from ..instrument.races.site import WATCH
from ..instrument.rewrite.swapping import Swap, packages_to_watch
from ..trace.output import save_trace
from . import real
from .control import pinning
from .control.controller import MAX_STEPS
from .control.settings import MAX_HOLD, AsUsual, Case, Settings
from .knowledge import ThreadKnowledge
from .patches import install
from .playing import play
from .program import ThreadProgram
from .record.recorder import Recorder
from .replay.comparison import replay
from .replay.following import RecordedRun, WithNewAccesses
from .result import ThreadRun
from .story.narrator import ThreadNarrator

YOUNG_OBJECTS = 5000
#: Watching a package takes time, so a sample's first runs ask for it only once it has raced.
QUICK_RUNS = 10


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
        max_hold=MAX_HOLD if options.max_delay is None else options.max_delay,
        cancel=options.cancel,
        sleeps_as_io=bool(options.sleeps_as_io),
    )


class ThreadEngine(Engine[Case]):
    knowledge: ThreadKnowledge
    lists_bounds = False

    def __init__(
        self, program: ThreadProgram, bounds: Bounds | None = None, watch: object = False, *, keep_values: bool = False
    ) -> None:
        self.keep_values = keep_values
        self.program = program
        self.bounds = bounds or thread_bounds(Options())
        packages = packages_to_watch(watch)
        self._swap = None if packages is None else Swap(packages)
        self.knowledge = ThreadKnowledge(self._swap, self.bounds.cancel)
        self._origins = (float(math.ceil(real.wall_clock())), float(math.ceil(real.monotonic())))

    @staticmethod
    def of(program: ThreadProgram, options: Options) -> "ThreadEngine":
        return ThreadEngine(program, thread_bounds(options), options.watch, keep_values=options.keep_values)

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
        return [self.with_switch_points(Case(seed, self._origins, is_thorough=True))]

    def more_cases(self, case: Case) -> Sequence[Case]:
        """With the next seed, each set of tasks is in the opposite order."""
        return [case._replace(seed=case.seed ^ 1)] if self.knowledge.orders_tasks else []

    def check_provable(self) -> None:
        if 0 < self.bounds.max_delay < math.inf and not self.knowledge.has_loop:
            raise BadInput(
                "with no asyncio loop, an exhaustive search takes a max_delay of 0 or inf, and nothing between"
            )

    def draw(self, random: Random, run: int) -> Case:
        return self.with_switch_points(Case(random.getrandbits(32), self._origins, is_thorough=run > QUICK_RUNS))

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

    def play(
        self, case: Case, chooser: Chooser, observers: Sequence[Observer] = (), as_usual: AsUsual | None = None
    ) -> ThreadRun:
        if case.switch_points is None:
            case = self._as_known(case)
        run = self._play_as(Settings(case, self.bounds, self.keep_values, as_usual=as_usual), chooser, observers)
        if run.law is not None and self.is_fresh_start_to_blame():
            run = replace(run, law=None, failure=None, signature=None, unfinished=True, needs_restart=True)
        self.knowledge.add(run)
        return run

    def _as_known(self, case: Case) -> Case:
        sites = frozenset(each for each in self.knowledge.switch_points if not each.startswith(WATCH))
        if self._swap is None or case.watch is None:
            return case._replace(switch_points=sites)
        self._swap.add(self.knowledge.watched)
        return case._replace(switch_points=sites, watch=self._swap.packages)

    def _play_as(self, settings: Settings, chooser: Chooser, observers: Sequence[Observer] = ()) -> ThreadRun:
        return play(self.program, settings, chooser, observers, self.knowledge.learned, self.knowledge.afresh.lasting)

    def is_fresh_start_to_blame(self) -> bool:
        """See afresh.py."""

        def again(run: ThreadRun) -> ThreadRun:
            chooser = Repeat(choices_of(run.steps), Fifo())
            return self._play_as(Settings(run.case, run.bounds, self.keep_values), chooser)

        return self.knowledge.afresh.is_to_blame(again)

    def narrator(self, wanted: Container[int]) -> ThreadNarrator:
        return ThreadNarrator(wanted, new_mask(self.keep_values))

    def replay(self, trace: Recording, until: int | None = None, observers: Sequence[Observer] = ()) -> Outcome:
        return replay(self.program, trace, until, observers)

    def follow(self, trace: Recording) -> tuple[Case, Follower]:
        recorded = RecordedRun(trace)
        self.knowledge.switch_points |= recorded.case.switch_points or frozenset()
        if self._swap is not None and recorded.case.watch:
            self._swap.add(recorded.case.watch)
        return recorded.case._replace(is_thorough=True), recorded.follower()

    def with_switch_points(self, case: Case) -> Case:
        watch = None if self._swap is None else self._swap.packages
        return case._replace(switch_points=None, watch=watch, models_loops=True)

    def detailed(self, run: Run[Case]) -> Run[Case]:
        if not run.discovered or not run.races or not run.repeatable:
            return run
        before = run.case.switch_points or frozenset()
        sites = {each for each in run.discovered if not each.startswith(WATCH)}
        again = self.play(run.case._replace(switch_points=before | sites), WithNewAccesses(run.steps, before))
        return again if (again.law, again.signature) == (run.law, run.signature) else run

    def assumptions(self) -> list[str]:
        return self.knowledge.assumptions(self.bounds)
