"""Runs a test as pytest would, on real threads and in real time, and sees whether it starts any."""

import threading
from dataclasses import dataclass
from types import CodeType
from typing import Any

from ..plain.cleanup import is_bystander
from ..plain.control.watchdog import sentry
from ..plain.patches.patching import Rename
from ..plain.patches.process import is_in_process_pool
from .program import Attempt, PytestProgram

_POOL_NAMES = frozenset({"ProcessPoolExecutor", "Pool"})


@dataclass
class Usual:
    attempt: Attempt
    started_a_thread: bool = False
    used_a_process_pool: bool = False


def run_as_usual(test: PytestProgram, *, likely_to_fail: bool = False) -> Usual:
    """A test that fails seldom ends its threads. If it is `likely_to_fail`, those cannot hold up pytest's exit."""
    usual, start = Usual(Attempt()), threading.Thread.start

    def start_thread(thread: Any) -> None:
        usual.started_a_thread |= is_bystander(thread)
        usual.used_a_process_pool |= is_in_process_pool()
        if not likely_to_fail or thread.daemon:
            start(thread)
            return
        run = thread.run

        def run_as_it_was() -> None:
            del thread.run
            thread._daemonic = False
            run()

        thread.run, thread._daemonic = run_as_it_was, True
        try:
            start(thread)
        finally:
            thread._daemonic = False

    sentry.dismiss()  # the test may count threads
    undo = Rename(threading.Thread, "start", start_thread).apply()
    try:
        usual.attempt = test.run_as_usual()
    finally:
        undo()
    return usual


def names_a_process_pool(item: Any) -> bool:
    """A guess, from the test's own code and its fixtures'. It only decides which kind of run comes first."""
    fixtures = [each[-1].func for each in item._fixtureinfo.name2fixturedefs.values() if each]
    codes = [getattr(each, "__code__", None) for each in (item.function, *fixtures)]
    return any(isinstance(code, CodeType) and not _POOL_NAMES.isdisjoint(code.co_names) for code in codes)
