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

SECONDS = 4
SOAK_SECONDS = 600


def _baseline(name: str, enemies: int, *tuned: str) -> Any:
    return held(figures_of("baselines", name, enemies, SECONDS, *tuned), enemies)


def _interleaved(runs: int, contenders: dict[str, Callable[[], Any]]) -> dict[str, list[float]]:
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for run in range(runs):
        for name in list(contenders)[:: -1 if run % 2 else 1]:
            rates[name].append(contenders[name]()["moves_per_second"])
    return rates


def throughput(runs: int) -> Iterator[Row]:
    for enemies, target in ((500, 1.5), (5000, 4.0)):
        rates = _interleaved(
            runs,
            {
                "plain pykka": partial(_baseline, "plain_pykka", enemies),
                "Frenzy Actors": partial(stress, enemies, 0, SECONDS),
                "tuned pykka": partial(_baseline, "plain_pykka", enemies, "tuned"),
                "threads and a lock": partial(_baseline, "locked_threads", enemies),
            },
        )
        yield from (Row(f"{enemies:,} enemies, moves/s: {name}", values) for name, values in rates.items())
        for name, least in (("plain pykka", target), ("tuned pykka", 1.3), ("threads and a lock", None)):
            yield Row(f"{enemies:,} enemies, ratio to {name}", ratios(rates["Frenzy Actors"], rates[name]), least)


def virtual(runs: int) -> Iterator[Row]:
    ours, mesa = partial(stress, 500, 50, 16, "--virtual"), partial(_baseline, "mesa_model", 500)
    rates = _interleaved(runs, {"virtual scheduler": ours, "Mesa": mesa})
    yield from (Row(f"One thread, moves/s: {name}", values) for name, values in rates.items())
    yield Row("One thread, ratio to Mesa", ratios(rates["virtual scheduler"], rates["Mesa"]), at_least=0.35)


def tracing(runs: int) -> Iterator[Row]:
    plain = partial(stress, 500, 0, SECONDS)
    rates = _interleaved(runs, {"plain": plain, "traced": partial(plain, "--trace", "cost.jsonl")})
    costs = [100 * (1 - ratio) for ratio in ratios(rates["traced"], rates["plain"])]
    yield Row("Cost of `--trace`, flat out, %", costs, at_most=35)


def window(runs: int) -> Iterator[Row]:
    for enemies, interval in ((10_000, 800), (6000, 800), (2000, 0)):
        results = [stress(enemies, interval, 2 * SECONDS, "--window") for _ in range(runs)]
        name = f"{enemies:,} {f'at {interval} ms' if interval else 'flat out'} in a window, p99"
        measures = (("frame_ms", "frame", 25), ("late_ms", "lateness", 50), ("snapshot_age_ms", "snapshot age", 100))
        for key, what, most in measures if interval else measures[:1]:
            target = None if enemies == 6000 else most
            yield Row(f"{name} {what}, ms", [each[key]["p99"] for each in results], at_most=target)


def lifecycle(runs: int) -> Iterator[Row]:
    empty = stress(1, 800, 1)["peak_memory_mb"]
    results = [stress(10_000, 800, 2) for _ in range(runs)]
    yield Row("Start of 10,000, s", [each["start_seconds"] for each in results], at_most=4)
    yield Row("Stop of 10,000, s", [each["stop_seconds"] for each in results], at_most=2)
    if empty is not None:
        yield Row("Memory an enemy, kB", [(each["peak_memory_mb"] - empty) / 10 for each in results], at_most=35)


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
