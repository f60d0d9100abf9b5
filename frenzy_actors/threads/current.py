"""How each thread knows which run it is in, and which run a thread in none may be sharing something with."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..core.current import Current, shared
from .model import RunState, ThreadState
from .steps import ControlledThread

current: Current[ThreadState, ControlledThread] = shared


#: The controlled runs that are going on, innermost last.
_in_progress: list[RunState] = []


@contextmanager
def in_progress(run: RunState) -> Iterator[None]:
    _in_progress.append(run)
    try:
        yield
    finally:
        _in_progress.remove(run)


def note_outsider(primitive: object) -> None:
    """A thread that is in no run uses a lock, a queue or the like, which a controlled run may be using too."""
    for run in () if current.raw else _in_progress[-1:]:
        run.used_by_outsider(primitive)
