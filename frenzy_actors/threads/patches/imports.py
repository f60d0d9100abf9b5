"""The lock that keeps two threads from importing one module at once. control/importing.py says why imports differ."""

import importlib._bootstrap
import threading
from collections.abc import Callable
from typing import Any

from ...core.current import unwatched
from ...core.libraries.renaming import Rename
from ..current import current
from ..steps import ControlledThread, Gate
from ..verbs import Verb
from .patching import Patch

_bootstrap: Any = importlib._bootstrap
_acquire = _bootstrap._ModuleLock.acquire
_release = _bootstrap._ModuleLock.release
#: By a module's name, what to call when a run may have finished importing it.
on_import: dict[str, Callable[[], None]] = {}


def _importer(me: ControlledThread, lock: Any) -> ControlledThread | None:
    return next((each for each in me.controller.threads if not each.ended and each.thread.ident == lock.owner), None)


def _would_deadlock(me: ControlledThread, lock: Any) -> bool:
    """Python then lets a thread go on with a module that is half imported."""
    other = _importer(me, lock)
    while other is not None and other is not me and other.awaits_import is not None:
        other = _importer(me, other.awaits_import)
    return other is me


def acquire(lock: Any) -> Any:
    if (me := current.controlled) is None:
        return _acquire(lock)
    if lock.owner not in (None, threading.get_ident()) and _importer(me, lock) is not None:
        if _would_deadlock(me, lock):
            raise _bootstrap._DeadlockError(f"deadlock detected by {lock!r}")
        gate = me.controller.states.setdefault(id(lock), Gate(("import", lock.name), lambda: lock.owner is None))
        me.controller.changed(me, gate)
        me.awaits_import = lock
        try:
            me.controller.step(me, Verb.IMPORT, lock.name, (), (gate.key,), gate)
        finally:
            me.awaits_import = None
    acquired = _acquire(lock)
    if me.log is not None and not me.is_unrivalled:
        me.log.unwatched.imported.append(lock.name)
    me.importing += 1
    if (gate := me.controller.states.get(id(lock))) is not None:
        me.controller.changed(me, gate)
    me.controller.unpin()  # a native library may count the cores as it is loaded
    return acquired


def release(lock: Any) -> None:
    _release(lock)
    if (me := current.controlled) is not None and me.importing:
        me.importing -= 1
        if lock.name in on_import:
            unwatched(on_import[lock.name])
        if (gate := me.controller.states.get(id(lock))) is not None:
            me.controller.changed(me, gate)


PATCHES: list[Patch] = [
    Rename(_bootstrap._ModuleLock, "acquire", acquire),
    Rename(_bootstrap._ModuleLock, "release", release),
]
