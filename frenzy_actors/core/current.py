"""Which thread of a run the calling thread is. The threads engine sets that, and instrumented code reads it."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Thread = TypeVar("Thread")
Controlled = TypeVar("Controlled")


class Current(threading.local, Generic[Thread, Controlled]):
    #: This thread, if a run started it.
    thread: Thread | None = None
    #: The same, but only in a controlled run, and only while it has the turn.
    controlled: Controlled | None = None
    #: Set while we make an object whose own locks need no watching.
    raw = False


#: Each of its two users gives it the types that it knows.
shared: Current[Any, Any] = Current()


def unwatched(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call a function as a thread outside any run would, with real locks."""
    before = shared.thread, shared.controlled, shared.raw
    shared.thread = shared.controlled = None
    shared.raw = True
    try:
        return function(*args, **kwargs)
    finally:
        shared.thread, shared.controlled, shared.raw = before
