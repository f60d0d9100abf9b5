"""The scheduler for real threads: one for each actor, and one for the clock.

Handlers run with no lock. Only the commit takes one, and the order in which threads take it is the
order of the trace. The laws and the trace read the journal afterward, outside that lock.

Mail goes straight to its actor, whose pykka inbox serves as a doorbell. Thousands of runnable threads
would spend their time fighting over the GIL, so only a few actors are woken at once. The rest wait in
line, and timers that are due wait behind them. An actor that stays awake for long gives up its place,
so one that blocks, or is flooded, cannot stall the others.

A thread that has just woken runs slowly, from a cold cache. So in a crowd, an actor with nothing more to
do hands its commit over and goes back to sleep, and the next thread to take the lock makes them all.
"""

import math
import queue
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from ...core.failure import Kind, RunFailure
from ...core.outcome import Outcome
from ...core.watchdog import is_debugging
from .. import pykka_hooks, watchdog
from ..actor import AnyActor, Context, handle
from ..journal import Reader
from ..messages import INSTANT, Delivery, Message
from ..program import Program
from .crew import Crew
from .live import POLL_SECONDS, ActorState, Done, RealTime

#: Once the most have been awake, more are woken only when few are left, which takes less time than one by one.
MOST_AWAKE, FEW_AWAKE = 32, 2
#: Nor are they woken while one of those few has more mail than this. Or the senders would run on until
#: thousands of messages waited for one receiver, and each would be out of the cache by its turn.
BACKLOG = 8
#: The journal is read when this much is unread, which is while it is still in the cache.
BATCH = 128
#: An actor that has been awake for this long no longer counts among them.
PLACE_SECONDS = 0.1
#: The clock thread wakes at least this often, and then passes the journal on to its readers.
TICK_SECONDS = 0.05
#: Timers that fall within this of each other share one wake-up.
SHORTEST_NAP = 0.001
#: A guest that stalls holds the actors up for no longer than this.
LONGEST_HOLD = 0.02


