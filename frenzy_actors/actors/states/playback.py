"""Plays paths from the graph of states on the ordinary engine, which has the last word on every failure."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from ...core.choice import Chooser
from ...core.choosers import Fifo
from ...core.engine import Run
from ...core.failure import Kind, RunFailure
from ..messages import END_OF_TIME, Delivery
from ..schedulers.controlled import ControlledScheduler
from ..searchable import Case
from .livelock import Livelock
from .route import Overtime, Route
from .space import Space


class Player(Protocol):
    """The ordinary engine."""

    def begin(self, case: Case, lines: list[Delivery]) -> ControlledScheduler: ...

    def play(self, case: Case, chooser: Chooser) -> Run[Case]: ...

    def play_to(self, failure: Callable[[], RunFailure | None], case: Case, chooser: Chooser) -> Run[Case]: ...


class Playback:
    """A path is a list of steps' labels."""

    def __init__(self, engine: Player, case: Case, space: Space) -> None:
        self._engine = engine
        self._case = case
        self._space = space

    def path(self, path: Sequence[int]) -> tuple[Run[Case], bool]:
        """The run, and whether it could take the whole path."""
        route = self._route(path)
        return self._play(self._long_enough(path) if self._case.program.forever else self._case, route), route.arrived

    def livelock(self, livelock: Livelock) -> Run[Case]:
        """The way in, and once round the loop."""
        route = self._route(path := [*livelock.way_in, *livelock.loop])
        case = self._case if self._space.detail.horizon else self._long_enough(path)
        return self._engine.play_to(lambda: _as_failure(livelock, route), case, route)

    def stuck_after(self, path: Sequence[int]) -> Run[Case] | None:
        """The run that goes on fairly from a path, if that is stuck."""
        run = self._play(self._case, self._route(path, Fifo()))
        return run if _is_stuck(run) else None

    def never_ends_after(self, path: Sequence[int]) -> bool:
        """Whether a run that went on fairly, past the system's seconds, would show no sign of ending."""
        overtime = Overtime()
        run = self._play(replace(self._case, seconds=END_OF_TIME), self._route(path, overtime))
        return overtime.gave_up or _is_stuck(run)

    def _route(self, path: Sequence[int], then: Chooser | None = None) -> Route:
        return Route([self._space.step_of(label) for label in path], then)

    def _play(self, case: Case, route: Route) -> Run[Case]:
        run = self._engine.play(case, route)
        self._space.freezer.shared.accept_changes()
        return run

    def _long_enough(self, path: Sequence[int]) -> Case:
        """The case, with time for every timer on a path and for those that it leaves waiting."""
        longest = max((letter.delay for letter in self._space.mail.letters.values), default=0.0)
        return replace(self._case, seconds=max(self._case.seconds, sum(map(self._space.delay_of, path)) + longest))


def _is_stuck(run: Run[Case]) -> bool:
    return run.failure is not None and run.failure.kind is Kind.STUCK


def _as_failure(livelock: Livelock, route: Route) -> RunFailure | None:
    if not route.arrived:
        return None
    loop = [step.delivery for step in route.taken[len(livelock.way_in) :]]
    steps = f"deliveries {loop[0].n} to {loop[-1].n}" if len(loop) > 1 else f"delivery {loop[0].n}"
    missed = "it never comes to rest" if livelock.goal is None else f"{livelock.goal!r} never comes true"
    reason = f"{steps} can repeat for ever, though no message is kept waiting, and {missed}"
    return RunFailure(Kind.LIVELOCK, reason, deliveries=loop)
