"""A limit on a search's real time. Without one, every limit counts runs or steps, so that a search repeats."""

import math
import time
from collections.abc import Callable


class Budget:
    def __init__(
        self,
        seconds: float = math.inf,
        *,
        shrinking: float = math.inf,
        clock: Callable[[], float] = time.monotonic,
        count_run: Callable[[], None] = lambda: None,
    ) -> None:
        """Of the `seconds`, at most `shrinking` go to making a failure short and finding its race."""
        self.seconds = seconds
        #: To be called after each run that is spent on that.
        self.count_run = count_run
        self._shrinking = shrinking
        self._clock = clock
        self._end = clock() + seconds

    @property
    def is_spent(self) -> bool:
        return self._clock() >= self._end

    def for_shrinking(self, count_run: Callable[[], None]) -> "Budget":
        return Budget(min(self._end - self._clock(), self._shrinking), clock=self._clock, count_run=count_run)

    def share(self, fraction: float) -> "Budget":
        """A part of what is left."""
        return Budget((self._end - self._clock()) * fraction, clock=self._clock, count_run=self.count_run)


UNLIMITED = Budget()
