"""Drives a puzzle on threads, a line at a time.

A move lets one thread run its next line, with whatever locking that does, until it stands before another line or
has to wait. A thread whose wait is over goes on with a move too. Everything else, such as the main thread, runs
by itself. Threads cannot be copied, so each position is played again from the start.
"""

import sys
from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from linecache import getline
from types import FrameType

from ..core.choice import Choice, Step
from ..core.inspection import Envelope, Observer, Paused
from ..core.options import Options
from ..core.origin import is_program
from ..core.record import Line
from ..core.source import Source, function_source
from ..core.stacks import frames_of, top_frame
from ..core.text.values import shown
from ..debugger.driver import Diverged, Driver, Moves, Position
from ..debugger.picture import MOST_ROWS, Broken, Field, Figure, Picture, Row
from ..threads import Case, ThreadEngine, ThreadRun, thread_bounds
from ..threads.steps import ControlledThread, Controller, Op
from ..threads.verbs import Verb
from .lesson import Lesson
from .lines import SourceLine
from .shared_values import SharedValues, is_data
from .solution import MODULE
from .thread_scenario import ThreadScenario
from .threads import Deed

#: The search for a win goes no deeper, since a thread may count for ever.
MOST_MOVES = 80


@dataclass(frozen=True)
class ThreadsPicture(Picture):
    """Each figure is a thread, and its one envelope is its next move."""

    shared: Sequence[Field] = ()


class LineDriver(Driver):
    def __init__(self, lesson: Lesson) -> None:
        self._program = ThreadScenario(lesson)
        self._engine = ThreadEngine(self._program, thread_bounds(Options(max_steps=20_000)))

    def position(self, moves: Moves) -> Position:
        player, run = self._play(moves, drawn=False)
        offered = [Choice(op.name) for op in player.offered if len(moves) < MOST_MOVES]
        return Position(offered, run.law is not None, player.key)

    def picture(self, moves: Moves) -> ThreadsPicture:
        player, run = self._play(moves, drawn=True)
        rows = player.rows
        failure = run.failure
        broken = None if failure is None else Broken(failure.law, str(failure), (len(rows),))
        ran = rows[-1].to if rows else None
        source = next((each.source for each in player.figures if each.name == ran), None)
        return ThreadsPicture(player.figures, rows[-MOST_ROWS:], len(rows), ran, source, broken, shared=player.shared)

    def trace(self, moves: Moves) -> bytes:
        return self._play(moves, drawn=False)[1].trace()

    def searching(self) -> AbstractContextManager[object]:
        return self._engine.ready()

    def _play(self, moves: Moves, *, drawn: bool) -> tuple["_Player", ThreadRun]:
        player = _Player(moves, self._program.solution.file, drawn)
        run = self._engine.play(Case(0, (0.0, 0.0)), player, [player])
        if self._program.unfit is not None:
            raise self._program.unfit
        if player.moves_left:
            raise Diverged(player.moves_left[-1].name)
        return player, run


