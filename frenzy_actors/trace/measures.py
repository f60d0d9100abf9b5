"""Measures that take the same memory however many deliveries they see."""

import struct
import sys
from array import array
from collections import Counter, deque
from collections.abc import Sequence

_UPPER_HALF = 1 if sys.byteorder == "little" else 0
_NEGATIVE = 0x8000


class Durations:
    """A histogram whose buckets are the upper 16 bits of a 32-bit float, so that counting stays in C.

    A percentile is its bucket's upper edge: never too low, and at most 0.8% too high.
    """

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()
        self._longest = 0.0

    def add(self, seconds: Sequence[float]) -> None:
        if seconds:
            self._longest = max(self._longest, max(seconds))
            self._counts.update(memoryview(array("f", seconds)).cast("B").cast("H")[_UPPER_HALF::2])

    def in_ms(self) -> dict[str, float]:
        measures = {"p50": self._percentile(50), "p99": self._percentile(99), "max": self._longest}
        return {name: round(1000 * min(seconds, self._longest), 3) for name, seconds in measures.items()}

    def _percentile(self, percent: float) -> float:
        counts = dict(self._counts)  # in one step, since a live view reads while another thread adds
        wanted = sum(counts.values()) * (100 - percent) / 100
        for bits in sorted(counts, reverse=True):  # positive floats sort as their bits do
            wanted -= counts[bits] * (bits < _NEGATIVE)
            if wanted < 0:
                return float(struct.unpack(">f", struct.pack(">HH", bits, 0xFFFF))[0])
        return 0.0


class MailboxPeak:
    """The most messages that waited in one mailbox, worked out from when each came and went."""

    __slots__ = ("_taken", "peak")

    def __init__(self) -> None:
        self.peak = 0
        self._taken: deque[float] = deque()

    def see(self, queued: float, taken: float) -> None:
        waiting = self._taken
        while waiting and waiting[0] <= queued:
            waiting.popleft()
        waiting.append(taken)
        if len(waiting) > self.peak:
            self.peak = len(waiting)
