"""The timers that have yet to fire."""

import math
from bisect import insort
from collections import deque
from heapq import heappop, heappush
from operator import attrgetter
from typing import Any

from ..messages import Delivery

#: A timer goes in the heap if this many in the queue are due after it.
NEAR_THE_END = 64

_due = attrgetter("due")


class Timers:
    """In order of time, and of sending at equal times. One that has been dropped is passed over.

    Pieces that keep one pace set their timers nearly in the order in which they come due. Those go in a
    sorted queue, and only a timer that is ahead of many pays for a heap. So the queue's last is the latest
    of all, the heap is empty when the queue is, and at equal times the queue's timer is the older.
    """

    __slots__ = ("_heap", "_latest", "_queue")

    def __init__(self) -> None:
        self._queue: deque[Any] = deque()  # of deliveries whose `due` is a number
        self._heap: list[tuple[float, int, Delivery]] = []
        self._latest = 0.0

    def add(self, due: float, timer: Delivery) -> None:
        queue = self._queue
        if due >= self._latest or not queue:
            self._latest = due
            queue.append(timer)
        elif len(queue) < NEAR_THE_END or queue[-NEAR_THE_END].due <= due:
            insort(queue, timer, max(0, len(queue) - NEAR_THE_END), key=_due)
        else:
            heappush(self._heap, (due, timer.serial, timer))

    def pop(self, horizon: float) -> Delivery | None:
        """Take out the next timer, if it is due by this time."""
        queue = self._queue
        heap = self._heap
        while queue:
            due = queue[0].due
            if heap and heap[0][0] < due:
                if heap[0][0] > horizon:
                    return None
                timer = heappop(heap)[2]
            elif due > horizon:
                return None
            else:
                timer = queue.popleft()
            if not timer.dropped:
                return timer
        return None

    def next_due(self) -> float:
        queue = self._queue
        heap = self._heap
        while queue:
            from_heap = heap and heap[0][0] < queue[0].due
            due, _, timer = heap[0] if from_heap else (queue[0].due, 0, queue[0])
            if not timer.dropped:
                return due
            heappop(heap) if from_heap else queue.popleft()
        return math.inf

    def pending(self) -> list[Delivery]:
        """In no order. Any thread may ask."""
        timers = [*self._queue.copy(), *(entry[2] for entry in self._heap[:])]
        return [timer for timer in timers if not timer.dropped]

    def pop_all(self) -> list[Delivery]:
        timers = sorted(self.pending(), key=lambda timer: (timer.due, timer.serial))
        self._queue.clear()
        self._heap.clear()
        return timers
