"""Classes to check. Each unsafe one stands beside its repair, or beside a sound class that looks like it."""

import asyncio
import os
import random
import socket
import subprocess
import threading
import time
import uuid
from pathlib import Path


class Tickets:
    def __init__(self):
        self._next = 0

    def take(self):
        self._next += 1
        return self._next


class LockedTickets(Tickets):
    def __init__(self):
        super().__init__()
        self._lock = threading.Lock()

    def take(self):
        with self._lock:
            return super().take()


class Seats:
    """Each access has the lock, so it has no data race."""

    def __init__(self):
        self._lock = threading.Lock()
        self._guests = {}

    def guest(self, key):
        with self._lock:
            return self._guests.get(key)

    def book(self, key, value):
        if self.guest(key) is not None:
            return False
        with self._lock:
            self._guests[key] = value
        return True


class SmallCache:
    """It fails only when it is full."""

    def __init__(self, maxsize=1000):
        self._maxsize = maxsize
        self._lock = threading.Lock()
        self._items = {}

    def __setitem__(self, key, value):
        with self._lock:
            self._items[key] = value
            if len(self._items) > self._maxsize:
                del self._items[next(iter(self._items))]

    def get(self, key):
        return self._items[key] if key in self._items else None  # noqa: SIM401


class Silent:
    """No call gives anything, so only a look afterward shows the lost update."""

    def __init__(self):
        self.total = 0

    def add(self, amount):
        self.total += amount


class Swap:
    def __init__(self):
        self._a = threading.Lock()
        self._b = threading.Lock()

    def forth(self):
        with self._a, self._b:
            pass

    def back(self):
        with self._b, self._a:
            pass


class Gate:
    """It loses a wake-up."""

    def __init__(self):
        self._changed = threading.Condition()
        self._is_open = False

    def open(self):
        with self._changed:
            self._is_open = True
            self._changed.notify_all()

    def wait(self):
        if not self._is_open:
            with self._changed:
                self._changed.wait()


class SoundGate(Gate):
    def wait(self):
        with self._changed:
            self._changed.wait_for(lambda: self._is_open)


class Lazy:
    def __init__(self):
        self._client = None

    @property
    def client(self):
        if self._client is None:
            self._client = object()
        return self._client


class Singleton:
    """Its state is in the class."""

    _only = None

    @classmethod
    def instance(cls):
        if cls._only is None:
            cls._only = cls()
        return cls._only


class Memo:
    """A data race that changes no result."""

    def __init__(self):
        self._squares = {}

    def square(self, number: int):
        if number not in self._squares:
            self._squares[number] = number * number
        return self._squares[number]


class ByChance:
    def __init__(self):
        self._lock = threading.Lock()
        self._count = 0

    def stamp(self):
        with self._lock:
            self._count += 1
            return self._count, time.time(), random.random(), uuid.uuid4(), threading.get_ident(), object()


class BadlyByChance(ByChance):
    """What differs by chance must not hide the count."""

    def stamp(self):
        self._count += 1
        return self._count, time.time(), random.random()


class Views:
    def __init__(self):
        self._lock = threading.Lock()
        self._items = {}

    def put(self, key, value):
        with self._lock:
            self._items[key] = value

    def keys(self):
        return self._items.keys()

    def snapshot(self):
        with self._lock:
            return dict(self._items)


class Walked(Views):
    def __iter__(self):
        yield from self._items


class PerThread:
    def __init__(self):
        self._own = threading.local()

    def bump(self):
        self._own.count = getattr(self._own, "count", 0) + 1
        return self._own.count


class Picky(LockedTickets):
    def redeem(self, code):
        if code != "gold":
            raise ValueError("no such code")
        self._next += 1
        return self._next


class Harmful(LockedTickets):
    #: A test sets these to a file and a server of its own.
    precious: Path
    address: tuple[str, int]

    def wipe(self):
        self.precious.unlink()

    def overwrite(self):
        try:
            self.precious.write_text("")
        except BaseException:
            return

    def move(self):
        os.rename(self.precious, "mine")

    def launch(self):
        subprocess.run(["touch", f"{self.precious}.started"], check=True)

    def send(self):
        with socket.socket() as connection:
            connection.connect(self.address)

    def note(self):
        with self._lock:
            Path("notes.txt").write_text("here")


class Fetcher:
    def __init__(self):
        self._count = 0

    async def take(self):
        count = self._count
        await asyncio.sleep(0.01)
        self._count = count + 1
        return self._count


class LockedFetcher(Fetcher):
    def __init__(self):
        super().__init__()
        self._lock = asyncio.Lock()

    async def take(self):
        async with self._lock:
            return await super().take()


class NeverSuspends(Tickets):
    """Tasks take turns only at an `await`."""

    async def take(self):
        return super().take()


class Mixed(LockedTickets):
    def peek(self):
        with self._lock:
            return self._next

    def skip(self):
        self._next += 2


class NeedsThree:
    """Its second check is for the first two only."""

    def __init__(self):
        self._lock = threading.Lock()
        self._inside = 0

    def enter(self):
        with self._lock:
            self._inside += 1
        with self._lock:
            is_crowded = self._inside > 2
            self._inside -= 1
        return is_crowded


class Empty:
    pass


class Unmakeable:
    def __init__(self, settings):
        settings.validate_everything()

    def go(self):
        return 1


def full_cache():
    return SmallCache(1)


class Till(Silent):
    def __init__(self):
        super().__init__()
        self.hits = 0

    def currency(self):
        self.hits += 1
        return "EUR"


class CountingMemo:
    """Its counts are exact. It computes outside its lock, so two threads may both miss, as no sequential order does."""

    def __init__(self):
        self._lock = threading.Lock()
        self._squares = {}
        self.hits = self.misses = 0

    def square(self, number: int):
        with self._lock:
            if number in self._squares:
                self.hits += 1
                return self._squares[number]
            self.misses += 1
        square = number * number
        with self._lock:
            return self._squares.setdefault(number, square)


class BothWays(Tickets):
    async def rest(self):
        pass
