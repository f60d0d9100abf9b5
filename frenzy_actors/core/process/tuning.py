"""Process-wide settings that help thousands of threads. Commands call these; no import does.

Each does nothing where the platform lacks it. docs/performance.md has what they gain.
"""

import ctypes
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

_PR_FUTEX_HASH = 78
_PR_FUTEX_HASH_SET_SLOTS = 1
_FUTEX_SLOTS = 16384


def tune_process() -> None:
    # A full collection walks every thread's objects, and showed as a dropped frame.
    gc.set_threshold(50_000, 20, 100)
    if sys.platform == "linux":
        # Linux 6.17 gives a process as few as 16 buckets for all of its sleeping threads.
        # Older kernels refuse the call, and have no need of it.
        with suppress(OSError, AttributeError):
            arguments = (_PR_FUTEX_HASH_SET_SLOTS, _FUTEX_SLOTS, 0, 0)
            ctypes.CDLL(None).prctl(_PR_FUTEX_HASH, *map(ctypes.c_ulong, arguments))


@contextmanager
def no_collections() -> Iterator[None]:
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@contextmanager
def one_core() -> Iterator[Callable[[int], None]]:
    """Threads started in this block, and those they start, share a core and seldom preempt each other.

    Only one of them can hold the GIL anyway, and handing it across cores costs more than the work.
    One that is preempted keeps the GIL, so all the others run only to go back to sleep.
    It gives a function that undoes this for one thread, by its native id.
    """
    if sys.platform != "linux":
        yield lambda thread: None
        return
    cores = os.sched_getaffinity(0)
    # musl has no calls for the policy, and a policy that the user chose is left alone.
    batches = False
    with suppress(OSError, AttributeError):
        os.sched_setaffinity(0, {_current_core(cores)})
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            batches = True

    def undo(thread: int) -> None:
        with suppress(OSError):
            os.sched_setaffinity(thread, cores)
            if batches:
                os.sched_setscheduler(thread, os.SCHED_OTHER, os.sched_param(0))

    try:
        yield undo
    finally:
        undo(0)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)


def _current_core(cores: set[int]) -> int:
    """The core that the kernel chose for us, so that two runs at once do not pick the same one."""
    with suppress(OSError, AttributeError):
        core: int = _libc().sched_getcpu()
        if core in cores:
            return core
    return max(cores)
