"""Puts the patches in place, and takes them away again. A thread outside any run passes straight through them."""

import concurrent.futures
import concurrent.futures.thread
import logging
import os
import queue
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any

import pykka

from ...core.stacks import is_users
from .. import real
from ..control.watchdog import sentry
from ..state import here
from . import actors, events, futures, locks, mailboxes, queues, threads

#: An object, the name of one of its attributes, and a value for that.
Patch = tuple[Any, str, Any]

_MISSING = object()
_uuid4 = uuid.uuid4
_future_init = concurrent.futures.Future.__init__


def _methods(target: type, patch: type) -> list[Patch]:
    return [(target, name, value) for name, value in vars(patch).items() if callable(value) and name[:4] != "__an"]


def _stable_uuid4() -> uuid.UUID:
    return _uuid4() if here.member is None else here.member.next_uuid()


def _stable_hash(self: Any) -> int:
    """Sets iterate in the order of their hashes, which by default are addresses."""
    return self.__dict__.get("_frenzy_hash") or object.__hash__(self)


def _pool_future_init(self: Any) -> None:
    if here.member is not None:
        self._frenzy_hash = here.member.next_key()
    _future_init(self)


def _lock_futures_in_order(self: Any, unordered: Any) -> None:
    self.futures = sorted(unordered, key=hash)  # and not by address


# A built-in function does not bind when a class holds it, so neither may what replaces one: hence `staticmethod`.
_CLOCKS = {
    name + unit: staticmethod(threads.virtual_clock(name + unit))
    for name in ("time", "monotonic", "perf_counter")
    for unit in ("", "_ns")
}

_WATCHING: list[Patch] = [
    (threading, "Lock", locks.Lock),
    (threading, "RLock", locks.RLock),
    (threading, "enumerate", threads.all_threads),
    (threading, "active_count", threads.active_count),
    (threading.Condition, "wait", locks.condition_wait),
    (threading.Event, "__init__", events.EventPatch.__init__),
    (queue.Queue, "__init__", queues.QueuePatch.__init__),
    (queue, "SimpleQueue", queues.SimpleQueue),
    (uuid, "uuid4", _stable_uuid4),
    (concurrent.futures.Future, "__init__", _pool_future_init),
    (concurrent.futures._base._AcquireFutures, "__init__", _lock_futures_in_order),
    (pykka.ActorProxy, "__hash__", actors.proxy_hash),
    *[
        (kind, "__hash__", _stable_hash)
        for kind in (threading.Thread, concurrent.futures.Future, pykka.ActorRef, pykka.ThreadingFuture)
    ],
    *_methods(threading.Thread, threads.ThreadPatch),
    *_methods(pykka.ActorRef, actors.RefPatch),
    *_methods(pykka.Actor, actors.ActorPatch),
    *_methods(pykka.ThreadingFuture, futures.FuturePatch),
    (pykka.ThreadingActor, "_create_actor_inbox", staticmethod(mailboxes.create_inbox)),
    *[(pykka.ActorRegistry, name, value) for name, value in actors.REGISTRY_PATCH.items()],
]
_CONTROLLING: list[Patch] = [
    (threading, "_allocate_lock", locks.make_waiter),
    (threading, "_time", _CLOCKS["monotonic"]),
    (time, "sleep", staticmethod(threads.sleep)),
    *[(time, name, clock) for name, clock in _CLOCKS.items()],
    *_methods(threading.Event, events.EventPatch),
    *_methods(queue.Queue, queues.QueuePatch),
]


def _users_modules() -> list[ModuleType]:
    """The modules that may have bound a name before the patches came. Libraries count if they use pykka."""
    modules = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
    files = [(each, vars(each).get("__file__")) for each in modules]
    theirs = [(each, file) for each, file in files if isinstance(file, str) and is_users(file)]
    using = {each.__name__.partition(".")[0] for each, _ in theirs if vars(each).get("pykka") is pykka}
    return [
        each
        for each, file in theirs
        if ("-packages" not in file or each.__name__.partition(".")[0] in using)
        and (not each.__name__.startswith("frenzy_actors.") or each.__name__.startswith("frenzy_actors.lab."))
    ]


