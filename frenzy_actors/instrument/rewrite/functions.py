"""Finds the functions of the process among the garbage collector's objects, so it does not matter where they are kept.

A look through all the objects takes longer than a short search. But whatever was made since the last look is still in
the young generations, unless those have been collected since.
"""

import gc
import sys
from collections.abc import Callable, Iterator
from itertools import repeat
from operator import is_
from types import FunctionType
from weakref import WeakSet

from ...core.stacks import frames_of


class Functions:
    """Those that pass a test."""

    def __init__(self, wanted: Callable[[FunctionType], bool]) -> None:
        self._wanted = wanted
        self._found: WeakSet[FunctionType] = WeakSet()
        self._collections: list[int] = []

    def __call__(self) -> list[FunctionType]:
        before = self._collections
        now = _collections()
        self._collections = now
        if before == now:
            objects = gc.get_objects(0)
        elif before[1:] == now[1:] and sys.version_info < (3, 14):  # which may move the young straight to the oldest
            objects = gc.get_objects(0) + gc.get_objects(1)
        else:
            objects = _all_objects()
        if _collections() != now:  # some have moved meanwhile
            objects = _all_objects()
        functions = [each for each in objects if type(each) is FunctionType]
        self._found.update(filter(self._wanted, functions))
        return list(self._found)


def _collections() -> list[int]:
    """How often each generation has been collected, and how many objects are frozen."""
    return [*(each["collections"] for each in gc.get_stats()), gc.get_freeze_count()]


class _Frozen:
    """The functions that `gc.freeze` has hidden, which the collector does not list.

    Unfreezing cannot be undone for just those objects. So they are found by following references from the modules, the
    stacks and all that is not frozen. That is slow, and is done again only after another freeze.
    """

    def __init__(self) -> None:
        self._found: WeakSet[FunctionType] = WeakSet()
        #: It is made at each walk, so it is itself hidden once there has been a freeze since.
        self._marker: list[object] | None = None

    def functions(self, listed: list[object]) -> list[FunctionType]:
        if not any(map(is_, listed, repeat(self._marker))):
            self._marker = []
            self._found = WeakSet(each for each in _reached_from(listed) if type(each) is FunctionType)
        return list(self._found)


def _reached_from(listed: list[object]) -> Iterator[object]:
    """What the collector tracks, and is not among these."""
    seen = set(map(id, listed))
    frames = [frame for top in sys._current_frames().values() for frame in frames_of(top)]
    variables = [each for frame in frames for each in (frame.f_globals, *dict(frame.f_locals).values())]
    level = [sys.modules, *variables, *gc.get_referents(*listed)]
    while level:
        new = {id(each): each for each in filter(gc.is_tracked, level) if id(each) not in seen}
        seen.update(new)
        yield from new.values()
        level = gc.get_referents(*new.values())


_frozen = _Frozen()


def _all_objects() -> list[object]:
    """Of those that are frozen, only the functions."""
    objects = gc.get_objects()
    # Python 3.12 counts some objects of its own as frozen. A freeze hides all that is as old as the list of modules.
    if not gc.get_freeze_count() or any(map(is_, objects, repeat(sys.modules))):
        return objects
    return [*objects, *_frozen.functions(objects)]
