"""What a search is asked to do. The command, the function and the marker each make one `Options`, which checks itself.

Each engine turns it into its own `Bounds`, and refuses what it cannot honour.
"""

import math
import operator
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .errors import BadInput

STRATEGIES = ("mixed", "random", "pct", "exhaustive", "states")
MAX_STATES = 5_000_000
#: Python refuses to write out a number that is much longer.
LARGEST_WHOLE = 10**1000


def check_whole(value: Any, name: str, least: int = -LARGEST_WHOLE) -> int:
    try:
        number = int(operator.index(value))
    except TypeError:
        raise BadInput(f"{name} must be a whole number, not {reprlib.repr(value)}") from None
    if abs(number) >= LARGEST_WHOLE:
        raise BadInput(f"{name} must have fewer than 1,000 digits")
    if number < least:
        raise BadInput(f"{name} must be {least} or more, not {number}")
    return number


def check_seconds(value: Any, name: str) -> float:
    try:
        if not math.isnan(value) and value >= 0:
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise BadInput(f"{name} must be a number of seconds, 0 or more, not {reprlib.repr(value)}")


@dataclass(frozen=True, kw_only=True)
class Options:
    runs: int = 1000
    seed: int = 0
    strategy: str = "mixed"
    max_states: int = MAX_STATES
    #: None leaves these three to the engine.
    order: str | None = None
    max_delay: float | None = None
    max_steps: int | None = None
    lose: int = 0
    duplicate: int = 0
    allow_crashes: bool = False
    #: Whether to watch shared state, or the packages to watch from the start besides the user's own code.
    watch: bool | Sequence[str] = True
    #: Whether traces and reports get every value, secrets included.
    keep_values: bool = False
    #: For asyncio: a pattern for the name of a task to cancel, and whether sleeps and mocks stand for I/O.
    cancel: str | None = None
    sleeps_as_io: bool = False

    def __post_init__(self) -> None:
        checked: dict[str, object] = {"seed": check_whole(self.seed, "seed")}
        for name, least in (("runs", 0), ("max_states", 1), ("lose", 0), ("duplicate", 0)):
            checked[name] = check_whole(getattr(self, name), name, least)
        if self.max_steps is not None:
            checked["max_steps"] = check_whole(self.max_steps, "max_steps", least=1)
        if self.max_delay is not None:
            checked["max_delay"] = check_seconds(self.max_delay, "max_delay")
        vars(self).update(checked)  # as plain numbers, where numpy's or the like were given
        for name in ("keep_values", "sleeps_as_io"):
            if getattr(self, name) not in (True, False):
                raise BadInput(f"{name} must be True or False, not {reprlib.repr(getattr(self, name))}")
        if self.cancel is not None and not (isinstance(self.cancel, str) and self.cancel):
            raise BadInput(
                f"cancel must be a task's name or a pattern, such as 'request*', not {reprlib.repr(self.cancel)}"
            )
        if self.order not in (None, "pairwise", "causal"):
            raise BadInput(f"order must be 'pairwise' or 'causal', not {reprlib.repr(self.order)}")
        if self.strategy not in STRATEGIES:
            raise BadInput(f"unknown strategy {self.strategy!r}; the strategies are {', '.join(STRATEGIES)}")

    @property
    def can_prove(self) -> bool:
        return self.strategy in ("exhaustive", "states")
