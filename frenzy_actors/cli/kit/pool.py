"""A pool of worker processes. They end with their parent, whatever they are doing and however it ends."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

_PR_SET_PDEATHSIG = 1


class _Pool(ProcessPoolExecutor):
    """Its work is never cancelled, only killed. Python 3.11 raises if a pool with a cancelled future breaks."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future = super().submit(function, *args, **kwargs)
        future.cancel = bool  # type: ignore[method-assign]
        return future


@contextmanager
def pool(jobs: int) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    executor = _Pool(jobs, multiprocessing.get_context("spawn"), _become_a_worker)
    try:
        with _deaf_to_ctrl_c():
            for _ in range(jobs):
                executor.submit(int)
        yield executor
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()  # it holds nothing but its share of the search
        executor.shutdown()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers inherit this, for the time until they are ready."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # first, since starting it unblocks the signal
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # blocked, not ignored, so that ours is not lost
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _become_a_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # this works even while a handler holds the GIL
        with suppress(OSError, AttributeError):
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    threading.Thread(target=_end_with_parent, name="parent watch", daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
