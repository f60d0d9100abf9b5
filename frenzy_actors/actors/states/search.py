"""The search by states: every step from every distinct state, of the actors that really run.

A state is each actor's fields, the mail and timers on their way, the faults that are left, and the laws' fields
(space.py). Fields are frozen into values (freezing.py), so a handler runs once for each distinct input (handlers.py),
and so does a law (judging.py). Whatever else handlers can reach is watched, and must not change (sharing.py).

The search goes breadth first (explorer.py), so its first failure is a shortest one. Loops are looked for in the graph
of states as that grows (livelock.py). Nothing is reported until the ordinary engine has played it (playback.py).

Time and the count of deliveries are left out of a state at first, or no loop would ever close. If a handler reads the
clock, a law computes with a delivery's number, or a path outlasts the system's seconds, it begins again with that
`Detail` in each state (attempt.py).
"""

from collections.abc import Callable
from dataclasses import replace

from ...core.engine import Run, Survey
from ...core.process.watchdog import run_watched
from ..searchable import Case
from ..watchdog import patience_in_a_search
from .objects import Refusal
from .playback import Player
from .remarks import causes_of_growth
from .route import Route
from .space import Space
from .state_pass import StatePass
from .tables import Detail, NeedsDetail
from .watchdog import SearchWatch


class StateSearch:
    def __init__(self, engine: Player, case: Case, max_states: int, progress: Callable[[int], None]) -> None:
        self._engine = engine
        self._case = case
        self._max_states = max_states
        self._progress = progress
        self._watch = SearchWatch(self._position, patience_in_a_search(case.program, case.seconds))
        self._attempt: StatePass | None = None
        self._failing: Run[Case] | None = None

    def survey(self) -> Survey[Case]:
        interrupted = False
        try:
            run_watched(self._search, self._watch.of, "stepper")
        except KeyboardInterrupt:
            interrupted = True
        if (attempt := self._attempt) is None:
            return Survey(interrupted=interrupted, failing=self._failing)
        explorer = attempt.explorer
        is_full = explorer.is_full and self._failing is None and not interrupted
        return Survey(
            states=explorer.states,
            starting=explorer.starting,
            steps=len(explorer.graph.targets),
            depth=explorer.depth,
            failing=self._failing,
            is_full=is_full,
            is_cut_off=attempt.is_cut_off,
            interrupted=interrupted,
            advice=list(causes_of_growth(attempt.space)) if is_full or attempt.is_cut_off else [],
            assumptions=list(attempt.assumptions()),
        )

    def _position(self) -> object:
        """Changes as handlers and laws return."""
        attempt = self._attempt
        return attempt and (attempt.explorer.graph.expanded, len(attempt.space.handlers.effects))

    def _search(self) -> None:
        program = self._case.program
        detail = Detail(horizon=not (program.comes_to_rest or program.forever))
        try:
            while True:
                try:
                    self._failing = self._search_with(detail)
                    return
                except NeedsDetail as need:
                    detail = replace(need.detail, horizon=need.detail.horizon or need.detail.clock is not None)
                if detail.clock is not None and program.forever:
                    raise Refusal(f"it runs for ever and the time is read by {detail.clock}, so no state comes twice")
        finally:
            self._watch.stopped.set()

    def _search_with(self, detail: Detail) -> Run[Case] | None:
        self._attempt = None
        stepper = self._engine.begin(self._case, [])
        if stepper.interrupted:  # a law is broken before the first step
            return self._engine.play(self._case, Route([]))
        self._attempt = StatePass(self._engine, self._case, Space(self._case, stepper, detail), self._max_states)
        return self._attempt.failing_run(self._report)

    def _report(self, states: int) -> None:
        if self._watch.stopping.is_set():
            raise KeyboardInterrupt
        self._progress(states)


def can_search(engine: Player, case: Case) -> bool:
    try:
        Space(case, engine.begin(case, []), Detail())
    except Refusal:
        return False
    return True
