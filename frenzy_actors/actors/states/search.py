"""The search by states: every step from every distinct state, of the actors that really run.

A state is each actor's fields, the mail and timers on their way, the faults that are left, and the laws' fields
(space.py). Fields are frozen into values (freezing.py), so a handler runs once for each distinct input (handlers.py),
and so does a law (judging.py). Whatever else handlers can reach is watched, and must not change (sharing.py).

The search goes breadth first (explorer.py), so its first failure is a shortest one. Loops are looked for in the graph
of states as that grows (livelock.py). Nothing is reported until the ordinary engine has played it (route.py).

Time and the count of deliveries are left out of a state at first, or no loop would ever close. If a handler reads the
clock, a law computes with a delivery's number, or a path outlasts the system's seconds, it begins again with that
`Detail` in each state.
"""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from ...core.choice import Chooser
from ...core.choosers import Fifo
from ...core.engine import Run, Survey
from ...core.failure import Kind, RunFailure
from ...core.watchdog import run_watched
from ..messages import INSTANT, Delivery
from ..schedulers.controlled import ControlledScheduler
from ..schedulers.virtual import MOST_IN_AN_INSTANT
from ..searchable import Case
from ..watchdog import GRACE_SECONDS
from .explorer import Explorer
from .livelock import Livelock
from .objects import Refusal
from .remarks import causes_of_growth
from .route import Route
from .space import Space
from .tables import Detail, NeedsDetail
from .watchdog import SearchWatch

#: Loops are first looked for at this many states, and then whenever there are this many times more.
_FIRST_LOOK, _LOOK_GROWTH = 2000, 10


class Player(Protocol):
    """The ordinary engine."""

    def begin(self, case: Case, lines: list[Delivery]) -> ControlledScheduler: ...

    def play(self, case: Case, chooser: Chooser) -> Run[Case]: ...

    def play_to(self, failure: Callable[[], RunFailure | None], case: Case, chooser: Chooser) -> Run[Case]: ...


