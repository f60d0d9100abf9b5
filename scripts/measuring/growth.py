"""The section on growth: each tool's time at ten times its usual size, against its time at that size."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

from frenzy_actors import System, explore, replay, run
from frenzy_actors.games.color_wars.rules import Layout
from frenzy_actors.games.color_wars.survey import survey

from . import systems
from .figures import Row, ratios, timed

Work = Callable[[], object]


def _replay(timers: int) -> Work:
    system, trace = systems.stream(timers, timers=True), f"timers-{timers}.jsonl"
    run(system, virtual=True, trace=trace)
    return partial(replay, system, trace)


def _search(make: Callable[[int], System], strategy: str, size: int) -> Work:
    return partial(explore, make(size), strategy=strategy, runs=6)


def _shrink(messages: int) -> Work:
    def work() -> None:
        if explore(systems.stream(messages, laws=systems.ZeroIsNeverLast), strategy="pct").failure is None:
            sys.exit("There was no failure to shrink.")

    return work


def _map(cells: int) -> Work:
    """One line that winds to and fro, which is the slowest shape that a player would draw."""
    side = round((2 * cells) ** 0.5)
    turns = ("." * (side - 1) + "#", "#" + "." * (side - 1))
    rows = tuple("#" * side if row % 2 == 0 else turns[row // 2 % 2] for row in range(side - 1))
    return partial(survey, Layout(rows, (0, 0), (side // 2, 2)))


_TOOLS: tuple[tuple[str, int, Callable[[int], Work], float | None], ...] = (
    ("Replay of {:,} timers to one actor", 2000, _replay, 15),
    ("A search by chance of {:,} steps a run", 1000, partial(_search, systems.stream, "mixed"), None),
    ("A search by chance of {:,} actors", 200, partial(_search, systems.fan_in, "mixed"), None),
    ("An exhaustive search's runs of {:,} steps", 1000, partial(_search, systems.stream, "exhaustive"), 15),
    ("An exhaustive search's runs of {:,} actors", 100, partial(_search, systems.fan_in, "exhaustive"), None),
    ("Shrinking a run of {:,} steps", 30, _shrink, None),
    ("Color Wars' map of {:,} cells", 250, _map, None),
)


def growth(runs: int) -> Iterator[Row]:
    for name, usual, prepare, most in _TOOLS:
        small, large = prepare(usual), prepare(10 * usual)
        times = [(timed(small), timed(large)) for _ in range(runs)]
        grown = ratios([each[1] for each in times], [each[0] for each in times])
        yield Row(f"{name.format(10 * usual)}, against {usual:,}", grown, at_most=most)
