"""Searches one scenario after another with one engine, and makes a failure as small as it can be."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.choice import Chooser
from ..core.choosers import Repeat, choices_of
from ..core.engine import Race
from ..core.errors import BadInput, printable
from ..core.inspection import Observer
from ..core.options import Options
from ..core.origin import Origin, origin_of_module
from ..instrument.rewrite.swapping import packages_to_watch
from ..search.exhaustive import exhaust
from ..search.reporting import Report, shrink_and_report
from ..search.sampling import batches, play_sample
from ..threads import AsUsual, Case, ThreadEngine, ThreadRun, thread_bounds, under_control
from ..trace.output import NewFile
from .interrupting import with_one_interruption
from .operations import Call, How
from .pasting import as_a_test
from .program import ScenarioProgram
from .scenario import Scenario
from .spec import Spec
from .subject import Subject
from .switches import Switches
from .telling import Finding
from .verdict import Unsafe

#: A scenario is played in so many orders. If it has more, so many more are drawn by chance.
MOST_ORDERS, SAMPLED_RUNS = 60, 30


@dataclass(frozen=True)
class Tried:
    scenario: Scenario
    runs: int
    #: How it failed, and why not all of its orders were played.
    law: str | None = None
    gap: str | None = None
    #: As a history's. None as the call, with no reason, if its threads never began.
    trouble: tuple[Call | None, str] | None = None


class _Engine(ThreadEngine):
    #: The latest run that failed while a narrator listened.
    told: ThreadRun | None = None

    def is_fresh_start_to_blame(self) -> bool:
        """The sequential plays start just as fresh."""
        return False

    def play(
        self, case: Case, chooser: Chooser, observers: Sequence[Observer] = (), as_usual: AsUsual | None = None
    ) -> ThreadRun:
        run = super().play(case, chooser, observers, as_usual)
        if observers and run.law is not None:
            self.told = run
        return run


class Trial:
    def __init__(self, spec: Spec, seed: int, statistics: Sequence[str]) -> None:
        self._spec = spec
        self._subject = spec.subject
        self._seed = seed
        self._statistics = statistics
        self._program = ScenarioProgram(spec, Scenario(()))
        self._engine = _Engine(self._program, thread_bounds(Options(max_delay=0)), _packages_of(spec.subject.kind))
        #: Of the latest search: the run that failed, and the data races.
        self._failing: ThreadRun | None = None
        self._races: set[Race] = set()

    @contextmanager
    def ready(self) -> Iterator[None]:
        with under_control(self._subject.make), self._engine.ready():
            yield

    def search(self, scenario: Scenario) -> Tried:
        """A statistic with a data race may lose an update, so the scenario is then searched with that read too."""
        tried = self._search(scenario)
        racy = {each.name for each in self._races if not each.exempt}
        reads = [Call(each, How.GET) for each in self._statistics if f"{self._subject.name}.{each}" in racy]
        if not reads or tried.law is not None or tried.trouble is not None:
            return tried
        again = self._search(replace(scenario, after=(*reads, *scenario.after)))
        return replace(again, runs=tried.runs + again.runs)

    def _search(self, scenario: Scenario) -> Tried:
        engine = self._engine
        program = self._program
        program.scenario = scenario
        self._spec.forget()
        self._failing = None
        self._races.clear()
        case = engine.cases(self._seed)[0]
        runs = 0
        began = False

        def play(chooser: Chooser) -> ThreadRun | None:
            nonlocal runs, began
            if runs == MOST_ORDERS:
                return None
            runs += 1
            run = engine.play(case, chooser)
            engine.knowledge.switch_points |= run.discovered
            self._races |= run.races
            began |= any(place.part >= 0 for place in program.history.results)
            self._failing = None if run.law is None else run
            return run if run.law is None and program.history.trouble is None else None

        found = exhaust(play, engine.knowledge)
        if program.history.trouble is not None or not began:
            return Tried(scenario, runs, trouble=program.history.trouble or (None, ""))
        if self._failing is None and not found.is_done:
            runs += self._sample()
        gap = found.incomplete_reason or (None if found.is_done else f"it has more than {MOST_ORDERS} orders")
        return Tried(scenario, runs, None if self._failing is None else str(self._failing.law), gap)

    def _sample(self) -> int:
        with closing(batches(self._engine, "mixed", SAMPLED_RUNS, self._seed, None)) as played:
            for batch in played:
                self._races |= batch.races
                if batch.report is not None:
                    run = play_sample(self._engine, "mixed", self._seed, batch.last_run, batch.census)
                    assert isinstance(run, ThreadRun)
                    self._failing = None if run.law is None else run
                    return batch.last_run
        return SAMPLED_RUNS

    def report(self, scenario: Scenario, trace: Path | NewFile | None) -> Unsafe | None:
        """None if it does not fail again."""
        if (run := self._smallest(scenario)) is None:
            return None
        engine = self._engine
        engine.told = None
        names = list(map(self._subject.name_of, range(len(self._program.scenario.threads))))
        simple = None if self._subject.is_async else with_one_interruption(engine, run, names)
        detailed = engine.detailed(run) if simple is None else simple.run
        with self._subject.sandbox.guarding(is_on=False):  # for the trace
            failure = shrink_and_report(engine, 1, Report.of(run), detailed, trace, seed=self._seed, shrunk=simple)
        run = engine.told or run
        switches = Switches(self._program)
        again = engine.play(run.case, Repeat(choices_of(run.steps)), [switches])
        if again.failure is None:
            return None
        finding = Finding(self._spec, self._program.history)
        lines = [finding.headline(), "", *(f"    {each}" for each in finding.table()), ""]
        if again.failure.exception is not None:
            lines[0] = f"{self._subject.name} is not {self._subject.stage.noun}-safe: a thread of its own crashed."
        else:
            lines += finding.expected()
        lines += switches.sentences()
        if again.failure.waits or again.failure.exception is not None:
            waits = [each for each in again.failure.waits if each.site is not None]
            lines += replace(again.failure, waits=waits, advice=()).lines()[0 if again.failure.is_cycle else 1 :]
        test = as_a_test(finding, needs_timing=any(step.fault for step in again.steps))
        methods = sorted(self._program.scenario.methods)
        return Unsafe(again.failure.law, "\n".join(map(printable, lines)), methods, test, failure.trace)

    def _failing_again(self, scenario: Scenario) -> ThreadRun | None:
        """A failure counts only if it comes twice. For one that was just found here, one more run shows that."""
        if (run := self._failing) is not None and scenario is self._program.scenario:
            self._spec.forget()  # what the sequential plays gave may have been chance
            if self._engine.play(run.case, Repeat(choices_of(run.steps))).law == run.law:
                return run
        self._search(scenario)
        return self._failing

    def _smallest(self, scenario: Scenario) -> ThreadRun | None:
        run = self._failing_again(scenario)
        is_smaller = run is not None
        while is_smaller:
            is_smaller = False
            for place in reversed(scenario.places()):
                smaller = scenario.without(place) if place in scenario.places() else None
                if smaller is not None and self._search(smaller).law is not None:
                    scenario, run, is_smaller = smaller, self._failing, True
        self._program.scenario = scenario
        return run


def _packages_of(kind: type | None) -> list[str]:
    """To be watched from the start."""
    packages: list[str] = []
    for base in () if kind is None else kind.__mro__:
        origin = origin_of_module(base.__module__)
        name = base.__module__.partition(".")[0] if origin is Origin.INSTALLED else base.__module__
        if origin is Origin.INSTALLED or (origin is Origin.STANDARD and base is kind):
            try:
                packages += packages_to_watch([name]) or ()
            except BadInput:  # the search stands in for it
                continue
    return packages


def search_in_a_worker(
    make: Any, construction: Call, is_async: bool, seed: int, statistics: Sequence[str], scenarios: Sequence[Scenario]
) -> list[Tried]:
    subject = Subject(make, construction, is_async=is_async)
    with under_control(make), subject.in_use():
        return _search_each(Spec(subject), seed, statistics, scenarios)


def _search_each(spec: Spec, seed: int, statistics: Sequence[str], scenarios: Sequence[Scenario]) -> list[Tried]:
    """Once this has returned, nothing holds the objects that were made, and they can be collected."""
    spec.play([()])  # which shows its class
    trial = Trial(spec, seed, statistics)
    with trial.ready():
        return [trial.search(each) for each in scenarios]
