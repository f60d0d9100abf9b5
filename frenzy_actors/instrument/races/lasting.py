"""Puts back what a run's threads wrote to state that outlasts the run, so that the next one starts afresh.

The first time that a search uses a module, all that its globals lead to is copied, one level at a time. After each
run, whatever of that was written while two threads might have been running gets its old value again. What the main
thread writes alone is left, as is a list that is only added to: those are the program's own notes across its runs.
"""

import collections
import random
import sys
import types
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from ...core.origin import Origin, origin_of, origin_of_module
from .containers import SEQUENCES, WRITES, Mode
from .kinds import kind_of, module_of_class
from .places import Place, Places, Segment
from .reach import ATOMS, CACHED_FUNCTION

#: For one module, or for one package that is not yet watched. A larger container is not copied.
MOST_OBJECTS = 20_000
LARGEST_CONTAINER = 20_000

_MISSING = object()
_ADDING = frozenset({"append", "appendleft", "add", "extend", "update"})
_PROGRAMS = (Origin.USER, Origin.INSTALLED)


class Change(NamedTuple):
    """One thing that a run has changed. `key` is the same for it in every run."""

    key: tuple[int, str]
    undo: Callable[[], object]
    redo: Callable[[], object]


class _Saved(NamedTuple):
    target: Any
    fields: dict[str, Any] | None
    #: A container's items, or what can be had of another object's own state.
    contents: Any
    #: The package that it belongs to.
    package: str
    #: Whether one of the user's modules leads to it.
    is_users: bool


class Lasting:
    def __init__(self) -> None:
        #: False once putting state back has been found to break the program.
        self.is_on = True
        self._saved: dict[int, _Saved] = {}
        self._packages: set[str] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return Lasting, (), {"is_on": self.is_on}  # a worker has objects of its own

    def remember(self, names: dict[str, Any]) -> None:
        """A module's globals, which are about to be used."""
        file = dict.get(names, "__file__")
        if id(names) not in self._saved and (type(file) is not str or origin_of(file) in _PROGRAMS):
            self._save_module(names, len(self._saved) + MOST_OBJECTS)

    def remember_package(self, package: str) -> None:
        """One that is not watched, and is about to be entered."""
        if package not in self._packages and origin_of_module(package) is Origin.INSTALLED:
            self._packages.add(package)
            last = len(self._saved) + MOST_OBJECTS
            for name, module in list(sys.modules.items()):
                if name.partition(".")[0] == package and type(module) is types.ModuleType:
                    self._save_module(vars(module), last)

    def _save_module(self, names: dict[str, Any], last: int) -> None:
        """It stops once so many objects are saved in all."""
        if id(names) in self._saved:
            return
        home = str(names.get("__name__")).partition(".")[0]
        is_users = origin_of_module(names.get("__name__")) is not Origin.INSTALLED
        self._saved[id(names)] = _Saved(names, dict(names), None, home, is_users)
        pending = [(value, home) for name, value in names.items() if not _is_special(name)]
        for value, holder in pending:
            if len(self._saved) >= last:
                return
            if type(value) not in ATOMS and id(value) not in self._saved:
                package = _package_of(value) or holder
                pending += [(each, package) for each in self._save(value, package, is_users)]

    def _save(self, value: Any, package: str, is_users: bool) -> Iterable[object]:
        """Returns what it leads to."""
        cls = type(value)
        kind = kind_of(value)
        if cls is tuple or cls is frozenset:
            return value if len(value) <= LARGEST_CONTAINER else ()
        if cls in (staticmethod, classmethod, types.MethodType):
            return [value.__func__, getattr(value, "__self__", None)]
        if cls is types.FunctionType and origin_of(value.__code__.co_filename) not in _PROGRAMS:
            return ()
        if kind.is_module or (kind.is_class and origin_of_module(vars(value).get("__module__")) not in _PROGRAMS):
            return ()
        if kind.is_native and callable(value) and cls is not CACHED_FUNCTION:
            return ()
        if not (kind.has_attributes or kind.is_container) or _is_a_library_object(value):
            return ()
        saved = self._saved[id(value)] = _Saved(value, _fields(value), _contents(value), package, is_users)
        inside = [each for name, each in (saved.fields or {}).items() if not _is_special(name) or callable(each)]
        if cls is types.FunctionType:
            inside += [*(value.__closure__ or ()), value.__defaults__, value.__kwdefaults__]
        elif kind.is_class:
            inside += value.__bases__
        elif kind.is_container and saved.contents is not None:
            inside += [each for _, each in saved.contents] if issubclass(cls, dict) else saved.contents
        return [*inside, cls]

    def objects(self) -> list[object]:
        return [each.target for each in self._saved.values()]

    def changes(
        self, places: Places, unrivalled: set[Segment], skipped_dicts: bool
    ) -> tuple[list[Change], Place | None]:
        """What a run has changed, and something that it has changed for good, if anything.

        If the log has `skipped_dicts`, none is known to be only added to.
        """
        changes: list[Change] = []
        lost = None
        for table in (places.attributes, places.items):
            for address in self._saved.keys() & table.keys():
                place = table[address]
                writes = [entry for entry in place.entries if entry[2] in WRITES and entry[0] not in unrivalled]
                is_all_logged = not (skipped_dicts and place.kind is dict)
                if not writes or (is_all_logged and all(entry[1].label in _ADDING for entry in place.entries)):
                    continue
                saved = self._saved[address]
                is_whole = any(mode is Mode.CHANGE for _, _, mode, _ in writes)
                if not place.is_items:
                    keys = None if is_whole else {key for _, _, _, key in writes}
                    changes += _changed_fields(saved, keys)
                if place.is_items or (is_whole and kind_of(saved.target).is_native):
                    found = _changed_contents(saved)
                    changes += found or ()
                    if found is None and saved.is_users:  # what a library keeps in C is as the files are
                        lost = place
        return changes, lost

    def first_uses(self, packages: Iterable[str]) -> list[Change]:
        """What these unwatched packages seem to have made on first use. No log says who changed anything else."""
        changes: list[Change] = []
        installed = self._packages.intersection(packages)
        for saved in [each for each in self._saved.values() if each.package in installed] if installed else ():
            unset = {name for name, value in (saved.fields or {}).items() if value is None or value is False}
            changes += _changed_fields(saved, unset)
            if kind_of(saved.target).is_container and saved.contents == []:
                changes += _changed_contents(saved) or ()
        return changes


