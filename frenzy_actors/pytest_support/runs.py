"""One test as the subject of a search. Its setup, call and teardown are one run, since fixtures start actors.

pytest offers no public way to run a test twice, so this uses the same few private attributes as the plugins
that rerun flaky tests.
"""

from collections.abc import Callable, Container, Sequence
from contextlib import nullcontext, suppress
from typing import Any, Literal

import pykka
import pytest
from _pytest.runner import check_interactive_exception
from _pytest.skipping import evaluate_skip_marks

from ..core.choice import Chooser
from ..core.errors import BadInput
from ..core.failure import Kind, RunFailure
from ..core.inspection import Observer
from ..core.outcome import Outcome
from ..core.record import Recording
from ..plain.engine import PlainEngine
from ..plain.playing import Case, PlainRun
from ..plain.program import PlainProgram
from ..plain.state import crash_of, here

STOP_SECONDS = 5.0

Phase = tuple[pytest.CallInfo[None], pytest.TestReport]


class Skipped(Exception):
    """The test skipped itself whatever the schedule, so there is nothing to search."""


class _Abort(pytest.fail.Exception):  # type: ignore[misc,name-defined]
    """pytest goes on with the other finalizers after one has raised this, and after no other `BaseException`."""


class _Unreported:
    """A test's hooks, but that subtests, which report themselves as they end, report to us."""

    def __init__(self, hooks: object, on_report: Callable[[pytest.TestReport], None]) -> None:
        self._hooks = hooks
        self.pytest_runtest_logreport = on_report
        self.pytest_exception_interact = lambda **arguments: None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._hooks, name)


