"""Runs a test as pytest would, on real threads and in real time, and sees whether it starts any."""

import concurrent.futures.thread
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import CodeType
from typing import Any

import pykka
import pytest

from ..core.current import unwatched
from ..core.libraries import pytest_internals as internals
from ..core.process.watchdog import WATCHDOG, wake_caller, woken_by
from ..threads.cleanup import interrupt, is_bystander
from ..threads.program import Abort
from ..threads.usual import noting_starts, run_to_its_end
from .program import PytestProgram, TestReports

AFTER_EXPIRY_SECONDS = 0.5
_POOL_NAMES = frozenset({"ProcessPoolExecutor", "Pool"})


@dataclass
class Usual:
    attempt: TestReports
    started_a_thread: bool
    used_a_process_pool: bool


def run_as_usual(test: PytestProgram, start: Callable[[threading.Thread], None] | None = None) -> Usual:
    with noting_starts(start or threading.Thread.start) as started:
        attempt = test.run_as_usual()
    return Usual(attempt, started.a_thread, started.a_process_pool)


def try_as_usual(test: PytestProgram, limit: float | None) -> Usual | None:
    """For a test that is likely to fail or hang, which must then leave nothing to hold up the other tests or pytest's
    exit. None if it had not ended after `limit` seconds."""
    start = threading.Thread.start
    actors = set(pykka.ActorRegistry.get_all())
    started = list[threading.Thread]()

    def start_as_daemon(thread: Any) -> None:
        if thread.ident is not None or not is_bystander(thread):
            start(thread)
            return
        run = thread.run
        daemon = thread.daemon

        def live() -> None:
            del thread.run
            thread._daemonic = daemon  # as the program sees it
            with suppress(Abort):
                run()

        started.append(thread)
        thread.run = live
        thread._daemonic = True
        try:
            start(thread)
        finally:
            thread._daemonic = daemon

    with _time_limit(test, limit) as expired:
        usual = run_as_usual(test, start_as_daemon)
    if expired or usual.attempt.failed:
        for ref in set(pykka.ActorRegistry.get_all()) - actors:
            ref.stop(block=False)
            pykka.ActorRegistry.unregister(ref)
    if expired:
        for thread in started:
            interrupt(thread)
            getattr(concurrent.futures.thread, "_threads_queues", {}).pop(thread, None)  # or the exit joins it
    return None if expired else usual


def run_on_real_threads(test: PytestProgram, limit: float) -> TestReports | None:
    """As usual, but that its threads then end as those of any run do. A pool that is kept in a module would otherwise
    be left with workers from outside, and no later test that uses it could be searched. None if it did not end."""
    attempts = []

    def run() -> None:
        with _time_limit(test, limit) as expired:
            attempt = test.run_as_usual()
        if not expired:
            attempts.append(attempt)

    run_to_its_end(run)
    return attempts[0] if attempts else None


@contextmanager
def _time_limit(test: PytestProgram, seconds: float | None) -> Iterator[list[bool]]:
    """Fails the phase that is running, and then any that follows it and hangs too. The list is not empty if so."""
    expired: list[bool] = []
    ended = unwatched(threading.Event)

    def fail() -> None:
        if test.is_in_a_phase:
            expired.append(True)
            pytest.fail("it did not end")

    def keep_watch() -> None:
        while not ended.wait(AFTER_EXPIRY_SECONDS if expired else seconds):
            wake_caller()

    if seconds is None:
        yield expired
        return
    watchdog = unwatched(threading.Thread, target=keep_watch, name=WATCHDOG, daemon=True)
    with woken_by(fail):
        unwatched(watchdog.start)
        try:
            yield expired
        finally:
            ended.set()
            unwatched(watchdog.join)


def names_a_process_pool(item: Any) -> bool:
    """A guess, from the test's own code and its fixtures'. It only decides which kind of run comes first."""
    fixtures = [each.func for name in item.fixturenames for each in internals.definitions_of(item, name)[-1:]]
    codes = [getattr(each, "__code__", None) for each in (item.function, *fixtures)]
    return any(isinstance(code, CodeType) and not _POOL_NAMES.isdisjoint(code.co_names) for code in codes)
