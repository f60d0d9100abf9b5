"""A run on threads that can be taken up again at any recent moment, at a cost that does not grow with its length.

Every few seconds, while no handler runs, it saves what a replay would have come to: the actors, the laws and
the mail on its way. The deliveries that follow are kept with that checkpoint, as the lines of a trace. So
`continued.py` need only replay from the last checkpoint before a moment. The oldest give way to the newest.

As in a replay, nothing is saved of the outside world's actors, nor the state of foreign ones.
The pickles never leave this process's memory.
"""

import pickle
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.libraries.pykka_internals import ACTOR_FIELDS
from ..actor import AnyActor
from ..foreign import Foreign, GuestCode
from ..journal import Digest
from ..messages import Delivery
from ..program import Program
from ..pykka_hooks import HookedActor
from ..recording import encode_deliveries
from .threads import ThreadScheduler

CHECKPOINT_SECONDS = 3.0
MOST_BYTES = 48_000_000
#: About what one entry of a checkpoint's `code` takes.
CODE_BYTES = 130
#: How long to wait for the handlers to finish, and how soon to try again if they have not.
WAIT_SECONDS = 0.01
RETRY_SECONDS = 0.25

_SCHEDULERS_FIELDS = {"_context", *HookedActor.__slots__, *ACTOR_FIELDS}


@dataclass(frozen=True)
class Checkpoint:
    at: float
    deliveries: int
    dropped: int
    crashes: int
    digest: Digest
    #: The laws, the actors and the mail.
    state: bytes
    #: For each of those actors: its class, and the fields that hold a guest's code.
    code: Sequence[tuple[type[AnyActor], dict[str, Any]]]
    #: The size of the run's trace file up to here, if there is one.
    trace_size: int | None
    lines: list[bytes] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.state) + CODE_BYTES * len(self.code) + sum(map(len, self.lines))


class CheckpointedScheduler(ThreadScheduler):
    def __init__(self, program: Program, seed: int) -> None:
        self.checkpoints: deque[Checkpoint] = deque()
        self._bytes_kept = 0
        self._next_checkpoint = 0.0
        #: Every foreign actor that there has been.
        self._foreign: set[str] = set()
        #: What has been told to those and to the outside world's actors since the last checkpoint, or was unread then.
        self._sent_out: list[Delivery] = []
        super().__init__(program, seed, [self._keep])

    def checkpoint_if_due(self, mark_trace: Callable[[], int | None] = lambda: None) -> None:
        """The guest calls this as a frame ends, while the timers are still held for it."""
        if self.now() < self._next_checkpoint:
            return
        give_up = time.monotonic() + WAIT_SECONDS
        while not (taken := self._checkpoint_if_quiet(mark_trace)) and time.monotonic() < give_up:
            time.sleep(WAIT_SECONDS / 10)
        self._next_checkpoint = self.now() + (CHECKPOINT_SECONDS if taken else RETRY_SECONDS)

    def checkpoints_until(self, moment: float) -> list[Checkpoint]:
        return [each for each in self.checkpoints.copy() if each.at <= moment]

    def _checkpoint_if_quiet(self, mark_trace: Callable[[], int | None]) -> bool:
        with self._lock:
            self._sent_out = [each for each in self._sent_out if not each.n]
            inside = [each for each in self._contexts.values() if not each.outside]
            if any(each.backlog and each.name not in self._foreign for each in inside):
                return False
            journal = self.journal
            if self.checkpoints and self.checkpoints[-1].deliveries == journal.count:
                return True
            mail = [
                (each.sender, each.to, each.body, each.due, each.cause)
                for each in sorted((*self._timers.pending(), *self._sent_out), key=lambda each: each.serial)
                if each.cause is not None and each.sender not in self._foreign  # a replay reads the rest in the record
            ]
            actors, code = [], []
            for each in inside:
                fields = _own_fields(each.actor)
                guests = {name: fields.pop(name) for name in list(fields) if isinstance(fields[name], GuestCode)}
                own_state = (None, {}) if each.name in self._foreign else (each.random, fields)
                actors.append((each.name, each.parent, each.now, *own_state))
                code.append((type(each.actor), guests))
            with journal.all_read():
                state = pickle.dumps((journal.laws, actors, mail, self._foreign), pickle.HIGHEST_PROTOCOL)
                digest = journal.digest.copy()
                self._add(
                    Checkpoint(self.now(), journal.count, self.dropped, self.crashes, digest, state, code, mark_trace())
                )
        return True

    def _add(self, checkpoint: Checkpoint) -> None:
        self.checkpoints.append(checkpoint)
        self._bytes_kept += checkpoint.size

    def _keep(self, batch: Sequence[Delivery]) -> None:
        if batch and self.checkpoints:
            lines = encode_deliveries(batch)
            self.checkpoints[-1].lines.append(lines)
            self._bytes_kept += len(lines)
            while self._bytes_kept > MOST_BYTES:
                self._bytes_kept -= self.checkpoints.popleft().size

    def _admit(self, name: str, actor: AnyActor, parent: str | None) -> None:
        super()._admit(name, actor, parent)
        if isinstance(actor, Foreign):
            self._foreign.add(name)

    def _enqueue(self, delivery: Delivery) -> None:
        if (context := self._contexts.get(delivery.to)) is not None and (
            context.outside or delivery.to in self._foreign
        ):
            self._sent_out.append(delivery)
        super()._enqueue(delivery)


def _own_fields(actor: AnyActor) -> dict[str, Any]:
    in_dict, in_slots = actor.__getstate__()  # type: ignore[misc]
    return {name: value for name, value in (in_dict | in_slots).items() if name not in _SCHEDULERS_FIELDS}  # type: ignore[has-type]
