"""Drives a plain program in a controlled run.

Every tiny operation is a step there, so only some verbs are moves. A move takes its step, and then every step that
is no move. A send is shown as an envelope on its way, and its receiver handles it as soon as it is free to.
"""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from ..actors.story.fields import Fields, fields_of
from ..core.choice import Choice, Step
from ..core.choosers import Repeat
from ..core.inspection import Observer, Paused
from ..core.origin import is_program
from ..core.record import Line
from ..core.source import function_source
from ..threads import Case, ThreadEngine, ThreadRun
from ..threads.steps import Controller, Op
from ..threads.story.inspection import inspect, step_text, values_of
from ..threads.verbs import Verb
from .driver import Diverged, Driver, Moves, Position, order_of
from .picture import MOST_ACTORS, MOST_ROWS, Broken, Figure, Picture, Row, row_of

#: The verbs that are moves in a program that we know nothing about. So is any step that moves the clock.
USUAL_VERBS = frozenset(
    {Verb.SEND, Verb.ALIVE, Verb.LOCK, Verb.SET, Verb.CLEAR, Verb.IS_SET, Verb.PUT, Verb.GET, Verb.LOOK_UP}
    | {Verb.READ, Verb.WRITE, Verb.SIZE, Verb.LOCKED, Verb.RECEIVE, Verb.TRANSMIT}
)


class ThreadDriver(Driver):
    """Threads cannot be kept paused or copied, so each picture plays the run again."""

    def __init__(self, engine: ThreadEngine, case: Case, verbs: Collection[str], opening: Moves = ()) -> None:
        self._engine = engine
        self._case = case
        self._verbs = verbs
        self._opening = opening

    def position(self, moves: Moves) -> Position:
        player, run = self._play(moves, drawn=False)
        return Position([Choice(op.name) for op in player.offered], run.law is not None, order_of(run.steps))

    def picture(self, moves: Moves) -> Picture:
        player, run = self._play(moves, drawn=True)
        failure = run.failure
        actors = player.figures
        rows = player.rows
        broken = None if failure is None else Broken(failure.law, str(failure), (len(rows),))
        telling = sorted(actors, key=lambda each: (not (failure and each.waits_for), each.name != player.ran))
        sources = [
            each.source for each in telling if each.name in (player.ran, player.mover) or (failure and each.waits_for)
        ]
        code = getattr(self._engine.program.function, "__code__", None)
        sources += [function_source(code)] if code is not None and is_program(code.co_filename) else []
        return Picture(actors, rows[-MOST_ROWS:], len(rows), player.ran, next(filter(None, sources), None), broken)

    def trace(self, moves: Moves) -> bytes:
        return self._play(moves, drawn=False)[1].trace()

    def searching(self) -> AbstractContextManager[object]:
        return self._engine.ready()

    def _play(self, moves: Moves, *, drawn: bool) -> tuple["_Player", ThreadRun]:
        player = _Player(self._opening, moves, self._verbs)
        run = self._engine.play(self._case, player, [player] if drawn else [])
        if player.moves_left:
            raise Diverged(player.moves_left[-1].name)
        return player, run


class _Player(Observer):
    """As a chooser it makes the moves. As an observer it takes the picture, while each thread is where it stood."""

    def __init__(self, opening: Moves, moves: Moves, verbs: Collection[str]) -> None:
        self.moves_left = list(reversed(moves))
        self.offered: list[Op] = []
        self.figures: list[Figure] = []
        #: A row for each message, and for each other move.
        self.rows: list[Row] = []
        self.ran: str | None = None
        self.mover: str | None = None
        self._opening = Repeat(opening)
        self._verbs = verbs
        self._move: Op | None = None
        self._before: dict[str, Fields] = {}
        self._rows_before_step: list[int] = []
        self._drawing = True

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        ops = [step for step in steps if isinstance(step, Op)]
        routine = (op for op in ops if op.verb not in self._verbs and op.due <= now)
        if (step := self._opening.choose(steps, now) or next(routine, None)) is not None:
            return step
        self._move = next((op for op in ops if self.moves_left and op.name == self.moves_left[-1].name), None)
        if self._move is None:
            self.offered = ops
        else:
            self.moves_left.pop()
        return self._move

    def before_step(self, run: Paused, step: Step | Line) -> None:
        self._rows_before_step.append(number := len(self.rows))
        assert isinstance(step, Op)
        name = step.owner.title
        controller = step.owner.controller
        is_move = step is self._move
        # The opening of a run with no messages would otherwise leave no row.
        if step.verb is not Verb.SEND and (is_move or (step.verb in self._verbs and not controller.records)):
            self.rows.append(Row(number + 1, name, name, step_text(step), number + 1))
        if is_move and not self.moves_left:
            self.mover = name
            self.ran = step.message.to if step.verb is Verb.SEND else name
            self._before = {
                each.title: fields_of(each.actor) if each.actor else values_of(each) for each in controller.threads
            }

    def delivered(self, run: Paused, line: Line) -> None:
        assert isinstance(run, Controller)
        if self._drawing:  # mail that is still unread at the end stays in its mailbox, and is no row
            sent = self._row_at(run.records[-1].offered_at)
            row = row_of(line)
            titles = {each.name: each.title for each in run.threads}
            row = row._replace(sender=titles.get(row.sender, row.sender), to=titles.get(row.to, row.to))
            self.rows.append(row._replace(n=len(self.rows) + 1, sent=len(self.rows) if sent is None else sent))

    def finished(self, run: Paused) -> None:
        assert isinstance(run, Controller)
        self._drawing = False
        everyone = inspect(run, self.offered)
        movers = {op.owner.title for op in self.offered}
        busy = sorted(everyone, key=lambda each: (each.name not in movers, each.ended))[:MOST_ACTORS]
        for each in (each for each in everyone if any(each is other for other in busy)):
            mail = [replace(envelope, sent=self._row_at(envelope.sent)) for envelope in each.mail]
            self.figures.append(Figure.of(replace(each, mail=mail), self._before.get(each.name)))

    def _row_at(self, steps: int | None) -> int | None:
        """How many rows there were after this many steps."""
        return None if steps is None else next(iter(self._rows_before_step[steps : steps + 1]), len(self.rows))
