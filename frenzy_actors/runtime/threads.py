"""The scheduler for real threads: one for each actor, and one for the clock.

Handlers run with no lock. Only the commit takes one, and the order in which threads take it is the
order of the trace.

Thousands of runnable threads would spend their time fighting over the GIL, so only a few
messages are in flight at once. Each holds a ticket from its mailbox to its commit. The rest wait in
one backlog, which keeps their order, and timers that are due wait behind that. A ticket expires, so
a handler that blocks cannot stall the others for good.
"""

import heapq
import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from . import pykka_hooks
from .actor import AnyActor, handle
from .clock import Clock
from .journal import Reader
from .messages import INSTANT, Delivery, Message
from .outcome import Outcome
from .program import Program
from .pykka_hooks import Envelope
from .scheduler import Scheduler

MOST_IN_FLIGHT = 32
TICKET_SECONDS = 0.25
#: The clock thread wakes at least this often, and then passes the journal on to its readers.
TICK_SECONDS = 0.05
#: Timers that fall within this of each other share one wake-up.
SHORTEST_NAP = 0.001
#: How long shutdown waits for messages to land, and then for a thread to end.
GRACE_SECONDS = 5.0
#: A guest that stalls holds the actors up for no longer than this.
LONGEST_HOLD = 0.02
STOP_BATCH = 64
POLL_SECONDS = 0.02


@dataclass(frozen=True)
class ActorState:
    name: str
    thread_id: int | None
    mailbox: int


