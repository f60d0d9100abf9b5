"""What a trace's actors held after each delivery, found by running them again."""

import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from copy import deepcopy
from itertools import takewhile
from operator import itemgetter
from typing import Any

from ..actors.actor import handle
from ..actors.drawn import Drawn
from ..actors.messages import Delivery, Event
from ..actors.program import Program
from ..actors.schedulers.replay import Replay
from ..actors.story.fields import Fields, fields_of
from ..core.inspection import Observer, Paused
from ..core.outcome import Violation
from ..core.record import Line
from ..core.source import Footprints, Source, class_source, function_source
from ..threads import ThreadEngine, ThreadProgram
from ..threads.story.values import handler_of
from ..trace.reader import Trace

#: A `Drawn` actor is copied after this many of its deliveries, or more where copies take long.
CHECKPOINT_EVERY = 400
#: Following a handler's lines is slow, so past this delivery only a `Drawn` actor's are marked.
MOST_FOLLOWED = 5000


class Rerun(Observer):
    """With no program, it knows nothing."""

    def __init__(self) -> None:
        #: For each actor, its fields from each delivery on at which they changed.
        self.history: defaultdict[str, list[tuple[int, Fields]]] = defaultdict(list)
        #: For each name, the deliveries from which it was alive or was not.
        self.lives: defaultdict[str, list[tuple[int, bool]]] = defaultdict(list)
        self.kinds: dict[str, type] = {}
        self.sources: dict[int, Source | None] = {}

    @property
    def violations(self) -> Sequence[Violation]:
        return ()

    def step(self, line: Line) -> Sequence[Event] | None:
        """Run the next delivery, and return its events. Raises `ReplayDiffers`."""
        return None

    def finish(self) -> None:
        """The trace has ended."""

    def fields(self, name: str, number: int) -> Fields | None:
        history = self.history.get(name, ())
        index = bisect_right(history, number, key=itemgetter(0))
        return history[index - 1][1] if index else None

    def is_alive(self, name: str, number: int) -> bool | None:
        """None if it has yet to be born."""
        if name not in self.lives:
            return True
        index = bisect_right(self.lives[name], number, key=itemgetter(0))
        return self.lives[name][index - 1][1] if index else None

    def source(self, line: Line) -> Source | None:
        return self.sources.get(line.n) or self.code_of(line.to)

    def code_of(self, name: str) -> Source | None:
        return class_source(self.kinds[name]) if name in self.kinds else None

    def snapshot(self, number: int) -> Any:
        return None

    def note(self, name: str, actor: object, number: int) -> None:
        self.kinds[name] = type(actor)
        history = self.history[name]
        fields = fields_of(actor)
        if not history or history[-1][1] != fields:
            history.append((number, fields))


class ActorRerun(Rerun):
    """A `Drawn` actor is too large to note at each delivery. Its state depends only on the messages that it has
    handled, so going back is a matter of taking an earlier copy and handing it those again."""

    def __init__(self, program: Program, trace: Trace) -> None:
        super().__init__()
        self._replay = Replay(program, trace)
        self._known: dict[str, object] = {}
        self._note_births(0)
        drawn: dict[str, Any] = {name: each for name, each in self._replay.cast.items() if isinstance(each, Drawn)}
        self._drawn_name = next(iter(drawn), "")
        self._drawn: Any = drawn.get(self._drawn_name)
        self._drawn_mail: list[Delivery] = []
        self._checkpoints: list[tuple[int, Any]] = [] if self._drawn is None else [(0, deepcopy(self._drawn))]
        self._next_checkpoint = CHECKPOINT_EVERY
        self._cursor: tuple[int, Any] | None = None

    @property
    def violations(self) -> Sequence[Violation]:
        self._replay.journal.flush()
        return self._replay.journal.laws.violations

    def step(self, line: Line) -> Sequence[Event]:
        actor = None if line.dropped else self._replay.actors.get(line.to)
        followed = actor is not None and actor is not self._drawn and line.n <= MOST_FOLLOWED
        footprints = Footprints(actor) if followed else None
        with footprints.following() if footprints else nullcontext():
            delivery = self._replay.step(line)
        if actor is not None and self._replay.actors.get(line.to) is not actor:
            self.lives[line.to].append((line.n, False))
        self._note_births(line.n)
        if footprints:
            self.sources[line.n] = footprints.source()
        if actor is not None and actor is not self._drawn:
            self.note(line.to, actor, line.n)
        elif self._drawn is not None and actor is not None and line.crashed is None:
            self._drawn_mail.append(delivery)
            if len(self._drawn_mail) == self._next_checkpoint:
                began = time.perf_counter()
                self._checkpoints.append((len(self._drawn_mail), deepcopy(self._drawn)))
                self._next_checkpoint += max(CHECKPOINT_EVERY, round((time.perf_counter() - began) * 100_000))
        return delivery.events

    def _note_births(self, number: int) -> None:
        newest_first = reversed(self._replay.actors.items())
        for name, actor in reversed([*takewhile(lambda each: self._known.get(each[0]) is not each[1], newest_first)]):
            self._known[name] = actor
            self.lives[name].append((number, True))
            self.note(name, actor, number)

    def finish(self) -> None:
        self._replay.finish()

    def fields(self, name: str, number: int) -> Fields | None:
        if self._drawn is not None and name == self._drawn_name:
            return fields_of(self._drawn_at(number))
        return super().fields(name, number)

    def source(self, line: Line) -> Source | None:
        if line.to != self._drawn_name:
            return super().source(line)
        footprints = Footprints(self._drawn_at(line.n - 1))
        with footprints.following():
            self._drawn_at(line.n)
        return footprints.source() or super().source(line)

    def snapshot(self, number: int) -> Any:
        return None if self._drawn is None else self._drawn_at(number).snapshot()

    def _drawn_at(self, number: int) -> Any:
        wanted = bisect_right(self._drawn_mail, number, key=lambda delivery: delivery.n)
        nearest = self._checkpoints[bisect_right(self._checkpoints, wanted, key=itemgetter(0)) - 1]
        if self._cursor is None or not nearest[0] - 1 <= self._cursor[0] <= wanted:
            self._cursor = deepcopy(nearest)
        handled, copy = self._cursor
        for delivery in self._drawn_mail[handled:wanted]:
            handle(copy._context, delivery)
            copy._context.discard()
        self._cursor = (wanted, copy)
        return copy


class ThreadRerun(Rerun):
    """A line is written as its handler begins, so what came of it is noted when that actor's next one does."""

    def __init__(self, program: ThreadProgram, trace: Trace) -> None:
        super().__init__()
        self._program = program
        self._trace = trace
        self._latest: dict[str, tuple[object, int]] = {}

    def finish(self) -> None:
        try:
            ThreadEngine(self._program).replay(self._trace, None, [self])
        finally:
            for name, (actor, number) in self._latest.items():
                self.note(name, actor, number)

    def delivered(self, run: Paused, line: Line) -> None:
        if (actor := run.actor_named(line.to)) is not None and not line.dropped:
            self.note(line.to, actor, self._latest.get(line.to, (None, 0))[1])
            self._latest[line.to] = actor, line.n
            if line.kind != "reply" and (handler := handler_of(actor, line.kind or "", line.type)) is not None:
                self.sources[line.n] = function_source(handler)
