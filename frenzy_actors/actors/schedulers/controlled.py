"""The stepper with a chooser: it offers each message that could be delivered next, and delivers the chosen one.

The clock jumps to a timer's time when the timer is chosen, which makes all that still waits late.
Lateness does not use up a run's seconds: the run covers each timer that would have been due in them
had nothing been late. Otherwise a ticking actor could run out the clock on the others' work.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from msgspec.structs import replace

from ...core.choice import Bounds, Chooser, Fault
from ...core.inspection import Observer
from ...core.record import RUNTIME
from .. import watchdog
from ..actor import AnyActor, handle
from ..foreign import Faulted
from ..journal import Reader
from ..messages import END_OF_TIME, INSTANT, Crashed, Delivery, Start
from ..program import Program
from .base import ImposedCrash
from .pending_mail import DeliveryStep, PendingMail
from .virtual import MOST_IN_AN_INSTANT, VirtualScheduler

#: What steps touch, besides each actor by its name: the laws' one order of events, and the clock.
LAWS, CLOCK = ("laws",), ("clock",)
#: Whatever the actors share, though they should not.
SHARED = ("shared",)


class ControlledScheduler(VirtualScheduler):
    supervises = False

    def __init__(
        self, program: Program, seed: int, seconds: float, bounds: Bounds, readers: Sequence[Reader] = ()
    ) -> None:
        self.bounds = bounds
        self.offers = PendingMail(bounds, self._faults, lambda name: name in self.actors)
        self.taken: list[DeliveryStep] = []
        #: Whether steps say that they touch the clock. They need to only if some handler reads `now`.
        self.shares_clock = False
        #: Whether every step races with every other, since the actors are known to share an object.
        self.shares_objects = False
        self.read_clock = self.fired_timer = False
        self._seconds = seconds
        self._steering = True
        self._epoch = 0.0
        self._faults_left = {"lost": bounds.lose, "doubled": bounds.duplicate}
        self._counts: Counter[str] = Counter()
        self._current: DeliveryStep | None = None
        self._reads: set[Hashable] = set()
        self._writes: set[Hashable] = set()
        super().__init__(program, seed, readers)
        self.max_steps = bounds.max_steps or self.max_steps
        if self.journal.laws.violations:
            self.interrupt()

    def steps(self) -> Sequence[DeliveryStep]:
        """What could happen next. Nothing, once the run has failed."""
        return () if self.interrupted else self.offers.steps(self._now)

    def steer(self, chooser: Chooser, observers: Sequence[Observer] = ()) -> bool:
        """Take steps until a law breaks or there are none. Returns False if the chooser left off sooner."""
        most = self._most_in_an_instant
        give_up_at = self.sent + most
        overdue = 0
        while steps := self.steps():
            before = self._now
            step = chooser.choose(steps, before)
            if step is None or (observers and any(each.done for each in observers)):
                return False
            assert isinstance(step, DeliveryStep)
            for observer in observers:
                observer.before_step(self, step)
            self.take(step)
            if step.delivery.due is not None:  # after a jump of the clock, many may be overdue in a row
                overdue = 0 if step.due > before else overdue + 1
                give_up_at = self.sent + most if step.nominal < before - INSTANT or not overdue else give_up_at
            if self.sent > give_up_at or overdue > most:
                self.fail_as_stuck(f"{MOST_IN_AN_INSTANT:,} messages went round and no timer came due")
        return True

    def take(self, step: DeliveryStep) -> None:
        delivery = step.delivery
        fault = step.fault
        self._reads = set()
        self._writes = {delivery.to, SHARED} if self.shares_objects else {delivery.to}
        step.reads = self._reads
        step.writes = self._writes
        self._current = step
        self.taken.append(step)
        now = self._reach(step)
        self.offers.take(step, self._copy(step) if fault == "doubled" else None)
        if fault in ("lost", "doubled"):
            self._faults_left[fault] -= 1
            delivery.fault = fault  # only now, so that the copy does not bear it
        actor = self.actors.get(delivery.to)
        if actor is None or fault == "lost":
            self._drop(delivery, now)
        else:
            delivery.t = now
            context = actor._context
            delivery.injected = fault == "crashed"
            error = ImposedCrash("the search called for a crash") if fault == "crashed" else handle(context, delivery)
            if error is None:
                self._commit(context, delivery, now)
            else:
                self._crash(actor, delivery, error, now)
            if context.reads_clock:
                context.reads_clock = False
                self.read_clock = True
                self._touch_clock(self._reads)
        self._current = None
        if delivery.events or self.journal.actors is not None:  # laws that see the actors can tell any two orders apart
            self._writes.add(LAWS)
            self.journal.flush()  # so that the run stops at the very delivery that breaks a law
            if self.journal.laws.violations:
                self.interrupt()

    @property
    def has_later_timers(self) -> bool:
        """Whether a timer was set for after the run's end."""
        return self._timers.next_due() < math.inf

    def coast(self, seconds: float) -> None:
        """Once there are no more steps, go on calmly for this long."""
        self._steering = False
        self._run_to(self._now + seconds, None)

    def _settled(self) -> bool:
        return super()._settled() and not self.offers.ready and not self.interrupted

    @property
    def patience(self) -> float:
        return watchdog.patience_in_a_search(self.program, self._seconds)

    def _unhandled(self) -> Iterable[Delivery]:
        return [*super()._unhandled(), *(step.delivery for step in self.offers.waiting())]

    def _reach(self, step: DeliveryStep) -> float:
        """Move the clock for a step, and return the time that its handler sees."""
        now = min(max(self._now if step.at is None else step.at, step.due), END_OF_TIME)
        self._now = max(self._now, now)
        if self.bounds.max_delay == 0:
            step.epoch = self._epoch = now if now > self._epoch + INSTANT else self._epoch
        if step.delivery.due is not None:
            step.delivery.queued = min(step.due, now)
            if step.delay:
                self.fired_timer = True
                self._touch_clock(self._writes)
        return now

    def _touch_clock(self, touched: set[Hashable]) -> None:
        if self.shares_clock and self.bounds.max_delay:
            touched.add(CLOCK)

    def _faults(self, delivery: Delivery) -> Sequence[Fault]:
        actor = self.actors.get(delivery.to)
        if actor is None:
            return ()
        faults: list[Fault] = []
        if delivery.cause is not None and delivery.sender != delivery.to and type(delivery.body) is not Start:
            faults += [fault for fault in ("lost", "doubled") if self._faults_left[fault]]
        if self.bounds.impose_crashes and actor.expendable:
            faults.append("crashed")
        return faults

    def _copy(self, step: DeliveryStep) -> DeliveryStep:
        self.sent += 1
        copy = DeliveryStep(f"{step.name}+", replace(step.delivery), step.nominal, step.delay)
        copy.lane = step.lane
        copy.after = (step,)
        return copy

    def _admit(self, name: str, actor: AnyActor, parent: str | None) -> None:
        super()._admit(name, actor, parent)
        self._writes.update((name, ("name", name)))

    def _dismiss(self, actor: AnyActor, now: float) -> None:
        super()._dismiss(actor, now)
        self._writes.add(("name", actor.name))
        for step in self.offers.end(actor.name):
            self._drop(step.delivery, now)

    def _tell_of_crash(self, parent: str, notice: Crashed | Faulted, now: float) -> None:
        """As on threads, the notice comes behind the child's last messages."""
        self._route([Delivery(RUNTIME, parent, notice)], None, now, notice.actor)

    def _route(self, pending: Iterable[Delivery], cause: int | None, now: float, sender: str | None = None) -> None:
        current = self._current
        sent_at = 0.0 if current is None else current.nominal
        timers = []
        for delivery in pending:
            delay = 0.0 if delivery.due is None else round(delivery.due - now, 9)
            if not self._steering or sent_at + delay > min(self._seconds + INSTANT, END_OF_TIME):
                super()._route([delivery], cause, now)
                continue
            delivery.serial = self.sent = self.sent + 1
            delivery.cause = cause
            delivery.queued = now
            lane = f"{sender or delivery.sender}>{delivery.to}:{type(delivery.body).__name__}"
            self._counts[lane] = count = self._counts[lane] + 1
            step = DeliveryStep(f"{lane}#{count}", delivery, sent_at + delay, delay)
            step.lane = lane
            step.after = () if current is None else (current,)
            self._reads.add(("name", delivery.to))  # for a timer too, which a spawn holds back until the start
            if delivery.due is not None:
                timers.append(step)
                self._touch_clock(self._reads)
                continue
            if delivery.to not in self.actors:
                self._drop(delivery, now)
                continue
            if self.bounds.order == "causal":
                self._writes.add(("mailbox", delivery.to))
            self.offers.add(step, sender or delivery.sender)
        for step in sorted(timers, key=lambda step: step.delay):
            self.offers.add(step, step.delivery.sender)
