"""Searches a student's code in each scenario of an exercise. Every limit here counts steps, runs or states.

A small scenario is first played fairly, and then with each of that run's steps starved in turn, which shows whatever
gives up after a while. Then comes the strongest of these that fits its limit:

1. For actors, every state.
2. Every order.
3. Every order of the first few steps of each lane, as many as fit, and a sample of the other orders.

A large scenario is only sampled. So is the timing of code that reads the clock. A variant is played in lockstep, and
then in every order if that fits its share of the effort, or else in a sample. `Coverage` says which it was.

Effort is counted in steps, since a run of code that uses a pool is several times as long as one that uses a lock.
"""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any

from ...actors.engine import ActorRun
from ...actors.schedulers.pending_mail import DeliveryStep
from ...actors.states.objects import Refusal
from ...core.choice import Chooser
from ...core.engine import Engine, Run
from ...search.exhaustive import exhaust
from ...search.reporting import Report, shrink_and_report
from ...search.verdict import Failure, counted
from ...threads import under_control
from ..actor_scenario import SECONDS
from ..lesson import Lesson
from ..solution import Solution
from .choosers import LONGEST_BACK_OFF, Bounded, Fair, Lockstep, Shuffling, Starving
from .engines import MAX_STEPS, OnActors, OnThreads

#: A step is starved for up to this many others, and this many steps of a run are.
STARVING, MOST_STARVED = 1200, 100
#: To begin and end a run costs as much as this many steps.
RUN_EFFORT = 20
#: For all the scenarios of an exercise together: the tries at every order, those up to a depth, and the variants.
ORDERS_EFFORT, DEPTHS_EFFORT, VARIANTS_EFFORT = 30_000, 20_000, 20_000
#: Of a long run fewer steps are starved, so that their number times its length is at most this.
STARVING_EFFORT = 4000
#: Once this much is spent, starving and sampling get a third of their usual effort.
MUCH_EFFORT = 40_000
#: For one scenario. The second of each is for code that polls, whose states and orders may well have no end.
MOST_STATES, MOST_STATES_POLLING = 100_000, 2000
#: Even the first step of each lane has too many orders, past this many runs.
MOST_FIRST_ORDERS = 480
#: A sample ends at whichever of these comes first.
SAMPLE_RUNS, SAMPLE_STEPS = 100, 5000
DEPTHS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 30)
#: With no sign of polling, this depth is only a guard.
DEEP = 200
#: The most seconds that pass before each step, in the samples for code that reads the clock.
PACES = (0.01, 0.5, 5.0, 100.0, 100_000.0)
#: For such code, each step in turn is also this late.
LATENESSES = (100.0, 10_000_000.0)

Marked = OnActors | OnThreads


class CutShort(Exception):
    """There is no verdict. Its text fits "The search was cut short: ..."."""


@dataclass
class Failed(Exception):
    engine: Engine[Any]
    run: Run[Any]
    #: A shortest run, from the search by states.
    is_shortest: bool = False


@dataclass
class Coverage:
    """What has been played so far."""

    runs: int = 0
    effort: int = 0
    orders: int = 0
    states: int = 0
    #: By title, the scenarios that were searched only so deep, and those that were only sampled, with the runs.
    depths: dict[str, int] = field(default_factory=dict)
    samples: dict[str, int] = field(default_factory=dict)
    #: How many of the variants were played in every order.
    whole_variants: int = 0
    reads_clock: bool = False
    #: The state whose races the file marks as harmless, and so hides from the search.
    exempt: set[str] = field(default_factory=set)


