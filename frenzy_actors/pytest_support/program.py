"""One test as a program that can be run again and again. Its setup, call and teardown are one run, since fixtures
start threads."""

import random
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import pytest

from ..core.failure import Kind, RunFailure
from ..core.libraries import pytest_internals as internals
from ..core.libraries.renaming import Rename
from ..core.stacks import sites_in
from ..core.text.masking import Mask
from ..threads import ThreadProgram
from ..threads.current import current
from ..threads.model import crash_of
from ..threads.steps import ControlledThread, Controller
from .examples import same_examples
from .timeouts import Timeouts

When = Literal["setup", "call", "teardown"]
Phase = tuple[pytest.CallInfo[None], pytest.TestReport]
#: These end the session, and not just the test.
LEAVING = (pytest.exit.Exception, KeyboardInterrupt)


@dataclass
class TestReports:
    """What pytest made of one run of a test. Nobody has been told of it yet."""

    __test__ = False

    phases: list[Phase] = field(default_factory=list)
    subtests: list[pytest.TestReport] = field(default_factory=list)
    #: The phase whose report ended a controlled run, and whether another thread could have gone on just then.
    failed_in: Phase | None = None
    others_were_ready: bool = False
    drew_at_random: bool = False
    #: How far the virtual clock had moved when the test ended.
    waited: float = 0.0

    @property
    def ended(self) -> bool:
        return any(call.when == "teardown" for call, _ in self.phases)

    @property
    def failed(self) -> bool:
        return any(report.failed for report in [*self.subtests, *(report for _, report in self.phases)])

    @property
    def failed_as_expected(self) -> bool:
        return any(hasattr(report, "wasxfail") for _, report in self.phases)

    @property
    def failed_at(self) -> tuple[str, int] | None:
        """The file and the line that raised what failed it."""
        raised = (call.excinfo for call, report in self.phases if report.failed and call.excinfo is not None)
        sites = [site for excinfo in islice(raised, 1) for site in sites_in(excinfo.tb)]
        return (sites[-1].file, sites[-1].line) if sites else None

    @property
    def skipped(self) -> bool:
        return any(report.skipped and not hasattr(report, "wasxfail") for _, report in self.phases)

    @property
    def seconds(self) -> float:
        return sum(call.duration for call, _ in self.phases)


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


class PytestProgram(ThreadProgram):
    __test__ = False
    #: Messages may hold the likes of `tmp_path`, which is new each time.
    compares_text = False
    abort = _Abort

    def __init__(self, item: pytest.Function, timeouts: Timeouts) -> None:
        super().__init__(self._run, Mask().scrub(item.nodeid))  # a parameter may be a secret
        self.item: Any = item
        self.timeouts = timeouts
        #: That of the latest run.
        self.attempt = TestReports()
        #: A number that is this test's own.
        self.salt = zlib.crc32(self.name.encode(errors="replace"))
        #: Whether an exception would go into a report.
        self.is_in_a_phase = False
        self._controller: Controller | None = None
        self._renew = internals.renewer(item)

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        def unraisable(error: Any) -> None:
            if self._controller is None or not self._controller.over:  # or else it comes of our unwinding
                hook(error)

        self.attempt = TestReports()
        hook = sys.unraisablehook
        undo = Rename(sys, "unraisablehook", unraisable).apply()
        try:
            with same_examples(self.item, self.salt), self.timeouts.running(self.item):
                yield
        finally:
            self._controller = None
            undo()

    def run_as_usual(self) -> TestReports:
        self.attempt = TestReports()
        with self.timeouts.running(self.item):
            self._run()
        return self.attempt

    def _run(self) -> None:
        item = self.item
        if current.controlled is not None:
            self._controller = current.controlled.controller
        self._renew()
        hooks_for = item.session.gethookproxy
        drawn = random.getstate()
        item.session.gethookproxy = lambda path: _Unreported(hooks_for(path), self._see_subtest)
        try:
            if self._phase("setup").passed and not item.config.getoption("setuponly", False):
                self._phase("call")
            self._phase("teardown", nextitem=item.parent)  # which keeps the class, the module and the session
        finally:
            del item.session.gethookproxy
            self.attempt.drew_at_random = random.getstate() != drawn
            if self._controller is not None:
                self.attempt.waited = self._controller.now()

    def _see_subtest(self, report: pytest.TestReport) -> None:
        self.attempt.subtests.append(report)
        if report.failed and (me := current.controlled) is not None:
            details = report.longreprtext.splitlines()
            reason = me.run.mask.scrub(f"A subtest failed: {report.head_line}")
            self._close(me, RunFailure(Kind.FAULT, reason, advice=details), None)

    def _phase(self, when: When, **more: object) -> pytest.TestReport:
        item = self.item
        me = current.controlled
        hook = getattr(item.ihook, f"pytest_runtest_{when}")

        def run() -> None:
            __tracebackhide__ = True
            try:
                self.is_in_a_phase = True
                hook(item=item, **more)
            finally:
                self.is_in_a_phase = False

        call = pytest.CallInfo.from_call(run, when, LEAVING)
        with me.controller.aside() if me else nullcontext():  # a report is slow to make, and shows the user's objects
            report: pytest.TestReport = item.ihook.pytest_runtest_makereport(item=item, call=call)
        if me is None or not me.controller.over:
            self.attempt.phases.append((call, report))
        if me is not None and (failure := self._failure(me, call, report)) is not None:
            self._close(me, failure, (call, report))
        return report

    def _failure(
        self, me: ControlledThread, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> RunFailure | None:
        """By the report, which a hook may have changed. A TestCase's error is only filled in as that is made."""
        if call.excinfo is not None:
            expected = hasattr(report, "wasxfail") and not call.excinfo.errisinstance(pytest.xfail.Exception)
            is_failure = (report.failed or expected) and not me.controller.excuses(call.excinfo.value)
            return crash_of(me, call.excinfo.value) if is_failure else None
        if not report.failed or internals.is_strict_xfail(self.item):  # which may yet fail on another schedule
            return None
        return RunFailure(Kind.FAULT, f"A hook failed the test's {call.when}", advice=report.longreprtext.splitlines())

    def _close(self, me: ControlledThread, failure: RunFailure, phase: Phase | None) -> None:
        if not me.controller.closing:  # what goes wrong after the verdict is the doing of that, and no news
            self.attempt.failed_in = phase
            self.attempt.others_were_ready = me.controller.has_ready_step()
            me.controller.close(failure)
