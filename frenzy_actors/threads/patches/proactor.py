"""asyncio's loop on Windows, which waits at a completion port and not in a selector.

That wait becomes a step like a selector's. The system posts a completion when it likes, so the run cannot go by the
port to know that another thread has woken the loop: we note that ourselves. Whatever else the loop waits for is an
overlapped call that we do not see, and counts as the outside world.
"""

import sys

from .patching import Patch

PATCHES: list[Patch] = []

if sys.platform == "win32":
    import _overlapped
    from asyncio import IocpProactor
    from asyncio.proactor_events import BaseProactorEventLoop
    from functools import partial
    from typing import Any
    from weakref import WeakSet

    from ...core.libraries.renaming import Rename
    from ..current import current
    from ..verbs import Verb
    from .descriptors import is_own

    _real_poll = vars(IocpProactor)["_poll"]
    _real_wake = vars(BaseProactorEventLoop)["_write_to_self"]
    _woken: WeakSet[Any] = WeakSet()

    def _wake(loop: Any) -> None:
        _real_wake(loop)
        _woken.add(loop)

    def _has_completions(port: int) -> bool:
        """A port cannot be looked at without taking from it, so all of it is put back, in order."""
        taken = list(iter(partial(_overlapped.GetQueuedCompletionStatus, port, 0), None))
        for _, transferred, key, address in taken:
            _overlapped.PostQueuedCompletionStatus(port, transferred, key, address)
        return bool(taken)

    def _poll(self: Any, timeout: float | None = None) -> None:
        loop = self._loop
        awaited = [source for future, _, source, _ in self._cache.values() if not future.done()]
        # A loop that is closing only waits for the system to confirm what it has cancelled.
        if (me := current.controlled) is None or loop is None or not loop.is_running():
            _real_poll(self, timeout)
            return
        own = all(source is loop._ssock for source in awaited) and is_own(me, loop._ssock)

        def is_ready() -> bool:
            return loop in _woken or (not own and _has_completions(self._iocp))

        me.controller.await_system(me, Verb.SELECT, "its sockets or pipes", is_ready, timeout, own=own)
        _woken.discard(loop)
        if not own:
            _real_poll(self, 0)

    PATCHES += [Rename(IocpProactor, "_poll", _poll), Rename(BaseProactorEventLoop, "_write_to_self", _wake)]
