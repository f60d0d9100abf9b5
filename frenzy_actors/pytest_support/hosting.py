"""Lends a test, with its fixtures, to a command. We run pytest, and the command does its work in place of the test."""

import io
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, Generic, TypeVar

import pytest

from ..core.errors import BadInput, printable, quoted
from ..core.libraries import pytest_internals as internals
from ..core.text.masking import may_be_same
from ..threads import Output, ThreadProgram, under_control
from .fixtures import WiderFixtures
from .program import PytestProgram
from .timeouts import Timeouts

MOST_LINES_TOLD = 12

Answer = TypeVar("Answer")


def with_test(
    reference: str, recorded: str, arguments: Sequence[str], output: Output, use: Callable[[ThreadProgram], Answer]
) -> Answer:
    """If `reference` stands for several tests, the one that was `recorded` is taken. `arguments` are for pytest."""
    host = _Host(recorded, output, use)
    said = io.StringIO()
    with under_control(), redirect_stdout(said), redirect_stderr(said):
        pytest.main([reference, "--capture=no", "--quiet", "--color=no", *arguments], [host])
    if host.raised is not None:
        raise host.raised
    if host.answers:
        return host.answers[0]
    if host.collected:
        raise BadInput(f"none of the tests in {quoted(reference, 200)} is this trace's, {quoted(recorded, 200)}")
    lines = [printable(line) for line in said.getvalue().splitlines() if line.strip()]
    raise BadInput("\n".join([f"pytest could not collect {quoted(reference, 200)}:", *lines[-MOST_LINES_TOLD:]]))


class _Host(Generic[Answer]):
    def __init__(self, recorded: str, output: Output, use: Callable[[ThreadProgram], Answer]) -> None:
        self._recorded = recorded
        self._output = output
        self._use = use
        self._streams = sys.stdout, sys.stderr
        self.collected = 0
        self.answers: list[Answer] = []
        self.raised: BaseException | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        if hasattr(config.option, "numprocesses"):  # the suite's own options may ask for xdist's workers
            config.option.numprocesses = 0
        return (yield)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        tests = [item for item in session.items if isinstance(item, pytest.Function)]
        self.collected, name = len(tests), self._recorded.partition("::")[2]
        chosen = (
            tests if len(tests) == 1 else [item for item in tests if may_be_same(item.nodeid.partition("::")[2], name)]
        )
        session.items[:] = chosen[:1]
        try:
            for item in session.items:
                internals.check(item)
        except BadInput as error:
            self.raised = error
            session.items.clear()
        session.config.pluginmanager.register(_Runner(session.config, self._work))  # the last to come goes first

    def _work(self, test: "_Lent") -> None:
        out, errors = self._streams
        test.streams = {"kept": (out, errors), "aside": (errors, errors)}.get(self._output) or (sys.stdout, sys.stderr)
        try:
            with redirect_stdout(out), redirect_stderr(errors):
                self.answers.append(self._use(test))
        except BaseException as error:  # it is the command's, and not for pytest to report
            self.raised = error


class _Lent(PytestProgram):
    streams: tuple[Any, Any]

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        with super().surroundings(), redirect_stdout(self.streams[0]), redirect_stderr(self.streams[1]):
            yield


class _Runner:
    def __init__(self, config: pytest.Config, work: Callable[[_Lent], None]) -> None:
        self._work = work
        self._fixtures = WiderFixtures()
        config.pluginmanager.register(self._fixtures)

    @pytest.hookimpl(tryfirst=True, optionalhook=True)
    def pytest_timeout_set_timer(self) -> bool:
        return True  # with no timer: a person may take as long as they like

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Function) -> bool:
        self._fixtures.prepare(item)
        self._work(_Lent(item, Timeouts()))
        return True
