"""The sections on the search of our own actors."""

from collections.abc import Iterator
from functools import partial

from frenzy_actors import explore
from frenzy_actors.core.options import Options
from frenzy_actors.games.catalogue import BUGS, GAMES, game_engine
from frenzy_actors.search.search import search

from . import systems
from .figures import Row, figures_of, ratios, timed


def searching(runs: int) -> Iterator[Row]:
    for strategy in ("mixed", "exhaustive"):
        work = partial(explore, systems.fan_in(6), strategy=strategy, runs=720)
        yield Row(f"Six senders and a receiver, {strategy}, runs/s", [720 / timed(work) for _ in range(runs)])
    for name in GAMES:
        found = explore(name, runs=100)
        rates = [found.deliveries / timed(partial(explore, name, runs=100)) for _ in range(runs)]
        yield Row(f"`explore {name}`, deliveries/s", rates)
    long = partial(figures_of, "frenzy_actors", "explore", "--seed", 0, "--runs", 2500, "--json", "--jobs")
    seconds: dict[int, list[float]] = {1: [], 2: []}
    for run in range(runs):
        for jobs in (2, 1) if run % 2 else (1, 2):
            seconds[jobs].append(timed(partial(long, jobs)))
    yield Row("A long `explore --jobs 2`, against `--jobs 1`", ratios(seconds[1], seconds[2]), at_least=1.6)


def bugs(runs: int) -> Iterator[Row]:
    for bug, game in BUGS.items():
        searches = [search(game_engine(game.name, bug), Options(runs=201, seed=seed)) for seed in range(50)]
        yield Row(f"`{bug}`: most runs needed, seeds 0 to 49", [max(each.runs for each in searches)], at_most=200)
        longest = max(each.failure.deliveries for each in searches if each.failure)
        yield Row(f"`{bug}`: most deliveries after shrinking", [longest], at_most=40 if game.name == "frenzy" else None)
