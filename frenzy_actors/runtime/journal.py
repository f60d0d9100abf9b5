"""The one order of a run: deliveries are numbered here as they commit.

The laws, the digest and the trace read them in batches, because one tight loop over a few hundred
deliveries costs far less than three calls for each.
"""

import hashlib
from collections import deque
from collections.abc import Callable, Sequence

import msgspec

from .laws import Laws
from .messages import Delivery, Event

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

    def __str__(self) -> str:
        return self._hash.hexdigest()[:32]


class Journal:
    def __init__(self, laws: Laws, readers: Sequence[Reader], on_error: Callable[[Exception], None]) -> None:
        self.laws = laws
        self.readers = list(readers)
        self.digest = Digest()
        self.count = 0
        self.batch_size = BATCH
        self.recent: deque[Delivery] = deque(maxlen=RECENT)
        #: The deliveries that led up to the first broken law.
        self.before_violation: list[Delivery] = []
        self._batch: list[Delivery] = []
        self._on_error = on_error

    def record(self, delivery: Delivery) -> None:
        delivery.n = self.count = self.count + 1
        self._batch.append(delivery)
        if len(self._batch) >= self.batch_size:
            self.flush()

    def latest(self, up_to: int) -> list[Delivery]:
        return [each for each in (*self.recent, *self._batch) if each.n <= up_to][-CRASH_CONTEXT:]

    def flush(self) -> None:
        batch = self._batch
        for read in (self._judge, *self.readers):
            try:
                read(batch)
            except Exception as error:  # a law that raises, or a message that is no plain value
                self._on_error(error)
        if self.laws.violations and not self.before_violation:
            self.before_violation = self.latest(max(self.laws.violations[0].deliveries, default=self.count))
        self.recent.extend(batch)
        self._batch = []

    def _judge(self, batch: Sequence[Delivery]) -> None:
        laws = self.laws
        see = laws.see
        events: list[Event] = []
        for delivery in batch:
            if delivery.events:
                laws.delivery = delivery.n
                events += delivery.events
                for event in delivery.events:
                    see(event)
        self.digest.add(events)
