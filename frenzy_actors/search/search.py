"""The search for a race: run after run, each in another order, until one fails."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

from ..core.choice import Chooser, Step
from ..core.choosers import Collisions, Fifo, Repeat, choices_of, random_chooser
from ..core.engine import Engine, Follower, Race, Run, Surveyor
from ..core.options import Options
from ..core.record import Recording
from ..trace.output import NewFile
from .budget import UNLIMITED, Budget
from .exhaustive import exhaust
from .reporting import Report, Unshrunk, as_it_stands, shrink_and_report
from .sampling import Batch, batches, play_sample
from .states import search_states
from .verdict import UNTRIED_RACE, Failure, Interrupted, Search, counted, describe_bounds, describe_races

#: A search that goes on from a long trace stops after this many deliveries.
FOLLOWING_EFFORT = 1_000_000
#: The runs of an exhaustive search that are played by chance, if there is a data race.
PROBES = frozenset(first + each for first in (50, 150, 450) for each in range(8))


#: Is told of a failing run at once, by its number and its last words. Returns what to call after each run of shrinking.
OnFailure = Callable[[int, str], Callable[[], None]]


def search(
    engine: Engine[Any],
    options: Options,
    *,
    trace: Path | NewFile | None = None,
    executor: Executor | None = None,
    recorded: Recording | None = None,
    budget: Budget = UNLIMITED,
    progress: Callable[[int], None] = lambda runs: None,
    on_failure: OnFailure = lambda run, story: lambda: None,
) -> Search:
    """Search afresh, or from a `recorded` run. A failure is written to `trace`. `progress` gets runs or states."""
    if options.strategy == "states":  # a recorded run is one of its case's paths
        cases = engine.cases(options.seed) if recorded is None else [engine.follow(recorded)[0]]
        return search_states(engine, cases, options, trace, progress)
    searcher = _Searcher(engine, options.strategy, options.runs, options.seed, trace, budget, progress, on_failure)
    try:
        with engine.ready():
            if recorded is not None:
                searcher.follow(recorded)
            elif options.strategy == "exhaustive":
                searcher.exhaust(engine.cases(options.seed))
            else:
                searcher.sample(executor)
    except Unshrunk as stopped:
        searcher.failure = stopped.failure
        raise Interrupted(searcher.result(is_shrunk=False)) from None
    return searcher.result()


@dataclass
class _Searcher:
    engine: Engine[Any]
    strategy: str
    most_runs: int
    seed: int
    path: Path | NewFile | None
    budget: Budget
    progress: Callable[[int], None]
    on_failure: OnFailure
    runs: int = 0
    deliveries: int = 0
    orders: int = 0
    failure: Failure | None = None
    complete: bool = False
    #: Why an exhaustive search did not see every order.
    unproved: list[str] = field(default_factory=list)
    #: The case that an exhaustive search was last at.
    case: Any = None
    races: set[Race] = field(default_factory=set)
    #: Whether the latest run saw a data race at which no run has switched threads yet.
    has_untried_race: bool = False
    remarks: list[str] = field(default_factory=list)

    def sample(self, executor: Executor | None) -> None:
        engine = self.engine
        earlier_runs = self.runs
        with closing(batches(engine, self.strategy, self.most_runs, self.seed, executor, self.budget)) as played:
            for batch in played:
                self.runs = earlier_runs + batch.last_run
                self.deliveries += batch.deliveries
                self.races |= batch.races
                self.has_untried_race = bool(batch.discovered and batch.races)
                self.progress(self.runs)
                if batch.report is not None:
                    self._report(batch.report, partial(self._play_again, batch, played))
                    return

    def _play_again(self, failed: Batch, played: Generator[Batch, None, None]) -> Run[Any] | None:
        played.close()  # which stops the workers
        if failed.report is None or not failed.report.repeatable or self.budget.is_spent:
            return None
        return self.engine.detailed(play_sample(self.engine, self.strategy, self.seed, failed.last_run, failed.census))

    def exhaust(self, cases: Sequence[Any]) -> None:
        for case in chain.from_iterable(map(self._with_more, cases)):
            self.case = case
            found = exhaust(self._play_within_limits, self.engine.knowledge, self._probe)
            self.orders += found.orders
            if found.incomplete_reason is not None:
                self.unproved.append(found.incomplete_reason)
            if not found.is_done:
                return
        self.complete = not self.unproved

    def _with_more(self, case: Any) -> Iterator[Any]:
        yield case
        yield from self.engine.more_cases(case)

    def _play_within_limits(self, chooser: Chooser) -> Run[Any] | None:
        if self.runs >= self.most_runs:
            limit = counted(self.most_runs, "run")
            self.unproved.append(f"it reached its limit of {limit} with orders still to play")
            return None
        if self.budget.is_spent:
            self.unproved.append(f"it spent its {self.budget.seconds:g} s with orders still to play")
            return None
        run = self._play(self.case, chooser)
        return run if self.failure is None else None

    def _probe(self) -> Chooser | None:
        """The orders that fail may come last of very many, so a few runs go straight for the racy accesses."""
        if self.runs in PROBES and self.engine.knowledge.has_racy_steps:
            return Collisions(Random(f"{self.seed}/{self.runs}"))
        return None

    def follow(self, recorded: Recording) -> None:
        case, follower = self.engine.follow(recorded)
        chooser = _ThenFifo(follower)
        run = self._play(case, chooser)
        whole = follower.followed == follower.total
        self.remarks.append(
            f"Followed the whole trace, {counted(follower.total, 'step')}."
            if whole
            else f"The program could not follow the trace past step {follower.followed:,} of {follower.total:,}."
        )
        had_failed = _ends_in_a_failure(recorded)
        is_settled = whole and not had_failed and not self.has_untried_race and self.strategy != "exhaustive"
        if self.failure is not None or is_settled:
            return
        # The program has changed. That may have fixed the race, or only moved it.
        afresh = not whole and self.engine.knowledge.grows  # a trace of threads has no input that is worth keeping
        if afresh:
            self.remarks[-1] += " That does not show a fix, so the search began afresh."
        elif whole and had_failed:
            self.remarks[-1] += " The failure did not come back, so the search went on from there."
        else:
            self.remarks[-1] += " The search went on from there."
        case = self.engine.with_switch_points(case)
        if self.strategy == "exhaustive":
            self.exhaust([case])
            return
        if afresh:
            self.sample(None)
            return
        followed = choices_of(run.steps[: chooser.followed_steps])
        while self.failure is None and self.runs < max(2, self.most_runs) and self.deliveries < FOLLOWING_EFFORT:
            if self.budget.is_spent:
                return
            random = Random(f"{self.seed}/{self.runs}")
            kept = random.choice((len(followed), random.randint(0, len(followed)), 0))
            self._play(case, Repeat(followed[:kept], random_chooser(self.strategy, random)))

    def result(self, *, is_shrunk: bool = True) -> Search:
        played = counted(self.runs, "run")
        if self.deliveries:  # threads may send no message at all
            played += f" and {counted(self.deliveries, 'delivery', 'deliveries')}"
        if self.failure is not None:
            delivered = self.failure.deliveries
            size = counted(delivered, "delivery", "deliveries") if delivered else "these steps"
            headline = (
                f"Run {self.failure.run:,} failed (seed {self.seed}). {'Shrunk to' if is_shrunk else 'It has'} {size}:"
            )
        elif self.complete:
            orders = "there is one order, and it passes" if self.orders == 1 else f"all {self.orders:,} orders pass"
            headline = f"The search is complete: {orders} ({played})."
        elif self.unproved:
            reason = "; and ".join(dict.fromkeys(self.unproved))
            headline = f"The search was cut short: {reason}. No law was broken in {played}, which proves nothing."
            if isinstance(self.engine, Surveyor) and self.engine.can_survey(self.case):
                headline += "\nThere may be far fewer states than orders: try --strategy states."
        else:
            headline = (
                f"No law was broken in {played} (seed {self.seed}). That is a sample of the orders, and no proof."
            )
        bounds = describe_bounds(self.engine, self.seed, self.engine.assumptions())
        story = [] if self.failure is None else ["", self.failure.story, ""]
        races = tuple(sorted(self.races))
        unproved = (
            ()
            if self.complete or self.failure
            else tuple(dict.fromkeys(self.unproved or ["it only sampled the orders"]))
        )
        watched = self.engine.knowledge.watched
        packages = [f"Watched besides your own code: {', '.join(watched)}."] if watched else []
        untried = [f"The last run {UNTRIED_RACE}."] if self.has_untried_race and self.failure is None else []
        verdict = "\n".join(
            [*self.remarks, headline, *story, *describe_races(races), *untried, *packages, *bounds]
        ).rstrip()
        return Search(
            self.runs,
            self.deliveries,
            self.failure,
            self.complete,
            verdict,
            races=races,
            unproved=unproved,
            watched=watched,
        )

    def _play(self, case: Any, chooser: Chooser) -> Run[Any]:
        run = self.engine.play(case, chooser)
        if self.case is not None:
            self.engine.check_provable()
        self.runs += 1
        self.deliveries += run.deliveries
        self.engine.knowledge.switch_points |= run.discovered
        self.races |= run.races
        self.has_untried_race = bool(run.discovered and run.races)
        self.progress(self.runs)
        if run.law is not None:
            self._report(Report.of(run), lambda: self.engine.detailed(run))
        return run

    def _report(self, report: Report, play_again: Callable[[], Run[Any] | None]) -> None:
        try:
            count_run = self.on_failure(self.runs, report.story[-1].removeprefix("Then: "))
            run = play_again()
        except KeyboardInterrupt:
            raise as_it_stands(self.runs, report, self.path, self.seed) from None
        self.failure = shrink_and_report(
            self.engine, self.runs, report, run, self.path, self.budget, seed=self.seed, count_run=count_run
        )


def _ends_in_a_failure(recorded: Recording) -> bool:
    deque(recorded, maxlen=0)  # its end is known only once it has been read
    end = recorded.end or {}
    return bool(end.get("violations") or end.get("failure"))


class _ThenFifo:
    def __init__(self, follower: Follower) -> None:
        self.followed_steps = 0
        self._follower: Follower | None = follower
        self._calm = Fifo()

    def choose(self, steps: Sequence[Step], now: float) -> Step:
        step = None if self._follower is None else self._follower.choose(steps, now)
        if step is None:
            self._follower = None
            return self._calm.choose(steps, now)
        self.followed_steps += 1
        return step
