"""Tells pytest of one run of a test, however many there were."""

from typing import Any

import pytest

from ..core.libraries import pytest_internals as internals
from .program import LEAVING, Phase, TestReports, When

STORY = "the schedule that failed"


def failed(item: pytest.Item, error: str | BaseException, when: When = "call") -> TestReports:
    """For a failure that is in none of the test's own reports."""

    def fail() -> None:
        __tracebackhide__ = True
        if isinstance(error, str):
            pytest.fail(error, pytrace=False)
        raise error

    setup = [_passed(item, "setup")] if when == "call" else []
    return TestReports([*setup, _made(item, pytest.CallInfo.from_call(fail, when))])


def add_story(attempt: TestReports, story: str) -> None:
    """To the test's own error, which pytest tells best."""
    for _, report in attempt.phases:
        if report.passed:
            continue
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection(STORY, story)  # type: ignore[union-attr]
        elif isinstance(report.longrepr, str):
            report.longrepr += f"\n\n{story}"
        else:
            report.sections.append((STORY, story))
        return


def log(item: Any, attempt: TestReports, seconds: float, nextitem: pytest.Item | None) -> None:
    """Also tears down what the next test does not need."""
    *phases, teardown = attempt.phases if attempt.ended else [*attempt.phases, _passed(item, "teardown")]
    for call, report in phases:
        if call.when == "call":
            report.duration = seconds
            for subtest in attempt.subtests:
                item.ihook.pytest_runtest_logreport(report=subtest)
        _log(item, call, report)
    stopping = item.session.shouldfail or item.session.shouldstop
    with internals.captured(item, "teardown"):
        last = pytest.CallInfo.from_call(
            lambda: internals.tear_down_for(item, None if stopping else nextitem), "teardown", LEAVING
        )
    _log(item, *(teardown if last.excinfo is None else _made(item, last)))
    internals.let_go_of_fixtures(item)


def _passed(item: pytest.Item, when: When) -> Phase:
    return _made(item, pytest.CallInfo.from_call(lambda: None, when))


def _made(item: pytest.Item, call: pytest.CallInfo[None]) -> Phase:
    return call, item.ihook.pytest_runtest_makereport(item=item, call=call)


def _log(item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport) -> None:
    item.ihook.pytest_runtest_logreport(report=report)
    if internals.is_worth_a_debugger(call, report):
        item.ihook.pytest_exception_interact(node=item, call=call, report=report)
