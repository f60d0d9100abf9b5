"""Decides one test's result. A test that is red stays red. One that is green stays green, unless it has a race.

1. The first run is under control, in the order that real threads mostly take, and in real time until a thread starts.
   If it passes and starts none, that is all. If it passes and does, the search begins, and `PytestEngine.check` looks
   at any failure that it finds.
2. If the first run fails, a few other schedules are tried. If one passes, that is a race, to be checked likewise.
3. If none passes, or the test cannot be controlled, the control itself may be to blame: its virtual time, say. The
   test is run as usual, and if it passes then, the summary names it as not searched.
4. A test that has passed in virtual time is run once more, by real_threads.py. That comes last, so that the search has
   the run which fills the caches.

Half a run can leave state that fails the next. So a test that is unlikely to be searchable, or that needs real
randomness, is run as usual first. With a marker the user has asked for a search, so nothing is run as usual, and a
test that cannot be searched fails.
"""

import math
from dataclasses import replace
from pathlib import Path
from random import Random

from ..core.choice import Bounds, Chooser
from ..core.choosers import Fifo, Repeat, choices_of, random_chooser
from ..core.failure import Kind
from ..core.libraries import pytest_internals as internals
from ..core.options import Options
from ..core.process.watchdog import can_wake_caller
from ..search.budget import Budget
from ..search.reporting import Report, shrink_and_report
from ..search.search import search
from ..search.verdict import UNTRIED_RACE, Failure, Search, counted
from ..threads import RecordedRun, cleanup, patience, real
from ..trace.reader import Trace
from .engine import CrashWasARace, MainLast, Natural, NotSearched, Played, PytestEngine, TimedOut, without_verdict
from .examples import draws_examples
from .fixtures import WiderFixtures
from .options import Plan
from .program import PytestProgram, TestReports
from .real_threads import LONGEST_USUAL_SECONDS, can_run_in_real_time, confirm_pass, real_seconds, unexpected_pass
from .reminder import Reminder
from .result import LEAVES_STATE, Result
from .summary import Note, Reason
from .usual import names_a_process_pool, run_as_usual, try_as_usual

#: A schedule that reaches its timeout is taken to be endless if the first was this many times quicker.
ENDLESS_RATIO = 20
#: With no budget, a failure is shrunk for this long.
SHRINKING_SECONDS = 20
RANDOM_PROBES = 3
MOST_CRASHES_TOLD = 3
CRASH_IS_A_RACE = (
    "This crash comes only in some orders, so it is a race. "
    "If it is meant, mark the test with @pytest.mark.frenzy(allow_crashes=True)."
)