class StateSearch:
    def __init__(self, engine: Player, case: Case, max_states: int, progress: Callable[[int], None]) -> None:
        self._engine, self._case, self._max_states, self._progress = engine, case, max_states, progress
        self._forever = case.program.forever
        self._watch = SearchWatch(self._position, case.seconds + GRACE_SECONDS)
        self._explorer: Explorer | None = None
        self._failing: Run[Case] | None = None
        self._assumptions: list[str] = []

    def survey(self) -> Survey[Case]:
        interrupted = False
        try:
            run_watched(self._search, self._watch.of, "stepper")
        except KeyboardInterrupt:
            interrupted = True
        if (explorer := self._explorer) is None:
            return Survey(interrupted=interrupted, failing=self._failing)
        is_full = explorer.is_full and self._failing is None and not interrupted
        return Survey(
            states=explorer.states,
            starting=explorer.starting,
            steps=len(explorer.graph.targets),
            depth=explorer.depth,
            failing=self._failing,
            is_full=is_full,
            interrupted=interrupted,
            advice=list(causes_of_growth(explorer.space)) if is_full else [],
            assumptions=[*self._assumptions_on_time(explorer.space), *self._assumptions],
        )

    def _position(self) -> object:
        """Changes with every handler and law that returns."""
        return self._explorer and (self._explorer.graph.expanded, len(self._explorer.space.handlers.effects))

    def _search(self) -> None:
        detail = Detail(horizon=not (self._case.program.comes_to_rest or self._forever))
        try:
            while True:
                try:
                    self._failing = self._search_with(detail)
                    return
                except NeedsDetail as need:
                    detail = replace(need.detail, horizon=need.detail.horizon or need.detail.clock is not None)
                if detail.clock is not None and self._forever:
                    raise Refusal(f"it runs for ever and the time is read by {detail.clock}, so no state comes twice")
        finally:
            self._watch.stopped.set()

    def _search_with(self, detail: Detail) -> Run[Case] | None:
        self._explorer = None
        stepper = self._engine.begin(self._case, [])
        if stepper.interrupted:  # a law is broken before the first step
            return self._engine.play(self._case, Route([]))
        space = Space(self._case, stepper, detail)
        self._explorer = explorer = Explorer(space, self._max_states, forever=self._forever)
        #: For each state, the seconds of all the timers on the shortest path to it.
        waited, most_waited = array("d", [0.0]), self._case.seconds + INSTANT
        next_look, deepest = _FIRST_LOOK, stepper.bounds.max_steps or MOST_IN_AN_INSTANT
        while not explorer.done:
            explorer.expand_level(self._ends_well, self._report)
            graph = explorer.graph
            if explorer.done:
                break
            if graph.expanded >= next_look:
                next_look = graph.expanded * _LOOK_GROWTH
                if run := self._livelock():
                    return run
            if explorer.depth > deepest:
                deepest += 1 if stepper.bounds.max_steps else deepest
                path = graph.path_to(len(graph.parents) - 1)
                if run := self._try(path) if stepper.bounds.max_steps else self._endless(path):
                    return run
            if self._ignores_end(space):
                new = range(len(waited), len(graph.parents))
                waited.extend(waited[graph.parents[each]] + space.delay_of(graph.label_into(each)) for each in new)
                if waited[latest := max(new, key=waited.__getitem__)] > most_waited:
                    most_waited = 1.25 * waited[latest]
                    if run := self._try(graph.path_to(latest)):
                        return run
        explorer.forget_states()
        space.judging.check_copies()
        if explorer.failing is not None:
            return self._try(explorer.failing) or self._unrepeatable()
        space.freezer.shared.check_caches()
        space.handlers.check_repeatable()
        return self._livelock() or (None if explorer.is_full else self._past_limits(stepper.bounds.max_steps))

    def _past_limits(self, max_steps: int | None) -> Run[Case] | None:
        """The shortest path to a state may keep within the seconds and the steps, where another does not."""
        assert self._explorer is not None
        space, graph = self._explorer.space, self._explorer.graph
        if self._ignores_end(space):
            if (path := graph.heaviest_path(space.delay_of)) is None:
                self._assumptions.append(f"a run that polls is not cut off at the system's {self._case.seconds:g} s.")
            elif sum(map(space.delay_of, path)) > self._case.seconds:
                raise NeedsDetail(replace(space.detail, horizon=True))
        if max_steps is not None:
            if (path := graph.heaviest_path(space.is_handled)) is None:
                self._assumptions.append("a run that goes round a loop is not held to the limit on steps.")
            elif sum(map(space.is_handled, path)) > max_steps:
                return self._try(path) or self._unrepeatable()
        return None

    def _endless(self, path: Sequence[int]) -> Run[Case] | None:
        """States may never repeat, as with a count. It is stuck if it also has no end when the order turns fair."""
        assert self._explorer is not None
        if self._forever:
            return None
        space = self._explorer.space
        run = self._engine.play(
            self._case, Route([space.step_of(each) for each in path[: MOST_IN_AN_INSTANT // 2]], Fifo())
        )
        space.freezer.shared.accept_changes()
        return run if run.failure is not None and run.failure.kind is Kind.STUCK else None

    def _ignores_end(self, space: Space) -> bool:
        return space.mail.has_timers and not (space.detail.horizon or self._forever)

    def _report(self) -> None:
        assert self._explorer is not None
        if self._watch.stopping.is_set():
            raise KeyboardInterrupt
        self._progress(self._explorer.states)

    def _ends_well(self, state: int, number: int) -> bool:
        assert self._explorer is not None
        if self._case.program.liveness_timeout:  # the ordinary engine lets it go on, to see that it still moves
            return self._try(self._explorer.graph.path_to(number)) is None
        return self._explorer.space.ends_well(state)

    def _try(self, path: Sequence[int]) -> Run[Case] | None:
        """Play a path, and return the run if it fails."""
        assert self._explorer is not None
        space = self._explorer.space
        route = Route([space.step_of(label) for label in path])
        run = self._engine.play(self._long_enough(path) if self._forever else self._case, route)
        space.freezer.shared.accept_changes()
        if run.law is not None:
            return run
        if route.arrived:
            return None
        if not self._ignores_end(space):
            return self._unrepeatable()
        if livelock := self._livelock():  # which the run's end would hide
            return livelock
        raise NeedsDetail(replace(space.detail, horizon=True))

    def _livelock(self) -> Run[Case] | None:
        assert self._explorer is not None
        if (livelock := self._explorer.livelock()) is None:
            return None
        path = [*livelock.way_in, *livelock.loop]
        route = Route([self._explorer.space.step_of(label) for label in path])
        case = self._case if self._explorer.space.detail.horizon else self._long_enough(path)
        run = self._engine.play_to(lambda: _as_failure(livelock, route), case, route)
        return self._unrepeatable() if run.law is None else run

    def _long_enough(self, path: Sequence[int]) -> Case:
        """The case, with time for every timer on a path and for those that it leaves waiting."""
        assert self._explorer is not None
        space = self._explorer.space
        needed = sum(map(space.delay_of, path)) + max((each.delay for each in space.mail.letters.values), default=0)
        return replace(self._case, seconds=max(self._case.seconds, needed))

    def _unrepeatable(self) -> Run[Case]:
        raise Refusal(
            "it is not deterministic: a path went another way when it was played again. A handler may depend only "
            "on its own state, the message, sender, now and random"
        )

    def _assumptions_on_time(self, space: Space) -> Iterator[str]:
        if self._forever:
            goals = "" if space.has_goals else " Its laws name nothing that must eventually happen."
            yield f"it is meant to run for ever, so no run ends at the system's seconds.{goals}"
        elif space.mail.has_later_timers and self._case.program.comes_to_rest:
            yield (
                f"a run ends at the system's {self._case.seconds:g} s. Some timers were due later, and were not "
                "played, so whether it would come to rest is not known."
            )
        if space.detail.clock is not None and space.mail.has_timers:
            yield "the clock, which is read, moves only to a timer's time."


def can_search(engine: Player, case: Case) -> bool:
    try:
        Space(case, engine.begin(case, []), Detail())
    except Refusal:
        return False
    return True


def _as_failure(livelock: Livelock, route: Route) -> RunFailure | None:
    if not route.arrived:
        return None
    loop = [step.delivery for step in route.taken[len(livelock.way_in) :]]
    steps = f"deliveries {loop[0].n} to {loop[-1].n}" if len(loop) > 1 else f"delivery {loop[0].n}"
    missed = "it never comes to rest" if livelock.goal is None else f"{livelock.goal!r} never comes true"
    reason = f"{steps} can repeat for ever, though no message is kept waiting, and {missed}"
    return RunFailure(Kind.LIVELOCK, reason, deliveries=loop)
