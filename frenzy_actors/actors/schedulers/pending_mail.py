"""Which of the messages on their way could be delivered next.

- An actor that has not started may start, and gets nothing before that.
- In pairwise order, the oldest message from each sender. In causal order, the oldest in the mailbox.
- Any timer. The one exception: of two that a sender set for one receiver, the one that was set first
  and for no longer goes first, since no amount of lateness could turn them round.
"""

import math
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from operator import attrgetter

from ...core.choice import Bounds, Fault, Step
from ..messages import INSTANT, Delivery, Start

_rank = attrgetter("rank")


class DeliveryStep(Step):
    """A step that delivers one message."""

    __slots__ = ("delay", "delivery", "nominal", "number", "offered", "offers", "queue", "rank")

    offers: "PendingMail"
    #: Those that keep their order with it, and its number among all that were ever added.
    queue: deque["DeliveryStep"]
    number: int

    def __init__(self, name: str, delivery: Delivery, nominal: float, delay: float) -> None:
        due = delivery.due
        super().__init__(name, delivery.to, delivery.queued if due is None else due)
        self.delivery = delivery
        #: When it would be delivered if nothing were ever late, and for a timer, how long it was set for.
        self.nominal, self.delay = nominal, delay
        self.rank = (0, 0.0, delivery.serial) if due is None else (1, due, delivery.serial)
        self.offered = False

    @property
    def faults(self) -> Sequence[Fault]:
        return self.offers.faults(self.delivery)

    @property
    def latest(self) -> float:
        return self.offers.latest

    def must_precede(self, timer: "DeliveryStep") -> bool:
        mine = self.delivery
        theirs = timer.delivery
        same_pair = mine.due is not None and theirs.due is not None and mine.sender == theirs.sender
        return same_pair and self.number < timer.number and self.delay <= timer.delay

    def __str__(self) -> str:
        delivery = self.delivery
        kind = type(delivery.body)
        if kind is Start:
            return f"the start of {delivery.to}"
        to = "itself" if delivery.to == delivery.sender else delivery.to
        return f"{delivery.sender}'s {kind.__name__} to {to}"


class Mailbox:
    """All that is on its way to one name."""

    __slots__ = ("last", "queues", "start", "timers")

    def __init__(self) -> None:
        #: The start of the actor that has the name, and the last step that was taken here.
        self.start: DeliveryStep | None = None
        self.last: DeliveryStep | None = None
        self.queues: defaultdict[str, deque[DeliveryStep]] = defaultdict(deque)
        #: For each sender, its timers in as few queues as keep their delays from falling.
        self.timers: defaultdict[str, list[deque[DeliveryStep]]] = defaultdict(list)

    @property
    def open(self) -> bool:
        return self.start is None or not self.start.offered


class PendingMail:
    def __init__(
        self, bounds: Bounds, faults: Callable[[Delivery], Sequence[Fault]], is_alive: Callable[[str], bool]
    ) -> None:
        self.faults = faults
        self.is_alive = is_alive
        self.mailboxes: defaultdict[str, Mailbox] = defaultdict(Mailbox)
        #: In calm order.
        self.ready: list[DeliveryStep] = []
        #: The latest that the next step may happen, with nothing later than the bounds allow.
        self.latest = math.inf
        #: Each letter that has ever been on its way, oldest first.
        self.posted: list[Delivery] = []
        self._bounds = bounds
        self._added = 0

    def steps(self, now: float) -> Sequence[DeliveryStep]:
        ready = self.ready
        max_delay = self._bounds.max_delay
        if max_delay == math.inf or not ready:
            return ready
        first_timer = bisect_left(ready, (1,), key=_rank)
        oldest = min(ready[0].due, ready[first_timer].due if first_timer < len(ready) else math.inf)
        self.latest = max(now, oldest + max_delay)
        return ready[: bisect_right(ready, (1, self.latest + INSTANT), key=_rank)]

    def add(self, step: DeliveryStep, sender: str) -> None:
        """A handler's timers must come in the order of their delays."""
        delivery = step.delivery
        box = self.mailboxes[delivery.to]
        step.offers = self
        step.number = self._added = self._added + 1
        self.posted.append(delivery)
        if type(delivery.body) is Start:
            for chains in box.timers.values():  # set for the name before this actor had it
                for chain in chains:
                    self._withdraw(chain[0])
            box.start = step
            step.queue = deque([step])
            self._offer(step)
        elif delivery.due is None:
            step.queue = queue = box.queues[sender if self._bounds.order == "pairwise" else ""]
            queue.append(step)
            if len(queue) == 1 and box.open:
                self._offer(step)
        else:
            chains = box.timers[sender]
            step.queue = next((chain for chain in chains if chain[-1].delay <= step.delay), deque())
            step.queue.append(step)
            if len(step.queue) == 1:
                chains.append(step.queue)
                self._offer_timers(box, chains)

    def take(self, step: DeliveryStep, copy: DeliveryStep | None = None) -> None:
        """Take a letter out, and offer what it held back. A copy takes its place."""
        box = self.mailboxes[step.actor]
        queue = step.queue
        self._withdraw(step)
        queue.popleft()
        if copy is not None:
            copy.offers = self
            copy.queue = queue
            copy.number = step.number
            queue.appendleft(copy)
            self.posted.append(copy.delivery)
        if box.start is not None and step is not box.start:
            step.after = (*step.after, box.start)
        if box.last is not None and (box.last.queue is queue or box.last.must_precede(step)):
            step.after = (*step.after, box.last)
        box.last = step
        if step is box.start:
            for waiting in filter(None, box.queues.values()):
                self._offer(waiting[0])
            for chains in box.timers.values():
                self._offer_timers(box, chains)
        elif step.delivery.due is not None:
            chains = box.timers[step.delivery.sender]
            chains[:] = [chain for chain in chains if chain]
            self._offer_timers(box, chains)
        elif queue:
            self._offer(queue[0])

    def end(self, name: str) -> list[DeliveryStep]:
        """An actor has stopped: take out its mail, and its timers to itself."""
        box = self.mailboxes[name]
        pending = [step for queue in (*box.queues.values(), *box.timers.pop(name, ())) for step in queue]
        box.queues.clear()
        box.start = None
        for step in pending:
            self._withdraw(step)
        return sorted(pending, key=_rank)

    def waiting(self) -> list[DeliveryStep]:
        """Everything on its way, on offer or not."""
        pending: list[DeliveryStep] = []
        for box in self.mailboxes.values():
            chains = (chain for chains in box.timers.values() for chain in chains)
            for queue in (box.start.queue if box.start else (), *box.queues.values(), *chains):
                pending += queue
        return sorted(pending, key=_rank)

    def _offer_timers(self, box: Mailbox, chains: list[deque[DeliveryStep]]) -> None:
        shortest = math.inf
        for head in sorted((chain[0] for chain in chains), key=attrgetter("number")) if box.open else ():
            if head.delay < shortest:
                shortest = head.delay
                self._offer(head)

    def _offer(self, step: DeliveryStep) -> None:
        if not step.offered:
            step.offered = True
            insort(self.ready, step, key=_rank)

    def _withdraw(self, step: DeliveryStep) -> None:
        if step.offered:
            step.offered = False
            del self.ready[bisect_left(self.ready, step.rank, key=_rank)]
