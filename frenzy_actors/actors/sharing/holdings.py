"""All that one actor, or the laws, can reach through its own fields."""

import gc
from collections.abc import Iterator
from types import CodeType, FrameType, FunctionType, ModuleType

from ..actor import Actor
from ..laws import Laws
from ..states.objects import ATOMS, fields_of
from ..states.sharing import field_title, is_harmless


def holdings(name: str, owner: object) -> Iterator[tuple[str, object]]:
    """Each object once, with the field that leads to it. It goes into no class, module or other actor."""
    seen = {id(owner)}
    for field, first in fields_of(owner).items():
        title = field_title(name, field)
        pending = [first]
        while pending:
            value = pending.pop()
            if type(value) not in ATOMS and id(value) not in seen and not is_harmless(value):
                seen.add(id(value))
                yield title, value
                pending += _parts(value)


def _parts(value: object) -> list[object]:
    if type(value) is FunctionType:
        return [*(value.__closure__ or ()), value.__defaults__, value.__kwdefaults__, vars(value)]
    if issubclass(type(value), type | ModuleType | CodeType | FrameType | Actor | Laws):
        return []
    return [type(value), *gc.get_referents(value)]  # which sees into a generator or an iterator too
