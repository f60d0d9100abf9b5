"""The section on hard races. It counts runs, so its figures do not depend on the machine."""

import statistics
from collections.abc import Callable, Iterator

from baselines import hard_races

from frenzy_actors import explore
from frenzy_actors.api import engine_for
from frenzy_actors.core.options import Options
from frenzy_actors.search.sampling import batches

from .figures import Row

SEEDS = 11
MOST_RUNS = 1000


def _to_the_first_failure(program: Callable[[], None]) -> list[float]:
    def runs(seed: int) -> int:
        engine = engine_for(program, Options())
        with engine.ready():
            played = batches(engine, "mixed", MOST_RUNS, seed, None)
            return next((each.last_run for each in played if each.report), MOST_RUNS + 1)

    return [runs(seed) for seed in range(SEEDS)]


def _to_the_verdict(program: Callable[[], None], seed: int) -> tuple[int, bool]:
    calls: list[None] = []

    def counted() -> None:
        calls.append(None)
        program()

    found = explore(counted, seed=seed)
    return len(calls) - found.runs, "The race:" in found.verdict


def hard_races_by_chance(runs: int) -> Iterator[Row]:
    counts = {program.__name__: _to_the_first_failure(program) for program in hard_races.HARD}
    yield from (Row(f"Runs to the first failure of {name}", each) for name, each in counts.items())
    typical = statistics.geometric_mean(map(statistics.median, counts.values()))
    yield Row("Their geometric mean", [typical], at_most=55)
    misses = sum(each > MOST_RUNS for some in counts.values() for each in some)
    yield Row(f"Searches that found nothing in {MOST_RUNS:,} runs", [misses], at_most=0)
    yield Row("Runs to the deadlock of seven philosophers", _to_the_first_failure(hard_races.philosophers), at_most=20)
    for name, program, most in (
        ("100 pooled jobs", hard_races.pooled_jobs, 30),
        ("20 threads with a lock", hard_races.sellers_with_a_lock, 80),
    ):
        spent, named = zip(*(_to_the_verdict(program, seed) for seed in range(runs)), strict=True)
        yield Row(f"Runs from the first failure to the verdict, for {name}", spent, at_most=most)
        yield Row("The share of those that name the race", [statistics.mean(named)], at_least=1)
