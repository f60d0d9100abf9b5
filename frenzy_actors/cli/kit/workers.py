"""Worker processes for a search. They start with their first work, since the runs that come before often suffice."""

import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ...core.current import unwatched
from .signals import Signals

#: Windows allows no more in one pool.
MOST_JOBS = 61


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(jobs: int) -> Iterator[Executor | None]:
    with ExitStack() as ending:
        yield _Workers(min(jobs, MOST_JOBS), ending) if jobs > 1 else None


class _Workers(Executor):
    def __init__(self, jobs: int, ending: ExitStack) -> None:
        self._jobs = jobs
        self._ending = ending
        self._pool: Executor | None = None
        # A process inherits this, and by then a run may have changed it.
        self._folder = os.getcwd()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._pool is None:
            with Signals() as held:  # a worker whose start is cut short dies with a traceback
                self._pool = unwatched(self._start)
            if held.received is not None:
                signal.raise_signal(held.received)
        return self._pool.submit(function, *args, **kwargs)

    def _start(self) -> Executor:
        from .pool import pool

        with ExitStack() as leaving:
            with suppress(OSError):  # a folder may be gone
                leaving.callback(os.chdir, os.getcwd())
            with suppress(OSError):
                os.chdir(self._folder)
            return self._ending.enter_context(pool(self._jobs))