class Examination:
    def __init__(self, lesson: Lesson, solution: Solution, most_runs: int, tick: Callable[[], None]) -> None:
        self.coverage = Coverage()
        #: The scenario that it is at.
        self.title = ""
        self._lesson = lesson
        self._solution = solution
        self._most_runs = most_runs
        self._tick = tick
        self._has_few_states = lesson.exercise.kind == "actors"
        self._switch_points = frozenset[str]()
        self._left_for_orders = ORDERS_EFFORT
        self._left_for_variants = VARIANTS_EFFORT

    def search(self) -> None:
        """Raises `Failed`, `CutShort`, or `BadInput` for a file that is unfit."""
        exercise = self._lesson.exercise
        on_actors = exercise.kind == "actors"
        with nullcontext() if on_actors else under_control():  # once, and not for each of dozens of variants
            for number, self.title in enumerate(exercise.titles):
                engine: Marked = (OnActors if on_actors else OnThreads)(
                    self._lesson, self._solution, number, self._tick
                )
                engine.knowledge.switch_points = self._switch_points
                with engine.ready():
                    if self.title in exercise.variants:
                        self._vary(engine, len(exercise.titles) - number)
                    else:
                        self._search_scenario(engine, number)
                self._switch_points = engine.knowledge.switch_points

    def report(self, failed: Failed, trace: Path) -> Failure:
        engine = failed.engine
        run = failed.run
        with engine.ready():
            if len(run.steps) >= MAX_STEPS:  # no shorter run is stuck, so there is nothing to shrink
                return shrink_and_report(engine, 1, replace(Report.of(run), repeatable=False), None, trace)
            return shrink_and_report(
                engine, 1, Report.of(run), engine.detailed(run), trace, shortest=failed.is_shortest
            )

    def _search_scenario(self, engine: Marked, number: int) -> None:
        length, polls = self._starve(engine)
        if self.title in self._lesson.exercise.large:
            self.coverage.samples[self.title] = self._sample(engine, length, self._within_means(SAMPLE_STEPS))
        elif not self._by_states(number, polls) and not self._by_orders(engine, polls):
            self._sample(engine, length, self._within_means(SAMPLE_STEPS) // 2)
        if engine.reads_clock:
            self.coverage.reads_clock = True
            self._sample(engine, length, self._within_means(SAMPLE_STEPS), PACES)

    def _vary(self, engine: Marked, to_come: int) -> None:
        """What one variant leaves of its share goes to the others."""
        coverage = self.coverage
        began = coverage.effort
        share = self._left_for_variants // to_come
        while (first := self._play(engine, Lockstep(DEEP))).needs_restart:
            pass
        found = None
        with suppress(CutShort):  # a variant claims no proof, and the limits on runs and time are met again below
            found = self._exhaust(engine, DEEP, lambda: coverage.effort >= began + share // 2)
        if found is not None and not found[1]:
            coverage.whole_variants += 1
        else:
            self._sample(engine, len(first.steps), max(share // 3, 2 * len(first.steps)))
        self._left_for_variants -= coverage.effort - began

    def _starve(self, engine: Marked) -> tuple[int, bool]:
        """Returns the length of a fair run, and whether anything polls."""
        while (fair := self._play(engine, Fair())).needs_restart:
            pass
        polls = False
        is_large = self.title in self._lesson.exercise.large
        starved = fair.steps[:MOST_STARVED]
        starved = starved[:: 1 + len(starved) * len(fair.steps) // self._within_means(STARVING_EFFORT)]
        for late in (0.0, *LATENESSES):
            for step in starved if not is_large and (engine.reads_clock or not late) else ():
                self._play(engine, chooser := Starving(step.name, MOST_STARVED if late else STARVING, late))
                polls |= chooser.outlasted
        return len(fair.steps), polls

    def _within_means(self, effort: int) -> int:
        return effort if self.coverage.effort < MUCH_EFFORT else effort // 3

    def _sample(self, engine: Marked, length: int, most_steps: int, paces: tuple[float, ...] = (0.0,)) -> int:
        random = Random(self.title)
        runs = 0
        steps = 0
        while runs < SAMPLE_RUNS and steps < most_steps:
            chooser = Shuffling(random, 2 * length + 20, paces[runs % len(paces)])
            runs = runs + 1
            steps = steps + len(self._play(engine, chooser).steps)
        return runs

    def _by_states(self, number: int, polls: bool) -> bool:
        if self._has_few_states:
            engine = OnActors(self._lesson, self._solution, number, self._tick, by_states=True)
            with suppress(Refusal):
                most = MOST_STATES_POLLING if polls else MOST_STATES
                found = engine.survey(engine.cases(0)[0], most, lambda states: self._tick())
                if found.interrupted:
                    raise KeyboardInterrupt
                if found.failing is not None and not _backs_off_for_long(found.failing):
                    raise Failed(engine, found.failing, is_shortest=True)
                if found.complete:
                    self.coverage.states += found.states + found.starting
                    return True
        self._has_few_states = False
        return False

    def _by_orders(self, engine: Marked, polls: bool) -> bool:
        """Returns whether that was every order."""
        coverage = self.coverage
        limit = coverage.effort + self._left_for_orders
        found = None if polls else self._exhaust(engine, DEEP, lambda: coverage.effort >= limit)
        self._left_for_orders = limit - coverage.effort
        deepest = DEEP
        if found is None:
            limit = coverage.effort + DEPTHS_EFFORT // len(self._lesson.exercise.scenarios)
            last_run = coverage.runs + MOST_FIRST_ORDERS

            def is_spent() -> bool:
                return coverage.runs >= last_run if found is None else coverage.effort >= limit

            for depth in DEPTHS:
                if (deeper := self._exhaust(engine, depth, is_spent)) is None:
                    break
                found = deeper
                deepest = depth
                if not found[1]:
                    break
        if found is None:
            raise CutShort(f"'{self.title}' has too many orders, even of each first step")
        orders, is_bounded = found
        self.coverage.orders += orders
        if is_bounded:
            self.coverage.depths[self.title] = deepest
        return not is_bounded

    def _exhaust(self, engine: Marked, depth: int, is_spent: Callable[[], bool]) -> tuple[int, bool] | None:
        """The number of orders, and whether the depth left any out. None if its effort is spent first."""
        is_bounded = False

        def play(chooser: Chooser) -> Run[Any] | None:
            nonlocal is_bounded
            if is_spent():
                return None
            bounded = Bounded(chooser, depth)
            run = self._play(engine, bounded)
            is_bounded |= bounded.was_reached
            return run

        found = exhaust(play, engine.knowledge)
        if found.incomplete_reason is not None:
            raise CutShort(found.incomplete_reason)
        return (found.orders, is_bounded) if found.is_done else None

    def _play(self, engine: Engine[Any], chooser: Chooser) -> Run[Any]:
        if self.coverage.runs >= self._most_runs:
            raise CutShort(f"it reached its limit of {counted(self._most_runs, 'run')} with orders still to play")
        run = engine.play(engine.cases(0)[0], chooser)
        self.coverage.runs += 1
        self.coverage.effort += len(run.steps) + RUN_EFFORT
        self.coverage.exempt |= {race.name for race in run.races if race.exempt}
        engine.knowledge.switch_points |= run.discovered
        if run.law is not None and (self.title in self._lesson.exercise.scenarios or not _is_still_backing_off(run)):
            raise Failed(engine, run)
        return run


def _is_still_backing_off(run: Run[Any]) -> bool:
    """Whether its only fault is work left for a timer past the end, as when a crowd of orders shares one back-off."""
    if not (isinstance(run, ActorRun) and run.failure is None and _backs_off_for_long(run)):
        return False
    summary = run.outcome.summary
    is_undone = {each["law"] for each in summary["violations"]} <= {law for law, _ in summary["left_undone"]}
    return is_undone and any(line.dropped and (line.due or 0) > SECONDS for line in run.lines)


def _backs_off_for_long(run: Run[Any]) -> bool:
    """The search by states may starve a message until a back-off outgrows the run, which is no fault of the code."""
    return sum(isinstance(step, DeliveryStep) and step.delay > LONGEST_BACK_OFF for step in run.steps) > 1
