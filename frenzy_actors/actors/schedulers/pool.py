"""The stepper on a real clock: any number of actors, and no thread for any of them."""

import threading
import time
from collections import Counter
from itertools import islice

from ..actor import AnyActor
from ..messages import Delivery
from .live import POLL_SECONDS, ActorState, Live, RealTime
from .virtual import VirtualScheduler

#: However long a frame took to draw, the actors get this much time before the next.
SHORTEST_SHARE = 0.008
#: The clock is read again after this many messages, which is about a tenth of a millisecond.
MESSAGES_A_GLANCE = 32


class Pool(VirtualScheduler, RealTime):
    """It runs on the caller's thread, in the time that the caller gives it with `work` or `reserve_cpu_after`."""

    needs_watching = False  # a window must stay on the main thread
    advance = Live.advance

    def now(self) -> float:
        return self.clock.now()

    def host(self, name: str, actor: AnyActor) -> None:
        self.add(name, actor)

    def pump(self) -> None:
        """The guest has had its mail already, like any other actor."""

    def start(self) -> None:
        self.clock.tick()

    def work(self) -> None:
        self.reserve_cpu_after(POLL_SECONDS)

    def reserve_cpu_after(self, seconds: float) -> None:
        self.clock.tick()
        end = self.now() + max(seconds, SHORTEST_SHARE)
        while (now := self.now()) < end and not self.interrupted:
            self._now = now
            if self._step(min(now, self.deadline), None, MESSAGES_A_GLANCE):  # it has caught up
                if now >= self.deadline:
                    break
                time.sleep(max(0.0, min(end, self.deadline, self._timers.next_due()) - self.now()))
        self.journal.flush()

    def inspect(self, most: int) -> tuple[list[ActorState], list[Delivery]]:
        waiting = Counter(each.to for each in self._mail)
        thread = threading.get_native_id()
        states = [ActorState(name, thread, waiting[name]) for name in islice(self.actors, most)]
        return states, list(self.journal.recent)