class Judge:
    def __init__(
        self, test: PytestProgram, plan: Plan, fixtures: WiderFixtures, trace: Path, *, is_marked: bool
    ) -> None:
        self._test = test
        self._plan = plan
        self._fixtures = fixtures
        self._trace = trace
        self._is_marked = is_marked
        self._engine = PytestEngine(test, plan, Reminder(test.name).after_a_run)
        shrinking = SHRINKING_SECONDS if plan.seconds == math.inf else math.inf
        self._budget = Budget(plan.seconds, shrinking=shrinking, clock=real.clock)
        #: The first whole run, if that was a usual one, and the name of a fixture that has a thread running.
        self._usual: TestReports | None = None
        self._threaded_fixture: str | None = None
        #: What the summary is to say of a test that passes.
        self._remarks: list[str] = []
        self._counts_real_run = False

    def judge(self, recorded: RecordedRun | None) -> Result:
        """With a `recorded` run, only that is followed."""
        try:
            return self._judge(recorded)
        finally:
            self._engine.knowledge.afresh.leave_state()

    def _judge(self, recorded: RecordedRun | None) -> Result:
        self._fixtures.prepare(self._test.item)
        self._threaded_fixture = self._fixtures.with_a_thread(self._test.item)
        result = self._under_control(recorded)
        first = self._engine.first
        if self._may_hide_a_pass(result) and (red := unexpected_pass(self._engine)) is not None:
            return red
        if self._is_marked or self._usual or first is None or result.attempt is not self._engine.passed:
            return result
        was_as_usual = first.attempt.waited < self._real_seconds() and not self._test.timeouts.was_extended
        if result.note.reason in (Reason.NO_THREAD, Reason.SKIPPED) and was_as_usual:
            return result
        if self._needs_real_threads(first):
            return confirm_pass(self._engine, result, first, is_a_schedule=self._counts_real_run)
        why = f"it waits for {first.attempt.waited:,.0f} s, so it was run only in virtual time"
        return replace(result, note=replace(result.note, why="; ".join(filter(None, (result.note.why, why)))))

    def _may_hide_a_pass(self, result: Result) -> bool:
        """Whether it is a strict xfail that has failed, and only under control."""
        if self._is_marked or self._usual or result.note.reason is not Reason.FAILED:
            return False
        return result.attempt.failed_as_expected and internals.is_strict_xfail(self._test.item)

    def _under_control(self, recorded: RecordedRun | None) -> Result:
        try:
            if recorded is not None:
                result = self._follow(recorded)
            else:
                result = self._usual_first() or self._follow_committed() or self._search()
            if self._is_marked and self._test.timeouts.was_extended and result.attempt is self._engine.passed:
                self._engine.play_unwatched()  # which may reach the timeout
            return result
        except NotSearched as stopped:
            note = Note(stopped.reason, stopped.why, self._engine.schedules)
        except TimedOut as stopped:
            if (failed := self._timed_out(stopped.error)) is not None:
                return failed
            note = Note(Reason.UNCONTROLLED, "it reached its timeout, and control makes a test slower")
        finally:
            self._engine.free_survivors()
        if self._is_marked:
            return Result(TestReports(), note, f"This test has the frenzy marker, but {note.reason.value}: {note.why}")
        if (kept := self._usual or self._engine.passed) is not None:
            return Result(kept, note)
        self._engine.clear_away()
        usual = run_as_usual(self._test).attempt
        story = f"It was first begun under control, and broken off: {note.why}. If that left state behind which has "
        return Result(usual, note, story=f"{story}now failed it, mark it no_frenzy." if usual.failed else None)

    def _real_seconds(self) -> float:
        return 0.0 if self._is_marked else real_seconds(self._test)

    def _needs_real_threads(self, first: Played) -> bool:
        return not (self._is_marked or self._usual) and can_run_in_real_time(self._test, first)

    def _usual_first(self) -> Result | None:
        item = self._test.item
        if self._is_marked or not (self._threaded_fixture or draws_examples(item) or names_a_process_pool(item)):
            return None
        usual = run_as_usual(self._test)
        self._usual = usual.attempt
        if usual.used_a_process_pool:
            raise NotSearched(Reason.UNCONTROLLED, "it uses a process pool, whose workers the search cannot schedule")
        if not usual.started_a_thread:
            return self._without_threads(usual.attempt)
        if usual.attempt.failed:
            return Result(usual.attempt, Note(Reason.FAILS))
        self._fixtures.stop_actors(item)
        return None

    def _without_threads(self, attempt: TestReports) -> Result:
        if attempt.skipped:
            return Result(attempt, Note(Reason.SKIPPED))
        if self._threaded_fixture is not None:
            why = f"it starts no thread itself, and that of its fixture {self._threaded_fixture} outlasts a run"
            raise NotSearched(Reason.UNCONTROLLED, why)
        first = self._engine.first
        if first is not None and first.run.has_outsider:
            raise NotSearched(Reason.UNCONTROLLED, "it starts no thread itself, and uses one from outside the test")
        foreign = first.run.loops.foreign if first is not None and first.run.loops is not None else None
        return Result(
            attempt, Note(Reason.NO_THREAD, foreign or ("it has the frenzy marker" if self._is_marked else ""))
        )

    def _follow_committed(self) -> Result | None:
        """A trace that passes has no bearing on the search that follows."""
        engine = self._engine
        path = self._plan.replay
        if path is None:
            return None
        recorded = RecordedRun(Trace(path))
        bounds = recorded.bounds
        if not self._plan.options.allow_crashes:
            bounds = replace(bounds, allow_crashes=False, expected_crashes=())
        found = self._search_from(recorded, bounds, replace(self._plan.options, strategy="mixed", runs=1))
        follower = engine.follower
        assert follower is not None
        if found.failure is not None:
            return self._failed(found.verdict, found.failure)
        if follower.followed == follower.total:
            self._remarks.append(f"it followed all of {path.name}, and the failure did not come back")
        else:
            self._remarks.append(
                f"it could follow {path.name} only to step {follower.followed:,} of {follower.total:,}, so that trace "
                "no longer tests this code and shows no fix"
            )
        engine.knowledge.switch_points = frozenset()
        return None

    def _follow(self, recorded: RecordedRun) -> Result:
        found = self._search_from(recorded, recorded.bounds, self._plan.options)
        if found.failure is not None:
            return self._failed(found.verdict, found.failure)
        return self._passed(Reason.PROVED if found.complete else Reason.SAMPLED, found.verdict)

    def _search_from(self, recorded: RecordedRun, bounds: Bounds, options: Options) -> Search:
        engine = self._engine
        own = engine.bounds
        engine.bounds = bounds
        try:
            return search(engine, options, trace=self._trace, recorded=recorded.trace, budget=self._budget)
        finally:
            engine.bounds = own

    def _search(self) -> Result:
        engine = self._engine
        first = self._play_first(Natural(), spares=not self._is_marked)
        if first.run.failure is not None:
            return self._failed_at_once(first)
        engine.count(first)
        if not first.run.is_concurrent and not self._plan.prove:
            return self._without_threads(self._usual or first.attempt)
        engine.knowledge.switch_points |= first.run.discovered
        if engine.bounds.allow_crashes and not self._is_marked:
            engine.allow_only_the_crashes_of(first)
        options = self._plan.options
        if not options.can_prove:
            # The run on real threads is one of the schedules, but a data race needs two under control.
            self._counts_real_run = options.runs > 2 and self._needs_real_threads(first)
            options = replace(options, runs=options.runs - 1 - self._counts_real_run)
        try:
            with engine.quietly():
                found = search(engine, options, trace=self._trace, budget=self._budget)
        except CrashWasARace:
            return self._crashed_in_one_order(first)
        if found.failure is not None:
            return self._failed(found.verdict, found.failure)
        return self._found_nothing(found, options)

    def _play_first(self, chooser: Chooser, number: int = 0, *, spares: bool = False) -> Played:
        return self._engine.play_first(chooser, number, real_seconds=self._real_seconds(), spares=spares)

    def _found_nothing(self, found: Search, options: Options) -> Result:
        engine = self._engine
        if found.complete and engine.gap is None:
            if options.watch is False:
                self._remarks.append("its shared state was not watched, so the proof leaves out data races")
            return self._passed(Reason.PROVED)
        if engine.has_untried_race:
            self._remarks.append(f"its last schedule {UNTRIED_RACE}")
        if not options.can_prove:
            if found.runs < options.runs:
                self._remarks.append(f"its budget of {self._plan.seconds:g} s was spent")
            return self._passed(Reason.SAMPLED)
        why = engine.gap or "; ".join(found.unproved)
        if self._plan.prove and engine.passed is not None and not engine.passed.skipped:
            note = Note(Reason.FAILED, f"there is no proof: {why}", engine.schedules)
            return Result(
                TestReports(), note, f"This test must be proved, and there is no proof: {why}.", found.verdict
            )
        if engine.gap is None:
            self._remarks.append(f"its exhaustive search was cut short, which proves nothing: {why}")
        return self._passed(Reason.SAMPLED, found.verdict if self._is_marked else None)

    def _crashed_in_one_order(self, first: Played) -> Result:
        """The engine no longer allows the crash, so the first schedule now fails."""
        engine = self._engine
        with engine.quietly():
            again = engine.again(first)
        if again.run.failure is None:
            why = f"a crash came in its first run only, so it leaves state behind ({first.run.crashes[0]})"
            raise NotSearched(Reason.UNREPEATABLE, why)
        engine.first = engine.latest
        return self._report(again)

    def _failed_at_once(self, first: Played) -> Result:
        engine = self._engine
        failure = first.run.failure
        assert failure is not None
        if failure.kind is Kind.UNCONTROLLED:
            raise without_verdict(failure)
        is_alone = not first.run.is_concurrent
        is_expected = first.attempt.failed_as_expected
        if is_alone and first.attempt.ended and failure.law == "crash" and (is_expected or not _met_the_control(first)):
            return Result(first.attempt, Note(Reason.NO_THREAD))
        if self._is_marked or is_expected:
            return self._report(first)
        runs = [first]
        with engine.quietly():
            for number, chooser in enumerate([] if is_alone else self._probes(failure.kind), 1):
                runs.append(other := self._play_first(chooser, number))
                if other.run.failure is None:
                    engine.count(other)
                    return self._report(first)
        if not _may_be_our_doing(runs, passed_as_usual=self._usual is not None):
            return self._report(first)
        engine.clear_away()
        tried = try_as_usual(self._test, _time_to_end(first))
        self._fixtures.stop_actors(self._test.item)
        if tried is None:
            return self._report(first)
        usual = tried.attempt
        if usual.failed and self._usual is not None:
            raise NotSearched(Reason.UNREPEATABLE, LEAVES_STATE)
        if usual.failed and not is_alone:
            return self._report(first)
        if usual.failed:
            return Result(first.attempt if first.attempt.failed else usual, Note(Reason.FAILS))
        if failure.law == "crash" and all(each.attempt.others_were_ready for each in runs):
            return self._report(first)  # it does not wait for a thread, and is lucky
        saw_virtual_time = first.run.reads_clock and first.run.seconds > 0
        if self._usual is None and failure.kind is Kind.CRASH and not saw_virtual_time:
            with engine.quietly():
                if self._play_first(Repeat(choices_of(first.run.steps), Fifo())).run.failure is None:
                    return Result(first.attempt, Note(Reason.FAILS))  # only the first time, as it would without us
        self._usual = self._usual or usual
        raise NotSearched(Reason.UNCONTROLLED, f"it passes as usual, but on no schedule that was tried ({failure})")

    def _probes(self, kind: Kind) -> list[Chooser]:
        if kind is Kind.ENDLESS:  # each takes seconds
            return [Fifo()]
        return [MainLast(), Fifo(), *(random_chooser("mixed", Random(each)) for each in range(RANDOM_PROBES))]

    def _report(self, failed: Played) -> Result:
        engine = self._engine
        with engine.quietly(), engine.ready():
            engine.schedules += 1
            engine.check(failed)
            detailed = engine.detailed(failed.run)
            failure = shrink_and_report(engine, 1, Report.of(failed.run), detailed, self._trace, self._budget)
        size = counted(failure.deliveries, "delivery", "deliveries") if failure.deliveries else "these steps"
        return self._failed(f"The first run failed. Shrunk to {size}:\n\n{failure.story}", failure)

    def _timed_out(self, error: BaseException) -> Result | None:
        engine = self._engine
        limit = self._test.timeouts.limit(self._test.item) or 0
        if engine.failing is not None:  # as it was being shrunk
            return self._failed("\n".join(engine.failing.run.story()), None)
        if engine.first is not None and engine.first.attempt.seconds * ENDLESS_RATIO < limit:
            story = f"Schedule {engine.schedules + 1:,} did not end, and the first took only "
            story += f"{engine.first.attempt.seconds:.2g} s. There is no trace of a run that was cut off."
            return Result(TestReports(), Note(Reason.FAILED, schedules=engine.schedules + 1), error, story)
        return (
            Result(TestReports(), Note(Reason.UNCONTROLLED, "it reached its timeout"), error)
            if self._is_marked
            else None
        )

    def _failed(self, story: str, failure: Failure | None) -> Result:
        failing = self._engine.failing
        assert failing is not None
        assert failing.run.failure is not None
        attempt = TestReports()
        error = None
        if (last := failing.attempt.failed_in) is None:
            error = failing.run.failure.lines()[0]
            if failing.run.failure.kind is Kind.CRASH and self._engine.expects_crashes:
                story = f"{story}\n\n{CRASH_IS_A_RACE}"
        else:
            attempt.phases = failing.attempt.phases[: failing.attempt.phases.index(last) + 1]
        if crashes := failing.run.crashes:  # which may be how it all began
            told = (line for crash in crashes[:MOST_CRASHES_TOLD] for line in crash.lines())
            story = "\n".join([story, "", "Crashes that were allowed in this run:", *told])
        note = Note(Reason.FAILED, "; ".join(self._remarks), self._engine.schedules)
        return Result(attempt, note, error, story, None if failure is None else failure.trace)

    def _passed(self, reason: Reason, warning: str | None = None) -> Result:
        engine = self._engine
        assert engine.passed is not None
        if engine.passed.skipped:
            return Result(engine.passed, Note(Reason.SKIPPED))
        why = "; ".join(filter(None, (*self._remarks, engine.gap)))
        note = Note(reason, why, engine.schedules, list(engine.crashes))
        return Result(self._usual or engine.passed, note, warning=warning)


