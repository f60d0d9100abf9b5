"""The engine for one test. It keeps pytest's reports of the runs that matter, and checks a failure before the search
takes it for a race."""

import gc
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import pytest

from ..core.choice import Chooser, Step
from ..core.choosers import Fairness, Repeat, choices_of
from ..core.engine import Follower
from ..core.failure import Kind, RunFailure
from ..core.inspection import Observer
from ..core.record import Recording
from ..threads import AsUsual, Case, ThreadEngine, ThreadRun
from ..threads.model import MAIN
from ..threads.steps import Op
from ..threads.verbs import Verb
from .options import Plan
from .program import PytestProgram, TestReports
from .summary import Reason


@dataclass(frozen=True)
class Played:
    run: ThreadRun
    attempt: TestReports


class NotSearched(Exception):
    """Ends a search that can give no verdict."""

    def __init__(self, reason: Reason, why: str) -> None:
        self.reason = reason
        self.why = why


class TimedOut(Exception):
    """A run reached pytest-timeout's limit, and playing it again would take as long."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


class CrashWasARace(Exception):
    """A schedule has passed without a crash that the first one had, and that was taken to be on purpose."""


class Natural:
    """What real threads mostly do: a new one begins at once, and each goes on until it has to wait."""

    def __init__(self) -> None:
        self._fairness = Fairness()
        self._last = MAIN

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        ready = [step for step in steps if step.due <= now]
        new = (step for step in ready if isinstance(step, Op) and step.verb is Verb.BEGIN)
        same = (step for step in ready if step.actor == self._last)
        step = self._fairness.overdue(steps, now) or next(new, None) or next(same, steps[0])
        self._last = step.actor
        return step


class MainLast:
    """The test goes on only once its threads have done all that they can."""

    def __init__(self) -> None:
        self._fairness = Fairness()

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        others = (step for step in steps if step.actor != MAIN and step.due <= now)
        return self._fairness.overdue(steps, now) or next(others, steps[0])


def without_verdict(failure: RunFailure) -> NotSearched:
    site = "".join(f" ({each})" for each in failure.sites[-1:] if each is not None)
    why = f"{failure.actor} {failure.reason}" if failure.kind is Kind.UNCONTROLLED else str(failure)
    return NotSearched(Reason.UNCONTROLLED, why + site)


class PytestEngine(ThreadEngine):
    __test__ = False

    def __init__(self, test: PytestProgram, plan: Plan, after_each_run: Callable[[], None]) -> None:
        super().__init__(test, plan.bounds, plan.options.watch, keep_values=plan.options.keep_values)
        self.test = test
        self._seed = plan.options.seed
        self._after_each_run = after_each_run
        #: The first run that passed, the reports to give if none fails (a skip gives way to a pass), and the latest.
        self.first: Played | None = None
        self.passed: TestReports | None = None
        self.latest: Played | None = None
        #: The failure, once it has been checked. Later it is the latest run that failed alike, as that is shrunk.
        self.failing: Played | None = None
        #: How many schedules were played up to the failure, and the crashes that they allowed.
        self.schedules = 0
        self.crashes: dict[str, None] = {}
        #: Why the schedules that passed were not wholly ours to choose.
        self.gap: str | None = None
        self.follower: Follower | None = None
        #: Whether the latest schedule saw a data race at which none has switched threads yet.
        self.has_untried_race = False
        #: Where the test has raised, in each run that failed. None stands for any other failure.
        self.failed_at: set[tuple[str, int] | None] = set()
        #: Whether only the crashes of the first run are allowed, and only for as long as every run has them.
        self.expects_crashes = False
        self._left_garbage = False
        self._sparing: ThreadRun | None = None

    def draw(self, random: Random, run: int) -> Case:
        """Two tests that make a file with a random name must not draw the same one."""
        case = super().draw(random, run)
        return case._replace(seed=case.seed ^ self.test.salt)

    def follow(self, trace: Recording) -> tuple[Case, Follower]:
        case, self.follower = super().follow(trace)
        return case, self.follower

    def play_first(
        self, chooser: Chooser, number: int = 0, *, real_seconds: float = 0.0, spares: bool = False
    ) -> Played:
        """Most tests start no thread. Until one starts, the collector runs, no access is logged, and time is real
        for `real_seconds` of waiting.

        If it `spares` the threads that it leaves, they stay until another run has shown that it starts its own.
        """
        case = self.draw(Random(f"first/{self._seed}/{number}"), 0)
        return self._play(case, chooser, (), AsUsual(real_seconds, spares))

    def play(
        self, case: Case, chooser: Chooser, observers: Sequence[Observer] = (), as_usual: AsUsual | None = None
    ) -> ThreadRun:
        played = self._play(case, chooser, observers, as_usual)
        run = played.run
        if self.failing is not None:
            if (run.law, run.signature) == (self.failing.run.law, self.failing.run.signature):
                self.failing = played
        elif run.failure is not None:
            self.schedules += 1
            self.check(played)
        elif not run.unfinished:
            self.count(played)
        return run

    def count(self, passed: Played) -> None:
        self.schedules += 1
        self.first = self.first or passed
        self.latest = passed
        if self.passed is None or (self.passed.skipped and not passed.attempt.skipped):
            self.passed = passed.attempt
        self.has_untried_race = bool(passed.run.discovered and passed.run.races)
        self.crashes.update(dict.fromkeys(map(str, passed.run.crashes)))
        expected = Counter(self.bounds.expected_crashes)
        came = Counter(_fingerprints(passed))
        if expected - came and self.expects_crashes and not passed.attempt.skipped:
            self.bounds = replace(self.bounds, expected_crashes=tuple((expected & came).elements()))
            raise CrashWasARace
        if passed.run.has_outsider:
            self.gap = "it shares work with a thread that was started outside the test"
        elif passed.run.met_the_world:
            self.gap = self.gap or "it waits for the outside world, whose timing nobody chose"

    def allow_only_the_crashes_of(self, first: Played) -> None:
        """Many suites crash a thread on purpose, and that comes in every order. Any other crash is a race."""
        self.bounds = replace(self.bounds, allow_crashes=False, expected_crashes=_fingerprints(first))
        self.expects_crashes = True

    def check(self, failed: Played) -> None:
        """Keep a failure as the test's, or raise `NotSearched` if the schedule is not to blame."""
        run = failed.run
        first = self.first
        assert run.failure is not None
        if run.failure.kind is Kind.UNCONTROLLED:
            raise without_verdict(run.failure)
        if first is not None:
            if not self.still_passes(first):
                why = f"its first schedule passed, but not when played again, so it leaves state behind ({run.failure})"
                raise NotSearched(Reason.UNREPEATABLE, why)
            if _may_depend_on_the_world(run) and all(self.again(failed, seed).run.law is None for seed in (0, 1)):
                why = f"one schedule both failed and passed, by the timing of the outside world ({run.failure})"
                raise NotSearched(Reason.UNCONTROLLED, why)
        self.failing = failed

    def still_passes(self, first: Played) -> bool:
        """Twice running, since state may flip with each run.

        A first run may take steps that no other does, to fill a cache, and its seed may draw the name of a file that is
        there by now. Neither must excuse a race, so the natural order with new seeds gets its chance too.
        """
        case = first.run.case
        return (
            all(self.again(first, 0).run.law is None for _ in range(2))
            or all(self._play(case._replace(seed=case.seed + new), Natural()).run.law is None for new in (1, 2))
            or all(self.again(first, new).run.law is None for new in (3, 4))
        )

    def again(self, played: Played, new_seed: int = 0) -> Played:
        case = played.run.case
        chooser = Repeat(choices_of(played.run.steps), Natural())
        return self._play(case._replace(seed=case.seed + new_seed), chooser)

    def play_unwatched(self) -> None:
        assert self.first is not None
        with self.quietly():
            self._play(self.first.run.case._replace(watch=None, switch_points=frozenset()), Natural())

    def _play(
        self, case: Case, chooser: Chooser, observers: Sequence[Observer] = (), as_usual: AsUsual | None = None
    ) -> Played:
        left_garbage = self._left_garbage
        self._left_garbage = True
        try:
            run = super().play(case, chooser, observers, as_usual)
        except pytest.fail.Exception as error:
            if not self.test.timeouts.expired:
                raise
            raise TimedOut(error) from None
        attempt = self.test.attempt
        if run.law is not None:
            self.failed_at.add(attempt.failed_at)
        self._after_each_run()
        if self.test.timeouts.expired and attempt.failed_in and (raised := attempt.failed_in[0].excinfo):
            raise TimedOut(raised.value)
        if as_usual is not None and as_usual.spares:
            self._sparing = run
        elif self._sparing is not None and run.law is None and not run.unfinished:
            self._sparing.survivors.end_if_among(run.threads)
        self._left_garbage = left_garbage or run.law is not None or run.was_unwound
        return Played(run, attempt)

    def is_fresh_start_to_blame(self) -> bool:
        attempt = self.test.attempt
        try:
            return super().is_fresh_start_to_blame()
        finally:
            self.test.attempt = attempt

    def free_survivors(self) -> None:
        """The tests that follow may count on them, as they would without us."""
        if self._sparing is not None:
            self._sparing.survivors.set_free()

    def clear_away(self) -> None:
        """Collect what a run that was broken off has left."""
        with self.quietly():
            self.test.attempt = TestReports()
            self.test.item.funcargs = {}

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """For the runs after the first. Its warnings are enough, and a run that we cut short leaves sockets open and
        coroutines unawaited, for which pytest would blame whichever test was running when they were collected."""
        hook = sys.unraisablehook
        sys.unraisablehook = _ignore
        try:
            with warnings.catch_warnings(record=True):
                try:
                    yield
                finally:
                    if self._left_garbage:
                        self._left_garbage = False
                        gc.collect()
        finally:
            sys.unraisablehook = hook


def _may_depend_on_the_world(run: ThreadRun) -> bool:
    """A run that reads the virtual clock may compare it with a real one, as in a file's time, and that moves on."""
    return run.has_children or run.met_the_world or (run.reads_clock and run.seconds > 0)


def _fingerprints(played: Played) -> tuple[str, ...]:
    return tuple(each.fingerprint for each in played.run.crashes)


def _ignore(unraisable: Any) -> None: ...
