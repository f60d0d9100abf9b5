"""Puts the patches in place, and takes them away again. A thread outside any run passes straight through them."""

import concurrent.futures
import functools
import os
import sys
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import pykka

from ...core.libraries import pykka_internals
from ...core.libraries.renaming import Rename, Undo
from ...instrument.sites.targets import as_target
from .. import real
from ..control.watchdog import sentry
from ..current import current
from ..program import Abort
from . import (
    actors,
    clocks,
    descriptors,
    events,
    futures,
    imports,
    locks,
    mailboxes,
    proactor,
    process,
    queues,
    sockets,
    sqlite_methods,
    threads,
)
from .adoption import bindings_in, early_bindings, stand_ins_of
from .patching import Patch, methods

_uuid4 = uuid.uuid4
_real_submit = concurrent.futures.ThreadPoolExecutor.submit
_real_add_done_callback = concurrent.futures.Future.add_done_callback
_future_init = concurrent.futures.Future.__init__


def _stable_uuid4() -> uuid.UUID:
    return _uuid4() if current.thread is None else current.thread.next_uuid()


def _stable_hash(self: Any) -> int:
    """Sets iterate in the order of their hashes, which by default are addresses."""
    return self.__dict__.get("_frenzy_hash") or object.__hash__(self)


def _pool_future_init(self: Any) -> None:
    if current.thread is not None:
        self._frenzy_hash = current.thread.next_key()
    _future_init(self)


def _submit(self: Any, fn: Any, /, *args: Any, **kwargs: Any) -> Any:
    return _real_submit(self, _as_target(fn), *args, **kwargs)


def _add_done_callback(self: Any, fn: Any) -> None:
    _real_add_done_callback(self, _as_target(fn))


def _as_target(function: Any) -> Any:
    me = current.controlled
    return function if me is None or me.log is None else as_target(function)


def _lock_futures_in_order(self: Any, unordered: Any) -> None:
    self.futures = sorted(unordered, key=hash)  # and not by address


class _QuietUnwinding:
    """`Abort` may strike in a finalizer, such as a thread pool's, where Python would print it."""

    def apply(self) -> Undo:
        hook = sys.unraisablehook
        return Rename(sys, "unraisablehook", lambda error: error.exc_type is Abort or hook(error)).apply()


_FOR_RECORDING: list[Patch] = [
    *locks.PATCHES,
    Rename(threading, "enumerate", threads.all_threads),
    Rename(threading, "active_count", threads.active_count),
    Rename(threading.Event, "__init__", events.EventPatch.__init__),
    Rename(uuid, "uuid4", _stable_uuid4),
    Rename(concurrent.futures.Future, "__init__", _pool_future_init),
    Rename(concurrent.futures._base._AcquireFutures, "__init__", _lock_futures_in_order),
    Rename(pykka.ActorProxy, "__hash__", actors.proxy_hash),
    *[
        Rename(kind, "__hash__", _stable_hash)
        for kind in (threading.Thread, concurrent.futures.Future, pykka.ActorRef, pykka.ThreadingFuture)
    ],
    *methods(threading.Thread, threads.ThreadPatch),
    *methods(pykka.ActorRef, actors.RefPatch),
    *methods(pykka.Actor, actors.ActorPatch),
    *methods(pykka.ThreadingFuture, futures.FuturePatch),
    Rename(pykka.ThreadingActor, "_create_actor_inbox", staticmethod(mailboxes.create_inbox)),
    *[Rename(pykka.ActorRegistry, name, value) for name, value in actors.REGISTRY_PATCH.items()],
    *([Rename(functools, "RLock", locks.RLock)] if hasattr(functools, "RLock") else []),  # `cached_property` in 3.11
    _QuietUnwinding(),
    *queues.FOR_RECORDING,
    *process.FOR_RECORDING,
]
_FOR_CONTROL: list[Patch] = [
    Rename(threading, "_allocate_lock", locks.make_waiter),
    *methods(threading.Event, events.EventPatch),
    Rename(concurrent.futures.ThreadPoolExecutor, "submit", _submit),
    Rename(concurrent.futures.Future, "add_done_callback", _add_done_callback),
    *queues.FOR_CONTROL,
    *threads.BARE,
    *process.FOR_CONTROL,
    *clocks.PATCHES,
    *imports.PATCHES,
    *descriptors.PATCHES,
    *sockets.PATCHES,
    *proactor.PATCHES,
    *sqlite_methods.PATCHES,
]


@functools.cache
def _leave_runs_behind_at_a_fork() -> None:
    """A child process has none of the run's other threads, and must not write to its trace."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: vars(current).clear())


class _Layer:
    """Patches that stay for as long as anybody needs them."""

    def __init__(self, find: Callable[[Sequence[object]], list[Patch]], on_removal: Undo = lambda: None) -> None:
        self._find = find
        self._on_removal = on_removal
        self._users = 0
        self._undo: list[Undo] = []
        self._lock = real.RLock()

    def add(self, patches: Sequence[Patch]) -> None:
        with self._lock:
            self._undo += [patch.apply() for patch in patches]

    @contextmanager
    def __call__(self, *roots: object) -> Iterator[None]:
        """`roots` may hold locks that no module does, as a closure may."""
        pykka_internals.require()
        try:
            with self._lock:
                self._users += 1
                if self._users == 1:
                    _leave_runs_behind_at_a_fork()
                    for patch in self._find(roots):
                        self._undo.append(patch.apply())
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._on_removal()
                    while self._undo:
                        self._undo.pop()()


#: While the patches are in place: the stand-in for each real lock and the like, and the packages that have theirs.
_stand_ins: dict[int, Any] = {}
_adopted: set[str] = set()
_walked: set[ModuleType] = set()


def _with_early_bindings(roots: Sequence[object]) -> list[Patch]:
    _adopted.clear()
    _stand_ins.clear()
    _stand_ins.update(stand_ins_of(_FOR_RECORDING))
    bindings, walked = early_bindings(_stand_ins, roots)
    _walked.clear()
    _walked.update(walked)
    return [*bindings, *_FOR_RECORDING]


def adopt_locks_of(packages: Sequence[str]) -> None:
    """Inside `for_control`."""
    if not _adopted.issuperset(packages):
        for_recording.add(bindings_in(set(packages) - _adopted, _stand_ins, _walked))
        _adopted.update(packages)


#: While the controller's patches are in place: those that were added later.
_added: set[str] = set()


def adopt_asyncio(*, mocks_as_io: bool = False) -> None:
    """Inside `for_control`. asyncio is slow to import, so it is patched only once the program has done that."""
    module = sys.modules.get("asyncio")
    if "loops" not in _added and module is not None and not getattr(module.__spec__, "_initializing", False):
        _added.add("loops")
        from . import loops

        _controlling.add(loops.PATCHES)
    if mocks_as_io and "mocks" not in _added:
        _added.add("mocks")
        from . import loops

        _controlling.add(loops.mocks_as_io())
        adopt_asyncio()


def _leave_control() -> None:
    _added.clear()
    sentry.dismiss()


imports.on_import["asyncio"] = adopt_asyncio
#: What the recorder needs.
for_recording = _Layer(_with_early_bindings)
_controlling = _Layer(lambda roots: _FOR_CONTROL, _leave_control)


@contextmanager
def for_control(*roots: object) -> Iterator[None]:
    """What the controller needs. Each run sees to this itself, but one block around a whole search is far faster."""
    with for_recording(*roots), _controlling():
        yield
