"""Calls under no control, on real threads and in real time, for a tool that compares those with controlled runs."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import SystemRandom

from ..core.libraries.renaming import Rename
from .cleanup import is_bystander
from .control.watchdog import sentry
from .patches.process import is_in_process_pool
from .program import ThreadProgram
from .record.recorder import Recorder

#: How long the threads that a call leaves get to finish their work.
LINGER_SECONDS = 1.0


@dataclass
class Started:
    a_thread: bool = False
    a_process_pool: bool = False


def dismiss_watchdog() -> None:
    """Its thread lingers between runs, and the code that follows may count threads."""
    sentry.dismiss()


@contextmanager
def noting_starts(start: Callable[[threading.Thread], None]) -> Iterator[Started]:
    started = Started()

    def start_thread(thread: threading.Thread) -> None:
        started.a_thread |= is_bystander(thread)
        started.a_process_pool |= is_in_process_pool()
        start(thread)

    dismiss_watchdog()
    undo = Rename(threading.Thread, "start", start_thread).apply()
    try:
        yield started
    finally:
        undo()


def run_to_its_end(function: Callable[[], None]) -> None:
    """The threads that the function leaves then end, as those of any run do. It must see to its own deadlocks."""
    dismiss_watchdog()
    recorder = Recorder(ThreadProgram(function), SystemRandom().getrandbits(32), lambda text: None, keep_values=True)
    recorder.ends_deadlocks = False
    recorder.calls_excepthook = True
    recorder.linger = LINGER_SECONDS
    recorder.record(None)
    if recorder.interrupted:
        raise KeyboardInterrupt
