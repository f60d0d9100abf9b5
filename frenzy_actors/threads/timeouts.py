"""Python takes more than an `int` or a `float` for a length of time, such as numpy's numbers."""

import operator
import sys
from typing import Any

from . import real


def as_number(duration: Any) -> float:
    """What a built-in function makes of a duration. One that it would refuse raises its error."""
    if type(duration) is float or type(duration) is int:
        return duration
    if isinstance(duration, float):
        return float(duration)
    if hasattr(type(duration), "__index__"):
        return operator.index(duration)
    if sys.version_info < (3, 15) or not hasattr(type(duration), "__float__"):
        real.sleep(duration)  # which says what is wrong
    return float(duration)


def as_added(duration: Any) -> float:
    """What Python code makes of a duration that it adds to the time, for which a `Fraction` will do too."""
    return float(0.0 + duration)
