"""The sections on the search by states. Run as a module, it searches one of examples/paxos.py's systems."""

import json
import runpy
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from baselines import bare_paxos

from frenzy_actors import Search, System, explore
from frenzy_actors.games.frenzy.stress import peak_memory_mb

from .figures import Row, figures_of, ratios, timed

SCRIPTS = Path(__file__).parents[1]
TWO_CLIENTS, THREE_CLIENTS = 33_328, 1_574_375


def _paxos(name: str) -> System:
    system: System = runpy.run_path(str(SCRIPTS.parent / "examples" / "paxos.py"))[name]
    return system


def _expect(states: int | None, known: int) -> None:
    if states != known:
        sys.exit(f"A search of Paxos reached {states} states and not {known}, so the work was not the same.")


def states(runs: int) -> Iterator[Row]:
    system = _paxos("system")
    sides = (
        lambda: _expect(explore(system, strategy="states").states, TWO_CLIENTS),
        lambda: _expect(bare_paxos.search(2), TWO_CLIENTS),
    )
    seconds: tuple[list[float], list[float]] = [], []
    for run in range(runs):
        for side in (1, 0) if run % 2 else (0, 1):
            seconds[side].append(timed(sides[side]))
    yield Row("Paxos with 2 clients by states, s", seconds[0])
    yield Row("Paxos with 2 clients, against a bare search for that model", ratios(*seconds), at_most=3)


def many_states(runs: int) -> Iterator[Row]:
    """Once, whatever `runs` is, since it takes a minute."""
    search = partial(figures_of, __name__, "three_clients", folder=SCRIPTS)
    tenth, whole = search(THREE_CLIENTS // 10), search(THREE_CLIENTS)
    _expect(whole["states"] if whole["complete"] else None, THREE_CLIENTS)
    yield Row("Paxos with 3 clients by states, s", [whole["seconds"]])
    yield Row("Paxos with 3 clients by states, MB", [whole["peak_mb"]], at_most=400)
    yield Row("All its states against the first tenth, time", [whole["seconds"] / tenth["seconds"]], at_most=15)
    yield Row("All its states against the first tenth, added memory", [whole["mb"] / tenth["mb"]], at_most=15)


if __name__ == "__main__":
    system, before, found = _paxos(sys.argv[1]), peak_memory_mb() or 0, list[Search]()
    seconds = timed(lambda: found.append(explore(system, strategy="states", max_states=int(sys.argv[2]))))
    peak = peak_memory_mb() or 0
    sizes = {"peak_mb": peak, "mb": peak - before}
    print(json.dumps({"states": found[0].states, "complete": found[0].complete, "seconds": seconds} | sizes))
