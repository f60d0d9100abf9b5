"""Plays runs by chance in batches, here or on an executor.

A run depends only on the seed, its number, and what the runs before it discovered. Batches are taken in order,
whichever ends first, and when one discovers something, those that are out are played again. So the answer does not
depend on the executor. The first runs are played here, where most discoveries are made, and where a program that
cannot be controlled can say so. So is the first after each discovery. Those make the census.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from ..core.choice import Chooser
from ..core.choosers import Collisions, random_chooser
from ..core.engine import Engine, Race, Run
from .aimed import Cuts, TowardDeadlock, Uniform
from .budget import UNLIMITED, Budget
from .census import Census
from .reporting import Report

#: Batches grow, and more are out at once, as the search goes on, so that an early failure wastes little.
SMALLEST_BATCH, LARGEST_BATCH = 10, 200
FIRST_BATCHES_OUT = 8
MOST_BATCHES_OUT = 256
LINGER_SECONDS = 5.0
NO_CENSUS = Census()
#: Up to this run, a program with a data race has threads collide at it, which finds most at once.
COLLIDING_RUNS = 4
#: A cycle of locks that has led to no deadlock by this run is probably none, and gets fewer runs.
DOUBTED_CYCLE_RUNS = 100


@dataclass(frozen=True)
class Batch:
    """It ends early at a run that fails, discovers something or spends the budget."""

    last_run: int
    deliveries: int
    report: Report | None = None
    discovered: frozenset[str] = frozenset()
    races: frozenset[Race] = frozenset()
    #: What its runs went by, and if it was one that adds to that, what the next are to.
    census: Census = NO_CENSUS
    next_census: Census | None = None


def play_sample(engine: Engine[Any], strategy: str, seed: int, number: int, census: Census = NO_CENSUS) -> Run[Any]:
    random = Random(f"{seed}/{number}")
    case = engine.draw(random, number)
    chooser = _mixed(engine, number, census, random) if strategy == "mixed" else None
    return engine.play(case, chooser or random_chooser(strategy, random))


def _mixed(engine: Engine[Any], number: int, census: Census, random: Random) -> Chooser | None:
    """None leaves it to the choosers that need no census, which alone fire timers early."""
    is_racy = engine.knowledge.has_racy_steps
    if census.cycles and number % (3 if number <= DOUBTED_CYCLE_RUNS else 15) == 0:
        return TowardDeadlock(random, census)
    if is_racy and (number <= COLLIDING_RUNS or number % 8 == 0):
        return Collisions(random)
    if not census.has_shared_state or number % 4 == 0 or (engine.bounds.max_delay and number % 2 == 0):
        return None
    return Cuts(random, census) if number % 2 else Uniform(random, census)


def batches(
    engine: Engine[Any], strategy: str, runs: int, seed: int, executor: Executor | None, budget: Budget = UNLIMITED
) -> Generator[Batch, None, None]:
    first = 1
    census = NO_CENSUS
    has_discovered = False
    while first <= runs and not budget.is_spent:
        play = partial(_play_batch, engine, strategy, seed, census)
        if engine.knowledge.grows and (first <= SMALLEST_BATCH or has_discovered):
            played = (play(span, budget, counts=True) for span in [range(first, first + 1)])
        elif executor is None:
            played = (play(span, budget) for span in [next(_spans(first, runs))])
        else:
            played = _on_executor(executor, play, _spans(first, runs))
        with closing(played):
            for batch in played:
                yield batch
                first = batch.last_run + 1
                census = batch.next_census or census
                if has_discovered := bool(batch.discovered):
                    engine.knowledge.switch_points |= batch.discovered
                    break


def _on_executor(
    executor: Executor, play: Callable[[range], Batch], spans: Iterator[range]
) -> Generator[Batch, None, None]:
    futures: deque[Future[Batch]] = deque()
    batch = None
    try:
        for submitted, span in enumerate(spans):
            futures.append(executor.submit(play, span))
            if len(futures) >= min(MOST_BATCHES_OUT, FIRST_BATCHES_OUT + submitted // 8):
                yield (batch := futures.popleft().result())
        while futures:
            yield (batch := futures.popleft().result())
    finally:
        if batch is not None and batch.report is not None and batch.report.repeatable:
            wait(futures, LINGER_SECONDS)  # Dask logs a traceback for each cancelled batch that ends meanwhile
        for future in futures:
            future.cancel()


def _spans(first: int, runs: int) -> Iterator[range]:
    while first <= runs:
        size = min(max(SMALLEST_BATCH, first // 50), LARGEST_BATCH)
        yield range(first, min(first + size, runs + 1))
        first += size


def _play_batch(
    engine: Engine[Any],
    strategy: str,
    seed: int,
    census: Census,
    numbers: range,
    budget: Budget = UNLIMITED,
    *,
    counts: bool = False,
) -> Batch:
    deliveries = 0
    races = frozenset[Race]()
    with engine.ready():
        for number in numbers:
            run = play_sample(engine, strategy, seed, number, census)
            deliveries += run.deliveries
            races |= run.races
            if run.law is not None or run.discovered or budget.is_spent:
                break
    report = None if run.law is None else Report.of(run)
    next_census = census.with_run(run.steps) if counts and strategy == "mixed" and report is None else None
    return Batch(number, deliveries, report, run.discovered, races, census, next_census)
