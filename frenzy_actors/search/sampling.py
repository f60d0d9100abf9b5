"""Plays runs by chance in batches, here or on an executor.

A run depends only on the seed, its number, and what the runs before it discovered. Batches are taken in order,
whichever ends first, and when one discovers something, those that are out are played again. So the answer does not
depend on the executor. The first batch is played here, where most discoveries are made, and where a program that
cannot be controlled can say so.
"""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import closing
from dataclasses import dataclass
from random import Random
from typing import Any

from ..core.choosers import Collisions, random_chooser
from ..core.engine import Engine, Race, Run
from .budget import UNLIMITED, Budget
from .reporting import Report

#: Batches grow, and more are out at once, as the search goes on, so that an early failure wastes little.
SMALLEST_BATCH, LARGEST_BATCH = 10, 200
FIRST_BATCHES_OUT = 8
MOST_BATCHES_OUT = 256
LINGER_SECONDS = 5.0


@dataclass(frozen=True)
class Batch:
    """It ends early at a run that fails, discovers something or spends the budget."""

    last_run: int
    deliveries: int
    report: Report | None = None
    discovered: frozenset[str] = frozenset()
    races: frozenset[Race] = frozenset()


def play_sample(engine: Engine[Any], strategy: str, seed: int, number: int) -> Run[Any]:
    random = Random(f"{seed}/{number}")
    case = engine.draw(random, number)
    if strategy == "mixed" and (number <= SMALLEST_BATCH or number % 2 == 0) and engine.knowledge.has_racy_steps:
        return engine.play(case, Collisions(random))
    return engine.play(case, random_chooser(strategy, random))


def batches(
    engine: Engine[Any], strategy: str, runs: int, seed: int, executor: Executor | None, budget: Budget = UNLIMITED
) -> Generator[Batch, None, None]:
    first = 1
    while first <= runs and not budget.is_spent:
        if executor is None or (first <= SMALLEST_BATCH and engine.knowledge.grows):
            played = (_play_batch(engine, strategy, seed, span, budget) for span in [next(_spans(first, runs))])
        else:
            played = _on_executor(executor, engine, strategy, seed, _spans(first, runs))
        with closing(played):
            for batch in played:
                yield batch
                first = batch.last_run + 1
                if batch.discovered:
                    engine.knowledge.switch_points |= batch.discovered
                    break


def _on_executor(
    executor: Executor, engine: Engine[Any], strategy: str, seed: int, spans: Iterator[range]
) -> Generator[Batch, None, None]:
    futures: deque[Future[Batch]] = deque()
    try:
        for submitted, span in enumerate(spans):
            futures.append(executor.submit(_play_batch, engine, strategy, seed, span))
            if len(futures) >= min(MOST_BATCHES_OUT, FIRST_BATCHES_OUT + submitted // 8):
                yield _oldest(futures)
        while futures:
            yield _oldest(futures)
    finally:
        for future in futures:
            future.cancel()


def _spans(first: int, runs: int) -> Iterator[range]:
    while first <= runs:
        size = min(max(SMALLEST_BATCH, first // 50), LARGEST_BATCH)
        yield range(first, min(first + size, runs + 1))
        first += size


def _oldest(futures: deque[Future[Batch]]) -> Batch:
    batch = futures.popleft().result()
    if batch.report is not None and batch.report.repeatable:
        wait(futures, LINGER_SECONDS)  # Dask logs a traceback for each cancelled batch that ends meanwhile
    return batch


def _play_batch(engine: Engine[Any], strategy: str, seed: int, numbers: range, budget: Budget = UNLIMITED) -> Batch:
    deliveries = 0
    races = frozenset[Race]()
    with engine.ready():
        for number in numbers:
            run = play_sample(engine, strategy, seed, number)
            deliveries += run.deliveries
            races |= run.races
            if run.law is not None or run.discovered or budget.is_spent:
                return Batch(number, deliveries, None if run.law is None else Report.of(run), run.discovered, races)
    return Batch(numbers[-1], deliveries, races=races)
