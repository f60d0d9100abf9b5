"""What every scheduler does alike: commit a handler's effects, drop mail, report crashes, sum up.

A subclass decides only when, and on which thread, each delivery is handled.
"""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from heapq import heappush
from typing import Any

from .actor import AnyActor, Cast, Context, has_on_start
from .journal import Journal, Reader
from .messages import INSTANT, RUNTIME, Crashed, Delivery, Message, Start, plain
from .outcome import Outcome
from .program import Cue, Program


@dataclass(frozen=True)
class Crash:
    actor: str
    traceback: str
    fatal: bool
    last_deliveries: Sequence[Delivery]


class Scheduler(ABC):
    def __init__(self, program: Program, seed: int, readers: Sequence[Reader] = ()) -> None:
        self.program = program
        self.seed = seed
        self.cast: Cast = program.cast()
        self.journal = Journal(program.laws(), [program.validate, *readers], self._judging_failed)
        self.actors: dict[str, AnyActor] = {}
        #: Called with each crash as it happens, on the thread that crashed.
        self.on_crash: Callable[[Crash], None] = lambda crash: None
        #: What cut the run short, if anything has.
        self.failure: str | None = None
        self.interrupted = False
        #: Whether to read the clock after each handler too. Only a trace has a use for that.
        self.times_handlers = False
        self.sent = self.handled = self.dropped = self.crashes = 0
        self._timers: list[tuple[float, int, Delivery]] = []

    @abstractmethod
    def now(self) -> float:
        """Seconds on the run's clock."""

    @abstractmethod
    def _enqueue(self, delivery: Delivery, now: float) -> None:
        """Put a delivery in its receiver's mailbox."""

    def add(self, name: str, actor: AnyActor) -> None:
        """Add an actor before the run begins."""
        self._admit(name, actor, None)
        if has_on_start(actor):
            self.post(RUNTIME, name, Start())

    def post(self, sender: str, to: str, message: Message, at: float | None = None) -> None:
        """Send from outside, now or at a time. Timers for the same time keep their order."""
        self._route([Delivery(sender, to, message, at)], None, self.now())

    def play(self, cues: Iterable[Cue]) -> None:
        """Post a script. Cues for time 0 are in their mailboxes before any actor runs."""
        for cue in cues:
            self.post(cue.sender, cue.to, cue.message, cue.at or None)

    def has_passed(self, moment: float) -> bool:
        """Whether the clock has reached a time, and every timer up to then has been released."""
        timers = self._timers
        return self.now() >= moment - INSTANT and not (timers and timers[0][0] <= moment + INSTANT)

    def interrupt(self) -> None:
        """End the run early but in good order. Safe in a signal handler."""
        self.interrupted = True

    def fail(self, reason: str) -> None:
        """End the run. The first reason stands."""
        self.failure = self.failure or reason
        self.interrupted = True

    def _admit(self, name: str, actor: AnyActor, parent: str | None) -> None:
        actor._context = Context(name, self.seed, parent, name in self.program.outside)
        actor.now, actor.sender = 0.0, RUNTIME
        self.actors[name] = actor

    def _dismiss(self, actor: AnyActor, now: float) -> None:
        del self.actors[actor.name]

    def _route(self, letters: Iterable[Delivery], cause: int | None, now: float) -> None:
        for letter in letters:
            self.sent += 1
            letter.cause = cause
            if letter.due is None:
                self._enqueue(letter, now)
            else:
                heappush(self._timers, (letter.due, self.sent, letter))

    def _drop(self, delivery: Delivery, now: float) -> None:
        delivery.t = now
        delivery.dropped = True
        self.dropped += 1
        self.journal.record(delivery)

    def _commit(self, actor: AnyActor, delivery: Delivery, now: float) -> None:
        """Record first, then send: any prefix of the journal is then a whole history."""
        context = actor._context
        outbox = context.outbox
        if context.events:
            delivery.events, context.events = context.events, []
        delivery.sent = len(outbox)
        self.handled += 1
        self.journal.record(delivery)
        if context.children:
            self._admit_children(context)
        if context.stopping:
            self._dismiss(actor, now)
        self._route(outbox, None if context.outside else delivery.n, now)
        outbox.clear()

    def _admit_children(self, context: Context) -> None:
        for name, child in context.children:
            if name in self.actors or name in self.program.outside:
                self.fail(f"{context.name} spawned an actor named {name!r}, and that name is taken")
            else:
                self._admit(name, child, context.name)
        context.children = []

    def _crash(self, actor: AnyActor, delivery: Delivery, error: BaseException, now: float) -> None:
        context = actor._context
        context.discard()
        context.stopping = True
        delivery.crashed = delivery.crashed or f"{type(error).__name__}: {error}"
        self.crashes += 1
        self._commit(actor, delivery, now)
        if not actor.expendable:
            self.fail(f"{context.name} crashed: {delivery.crashed}")
        elif context.parent is not None:
            self._tell_of_crash(context.parent, context.name, now)
        report = "".join(traceback.format_exception(error))
        error.__traceback__ = None  # its frames refer back to it, and would keep the actor alive
        self.on_crash(Crash(context.name, report, not actor.expendable, self.journal.latest(delivery.n)))

    def _tell_of_crash(self, parent: str, child: str, now: float) -> None:
        self._route([Delivery(RUNTIME, parent, Crashed(child))], None, now)

    def _judging_failed(self, error: Exception) -> None:
        if self.failure is None:
            self.fail(f"the run could not be recorded or judged: {type(error).__name__}: {error}")
            self.on_crash(Crash("the laws", "".join(traceback.format_exception(error)), True, []))

    def _conclude(self, leftovers: Iterable[Delivery], seconds: float, *, settled: bool) -> Outcome:
        """Drop what was never handled, judge the final state and sum up. No handler may be running."""
        journal = self.journal
        last = journal.count
        now = self.now()
        for delivery in leftovers:
            self._drop(delivery, now)
        for _, _, timer in sorted(self._timers):
            timer.queued = now
            self._drop(timer, now)
        self._timers.clear()
        journal.flush()
        summary: dict[str, Any] = {"game": self.program.name, "seed": self.seed, "seconds": round(seconds, 6)}
        try:
            summary |= plain(self.program.summary(self.cast, self.actors))
            if settled and self.failure is None:
                journal.laws.delivery = journal.laws.delivery or last
                journal.laws.finish(summary)
        except Exception as error:  # a board that crashed may be in no state to be summed up
            self._judging_failed(error)
        if journal.laws.violations and not journal.before_violation:
            journal.before_violation = journal.latest(last)
        return Outcome(
            summary
            | {
                "violations": plain(journal.laws.violations),
                "digest": str(journal.digest),
                "messages": {"sent": self.sent, "handled": self.handled, "dropped": self.dropped},
                "settled": settled and self.failure is None,
                "failure": self.failure,
            }
        )
