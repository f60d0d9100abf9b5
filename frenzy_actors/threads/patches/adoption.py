"""Finds what the user's code bound before the patches came: real locks and queues, and names such as `Lock` itself.

It walks from the user's modules through classes, objects, containers, closures and default arguments, and for the
length of a search puts a stand-in wherever it finds one. A lock's stand-in wraps the real one, so whoever else holds
that is still kept out.
"""

import concurrent.futures.thread
import logging
import queue
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple

import pykka

from ...core.libraries.renaming import Rename, Undo
from ...core.origin import Origin, is_program, origin_of
from ...core.process.tuning import no_collections
from ...instrument.races.reach import ATOMS
from ...instrument.rewrite.swapping import watched_packages
from .. import real
from . import locks, queues
from .patching import Patch

#: The walk stops after this many objects, and looks at this many items of a container.
MOST_OBJECTS, MOST_ITEMS = 100_000, 2000

#: Objects of these packages lead to the whole process, and guard nothing of the program's.
_NOT_ENTERED = ("frenzy_actors", "logging", "_pytest", "pluggy", "typing", "unittest", "hypothesis", "importlib")
_CONTAINERS = frozenset({dict, list, tuple, set, frozenset})
_SKIPPED_KEYS = frozenset({"__builtins__", "_work_queue"})
_ENDS = (ModuleType, queue.Queue, threading.Event, locks.BaseLock)


class _Place(NamedTuple):
    """Somewhere that holds a value, and the stand-in to put there."""

    get: Callable[[], Any]
    put: Callable[[Any], None]
    stand_in: Any

    def apply(self) -> Undo:
        before = self.get()
        self.put(self.stand_in)

        def undo() -> None:
            with suppress(LookupError, AttributeError, ValueError):  # the program has since removed it
                if self.get() is self.stand_in:
                    self.put(before)

        return undo


def bindings_in(packages: Iterable[str], stand_ins: dict[int, Any], walked: set[ModuleType]) -> list[Patch]:
    """For packages that come to be watched during a search, and whose locks will now be held across steps."""
    prefixes = tuple(f"{each}." for each in packages)
    modules = [each for name, each in list(sys.modules.items()) if f"{name}.".startswith(prefixes)]
    walk = _Walk(stand_ins, [each for each in modules if type(each) is ModuleType and each not in walked])
    with no_collections():
        return list(walk.patches(()))


def stand_ins_of(renames: Iterable[Patch]) -> dict[int, Any]:
    """By the id of what each stands for. Ask before they are applied."""
    public = (each for each in renames if isinstance(each, Rename) and isinstance(each.target, ModuleType))
    return {id(getattr(each.target, each.name)): each.value for each in public if each.name[0] != "_"}


def early_bindings(stand_ins: dict[int, Any], roots: Iterable[object]) -> tuple[list[Patch], set[ModuleType]]:
    """`roots` are walked besides the modules. It also gives the modules that need no second walk."""
    modules = _users_modules()
    walk = _Walk(stand_ins, modules)
    with no_collections():
        return [*walk.patches(roots), *_standard_locks()], set(modules if walk.is_complete else ())


def _standard_locks() -> Iterator[Patch]:
    """The standard library holds these while it calls code that may take a step."""
    pools: Any = concurrent.futures.thread
    if locks.is_real(pools._global_shutdown_lock):
        yield Rename(pools, "_global_shutdown_lock", locks.adopt(pools._global_shutdown_lock, quiet=True))
    handlers = [reference() for reference in logging._handlerList]  # type: ignore[attr-defined]
    for owner, name in [(logging, "_lock"), *[(each, "lock") for each in handlers]]:
        if locks.is_real(lock := getattr(owner, name, None)):
            stand_in = locks.adopt(lock, quiet=True)
            stand_in.key = "logging"
            yield Rename(owner, name, stand_in)


def _users_modules() -> list[ModuleType]:
    """Installed libraries count if they use pykka or are watched. Of others, only what the user's code holds does."""
    modules = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
    files = [(each, vars(each).get("__file__")) for each in modules]
    origins = {each: origin_of(file) for each, file in files if isinstance(file, str) and is_program(file)}
    using = {each.__name__.partition(".")[0] for each in origins if vars(each).get("pykka") is pykka}
    using |= watched_packages()
    return [
        each
        for each, origin in origins.items()
        if origin is not Origin.INSTALLED or each.__name__.partition(".")[0] in using
    ]


