"""The section on shared state: classic races beside two other tools, and what watching costs."""

import importlib.util
import json
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from baselines import accesses, tellers
from baselines.classic_races import RACES

from frenzy_actors import explore

from .figures import Row, ratios
from .rivals import OURS, TOOLS

LOOPS = {
    "an attribute": accesses.attribute,
    "an attribute, in a method": accesses.method,
    "an attribute of an attribute": accesses.chain,
    "a dict's items": accesses.item,
    "a list's `append`": accesses.append,
    "a global": accesses.variable,
    "a closure cell": accesses.cell,
}


def _results(tool: str, seed: int) -> Any:
    command = [sys.executable, "-m", "measuring.rivals", tool, str(seed)]
    if tool == "frontrun":  # which must be started by its own command
        command = [sys.executable, "-m", "frontrun.cli", *command]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{tool} failed on the classic races:\n{done.stderr}")
    return json.loads(done.stdout)


def _typical(result: Any, key: str, among: Any) -> float:
    """The geometric mean over the races that both tools found."""
    pairs = zip(result["races"], among["races"], strict=True)
    return math.exp(statistics.mean(math.log(one[key]) for one, other in pairs if one["found"] and other["found"]))


def classic_races(runs: int) -> Iterator[Row]:
    tools = [name for name in TOOLS if name == OURS or importlib.util.find_spec(name)]
    for name in TOOLS.keys() - tools:
        print(f"The rows on {name} are left out: it needs Python 3.12 or later.", file=sys.stderr)
    results: dict[str, list[Any]] = {name: [] for name in tools}
    for seed in range(runs):
        for name in tools[:: -1 if seed % 2 else 1]:
            results[name].append(_results(name, seed))
    for name, theirs in results.items():
        target = {"at_least": len(RACES)} if name == OURS else {}
        for key, what in (("found", "races found"), ("replayed", "failures replayed"), ("proved", "repairs proved")):
            counts = [sum(race[key] for race in each["races"]) for each in theirs]
            yield Row(f"{name}: {what}, of {len(RACES)}", counts, **target)
        for key, what in (("found_in", "to the first failure"), ("told_in", "to its report")):
            yield Row(f"{name}: ms {what}", [1000 * _typical(each, key, each) for each in theirs])
            if name != OURS:
                pairs = zip(results[OURS], theirs, strict=True)
                lead = [_typical(other, key, one) / _typical(one, key, other) for one, other in pairs]
                yield Row("The same, against ours", lead, at_least=1 if key == "found_in" else None)
        yield Row(
            f"{name}: ms for a process's first search, imports and all", [1000 * each["first"] for each in theirs]
        )


def _cost_of_watching(program: Callable[[], object], schedules: int, runs: int) -> list[float]:
    def seconds(watch: bool) -> float:
        began = time.process_time()
        if explore(program, runs=schedules, watch=watch).runs != schedules:
            sys.exit("A program failed, so not every run was played.")
        return time.process_time() - began

    explore(program, runs=1)
    watched, plain = zip(*((seconds(True), seconds(False)) for _ in range(runs)), strict=True)
    return ratios(watched, plain)


def watching(runs: int) -> Iterator[Row]:
    yield Row(
        "Watching two tellers, times the CPU time", _cost_of_watching(tellers.two_tellers, 200, runs), at_most=1.3
    )
    long = partial(tellers.two_tellers, 50)
    yield Row("The same, with 50 deposits each", _cost_of_watching(long, 15, runs), at_most=1.3)
    for name, loop in LOOPS.items():
        yield Row(
            f"Watching a loop on {name}", _cost_of_watching(partial(accesses.in_turn, loop), 3, runs), at_most=2.5
        )
    spread = partial(accesses.in_turn, accesses.many_objects)
    yield Row("Watching a loop over 100 objects", _cost_of_watching(spread, 3, runs), at_most=2.5)
