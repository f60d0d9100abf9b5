"""The search by states' watch on what is shared, for actors that it need not copy."""

import gc
import sys
from collections.abc import Callable, Iterable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from ..actor import Actor
from ..laws import Laws
from ..states.bytecode import reading_of
from ..states.objects import fields_of
from ..states.places import Place
from ..states.sharing import Shared


class Reach(Shared):
    _refused = ()  # the wall clock is nothing that one actor could change for another

    def __init__(self, tallies: Iterable[object]) -> None:
        """It does not go into the `tallies` of earlier runs, and only notes which it has `met_again`."""
        super().__init__()
        self._tallies = {id(each): each for each in tallies}
        self.met_again: dict[int, object] = {}
        #: The user's own functions, among the objects.
        self.functions: list[FunctionType] = []
        #: The object that each place stands for, unless that is a variable.
        self.subjects: dict[Place, object] = {}
        self._unimported: set[str] = set()

    def add_code_of(self, name: str, value: object) -> None:
        """For what one actor holds. Its closures are its own, but the classes and globals that they use are not."""
        if type(value) is FunctionType:
            cells = tuple(CellType() for _ in value.__closure__ or ())
            self.add(name, FunctionType(value.__code__, value.__globals__, closure=cells))
        elif issubclass(type(value), type | ModuleType):
            self.add(name, value)

    def take_changed(self) -> list[Place]:
        """The places that have changed, which it then watches no longer."""
        changed = [place for place in self._places if place.has_changed()]
        for place in changed:
            self._places.remove(place)
        return changed

    def has_missed_a_module(self) -> bool:
        """Whether a handler has imported one of the user's, which was not there to be watched."""
        return any(name in sys.modules and self._is_users(name) for name in self._unimported)

    def _parts(self, name: str, value: Any) -> Iterator[tuple[str, object]]:
        kind = type(value)
        if id(value) in self._tallies:
            self.met_again[id(value)] = value
        elif issubclass(kind, Actor | Laws):
            yield from self._in_one_place(name, value, lambda: [*fields_of(value), *fields_of(value).values()])
        elif kind is CellType:
            yield from self._in_one_place(name, value, lambda: gc.get_referents(value))
        elif kind is not CodeType:
            yield from super()._parts(name, value)

    def _in_one_place(self, name: str, value: object, read: Callable[[], list[object]]) -> list[tuple[str, object]]:
        held = self._watch(name, read)
        self.subjects[self._places[-1]] = value
        return [(name, each) for each in held]

    def _parts_of_data(self, name: str, value: object) -> Iterator[tuple[str, object]]:
        known = len(self._places)
        yield from super()._parts_of_data(name, value)
        self.subjects |= dict.fromkeys(self._places[known:], value)

    def _parts_of_function(self, function: FunctionType) -> Iterator[tuple[str, object]]:
        if self._is_users(function.__globals__.get("__name__")):
            self.functions.append(function)
            self._unimported.update(name for name in reading_of(function.__code__).imports if name not in sys.modules)
        else:  # a library's decorator may keep the user's function in a closure
            cells = [each for cell in function.__closure__ or () for each in gc.get_referents(cell)]
            yield from ((function.__qualname__, each) for each in cells if type(each) is FunctionType)
        yield from super()._parts_of_function(function)
