"""Takes a recorded run up to a moment, and goes on from there on real threads.

A `Replay` runs the actors through the record. It writes in this scheduler's journal, so the laws, the
digest and a new trace all see one run from its first delivery. The very same actor objects then get
an inbox and a thread each, with the mail and the timers that were on their way.

The replay begins at the start of a trace, or else at a checkpoint of a run that has just ended.
"""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import msgspec

from ...core.record import RUNTIME, Line
from ...trace.format import encode_header
from ...trace.reader import Trace
from ..actor import AnyActor, has_on_start
from ..messages import Delivery, Start
from ..program import Program
from .checkpoints import Checkpoint, CheckpointedScheduler
from .clock import Clock
from .replay import Replay


class ContinuedScheduler(CheckpointedScheduler):
    """Attach any trace first, then go through `catch_up`, and only then add other actors and start."""

    _caught_up = False

    def __init__(self, program: Program, trace: Trace) -> None:
        super().__init__(program, trace.header.seed)
        self._lines: Iterable[Line] = trace
        self._replay = Replay(program, trace)
        self._replay.journal, self.cast = self.journal, self._replay.cast

    @classmethod
    def from_checkpoints(cls, program: Program, seed: int, checkpoints: Sequence[Checkpoint]) -> Self:
        """It begins at the last of them, and keeps them all. Its journal's readers see only what comes after that."""
        run = cls(program, Trace(Path("the run so far"), data=encode_header(program.identity(), seed)))
        *earlier, last = checkpoints
        for each in (*earlier, replace(last, lines=[])):
            run._add(each)
        run._restore(last)
        return run

    def _restore(self, checkpoint: Checkpoint) -> None:
        replay = self._replay
        journal = self.journal
        journal.laws, actors, mail, replay.relay.names = pickle.loads(checkpoint.state)
        journal.count = checkpoint.deliveries
        journal.digest = checkpoint.digest.copy()
        replay.actors.clear()
        for (name, parent, now, random, fields), (kind, guests) in zip(actors, checkpoint.code, strict=True):
            actor = object.__new__(kind)
            replay._admit(name, actor, parent)
            actor._context.random = random
            actor._context.now = now
            for field, value in (fields | guests).items():
                setattr(actor, field, value)
        self.cast = {name: replay.actors.get(name, actor) for name, actor in self.cast.items()}
        for each in mail:
            replay._enqueue(Delivery(*each))
        replay._now = checkpoint.at
        replay.sent = checkpoint.deliveries + len(mail)
        replay.dropped = checkpoint.dropped
        replay.crashes = checkpoint.crashes
        decode = msgspec.json.Decoder(Line).decode_lines
        self._lines = (line for batch in checkpoint.lines for line in decode(batch))

    def add(self, name: str, actor: AnyActor) -> None:
        if self._caught_up:  # before that it is a new cast, and the replay has its own
            super().add(name, actor)

    def catch_up(self, moment: float) -> Iterator[float]:
        """Replay up to a time, yielding the time of each delivery. Raises as a replay does."""
        replay = self._replay
        unstarted = [name for name, actor in self.cast.items() if has_on_start(actor) and not self.journal.count]
        for line in self._lines:
            # Mail for a living actor is dropped when a run ends. Those are the very timers that must go on.
            if line.t > moment or (line.dropped and line.to in replay.actors):
                moment = min(moment, line.t)
                break
            if isinstance(replay.step(line).body, Start) and line.to in unstarted:
                unstarted.remove(line.to)
            yield line.t
        else:
            moment = replay.now()
        self._adopt(max(moment, replay.now()), unstarted)

    def _adopt(self, now: float, unstarted: list[str]) -> None:
        replay = self._replay
        pending = sorted(replay._unhandled(), key=lambda delivery: delivery.cause or 0)  # the order of sending
        self.clock = Clock(now)
        self._caught_up = True
        self._foreign |= replay.relay.names
        self.sent = replay.sent - len(pending)
        self.dropped = replay.dropped
        self.crashes = replay.crashes
        for name, actor in replay.actors.items():
            before = actor._context
            self._admit(name, actor, before.parent)
            actor._context.random = before.random
            actor._context.now = before.now
        for name in unstarted:
            self.post(RUNTIME, name, Start())
        for delivery in pending:
            if delivery.to == delivery.sender and delivery.to not in self.actors:
                self.sent = self.sent + 1
                delivery.queued = now
                self._drop(delivery, now)
            else:
                self._route([delivery], delivery.cause, now)
        for to, message in replay.relay.loose_ends():
            self.post(RUNTIME, to, message)
        if replay.failure is not None:
            self.fail(replay.failure)
