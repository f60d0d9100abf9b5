"""The virtual scheduler: one thread, no waiting, and the same run every time.

Left alone it is calm: messages take no time, and all that one timer sets off is handled before the
next timer. A `Schedule` makes messages late, and so reaches the orders that threads reach rarely.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from typing import Protocol

from .actor import handle
from .journal import Reader
from .messages import INSTANT, Delivery, Start
from .outcome import Outcome
from .program import Program
from .scheduler import Scheduler

#: Actors that answer each other forever would never let virtual time pass.
MOST_IN_AN_INSTANT = 200_000


class Schedule(Protocol):
    def arrival(self, delivery: Delivery, now: float) -> float:
        """When a message that sets out now should be handled."""

    def crashes(self, delivery: Delivery) -> bool:
        """Whether this delivery's receiver, an expendable actor, should crash on it."""


class ImposedCrash(Exception):
    """A crash that a schedule or a trace calls for."""


class Stepper(Scheduler):
    def __init__(
        self, program: Program, seed: int, readers: Sequence[Reader] = (), schedule: Schedule | None = None
    ) -> None:
        super().__init__(program, seed, readers)
        self.schedule = schedule
        self._now = 0.0
        self._begun = False
        self._mail: deque[Delivery] = deque()
        self._late: list[tuple[float, int, Delivery]] = []
        self._made_late = 0
        self._last_arrival: dict[tuple[str, str], float] = {}
        for name, actor in self.cast.items():
            self.add(name, actor)

    def now(self) -> float:
        return self._now

    @property
    def drained(self) -> bool:
        return not (self._mail or self._late or self._timers)

    def advance(self, until: float, done: Callable[[], bool] | None = None) -> None:
        """Run up to a time, or until `done()` holds at a moment when only timers are pending."""
        self._begun = True
        mail, late, timers = self._mail, self._late, self._timers
        horizon = until + INSTANT
        give_up_at = self.sent + MOST_IN_AN_INSTANT
        while not self.interrupted:
            if mail:
                self._deliver(mail.popleft())
            elif late and late[0][0] <= min(horizon, timers[0][0] if timers else math.inf):
                self._now, _, delivery = heappop(late)
                self._deliver(delivery)
            elif done is not None and not late and done():
                return
            elif timers and timers[0][0] <= horizon:
                due, _, delivery = heappop(timers)
                if due > self._now:
                    self._now, give_up_at = due, self.sent + MOST_IN_AN_INSTANT
                if self.schedule is None:
                    delivery.queued = self._now
                    self._deliver(delivery)
                else:
                    self._enqueue(delivery, self._now)
            else:
                self._now = max(self._now, until)
                return
            if self.sent > give_up_at:
                self.fail(f"stuck: {MOST_IN_AN_INSTANT:,} messages went round and no timer came due")

    def finish(self, *, settle: bool = True) -> Outcome:
        """Let the messages on their way arrive, release no more timers, and sum up."""
        seconds = self._now
        self._begun = True
        for _ in range(MOST_IN_AN_INSTANT if settle else 0):
            if self.failure or not (self._mail or self._late):
                break
            if self._mail:
                self._deliver(self._mail.popleft())
            else:
                self._now, _, delivery = heappop(self._late)
                self._deliver(delivery)
        leftovers = [*self._mail, *(delivery for _, _, delivery in sorted(self._late))]
        if leftovers and settle:
            self.fail(f"stuck: {MOST_IN_AN_INSTANT:,} messages went round after the end")
        return self._conclude(leftovers, seconds, settled=not leftovers)

    def _enqueue(self, delivery: Delivery, now: float) -> None:
        delivery.queued = now
        if self.schedule is None or not self._begun or type(delivery.body) is Start:
            self._mail.append(delivery)
            return
        # However late a message is, it never overtakes one from the same sender to the same receiver.
        pair = (delivery.sender, delivery.to)
        arrival = max(now, self.schedule.arrival(delivery, now), self._last_arrival.get(pair, 0.0))
        self._last_arrival[pair] = arrival
        self._made_late += 1
        heappush(self._late, (arrival, self._made_late, delivery))

    def _deliver(self, delivery: Delivery) -> None:
        now = delivery.t = self._now
        actor = self.actors.get(delivery.to)
        if actor is None:
            self._drop(delivery, now)
        elif self.schedule is not None and actor.expendable and self.schedule.crashes(delivery):
            self._crash(actor, delivery, ImposedCrash("the schedule called for a crash"), now)
        elif (error := handle(actor, delivery)) is None:
            self._commit(actor, delivery, now)
        else:
            self._crash(actor, delivery, error, now)
