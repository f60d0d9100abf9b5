"""Tells a tally, which the actors add to and only the test around them reads, from state that they share."""

import gc
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any

from ..states.bytecode import reading_of
from ..states.objects import fields_of
from .reach import Reach

#: With these, code can read a variable without naming it.
_REFLECTION = frozenset(
    {"getattr", "vars", "locals", "eval", "exec", "attrgetter", "__dict__", "__getattribute__", "__match_args__"}
)


def is_tally(value: object, reach: Reach, owners: Iterable[object], held: Iterable[object]) -> bool:
    """Whether only variables hold it, and the code only calls their `append`, `add` or `extend`, or sets a dict's item.

    `held` is all that the owners' fields lead to.
    """
    if type(value) not in (list, set, deque, dict):
        return False
    spaces: list[Mapping[str, Any]] = [fields_of(owner) for owner in owners]
    for each in (*reach.objects.values(), *held):
        if type(each) is FunctionType:
            if any(default is value for default in each.__defaults__ or ()):
                return False
            spaces += _spaces_of(each)
        elif issubclass(type(each), type | ModuleType):
            spaces.append(vars(each))
        elif each is not value and any(part is value for part in _inside(each)):
            return False
    names = {name for space in spaces for name, each in space.items() if each is value}
    readings = [reading_of(function.__code__) for function in reach.functions]
    looked_at = {name for each in readings for name in each.looked_at}
    if type(value) is not dict:  # to set a list's item shows whether it is that long
        looked_at.update(name for each in readings for name in each.stored_in)
    return bool(names) and looked_at.isdisjoint(names | _REFLECTION)


def _spaces_of(function: FunctionType) -> list[Mapping[str, Any]]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return [function.__globals__, {name: each for name, cell in cells for each in gc.get_referents(cell)}]


def _inside(value: object) -> Iterator[object]:
    yield from gc.get_referents(value)
    yield from fields_of(value).values()
