"""Plays runs by chance in batches, here or on an executor.

A run depends only on the seed and its number, and batches are taken in order whichever ends first.
So the answer does not depend on the executor.
"""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass
from random import Random
from typing import Any

from ..core.choosers import random_chooser
from ..core.engine import Engine, Run
from .reporting import Report

#: Batches grow, and more are out at once, as the search goes on, so that an early failure wastes little.
SMALLEST_BATCH, LARGEST_BATCH = 10, 200
FIRST_BATCHES_OUT, MOST_BATCHES_OUT = 8, 256
LINGER_SECONDS = 5.0


@dataclass(frozen=True)
class Batch:
    last_run: int
    deliveries: int
    #: The failure of its last run.
    report: Report | None


def play_sample(engine: Engine[Any], strategy: str, seed: int, number: int) -> Run[Any]:
    random = Random(f"{seed}/{number}")
    return engine.play(engine.draw(random, number), random_chooser(strategy, random))


def batches(
    engine: Engine[Any], strategy: str, runs: int, seed: int, executor: Executor | None
) -> Generator[Batch, None, None]:
    if executor is None:
        yield from (_play_batch(engine, strategy, seed, span) for span in _spans(runs))
        return
    futures: deque[Future[Batch]] = deque()
    try:
        for submitted, span in enumerate(_spans(runs)):
            futures.append(executor.submit(_play_batch, engine, strategy, seed, span))
            if len(futures) >= min(MOST_BATCHES_OUT, FIRST_BATCHES_OUT + submitted // 8):
                yield _oldest(futures)
        while futures:
            yield _oldest(futures)
    finally:
        for future in futures:
            future.cancel()


def _spans(runs: int) -> Iterator[range]:
    first = 1
    while first <= runs:
        size = min(max(SMALLEST_BATCH, first // 50), LARGEST_BATCH)
        yield range(first, min(first + size, runs + 1))
        first += size


def _oldest(futures: deque[Future[Batch]]) -> Batch:
    batch = futures.popleft().result()
    if batch.report is not None and batch.report.repeatable:
        wait(futures, LINGER_SECONDS)  # Dask logs a traceback for each cancelled batch that ends meanwhile
    return batch


def _play_batch(engine: Engine[Any], strategy: str, seed: int, numbers: range) -> Batch:
    deliveries = 0
    with engine.ready():
        for number in numbers:
            run = play_sample(engine, strategy, seed, number)
            deliveries += run.deliveries
            if run.law is not None:
                return Batch(number, deliveries, Report.of(run))
    return Batch(numbers[-1], deliveries, None)
