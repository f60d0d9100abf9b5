"""The fixtures that outlast a test: those of a class, a module, a package or the session."""

import threading
from collections.abc import Generator
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import pykka
import pytest
from _pytest.skipping import evaluate_skip_marks

from ..plain import real
from ..plain.cleanup import is_bystander
from ..plain.state import here

STOP_SECONDS = 5.0


def captured(item: pytest.Item, when: str) -> AbstractContextManager[object]:
    capture = item.config.pluginmanager.get_plugin("capturemanager")
    return nullcontext() if capture is None else capture.item_capture(when, item)


class WiderFixtures:
    """A plugin. A run can schedule only what it started. So a fixture that starts an actor is set up again in each
    run, and one that starts a plain thread, which we could not stop, is noted as being out of our control."""

    def __init__(self) -> None:
        self._item: pytest.Item | None = None
        #: By each fixture's definition: its actors and its latest request, or its threads.
        self._actors: dict[Any, tuple[list[pykka.ActorRef[Any]], Any]] = {}
        self._threads: dict[Any, set[threading.Thread]] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, object, object]:
        if fixturedef.scope == "function":
            return (yield)
        if here.controlled is not None:
            if self._item is not None:
                self._item.addfinalizer(lambda: fixturedef.finish(request))
            return (yield)
        actors, threads = set(pykka.ActorRegistry.get_all()), set(real.all_threads())
        value = yield
        if started := [ref for ref in pykka.ActorRegistry.get_all() if ref not in actors]:
            self._actors[fixturedef] = started, request
        else:
            self._threads[fixturedef] = set(filter(is_bystander, real.all_threads())) - threads
        return value

    def prepare(self, item: Any) -> None:
        """Set them up once, outside the runs, unless they start actors."""
        self._item = item
        with captured(item, "setup"), suppress(Exception, pytest.skip.Exception, pytest.fail.Exception):
            if evaluate_skip_marks(item) is None:  # pytest keeps any error, and the first run reports it
                self._set_up(item)
        self.stop_actors(item)

    def stop_actors(self, item: Any) -> None:
        with captured(item, "setup"):
            for definition, (started, request) in self._actors.items():
                if definition.argname in item.fixturenames and definition.cached_result is not None:
                    definition.finish(request)
                    for ref in reversed(started):
                        ref.stop(timeout=STOP_SECONDS)

    def with_a_thread(self, item: Any) -> str | None:
        """The name of a fixture that this test asks for, and whose thread is running."""
        for definition, threads in self._threads.items():
            is_used = definition in item._fixtureinfo.name2fixturedefs.get(definition.argname, ())
            if is_used and not getattr(definition, "_autouse", False) and any(map(real.is_alive, threads)):
                return str(definition.argname)
        return None

    def _set_up(self, item: Any) -> None:
        state = item.session._setupstate
        state.setup(item.parent)
        state.stack[item] = [], None  # only a test that is being set up may ask for a fixture
        try:
            for name in list(item.fixturenames):
                definitions = item._fixtureinfo.name2fixturedefs.get(name)
                if definitions and definitions[-1].scope != "function" and definitions[-1] not in self._actors:
                    item._request.getfixturevalue(name)
        finally:
            state.teardown_exact(item.parent)
