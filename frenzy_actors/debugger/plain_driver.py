"""Drives a plain pykka program under the baton.

Every tiny operation is a step there, so only some verbs are moves. A move takes its step, and then every step that
is no move. A send is shown as an envelope on its way, and its receiver handles it as soon as it is free to.
"""

import sys
import threading
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from types import FrameType

from ..core.choice import Bounds, Choice, Step
from ..core.choosers import Repeat
from ..core.stacks import is_users, site_of
from ..plain.control.paused import Paused, paused
from ..plain.control.playing import Case, PlainRun, play
from ..plain.control.scheduler import ThreadController
from ..plain.control.steps import Op
from ..plain.patches import install
from ..plain.program import PlainProgram
from ..plain.records import MessageRecord
from ..plain.state import RunFailure
from .driver import Diverged, Driver, Moves, Position, order_of
from .picture import (
    MOST_ACTORS,
    MOST_MAIL,
    MOST_ROWS,
    Broken,
    Envelope,
    Fields,
    Figure,
    Picture,
    Row,
    compared,
    fields_of,
)
from .source import Source, class_source, function_source

#: The verbs that are moves in a program that we know nothing about. So is any step that moves the clock.
USUAL_VERBS = frozenset({"send", "alive", "lock", "set", "clear", "is-set", "put", "get", "look-up"})


class PlainDriver(Driver):
    """Threads cannot be kept paused or copied, so each picture plays the run again."""

    def __init__(
        self, program: PlainProgram, case: Case, bounds: Bounds, verbs: Collection[str], opening: Moves = ()
    ) -> None:
        self.case, self.bounds, self.verbs, self.opening = case, bounds, verbs, opening
        self._program = program

    def position(self, moves: Moves) -> Position:
        controller, run = self._play(moves, drawn=False)
        return Position([Choice(op.name) for op in controller.offered], run.law is not None, order_of(run.steps))

    def picture(self, moves: Moves) -> Picture:
        controller = self._play(moves, drawn=True)[0]
        failure, actors = controller.failure, controller.figures
        rows = [
            Row(n, each.sender, each.to, letter_text(each), controller.sent.get(id(each), n - 1), _fate(each))
            if isinstance(each, MessageRecord)
            else Row(n, each[0], each[0], each[1], n)
            for n, each in enumerate(controller.history, 1)
        ]
        broken = None if failure is None else Broken(failure.law, failure.headline, (len(rows),))
        telling = sorted(actors, key=lambda each: (not (failure and each.waits_for), each.name != controller.ran))
        sources = (
            each.source
            for each in telling
            if each.name in (controller.ran, controller.mover) or (failure and each.waits_for)
        )
        source = next(filter(None, sources), None) or self._program_source()
        return Picture(actors, rows[-MOST_ROWS:], len(rows), controller.ran, source, broken)

    def _program_source(self) -> Source | None:
        code = getattr(self._program._function, "__code__", None)
        return function_source(code) if code is not None and is_users(code.co_filename) else None

    def trace(self, moves: Moves) -> bytes:
        return self._play(moves, drawn=False)[1].trace()

    def searching(self) -> AbstractContextManager[object]:
        return install.controlling()

    def _play(self, moves: Moves, *, drawn: bool) -> tuple["_Driven", PlainRun]:
        controller = _Driven(self, moves, drawn)
        run = play(self._program, self.case, controller)
        if controller.moves_left:
            raise Diverged(controller.moves_left[-1].name)
        return controller, run


