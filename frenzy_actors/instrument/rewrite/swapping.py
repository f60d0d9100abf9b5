"""Puts watched code into the user's functions for the length of a search, and takes it out again.

A module that is imported meanwhile gets watched functions from the start.
"""

import importlib.util
import re
import reprlib
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache, partial
from importlib.machinery import SourceFileLoader
from inspect import CO_GENERATOR
from types import CodeType, FunctionType
from typing import Any

from ...core.current import unwatched
from ...core.errors import BadInput, quoted
from ...core.origin import Origin, origin_of
from ...core.process.tuning import no_collections
from ..races.foreign import UNWATCHED, instrumented, is_among, stubs
from .bytecode import is_function
from .deferring import Deferred, changing, originals, refreshers
from .functions import Functions
from .source import Source, source_of

#: The search stands in for these, or uses them as it logs an access.
_CONTROLLED = frozenset({"frenzy_actors", "threading", "queue", "importlib", "enum", "types", "re", "abc"})
#: `types.coroutine` sets a flag in a generator's code, which a stub would not pass on.
_MAKES_COROUTINES = re.compile(r"coroutine(?:(?<=[@.]coroutine)\b|\()")


@cache
def _is_users(file: str) -> bool:
    return origin_of(file) is Origin.USER


def packages_to_watch(watch: object) -> tuple[str, ...] | None:
    """What the `watch` option asks for besides the user's own code, or None if nothing is to be watched."""
    if isinstance(watch, bool):
        return () if watch else None
    if not isinstance(watch, list | tuple | set | frozenset):
        raise BadInput(f"watch is True, False or a list of packages, such as ['urllib3'], not {reprlib.repr(watch)}")
    for name in watch:
        if not isinstance(name, str) or not all(part.isidentifier() for part in name.split(".")):
            raise BadInput(f"a package to watch is named as it is imported, such as urllib3, not {reprlib.repr(name)}")
        top = name.partition(".")[0]
        if top in _CONTROLLED:
            raise BadInput(f"{quoted(name)} cannot be watched, since the search itself is built on it")
        if not _exists(name):
            raise BadInput(f"there is no package {quoted(name)} to watch; give the name by which it is imported")
    return tuple(sorted(set(watch)))


def _exists(name: str) -> bool:
    try:
        return name in sys.modules or importlib.util.find_spec(name) is not None
    except ImportError:
        return False


