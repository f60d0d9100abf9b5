"""Releases timers when they are due, since pykka has none.

Two callers do it, under the scheduler's lock. An actor that runs out of mail calls `release`, so a busy
run never waits for another thread. For a quiet run there is the clock's thread, which sleeps until the
next timer is due, or until someone sets an earlier one. At each of its ticks it also moves the clock's
horizon, takes back the throttle's old places, and passes the journal on to its readers.
"""

import math
import queue
from collections.abc import Callable
from contextlib import suppress
from threading import RLock, Thread, current_thread

from ...messages import INSTANT, Delivery
from ..live import Live
from ..timers import Timers
from .guest import Guest
from .throttle import PLACES, Throttle

#: The clock's thread wakes at least this often.
TICK_SECONDS = 0.05
#: Timers that fall within this of each other share one wake-up.
SHORTEST_NAP = 0.001
#: A timer that is this late goes out though every place is taken.
OVERDUE_SECONDS = 0.1


class Timekeeper:
    def __init__(
        self,
        run: Live,
        lock: "RLock",
        timers: Timers,
        fire: Callable[[Delivery, float], None],
        on_tick: Callable[[float], None],
    ) -> None:
        self._run = run
        self._lock = lock
        self._timers = timers
        self._fire = fire
        self._on_tick = on_tick
        #: The two that can hold a due timer back.
        self.throttle, self.guest = Throttle(), Guest()
        self._bell: queue.SimpleQueue[None] = queue.SimpleQueue()
        #: When the thread is to wake next.
        self._alarm = 0.0
        self._stopped = False
        self._thread = Thread(target=self._keep_time, name="clock", daemon=True)

    def start(self) -> Thread:
        self._thread.start()
        return self._thread

    def wake(self) -> None:
        self._bell.put(None)

    def stop(self) -> None:
        self._stopped = True
        self.wake()

    def release(self, now: float) -> None:
        """Release the timers that are due, while there is room, and set the next alarm."""
        places = self.throttle.places
        if (alarm := self.guest.holds_timers_until(now)) is None:
            alarm = math.inf  # the next actor to rest makes room
            horizon = min(now, self._run.deadline + INSTANT)
            pop = self._timers.pop
            fire = self._fire
            while len(places) < PLACES:
                if (timer := pop(horizon)) is None:
                    alarm = due if (due := self._timers.next_due()) > now else alarm
                    break
                fire(timer, now)
        self.throttle.crowded = len(places) >= PLACES
        if alarm < self._alarm - SHORTEST_NAP:
            self._alarm = alarm
            if current_thread() is not self._thread:
                self.wake()

    def _keep_time(self) -> None:
        run = self._run
        next_tick = 0.0
        try:
            while not self._stopped:
                run.clock.tick()
                with self._lock:
                    now = run.now()
                    if ticked := now >= next_tick:
                        next_tick = now + TICK_SECONDS
                        self.throttle.take_back_places(now)
                        self._release_overdue(now)
                        self._on_tick(now)
                    self._alarm = next_tick
                    self.release(now)
                    alarm = self._alarm
                if ticked:
                    run.journal.flush(wait=False)
                with suppress(queue.Empty):
                    self._bell.get(timeout=max(alarm - run.now(), SHORTEST_NAP))
        except BaseException as failure:
            run.fail_by(failure, "the clock", "the runtime failed on the clock's thread")

    def _release_overdue(self, now: float) -> None:
        """Actors that keep messaging each other may never leave a place free."""
        horizon = min(now - OVERDUE_SECONDS, self._run.deadline + INSTANT)
        for _ in range(PLACES if len(self.throttle.places) >= PLACES else 0):
            if (timer := self._timers.pop(horizon)) is not None:
                self._fire(timer, now)
