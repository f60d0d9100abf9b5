"""Checks the numbers that callers give, where they give them."""

import math
import operator
import reprlib
from typing import Any

from .choice import Bounds
from .errors import BadInput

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


def actor_bounds(
    strategy: str,
    order: str | None = None,
    max_delay: float | None = None,
    lose: int = 0,
    duplicate: int = 0,
    max_steps: int | None = None,
) -> Bounds:
    """The bounds for our own actors."""
    if order not in (None, "pairwise", "causal"):
        raise BadInput(f"order must be 'pairwise' or 'causal', not {reprlib.repr(order)}")
    return Bounds(
        order="causal" if order == "causal" else "pairwise",
        max_delay=math.inf if max_delay is None else check_seconds(max_delay, "max_delay"),
        lose=check_whole(lose, "lose", least=0),
        duplicate=check_whole(duplicate, "duplicate", least=0),
        max_steps=None if max_steps is None else check_whole(max_steps, "max_steps", least=1),
        impose_crashes=strategy not in ("exhaustive", "states"),
    )
