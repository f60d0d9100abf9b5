"""The one order of a run: deliveries are numbered here as they commit.

The laws, the digest and the trace read them in batches, because one tight loop over a hundred or more
deliveries costs far less than three calls for each.
"""

import hashlib
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import msgspec

from .actor import AnyActor, is_ctrl_c
from .laws import Laws, failed_assertion, judge_actors
from .messages import Delivery, Event
from .values import check_returned

Reader = Callable[[Sequence[Delivery]], None]

BATCH = 256
RECENT = 40
CRASH_CONTEXT = 12


class Digest:
    """A hash of events in order, however they were grouped into deliveries."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self._encoder = msgspec.json.Encoder()

    def add(self, events: Sequence[Event]) -> None:
        self._hash.update(self._encoder.encode_lines(events))

    def copy(self) -> "Digest":
        twin = Digest()
        twin._hash = self._hash.copy()
        return twin

    def __str__(self) -> str:
        return self._hash.hexdigest()[:32]


class Journal:
    def __init__(self, laws: Laws, readers: Sequence[Reader], on_error: Callable[[BaseException], None]) -> None:
        self.laws = laws
        self.readers = list(readers)
        self.digest = Digest()
        self.count = 0
        self.unread: list[Delivery] = []
        self.recent: deque[Delivery] = deque(maxlen=RECENT)
        #: The deliveries that led up to the first broken law.
        self.before_violation: list[Delivery] = []
        #: The living actors, if the laws are to see them. Each delivery must then be passed on by itself.
        self.actors: Mapping[str, AnyActor] | None = None
        self._on_error = on_error
        #: The thread that last passed deliveries on.
        self.reader: threading.Thread | None = None
        self._judging = True
        self._reading = threading.Lock()

    def record(self, delivery: Delivery) -> None:
        delivery.n = self.count = self.count + 1
        self.unread.append(delivery)

    def latest(self, up_to: int) -> list[Delivery]:
        return [each for each in (*self.recent, *self.unread) if each.n <= up_to][-CRASH_CONTEXT:]

    def flush(self, *, wait: bool = True) -> None:
        """Pass on what is unread. Other threads may go on recording meanwhile."""
        reading = self._reading
        if not reading.acquire(wait):
            return
        try:
            self.reader = threading.current_thread()
            batch = self.unread[:]
            del self.unread[: len(batch)]
            for read in (*self.readers, self._judge):
                try:
                    read(batch)
                except BaseException as error:  # pytest.fail and sys.exit too
                    if is_ctrl_c(error):
                        raise
                    self._on_error(error)
            if self.laws.violations and not self.before_violation:
                last = max(self.laws.violations[0].deliveries, default=self.count)
                self.before_violation = [each for each in (*self.recent, *batch) if each.n <= last][-CRASH_CONTEXT:]
            self.recent.extend(batch[-RECENT:])
        finally:
            reading.release()

    @contextmanager
    def all_read(self) -> Iterator[None]:
        """Pass on what is unread, and keep every other thread out of the readers and the laws for the block."""
        self.flush()
        with self._reading:
            yield

    def abandon_laws(self) -> None:
        """Go on without the laws, and without any thread that is stuck in them."""
        self._judging = False
        self._reading = threading.Lock()

    def _judge(self, batch: Sequence[Delivery]) -> None:
        eventful: list[Delivery] = []
        events: list[Event] = []
        for delivery in batch:
            if delivery.events:
                eventful.append(delivery)
                events += delivery.events
        self.digest.add(events)
        if self._judging:
            judge(self.laws, eventful)
            handled = [] if self.actors is None else [each.n for each in batch if not each.dropped]
            if self.actors is not None and (handled or not self.count):
                self.laws.delivery = max(handled, default=0)
                judge_actors(self.laws, self.actors)


def judge(laws: Laws, deliveries: Sequence[Delivery]) -> None:
    see: Callable[[Event], object] = laws.see
    for delivery in deliveries:
        laws.delivery = delivery.n
        for event in delivery.events:
            try:
                if (returned := see(event)) is not None:
                    check_returned(returned, "Laws.see")
            except AssertionError as error:
                failed_assertion(laws, error, event)
