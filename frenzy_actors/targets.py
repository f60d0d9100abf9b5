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
from .threads.engine import ThreadEngine, thread_bounds
from .threads.program import ThreadProgram


@dataclass(frozen=True)
class BuiltIn:
    """A program of our own actors, by a function that each worker can call to make it."""

    make: Callable[[], Searchable]


def engine_for(target: object, options: Options) -> Engine[Any]:
    if callable(target):
        program = target if isinstance(target, ThreadProgram) else ThreadProgram(target)
        return ThreadEngine(program, thread_bounds(options), options.watch, keep_values=options.keep_values)
    if not isinstance(target, System | BuiltIn):
        raise BadInput(f"{reprlib.repr(target)} is not a frenzy_actors.System, nor a function")
    make = target.make if isinstance(target, BuiltIn) else partial(SystemProgram, target)
    return ActorEngine(make, actor_bounds(options), keep_values=options.keep_values)