class ThreadScheduler(Scheduler):
    def __init__(self, program: Program, seed: int, readers: Sequence[Reader] = ()) -> None:
        super().__init__(program, seed, readers)
        self.clock = Clock()
        #: No timer that is due after this time is released.
        self.deadline = math.inf
        #: After `finish`, the names of the threads that did not end.
        self.threads_left: list[str] = []
        #: The most messages that have waited in any one mailbox.
        self.peak_mailbox = 0
        self._lock = threading.RLock()
        # Both are sets that keep their order.
        self._tickets: dict[Delivery, bool] = {}
        self._expired: dict[Delivery, bool] = {}
        self._unstarted: list[AnyActor] = []
        self._leaving: deque[AnyActor] = deque()
        self._guest: AnyActor | None = None
        self._bell: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._alarm = 0.0
        self._held_from = math.inf
        self._backlog: deque[Delivery] = deque()
        self._halted = self._sealed = False
        self._clock_thread = threading.Thread(target=self._keep_time, name="clock", daemon=True)
        for name, actor in self.cast.items():
            self.add(name, actor)

    def now(self) -> float:
        return self.clock.now()

    @property
    def drained(self) -> bool:
        return not (self._in_flight or self._timers)

    @property
    def _in_flight(self) -> bool:
        return bool(self._tickets or self._expired or self._backlog)

    def host(self, name: str, actor: AnyActor) -> None:
        """Add the guest, the one actor that gets no thread: the caller runs `pump` for it each frame."""
        self._guest = actor
        self.add(name, actor)

    def pump(self) -> None:
        assert self._guest is not None
        pykka_hooks.drain(self._guest)

    def make_way(self, seconds: float) -> None:
        """Hold timers and the backlog from this many seconds on, for the guest's next frame, until the next call.

        Python hands the GIL to a waiting thread only if no other has had it for 5 ms, so a stream of
        short handlers can keep the main thread out for frames on end.
        """
        with self._lock:
            now = self.now()
            self._held_from = now + seconds
            self._release_and_set_alarm(now)

    def post(self, sender: str, to: str, message: Message, at: float | None = None) -> None:
        with self._lock:
            if not self._sealed:
                super().post(sender, to, message, at)
        if at is not None:
            self._bell.put(None)

    def start(self) -> None:
        self.clock.tick()
        newborn, self._unstarted = self._unstarted, []
        try:
            self._clock_thread.start()
        except RuntimeError:
            self._refused("clock")
        self._start_threads(newborn)

    def advance(self, until: float, done: Callable[[], bool] | None = None) -> None:
        """Start, and wait up to a time, or until `done()` holds at a moment when only timers are pending."""
        self.deadline = until
        self.start()
        while not self.ended(done):
            time.sleep(POLL_SECONDS)

    def ended(self, done: Callable[[], bool] | None = None) -> bool:
        """Whether the run has failed, reached its deadline, or come to rest with `done()` true."""
        with self._lock:
            if self.interrupted or self.has_passed(self.deadline):
                return True
            # With nothing in flight no handler is running, so `done` may look at the actors.
            return done is not None and not self._in_flight and done()

    def inspect(self, most: int) -> tuple[list[ActorState], list[Delivery]]:
        """The oldest actors, and the latest deliveries."""
        with self._lock:
            actors = list(islice(self.actors.values(), most))
            recent = list(self.journal.recent)
        states = []
        for actor in actors:
            thread = threading.main_thread() if actor is self._guest else pykka_hooks.thread_of(actor)
            thread_id = thread.native_id if thread else None
            states.append(ActorState(actor.name, thread_id, pykka_hooks.mailbox_depth(actor)))
        return states, recent

    def finish(self) -> Outcome:
        """Let the messages on their way arrive, release no more timers, end every thread, sum up."""
        with self._lock:
            seconds = min(self.now(), self.deadline)
            self.deadline = -math.inf
            if self._guest is not None and self._guest.name in self.actors:
                self._dismiss(self._guest, self.now())
        give_up = time.monotonic() + GRACE_SECONDS
        while not self._at_rest() and time.monotonic() < give_up:
            time.sleep(SHORTEST_NAP)
        with self._lock:
            self._halted = True
            settled = not self._in_flight
            actors = list(self.actors.values())
        self._end_threads(actors)
        with self._lock:
            self._sealed = True
            if left := self.threads_left:
                self.fail(f"{len(left):,} threads did not end, stuck in a handler: {', '.join(left[:5])}")
            if not settled:
                self.fail(f"stuck: messages were still going round {GRACE_SECONDS:g} s after the end")
            return self._conclude([*self._expired, *self._tickets, *self._backlog], seconds, settled=settled)

    def _at_rest(self) -> bool:
        with self._lock:
            return self.failure is not None or not self._in_flight

    def _end_threads(self, actors: list[AnyActor]) -> None:
        self._bell.put(None)
        if self._clock_thread.is_alive():
            self._clock_thread.join()
        grace = GRACE_SECONDS
        # In batches, to keep the GIL calm, and oldest first, so that a parent ends before its children.
        batches = [actors[first : first + STOP_BATCH] for first in range(0, len(actors), STOP_BATCH)]
        for batch in batches:
            for actor in batch:
                pykka_hooks.wake(actor)
            grace = self._join(batch, grace)
        self._join(list(self._leaving), grace)

    def _join(self, actors: list[AnyActor], grace: float) -> float:
        """Wait for the actors' threads, and return how much patience is left for stuck ones."""
        for actor in actors:
            thread = pykka_hooks.thread_of(actor)
            if thread is not None:
                thread.join(max(grace, TICK_SECONDS))
                if thread.is_alive():
                    grace = 0.0
                    pykka_hooks.end_loop(actor)
                    self.threads_left.append(actor.name)
        return grace

    def _admit(self, name: str, actor: AnyActor, parent: str | None) -> None:
        super()._admit(name, actor, parent)
        pykka_hooks.open_mailbox(actor, self._deliver, framed=actor is self._guest)
        if actor is not self._guest and not self._halted:
            self._unstarted.append(actor)

    def _dismiss(self, actor: AnyActor, now: float) -> None:
        super()._dismiss(actor, now)
        for delivery in pykka_hooks.take_mail(actor):
            if type(delivery) is Delivery:
                self._tickets.pop(delivery, None)
                self._expired.pop(delivery, None)
                self._drop(delivery, now)
        pykka_hooks.end_loop(actor)
        while self._leaving and pykka_hooks.has_ended(self._leaving[0]):
            self._leaving.popleft()
        if actor is not self._guest:
            self._leaving.append(actor)

    def _start_threads(self, actors: list[AnyActor]) -> None:
        for actor in actors:
            try:
                pykka_hooks.start_thread(actor, actor.name)
            except (RuntimeError, MemoryError):
                self._refused(actor.name)

    def _refused(self, name: str) -> None:
        self.fail(
            f"the system refused a thread for {name}, with {threading.active_count():,} threads running. "
            "Ask for fewer, or raise the limit on threads or memory"
        )

    def _enqueue(self, delivery: Delivery, now: float) -> None:
        delivery.queued = now
        if self._backlog or len(self._tickets) >= MOST_IN_FLIGHT:
            self._backlog.append(delivery)
        else:
            self._hand_over(delivery, now)

    def _hand_over(self, delivery: Delivery, now: float) -> None:
        actor = self.actors.get(delivery.to)
        if actor is None:
            self._drop(delivery, now)
        else:
            self._tickets[delivery] = True
            if not self._halted:
                mailbox: Any = actor.actor_inbox
                mailbox.put(Envelope(delivery))
                if mailbox.qsize() > self.peak_mailbox:
                    self.peak_mailbox = mailbox.qsize()

    def _deliver(self, actor: AnyActor, delivery: object) -> None:
        """Runs on the actor's own thread, for each message that pykka takes from its mailbox."""
        if self._halted:
            pykka_hooks.end_loop(actor)
            return
        if type(delivery) is not Delivery:
            self.fail(f"{actor.name} was reached through pykka, around the scheduler: {delivery!r}")
            raise TypeError(self.failure)
        delivery.t = now = self.clock.now()
        error = handle(actor, delivery)
        with self._lock:
            if self._sealed:
                return
            if self.times_handlers:
                now = self.clock.now()
                delivery.dur = now - delivery.t
            if not self._tickets.pop(delivery, False):
                del self._expired[delivery]
            if error is None:
                self._commit(actor, delivery, now)
            else:
                self._crash(actor, delivery, error, now)
            # Threads are woken in one go, when this one is about to sleep: woken sooner, they
            # would only find the GIL taken and have to be woken again.
            if len(self._tickets) < MOST_IN_FLIGHT and actor.actor_inbox.empty():
                self._release_and_set_alarm(now)
            if not self._unstarted:
                return
            newborn, self._unstarted = self._unstarted, []
        self._start_threads(newborn)  # slow, so outside the lock

    def _release_and_set_alarm(self, now: float) -> None:
        next_due = self._release_timers(now)
        if next_due < self._alarm - SHORTEST_NAP:
            self._alarm = next_due
            self._bell.put(None)

    def _release_timers(self, now: float) -> float:
        """Release what is due and has room, and return when the clock thread is next needed."""
        timers = self._timers
        if self._held_from <= now < self._held_from + LONGEST_HOLD:
            return self._held_from + LONGEST_HOLD
        while self._backlog and len(self._tickets) < MOST_IN_FLIGHT:
            self._hand_over(self._backlog.popleft(), now)
        while timers and len(self._tickets) < MOST_IN_FLIGHT:
            due = timers[0][0]
            if due > self.deadline + INSTANT:
                break
            if due > now:
                return due
            delivery = heapq.heappop(timers)[2]
            delivery.queued = now
            self._hand_over(delivery, now)
        return math.inf  # the next commit makes room, or a ticket expires

    def _keep_time(self) -> None:
        next_flush = 0.0
        while not self._halted:
            self.clock.tick()
            with self._lock:
                now = self.now()
                if now >= next_flush:
                    next_flush = now + TICK_SECONDS
                    self._expire_tickets(now)
                    self._rescue_timers(now)
                    self.journal.flush()
                self._alarm = min(self._release_timers(now), next_flush)
                nap = max(self._alarm - now, SHORTEST_NAP)
            with suppress(queue.Empty):
                self._bell.get(timeout=nap)

    def _expire_tickets(self, now: float) -> None:
        for delivery in list(self._tickets):
            if delivery.queued < now - TICKET_SECONDS:
                self._expired[delivery] = self._tickets.pop(delivery)

    def _rescue_timers(self, now: float) -> None:
        """Actors that keep messaging each other never make room, so long overdue timers join the backlog."""
        for _ in range(MOST_IN_FLIGHT if self._backlog or len(self._tickets) >= MOST_IN_FLIGHT else 0):
            if self._timers and self._timers[0][0] <= min(now - TICKET_SECONDS, self.deadline + INSTANT):
                self._enqueue(heapq.heappop(self._timers)[2], now)