def _early_bindings(patches: list[Patch]) -> Iterator[Patch]:
    """Patches for `from time import sleep`, and for the locks of modules and classes, in what is imported already."""
    replacements = {
        id(getattr(target, name)): value
        for target, name, value in patches
        if isinstance(target, ModuleType) and name[0] != "_"
    }
    adopted: dict[int, Any] = {}
    for module in _users_modules():
        classes = [
            each
            for each in vars(module).values()
            if issubclass(type(each), type) and each.__module__ == module.__name__
        ]
        for owner in (module, *classes):
            for name, value in list(vars(owner).items()):
                if id(value) in replacements:
                    replacement = replacements[id(value)]
                    yield owner, name, replacement if owner is module else staticmethod(replacement)
                elif patches is _WATCHING:
                    yield from _adoptions(owner, name, value, adopted)


def _adoptions(owner: object, name: str, value: Any, adopted: dict[int, Any]) -> Iterator[Patch]:
    kind = type(value)
    if locks.is_real(value):
        yield owner, name, adopted.setdefault(id(value), locks.adopt(value))
    elif kind is real.SimpleQueue:
        yield owner, name, adopted.setdefault(id(value), queues.adopt(value))
    elif issubclass(kind, threading.Semaphore | threading.Barrier):
        yield from _adoptions(value, "_cond", value._cond, adopted)
    elif kind is concurrent.futures.ThreadPoolExecutor:
        yield from _adoptions(value, "_shutdown_lock", value._shutdown_lock, adopted)
        yield from _adoptions(value, "_idle_semaphore", value._idle_semaphore, adopted)
        if not value._threads and type(value._work_queue) is real.SimpleQueue:
            yield value, "_work_queue", queues.SimpleQueue()
    elif issubclass(kind, threading.Condition) and locks.is_real(value._lock):
        lock = adopted.setdefault(id(value._lock), locks.adopt(value._lock))
        yield value, "_lock", lock
        for method in ("acquire", "release", "_release_save", "_acquire_restore", "_is_owned"):
            yield value, method, getattr(lock, method)


def _standard_locks() -> Iterator[Patch]:
    """The standard library holds these while it calls code that may take a step."""
    handlers = [reference() for reference in logging._handlerList]  # type: ignore[attr-defined]
    for owner, name in [(concurrent.futures.thread, "_global_shutdown_lock"), *[(each, "lock") for each in handlers]]:
        if locks.is_real(lock := getattr(owner, name, None)):
            yield owner, name, locks.adopt(lock, quiet=True)


@cache
def _leave_runs_behind_at_a_fork() -> None:
    """A child process has none of the run's other threads, and must not write to its trace."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: vars(here).clear())


class _Layer:
    """Patches that stay for as long as anybody needs them."""

    def __init__(self, find: Callable[[], list[Patch]], on_removal: Callable[[], None] = lambda: None) -> None:
        self._find = find
        self._on_removal = on_removal
        self._users = 0
        self._undo: list[tuple[Any, str, Any, Any]] = []
        self._lock = real.RLock()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                _leave_runs_behind_at_a_fork()
                for target, name, value in self._find():
                    self._undo.append((target, name, vars(target).get(name, _MISSING), value))
                    setattr(target, name, value)
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users:
                return
            self._on_removal()
            while self._undo:
                target, name, before, value = self._undo.pop()
                if vars(target).get(name) is not value:  # the program has since given it a value of its own
                    continue
                if before is _MISSING:
                    delattr(target, name)
                else:
                    setattr(target, name, before)


#: What the recorder needs.
watching = _Layer(lambda: [*_early_bindings(_WATCHING), *_standard_locks(), *_WATCHING])
_controlling = _Layer(lambda: [*_early_bindings(_CONTROLLING), *_CONTROLLING], sentry.dismiss)


@contextmanager
def controlling() -> Iterator[None]:
    """What the controller needs. Each run sees to this itself, but one block around a whole search is far faster."""
    with watching, _controlling:
        yield