class Swap:
    """What one search watches: the user's own code, and that of `packages`, none of which it imports."""

    def __init__(self, packages: Sequence[str]) -> None:
        self.packages = _watchable(packages)
        self._sources: dict[tuple[str, bool], Source | None] = {}
        _planned.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Swap, (self.packages,)

    def add(self, packages: Sequence[str]) -> None:
        if set(self.packages).issuperset(_watchable(packages)):
            return
        self.packages = tuple(sorted({*self.packages, *_watchable(packages)}))
        if self in _swaps:
            _with_packages.add(self.packages)
            self.swap_in()

    def covers(self, file: str, module: object) -> bool:
        return _is_users(file) or _covers_module(self.packages, module)

    def deferred(self, code: CodeType, names: dict[str, Any]) -> Deferred | None:
        """None for code that is watched already, or has no source."""
        known = _deferred_at.get(id(code))
        if known is not None and known.settled is not code:
            return known
        if id(code) in instrumented:
            return None
        if id(code) in stubs:
            return _deferred_of(code)
        key = code.co_filename, "@pytest_ar" in names
        if key not in self._sources:
            self._sources[key] = source_of(code.co_filename, names)
        if (source := self._sources[key]) is None:
            return None
        deferred = _deferred_at[id(code)] = Deferred(code, source)
        if code.co_flags & CO_GENERATOR and _makes_coroutines(source):
            deferred.settle()
        return deferred

    def swap_in(self) -> None:
        packages = self.packages
        with changing, no_collections():
            for function in _functions_of(packages)():
                code = function.__code__
                names = function.__globals__
                is_own = _is_users(code.co_filename) and UNWATCHED not in names
                is_covered = is_own or _covers_module(packages, names.get("__name__"))
                if is_covered and (deferred := self.deferred(code, names)) is not None:
                    deferred.give_to(function)

    def _find_stubs(self) -> None:
        """A module that is imported during a search makes functions that we have not met."""
        with changing:
            for function in _functions_of(self.packages)():
                if id(function.__code__) in stubs and _swaps:
                    _deferred_of(function.__code__).give_to(function)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Searches may nest or overlap. The code goes back when the last has ended."""
        with changing:
            if not _swaps:
                _import_hook.callback(_hook_imports())
            is_new = self not in _swaps
            _swaps.append(self)
            refreshers.append(self._find_stubs)
            _with_packages.add(self.packages)
        try:
            if is_new:
                self.swap_in()
            yield
        finally:
            with changing:
                _swaps.remove(self)
                refreshers.remove(self._find_stubs)
                if not _swaps:
                    _import_hook.close()
                    _swap_out()


_swaps: list[Swap] = []
_planned: weakref.WeakSet[Swap] = weakref.WeakSet()
#: Those of each swap since the code was last put back.
_with_packages: set[tuple[str, ...]] = set()
_import_hook = ExitStack()
#: By the address of the original, so that a later search need not read every file again.
_deferred_at: dict[int, Deferred] = {}


def _deferred_of(stub: CodeType) -> Deferred:
    deferred: Deferred = stub.co_consts[-1]
    return deferred


def _swap_out() -> None:
    for packages in _with_packages:
        if not any(set(packages) < set(others) for others in _with_packages):
            for function in _functions_of(packages)():
                if (pair := originals.get(id(function.__code__))) is not None:
                    function.__code__ = pair[1]
    _with_packages.clear()


@lru_cache(maxsize=16)
def _functions_of(packages: tuple[str, ...]) -> Functions:
    return Functions(partial(_may_be_watched, packages))


def _may_be_watched(packages: tuple[str, ...], function: FunctionType) -> bool:
    code = function.__code__
    return (
        _is_users(code.co_filename)
        or id(code) in originals
        or _covers_module(packages, function.__globals__.get("__name__"))
    )


def _covers_module(packages: tuple[str, ...], module: object) -> bool:
    return bool(packages) and type(module) is str and _is_among(packages, module)


_is_among = cache(is_among)


@cache
def _makes_coroutines(source: Source) -> bool:
    return _MAKES_COROUTINES.search(source.text) is not None


def is_in_place(packages: Sequence[str]) -> bool:
    return any(set(swap.packages).issuperset(_watchable(packages)) for swap in _swaps)


def _watchable(packages: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in packages if name.partition(".")[0] not in _CONTROLLED)


def watched_packages() -> set[str]:
    """The top-level packages that any search has been asked to watch."""
    return {name.partition(".")[0] for swap in list(_planned) for name in swap.packages}


def as_watched(code: CodeType) -> CodeType:
    """The code of a whole module that each run executes, such as a script."""
    deferred = unwatched(_swaps[-1].deferred, code, {"__name__": "__main__"}) if _swaps else None
    return code if deferred is None else deferred.settle()


def _hook_imports() -> Callable[[], None]:
    """Returns what undoes it. Another tool may have a `get_code` of its own there, or put one there meanwhile."""
    theirs = vars(SourceFileLoader).get("get_code")

    def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        load = super(SourceFileLoader, loader).get_code if theirs is None else theirs.__get__(loader)
        return _with_watched_functions(load(fullname), fullname)

    def undo() -> None:
        if vars(SourceFileLoader).get("get_code") is get_code:
            del SourceFileLoader.get_code
            if theirs is not None:
                SourceFileLoader.get_code = theirs  # type: ignore[method-assign]

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    return undo


def _with_watched_functions(code: CodeType | None, name: str) -> CodeType | None:
    """A module's own code runs once, and is no part of later runs. So only its functions are watched."""
    swap = code and next((each for each in _swaps if each.covers(code.co_filename, name)), None)
    if code is None or swap is None:
        return code
    watched: CodeType = unwatched(_with_stubs, code, swap)
    return watched


def _with_stubs(body: CodeType, swap: Swap) -> CodeType:
    def part(code: CodeType) -> CodeType:
        if not is_function(code) or code.co_name.startswith("<generic"):
            return _with_stubs(code, swap)
        deferred = swap.deferred(code, {})
        return code if deferred is None else deferred.code()

    return body.replace(co_consts=tuple(part(each) if type(each) is CodeType else each for each in body.co_consts))