class ThreadScheduler(RealTime):
    def __init__(self, program: Program, seed: int, readers: Sequence[Reader] = ()) -> None:
        super().__init__(program, seed, readers)
        self._lock = threading.RLock()
        #: How many actors have mail; which of them are awake, and since when; and which wait to be woken.
        self._busy = 0
        self._awake: dict[Context, float] = {}
        self._crowded = False
        self._line: deque[Context] = deque()
        #: Those whose handler has returned, and whose commit is left to another thread.
        self._handed: deque[Context] = deque()
        self._unstarted: list[AnyActor] = []
        self._crew = Crew(self._serve, recycles=program.recycles_threads)
        self._guest: AnyActor | None = None
        self._bell: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._alarm = 0.0
        self._held_from = math.inf
        self._halted = False
        self._clock_thread = threading.Thread(target=self._keep_time, name="clock", daemon=True)
        for name, actor in self.cast.items():
            self.add(name, actor)

    def now(self) -> float:
        return self.clock.now()

    @property
    def drained(self) -> bool:
        with self._lock:
            return not self._busy and self._timers.next_due() == math.inf

    def host(self, name: str, actor: AnyActor) -> None:
        with self._lock:
            self._guest = actor
            self.add(name, actor)
            pykka_hooks.register(actor, threading.current_thread())

    def pump(self) -> None:
        assert self._guest is not None
        self._serve(self._guest, wait=False)

    def reserve_cpu_after(self, seconds: float) -> None:
        """Wake no actor for a timer, or from the line, from this many seconds on, until the next call.

        Python hands the GIL to a waiting thread only if no other has had it for 5 ms, so a stream of
        short handlers can keep the main thread out for frames on end.
        """
        with self._lock:
            now = self.now()
            self._held_from = now + seconds
            self._release(now)

    def post(self, sender: str, to: str, message: Message, at: float | None = None) -> None:
        with self._lock:
            if not self._halted:
                super().post(sender, to, message, at)
        if at is not None:
            self._bell.put(None)

    def has_passed(self, moment: float) -> bool:
        with self._lock:
            return super().has_passed(moment)

    def start(self) -> None:
        self.clock.tick()
        newborn = self._take_unstarted()
        try:
            self._clock_thread.start()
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
            return done is not None and not self._busy and done()

    def inspect(self, most: int) -> tuple[list[ActorState], list[Delivery]]:
        states = []
        with self._lock:
            for name, actor in islice(self.actors.items(), most):
                thread = pykka_hooks.thread_of(actor)
                states.append(ActorState(name, thread.native_id if thread else None, len(actor._context.mail)))
        return states, list(self.journal.recent)

    def finish(self) -> Outcome:
        with self._lock:
            seconds = min(self.now(), self.deadline)
            self.deadline = -math.inf
            if self._guest is not None and self._guest.name in self.actors:
                self._dismiss(self._guest, self.now())
        cut_short = self.interrupted
        self._let_mail_land(watchdog.LAST_CHANCE_SECONDS if cut_short else watchdog.GRACE_SECONDS, linger=not cut_short)
        with self._lock:
            self._halted = True
            settled = not self._busy
            actors = list(self.actors.values())
        if self.program.validated:  # users' laws may be slow, or stuck, and hold up some thread
            watchdog.watch(self.journal.flush, [self])
        overran = not (settled or cut_short or self.failure)  # and then a handler gets no second wait
        stuck = self._end_threads(actors, 10 * TICK_SECONDS if overran else watchdog.GRACE_SECONDS)
        with self._lock:
            self._commit_handed()
            if stuck:
                found = [(thread, watchdog.stuck_at(thread)) for thread in stuck[:3]]
                places = "; ".join(each.reason if each else thread.name for thread, each in found)
                culprit = next((each.actor for _, each in found if each), None)
                left = f"{len(stuck):,} {'thread' if len(stuck) == 1 else 'threads'} did not end"
                self.fail(RunFailure(Kind.STUCK, f"{places} ({left})", actor=culprit))
                self._sealed = True
                self.journal.abandon_laws()
            for thread in stuck:
                watchdog.abandon(thread)
        if overran:
            self.fail_as_stuck(f"messages were still going round {watchdog.GRACE_SECONDS:g} s after the end")
        watchdog.watch(lambda: self._conclude(self._unhandled(), seconds, settled=settled), [self])
        assert self.outcome is not None
        return self.outcome

    def _unhandled(self) -> list[Delivery]:
        with self._lock:
            mail = [each for actor in self.actors.values() for each in actor._context.mail]
        return sorted(mail, key=lambda each: each.serial)

    def _let_mail_land(self, seconds: float, *, linger: bool) -> None:
        """Wait this long for rest. To `linger` is to wait on for as long as the mail keeps getting less."""
        give_up, least = time.monotonic() + seconds, math.inf
        last_fifth = give_up - seconds / 5  # until then the mail may still grow, as the last handlers send theirs
        while True:
            with self._lock:
                if self.failure is not None or not self._busy:
                    return
                now, waiting = time.monotonic(), self.sent - self.journal.count
            if linger and now >= last_fifth and waiting < least:
                give_up, least = max(give_up, now + seconds / 5), waiting
            if now > give_up:
                if not is_debugging():
                    return
                give_up += seconds
            time.sleep(SHORTEST_NAP)

    def _end_threads(self, actors: list[AnyActor], grace: float) -> list[threading.Thread]:
        """Returns the threads that did not end."""
        stuck = self._crew.end(actors, grace)
        self.threads_left = [thread.name for thread in stuck]
        for actor in actors:
            self._close(actor)
        self._bell.put(None)
        if self._clock_thread.is_alive():
            self._clock_thread.join(watchdog.GRACE_SECONDS)  # it may be in the laws
        return [*stuck, self._clock_thread] if self._clock_thread.is_alive() else stuck

    def _admit(self, name: str, actor: AnyActor, parent: str | None) -> None:
        super()._admit(name, actor, parent)
        pykka_hooks.open_inbox(actor)
        actor._context.mail, actor._context.doorbell = deque(), actor.actor_inbox
        if actor is not self._guest and not self._halted:
            self._unstarted.append(actor)

    def _dismiss(self, actor: AnyActor, now: float) -> None:
        super()._dismiss(actor, now)
        context = actor._context
        context.stopping = True
        if context.mail:
            self._busy -= 1
            self._awake.pop(context, None)
        for delivery in context.mail:
            if not delivery.n:
                self._drop(delivery, now)
        context.mail.clear()
        self._close(actor)

    def _close(self, actor: AnyActor) -> None:
        for stray in pykka_hooks.close_inbox(actor):
            self._bypassed(actor, stray)

    def _bypassed(self, actor: AnyActor, stray: str) -> None:
        self.fail(f"{actor.name} was reached through pykka, around the scheduler, with {stray}")

    def _take_unstarted(self) -> list[AnyActor]:
        newborn, self._unstarted = self._unstarted, []
        return newborn

    def _start_threads(self, actors: list[AnyActor]) -> None:
        for actor in actors:
            try:
                self._crew.start(actor)
            except (RuntimeError, MemoryError):
                self._refused(actor.name)

    def _refused(self, name: str) -> None:
        self.fail(
            f"the system refused a thread for {name}, with {threading.active_count():,} threads running. "
            f"{self.program.thread_advice}, or raise the limit on threads or memory"
        )

    def _enqueue(self, delivery: Delivery) -> None:
        context = self._contexts.get(delivery.to)
        if context is None:
            self._drop(delivery, delivery.queued)
            return
        mail = context.mail
        mail.append(delivery)
        if len(mail) > 1:  # it is awake, or in line
            if len(mail) > context.peak_mail:
                context.peak_mail = len(mail)
            return
        self._busy += 1
        if context.actor is self._guest:
            context.doorbell.put(None)
        elif self._line or len(self._awake) >= MOST_AWAKE:
            self._line.append(context)
        else:
            self._awake[context] = delivery.queued
            context.doorbell.put(None)

    def _serve(self, actor: AnyActor, wait: bool = True) -> None:
        """An actor's loop: sleep until the doorbell rings, and handle all the mail."""
        context, inbox, lock, unread = actor._context, actor.actor_inbox, self._lock, self.journal.unread
        mail, clock, awake, handed = context.mail, self.clock.now, self._awake, self._handed
        try:
            while not (context.stopping or self._halted) and (wait or not inbox.empty()):
                if (envelope := inbox.get()) is not None:
                    self._bypassed(actor, pykka_hooks.turn_away(actor, envelope))
                    continue
                more = True
                while more and not self._halted:
                    delivery = mail[0]
                    delivery.t = now = clock()
                    error = handle(context, delivery)
                    done = error is None and len(mail) == 1 and not (context.stopping or context.children)
                    if done and wait and self._crowded and len(awake) - len(handed) > FEW_AWAKE + 1:
                        if self.times_handlers:
                            delivery.dur = clock() - now
                        handed.append(context)
                        break
                    with lock:
                        if self._sealed:
                            return
                        if handed:
                            self._commit_handed()
                        if self.times_handlers:
                            now = clock()
                            delivery.dur = now - delivery.t
                        if error is None:
                            self._commit(context, delivery, now)
                        else:
                            self._crash(actor, delivery, error, now)
                        more = len(mail) > 1
                        if mail:  # else it has been dismissed
                            mail.popleft()
                            if not more:
                                self._busy -= 1
                                awake.pop(context, None)
                        # Others are woken in one go, when this thread is about to sleep: woken
                        # sooner, they would only find the GIL taken and have to be woken again.
                        if not more and (not self._crowded or (len(awake) <= FEW_AWAKE and self._caught_up())):
                            self._release(now)
                        newborn = self._take_unstarted() if self._unstarted else None
                    if newborn:
                        self._start_threads(newborn)  # slow, so outside the lock
                    if len(unread) >= BATCH:
                        self.journal.flush(wait=len(unread) >= 32 * BATCH)
        except BaseException as failure:
            self.fail_by(failure, actor.name, f"the runtime failed on the thread of {actor.name}")

    def _commit_handed(self) -> None:
        count, now = 0 if self._sealed else len(self._handed), self.now()
        for _ in range(count):
            context = self._handed.popleft()
            mail = context.mail
            self._commit(context, mail[0], now)
            mail.popleft()
            if mail:  # it came meanwhile, and rang no bell
                context.doorbell.put(None)
            else:
                self._busy -= 1
                self._awake.pop(context, None)

    def _flush(self) -> None:
        """Not under the lock: `_serve` does it afterward."""

    def _caught_up(self) -> bool:
        return all(len(context.mail) <= BACKLOG for context in self._awake)

    def _release(self, now: float) -> None:
        """Wake those in line and release the timers that are due, while there is room, and set the next alarm."""
        awake, line = self._awake, self._line
        alarm = math.inf  # the next actor to fall asleep makes room
        if self._held_from <= now < self._held_from + LONGEST_HOLD:
            alarm = self._held_from + LONGEST_HOLD
        else:
            while line and len(awake) < MOST_AWAKE:
                context = line.popleft()
                awake[context] = now
                context.doorbell.put(None)
            horizon = min(now, self.deadline + INSTANT)
            while len(awake) < MOST_AWAKE:
                if not self._fire(horizon, now):
                    alarm = due if (due := self._timers.next_due()) > now else alarm
                    break
        self._crowded = len(awake) >= MOST_AWAKE
        if alarm < self._alarm - SHORTEST_NAP:
            self._alarm = alarm
            if threading.current_thread() is not self._clock_thread:
                self._bell.put(None)

    def _fire(self, horizon: float, now: float) -> bool:
        """Release the next timer, if it is due by the horizon."""
        timer = self._timers.pop(horizon)
        if timer is None:
            return False
        if timer.to == timer.sender:
            del self._contexts[timer.to].timers[timer.serial]
        timer.queued = now
        self._enqueue(timer)
        return True

    def _keep_time(self) -> None:
        next_tick = 0.0
        try:
            while not self._halted:
                self.clock.tick()
                with self._lock:
                    self._commit_handed()
                    now = self.now()
                    if ticked := now >= next_tick:
                        next_tick = now + TICK_SECONDS
                        self._take_back_places(now)
                    self._alarm = next_tick
                    self._release(now)
                    alarm = self._alarm
                if ticked:
                    self.journal.flush(wait=False)
                with suppress(queue.Empty):
                    self._bell.get(timeout=max(alarm - self.now(), SHORTEST_NAP))
        except BaseException as failure:
            self.fail_by(failure, "the clock", "the runtime failed on the clock's thread")

    def _take_back_places(self, now: float) -> None:
        for context in [context for context, since in self._awake.items() if since < now - PLACE_SECONDS]:
            del self._awake[context]
        # Actors that keep waking each other never let the line end, so long overdue timers join it.
        for _ in range(MOST_AWAKE if self._line else 0):
            self._fire(min(now - PLACE_SECONDS, self.deadline + INSTANT), now)
