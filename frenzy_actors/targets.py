"""The one place that knows which engine a target needs."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from .actors.engine import ActorEngine, actor_bounds
from .actors.searchable import Searchable
from .actors.system import System, SystemProgram
from .core.engine import Engine
from .core.errors import BadInput
from .core.options import Options
from .plain.engine import PlainEngine, plain_bounds
from .plain.program import PlainProgram


@dataclass(frozen=True)
class BuiltIn:
    """A program of our own actors, by a function that each worker can call to make it."""

    make: Callable[[], Searchable]


def engine_for(target: object, options: Options) -> Engine[Any]:
    if callable(target):
        program = target if isinstance(target, PlainProgram) else PlainProgram(target)
        return PlainEngine(program, plain_bounds(options), options.watch, keep_values=options.keep_values)
    if not isinstance(target, System | BuiltIn):
        raise BadInput(f"{reprlib.repr(target)} is not a frenzy_actors.System, nor a function")
    make = target.make if isinstance(target, BuiltIn) else partial(SystemProgram, target)
    return ActorEngine(make, actor_bounds(options), keep_values=options.keep_values)