class _Driven(ThreadController):
    """Makes the moves, and takes the picture as the run ends, while each thread is still where it stood."""

    def __init__(self, driver: PlainDriver, moves: Moves, drawn: bool) -> None:
        super().__init__(driver.case.seed, self, driver.bounds, set())
        self.moves_left = list(reversed(moves))
        self.offered: list[Op] = []
        self.figures: list[Figure] = []
        self.ran: str | None = None
        self.mover: str | None = None
        #: The chart's rows: each letter, and each other move as its thread and its text.
        self.history: list[MessageRecord | tuple[str, str]] = []
        self._drawing = True
        #: How many rows there were when each letter set out, by the letter's id.
        self.sent: dict[int, int] = {}
        self._opening, self._verbs, self._drawn = Repeat(driver.opening), driver.verbs, drawn
        self._before: dict[str, Fields] = {}

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        ops = [step for step in steps if isinstance(step, Op)]
        for op in ops:
            if op.verb == "send":
                self.sent.setdefault(id(op.what), len(self.history))
        if (step := self._opening.choose(steps, now)) is not None:
            return step
        if (routine := next((op for op in ops if op.verb not in self._verbs and op.due <= now), None)) is not None:
            return routine
        move = next((op for op in ops if self.moves_left and op.name == self.moves_left[-1].name), None)
        if move is None:
            self.offered = ops
            return None
        self.moves_left.pop()
        if self._drawn and move.verb != "send":
            self.history.append((move.actor, _step_text(move, _frames().get(move.controlled.thread.ident or 0))))
        if self._drawn and not self.moves_left:
            self.mover = move.actor
            self._before = {each.name: fields_of(each.actor) for each in self.threads if each.actor is not None}
            self.ran = move.what.to if move.verb == "send" else move.actor
        return move

    def note(self, record: MessageRecord) -> None:
        super().note(record)
        if self._drawing and record.kind != "finish":
            self.history.append(record)

    def close(self, failure: RunFailure | None) -> None:
        if self._drawn and not self.closing and self.steps:
            frames = _frames()
            idents = {each.name: each.thread.ident or 0 for each in self.threads}
            everyone = paused(self.steps)
            busy = sorted(everyone, key=lambda each: (each.step not in self.offered, each.ended))[:MOST_ACTORS]
            self.figures = [
                self._figure(each, everyone, None if each.ended else frames.get(idents[each.name]), failure)
                for each in everyone
                if each in busy
            ]
        self._drawing = False  # mail that is still unread stays in its mailbox, and is no row
        super().close(failure)

    def _figure(
        self, thread: Paused, everyone: Sequence[Paused], frame: FrameType | None, failure: RunFailure | None
    ) -> Figure:
        name, actor, over = thread.name, thread.actor, "The run is over" if failure else None
        held = over or f"It is in the mailbox, and {name} takes one message at a time"
        mail = [self._envelope(each, f"{name}/{index}", held) for index, each in enumerate(thread.mail[:MOST_MAIL])]
        for op in (each.step for each in everyone if each.step is not None):
            if op in self.offered or (over and op.verb == "send"):
                if op.verb == "send" and op.what.to == name:
                    mail.append(self._envelope(op.what, op.name, over))
                elif op.verb != "send" and op.actor == name:
                    text = _step_text(op, frame)
                    mail.append(Envelope(op.name, name, name, text, "timer" if op.due > self.now() else "step"))
        return Figure(
            name,
            () if actor is None else compared(self._before.get(name), fields_of(actor)),
            mail,
            thread.ended or (actor is None and site_of(frame) is None and thread.step not in self.offered),
            thread.waits_for,
            thread.waits_on,
            _where(frame) or (None if actor is None else class_source(type(actor))),
        )

    def _envelope(self, record: MessageRecord, name: str, held: str | None) -> Envelope:
        return Envelope(name, record.sender, record.to, letter_text(record), sent=self.sent.get(id(record)), held=held)


def _frames() -> dict[int, FrameType]:
    """Where each thread is, leaving out this file's own frames."""
    frame = sys._getframe()
    while frame.f_code.co_filename == __file__ and frame.f_back is not None:
        frame = frame.f_back
    return sys._current_frames() | {threading.get_ident(): frame}


def _step_text(op: Op, frame: FrameType | None) -> str:
    site = site_of(frame)
    if op.verb == "alive":
        return "is_alive()"
    return site.source.rstrip(":") if site and site.source and op.verb in ("lock", "sleep") else op.noun()


def letter_text(record: MessageRecord) -> str:
    if record.kind == "reply":
        return f"{'raise' if record.raised else 'return'} {record.text}"
    return "Start" if record.kind == "start" else record.text


def _fate(record: MessageRecord) -> str | None:
    return "crashed" if record.crashed else "dropped" if record.dropped else None


def _where(frame: FrameType | None) -> Source | None:
    """The user's function in which a thread stands."""
    site = site_of(frame)
    while site is not None and frame is not None:
        if (frame.f_code.co_filename, frame.f_code.co_name) == (site.file, site.function):
            return function_source(frame.f_code, {site.line})
        frame = frame.f_back
    return None
