"""The stepper: one thread, virtual time, and the same run every time.

It is calm: it always takes the oldest message, messages take no time, and all that one timer sets
off is handled before the next. `Steered` lets a chooser take other orders, and `Pool` adds a real clock.
"""

import math
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextvars import copy_context
from heapq import heappop

from . import watchdog
from .actor import StandIn, handle
from .journal import Reader
from .live import POLL_SECONDS, Done, Live
from .messages import END_OF_TIME, INSTANT, Delivery
from .outcome import Outcome
from .program import Program

#: Actors that answer each other forever would never let virtual time pass.
MOST_IN_AN_INSTANT = 200_000
#: After Ctrl-C, a handler gets this long to return.
LAST_CHANCE_SECONDS = 1.0


class Stepper(Live):
    def __init__(self, program: Program, seed: int, readers: Sequence[Reader] = ()) -> None:
        super().__init__(program, seed, readers)
        #: Whether a handler or a law never returned.
        self.hung = False
        self._now = 0.0
        self._mail: deque[Delivery] = deque()
        for name, actor in self.cast.items():
            self.add(name, actor)

    def now(self) -> float:
        return self._now

    @property
    def drained(self) -> bool:
        return not self._mail and self._next_due() == math.inf

    def start(self) -> None:
        self._run_to(0.0, None)
        self.journal.flush()

    def work(self) -> None:
        self._run_to(min(self.deadline, self._next_due() + POLL_SECONDS), None)

    def ended(self, done: Done = None) -> bool:
        return self.interrupted or self.has_passed(self.deadline) or (done is not None and not self._mail and done())

    def advance(self, until: float, done: Done = None) -> None:
        self.deadline = until
        self._run_to(until, done)

    def finish(self) -> Outcome:
        seconds = min(self.now(), self.deadline)
        limit = self.handled + self._most_in_an_instant
        while self._mail and self.failure is None:
            self._deliver(self._mail.popleft())
            if self.handled > limit:
                self.fail(f"stuck: {MOST_IN_AN_INSTANT:,} messages went round after the end")
        return self._conclude(self._unhandled(), seconds, settled=self._settled())

    def complete(self, drive: Callable[[], None]) -> Outcome:
        """Nothing can interrupt a handler that blocks, so the run gets a thread, and the caller's watches it."""
        if watchdog.is_traced():
            return super().complete(drive)
        results: list[Outcome | BaseException] = []
        complete = super().complete

        def play() -> None:
            try:
                results.append(complete(drive))
            except BaseException as error:
                results.append(error)

        thread = StandIn(target=copy_context().run, args=(play,), name="stepper", daemon=True)
        thread.start()
        try:
            place = self._watch(thread)
        except BaseException:  # Ctrl-C
            self.fail("interrupted")
            thread.join(LAST_CHANCE_SECONDS)
            self._sealed = True
            watchdog.abandon(thread)
            raise
        if place is not None:
            return self._give_up(thread, place)
        if isinstance(results[0], KeyboardInterrupt):
            raise results[0]
        if isinstance(results[0], BaseException):
            self.fail_by(results[0], "the run", "the run could not be finished")
            return self._conclude(self._unhandled(), self._now, settled=False)
        return results[0]

    @property
    def _patience(self) -> float:
        """How long one handler may take, in real seconds: as long as it could on threads."""
        return self.deadline + watchdog.GRACE_SECONDS

    @property
    def _most_in_an_instant(self) -> int:
        return MOST_IN_AN_INSTANT if self.max_steps == sys.maxsize else sys.maxsize

    def _watch(self, thread: threading.Thread) -> str | None:
        """Wait for the thread to end, or return where it is stuck."""
        count, waited = -1, 0.0
        while True:
            began = time.monotonic()
            thread.join(5 * POLL_SECONDS)
            if not thread.is_alive():
                return None
            if count != self.journal.count or watchdog.is_debugging():
                count, waited = self.journal.count, 0.0
                continue
            waited += min(time.monotonic() - began, 1.0)  # any more, and the whole process was suspended
            patience = LAST_CHANCE_SECONDS if self.interrupted and self.failure is None else self._patience
            if waited > patience and (place := watchdog.stuck_at(thread)):
                return place

    def _give_up(self, thread: threading.Thread, place: str) -> Outcome:
        self.fail(f"stuck: {place}")
        self.hung = self._sealed = True
        self.journal.abandon_laws()
        in_hand = [actor._context.delivery for actor in self.actors.values() if actor._context.delivery.serial]
        outcome = self._conclude([*in_hand, *self._unhandled()], self._now, settled=False)
        watchdog.abandon(thread)
        thread.join(POLL_SECONDS)
        return outcome

    def _settled(self) -> bool:
        return not self._mail

    def _unhandled(self) -> Iterable[Delivery]:
        return list(self._mail)

    def _run_to(self, until: float, done: Done) -> None:
        mail, timers, deliver, most = self._mail, self._timers, self._deliver, self._most_in_an_instant
        horizon = min(until + INSTANT, END_OF_TIME)
        give_up_at = self.sent + most
        while not self.interrupted:
            if mail:
                deliver(mail.popleft())
            elif done is not None and done():
                return
            elif timers and timers[0][0] <= horizon:
                due, _, timer = heappop(timers)
                if timer.dropped:
                    continue
                if due > self._now:
                    self._now, give_up_at = due, self.sent + most
                timer.queued = self._now
                deliver(timer)
            else:
                self._now = max(self._now, min(until, END_OF_TIME))
                return
            if self.sent > give_up_at:
                self.fail(f"stuck: {MOST_IN_AN_INSTANT:,} messages went round and no timer came due")

    def _enqueue(self, delivery: Delivery, now: float) -> None:
        delivery.queued = now
        self._mail.append(delivery)

    def _deliver(self, delivery: Delivery) -> None:
        now = delivery.t = self._now
        actor = self.actors.get(delivery.to)
        if actor is None or (delivery.serial <= (context := actor._context).born and delivery.due is None):
            self._drop(delivery, now)
            return
        if context.timers:
            context.timers.pop(delivery.serial, None)
        if (error := handle(actor, delivery)) is None:
            self._commit(context, delivery, now)
        else:
            self._crash(actor, delivery, error, now)