class _Walk:
    def __init__(self, stand_ins: dict[int, Any], modules: Iterable[ModuleType]) -> None:
        #: By the id of what each stands for.
        self._stand_ins = stand_ins
        self._modules = {each.__name__: each for each in modules}
        self.is_complete = False

    def patches(self, roots: Iterable[object]) -> Iterator[Patch]:
        todo = deque([*roots, *self._modules.values()])
        seen = {id(each): each for each in todo}
        settled: dict[int, object] = {}  # what has been met, and needs no stand-in
        while todo and len(seen) < MOST_OBJECTS:
            owner = todo.popleft()
            if type(owner) is real.SimpleQueue:
                yield queues.adopt(owner)
            if issubclass(type(owner), threading.Condition) and locks.is_real(vars(owner).get("_lock")):
                lock = self._stand_in(vars(owner)["_lock"])  # a plain lock lacks these, and ours has them
                for name in ("_release_save", "_acquire_restore", "_is_owned"):
                    yield Rename(owner, name, getattr(lock, name))
            is_new_pool = type(owner) is concurrent.futures.ThreadPoolExecutor and not vars(owner)["_threads"]
            if is_new_pool and type(vars(owner)["_work_queue"]) is real.SimpleQueue:
                yield Rename(owner, "_work_queue", queues.SimpleQueue())
            for values, holder, (get, put) in _holdings(owner):
                for key, value in values:
                    if type(value) in ATOMS or id(value) in settled or (type(key) is str and key in _SKIPPED_KEYS):
                        continue
                    if (stand_in := self._stand_in(value)) is None:
                        settled[id(value)] = value
                    elif put is not None:
                        if issubclass(type(owner), type) and type(stand_in) is FunctionType:
                            stand_in = staticmethod(stand_in)
                        yield _Place(partial(get, holder, key), partial(put, holder, key), stand_in)
                        continue
                    if id(value) not in seen and self._enters(value):
                        seen[id(value)] = value
                        todo.append(value)
        self.is_complete = not todo

    def _stand_in(self, value: Any) -> Any:
        kind = type(value)
        stand_ins = self._stand_ins
        if id(value) not in stand_ins:
            if locks.is_real(value):
                stand_ins[id(value)] = locks.adopt(value)
            elif (
                kind is BuiltinFunctionType
                and locks.is_real(value.__self__)
                and value.__name__ in ("acquire", "release")
            ):
                return getattr(self._stand_in(value.__self__), value.__name__)
            elif kind is tuple and len(value) <= MOST_ITEMS:
                parts = [None if type(each) is tuple else self._stand_in(each) for each in value]
                if any(each is not None for each in parts):
                    return tuple(old if new is None else new for old, new in zip(value, parts, strict=True))
        return stand_ins.get(id(value))

    def _enters(self, value: Any) -> bool:
        kind = type(value)
        if kind in _CONTAINERS:
            return True
        if issubclass(kind, type):
            return vars(value).get("__module__") in self._modules
        if issubclass(kind, _ENDS) or kind is threading.Thread:
            return False
        module = value.__module__ if kind is FunctionType else kind.__module__
        return module in self._modules or str(module).partition(".")[0] not in _NOT_ENTERED


class _Way(NamedTuple):
    """How to get the value that a holder keeps under a key, and how to put one there, if that can be done."""

    get: Callable[[Any, Any], Any]
    put: Callable[[Any, Any, Any], None] | None


_IN_CLASS = _Way(lambda owner, name: vars(owner)[name], type.__setattr__)
_IN_DICT = _Way(dict.__getitem__, dict.__setitem__)
_IN_LIST = _Way(list.__getitem__, list.__setitem__)
_IN_FIELD = _Way(object.__getattribute__, object.__setattr__)
_FIXED = _Way(getattr, None)

#: Keys with their values, the holder of those, and the way to them.
_Holding = tuple[Iterable[tuple[Any, Any]], Any, _Way]


def _holdings(owner: Any) -> Iterator[_Holding]:
    """Where an object keeps other objects. No method of the user's is called."""
    kind = type(owner)
    if kind is FunctionType:  # as most are, and most of those hold nothing
        if owner.__defaults__ or owner.__kwdefaults__:
            yield [("__defaults__", owner.__defaults__), ("__kwdefaults__", owner.__kwdefaults__)], owner, _IN_FIELD
        for cell in owner.__closure__ or ():
            with suppress(ValueError):  # it is empty
                yield [("cell_contents", cell.cell_contents)], cell, _IN_FIELD
        if owner.__dict__:
            yield _items(owner.__dict__)
        return
    if issubclass(kind, type):
        yield list(vars(owner).items()), owner, _IN_CLASS
        return
    if issubclass(kind, dict):
        yield _items(owner)
    elif issubclass(kind, list):
        yield enumerate(list.__getitem__(owner, slice(MOST_ITEMS))), owner, _IN_LIST
    elif kind in (tuple, deque, set, frozenset):
        yield enumerate(list(islice(owner, MOST_ITEMS))), owner, _FIXED
    elif kind in (MethodType, partial, staticmethod, classmethod, property):
        parts = [getattr(owner, name, None) for name in ("__self__", "__func__", "func", "args", "keywords", "fget")]
        yield enumerate(parts), owner, _FIXED
    if kind.__dictoffset__:
        with suppress(AttributeError):
            if isinstance(fields := object.__getattribute__(owner, "__dict__"), dict):
                yield _items(fields)
    for base in () if kind in _CONTAINERS else kind.__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            if type(slot) is MemberDescriptorType:
                with suppress(AttributeError):  # it is empty
                    yield [(name, slot.__get__(owner))], owner, _IN_FIELD


def _items(mapping: dict[Any, Any]) -> _Holding:
    return list(islice(dict.items(mapping), MOST_ITEMS)), mapping, _IN_DICT