def _package_of(value: object) -> str | None:
    """For an installed package's class, function or object."""
    if type(value) is types.FunctionType:
        module = value.__globals__.get("__name__")
    else:
        module = vars(value if issubclass(type(value), type) else type(value)).get("__module__")
    return str(module).partition(".")[0] if origin_of_module(module) is Origin.INSTALLED else None


def _is_special(name: object) -> bool:
    return type(name) is not str or name.startswith(("__", "@"))


def _is_a_library_object(value: object) -> bool:
    """Loggers, threads and the like lead to all of the process, and hold none of the program's state."""
    module = module_of_class(type(value)).partition(".")[0]
    return module in ("logging", "threading", "typing", "pykka", "_pytest")


def _fields(value: Any) -> dict[str, Any] | None:
    cls = type(value)
    if cls is dict:
        return None
    if issubclass(cls, type):
        return dict(type.__getattribute__(value, "__dict__"))
    fields = {}
    with suppress(AttributeError, TypeError):
        fields = dict(object.__getattribute__(value, "__dict__"))
    for name, slot in _slots(cls).items():
        with suppress(AttributeError, ValueError):  # it is not set
            fields[name] = slot.__get__(value)
    return fields


def _slots(cls: type) -> dict[str, Any]:
    if cls is types.CellType:
        return {"cell_contents": vars(cls)["cell_contents"]}
    own = [vars(base) for base in cls.__mro__ if "__slots__" in vars(base)]
    return {name: each for names in own for name, each in names.items() if type(each) is types.MemberDescriptorType}


def _changed_fields(saved: _Saved, keys: Iterable[object] | None) -> list[Change]:
    """With no `keys`, any may have changed."""
    target = saved.target
    before = saved.fields or {}
    now = target if type(target) is dict else _fields(target) or {}
    changes = []
    for key in before.keys() | now.keys() if keys is None else keys:
        if type(key) is str and (old := before.get(key, _MISSING)) is not (new := now.get(key, _MISSING)):
            undo = partial(_set_field, target, key, old)
            changes.append(Change((id(target), key), undo, partial(_set_field, target, key, new)))
    return changes


def _set_field(target: Any, name: str, value: object) -> None:
    """No code of the program's runs."""
    with suppress(AttributeError, KeyError):  # it is gone already
        if issubclass(type(target), type):
            type.__delattr__(target, name) if value is _MISSING else type.__setattr__(target, name, value)
        elif (slot := _slots(type(target)).get(name)) is not None:
            slot.__delete__(target) if value is _MISSING else slot.__set__(target, value)
        else:
            names = target if type(target) is dict else object.__getattribute__(target, "__dict__")
            names.pop(name) if value is _MISSING else names.update({name: value})


def _base(cls: type) -> Any:
    """The built-in container whose methods will do for a subclass's objects too."""
    return next((each for each in (collections.OrderedDict, dict, set, *SEQUENCES) if issubclass(cls, each)), None)


def _contents(value: Any) -> Any:
    cls = type(value)
    if cls is CACHED_FUNCTION:
        return value.cache_info().currsize
    if issubclass(cls, random.Random) and not issubclass(cls, random.SystemRandom):
        return random.Random.getstate(value)
    if (base := _base(cls)) is None or base.__len__(value) > LARGEST_CONTAINER:
        return None
    return list(base.items(value) if issubclass(cls, dict) else base.__iter__(value))


def _changed_contents(saved: _Saved) -> list[Change] | None:
    """None if there is no way back."""
    target = saved.target
    before = saved.contents
    now = _contents(target)
    if before is None or now is None:
        return None
    if type(target) is CACHED_FUNCTION and before:
        return [] if before == now else None
    return [Change((id(target), ""), partial(_set_contents, target, before), partial(_set_contents, target, now))]


def _set_contents(target: Any, contents: Any) -> None:
    cls = type(target)
    base = _base(cls)
    if cls is CACHED_FUNCTION:
        target.cache_clear()
    elif base is None:
        random.Random.setstate(target, contents)
    elif issubclass(cls, dict):
        base.clear(target)
        for key, value in contents:
            base.__setitem__(target, key, value)
    elif base is set:
        base.clear(target)
        base.update(target, contents)
    else:
        base.clear(target) if base is collections.deque else base.__delitem__(target, slice(None))
        base.extend(target, contents)
