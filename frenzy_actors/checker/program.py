"""A scenario as a program for the search. A run of it fails if no sequential order explains its history."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..core.failure import Kind, RunFailure
from ..core.record import Recording
from ..threads import ThreadRun
from .recorded import as_options, recorded_in
from .scenario import History, Scenario
from .spec import PlayProgram, Spec, note_trouble
from .telling import Finding

NOT_LINEARIZABLE = "not linearizable"


class ScenarioProgram(PlayProgram):
    def __init__(self, spec: Spec, scenario: Scenario) -> None:
        super().__init__(spec.subject)
        self.spec = spec
        self.scenario = scenario
        #: Of the latest run.
        self.history = History(scenario)

    def _run(self) -> None:
        self.history = History(self.scenario)
        self.work = partial(self.subject.together, self.history)
        super()._run()

    def review(self, run: ThreadRun) -> ThreadRun:
        history = self.history
        failure = run.failure
        if failure is None or failure.kind is not Kind.CRASH:  # which a thread of the object's own has had
            note_trouble(history, run)
            is_over = not run.unfinished and history.trouble is None
            failure = self._failure(history, failure) if is_over and not self.spec.explains(history) else None
        law = None if failure is None else failure.law
        notes = {"scenario": as_options(self.subject, self.scenario)} if failure else {}
        return replace(run, law=law, failure=failure, signature=law, repeatable=True, notes=notes)

    def _failure(self, history: History, waits: RunFailure | None) -> RunFailure:
        finding = Finding(self.spec, history)
        if waits is not None:
            reason = waits.reason if waits.kind is Kind.DEADLOCK else "a call goes round for ever"
            return replace(waits, kind=Kind.DEADLOCK, reason=reason, advice=finding.table())
        law = "crash" if finding.crashed else NOT_LINEARIZABLE
        return RunFailure(Kind.LAW, finding.headline(), broken=law, advice=[*finding.table(), *finding.expected()])


def recorded_program(trace: Recording, make: Callable[..., object]) -> ScenarioProgram:
    subject, scenario = recorded_in(trace, make)
    return ScenarioProgram(Spec(subject), scenario)