class PytestEngine(PlainEngine):
    __test__ = False
    #: Messages may hold the likes of `tmp_path`, which is new each time.
    compares_text = False

    def __init__(self, item: pytest.Function) -> None:
        super().__init__(PlainProgram(self._run_test, item.nodeid))
        self.item: Any = item
        self._phases: list[Phase] = []
        #: The phases of the latest run that failed. The search plays its shrunk failure last.
        self._failing: list[Phase] = []
        self._headline = ""
        self._properties = len(item.user_properties)

    def prepare(self, with_actors: dict[Any, tuple[list[pykka.ActorRef[Any]], Any]]) -> None:
        """Set up the fixtures that outlast the test once, outside the runs, unless they start actors."""
        item = self.item
        with self._captured("setup"), suppress(Exception, pytest.skip.Exception, pytest.fail.Exception):
            if evaluate_skip_marks(item) is None:  # pytest keeps any error, and the first run reports it
                self._set_up_wider_fixtures(with_actors)
        with self._captured("setup"):
            for definition, (started, request) in with_actors.items():
                if definition.argname in item.fixturenames and definition.cached_result is not None:
                    definition.finish(request)
                    for ref in reversed(started):
                        ref.stop(timeout=STOP_SECONDS)

    def _set_up_wider_fixtures(self, but: Container[object]) -> None:
        item, state = self.item, self.item.session._setupstate
        state.setup(item.parent)
        state.stack[item] = [], None  # only a test that is being set up may ask for a fixture
        try:
            for name in list(item.fixturenames):
                definitions = item._fixtureinfo.name2fixturedefs.get(name)
                if definitions and definitions[-1].scope != "function" and definitions[-1] not in but:
                    item._request.getfixturevalue(name)
        finally:
            state.teardown_exact(item.parent)

    def _captured(self, when: str) -> Any:
        capture = self.item.config.pluginmanager.get_plugin("capturemanager")
        return nullcontext() if capture is None else capture.item_capture(when, self.item)

    def play(self, case: Case, chooser: Chooser, observers: Sequence[Observer] = ()) -> PlainRun:
        before, self._phases = self._phases, []
        run = super().play(case, chooser, observers)
        if run.controller.failure is not None:
            self._failing, self._headline = self._phases, run.controller.failure.lines()[0]
        elif run.controller.ending.unfinished:
            self._phases = before
        elif not self._headline and any(report.skipped for _, report in self._phases):
            if len(run.controller.threads) == 1:
                raise Skipped
            if before and not any(report.skipped for _, report in before):
                self._phases = before  # it was skipped on this schedule only
        return run

    def replay(self, trace: Recording, until: int | None = None, observers: Sequence[Observer] = ()) -> Outcome:
        self._phases = []
        return super().replay(trace, until, observers)

    def _run_test(self) -> None:
        item = self.item
        assert here.controlled is not None
        here.controlled.controller.unwinding.abort = _Abort
        item._initrequest()
        item._report_sections.clear()
        del item.user_properties[self._properties :]
        if item.cls is not None:  # a new instance, as each test has
            vars(item).pop("_instance", None)
            item._obj = None
        hooks_for = item.session.gethookproxy
        item.session.gethookproxy = lambda path: _Unreported(hooks_for(path), self._see_subtest)
        try:
            if self._phase("setup").passed and not item.config.getoption("setuponly", False):
                self._phase("call")
            self._phase("teardown", nextitem=item.parent)  # which keeps the class, the module and the session
        finally:
            del item.session.gethookproxy

    def _see_subtest(self, report: pytest.TestReport) -> None:
        if report.failed and here.controlled is not None:
            details = report.longreprtext.splitlines()
            here.controlled.controller.close(
                RunFailure(Kind.FAULT, f"A subtest failed: {report.head_line}", advice=details)
            )

    def _phase(self, when: Literal["setup", "call", "teardown"], **more: object) -> pytest.TestReport:
        item, me = self.item, here.controlled
        assert me is not None
        hook = getattr(item.ihook, f"pytest_runtest_{when}")
        call = pytest.CallInfo.from_call(
            lambda: hook(item=item, **more), when, (pytest.exit.Exception, KeyboardInterrupt)
        )
        with me.controller.aside():  # a report is slow to make, and shows the user's objects
            report: pytest.TestReport = item.ihook.pytest_runtest_makereport(item=item, call=call)
        if not me.controller.closing:  # what goes wrong after the verdict is the doing of that, and no news
            self._phases.append((call, report))
            # Only now, since a TestCase's error is filled in with the report.
            expected = (
                hasattr(report, "wasxfail") and call.excinfo and not call.excinfo.errisinstance(pytest.xfail.Exception)
            )
            if call.excinfo is not None and (report.failed or expected):
                me.controller.close(crash_of(me, call.excinfo.value))
        return report

    def warn(self, text: str) -> None:
        self.item.warn(pytest.PytestWarning(text))

    def conclude(self, story: str | None, seconds: float) -> None:
        """Keep the reports of one run, with the story in them if it failed."""
        if story is not None:
            self._phases = self._failing
            self._add_story(story)
        for _, report in self._phases:
            if report.when == "call":
                report.duration = seconds

    def _add_story(self, story: str) -> None:
        if not self._phases or self._phases[-1][0].excinfo is None:
            self._fail("call" if self._phases else "setup", f"{self._headline}\n\n{story}")
            return
        report = self._phases[-1][1]  # the test's own error, which pytest tells best
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("the schedule that failed", story)  # type: ignore[union-attr]
        else:
            report.sections.append(("the schedule that failed", story))
        if report.when != "teardown":
            self._phases.append(self._passed("teardown"))

    def conclude_with_error(self, searched: pytest.CallInfo[Any]) -> None:
        """The search itself could not go on: its options were wrong, say, or its time was up."""
        assert searched.excinfo is not None
        if isinstance(searched.excinfo.value, BadInput):
            self._fail("setup", f"frenzy: {searched.excinfo.value}")
        else:
            self._phases = [self._passed("setup"), self._reported(searched), self._passed("teardown")]

    def _fail(self, when: Literal["setup", "call"], text: str) -> None:
        failed = self._reported(pytest.CallInfo.from_call(lambda: pytest.fail(text, pytrace=False), when))
        self._phases = [*[self._passed("setup")] * (when == "call"), failed, self._passed("teardown")]

    def _passed(self, when: Literal["setup", "teardown"]) -> Phase:
        return self._reported(pytest.CallInfo.from_call(lambda: None, when))

    def _reported(self, call: pytest.CallInfo[Any]) -> Phase:
        return call, self.item.ihook.pytest_runtest_makereport(item=self.item, call=call)

    def report(self, nextitem: pytest.Item | None) -> None:
        """Tell pytest of one run, and tear down what the next test does not need."""
        item = self.item
        for call, report in self._phases[:-1]:
            self._log(call, report)
        stopping = item.session.shouldfail or item.session.shouldstop
        with self._captured("teardown"):
            last = pytest.CallInfo.from_call(
                lambda: item.session._setupstate.teardown_exact(None if stopping else nextitem),
                "teardown",
                (pytest.exit.Exception, KeyboardInterrupt),
            )
        self._log(*(self._phases[-1] if last.excinfo is None else self._reported(last)))
        item._request, item.funcargs = False, None

    def _log(self, call: pytest.CallInfo[None], report: pytest.TestReport) -> None:
        self.item.ihook.pytest_runtest_logreport(report=report)
        if check_interactive_exception(call, report):
            self.item.ihook.pytest_exception_interact(node=self.item, call=call, report=report)
