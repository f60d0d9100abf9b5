"""The section on plain pykka: how fast its search is, what recording costs, and how both grow."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from baselines import tellers

from frenzy_actors import explore

from .figures import Row, ratios

ASKS = 200_000


class _Cost(NamedTuple):
    wall: float
    cpu: float


def _cost(work: Callable[[], object], count: int = 1) -> _Cost:
    """Seconds for each of `count` things. The CPU time of child processes counts, except on Windows."""

    def cpu() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    wall, used = time.perf_counter(), cpu()
    work()
    return _Cost((time.perf_counter() - wall) / count, (cpu() - used) / count)


def _compared(name: str, ours: list[_Cost], theirs: list[_Cost], **target: float) -> Iterator[Row]:
    yield Row(name, ratios([each.wall for each in ours], [each.wall for each in theirs]), **target)
    if all(each.cpu for each in theirs):
        yield Row("The same, in CPU time", ratios([each.cpu for each in ours], [each.cpu for each in theirs]))


def _search(runs: int, seed: int, **size: int) -> None:
    if explore(partial(tellers.two_tellers, **size), runs=runs, seed=seed).runs != runs:
        sys.exit("The tellers failed, so not every run was played.")


def plain_search(runs: int) -> Iterator[Row]:
    try:
        import interleave_test
    except ImportError:
        print("The row on interleave-test is left out: it needs Python 3.12 or later.", file=sys.stderr)
        interleave_test = None
    ours, theirs = [], []
    for seed in range(runs):
        ours.append(_cost(partial(_search, 1000, seed), 1000))
        if interleave_test is not None:
            rival = partial(interleave_test.explore, tellers.two_tellers, iterations=200, seed=seed, granularity="line")
            theirs.append(_cost(rival, 200))
    yield Row("Plain pykka, two tellers and an account, schedules/s", [1 / each.wall for each in ours])
    if theirs:
        yield from _compared("Those, against interleave-test by lines", theirs, ours, at_least=5)
    for name, size, usual in (("steps", "deposits", 100), ("actors", "tellers", 50)):
        small, large = zip(
            *([_cost(partial(_search, 5, seed, **{size: usual * n})) for n in (1, 10)] for seed in range(runs)),
            strict=True,
        )
        growth = ratios([each.cpu for each in large], [each.cpu for each in small])
        yield Row(f"A plain search with ten times the {name}, times the CPU time", growth)


def plain_recording(runs: int) -> Iterator[Row]:
    program, deposits = str(Path(tellers.__file__)), str(ASKS // 4)
    bare = [sys.executable, program, deposits]
    traced = [sys.executable, "-m", "frenzy_actors", "run", program, "--trace", "plain.jsonl", "--", deposits]
    costs = [
        [_cost(partial(subprocess.run, command, check=True, capture_output=True)) for command in (traced, bare)]
        for _ in range(runs)
    ]
    name = f"`frenzy run --trace` of {ASKS:,} asks, against no tool"
    yield from _compared(name, [each[0] for each in costs], [each[1] for each in costs], at_most=1.5)
