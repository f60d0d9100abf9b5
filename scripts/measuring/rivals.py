"""One tool on the classic races, in a process of its own: python -m measuring.rivals TOOL SEED

Each tool searches in its default way, and is not asked to repeat a failure where that is an option. Ours always shrinks
a failure and replays it, which is in its time.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial

from baselines.classic_races import RACES, Race, on_threads

MOST_RUNS = 1000
MOST_SECONDS = 10.0

#: Whether it found a failure, and whether it says that it covered every order.
Answer = tuple[bool, bool]


def ours(race: type[Race], repaired: bool, seed: int) -> Answer:
    from frenzy_actors import explore

    found = explore(partial(on_threads, race, repaired), seed=seed, strategy="exhaustive" if repaired else "mixed")
    return found.failure is not None, found.complete


def frontrun(race: type[Race], repaired: bool, seed: int) -> Answer:
    import frontrun

    result = frontrun.explore(
        setup=partial(race, repaired),
        workers=[getattr(race, job) for job in race.jobs],
        invariant=race.holds,
        preemption_bound=None if repaired else 2,
        max_executions=MOST_RUNS,
        total_timeout=MOST_SECONDS,
        reproduce_on_failure=0,
    )
    return result.property_holds is False, bool(result.property_holds and result.exhausted)


def interleave_test(race: type[Race], repaired: bool, seed: int) -> Answer:
    """Its systematic search has a bound on preemptions, so it proves nothing. A repair gets its default of 100 runs."""
    import interleave_test

    runs = 100 if repaired else MOST_RUNS
    result = interleave_test.explore(
        partial(on_threads, race, repaired), iterations=runs, seed=seed, raise_on_failure=False
    )
    return not result.ok, False


TOOLS: dict[str, Callable[[type[Race], bool, int], Answer]] = {
    "Frenzy Actors": ours,
    "frontrun": frontrun,
    "interleave_test": interleave_test,
}


def main() -> None:
    tool, seed = TOOLS[sys.argv[1]], int(sys.argv[2])
    began = time.perf_counter()
    tool(RACES[0], False, seed)
    first, races = time.perf_counter() - began, []
    for race in RACES:
        began = time.perf_counter()
        found = tool(race, False, seed)[0]
        seconds = time.perf_counter() - began
        blamed, complete = tool(race, True, seed)
        races.append({"name": race.__name__, "found": found, "seconds": seconds, "proved": complete and not blamed})
    print(json.dumps({"first": first, "races": races}))


if __name__ == "__main__":
    main()
