"""Running what is measured, and setting out the results."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Row:
    name: str
    values: Sequence[float]
    at_least: float | None = None
    at_most: float | None = None

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.median >= self.at_least) and (
            self.at_most is None or self.median <= self.at_most
        )

    def __str__(self) -> str:
        target = verdict = ""
        if (bound := self.at_most if self.at_least is None else self.at_least) is not None:
            target = f"at {'most' if self.at_least is None else 'least'} {_short(bound)}"
            verdict = "met" if self.met else "**missed**"
        spread = f"{_short(min(self.values))} to {_short(max(self.values))}" if len(self.values) > 1 else ""
        return f"| {self.name} | {_short(self.median)} | {spread} | {target} | {verdict} |"


HEADING = "| Measure | Median | Range | Target | |\n|---|---|---|---|---|"


def _short(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.3g}"


def ratios(ours: Sequence[float], theirs: Sequence[float]) -> list[float]:
    """Run by run, so that the two sides of each met the machine in much the same mood."""
    return [one / other for one, other in zip(ours, theirs, strict=True)]


def figures_of(module: str, *words: object, folder: Path | None = None) -> Any:
    """The JSON that a module prints when it runs in a process of its own."""
    done = subprocess.run([sys.executable, "-m", module, *map(str, words)], capture_output=True, text=True, cwd=folder)
    if done.returncode:
        sys.exit(f"{module} {' '.join(map(str, words))} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def stress(enemies: int, interval: int, seconds: float, *more: object) -> Any:
    words = ("--enemies", enemies, "--interval", interval, "--seconds", seconds, *more)
    return held(figures_of("frenzy_actors", "stress", "--json", *words), enemies)


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def held(figures: Any, enemies: int) -> Any:
    if figures["mean_enemies"] < 0.95 * enemies:
        sys.exit(f"Only {figures['mean_enemies']} of {enemies} enemies were held, so the work was not the same.")
    return figures
