"""What every scheduler does alike: commit a handler's effects, drop mail, report crashes, sum up.

A subclass decides only when, and on which thread, each delivery is handled. Mail is for whichever
actor has the name when it is sent, and a timer is for whichever has it when the timer fires.
"""

import math
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from ...core.failure import Kind, RunFailure
from ...core.libraries import pykka_internals
from ...core.outcome import Outcome
from ...core.record import RUNTIME
from ...core.stacks import sites_in
from ...core.text.describe import describe_error
from ...core.text.masking import Mask
from .. import watchdog
from ..actor import AnyActor, Cast, Context, has_on_start, is_ctrl_c
from ..foreign import Faulted, Foreign, Overdue, raised_at
from ..journal import BATCH, Journal, Reader
from ..laws import has_goals, judge_end, judge_goals, sees_actors
from ..messages import INSTANT, Crashed, Delivery, Message, Start, plain
from ..program import Cue, Program
from ..values import Validator
from .timers import Timers


@dataclass(frozen=True)
class Crash:
    actor: str
    traceback: str
    fatal: bool
    last_deliveries: Sequence[Delivery]


class ImposedCrash(Exception):
    """A crash that a search or a trace calls for."""


class Scheduler(ABC):
    #: Whether the run goes on when a foreign actor fails.
    supervises = True

    def __init__(self, program: Program, seed: int, readers: Sequence[Reader] = ()) -> None:
        pykka_internals.require()
        self.program = program
        self.seed = seed
        #: For the text of crashes and broken laws. Messages and events stay whole, since a replay needs them.
        self.mask = Mask()
        self.cast: Cast = program.cast()
        self.journal = Journal(program.laws(), readers, self._judging_failed)
        #: The living actors and their contexts, by name.
        self.actors: dict[str, AnyActor] = {}
        self._contexts: dict[str, Context] = {}
        self.validator = Validator(self.fail) if program.validated else None
        self.max_steps = program.max_steps or sys.maxsize
        #: Called with each crash as it happens, on the thread that crashed.
        self.on_crash: Callable[[Crash], None] = lambda crash: None
        #: What cut the run short, if anything has.
        self.failure: RunFailure | None = None
        self.interrupted = False
        #: Whether a handler or a law never returned.
        self.hung = False
        #: How the run ended, once it has.
        self.outcome: Outcome | None = None
        #: Measure each handler's duration. Set when tracing.
        self.times_handlers = False
        self.sent = self.dropped = self.crashes = 0
        #: The journal is passed on to its readers after this many deliveries.
        self.batch_size = BATCH
        self._next_look = 0
        self._timers = Timers()
        #: Whether the run is over for good, so that a handler which returns only now has no effect.
        self._sealed = False

    @abstractmethod
    def now(self) -> float:
        """Seconds on the run's clock."""

    @abstractmethod
    def _enqueue(self, delivery: Delivery) -> None:
        """Put a delivery in its receiver's mailbox."""

    @property
    def handled(self) -> int:
        return self.journal.count - self.dropped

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

    def actor_named(self, name: str) -> object:
        return self.actors.get(name)

    def aside(self) -> AbstractContextManager[object]:
        return nullcontext()

    def has_passed(self, moment: float) -> bool:
        """Whether the clock has reached a time, and every timer up to then has been released."""
        return self.now() >= moment - INSTANT and self._timers.next_due() > moment + INSTANT

    def interrupt(self) -> None:
        """End the run early but in good order. Safe in a signal handler."""
        self.interrupted = True

    def fail(self, failure: RunFailure | str) -> None:
        """End the run, for a failure or for a misuse in these words. The first stands."""
        self.failure = self.failure or (RunFailure(Kind.FAULT, failure) if isinstance(failure, str) else failure)
        self.interrupted = True

    def fail_as_stuck(self, reason: str) -> None:
        self.fail(RunFailure(Kind.STUCK, reason))

    def fail_by(self, error: BaseException, culprit: str, deed: str) -> None:
        """End the run for an exception that no handler raised."""
        if self.failure is None and not self._sealed:
            reason = f"{deed}: {describe_error(error, self.mask)}"
            self.fail(RunFailure(Kind.FAULT, reason, actor=culprit, exception=type(error).__name__))
            self._report(culprit, error, True, [])

    @property
    def patience(self) -> float:
        """How long one handler or law may take, in real seconds."""
        return self.program.seconds + watchdog.GRACE_SECONDS

    def give_up(self, failure: RunFailure, in_hand: list[Delivery]) -> None:
        """End the run without the thread that is stuck."""
        self.fail(failure)
        self.hung = self._sealed = True
        self.journal.abandon_laws()
        for delivery in in_hand:
            delivery.unfinished = True
        self._conclude([*in_hand, *self._unhandled()], self.now(), settled=False)

    def _show_actors_to_laws(self) -> None:
        """From now on, if they want to see them. Only where no handler runs while another commits."""
        if sees_actors(self.journal.laws):
            self.journal.actors = self.actors
            self.batch_size = 1
            self.journal.flush()

    def _is_cut_off(self) -> bool:
        """Whether a run that is meant to go on for ever had more to do, in which it might have met its goals."""
        return self.program.forever and self._timers.next_due() < math.inf

    def _not_judged(self) -> list[str]:
        """The laws' methods that this run cannot judge."""
        laws = self.journal.laws
        unseen = sees_actors(laws) and self.journal.actors is None
        methods = ["see_actors"] if unseen else []
        if has_goals(laws) and (unseen or self._is_cut_off()):
            methods.append("eventually")
        return methods

    def _unhandled(self) -> Iterable[Delivery]:
        """The mail that is on its way."""
        return ()

    def _admit(self, name: str, actor: AnyActor, parent: str | None) -> None:
        context = Context(name, self.seed, parent, self.sent, name in self.program.outside, self.validator)
        context.actor, actor._context, actor.sender = actor, context, RUNTIME
        self.actors[name], self._contexts[name] = actor, context

    def _dismiss(self, actor: AnyActor, now: float) -> None:
        context = actor._context
        del self.actors[context.name], self._contexts[context.name], context.actor
        for timer in context.timers.values():
            timer.queued = now
            self._drop(timer, now)
        context.timers.clear()

    def _route(self, deliveries: Iterable[Delivery], cause: int | None, now: float) -> None:
        for delivery in deliveries:
            delivery.serial = self.sent = self.sent + 1
            delivery.cause = cause
            if delivery.due is None:
                delivery.queued = now
                self._enqueue(delivery)
            else:
                self._timers.add(delivery.due, delivery)
                if delivery.to == delivery.sender:
                    self._contexts[delivery.to].timers[delivery.serial] = delivery

    def _drop(self, delivery: Delivery, now: float) -> None:
        if not delivery.unfinished:
            delivery.t = now
        delivery.dropped = True
        self.dropped += 1
        self.journal.record(delivery)

    def _commit(self, context: Context, delivery: Delivery, now: float) -> None:
        """Record first, then send: any prefix of the journal is then a whole history."""
        journal = self.journal
        if context.events is not None:
            delivery.events = context.events
            context.events = None
        if context.children is not None:
            self._admit_children(context, context.children)
        delivery.n = number = journal.count = journal.count + 1
        if (outbox := context.outbox) is None:
            journal.unread.append(delivery)
        else:
            delivery.sent = len(outbox)
            context.outbox = None
            journal.unread.append(delivery)  # only now, since another thread may read it at once
            self._route(outbox, None if context.outside else number, now)
        if context.stopping:
            self._dismiss(context.actor, now)
        if number >= self._next_look:
            self._look_up()

    def _look_up(self) -> None:
        """What needs doing only now and then, kept out of every commit."""
        if self.handled > self.max_steps:
            self.fail_as_stuck(f"the run went past its limit of {self.max_steps:,} steps")
        self._next_look = self.journal.count + min(self.batch_size, self.max_steps + 1 - self.handled)
        self._flush()

    def _flush(self) -> None:
        self.journal.flush()

    def _admit_children(self, context: Context, children: list[tuple[str, AnyActor]]) -> None:
        starts = []
        for name, child in children:
            if name in self.actors or name in self.program.outside:
                self.fail(f"{context.name} spawned an actor named {name!r}, and that name is taken")
            elif hasattr(child, "_context"):
                self.fail(f"{context.name} spawned one Actor object twice, the second time as {name!r}")
            else:
                self._admit(name, child, context.name)
                if has_on_start(child):
                    starts.append(Delivery(context.name, name, Start()))
        # Ahead of any mail, and the last child first, as released runs have it.
        context.outbox = [*reversed(starts), *(context.outbox or ())]
        context.children = None

    def _crash(self, actor: AnyActor, delivery: Delivery, error: BaseException, now: float) -> None:
        if self._sealed:
            return
        context = actor._context
        context.discard()
        context.stopping = True
        self.crashes += 1
        if isinstance(error, Overdue):
            text = str(error)
        else:
            text = (raised_at(actor, error) if isinstance(actor, Foreign) else "") + describe_error(error, self.mask)
        delivery.crashed = delivery.crashed or text
        if self.supervises and isinstance(actor, Foreign) and context.parent is not None:
            error.__traceback__ = None
            self._commit(context, delivery, now)
            kind = error.kind if isinstance(error, Overdue) else "crash"
            self._tell_of_crash(context.parent, Faulted(context.name, kind, delivery.crashed), now)
            return
        fatal = not actor.expendable or error is context.mistake
        if fatal:
            self.fail(
                RunFailure(
                    Kind.CRASH,
                    delivery.crashed,
                    actor=context.name,
                    exception=type(error).__name__,
                    injected=delivery.injected,
                    sites=sites_in(error.__traceback__),
                    deliveries=[delivery],
                )
            )
        self._commit(context, delivery, now)
        if not fatal and context.parent is not None:
            self._tell_of_crash(context.parent, Crashed(context.name), now)
        self._report(context.name, error, fatal, self.journal.latest(delivery.n))

    def _report(self, name: str, error: BaseException, fatal: bool, last: Sequence[Delivery]) -> None:
        try:
            report = "".join(traceback.format_exception(error))
            error.__traceback__ = None  # its frames refer back to it, and would keep the actor alive
            self.on_crash(Crash(name, report, fatal, last))
            str(error)  # the traceback module hides a failure of this
        except Exception as second:
            self.fail(f"the crash of {name} could not be reported: {describe_error(second, self.mask)}")

    def _tell_of_crash(self, parent: str, notice: Crashed | Faulted, now: float) -> None:
        self._route([Delivery(RUNTIME, parent, notice)], None, now)

    def _judging_failed(self, error: BaseException) -> None:
        self.fail_by(error, watchdog.LAWS, "the run could not be recorded or judged")

    def _conclude(self, leftovers: Iterable[Delivery], seconds: float, *, settled: bool) -> Outcome:
        """Drop what was never handled, judge the final state and sum up."""
        journal = self.journal
        last = journal.count
        now = self.now()
        not_judged = self._not_judged()
        for delivery in [*leftovers, *self._timers.pop_all()]:
            if not delivery.n:
                delivery.queued = delivery.queued if delivery.due is None else delivery.queued or now
                self._drop(delivery, now)
        journal.flush()
        summary: dict[str, Any] = {"game": self.program.name, "seed": self.seed, "seconds": round(seconds, 6)}
        try:
            summary |= plain(self.program.summary(self.cast, self.actors))
            if settled and self.failure is None:
                journal.laws.delivery = journal.laws.delivery or journal.count  # with what was dropped, as in a replay
                judge_end(journal.laws, dict(summary))
                if "eventually" not in not_judged:
                    judge_goals(journal.laws, self.actors)
        except BaseException as error:  # an actor that crashed may be in no state to be summed up
            if is_ctrl_c(error):
                raise
            self._judging_failed(error)
        if journal.laws.violations and not journal.before_violation:
            journal.before_violation = journal.latest(last)
        self._sealed = True
        self.outcome = self.outcome or Outcome(
            summary
            | {
                "violations": [
                    each | {"text": self.mask.scrub(each["text"])} for each in plain(journal.laws.violations)
                ],
                "digest": str(journal.digest),
                "messages": {"sent": self.sent, "handled": self.handled, "dropped": self.dropped},
                "settled": settled and self.failure is None,
                "failure": self.failure and str(self.failure),
            }
            | ({"not_judged": not_judged} if not_judged else {})
            | ({} if self.failure is None else self.failure.as_keys())
        )
        return self.outcome
