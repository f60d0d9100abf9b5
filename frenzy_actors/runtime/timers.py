"""The timers that have yet to fire."""

import math
from collections import deque
from heapq import heappop, heappush

from .messages import Delivery

_Entry = tuple[float, int, Delivery]


class Timers:
    """In order of time, and of sending at equal times. One that has been dropped is passed over.

    Pieces that keep one pace set their timers in the order in which they come due. Those go in a
    plain queue, and only the others pay for a heap.
    """

    __slots__ = ("_heap", "_latest", "_queue")

    def __init__(self) -> None:
        self._queue: deque[_Entry] = deque()
        self._heap: list[_Entry] = []
        self._latest = 0.0

    def add(self, due: float, serial: int, timer: Delivery) -> None:
        if due >= self._latest or not self._queue:
            self._latest = due
            self._queue.append((due, serial, timer))
        else:
            heappush(self._heap, (due, serial, timer))

    def pop(self, horizon: float) -> Delivery | None:
        """Take out the next timer, if it is due by this time."""
        queue = self._queue
        while queue:  # its last is the latest of all, so the heap is empty when it is
            heap = self._heap
            if heap and heap[0] < queue[0]:
                if heap[0][0] > horizon:
                    return None
                timer = heappop(heap)[2]
            elif queue[0][0] > horizon:
                return None
            else:
                timer = queue.popleft()[2]
            if not timer.dropped:
                return timer
        return None

    def next_due(self) -> float:
        queue, heap = self._queue, self._heap
        while queue:
            from_heap = heap and heap[0] < queue[0]
            due, _, timer = heap[0] if from_heap else queue[0]
            if not timer.dropped:
                return due
            heappop(heap) if from_heap else queue.popleft()
        return math.inf

    def pending(self) -> list[Delivery]:
        """In no order. Any thread may ask."""
        return [timer for _, _, timer in (*self._queue.copy(), *self._heap[:]) if not timer.dropped]

    def pop_all(self) -> list[Delivery]:
        timers = sorted(self.pending(), key=lambda timer: (timer.due, timer.serial))
        self._queue.clear()
        self._heap.clear()
        return timers
