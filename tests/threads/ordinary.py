"""What the tests of ordinary threaded code share."""

import threading

from frenzy_actors import explore


def in_threads(*jobs):
    """Run each job on a thread of its own, and return what they returned."""
    results = [None] * len(jobs)
    threads = [
        threading.Thread(target=lambda at=at, job=job: results.__setitem__(at, job())) for at, job in enumerate(jobs)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


def verdict(program, **options):
    """The law that an exhaustive search finds broken, or else whether it was complete."""
    found = explore(program, **{"strategy": "exhaustive", "watch": False, **options})
    return found.failure.law if found.failure else "complete" if found.complete else "cut short"


def outcomes(program, **options):
    """All that a program returns, in a search that must be complete."""
    seen = set()
    assert verdict(lambda: seen.add(program()), **options) == "complete"
    return seen


class Tally:
    """Each call of `add` is safe. With `in_halves`, two calls at once can lose one."""

    def __init__(self, in_halves):
        self._lock, self._in_halves, self.total = threading.Lock(), in_halves, 0

    def add(self, amount):
        with self._lock:
            total = self.total = self.total + amount
        if self._in_halves:
            with self._lock:
                self.total = total
