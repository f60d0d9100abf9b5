"""Frees a thread's values in every `threading.local`, while it is still the thread's turn.

Python frees them only after the last of a thread's code has returned, and so after a controlled thread has handed on
its turn. A finalizer that gave a connection back to a queue would then run beside another thread, unseen. Python has no
call for this, so it depends on where each version keeps them, and tests/threads/test_ending.py pins that.
"""

import ctypes
import gc
import threading
import weakref

from ..current import current

_Local = threading.local
_thread_dict = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_GetDict", ctypes.pythonapi))


def _watchers(local: object) -> set[weakref.ref[object]] | None:
    """In newer Pythons, a local has a weak reference to each thread's marker, whose callback frees its values."""
    return next((each for each in gc.get_referents(local) if type(each) is set), None)


_HAS_MARKERS = _watchers(_Local()) is not None


def drop_thread_locals() -> None:
    if _HAS_MARKERS:
        probe = _Local()
        mine = next(iter(_watchers(probe) or ()))
        ours = {id(mine), *map(id, list(_watchers(current) or ()))}
        for watcher in weakref.getweakrefs(mine()):
            if id(watcher) not in ours and watcher.__callback__ is not None:
                watcher.__callback__(watcher)
    else:  # the thread's own dictionary has an entry for each local
        entries = ctypes.cast(_thread_dict(), ctypes.py_object).value
        for key in list(entries):
            kind, _, address = str(key).rpartition(".")
            if kind.endswith("local") and int(address, 16) != id(current):
                del entries[key]
