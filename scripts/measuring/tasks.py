"""The section on asyncio. Each tool runs in a process of its own: python -m measuring.tasks TOOL SEED"""

import asyncio
import importlib.util
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from baselines.task_races import RACES, SOUND, Program, as_tasks

from .figures import Row, figures_of

OURS = "frenzy_actors"
MOST_RUNS = 1000


def _ours(program: type[Program], repaired: bool, seed: int) -> bool:
    from frenzy_actors import explore

    strategy = "exhaustive" if repaired else "mixed"
    return explore(partial(as_tasks, program, repaired), seed=seed, strategy=strategy).failure is not None


def _frontrun(clock: str, program: type[Program], repaired: bool, seed: int) -> bool:
    import frontrun

    workers = [getattr(program, job) for job in program.jobs]
    search = frontrun.explore(partial(program, repaired), workers, program.holds, max_executions=MOST_RUNS, clock=clock)
    return asyncio.run(search).property_holds is False


#: Each says whether it fails a program.
TOOLS: dict[str, Callable[[type[Program], bool, int], bool]] = {
    OURS: _ours,
    "frontrun": partial(_frontrun, "real"),
    "frontrun with its explored clock": partial(_frontrun, "explored"),
}


def task_races(runs: int) -> Iterator[Row]:
    for name in TOOLS if importlib.util.find_spec("frontrun") else [OURS]:
        launcher = ("measuring.tasks",) if name == OURS else ("frontrun.cli", sys.executable, "-m", "measuring.tasks")
        results = [figures_of(*launcher, name, seed) for seed in range(runs)]
        is_ours = name == OURS
        found, alarms, seconds = ([each[key] for each in results] for key in ("found", "alarms", "seconds"))
        yield Row(f"{name}: races among tasks found, of {len(RACES)}", found, at_least=len(RACES) if is_ours else None)
        yield Row(f"{name}: sound programs failed, of {len(RACES + SOUND)}", alarms, at_most=0 if is_ours else None)
        yield Row(f"{name}: ms to its report", [1000 * each for each in seconds])


def main() -> None:
    fails, seed = TOOLS[sys.argv[1]], int(sys.argv[2])
    alarms = sum(fails(each, True, seed) for each in RACES + SOUND)
    times = []
    for race in RACES:
        began = time.perf_counter()
        if fails(race, False, seed):
            times.append(time.perf_counter() - began)
    print(json.dumps({"found": len(times), "alarms": alarms, "seconds": statistics.geometric_mean(times)}))


if __name__ == "__main__":
    main()
