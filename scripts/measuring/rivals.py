"""One tool on the classic races, in a process of its own: python -m measuring.rivals TOOL SEED

Each looks for a failure in its default way: once stopping there, and once going on to the report that it gives by
default, for which ours shrinks and replays and frontrun replays ten times. Each then tries the repair in its most
thorough way. That counts as a proof if it covered every order with no bound, and the same tool saw the race.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from baselines.classic_races import RACES, Race, on_threads

OURS = "frenzy_actors"
MOST_RUNS = 1000


class Tool(Protocol):
    def find(self, race: type[Race], seed: int) -> bool: ...

    def tell(self, race: type[Race], seed: int) -> Callable[[], bool]:
        """Search as a user would. The result says whether the failure came back in a replay."""

    def prove(self, race: type[Race]) -> bool: ...


class Ours:
    def find(self, race: type[Race], seed: int) -> bool:
        from frenzy_actors.api import engine_for
        from frenzy_actors.core.options import Options
        from frenzy_actors.search.sampling import batches

        engine = engine_for(partial(on_threads, race, False), Options())
        with engine.ready():
            return any(batch.report for batch in batches(engine, "mixed", MOST_RUNS, seed, None))

    def tell(self, race: type[Race], seed: int) -> Callable[[], bool]:
        from frenzy_actors import explore, replay

        program = partial(on_threads, race, False)
        failure = explore(program, seed=seed, trace="race.jsonl").failure
        return lambda: failure is not None and not replay(program, "race.jsonl").ok

    def prove(self, race: type[Race]) -> bool:
        from frenzy_actors import explore

        return explore(partial(on_threads, race, True), strategy="exhaustive").complete


class Frontrun:
    def _explore(self, race: type[Race], repaired: bool, **options: object) -> Any:
        import frontrun

        workers = [getattr(race, job) for job in race.jobs]
        return frontrun.explore(partial(race, repaired), workers, race.holds, max_executions=MOST_RUNS, **options)

    def find(self, race: type[Race], seed: int) -> bool:
        return self._explore(race, False, reproduce_on_failure=0).property_holds is False

    def tell(self, race: type[Race], seed: int) -> Callable[[], bool]:
        result = self._explore(race, False)
        return lambda: bool(0 < result.reproduction_successes == result.reproduction_attempts)

    def prove(self, race: type[Race]) -> bool:
        result = self._explore(race, True, preemption_bound=None)
        return bool(result.property_holds and result.num_explored < MOST_RUNS)


class InterleaveTest:
    def _explore(self, race: type[Race], repaired: bool, **options: object) -> Any:
        import interleave_test

        return interleave_test.explore(partial(on_threads, race, repaired), raise_on_failure=False, **options)

    def find(self, race: type[Race], seed: int) -> bool:
        return not self._explore(race, False, iterations=MOST_RUNS, seed=seed).ok

    def tell(self, race: type[Race], seed: int) -> Callable[[], bool]:
        import interleave_test

        failure = self._explore(race, False, iterations=MOST_RUNS, seed=seed).failure

        def replays() -> bool:
            try:
                with suppress(interleave_test.ReplayDivergence):
                    interleave_test.replay(partial(on_threads, race, False), failure.schedule)
            except interleave_test.RaceFound:
                return True
            return False

        return lambda: failure is not None and replays()

    def prove(self, race: type[Race]) -> bool:
        result = self._explore(race, True, iterations=MOST_RUNS // 10, strategy="dfs", max_preemptions=MOST_RUNS)
        return bool(result.ok and result.exhausted)


TOOLS: dict[str, Tool] = {OURS: Ours(), "frontrun": Frontrun(), "interleave_test": InterleaveTest()}


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def main() -> None:
    tool, seed = TOOLS[sys.argv[1]], int(sys.argv[2])
    first, races = _timed(partial(tool.tell, RACES[0], seed))[1], []
    for number, race in enumerate(RACES):
        own_seed = seed * len(RACES) + number
        found, found_in = _timed(partial(tool.find, race, own_seed))
        replays, told_in = _timed(partial(tool.tell, race, own_seed))
        answers = {"found": found, "replayed": replays(), "proved": found and tool.prove(race)}
        races.append({"name": race.__name__, "found_in": found_in, "told_in": told_in, **answers})
    print(json.dumps({"first": first, "races": races}))


if __name__ == "__main__":
    main()
