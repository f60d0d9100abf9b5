"""The fixtures that outlast a test: those of a class, a module, a package or the session."""

import threading
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pykka
import pytest

from ..core.libraries import pytest_internals as internals
from ..threads import real
from ..threads.cleanup import is_bystander
from ..threads.current import current

STOP_SECONDS = 5.0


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
        if current.thread is not None:
            if self._item is not None:
                self._item.addfinalizer(lambda: internals.tear_down_fixture(fixturedef, request))
            return (yield)
        actors = set(pykka.ActorRegistry.get_all())
        threads = set(real.all_threads())
        value = yield
        if started := [ref for ref in pykka.ActorRegistry.get_all() if ref not in actors]:
            self._actors[fixturedef] = started, request
        else:
            self._threads[fixturedef] = set(filter(is_bystander, real.all_threads())) - threads
        return value

    def prepare(self, item: Any) -> None:
        """Set them up once, outside the runs, unless they start actors."""
        self._item = item
        with internals.captured(item, "setup"), suppress(Exception, pytest.skip.Exception, pytest.fail.Exception):
            if not internals.is_marked_to_skip(item):  # pytest keeps any error, and the first run reports it
                internals.set_up_fixtures(item, self._wider_names(item))
        self.stop_actors(item)

    def stop_actors(self, item: Any) -> None:
        with internals.captured(item, "setup"):
            for definition, (started, request) in self._actors.items():
                if definition.argname in item.fixturenames and internals.is_set_up(definition):
                    internals.tear_down_fixture(definition, request)
                    for ref in reversed(started):
                        ref.stop(timeout=STOP_SECONDS)

    def with_a_thread(self, item: Any) -> str | None:
        """The name of a fixture that this test asks for, and whose thread is running."""
        for definition, threads in self._threads.items():
            is_used = definition in internals.definitions_of(item, definition.argname)
            if is_used and not internals.is_autouse(definition) and any(map(real.is_alive, threads)):
                return str(definition.argname)
        return None

    def _wider_names(self, item: Any) -> list[str]:
        names = []
        for name in item.fixturenames:
            definitions = internals.definitions_of(item, name)
            if definitions and definitions[-1].scope != "function" and definitions[-1] not in self._actors:
                names.append(name)
        return names
