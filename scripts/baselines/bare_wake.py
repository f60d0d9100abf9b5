"""The floor for a thread an enemy: each thread only sleeps, wakes, and wakes the next. A wake counts as a move.

Only one is awake at a time. With more, the rings would catch up with each other, and a thread would count
several for one sleep.
"""

import queue
import threading

from .walk import observe


class Ring:
    def __init__(self, threads: int) -> None:
        self.population = threads
        self.bells: list[queue.SimpleQueue[None]] = [queue.SimpleQueue() for _ in range(threads)]
        self.wakes = [0] * threads

    @property
    def moves(self) -> int:
        return sum(self.wakes)

    def sleep(self, place: int) -> None:
        bell, next_bell = self.bells[place], self.bells[(place + 1) % self.population]
        while True:
            bell.get()
            self.wakes[place] += 1
            next_bell.put(None)


def run(enemies: int, size: int, seconds: float) -> dict[str, float]:
    ring = Ring(enemies)
    for place in range(enemies):
        threading.Thread(target=ring.sleep, args=(place,), daemon=True).start()
    ring.bells[0].put(None)
    return observe(ring, seconds)
