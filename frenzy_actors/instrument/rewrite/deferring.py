"""Puts off the rewriting of a function until its first call, since a run calls few of a large program's functions.

Until then it has a stub. The question whether it is watched ends the wait too, so no answer rests on a stub.
"""

import _thread
import sys
import warnings
import weakref
from collections.abc import Callable
from operator import is_
from types import CodeType, FunctionType
from typing import Any

from ...core.current import unwatched
from ...core.process.tuning import no_collections
from ..races.foreign import instrumented, stubs
from .source import Source
from .stubs import stub_of

#: After this many calls through a stub, it is worth looking for the functions that have it.
CALLS_BEFORE_A_LOOK = 32
#: The rewriter gets this much more stack, since the first call may come at any depth.
_MORE_FRAMES = 1000
_IGNORE_ALL = ("ignore", None, Warning, None, 0)

#: Held while code is rewritten, or put into a function or taken out.
changing = _thread.RLock()
#: Each copy and each stub with its original, by its own address.
originals: dict[int, tuple[CodeType, CodeType]] = {}
#: For each search in progress, what finds the functions that have a stub, and gives each its code.
refreshers: list[Callable[[], None]] = []


class Rewriting:
    """The watchdog reads this, so that the time is not taken for a hang."""

    is_under_way = False
    begun = 0


class Deferred:
    """One code object, and the functions that wait for its copy."""

    __slots__ = ("_calls", "_source", "_stub", "_waiting", "original", "settled")

    def __init__(self, original: CodeType, source: Source | None = None) -> None:
        self.original = original
        #: The copy, or the original if it can have none.
        self.settled = original if source is None else None
        self._waiting: set[weakref.ref[FunctionType]] = set()
        self._source = source
        self._stub: CodeType | None = None
        self._calls = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """An executor may pickle a function's code. The other process may lack the source, so it gets the copy."""
        return Deferred, (self.settle(),)

    def code(self) -> CodeType:
        """What a function is to have for now."""
        if self.settled is None and self._stub is None:
            stub = self._stub = stub_of(self.original, self)
            originals[id(stub)] = stub, self.original
            stubs[id(stub)] = self._settle_for
        return self.settled or self._stub or self.original

    def give_to(self, function: FunctionType) -> None:
        function.__code__ = self.code()
        if self.settled is None:
            self._waiting.add(weakref.ref(function))
        elif self.settled is not self.original:
            originals[id(self.settled)] = self.settled, self.original  # equal code, loaded twice, has one copy

    def settle(self) -> CodeType:
        with changing:
            # The rewriter may itself call a function that has a stub, of the standard library's.
            if self.settled is None and self._source is not None and not Rewriting.is_under_way:
                self.settled = unwatched(_copy_of, self.original, self._source)
            return self.settled or self.original

    def _settle_for(self, function: FunctionType) -> None:
        with changing:
            if refreshers and self.settle() is self.settled and function.__code__ is self._stub:
                function.__code__ = self.settled

    def __call__(self, like: FunctionType) -> FunctionType:
        """The stub has been called. This gives what to call in its place."""
        if not refreshers:
            return FunctionType(self.original, like.__globals__, closure=like.__closure__)
        code = self.settle()
        self._calls += 1
        if self._calls % CALLS_BEFORE_A_LOOK == 0 and self._calls.bit_count() == 1 and not Rewriting.is_under_way:
            for refresh in refreshers[:]:
                unwatched(refresh)
        called = None
        for reference in [*self._waiting]:
            if (function := reference()) is not None and function.__code__ is self._stub:
                self._settle_for(function)
                if function.__code__ is code and _has_the_variables_of(function, like):
                    called = function
        return called or FunctionType(code, like.__globals__, closure=like.__closure__)


def _has_the_variables_of(function: FunctionType, other: FunctionType) -> bool:
    return function.__globals__ is other.__globals__ and all(
        map(is_, function.__closure__ or (), other.__closure__ or ())
    )


def _copy_of(code: CodeType, source: Source) -> CodeType:
    filters: list[object] = []
    limit = sys.getrecursionlimit()
    Rewriting.begun += 1
    try:
        Rewriting.is_under_way = True
        # The file's warnings came as it was imported. `catch_warnings` would have the program's own given again.
        filters = getattr(warnings, "_get_filters", lambda: vars(warnings)["filters"])()
        filters.insert(0, _IGNORE_ALL)
        sys.setrecursionlimit(min(limit + _MORE_FRAMES, 2**31 - 1))
        with no_collections():  # a syntax tree is many objects and no garbage
            copies = source.copies_with(code)
        if (copy := copies.get(code)) is None:
            return code
        if id(copy) not in originals:
            instrumented.update(map(id, copies.values()))
            originals.update((id(each), (each, original)) for original, each in copies.items())
        originals[id(copy)] = copy, code
        return copy
    finally:
        Rewriting.is_under_way = False
        if _IGNORE_ALL in filters:
            filters.remove(_IGNORE_ALL)
        sys.setrecursionlimit(limit)
