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

from .choice import Bounds, Fault, Step
from .messages import INSTANT, Delivery, Start

_rank = attrgetter("rank")


class Letter(Step):
    """A step that delivers one message."""

    __slots__ = ("delay", "delivery", "nominal", "number", "offered", "offers", "queue", "rank")

    offers: "Offers"
    #: Those that keep their order with it, and its number among all that were ever added.
    queue: deque["Letter"]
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

    def must_precede(self, timer: "Letter") -> bool:
        mine, theirs = self.delivery, timer.delivery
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
        self.start: Letter | None = None
        self.last: Letter | None = None
        self.queues: defaultdict[str, deque[Letter]] = defaultdict(deque)
        #: For each sender, its timers in as few queues as keep their delays from falling.
        self.timers: defaultdict[str, list[deque[Letter]]] = defaultdict(list)

    @property
    def open(self) -> bool:
        return self.start is None or not self.start.offered


class Offers:
    def __init__(
        self, bounds: Bounds, faults: Callable[[Delivery], Sequence[Fault]], is_alive: Callable[[str], bool]
    ) -> None:
        self.faults = faults
        self.is_alive = is_alive
        self.mailboxes: defaultdict[str, Mailbox] = defaultdict(Mailbox)
        #: In calm order.
        self.ready: list[Letter] = []
        #: The latest that the next step may happen, with nothing later than the bounds allow.
        self.latest = math.inf
        self._bounds = bounds
        self._added = 0

    def steps(self, now: float) -> Sequence[Letter]:
        ready, max_delay = self.ready, self._bounds.max_delay
        if max_delay == math.inf or not ready:
            return ready
        first_timer = bisect_left(ready, (1,), key=_rank)
        oldest = min(ready[0].due, ready[first_timer].due if first_timer < len(ready) else math.inf)
        self.latest = max(now, oldest + max_delay)
        return ready[: bisect_right(ready, (1, self.latest + INSTANT), key=_rank)]

    def add(self, letter: Letter, sender: str) -> None:
        """A handler's timers must come in the order of their delays."""
        delivery = letter.delivery
        box = self.mailboxes[delivery.to]
        letter.offers = self
        letter.number = self._added = self._added + 1
        if type(delivery.body) is Start:
            for chains in box.timers.values():  # set for the name before this actor had it
                for chain in chains:
                    self._withdraw(chain[0])
            box.start, letter.queue = letter, deque([letter])
            self._offer(letter)
        elif delivery.due is None:
            letter.queue = queue = box.queues[sender if self._bounds.order == "pairwise" else ""]
            queue.append(letter)
            if len(queue) == 1 and box.open:
                self._offer(letter)
        else:
            chains = box.timers[sender]
            letter.queue = next((chain for chain in chains if chain[-1].delay <= letter.delay), deque())
            letter.queue.append(letter)
            if len(letter.queue) == 1:
                chains.append(letter.queue)
                self._offer_timers(box, chains)

    def take(self, letter: Letter, copy: Letter | None = None) -> None:
        """Take a letter out, and offer what it held back. A copy takes its place."""
        box, queue = self.mailboxes[letter.actor], letter.queue
        self._withdraw(letter)
        queue.popleft()
        if copy is not None:
            copy.offers, copy.queue, copy.number = self, queue, letter.number
            queue.appendleft(copy)
        if box.start is not None and letter is not box.start:
            letter.after = (*letter.after, box.start)
        if box.last is not None and (box.last.queue is queue or box.last.must_precede(letter)):
            letter.after = (*letter.after, box.last)
        box.last = letter
        if letter is box.start:
            for waiting in filter(None, box.queues.values()):
                self._offer(waiting[0])
            for chains in box.timers.values():
                self._offer_timers(box, chains)
        elif letter.delivery.due is not None:
            chains = box.timers[letter.delivery.sender]
            chains[:] = [chain for chain in chains if chain]
            self._offer_timers(box, chains)
        elif queue:
            self._offer(queue[0])

    def end(self, name: str) -> list[Letter]:
        """An actor has stopped: take out its mail, and its timers to itself."""
        box = self.mailboxes[name]
        letters = [letter for queue in (*box.queues.values(), *box.timers.pop(name, ())) for letter in queue]
        box.queues.clear()
        box.start = None
        for letter in letters:
            self._withdraw(letter)
        return sorted(letters, key=_rank)

    def waiting(self) -> list[Letter]:
        """Everything on its way, on offer or not."""
        letters: list[Letter] = []
        for box in self.mailboxes.values():
            chains = (chain for chains in box.timers.values() for chain in chains)
            for queue in (box.start.queue if box.start else (), *box.queues.values(), *chains):
                letters += queue
        return sorted(letters, key=_rank)

    def _offer_timers(self, box: Mailbox, chains: list[deque[Letter]]) -> None:
        shortest = math.inf
        for head in sorted((chain[0] for chain in chains), key=attrgetter("number")) if box.open else ():
            if head.delay < shortest:
                shortest = head.delay
                self._offer(head)

    def _offer(self, letter: Letter) -> None:
        if not letter.offered:
            letter.offered = True
            insort(self.ready, letter, key=_rank)

    def _withdraw(self, letter: Letter) -> None:
        if letter.offered:
            letter.offered = False
            del self.ready[bisect_left(self.ready, letter.rank, key=_rank)]
