"""Finds the functions of the process among the garbage collector's objects, so it does not matter where they are kept.

A look through all the objects takes longer than a short search. But whatever was made since the last look is still in
the young generations, unless those have been collected since.
"""

import gc
import sys
from collections.abc import Callable
from types import FunctionType
from weakref import WeakSet


class Functions:
    """Those whose file passes a test."""

    def __init__(self, wanted: Callable[[str], bool]) -> None:
        self._wanted = wanted
        self._found: WeakSet[FunctionType] = WeakSet()
        self._collections: list[int] = []

    def __call__(self) -> list[FunctionType]:
        before, now = self._collections, _collections()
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
        self._found.update(each for each in functions if self._wanted(each.__code__.co_filename))
        return list(self._found)


def _collections() -> list[int]:
    """How often each generation has been collected, and how many objects are frozen."""
    return [*(each["collections"] for each in gc.get_stats()), gc.get_freeze_count()]


def _all_objects() -> list[object]:
    if not gc.get_freeze_count():
        return gc.get_objects()
    gc.unfreeze()
    try:
        return gc.get_objects()
    finally:
        gc.freeze()


def all_functions() -> list[FunctionType]:
    return [each for each in _all_objects() if type(each) is FunctionType]
