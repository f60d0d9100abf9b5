"""Runs each actor in pykka's own loop, on a thread that begins and ends with it.

A message is sent with `ActorRef.tell` and waits in its receiver's inbox, until pykka's loop passes it
to `_deliver`. The handler runs with no lock. Only the commit takes one, and the order in which threads
take it is the order of the trace. The laws and the trace read the journal afterward, outside that lock.

`timekeeper.py` releases the timers, as `throttle.py` leaves room for them. `guest.py` runs the view on
the main thread, `overseer.py` finds foreign actors that hang, and `shutdown.py` waits for the last
mail and the last thread.
"""

import math
import threading
import time
from collections.abc import Sequence
from itertools import islice

from ....core.outcome import Outcome
from ....core.record import RUNTIME
from ... import pykka_hooks, watchdog
from ...actor import AnyActor, handle
from ...foreign import Faulted, Foreign
from ...journal import Reader
from ...messages import Delivery, Message
from ...program import Program
from ..live import POLL_SECONDS, ActorState, Done, RealTime
from . import shutdown
from .overseer import Overseer
from .timekeeper import Timekeeper

#: The journal is read when this much is unread, which is while it is still in the cache.
BATCH = 128


class ThreadScheduler(RealTime):
    def __init__(self, program: Program, seed: int, readers: Sequence[Reader] = ()) -> None:
        super().__init__(program, seed, readers)
        self._lock = threading.RLock()
        self._timekeeper = Timekeeper(self, self._lock, self._timers, self._fire, self._oversee)
        self._overseer = Overseer()
        self._throttle, self._guest = self._timekeeper.throttle, self._timekeeper.guest
        self._threads = shutdown.ThreadGroup()
        self._on_message = self._deliver  # one object for all actors, which so stays in the cache
        self._unstarted: list[AnyActor] = []
        #: Once the run has halted no handler begins, and mail is set aside, to be recorded as dropped.
        self._halted = False
        self._set_aside: list[Delivery] = []
        for name, actor in self.cast.items():
            self.add(name, actor)

    def now(self) -> float:
        return self.clock.now()

    @property
    def drained(self) -> bool:
        with self._lock:
            return not self._throttle.busy and self._timers.next_due() == math.inf

    def host(self, name: str, actor: AnyActor) -> None:
        with self._lock:
            self._guest.actor = actor
            self.add(name, actor)
            pykka_hooks.register(actor, threading.current_thread())

    def pump(self) -> None:
        self._guest.pump()

    def reserve_cpu_after(self, seconds: float) -> None:
        with self._lock:
            now = self.now()
            self._guest.next_frame = now + seconds
            self._timekeeper.release(now)

    def post(self, sender: str, to: str, message: Message, at: float | None = None) -> None:
        with self._lock:
            if not self._halted:
                super().post(sender, to, message, at)
        if at is not None:
            self._timekeeper.wake()

    def has_passed(self, moment: float) -> bool:
        with self._lock:
            return super().has_passed(moment)

    def start(self) -> None:
        self.clock.tick()
        newborn = self._unstarted
        self._unstarted = []
        try:
            self._threads.add(self._timekeeper.start())
        except RuntimeError:
            self._refused("clock")
        self._start_threads(newborn)

    def work(self) -> None:
        time.sleep(POLL_SECONDS)

    def ended(self, done: Done = None) -> bool:
        with self._lock:
            if self.interrupted or self.has_passed(self.deadline):
                return True
            # With no mail anywhere no handler is running, so `done` may look at the actors.
            return done is not None and not self._throttle.busy and done()

    def inspect(self, most: int) -> tuple[list[ActorState], list[Delivery]]:
        states = []
        with self._lock:
            for name, actor in islice(self.actors.items(), most):
                thread = pykka_hooks.thread_of(actor)
                states.append(ActorState(name, thread.native_id if thread else None, actor._context.backlog))
        return states, list(self.journal.recent)

    def _admit(self, name: str, actor: AnyActor, parent: str | None) -> None:
        super()._admit(name, actor, parent)
        is_guest = actor is self._guest.actor
        pykka_hooks.open_inbox(actor, self._on_message, waits=not is_guest)
        actor._context.ref = actor.actor_ref
        if isinstance(actor, Foreign):
            self._overseer.actors[actor._context] = actor
        if not (is_guest or self._halted):
            self._unstarted.append(actor)

    def _start_threads(self, actors: list[AnyActor]) -> None:
        for actor in actors:
            try:
                self._threads.add(pykka_hooks.start_thread(actor, actor.name))
            except (RuntimeError, MemoryError):
                self._refused(actor.name)

    def _refused(self, name: str) -> None:
        self.fail(
            f"the system refused a thread for {name}, with {threading.active_count():,} threads running. "
            f"{self.program.thread_advice}, or raise the limit on threads or memory"
        )

    def _fire(self, timer: Delivery, now: float) -> None:
        if timer.to == timer.sender:
            del self._contexts[timer.to].timers[timer.serial]
        timer.queued = now
        self._enqueue(timer)

    def _enqueue(self, delivery: Delivery) -> None:
        context = self._contexts.get(delivery.to)
        if context is None:
            self._drop(delivery, delivery.queued)
        elif self._halted:
            self._set_aside.append(delivery)
        else:
            context.backlog = backlog = context.backlog + 1
            if backlog == 1:
                if context.actor is not self._guest.actor:
                    self._throttle.places[context] = delivery.queued
                self._throttle.busy += 1
            elif backlog > context.peak_mail:
                context.peak_mail = backlog
            context.ref.tell(delivery)

    def _deliver(self, actor: AnyActor, delivery: object) -> None:
        """pykka's loop calls this, on the actor's thread, with each message that it takes from the inbox."""
        if type(delivery) is not Delivery or self._halted:
            self._turn_away(actor, delivery)
            return
        context = actor._context
        try:
            context.in_hand = delivery
            delivery.t = now = self.clock.now()
            error = handle(context, delivery)
            with self._lock:
                if self._sealed or context.in_hand is None:  # it has been given up on
                    return
                if self.times_handlers:
                    now = self.clock.now()
                    delivery.dur = now - delivery.t
                if error is None:
                    self._commit(context, delivery, now)
                else:
                    self._crash(actor, delivery, error, now)
                context.in_hand = None
                if context.backlog > 1:
                    context.backlog -= 1
                elif self._throttle.rest(context):
                    # Timers go out together, as this thread is about to sleep. Woken any sooner,
                    # their actors would only find the GIL taken, and have to be woken again.
                    self._timekeeper.release(now)
                if newborn := self._unstarted or None:
                    self._unstarted = []
            if newborn:
                self._start_threads(newborn)  # slow, so outside the lock
            if (unread := len(self.journal.unread)) >= BATCH:
                self.journal.flush(wait=unread >= 32 * BATCH)
        except watchdog.Abandoned:
            pass
        except BaseException as failure:  # pykka would only log it, or stop every actor in the process
            self.fail_by(failure, context.name, f"the runtime failed on the thread of {context.name}")

    def _oversee(self, now: float) -> None:
        for context, overdue, gives_up in self._overseer.look():
            delivery, thread = context.in_hand, pykka_hooks.thread_of(context.actor)
            if delivery is None or thread is None or context.parent is None:
                continue
            if gives_up:
                context.in_hand = None
                delivery.dur = now - delivery.t
                self._overseer.abandon(thread)
                self._threads.discard(thread)
                self._crash(context.actor, delivery, overdue, now)
            else:
                super().post(RUNTIME, context.parent, Faulted(context.name, overdue.kind, str(overdue), gone=False))

    def _flush(self) -> None:
        """Not under the lock: `_deliver` does it afterward."""

    def _turn_away(self, actor: AnyActor, message: object) -> None:
        if type(message) is Delivery:
            self._set_aside.append(message)
        elif message is pykka_hooks.WAKE:
            with self._lock:
                self._set_aside += self._close(actor)
        else:
            self._bypassed(actor, message)
            pykka_hooks.refuse(actor, message)

    def _bypassed(self, actor: AnyActor, stray: object) -> None:
        self.fail(f"{actor.name} was reached through pykka, around the scheduler, with {pykka_hooks.describe(stray)}")

    def _dismiss(self, actor: AnyActor, now: float) -> None:
        super()._dismiss(actor, now)
        self._throttle.rest(actor._context)
        self._overseer.actors.pop(actor._context, None)
        for delivery in self._close(actor):
            self._drop(delivery, now)

    def _close(self, actor: AnyActor) -> list[Delivery]:
        """End an actor's loop, and so its thread. Returns the mail that it has not handled."""
        left = pykka_hooks.close_inbox(actor)
        for stray in (message for message in left if type(message) is not Delivery):
            self._bypassed(actor, stray)
        return [message for message in left if type(message) is Delivery]

    def finish(self) -> Outcome:
        with self._lock:
            seconds = min(self.now(), self.deadline)
            self.deadline = -math.inf
            self._overseer.run_has_ended = True
            if (guest := self._guest.actor) is not None and guest.name in self.actors:
                self._dismiss(guest, self.now())
        cut_short = self.interrupted
        shutdown.let_mail_land(self._mail_on_its_way, cut_short=cut_short)
        with self._lock:
            self._halted = True
            settled = not self._throttle.busy
            actors = list(self.actors.values())
        self._timekeeper.stop()
        if self.program.validated:  # users' laws may be slow, or stuck, and hold up some thread
            watchdog.watch(self.journal.flush, [self])
        overran = not (settled or cut_short or self.failure)
        stuck = self._threads.end(actors, overran=overran)
        self.threads_left = [thread.name for thread in stuck]
        with self._lock:
            self._overseer.close()
            unhandled = self._unhandled()
            if stuck:
                self.fail(shutdown.failure_of(stuck))
                self._sealed = True
                self.journal.abandon_laws()
            for thread in stuck:
                watchdog.abandon(thread)
        if overran:
            self.fail_as_stuck(f"messages were still going round {watchdog.GRACE_SECONDS:g} s after the end")
        watchdog.watch(lambda: self._conclude(unhandled, seconds, settled=settled), [self])
        assert self.outcome is not None
        return self.outcome

    def _mail_on_its_way(self) -> int | None:
        """How much has been sent and not recorded, or None if there is no reason to wait for it."""
        with self._lock:
            return self.sent - self.journal.count if self.failure is None and self._throttle.busy else None

    def _unhandled(self) -> list[Delivery]:
        with self._lock:
            for actor in self.actors.values():
                if actor.actor_ref.is_alive():  # its thread is stuck, or never started
                    self._set_aside += self._close(actor)
                    pykka_hooks.wake(actor)
            in_hand = [context.in_hand for context in self._contexts.values() if context.in_hand is not None]
            for delivery in in_hand:
                delivery.unfinished = True
            return sorted([*self._set_aside, *in_hand], key=lambda each: each.serial)
