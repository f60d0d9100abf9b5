"""One search of a case, with one choice of what a state holds. It raises `NeedsDetail` if that proves too little."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NoReturn

from ...core.engine import Run
from ..messages import INSTANT
from ..schedulers.virtual import MOST_IN_AN_INSTANT
from ..searchable import Case
from .explorer import Explorer
from .objects import Refusal
from .playback import Playback, Player
from .space import Space
from .tables import NeedsDetail

#: Loops are first looked for at this many states, and then whenever there are this many times more.
_FIRST_LOOK, _LOOK_GROWTH = 2000, 10
#: Of the runs that end with timers still set, this many are played on to see whether they would ever come to rest.
_MOST_OVERTIMES = 100
STILL_CLOCK = (
    "the clock, which is read, moves only when a timer fires in a complete search. So a deadline that no timer marks "
    "is never missed. The strategy mixed also lets time pass."
)


class StatePass:
    def __init__(self, engine: Player, case: Case, space: Space, max_states: int) -> None:
        self.space = space
        self.explorer = Explorer(space, max_states, forever=case.program.forever)
        #: Whether the end of a run may hide a loop, in which a count or the time keeps the states apart.
        self.is_cut_off = False
        self._case, self._graph, self._playback = case, self.explorer.graph, Playback(engine, case, space)
        self._max_steps = space.bounds.max_steps
        self._next_look, self._next_depth = _FIRST_LOOK, self._max_steps or MOST_IN_AN_INSTANT
        #: For each state, the seconds of all the timers on the shortest path to it; and the most that has been played.
        self._waited, self._most_waited = array("d", [0.0]), case.seconds + INSTANT
        #: The states in which a run ended with timers still set.
        self._unfinished: list[int] = []
        self._limits_waived: list[str] = []

    def failing_run(self, progress: Callable[[int], None]) -> Run[Case] | None:
        explorer = self.explorer
        space = self.space
        while not explorer.done:
            explorer.expand_level(self._ends_well, progress)
            if not explorer.done and (run := self._early_livelock() or self._too_deep() or self._too_late()):
                return run
        explorer.forget_states()
        space.judging.check_copies()
        if explorer.failing is not None:
            return self._try(explorer.failing) or _unrepeatable()
        space.freezer.shared.check_caches()
        space.handlers.check_repeatable()
        if (run := self._livelock()) or explorer.is_full or (run := self._past_limits()):
            return run
        paths = map(self._graph.path_to, self._unfinished[:: len(self._unfinished) // _MOST_OVERTIMES + 1])
        self.is_cut_off = any(map(self._playback.never_ends_after, paths))
        return None

    def assumptions(self) -> Iterator[str]:
        program = self._case.program
        space = self.space
        if program.forever:
            goals = "" if space.has_goals else " Its laws name nothing that must eventually happen."
            yield f"it is meant to run for ever, so no run ends at the system's seconds.{goals}"
        elif space.mail.has_later_timers and program.comes_to_rest:
            yield f"a run ends at the system's {self._case.seconds:g} s. Timers that were due later were not searched."
        if space.detail.clock is not None:
            yield STILL_CLOCK
        yield from self._limits_waived

    @property
    def _ignores_end(self) -> bool:
        return self.space.mail.has_timers and not (self.space.detail.horizon or self._case.program.forever)

    def _ends_well(self, state: int, number: int) -> bool:
        if self._case.program.liveness_timeout:  # the ordinary engine lets a game go on, to see that it still moves
            return self._try(self._graph.path_to(number)) is None
        if self._case.program.comes_to_rest and self.space.has_mail(state):
            self._unfinished.append(number)
        return self.space.ends_well(state)

    def _early_livelock(self) -> Run[Case] | None:
        """The states may have no end, so loops cannot wait until all have been seen."""
        if self._graph.expanded < self._next_look:
            return None
        self._next_look = self._graph.expanded * _LOOK_GROWTH
        return self._livelock()

    def _too_deep(self) -> Run[Case] | None:
        """With no limit on steps, a long path is stuck only if it also has no end once the order turns fair."""
        if self.explorer.depth <= self._next_depth or (self._case.program.forever and not self._max_steps):
            return None
        self._next_depth += 1 if self._max_steps else self._next_depth
        path = self._graph.path_to(len(self._graph.parents) - 1)
        return self._try(path) if self._max_steps else self._playback.stuck_after(path[: MOST_IN_AN_INSTANT // 2])

    def _too_late(self) -> Run[Case] | None:
        """Timers may run side by side, so only playing a path tells whether it outlasts the system's seconds."""
        if not self._ignores_end:
            return None
        graph = self._graph
        waited = self._waited
        new = range(len(waited), len(graph.parents))
        waited.extend(waited[graph.parents[each]] + self.space.delay_of(graph.label_into(each)) for each in new)
        if waited[latest := max(new, key=waited.__getitem__)] <= self._most_waited:
            return None
        self._most_waited = 1.25 * waited[latest]
        return self._try(graph.path_to(latest))

    def _past_limits(self) -> Run[Case] | None:
        """The shortest path to a state may keep within the seconds and the steps, where another does not."""
        space = self.space
        graph = self._graph
        seconds = self._case.seconds
        if self._ignores_end:
            if (path := graph.heaviest_path(space.delay_of)) is None:
                self._limits_waived.append(f"a run that polls is not cut off at the system's {seconds:g} s.")
            elif sum(map(space.delay_of, path)) > seconds:
                raise NeedsDetail(replace(space.detail, horizon=True))
        if self._max_steps is not None:
            if (path := graph.heaviest_path(space.is_handled)) is None:
                self._limits_waived.append("a run that goes round a loop is not held to the limit on steps.")
            elif sum(map(space.is_handled, path)) > self._max_steps:
                return self._try(path) or _unrepeatable()
        return None

    def _try(self, path: Sequence[int]) -> Run[Case] | None:
        """Play a path, and return the run if it fails."""
        run, arrived = self._playback.path(path)
        if run.law is not None:
            return run
        if arrived:
            return None
        if not self._ignores_end:
            _unrepeatable()
        if livelock := self._livelock():  # which the run's end would hide
            return livelock
        raise NeedsDetail(replace(self.space.detail, horizon=True))

    def _livelock(self) -> Run[Case] | None:
        if (livelock := self.explorer.livelock()) is None:
            return None
        run = self._playback.livelock(livelock)
        return _unrepeatable() if run.law is None else run


def _unrepeatable() -> NoReturn:
    raise Refusal(
        "it is not deterministic: a path went another way when it was played again. A handler may depend only "
        "on its own state, the message, sender, now and random"
    )
