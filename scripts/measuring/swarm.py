"""The sections that run a swarm."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .figures import Row, figures_of, held, ratios, stress

SECONDS = 3
OURS, POOL, VIRTUAL, LOCK = "Frenzy, threads", "Frenzy, pool", "Frenzy, virtual", "threads and a lock"
SOAK_SECONDS = 600
#: A swarm keeps the pace if 99 moves in 100 are no later than this, an eighth of a turn.
ON_PACE_MS = 100


def _baseline(name: str, enemies: int, *tuned: str) -> Any:
    return held(figures_of("baselines", name, enemies, SECONDS, *tuned), enemies)


def _interleaved(runs: int, contenders: dict[str, Callable[[], Any]]) -> dict[str, list[float]]:
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for run in range(runs):
        for name in list(contenders)[:: -1 if run % 2 else 1]:
            rates[name].append(contenders[name]()["moves_per_second"])
    return rates


def throughput(runs: int) -> Iterator[Row]:
    for enemies in (500, 5000):
        contenders: dict[str, Callable[[], Any]] = {
            "plain pykka": partial(_baseline, "plain_pykka", enemies),
            "tuned pykka": partial(_baseline, "plain_pykka", enemies, "tuned"),
            OURS: partial(stress, enemies, 0, SECONDS),
            POOL: partial(stress, enemies, 0, SECONDS, "--pool"),
            LOCK: partial(_baseline, "locked_threads", enemies),
            "a bare thread wake": partial(_baseline, "bare_wake", enemies, "tuned"),
        }
        rates = _interleaved(runs, contenders)
        yield from (Row(f"{enemies:,} enemies, moves/s: {name}", values) for name, values in rates.items())
        big = enemies == 5000
        for one, other, least in (
            (OURS, "plain pykka", None),
            (OURS, "a bare thread wake", None),
            (POOL, OURS, 2.5 if big else None),
            (POOL, LOCK, 1.0 if big else None),
        ):
            yield Row(f"{enemies:,} enemies, {one} against {other}", ratios(rates[one], rates[other]), least)


def virtual(runs: int) -> Iterator[Row]:
    ours, mesa = partial(stress, 500, 50, 40, "--virtual"), partial(_baseline, "mesa_model", 500)
    rates = _interleaved(runs, {VIRTUAL: ours, "Mesa": mesa})
    yield from (Row(f"500 enemies in virtual time, moves/s: {name}", values) for name, values in rates.items())
    yield Row("Virtual time against Mesa", ratios(rates[VIRTUAL], rates["Mesa"]), at_least=0.5)


def tracing(runs: int) -> Iterator[Row]:
    plain = partial(stress, 500, 0, SECONDS)
    rates = _interleaved(runs, {"plain": plain, "traced": partial(plain, "--trace", "cost.jsonl")})
    yield Row("A move with `--trace`, times the time without", ratios(rates["plain"], rates["traced"]))


def window(runs: int) -> Iterator[Row]:
    for enemies, way in ((10_000, "threads"), (20_000, "--pool")):
        results = [stress(enemies, 800, 2 * SECONDS, "--window", *_flags(way)) for _ in range(runs)]
        for key, what in (("frame_ms", "frame"), ("late_ms", "lateness")):
            yield Row(
                f"{enemies:,} at 800 ms in a window, {way}: p99 {what}, ms", [each[key]["p99"] for each in results]
            )


def swarm_game(runs: int) -> Iterator[Row]:
    for enemies, frame, late in ((500, 20, 50), (2000, None, None)):
        results = [held(figures_of("measuring.swarm_game", enemies), enemies) for _ in range(runs)]
        name = f"Swarm with {enemies:,} enemies in a window"
        yield Row(f"{name}: p99 frame, ms", [each["frame_ms"]["p99"] for each in results], at_most=frame)
        yield Row(f"{name}: p99 lateness, ms", [each["late_ms"]["p99"] for each in results], at_most=late)


def swarms(runs: int) -> Iterator[Row]:
    empty = stress(1, 800, 1)["peak_memory_mb"]
    for enemies, way in ((10_000, "threads"), (10_000, "--pool"), (100_000, "--pool")):
        results = [stress(enemies, 800, SECONDS, *_flags(way)) for _ in range(runs)]
        name = f"{enemies:,} at 800 ms, {way}"
        yield Row(f"{name}: start, s", [each["start_seconds"] for each in results])
        yield Row(f"{name}: stop, s", [each["stop_seconds"] for each in results])
        lateness = [each["late_ms"]["p99"] for each in results]
        yield Row(f"{name}: p99 lateness, ms", lateness, at_most=ON_PACE_MS if way == "threads" else None)
        if empty is not None:
            yield Row(f"{name}: kB an enemy", [(each["peak_memory_mb"] - empty) * 1000 / enemies for each in results])


def _flags(way: str) -> list[str]:
    return [] if way == "threads" else [way]


def soak(runs: int) -> Iterator[Row]:
    """Ten minutes of constant meals, on Linux."""
    words = f"stress --enemies 500 --size 70 --interval 200 --seconds {SOAK_SECONDS} --json".split()
    with subprocess.Popen([sys.executable, "-m", "frenzy_actors", *words], stdout=subprocess.PIPE) as process:
        resident = []
        for wait in (60, SOAK_SECONDS - 65):
            time.sleep(wait)
            resident.append(int(Path(f"/proc/{process.pid}/status").read_text().split("VmRSS:")[1].split()[0]))
        figures = held(json.loads(process.communicate()[0]), 500)
    yield Row("Meals in ten minutes", [figures["meals"]])
    yield Row("Growth of memory from minute 1 to minute 10, %", [100 * (resident[1] / resident[0] - 1)], at_most=5)
