"""The pytest plugin at work: which tests to search, with what options, and what to report."""

import hashlib
import re
import tempfile
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pykka
import pytest

from ..core.errors import BadInput, printable, quoted
from ..core.options import check_whole
from ..core.shell import shell_words
from ..plain.engine import plain_bounds
from ..plain.following import RecordedRun
from ..plain.patches import install
from ..plain.state import here
from ..search.search import search
from ..search.verdict import Search
from ..trace.reader import Trace
from .runs import PytestEngine, Skipped

MARKER_RUNS = 200
_BOUNDS = ("max_delay", "order", "lose", "duplicate", "max_steps", "allow_crashes")
_OPTIONS = ("runs", "seed", "strategy", "trace", "watch", *_BOUNDS)


class Searcher:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._patched = False
        self._recorded: RecordedRun | None = None
        self._engine: PytestEngine | None = None
        #: The fixtures that outlast a test and start actors, with those actors and the latest request.
        self._with_actors: dict[Any, tuple[list[pykka.ActorRef[Any]], Any]] = {}

    def patch_until_the_end(self) -> None:
        if not self._patched:
            self._patched = True
            leaving = ExitStack()
            leaving.enter_context(install.controlling())
            self._config.add_cleanup(leaving.close)

    def pytest_sessionstart(self) -> None:
        if file := self._config.getoption("frenzy_replay"):
            try:
                self._recorded = RecordedRun(Trace(Path(self._config.invocation_params.dir, file)))
            except BadInput as error:
                raise pytest.UsageError(str(error)) from None

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._recorded is not None:
            trace = self._recorded.trace
            if all(item.nodeid != trace.header.game for item in items):
                raise pytest.UsageError(f"{trace.path}: its test, {quoted(trace.header.game, 200)}, was not collected")
            self._config.hook.pytest_deselected(items=[item for item in items if item.nodeid != trace.header.game])
            items[:] = [item for item in items if item.nodeid == trace.header.game]

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, object, object]:
        """A run can schedule only the actors that it started, so a fixture that starts any is set up in each."""
        if fixturedef.scope == "function":
            return (yield)
        if here.controlled is not None and self._engine is not None:
            self._engine.item.addfinalizer(lambda: fixturedef.finish(request))
            return (yield)
        before = set(pykka.ActorRegistry.get_all())
        value = yield
        if started := [ref for ref in pykka.ActorRegistry.get_all() if ref not in before]:
            self._with_actors[fixturedef] = started, request
        return value

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        asked = item.get_closest_marker("frenzy") or self._config.getoption("frenzy_runs") or self._recorded
        if not asked or not isinstance(item, pytest.Function):
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        engine = self._engine = PytestEngine(item)
        try:
            searched = pytest.CallInfo.from_call(
                lambda: self._search(engine), "call", (pytest.exit.Exception, KeyboardInterrupt)
            )
        finally:
            self._engine = None
        if searched.excinfo is None:
            engine.conclude(self._tell(item, searched.result) if searched.result else None, searched.duration)
        else:
            engine.conclude_with_error(searched)
        engine.report(nextitem)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def _options(self, item: pytest.Item) -> dict[str, Any]:
        marker, option = item.get_closest_marker("frenzy"), self._config.getoption
        options = {"runs": MARKER_RUNS, "seed": option("frenzy_seed"), "strategy": "mixed", "trace": None}
        if marker is None:
            return options | {"runs": option("frenzy_runs") or MARKER_RUNS, "allow_crashes": True}
        if marker.args or not marker.kwargs.keys() <= set(_OPTIONS):
            raise BadInput(f"the frenzy marker takes only these keywords: {', '.join(_OPTIONS)}")
        return options | dict(marker.kwargs)

    def _search(self, engine: PytestEngine) -> Search | None:
        """The search, if it has anything to say."""
        options, recorded = self._options(engine.item), self._recorded
        bounds = plain_bounds(**{name: options[name] for name in _BOUNDS if name in options})
        engine.bounds = bounds if recorded is None else recorded.bounds
        engine.watch(options.get("watch", True))
        runs, seed = check_whole(options["runs"], "runs", least=1), check_whole(options["seed"], "seed")
        with install.controlling():
            engine.prepare(self._with_actors)
            try:
                found = search(
                    engine,
                    strategy=options["strategy"],
                    runs=runs,
                    seed=seed,
                    trace=Path(options["trace"]) if options["trace"] else self._trace_path(engine.item),
                    recorded=None if recorded is None else recorded.trace,
                )
            except Skipped:
                return None
        if found.failure is None and (
            recorded is not None or (options["strategy"] == "exhaustive" and not found.complete)
        ):
            engine.warn(found.verdict)
        return found if found.failure is not None else None

    def _trace_path(self, item: pytest.Item) -> Path:
        cache = getattr(self._config, "cache", None)
        digest = hashlib.sha256(str(item.path).encode(errors="replace") + item.nodeid.encode(errors="replace"))
        name = f"{re.sub(r'[^A-Za-z0-9_]+', '-', item.name)[:60].strip('-')}-{digest.hexdigest()[:8]}"
        name += "-again" * (self._recorded is not None)  # the trace that is being replayed is kept
        if cache is not None:
            try:
                return Path(cache.mkdir("frenzy"), f"{name}.jsonl")
            except OSError:  # a checkout that cannot be written to
                pass
        return Path(tempfile.gettempdir(), f"frenzy-{name}.jsonl")

    def _tell(self, item: pytest.Item, found: Search) -> str:
        assert found.failure is not None
        trace, folder = found.failure.trace, self._config.invocation_params.dir
        if trace is None:
            return found.verdict
        trace = trace.relative_to(folder) if trace.is_relative_to(folder) else trace
        file = item.path.relative_to(folder) if item.path.is_relative_to(folder) else item.path
        replay = shell_words("pytest", f"{file}::{item.nodeid.partition('::')[2]}", f"--frenzy-replay={trace}")
        read = shell_words("frenzy", "trace", "why", trace)
        return f"{found.verdict}\n\nRead it:        {printable(read)}\nReplay it:      {printable(replay)}"
