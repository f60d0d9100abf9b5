"""Twelve classic races, in a form that any tool can run. It imports nothing of ours.

Each class is the shared state. `jobs` run on a thread each, and `holds` must then be true. With `repaired` the guard is
a lock, and otherwise it does nothing.
"""

import heapq
import threading
from collections import OrderedDict, deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

requests = 0


class Race:
    jobs: tuple[str, ...] = ("work", "work")

    def __init__(self, repaired: bool) -> None:
        self.guard: AbstractContextManager[Any] = threading.Lock() if repaired else nullcontext()
        self.prepare()

    def prepare(self) -> None:
        raise NotImplementedError

    def holds(self) -> bool:
        raise NotImplementedError


class LostUpdate(Race):
    def prepare(self) -> None:
        self.count = 0

    def work(self) -> None:
        with self.guard:
            self.count += 1

    def holds(self) -> bool:
        return self.count == 2


class GlobalCounter(Race):
    def prepare(self) -> None:
        global requests
        requests = 0

    def work(self) -> None:
        global requests
        with self.guard:
            requests += 1

    def holds(self) -> bool:
        return requests == 2


class ClosureCounter(Race):
    def prepare(self) -> None:
        count = 0

        def add(amount: int) -> int:
            nonlocal count
            count += amount
            return count

        self.add = add

    def work(self) -> None:
        with self.guard:
            self.add(1)

    def holds(self) -> bool:
        return self.add(0) == 2


class Overdraft(Race):
    def prepare(self) -> None:
        self.balance = 100

    def work(self) -> None:
        with self.guard:
            if self.balance >= 70:
                self.balance -= 70

    def holds(self) -> bool:
        return self.balance >= 0


class LazySingleton(Race):
    jobs = ("first", "second")

    def prepare(self) -> None:
        self.instance: object = None

    def get(self) -> object:
        with self.guard:
            if self.instance is None:
                self.instance = object()
            return self.instance

    def first(self) -> None:
        self.one = self.get()

    def second(self) -> None:
        self.other = self.get()

    def holds(self) -> bool:
        return self.one is self.other


class TornPair(Race):
    jobs = ("move", "look")

    def prepare(self) -> None:
        self.left, self.right = 50, 50

    def move(self) -> None:
        with self.guard:
            self.left -= 10
            self.right += 10

    def look(self) -> None:
        with self.guard:
            self.seen = self.left + self.right

    def holds(self) -> bool:
        return self.seen == 100


class WordCount(Race):
    def prepare(self) -> None:
        self.counts: dict[str, int] = {}

    def work(self) -> None:
        with self.guard:
            self.counts["the"] = self.counts.get("the", 0) + 1

    def holds(self) -> bool:
        return self.counts["the"] == 2


class BoundedPool(Race):
    def prepare(self) -> None:
        self.connections: list[object] = []

    def work(self) -> None:
        with self.guard:
            if len(self.connections) < 1:
                self.connections.append(object())

    def holds(self) -> bool:
        return len(self.connections) == 1


class Raising(Race):
    """A race that shows as an exception."""

    raised = False

    def attempt(self, deed: Callable[[], object]) -> None:
        with self.guard:
            try:
                deed()
            except (LookupError, RuntimeError):
                self.raised = True

    def holds(self) -> bool:
        return not self.raised


class LastJob(Raising):
    def prepare(self) -> None:
        self.waiting = deque(["job"])

    def work(self) -> None:
        self.attempt(lambda: self.waiting and self.waiting.popleft())


class EvictedHit(Raising):
    jobs = ("hit", "evict")

    def prepare(self) -> None:
        self.cache = OrderedDict(page="text")

    def hit(self) -> None:
        self.attempt(lambda: "page" in self.cache and self.cache["page"])

    def evict(self) -> None:
        self.attempt(lambda: self.cache.popitem(last=False))


class ChangedWhileIterated(Raising):
    jobs = ("broadcast", "join")

    def prepare(self) -> None:
        self.members = {"ann": 1, "bob": 2}

    def broadcast(self) -> None:
        self.attempt(lambda: [name.upper() for name in self.members])

    def join(self) -> None:
        self.attempt(lambda: self.members.setdefault("cid", 3))


class DueTimer(Race):
    def prepare(self) -> None:
        self.timers = [1, 9]

    def work(self) -> None:
        with self.guard:
            if self.timers[0] <= 5:
                heapq.heappop(self.timers)

    def holds(self) -> bool:
        return self.timers == [9]


RACES: list[type[Race]] = [
    *(LostUpdate, GlobalCounter, ClosureCounter, Overdraft, LazySingleton, TornPair),
    *(WordCount, BoundedPool, LastJob, EvictedHit, ChangedWhileIterated, DueTimer),
]


def on_threads(race: type[Race], repaired: bool) -> None:
    state = race(repaired)
    threads = [threading.Thread(target=getattr(state, job)) for job in race.jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert state.holds()
