"""Decides one test's result. A test that is green stays green, unless it has a race.

1. The first run is under control, in the order that real threads mostly take. If it passes and starts no thread, that
   is all. If it passes and does, the search begins, and `PytestEngine.check` looks at any failure that it finds.
2. If the first run fails, a few other schedules are tried. If one passes, that is a race, to be checked likewise.
3. If none passes, or the test cannot be controlled, the control itself may be to blame: its virtual time, say. The
   test is run as usual, and if it passes then, the summary names it as not searched.

Half a run can leave state that fails the next. So a test that is unlikely to be searchable, or that needs real
randomness, is run as usual first. With a marker the user has asked for a search, so nothing is run as usual, and a
test that cannot be searched fails.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from ..core.choice import Chooser
from ..core.choosers import Fifo, Repeat, choices_of, random_chooser
from ..core.failure import Kind
from ..core.watchdog import can_wake_caller
from ..plain import cleanup
from ..plain.control.patience import patience
from ..plain.following import RecordedRun
from ..search.reporting import Report, shrink_and_report
from ..search.search import search
from ..search.verdict import Failure, counted, describe_bounds
from ..trace.reader import Trace
from .engine import MainLast, Natural, NotSearched, Played, PytestEngine, TimedOut, without_verdict
from .examples import draws_examples
from .fixtures import WiderFixtures
from .options import Options
from .program import Attempt, PytestProgram
from .summary import Note, Reason
from .usual import names_a_process_pool, run_as_usual, try_as_usual

#: A test that sleeps for longer than this counts on virtual time, and is never run as usual.
LONGEST_USUAL_SECONDS = 60
#: A schedule that reaches its timeout is taken to be endless if the first was this many times quicker.
ENDLESS_RATIO = 20
RANDOM_PROBES = 3
MOST_CRASHES_TOLD = 3


@dataclass(frozen=True)
class Result:
    #: The reports to give.
    attempt: Attempt
    note: Note
    #: What makes the test fail, if its own reports do not: a line, or an exception.
    error: str | BaseException | None = None
    #: The schedule that failed, in words, and its trace.
    story: str | None = None
    trace: Path | None = None
    warning: str | None = None


class Judge:
    def __init__(
        self, test: PytestProgram, options: Options, fixtures: WiderFixtures, trace: Path, *, is_marked: bool
    ) -> None:
        self._test, self._options, self._fixtures, self._trace = test, options, fixtures, trace
        self._is_marked = is_marked
        self._engine = PytestEngine(test, options)
        #: The first whole run, if that was a usual one, and the name of a fixture that has a thread running.
        self._usual: Attempt | None = None
        self._threaded_fixture: str | None = None
        self._remark: str | None = None

    def judge(self, recorded: RecordedRun | None) -> Result:
        """With a `recorded` run, only that is followed."""
        self._fixtures.prepare(self._test.item)
        self._threaded_fixture = self._fixtures.with_a_thread(self._test.item)
        try:
            if recorded is not None:
                return self._follow(recorded, self._options.runs, self._options.strategy)
            return self._usual_first() or self._follow_committed() or self._search()
        except NotSearched as stopped:
            note = Note(stopped.reason, stopped.why)
        except TimedOut as stopped:
            if (result := self._timed_out(stopped.error)) is not None:
                return result
            note = Note(Reason.UNCONTROLLED, "it reached its timeout, and control makes a test slower")
        finally:
            self._engine.free_survivors()
        if self._is_marked:
            return Result(Attempt(), note, f"This test has the frenzy marker, but {note.reason.value}: {note.why}")
        if (kept := self._usual or self._engine.passed) is not None:
            return Result(kept, note)
        self._engine.clear_away()
        usual = run_as_usual(self._test).attempt
        story = f"It was first begun under control, and broken off: {note.why}. If that left state behind which has "
        return Result(usual, note, story=f"{story}now failed it, mark it no_frenzy." if usual.failed else None)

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

    def _without_threads(self, attempt: Attempt) -> Result:
        if attempt.skipped:
            return Result(attempt, Note(Reason.SKIPPED))
        if self._threaded_fixture is not None:
            why = f"it starts no thread itself, and that of its fixture {self._threaded_fixture} outlasts a run"
            raise NotSearched(Reason.UNCONTROLLED, why)
        first = self._engine.first
        if first is not None and first.run.controller.world.has_outsider:
            raise NotSearched(Reason.UNCONTROLLED, "it starts no thread itself, and uses one from outside the test")
        return Result(attempt, Note(Reason.NO_THREAD, "it has the frenzy marker" * self._is_marked))

    def _follow_committed(self) -> Result | None:
        if self._options.replay is None:
            return None
        result, follower = self._follow(RecordedRun(Trace(self._options.replay)), 1, "mixed"), self._engine.follower
        if follower is not None and follower.followed < follower.total:
            self._remark = (
                f"it could follow {self._options.replay.name} only to step {follower.followed:,} of {follower.total:,}"
            )
        return result if result.note.reason is Reason.FAILED else None

    def _follow(self, recorded: RecordedRun, runs: int, strategy: str) -> Result:
        engine = self._engine
        engine.bounds = recorded.bounds
        if self._options.replay is not None and not self._options.bounds.allow_crashes:
            engine.bounds = replace(recorded.bounds, allow_crashes=False)
        try:
            found = search(
                engine,
                strategy=strategy,
                runs=runs,
                seed=self._options.seed,
                trace=self._trace,
                recorded=recorded.trace,
            )
        finally:
            engine.bounds = self._options.bounds
        if found.failure is not None:
            return self._failed(found.verdict, found.failure)
        return self._passed(Reason.PROVED if found.complete else Reason.SAMPLED, found.verdict)

    def _search(self) -> Result:
        engine, options = self._engine, self._options
        first = engine.play_first(Natural(), spares=not self._is_marked)
        if first.run.failure is not None:
            return self._failed_at_once(first)
        engine.count(first)
        if len(first.run.controller.threads) == 1:
            return self._without_threads(self._usual or first.attempt)
        is_exhaustive = options.strategy == "exhaustive"
        runs = options.runs if is_exhaustive else options.runs - 1
        if not runs:
            return self._passed(Reason.SAMPLED)
        with engine.quietly():
            found = search(engine, strategy=options.strategy, runs=runs, seed=options.seed, trace=self._trace)
        if found.failure is not None:
            return self._failed(found.verdict, found.failure)
        if is_exhaustive and not found.complete:
            self._remark = self._remark or engine.gap or "its exhaustive search was cut short, which proves nothing"
            return self._passed(Reason.SAMPLED, found.verdict if self._is_marked else None)
        return self._passed(Reason.PROVED if found.complete else Reason.SAMPLED)

    def _failed_at_once(self, first: Played) -> Result:
        engine, failure, controller = self._engine, first.run.failure, first.run.controller
        assert failure is not None
        if failure.kind is Kind.UNCONTROLLED:
            raise without_verdict(failure)
        is_alone = len(controller.threads) == 1
        is_expected = any(hasattr(report, "wasxfail") for _, report in first.attempt.phases)
        if is_alone and first.attempt.ended and failure.law == "crash" and (is_expected or not _met_the_control(first)):
            return Result(first.attempt, Note(Reason.NO_THREAD))
        if self._is_marked or is_expected:
            return self._report(first)
        runs = [first]
        with engine.quietly():
            for number, chooser in enumerate([] if is_alone else self._probes(failure.kind), 1):
                runs.append(other := engine.play_first(chooser, number))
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
            raise NotSearched(Reason.UNREPEATABLE, "it passed once and then failed, so it leaves state behind")
        if usual.failed and not is_alone:
            return self._report(first)
        if usual.failed:
            return Result(first.attempt if first.attempt.failed else usual, Note(Reason.FAILS))
        if failure.law == "crash" and all(each.attempt.others_were_ready for each in runs):
            return self._report(first)  # it does not wait for a thread, and is lucky
        if self._usual is None and failure.kind is Kind.CRASH:
            with engine.quietly():
                if engine.play_first(Repeat(choices_of(first.run.steps), Fifo())).run.failure is None:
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
            failure = shrink_and_report(engine, 1, Report.of(failed.run), failed.run, self._trace)
        size = counted(failure.deliveries, "delivery", "deliveries") if failure.deliveries else "these steps"
        bounds = describe_bounds(engine.bounds, self._options.seed, engine.assumptions())
        return self._failed(f"The first run failed. Shrunk to {size}:\n\n{failure.story}\n\n{bounds}", failure)

    def _timed_out(self, error: BaseException) -> Result | None:
        engine, limit = self._engine, self._test.timeouts.limit(self._test.item) or 0
        if engine.failing is not None:  # as it was being shrunk
            return self._failed("\n".join(engine.failing.run.story()), None)
        if engine.first is not None and engine.first.attempt.seconds * ENDLESS_RATIO < limit:
            story = f"Schedule {engine.schedules + 1:,} did not end, and the first took only "
            story += f"{engine.first.attempt.seconds:.2g} s. There is no trace of a run that was cut off."
            return Result(Attempt(), Note(Reason.FAILED, schedules=engine.schedules + 1), error, story)
        return (
            Result(Attempt(), Note(Reason.UNCONTROLLED, "it reached its timeout"), error) if self._is_marked else None
        )

    def _failed(self, story: str, failure: Failure | None) -> Result:
        failing = self._engine.failing
        assert failing is not None
        assert failing.run.failure is not None
        attempt, error = Attempt(), None
        if (last := failing.attempt.failed_in) is None:
            error = failing.run.failure.lines()[0]
        else:
            attempt.phases = failing.attempt.phases[: failing.attempt.phases.index(last) + 1]
        if crashes := failing.run.controller.crashes:  # which may be how it all began
            told = (line for crash in crashes[:MOST_CRASHES_TOLD] for line in crash.lines())
            story = "\n".join([story, "", "Crashes that were allowed in this run:", *told])
        note = Note(Reason.FAILED, schedules=self._engine.schedules)
        return Result(attempt, note, error, story, None if failure is None else failure.trace)

    def _passed(self, reason: Reason, warning: str | None = None) -> Result:
        engine = self._engine
        assert engine.passed is not None
        if engine.passed.skipped:
            return Result(engine.passed, Note(Reason.SKIPPED))
        note = Note(reason, self._remark or engine.gap or "", engine.schedules, list(engine.crashes))
        return Result(self._usual or engine.passed, note, warning=warning)


def _met_the_control(played: Played) -> bool:
    """Whether a run with one thread did anything that goes otherwise under control."""
    controller = played.run.controller
    outside = controller.world.has_children or controller.world.visitor is not None
    return len(controller.steps) > 1 or controller.offers.clock_reads > 0 or outside or played.attempt.drew_at_random


def _may_be_our_doing(runs: list[Played], *, passed_as_usual: bool) -> bool:
    """Every one of these runs failed. Whether a usual run could show that the control is to blame."""
    attempt, controller = runs[0].attempt, runs[0].run.controller
    failure = controller.failure
    assert failure is not None
    if failure.law != "crash":
        return not failure.is_cycle and can_wake_caller()
    if not attempt.failed or controller.seconds > LONGEST_USUAL_SECONDS:  # a thread's crash fails no usual run
        return False
    return passed_as_usual or not all(each.attempt.others_were_ready for each in runs)


def _time_to_end(played: Played) -> float | None:
    """How long a usual run may take, if this one did not end."""
    controller = played.run.controller
    if played.run.law == "crash":
        return None
    slept = controller.seconds if controller.seconds < LONGEST_USUAL_SECONDS else 0
    may_be_long = played.run.law == "stuck" and controller.seconds < LONGEST_USUAL_SECONDS
    has_help = controller.world.has_children or bool(cleanup.foreign_names(controller.threads))
    return slept + patience() * (10 if may_be_long else 3 if has_help else 1)
