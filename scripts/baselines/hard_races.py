"""Races that few orders show, each a program that can fail. It imports nothing of ours."""

import queue
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace
from typing import Any


def together(jobs: Iterable[Callable[[], object]]) -> None:
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def one_among_many() -> None:
    """An auditor must come when just two of thirty sellers have sold, and one of those has yet to book it."""
    till = SimpleNamespace(sold=0, booked=0)
    lock = threading.Lock()

    def sell() -> None:
        with lock:
            till.sold += 1
        with lock:
            till.booked += 1

    def audit() -> None:
        with lock:
            assert (till.sold, till.booked) != (2, 1)

    together([*[sell] * 20, audit, *[sell] * 10])


def late_window() -> None:
    """A table grows at its 32nd entry, and for a moment has no rows."""
    table = SimpleNamespace(rows=[], room=32)

    def fill() -> None:
        for number in range(40):
            if len(rows := table.rows) == table.room:
                table.rows = None
                table.room *= 2
            table.rows = [*rows, number]

    def look() -> None:
        assert table.rows is not None

    together([fill, look])


def filter_lock() -> None:
    """Peterson's spin lock for three, which gives way before it says that it wants in."""
    levels, victims, room = [0, 0, 0], [0, 0, 0], SimpleNamespace(inside=0)

    def enter(me: int) -> None:
        left, right = (me + 1) % 3, (me + 2) % 3
        for level in (1, 2):
            victims[level] = me
            levels[me] = level
            while victims[level] == me and (levels[left] >= level or levels[right] >= level):
                pass
        room.inside += 1
        assert room.inside == 1
        room.inside -= 1
        levels[me] = 0

    together(partial(enter, me) for me in range(3))


def treiber_stack() -> None:
    """A lock-free stack whose nodes are used again: a pop's compare-and-set succeeds on a head that has come back."""
    stack: Any = SimpleNamespace(head=None)
    atomic = threading.Lock()

    def swap(old: Any, new: Any) -> bool:
        with atomic:
            if is_same := stack.head is old:
                stack.head = new
            return bool(is_same)

    def push(node: Any) -> None:
        node.next = stack.head
        while not swap(node.next, node):
            node.next = stack.head

    def pop() -> Any:
        while not swap(node := stack.head, node.next):
            pass
        return node

    def shuffle() -> None:
        first = pop()
        taken.append(pop())
        push(first)

    taken: list[Any] = []
    for name in "dcba":
        push(SimpleNamespace(name=name))
    together([lambda: taken.append(pop()), shuffle])
    assert all(each is not stack.head for each in taken)


def two_stages() -> None:
    """Sixteen workers each mark a job done, and only then store its result. A client asks for both."""
    done, results, jobs = threading.Event(), dict[str, int](), queue.SimpleQueue[int]()
    lock = threading.Lock()

    def work() -> None:
        jobs.put(1)
        done.set()
        jobs.get()
        with lock:
            results["sum"] = 1

    def ask() -> None:
        jobs.put(1)
        if done.is_set():
            jobs.get()
            with lock:
                assert results

    together([*[work] * 8, ask, *[work] * 8])


def philosophers() -> None:
    forks = [threading.Lock() for _ in range(7)]

    def dine(seat: int) -> None:
        for _ in range(2):
            with forks[seat], forks[(seat + 1) % len(forks)]:
                pass

    together(partial(dine, seat) for seat in range(len(forks)))


def pooled_jobs() -> None:
    tally = SimpleNamespace(jobs=0)

    def job(number: int) -> None:
        tally.jobs += 1

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(job, range(100)))
    assert tally.jobs == 100


def sellers_with_a_lock() -> None:
    shop = SimpleNamespace(sold=0, audits=0)
    lock = threading.Lock()

    def sell() -> None:
        for _ in range(5):
            with lock:
                shop.sold += 1
            shop.audits += 1

    together([sell] * 20)
    assert shop.audits == shop.sold


HARD = [one_among_many, late_window, filter_lock, treiber_stack, two_stages]
