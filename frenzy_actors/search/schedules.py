"""Schedules for the virtual scheduler: drawn to be hostile, fixed for shrinking, or taken from a trace.

All of them can only make a message late. The scheduler itself keeps each sender-to-receiver order.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from random import Random

from ..runtime.messages import Delivery
from ..trace.format import Line

#: A sender, a receiver, a type, and which of such messages this is. Removing some input from a run
#: changes the keys of few other messages, which is what lets a schedule survive shrinking.
Key = tuple[str, str, str, int]
#: An actor, and which of its deliveries this is.
CrashKey = tuple[str, int]

LONGEST_DELAY = 0.3


class Noted:
    """A calm schedule, but for the delays and crashes that it is given. It notes those that it used."""

    def __init__(self, delays: Mapping[Key, float] | None = None, crashes: Iterable[CrashKey] = ()) -> None:
        self.delays: dict[Key, float] = {}
        self.crashed: list[CrashKey] = []
        #: From this time on the schedule is calm, whatever it was given.
        self.calm_from = math.inf
        self._given, self._given_crashes = delays or {}, set(crashes)
        self._sent: Counter[tuple[str, str, str]] = Counter()
        self._handled: Counter[str] = Counter()

    def arrival(self, delivery: Delivery, now: float) -> float:
        kind = (delivery.sender, delivery.to, type(delivery.body).__name__)
        self._sent[kind] += 1
        key = (*kind, self._sent[kind])
        delay = self._delay(key, now) if now < self.calm_from else 0.0
        if delay > 0:
            self.delays[key] = delay
        return now + delay

    def crashes(self, delivery: Delivery) -> bool:
        self._handled[delivery.to] += 1
        key = (delivery.to, self._handled[delivery.to])
        if crashes := delivery.t < self.calm_from and self._crashes(key):
            self.crashed.append(key)
        return crashes

    def _delay(self, key: Key, now: float) -> float:
        return self._given.get(key, 0.0)

    def _crashes(self, key: CrashKey) -> bool:
        return key in self._given_crashes


class Hostile(Noted):
    """Jitter, one starved actor, or bursts; and in some runs, crashes."""

    def __init__(self, random: Random) -> None:
        super().__init__()
        self._random = random
        self._style = random.choice(("jitter", "jitter", "starve", "bursts"))
        self._longest = random.choice((0.01, 0.05, 0.15, LONGEST_DELAY))
        self._chance = random.choice((0.1, 0.4, 1.0))
        self._crash_chance = random.choice((0.0, 0.0, 0.0, 0.05))
        self._starved = random.randrange(6)
        self._actors: dict[str, int] = {}

    def _delay(self, key: Key, now: float) -> float:
        random, longest = self._random, self._longest
        if self._style == "jitter":
            return round(random.random() * longest, 4) if random.random() < self._chance else 0.0
        if self._style == "starve" and self._actors.setdefault(key[1], len(self._actors)) != self._starved:
            return 0.0
        # Mail is held until the next multiple of a period, and then arrives in any order.
        return round(-now % longest + random.random() * 0.001, 4)

    def _crashes(self, key: CrashKey) -> bool:
        return self._random.random() < self._crash_chance


class Followed(Noted):
    """Each message arrives when its like did in a trace. One with no like there arrives at once."""

    def __init__(self, lines: Iterable[Line]) -> None:
        times: dict[Key, float] = {}
        crashes = []
        sent: Counter[tuple[str, str, str]] = Counter()
        handled: Counter[str] = Counter()
        for line in lines:
            kind = (line.sender, line.to, line.type)
            sent[kind] += 1
            handled[line.to] += 1
            # A hair apart, so that deliveries of the same instant keep their recorded order.
            times[*kind, sent[kind]] = line.t + line.n * 1e-12
            if line.crashed is not None:
                crashes.append((line.to, handled[line.to]))
        super().__init__(times, crashes)

    def _delay(self, key: Key, now: float) -> float:
        return self._given.get(key, now) - now
