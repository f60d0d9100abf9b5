"""The stepper: one thread, virtual time, and the same run every time.

It is calm: it always takes the oldest message, messages take no time, and all that one timer sets
off is handled before the next. `Steered` lets a chooser take other orders, and `Pool` adds a real clock.
"""

import math
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial

from ...core.outcome import Outcome
from .. import watchdog
from ..actor import Context, handle
from ..foreign import Foreign, Patience
from ..journal import Reader
from ..messages import END_OF_TIME, INSTANT, Delivery
from ..program import Program
from .deputy import Deputy, NoAnswer
from .live import POLL_SECONDS, Done, Live

#: Actors that answer each other forever would never let virtual time pass.
MOST_IN_AN_INSTANT = 200_000


class VirtualScheduler(Live):
    needs_watching = True

    def __init__(self, program: Program, seed: int, readers: Sequence[Reader] = ()) -> None:
        super().__init__(program, seed, readers)
        self._now = 0.0
        self._mail: deque[Delivery] = deque()
        self._enqueue = self._mail.append  # type: ignore[method-assign, assignment]  # the same, without a call
        self._deputy: Deputy | None = None
        self._patience = Patience()
        for name, actor in self.cast.items():
            self.add(name, actor)
        self._show_actors_to_laws()

    def now(self) -> float:
        return self._now

    @property
    def drained(self) -> bool:
        return not self._mail and self._timers.next_due() == math.inf

    def start(self) -> None:
        self._run_to(0.0, None)
        self.journal.flush()

    def work(self) -> None:
        self._run_to(min(self.deadline, self._timers.next_due() + POLL_SECONDS), None)

    def ended(self, done: Done = None) -> bool:
        return self.interrupted or self.has_passed(self.deadline) or (done is not None and not self._mail and done())

    def advance(self, until: float, done: Done = None) -> None:
        self.deadline = until
        self._run_to(until, done)

    def finish(self) -> Outcome:
        seconds = min(self.now(), self.deadline)
        if self._mail and self.failure is None:
            self.interrupted = False  # or it would take no step
            if not self._step(-math.inf, None, self._most_in_an_instant):
                self.fail_as_stuck(f"{MOST_IN_AN_INSTANT:,} messages went round after the end")
        self.dismiss_deputy()
        return self._conclude(self._unhandled(), seconds, settled=self._settled())

    def dismiss_deputy(self) -> None:
        """For a run that is left unfinished, too."""
        if self._deputy is not None:
            self._deputy.dismiss()
            self._deputy = None

    @property
    def patience(self) -> float:
        """As long as a handler could take on threads."""
        leaving = self.interrupted and self.failure is None
        return watchdog.LAST_CHANCE_SECONDS if leaving else self.deadline + watchdog.GRACE_SECONDS

    @property
    def _most_in_an_instant(self) -> int:
        return MOST_IN_AN_INSTANT if self.max_steps == sys.maxsize else sys.maxsize

    def _settled(self) -> bool:
        return not self._mail

    def _unhandled(self) -> Iterable[Delivery]:
        return list(self._mail)

    def _run_to(self, until: float, done: Done) -> None:
        if not self._step(until, done, self._most_in_an_instant):
            self.fail_as_stuck(f"{MOST_IN_AN_INSTANT:,} messages went round and no timer came due")

    def _step(self, until: float, done: Done, most: int) -> bool:
        """Deliver, up to a time. Returns False on stopping short, once `most` were sent while the clock stood still."""
        mail = self._mail
        timers = self._timers
        contexts = self._contexts
        commit = self._commit
        run = self._handle_in_time if self.program.has_foreign_actors and self.supervises else handle
        now = self._now
        horizon = min(until + INSTANT, END_OF_TIME)
        give_up_at = self.sent + most
        while not self.interrupted:
            if self.sent > give_up_at:
                return False
            if mail:
                delivery = mail.popleft()
            elif done is not None and done():
                break
            elif (timer := timers.pop(horizon)) is not None:
                delivery = timer
                if (due := timer.due or 0.0) > now:
                    self._now = now = due
                    give_up_at = self.sent + most
                timer.queued = now
                if timer.to == timer.sender:
                    del contexts[timer.to].timers[timer.serial]
            else:
                self._now = max(now, min(until, END_OF_TIME))
                break
            delivery.t = now
            context = contexts.get(delivery.to)
            if context is None or (delivery.serial <= context.born and delivery.due is None):
                self._drop(delivery, now)
            elif (error := run(context, delivery)) is None:
                commit(context, delivery, now)
            else:
                self._crash(context.actor, delivery, error, now)
        return True

    def _handle_in_time(self, context: Context, delivery: Delivery) -> BaseException | None:
        """A foreign handler may hang, so another thread runs it. It is never late, since it takes no virtual time."""
        actor = context.actor
        if not isinstance(actor, Foreign):
            return handle(context, delivery)
        self._deputy = deputy = self._deputy or Deputy()
        try:
            return deputy.call(partial(handle, context, delivery), self._patience(actor))
        except NoAnswer as silence:
            overdue = self._patience.run_out(actor, silence.top, self._patience(actor))
            self._deputy = None
            deputy.abandon()
            return overdue

    def _enqueue(self, delivery: Delivery) -> None:
        self._mail.append(delivery)
