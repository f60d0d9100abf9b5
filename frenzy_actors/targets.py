"""The one place that knows which engine a target needs."""

import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from .actors.engine import ActorEngine
from .actors.searchable import Searchable
from .actors.system import System, SystemProgram
from .core.engine import Engine
from .core.errors import BadInput
from .core.options import actor_bounds
from .plain.engine import PlainEngine, plain_bounds
from .plain.program import PlainProgram


@dataclass(frozen=True)
class BuiltIn:
    """A program of our own actors, by a function that each worker can call to make it."""

    make: Callable[[], Searchable]


def engine_for(
    target: object,
    strategy: str = "mixed",
    order: str | None = None,
    max_delay: float | None = None,
    lose: int = 0,
    duplicate: int = 0,
    max_steps: int | None = None,
    allow_crashes: bool = False,
    watch: bool | Sequence[str] = False,
) -> Engine[Any]:
    if callable(target):
        program = target if isinstance(target, PlainProgram) else PlainProgram(target)
        return PlainEngine(program, plain_bounds(max_delay, order, lose, duplicate, max_steps, allow_crashes), watch)
    if not isinstance(watch, bool) and watch:
        raise BadInput("only a program of plain threads has shared state to watch; our own actors share none")
    if not isinstance(target, System | BuiltIn):
        raise BadInput(f"{reprlib.repr(target)} is not a frenzy_actors.System, nor a function")
    make = target.make if isinstance(target, BuiltIn) else partial(SystemProgram, target)
    return ActorEngine(make, actor_bounds(strategy, order, max_delay, lose, duplicate, max_steps))
