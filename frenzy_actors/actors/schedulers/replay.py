"""Runs the real actors again in a recorded order, and stops where they part from the record.

Messages between actors are never taken from the file. Each must have been sent again, by the same
earlier delivery, with the same body. Only what came from outside, or from a foreign
actor, is decoded and injected.
"""

import sys
from collections import deque
from collections.abc import Iterable, Sequence

import msgspec

from ...core.failure import Kind, RunFailure
from ...core.inspection import Observer
from ...core.outcome import Outcome, ReplayDiffers
from ...core.process.watchdog import is_traced
from ...core.record import OUTSIDE, Line, Recording
from ...core.text.describe import describe_error
from ...core.text.masking import may_be_same
from ...trace.migration import wrote_null_for_floats
from ...trace.text import effects, summarize
from .. import watchdog
from ..actor import AnyActor, handle
from ..foreign import Faulted, Foreign
from ..journal import Reader
from ..messages import INSTANT, Crashed, Delivery, Message, Start, Unrecorded, plain
from ..program import Program
from ..recording import as_line, as_recorded
from .base import ImposedCrash, Scheduler
from .relay import Relay

_JUDGED = ("violations", "not_judged")
_Key = tuple[int | None, str, float | None]


def decode_input(program: Program, line: Line) -> Message | None:
    """A recorded message from outside, if it is one that the program takes."""
    kinds: tuple[type[Message], ...] = (Start, Crashed, Faulted, *program.inputs)
    for kind in kinds:
        if kind.__name__ == line.type:
            try:
                return msgspec.convert(line.body or {}, kind)
            except msgspec.ValidationError:
                return None
    return None


