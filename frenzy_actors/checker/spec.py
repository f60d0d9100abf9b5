"""What a class does one call at a time, and whether that explains a history."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial, reduce
from itertools import islice
from random import Random

from ..core.choice import Chooser
from ..core.choosers import Fifo, random_chooser
from ..core.failure import Kind
from ..core.options import Options
from ..threads import Case, ThreadEngine, ThreadProgram, ThreadRun
from ..threads.cleanup import no_logging
from ..threads.current import current
from .scenario import AFTER, BEFORE, Calls, History, Place, Scenario, merges_of
from .stages import Work
from .subject import Subject
from .values import Value, all_fit, merged

#: Before a history is called a failure, each order is played so often, to see what differs by chance. With a thread of
#: the object's own, that may be its timing.
PLAYS, PLAYS_WITH_THREADS = 8, 40
#: So many sequences are played in one run.
BATCH = 100
MOST_AHEAD = 6

Results = tuple[Value, ...]


class PlayProgram(ThreadProgram):
    """Runs whatever `work` is at the time, in the sandbox."""

    work: Work

    def __init__(self, subject: Subject) -> None:
        super().__init__(self._run, subject.name)
        self.subject = subject

    def _run(self) -> None:
        self.subject.stage.run(self._work_and_end)

    async def _work_and_end(self) -> None:
        await self.work()
        assert current.controlled is not None
        current.controlled.controller.close(None)  # the object's own threads may wait for ever

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        nowhere = io.StringIO()
        with self.subject.sandbox.around_a_run(), no_logging(), redirect_stdout(nowhere), redirect_stderr(nowhere):
            yield


def note_trouble(history: History, run: ThreadRun) -> None:
    """For a run that ended neither at its end nor in a wait."""
    failure = run.failure
    if failure is not None and failure.kind not in (Kind.DEADLOCK, Kind.ENDLESS):
        last = next(reversed(history.blocked or list(history.results)), None)
        reason = f"it {failure.reason}" if failure.kind is Kind.UNCONTROLLED else str(failure)
        history.trouble = None if last is None else history.scenario.call(last), reason


class Spec:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self._program = PlayProgram(subject)
        self._engine = ThreadEngine.of(self._program, Options(watch=False, max_delay=0))
        self._case: Case = self._engine.cases(0)[0]._replace(switch_points=frozenset())
        self._runs = 0
        self._has_own_threads = False
        self._in_order: dict[Calls, list[Results]] = {}
        self._on_threads: dict[tuple[Scenario, Sequence[Place]], list[Results]] = {}

    def play(self, sequences: Iterable[Calls], *, with_states: bool = False) -> list[History]:
        """Each on a new object. One that never returns ends its run, and so does one that starts a thread."""
        histories = [History(Scenario(each), states=[] if with_states else None) for each in sequences]
        waiting = histories[::-1]

        async def work() -> None:
            assert current.controlled is not None
            for _ in range(BATCH):
                if waiting and len(current.controlled.controller.threads) == 1:
                    await self.subject.in_order(waiting.pop())

        while waiting:
            run = self._play(work, Fifo())
            self._has_own_threads |= len(run.threads) > 1
            note_trouble(histories[len(histories) - len(waiting) - 1], run)
        return histories

    def _play(self, work: Work, chooser: Chooser) -> ThreadRun:
        """Each run has another seed and another time, so that what depends on those differs."""
        self._runs += 1
        self._program.work = work
        wall, monotonic = self._case.origins
        later = self._runs % 97 * 1.37
        return self._engine.play(
            self._case._replace(seed=self._runs, origins=(wall + later, monotonic + later)), chooser
        )

    def forget(self) -> None:
        self._in_order.clear()
        self._on_threads.clear()

    def explains(self, history: History) -> bool:
        """A call may be left waiting if it would wait as the last one, or if other results show that it waits."""
        done = [each for each in history.returned if each.part >= 0]
        waiting = [each for each in history.blocked if each.part >= 0]
        is_explained_without = False
        if not self._in_order and not history.blocked:
            self._play_ahead(history.scenario)
        for order in history.orders(done):
            if self._fits_in_order(history, order):
                is_explained_without = True
                if all(self._fits_in_order(history, (*order, each)) for each in waiting):
                    return True
        for order in history.orders([*done, *waiting]):
            may_do = not is_explained_without or set(order[len(done) :]) == set(waiting)
            if may_do and _any_fits(
                history.results_at(history.scenario.places()), self.outcomes(history.scenario, order)
            ):
                return True
        return False

    def _play_ahead(self, scenario: Scenario) -> None:
        """The search will ask for most orders, and one run for them all costs less than one for each."""
        merges = islice(merges_of(scenario.threads), MOST_AHEAD)
        for played in self.play(dict.fromkeys((*scenario.before, *each, *scenario.after) for each in merges)):
            self._in_order[played.scenario.before] = [played.results_at(played.made(BEFORE))]

    def _fits_in_order(self, history: History, order: Sequence[Place]) -> bool:
        """On one thread, which is quick and mostly enough."""
        places = [*history.made(BEFORE), *order, *history.made(AFTER)]
        sequence = tuple(map(history.scenario.call, places))
        results = history.results_at(places)
        plays = self._in_order.setdefault(sequence, [])
        while not _any_fits(results, plays) and len(plays) < 2:
            (played,) = self.play([sequence])
            plays.append(played.results_at(played.made(BEFORE)))
        return _any_fits(results, plays)

    def outcomes(self, scenario: Scenario, order: Sequence[Place]) -> list[Results]:
        """Of several plays of one order, each with a result for every place."""
        plays = self._on_threads.setdefault((scenario, order), [])
        while len(plays) < (PLAYS_WITH_THREADS if self._has_own_threads else PLAYS):
            history = History(scenario)
            chooser = random_chooser("mixed", Random(len(plays))) if self._has_own_threads else Fifo()
            self._play(partial(self.subject.one_at_a_time, order, history), chooser)
            plays.append(history.results_at(scenario.places()))
        return plays

    def all_outcomes(self, history: History) -> list[Results]:
        """For each order of the calls that a history made, what all its plays have in common."""
        orders = history.orders([each for each in history.results if each.part >= 0])
        return list(dict.fromkeys(_common(self.outcomes(history.scenario, order)) for order in orders))


def _common(plays: Sequence[Results]) -> Results:
    return tuple(reduce(merged, each) for each in zip(*plays, strict=False))


def _any_fits(results: Results, plays: Sequence[Results]) -> bool:
    return results in plays or (len(plays) > 1 and all_fit(results, _common(plays)))
