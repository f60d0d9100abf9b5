"""The pytest plugin at work: which tests to search, and what to report of each. judge.py decides the results."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from ..core.errors import BadInput, printable, quoted
from ..core.failure import RunFailure
from ..core.hashing import doubt_about
from ..core.libraries import pytest_internals as internals
from ..core.text.masking import may_be_same
from ..instrument.rewrite.swapping import packages_to_watch
from ..threads import RecordedRun, on_hang, under_control
from ..threads.usual import dismiss_watchdog
from ..trace.reader import Trace
from . import reports
from .files import hand_over, trace_path
from .fixtures import WiderFixtures
from .judge import Judge
from .options import closest_marker, marked_plan, suite_plan
from .program import LEAVING, PytestProgram
from .result import Result
from .summary import Note, Reason
from .timeouts import Timeouts


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise pytest.UsageError(str(error)) from None


class Searcher:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._suite: Mapping[str, Any] = {}
        self._patched = False
        self._recorded: RecordedRun | None = None
        self._report_folder: Path | None = None
        #: That of the test in hand, until its last report takes it.
        self._note: Note | None = None
        self._fixtures = WiderFixtures()
        self._timeouts = Timeouts()
        config.pluginmanager.register(self._fixtures)
        config.pluginmanager.register(self._timeouts)

    def configure(self, suite: Mapping[str, Any]) -> None:
        self._suite = suite
        with _as_usage_error():
            suite_plan(suite)

    def patch_until_the_end(self) -> None:
        if not self._patched:
            self._patched = True
            leaving = ExitStack()
            leaving.enter_context(under_control())
            self._config.add_cleanup(leaving.close)

    def pytest_sessionstart(self) -> None:
        if file := self._config.getoption("frenzy_replay"):
            with _as_usage_error():
                self._recorded = RecordedRun(Trace(Path(self._config.invocation_params.dir, file)))

    def pytest_terminal_summary(self, terminalreporter: Any, exitstatus: int) -> None:
        """A replay that passes may have met other sets, and no fix."""
        if self._recorded is not None and not exitstatus and (doubt := doubt_about(self._recorded.trace.header)):
            terminalreporter.write_line(doubt)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._recorded is not None:
            trace = self._recorded.trace
            chosen = [item for item in items if may_be_same(item.nodeid, trace.header.game)]
            if not chosen:
                raise pytest.UsageError(f"{trace.path}: its test, {quoted(trace.header.game, 200)}, was not collected")
            self._config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
            items[:] = chosen

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        """Only now is all on the path that the tests will have."""
        config = self._config
        if session.items and not hasattr(config, "workerinput"):  # a worker's usage error would be shown as a crash
            with _as_usage_error():
                packages_to_watch(self._suite["watch"] or True)
        if folder := self._suite["report"]:
            is_flag = config.getoption("frenzy_report") is not None
            self._report_folder = Path(config.invocation_params.dir if is_flag else config.rootpath, folder)
            try:
                self._report_folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise pytest.UsageError(f"{folder}: cannot make the folder for reports: {error.strerror}") from None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        marker = closest_marker(item)
        if marker is None and not (self._suite["runs"] or self._recorded):
            return None
        if marker is not None and marker.name == "no_frenzy":
            if self._recorded is None:
                self._leave_to_pytest(Reason.OPTED_OUT)
                return None
            marker = None
        if not isinstance(item, pytest.Function):
            self._leave_to_pytest(Reason.NOT_A_FUNCTION)
            return None
        try:
            internals.check(item)
        except BadInput as missing:
            pytest.exit(str(missing), pytest.ExitCode.USAGE_ERROR)
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        with on_hang(partial(self._say_last_words, item)), self._timeouts.paused(item), under_control(item.obj):
            judged = pytest.CallInfo.from_call(lambda: self._judge(item, marker), "call", LEAVING)
        if judged.excinfo is None:
            attempt = judged.result.attempt
            self._note = judged.result.note
        elif isinstance(error := judged.excinfo.value, BadInput):
            attempt = reports.failed(item, f"frenzy: {error}", "setup")
            self._note = Note(Reason.ERROR, str(error))
        else:
            attempt = reports.failed(item, error)
            self._note = Note(Reason.ERROR, type(error).__name__)
        reports.log(item, attempt, judged.duration, nextitem)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown" and self._note is not None:
            vars(report)["frenzy"] = self._note.encode()
            report.user_properties += self._note.properties()
            self._note = None

    def _leave_to_pytest(self, reason: Reason) -> None:
        self._note = Note(reason)
        dismiss_watchdog()

    def _judge(self, item: pytest.Function, marker: pytest.Mark | None) -> Result:
        plan = suite_plan(self._suite) if marker is None else marked_plan(self._suite, marker, item)
        folder = self._report_folder
        recorded = self._recorded
        ours = trace_path(item, folder, is_replay=recorded is not None)
        test = PytestProgram(item, self._timeouts)
        is_marked = marker is not None or recorded is not None
        result = Judge(test, plan, self._fixtures, plan.trace or ours, is_marked=is_marked).judge(recorded)
        if result.warning is not None:
            item.warn(pytest.PytestWarning(result.warning))
        story = result.story
        if result.trace is not None:
            story = f"{story}\n\n{hand_over(item, result.trace, None if folder is None else ours)}"
        if isinstance(result.error, str):
            return replace(result, attempt=reports.failed(item, "\n\n".join(filter(None, (result.error, story)))))
        attempt = result.attempt if result.error is None else reports.failed(item, result.error)
        if story is not None:
            reports.add_story(attempt, story)
        return replace(result, attempt=attempt)

    def _say_last_words(self, item: pytest.Item, failure: RunFailure) -> None:
        """The process is about to end, and whatever pytest has captured would end with it."""
        internals.stop_capturing(self._config)
        opening = f"\nfrenzy: pytest must end, since {printable(item.nodeid)} is in native code that does not return."
        closing = "Mark the test no_frenzy to run it as usual."
        print(opening, *failure.lines(), closing, sep="\n", file=sys.__stderr__, flush=True)
