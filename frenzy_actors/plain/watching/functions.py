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
        self._collections: list[int] | None = None

    def __call__(self) -> list[FunctionType]:
        before, self._collections = self._collections, _old_collections()
        objects = [*gc.get_objects(0), *gc.get_objects(1)] if before == self._collections else None
        if objects is None or self._collections != _old_collections():
            objects = _all_objects()
        wanted = self._wanted
        self._found.update(
            [each for each in objects if type(each) is FunctionType and wanted(each.__code__.co_filename)]
        )
        return list(self._found)


def _old_collections() -> list[int]:
    """How often objects have been moved to the oldest generation. From Python 3.14 on, any collection may do that."""
    counts = [each["collections"] for each in gc.get_stats()]
    return [*counts[sys.version_info < (3, 14) :], gc.get_freeze_count()]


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
