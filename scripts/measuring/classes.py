"""How soon `thread_safe` has its verdict on a small sound class, on one core."""

import queue
import threading
import time
from collections.abc import Iterator

from frenzy_actors import thread_safe

from .figures import Row


class Shelf:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._items: dict[str, int] = {}

    def put(self, key: str, value: int) -> bool:
        with self._lock:
            is_new = key not in self._items
            self._items[key] = value
            return is_new

    def take(self, key: str) -> int | None:
        with self._lock:
            return self._items.pop(key, None)

    def __len__(self) -> int:
        with self._lock:
            return len(self._items)


def classes(runs: int) -> Iterator[Row]:
    for kind in (Shelf, queue.Queue):
        seconds, rates = [], []
        for seed in range(runs):
            began = time.perf_counter()
            found = thread_safe(kind, seed=seed)
            seconds.append(time.perf_counter() - began)
            rates.append(found.scenarios / seconds[-1])
            assert found, found.verdict
        yield Row(f"Scenarios a second, for {kind.__name__}", rates, at_least=100)
        yield Row(f"Seconds to the verdict on {kind.__name__}", seconds, at_most=10)