def _met_the_control(played: Played) -> bool:
    """Whether a run with one thread did anything that goes otherwise under control."""
    run = played.run
    return (
        len(run.steps) > 1 or run.reads_clock or run.has_children or run.met_the_world or played.attempt.drew_at_random
    )


def _may_be_our_doing(runs: list[Played], *, passed_as_usual: bool) -> bool:
    """Every one of these runs failed. Whether a usual run could show that the control is to blame."""
    first = runs[0]
    failure = first.run.failure
    assert failure is not None
    if failure.law != "crash":
        return not failure.is_cycle and can_wake_caller()
    if not first.attempt.failed:  # a thread's crash fails no usual run
        return False
    return passed_as_usual or not all(each.attempt.others_were_ready for each in runs)


def _time_to_end(played: Played) -> float | None:
    """How long a usual run may take, if this one did not end."""
    run = played.run
    if run.law == "crash":  # a signal, say, may cut a long wait short
        return None if run.seconds <= LONGEST_USUAL_SECONDS else patience()
    slept = run.seconds if run.seconds < LONGEST_USUAL_SECONDS else 0
    if run.law == "stuck" and run.seconds < LONGEST_USUAL_SECONDS:  # it may only be long
        return slept + 10 * patience()
    if run.has_children or cleanup.foreign_names([]):  # something outside it may yet help
        return slept + 3 * patience()
    return slept + patience()
