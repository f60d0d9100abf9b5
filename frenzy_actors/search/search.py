"""The search for a race: many short runs on hostile schedules, until one breaks a law."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass
from pathlib import Path

from ..runtime.messages import Delivery
from ..runtime.program import Cue
from ..trace.format import OUTSIDE
from ..trace.reader import Trace
from ..trace.replay import decode_input
from .schedules import Followed
from .searchable import Searchable
from .shrink import shrink
from .story import tell_story
from .trial import Result, Trial, draw_and_play, play

BATCH_RUNS = 10
#: The executor is given more at once as the search goes on, so that an early failure wastes little.
FIRST_BATCHES_OUT, MOST_BATCHES_OUT = 8, 256


@dataclass(frozen=True)
class Failure:
    """The first run that failed, after shrinking."""

    #: Counted from 1.
    run: int
    #: The law's number or name, or else `stuck` or `crash`.
    law: int | str
    #: How many deliveries the shrunk run has.
    deliveries: int
    #: Where it was recorded, if anywhere.
    trace: Path | None
    story: str


@dataclass(frozen=True)
class Search:
    """What a search played, up to and including its first failure."""

    runs: int
    deliveries: int
    failure: Failure | None


@dataclass(frozen=True)
class _Batch:
    last_run: int
    deliveries: int
    failed: bool


def search(
    make_game: Callable[[], Searchable],
    runs: int,
    seed: int,
    trace: Path | None = None,
    executor: Executor | None = None,
    progress: Callable[[int], None] = lambda runs: None,
    notify: Callable[[str], None] = lambda text: None,
) -> Search:
    """Batches are taken in order, whichever ends first, so the answer does not depend on the executor."""
    deliveries = 0
    for batch in _batches(make_game, runs, seed, executor):
        deliveries += batch.deliveries
        progress(batch.last_run)
        if batch.failed:
            break
    else:
        return Search(runs, deliveries, None)
    smallest = shrink(draw_and_play(make_game(), seed, batch.last_run))
    return Search(batch.last_run, deliveries, _record(smallest, batch.last_run, trace, notify))


def follow(game: Searchable, recorded: Trace, trace: Path | None, notify: Callable[[str], None]) -> Search:
    """Play a recorded run's input on today's actors, in its order as far as that can be kept."""
    cues, seconds = [], 0.0
    for line in recorded:
        seconds = max(seconds, line.t)
        if line.sender in OUTSIDE and line.sender != "runtime" and line.to not in OUTSIDE and not line.dropped:
            message = decode_input(game, line)
            if message is None:
                notify(f"Delivery {line.n} is left out: {game.name} takes no such {line.type}.")
            elif not isinstance(message, game.queries):
                cues.append(Cue(line.queued, line.to, message, line.sender))
    trial = Trial(game, recorded.header.seed, seconds + 0.001, sorted(cues, key=lambda cue: cue.at))
    result = play(trial, Followed(recorded))
    return Search(1, result.deliveries, None if result.law is None else _record(shrink(result), 1, trace, notify))


def _record(result: Result, run: int, trace: Path | None, notify: Callable[[str], None]) -> Failure:
    deliveries: list[Delivery] = []
    again = play(result.trial, readers=[deliveries.extend], trace=trace, notify=notify)
    if again.law is None:
        story = (
            "The run failed once, and passed when it was played again. Some handler depends on more than its "
            "own state, the message, sender, now and random."
        )
        return Failure(run, result.law or "crash", result.deliveries, None, story)
    return Failure(run, again.law, again.deliveries, trace, tell_story(again, deliveries))


def _batches(make_game: Callable[[], Searchable], runs: int, seed: int, executor: Executor | None) -> Iterator[_Batch]:
    spans = (range(first, min(first + BATCH_RUNS, runs + 1)) for first in range(1, runs + 1, BATCH_RUNS))
    if executor is None:
        yield from (_play_batch(make_game, seed, span) for span in spans)
        return
    futures: deque[Future[_Batch]] = deque()
    for submitted, span in enumerate(spans):
        futures.append(executor.submit(_play_batch, make_game, seed, span))
        if len(futures) >= min(MOST_BATCHES_OUT, FIRST_BATCHES_OUT + submitted // 4):
            yield _oldest(futures)
    while futures:
        yield _oldest(futures)


def _oldest(futures: deque[Future[_Batch]]) -> _Batch:
    batch = futures.popleft().result()
    if batch.failed:
        wait(futures)  # not cancelled, since Dask logs a traceback for each that ends meanwhile
    return batch


def _play_batch(make_game: Callable[[], Searchable], seed: int, runs: range) -> _Batch:
    game, deliveries = make_game(), 0
    for run in runs:
        result = draw_and_play(game, seed, run)
        deliveries += result.deliveries
        if result.law is not None:
            return _Batch(run, deliveries, failed=True)
    return _Batch(runs[-1], deliveries, failed=False)