class Replay(Scheduler):
    def __init__(
        self, program: Program, trace: Recording, readers: Sequence[Reader] = (), observers: Sequence[Observer] = ()
    ) -> None:
        super().__init__(program, trace.header.seed, readers)
        self._trace = trace
        self._observers = observers
        self._now = 0.0
        #: The line that was last begun.
        self.line: Line | None = None
        self.max_steps = sys.maxsize  # the record says whether the run went past its limit
        #: What has been sent and not yet delivered: by cause, receiver and, for a timer, its time.
        self._pending: dict[_Key, deque[Delivery]] = {}
        self.relay = Relay(self.cast)
        for name, actor in self.cast.items():
            self._admit(name, actor, None)
        self._show_actors_to_laws()

    def now(self) -> float:
        return self._now

    def run(self, until: int | None = None) -> Outcome:
        """Replay everything, or up to a delivery."""
        for line in self._trace:
            if (until is not None and line.n > until) or (
                self._observers and any(each.done for each in self._observers)
            ):
                return self._conclude_early()
            self.step(line)
        return self.finish()

    def step(self, line: Line) -> Delivery:
        self._now = max(self._now, line.t)
        self.line = line
        foreign = self.relay.names
        delivery = self._inject(line) if line.sender in OUTSIDE or line.sender in foreign else self._take(line)
        delivery.t = line.t
        delivery.queued = line.queued
        delivery.dur = line.dur
        if line.fault == "doubled":
            self.sent += 1
            self._pending.setdefault(_key(delivery), deque()).appendleft(msgspec.structs.replace(delivery))
        delivery.fault = line.fault
        delivery.unfinished = line.unfinished
        actor = self.actors.get(line.to)
        if line.dropped:
            self._drop(delivery, line.t)
        elif line.to in OUTSIDE and line.to not in foreign:
            delivery.sent = line.sent
            delivery.crashed = line.crashed
            self.journal.record(delivery)
        elif actor is None:
            raise self._differs(line, f"{line.to} is not alive to handle it")
        else:
            for observer in self._observers:
                observer.before_step(self, line)
            # A crash is imposed, since its cause may have been outside. A debugger still gets to see it.
            runs = line.crashed is None or (is_traced() and not line.injected)
            if line.to in foreign:
                runs = False
                self.relay.act(actor._context, delivery, line)
            error = handle(actor._context, delivery) if runs else None
            if line.crashed is not None:
                delivery.crashed = line.crashed
                delivery.injected = line.injected
                self._crash(actor, delivery, error or ImposedCrash(line.crashed), line.t)
            elif error is not None:
                raise self._differs(line, f"{line.to} raised {describe_error(error)}") from error
            else:
                self._commit(actor._context, delivery, line.t)
        for observer in self._observers:
            observer.delivered(self, line)
        if delivery.sent != line.sent or (
            (line.events or delivery.events) and not self._same(delivery.events, delivery, line.events)
        ):
            raise self._differs(line, _in_full(as_line(delivery)))
        return delivery

    def finish(self) -> Outcome:
        """Sum up after the last line, and compare with the recorded summary."""
        end = self._trace.end
        if end is None:
            return self._conclude_early()
        if isinstance(end.get("failure"), str):
            self.fail(RunFailure(Kind.FAULT, end["failure"], actor=end.get("culprit")))
        elif self.failure is not None and "failure" in end:
            raise ReplayDiffers.of(self._trace.header, None, "failure = None", f"failure = {str(self.failure)!r:.400}")
        seconds = end.get("seconds")
        outcome = self._conclude(
            self._unhandled(),
            seconds if isinstance(seconds, float | int) else self._now,
            settled=end.get("settled") is True,
        )
        # An actor that crashed halfway through a handler left a state that the replay never enters.
        for key in ("digest", "messages") if outcome.failure else outcome.summary:
            # What could not be judged on threads has been judged now.
            if (
                key in end
                and not _is_alike(key, end[key], outcome.summary[key])
                and not (key in _JUDGED and "not_judged" in end)
            ):
                recorded, replayed = (f"{key} = {each[key]!r:.400}" for each in (end, outcome.summary))
                raise ReplayDiffers.of(self._trace.header, None, recorded, replayed)
        return outcome

    def _is_cut_off(self) -> bool:
        return self.program.forever and "not_judged" in (self._trace.end or {})

    def _conclude_early(self) -> Outcome:
        return self._conclude(self._unhandled(), self._now, settled=False)

    def _unhandled(self) -> list[Delivery]:
        return [delivery for waiting in self._pending.values() for delivery in waiting]

    def _route(self, deliveries: Iterable[Delivery], cause: int | None, now: float) -> None:
        for delivery in deliveries:
            self.sent += 1
            delivery.cause = cause
            self._enqueue(delivery)

    def _enqueue(self, delivery: Delivery) -> None:
        self._pending.setdefault(_key(delivery), deque()).append(delivery)

    def _admit(self, name: str, actor: AnyActor, parent: str | None) -> None:
        super()._admit(name, actor, parent)
        if isinstance(actor, Foreign):
            self.relay.names.add(name)

    def _tell_of_crash(self, parent: str, notice: Crashed | Faulted, now: float) -> None:
        """The notice comes from outside, so the record has it."""

    def _inject(self, line: Line) -> Delivery:
        if self.relay.carries(line):
            message = self.relay.as_recorded(line)
        else:
            message = Message() if line.to in OUTSIDE else decode_input(self.program, line)
        if message is None:
            raise self._differs(line, f"{self.program.name} takes no such message from outside")
        self.sent += 1
        delivery = Delivery(line.sender, line.to, message, line.due, line.cause)
        self.relay.heard(delivery)
        return delivery

    def _take(self, line: Line) -> Delivery:
        found = self._take_from((line.cause, line.to, line.due), line)
        if found is not None:
            return found
        near = [key for key in self._pending if key[:2] == (line.cause, line.to)]
        for key in near:
            if abs((key[2] or 0) - (line.due or 0)) <= INSTANT and (found := self._take_from(key, line)):
                return found
        sent = "; ".join(summarize(as_line(self._pending[key][0])) for key in near[:3])
        raise self._differs(line, sent or f"delivery {line.cause} sent no such message to {line.to}")

    def _take_from(self, key: _Key, line: Line) -> Delivery | None:
        waiting = self._pending.get(key, deque())
        for index, each in enumerate(waiting):
            if (each.sender, type(each.body).__name__) == (line.sender, line.type) and (
                isinstance(each.body, Unrecorded) or self._same(each.body, each, line.body or {})
            ):
                del waiting[index]
                if not waiting:
                    del self._pending[key]
                return each
        return None

    def _same(self, value: object, delivery: Delivery, recorded: object) -> bool:
        written = plain(value) if wrote_null_for_floats(self._trace.header) else as_recorded(value, delivery)
        return bool(written == recorded)

    def _differs(self, line: Line, replayed: str) -> ReplayDiffers:
        return ReplayDiffers.of(self._trace.header, line.n, _in_full(line), replayed)


def replay_watched(program: Program, trace: Recording, until: int | None, observers: Sequence[Observer]) -> Outcome:
    """Replay, and take a handler that no longer returns for a difference."""
    made: list[Replay] = []

    def play() -> None:
        made.append(Replay(program, trace, (), observers))
        made[0].run(until)

    watchdog.watch(play, made)
    replay = made[0]
    assert replay.outcome is not None
    if replay.hung and (trace.end or {}).get("culprit") != watchdog.LAWS:
        line = replay.line
        recorded = "the run ended" if line is None else _in_full(line)
        raise ReplayDiffers.of(trace.header, None if line is None else line.n, recorded, str(replay.failure))
    for observer in observers:
        observer.finished(replay)
    return replay.outcome


def _is_alike(key: str, recorded: object, replayed: object) -> bool:
    """A secret in the text of a broken law may be masked in either."""
    return recorded == replayed or (key == "violations" and may_be_same(str(recorded), str(replayed)))


def _key(delivery: Delivery) -> _Key:
    return delivery.cause, delivery.to, delivery.due


def _in_full(line: Line) -> str:
    return f"{summarize(line)}, sent {line.sent}{effects(line)}"
