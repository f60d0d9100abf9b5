"""Puts watched code into the user's functions for the length of a search, and takes it out again.

A module that is imported meanwhile gets watched functions from the start.
"""

import _thread
import importlib.util
import reprlib
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from ...core.current import unwatched
from ...core.errors import BadInput, quoted
from ...core.origin import Origin, origin_of
from ..races.foreign import instrumented
from .compiling import instrumented_in
from .functions import Functions, all_functions

#: A module that has this global is never watched, as a lesson of the lab is not.
UNWATCHED = "__frenzy_unwatched__"
#: The search stands in for these, or uses them as it logs an access.
_CONTROLLED = frozenset({"frenzy_actors", "threading", "queue", "importlib", "enum", "types", "re", "abc"})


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
        self._instrumented: dict[tuple[str, bool], dict[CodeType, CodeType]] = {}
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
        return _is_users(file) or self._covers_module(module)

    def _covers_module(self, module: object) -> bool:
        return type(module) is str and any(module == name or module.startswith(name + ".") for name in self.packages)

    def watched(self, code: CodeType, names: dict[str, Any]) -> CodeType:
        if id(code) in _originals:
            return code
        if (copy := _instrumented_of.get(id(code))) is not None and _originals[id(copy)][1] is code:
            return copy
        key = code.co_filename, "@pytest_ar" in names
        if (copies := self._instrumented.get(key)) is None:
            copies = self._instrumented[key] = instrumented_in(code.co_filename, names)
            _originals.update((id(copy), (copy, original)) for original, copy in copies.items())
            instrumented.update(map(id, copies.values()))
        if (copy := copies.get(code)) is not None:
            _originals[id(copy)], _instrumented_of[id(code)] = (copy, code), copy
            return copy
        return code

    def swap_in(self) -> None:
        for function in all_functions() if self.packages else _own_functions():
            code = function.__code__
            if (_is_users(code.co_filename) and UNWATCHED not in function.__globals__) or (
                self.packages and self._covers_module(function.__globals__.get("__name__"))
            ):
                function.__code__ = self.watched(code, function.__globals__)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Searches may nest or overlap. The code goes back when the last has ended."""
        with _changing:
            if not _swaps:
                _import_hook.callback(_hook_imports())
            is_new = self not in _swaps
            _swaps.append(self)
            _with_packages.add(self.packages)
        try:
            if is_new:
                self.swap_in()
            yield
        finally:
            with _changing:
                _swaps.remove(self)
                if not _swaps:
                    _import_hook.close()
                    for function in all_functions() if any(_with_packages) else _own_functions():
                        if (pair := _originals.get(id(function.__code__))) is not None:
                            function.__code__ = pair[1]
                    _with_packages.clear()


_swaps: list[Swap] = []
_planned: weakref.WeakSet[Swap] = weakref.WeakSet()
#: Those of each swap since the code was last put back.
_with_packages: set[tuple[str, ...]] = set()
_own_functions = Functions(_is_users)
_changing = _thread.RLock()
_import_hook = ExitStack()
#: Each copy with its original, by the copy's address.
_originals: dict[int, tuple[CodeType, CodeType]] = {}
#: Copies by the address of their original, so that a later search need not read every file again.
_instrumented_of: dict[int, CodeType] = {}


def is_in_place(packages: Sequence[str]) -> bool:
    return any(set(swap.packages).issuperset(_watchable(packages)) for swap in _swaps)


def _watchable(packages: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in packages if name.partition(".")[0] not in _CONTROLLED)


def watched_packages() -> set[str]:
    """The top-level packages that any search has been asked to watch."""
    return {name.partition(".")[0] for swap in list(_planned) for name in swap.packages}


def as_watched(code: CodeType) -> CodeType:
    """The code of a whole module that each run executes, such as a script."""
    return _swaps[-1].watched(code, {"__name__": "__main__"}) if _swaps else code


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
    parts = [unwatched(swap.watched, each, {}) if type(each) is CodeType else each for each in code.co_consts]
    return code.replace(co_consts=tuple(parts))