class _Player(Observer):
    """As a chooser it makes the moves. As an observer it takes the picture, while each thread is where it stood."""

    def __init__(self, moves: Moves, file: str, drawn: bool) -> None:
        self.moves_left = list(reversed(moves))
        self.offered: list[Op] = []
        self.rows: list[Row] = []
        self.figures: list[Figure] = []
        self.shared: list[Field] = []
        self.key: Hashable = None
        self._file = file
        self._drawn = drawn
        self._move: Op | None = None
        #: The thread whose move is under way, and the deeds of that move and of the whole run.
        self._mover: ControlledThread | None = None
        self._has_done = False
        self._deeds: list[tuple[str, str]] = []
        #: For each thread, the starter's function that it was last in.
        self._sources: dict[str, Source | None] = {}
        self._before: dict[tuple[str, str], str] | None = None

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        ops = [step for step in steps if isinstance(step, Op)]
        own = next((op for op in ops if op.owner is self._mover and op.due <= now), None)
        if own is not None and not isinstance(own.what, SourceLine) and not (self._has_done and type(own.what) is Deed):
            return own
        self._mover = None
        for op in ops:
            if op.verb in (Verb.BEGIN, Verb.END) or op.owner is op.owner.controller.main:
                return op
        self._move = next((op for op in ops if self.moves_left and op.name == self.moves_left[-1].name), None)
        if self._move is None:
            self.offered = sorted(ops, key=lambda op: op.owner.controller.threads.index(op.owner))
        else:
            self.moves_left.pop()
            self._mover = self._move.owner
            self._has_done = False
        return self._move

    def before_step(self, run: Paused, step: Step | Line) -> None:
        assert isinstance(step, Op)
        name = step.owner.thread.name
        if step is self._move and self._drawn:
            self._source_of(step.owner)
            self.rows.append(Row(number := len(self.rows) + 1, name, name, _move_text(step), number))
            if not self.moves_left:
                self._before = self._values(step.owner.controller, SharedValues(step.owner.controller))
        if isinstance(step.what, Deed):
            self._has_done = True
            self._deeds.append((name, step.what.words))
            if self.rows and step is not self._move:
                self.rows[-1] = self.rows[-1]._replace(events=(*self.rows[-1].events, step.what.words))
        if self._drawn and step.verb is Verb.JOIN:  # before the main thread judges the values, which may change them
            self._note_shared(SharedValues(step.owner.controller))

    def finished(self, run: Paused) -> None:
        assert isinstance(run, Controller)
        shared = SharedValues(run)
        self.key = (*map(_state_of, run.threads), shared.key(), *self._deeds)
        if self._drawn:
            if not all(each.ended for each in run.threads[1:]):
                self._note_shared(shared)
            self.figures = [self._figure(each, shared) for each in run.threads[1:]]

    def _note_shared(self, shared: SharedValues) -> None:
        self.shared = self._fields("", shared.texts()) or self.shared

    def _figure(self, thread: ControlledThread, shared: SharedValues) -> Figure:
        name = thread.thread.name
        op = thread.op
        mail = [Envelope(op.name, name, name, _move_text(op), "step")] if op is not None and op in self.offered else []
        waits_for, waits_on = shared.wait_of(thread) if op is not None and op.is_blocked else (None, None)
        fields = self._fields(name, self._locals(thread))
        source = self._source_of(thread)
        return Figure(name, fields, mail, thread.ended, waits_for, waits_on, source, shared.held_by(thread))

    def _fields(self, owner: str, values: dict[str, str]) -> list[Field]:
        before = self._before
        return [
            Field(key, each, before is not None and before.get((owner, key)) != each) for key, each in values.items()
        ]

    def _values(self, run: Controller, shared: SharedValues) -> dict[tuple[str, str], str]:
        owners = {"": shared.texts(), **{each.thread.name: self._locals(each) for each in run.threads[1:]}}
        return {(owner, key): each for owner, values in owners.items() for key, each in values.items()}

    def _frame(self, thread: ControlledThread) -> FrameType | None:
        frames = () if thread.ended else frames_of(top_frame(thread.thread))
        return next((each for each in frames if each.f_code.co_filename == self._file), None)

    def _locals(self, thread: ControlledThread) -> dict[str, str]:
        frame = self._frame(thread)
        values = {} if frame is None else dict(frame.f_locals)
        names = SharedValues(thread.controller).names if values else {}
        texts = {key: shown(each) if is_data(each) else names.get(id(each)) for key, each in values.items()}
        return {key: text for key, text in texts.items() if text is not None and key != "self"}

    def _source_of(self, thread: ControlledThread) -> Source | None:
        """Its class from its function on, or else all that is left of the file, so that what comes next shows."""
        if (frame := self._frame(thread)) is None or (function := function_source(frame.f_code)) is None:
            last = self._sources.get(thread.name)
            return last and last._replace(marked=())
        first = function.first
        lines = list(function.lines)
        margin = len(head := getline(self._file, first)) - len(head.lstrip())
        while (line := getline(self._file, first + len(lines))) and not line[:margin].strip():
            lines.append(line[margin:].rstrip())
        text = "\n".join(lines).rstrip().splitlines()
        source = self._sources[thread.name] = function._replace(lines=text, marked={frame.f_lineno})
        return source


def _move_text(op: Op) -> str:
    if isinstance(op.what, SourceLine | Deed):
        return op.what.words
    return "wakes up" if op.verb in (Verb.CONDITION, Verb.EVENT, Verb.SLEEP) else "stops waiting"


def _state_of(thread: ControlledThread) -> Hashable:
    """Where it stands, and its variables, in each of the lesson's and the starter's functions."""
    if thread.ended:
        return None
    frames = (each for each in frames_of(top_frame(thread.thread)) if is_program(each.f_code.co_filename))
    ours = (each for each in frames if each.f_globals is vars(sys.modules[MODULE]) or "exercise" in each.f_globals)
    places = [
        (frame.f_lasti, *(shown(each, 4, 100) for each in dict(frame.f_locals).values() if is_data(each)))
        for frame in ours
    ]
    return thread.op and (thread.op.verb, thread.op.is_blocked), *places
