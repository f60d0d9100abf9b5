"""Keeps a run's threads on one core, which is far faster when only one runs at a time.

Pinning costs as much as a short run, so within `kept` it lasts from one run to the next.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from ...core.process.tuning import one_core


class _Pin(threading.local):
    def __init__(self) -> None:
        self.held = ExitStack()
        self.keepers = 0
        self.undo: Callable[[int], None] | None = None

    def release(self) -> None:
        self.undo = None
        self.held.close()


_pin = _Pin()


@contextmanager
def kept() -> Iterator[None]:
    _pin.keepers += 1
    try:
        yield
    finally:
        _pin.keepers -= 1
        _pin.release()


@contextmanager
def pinned() -> Iterator[Callable[[int], None]]:
    """Gives a function that frees one thread, by its native id. The next run then pins again."""
    undo = _pin.undo = _pin.undo or _pin.held.enter_context(one_core())
    freed: list[int] = []

    def free(thread: int) -> None:
        freed.append(thread)
        undo(thread)

    try:
        yield free
    finally:
        if freed or not _pin.keepers:
            _pin.release()
