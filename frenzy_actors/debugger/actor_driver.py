"""Drives our own actors on the stepper. A move is one delivery."""

from collections.abc import Callable, Sequence

from ..actors.actor import AnyActor
from ..actors.drawn import Drawn
from ..actors.engine import ActorEngine
from ..actors.messages import Delivery
from ..actors.recording import as_line
from ..actors.schedulers.pending_mail import DeliveryStep
from ..actors.searchable import Case
from ..actors.story.fields import Fields, fields_of
from ..actors.story.inspection import inspect
from ..core.choice import Choice, Chooser, Step
from ..core.choosers import Repeat, choices_of
from ..core.source import Footprints
from .driver import Diverged, Driver, Moves, Position, order_of
from .picture import LATELY, MOST_ACTORS, MOST_ROWS, Broken, Figure, Picture, Row, row_of


class Opening:
    """Takes the steps that set a puzzle up, for as long as any is on offer."""

    def __init__(self, sets_up: Callable[[DeliveryStep], bool]) -> None:
        self._sets_up = sets_up

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        return next((step for step in steps if isinstance(step, DeliveryStep) and self._sets_up(step)), None)


class ActorDriver(Driver):
    """It keeps its stepper, so a move costs one step. Only a move after an undo plays the run again."""

    def __init__(self, engine: ActorEngine, case: Case, opening: Chooser, extras: tuple[str, ...] = ()) -> None:
        """Actors whose names begin with one of `extras` are left out of the picture while they have no mail."""
        self._engine = engine
        self._case = case
        self._extras = extras
        self._begin()
        while (steps := self._stepper.steps()) and (step := opening.choose(steps, self._stepper.now())):
            assert isinstance(step, DeliveryStep)
            self._take(step)
        self._opening = choices_of(self._stepper.taken)
        self._moves: list[Choice] = []

    def position(self, moves: Moves) -> Position:
        self._reach(moves)
        stepper = self._stepper
        onward = [Choice(step.name, fault) for step in stepper.steps() for fault in (None, *step.faults)]
        return Position(onward, self._broken() is not None, order_of(stepper.taken[len(self._opening) :]))

    def picture(self, moves: Moves) -> Picture:
        self._reach(moves[:-1])
        stepper = self._stepper
        before = None
        source = None
        if moves:
            chosen = self._find(moves[-1])
            actor = None if chosen.fault == "lost" else stepper.actors.get(chosen.actor)
            before = None if actor is None else fields_of(actor)
            footprints = Footprints(actor)
            with footprints.following():
                self._take(chosen)
            self._moves.append(moves[-1])
            source = None if actor is None else footprints.source()
        stepper.journal.flush()
        rows = [row_of(as_line(each), each.events) for each in self._lines[-MOST_ROWS:]]
        ran = stepper.taken[-1].actor if stepper.taken else None
        actors = self._figures(ran, before, rows)
        source = source or next((each.source for each in actors if each.name == ran), None)
        snapshot = next((each.snapshot() for each in stepper.cast.values() if isinstance(each, Drawn)), None)
        return Picture(actors, rows, len(self._lines), ran, source, self._broken(), snapshot, stepper.now())

    def _figures(self, ran: str | None, before: Fields | None, rows: Sequence[Row]) -> list[Figure]:
        stepper = self._stepper
        everyone = {**stepper.cast, **self._known, **stepper.actors}
        lately = [name for row in reversed(rows[-LATELY:]) for name in (row.to, row.sender) if name in everyone]
        busy = dict.fromkeys([*lately, *(step.actor for step in stepper.steps()), *stepper.actors])
        shown = set(list(busy)[:MOST_ACTORS])
        seen = inspect(stepper, [(name, everyone.get(name)) for name in {**everyone, **busy} if name in shown])
        return [
            Figure.of(each, before if each.name == ran else None)
            for each in seen
            if each.mail or not each.name.startswith(self._extras)
        ]

    def trace(self, moves: Moves) -> bytes:
        return self._engine.play(self._case, Repeat([*self._opening, *moves])).trace()

    def _begin(self) -> None:
        self._lines: list[Delivery] = []
        self._known: dict[str, AnyActor] = {}
        self._stepper = self._engine.begin(self._case, self._lines)
        self._stepper.shares_clock = True

    def _reach(self, moves: Moves) -> None:
        if self._moves != list(moves[: len(self._moves)]):
            self._begin()
            self._moves = []
            for choice in self._opening:
                self._take(self._find(choice))
        for choice in moves[len(self._moves) :]:
            self._take(self._find(choice))
            self._moves.append(choice)

    def _find(self, choice: Choice) -> DeliveryStep:
        chosen = Repeat([choice]).choose(self._stepper.steps(), self._stepper.now())
        if not isinstance(chosen, DeliveryStep):
            raise Diverged(choice.name)
        return chosen

    def _take(self, chosen: DeliveryStep) -> None:
        if (actor := self._stepper.actors.get(chosen.actor)) is not None:
            self._known[chosen.actor] = actor
        self._stepper.take(chosen)

    def _broken(self) -> Broken | None:
        stepper = self._stepper
        if not (stepper.steps() or stepper.interrupted or stepper.outcome):
            stepper.journal.flush()
            stepper.journal.readers.clear()  # timers that lie past the end are no part of the picture
            stepper.finish()
        if violations := stepper.journal.laws.violations:
            broken = Broken.of(violations[0])
            return broken.at(len(self._lines)) if stepper.outcome else broken
        return None if stepper.failure is None else Broken("crash", str(stepper.failure), (stepper.journal.count,))
