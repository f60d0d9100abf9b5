"""The run's clock on real threads, which skips the time when the process did not run.

A laptop's sleep, Ctrl-Z or a window dragged on Windows stops every thread. If the clock ran on,
each timer would be overdue afterwards and the pieces would rush to catch up. So the clock runs only
up to a horizon, which the clock thread keeps pushing ahead.
"""

from time import perf_counter_ns  # on Windows, monotonic ticks only every 15.6 ms before Python 3.13

LONGEST_GAP_US = 250_000


class Clock:
    """Counts whole microseconds, so that times stay short in a trace. It stands at `start` until the first tick."""

    def __init__(self, start: float = 0.0) -> None:
        #: For each gap, the run's time at which it was skipped and its length, in seconds.
        self.skips: list[tuple[float, float]] = []
        # One tuple, so that a reader on another thread never sees half of a change.
        start_us = round(start * 1e6)
        self._origin_and_horizon = (perf_counter_ns() // 1000 - start_us, start_us)
        self._has_ticked = False

    def now(self) -> float:
        origin, horizon = self._origin_and_horizon
        elapsed = perf_counter_ns() // 1000 - origin
        return (elapsed if elapsed < horizon else horizon) / 1e6

    def tick(self) -> None:
        """Push the horizon ahead. Only one thread at a time may call this."""
        origin, horizon = self._origin_and_horizon
        elapsed = perf_counter_ns() // 1000 - origin
        if elapsed > horizon:
            if self._has_ticked:
                self.skips.append((horizon / 1e6, (elapsed - horizon) / 1e6))
            origin = origin + elapsed - horizon
            elapsed = horizon
        self._origin_and_horizon = (origin, elapsed + LONGEST_GAP_US)
        self._has_ticked = True

    def wall_seconds(self, earlier: float, later: float) -> float:
        """How long it really was between two of the run's times, skipped gaps included."""
        return later - earlier + sum(length for at, length in self.skips if earlier < at <= later)
