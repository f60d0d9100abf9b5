"""The section on users' own pieces."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .figures import Row, figures_of, ratios, stress, timed

EXAMPLES = Path(__file__).parents[2] / "examples" / "pieces"
SECONDS = 3
GAMES = 100
#: It walks as ours do, so that as many are eaten and replaced.
CLIMBER = """
from frenzy_actors.pieces import DOWN, LEFT, RIGHT, UP, Enemy

class Climber(Enemy):
    def __init__(self):
        self.steps = [self.random.choice([LEFT, RIGHT]), self.random.choice([UP, DOWN])]

    def step(self, view):
        self.steps.reverse()
        return self.steps[0]
"""


def pieces(runs: int) -> Iterator[Row]:
    Path("climber.py").write_text(CLIMBER)
    for pace, interval in (("flat out", 0), ("every 50 ms", 50)):
        swarm = partial(stress, 500, interval, SECONDS)
        pairs = [(swarm("--enemy", "climber.py"), swarm()) for _ in range(runs)]
        shares = [own["moves_per_second"] / ours["moves_per_second"] for own, ours in pairs]
        yield Row(f"500 of a user's enemies against ours, {pace}", shares, at_least=0.7)
    if (os.cpu_count() or 1) > 1:
        arena = partial(figures_of, "frenzy_actors", "arena", EXAMPLES / "wary.py", "builtin", "--json", "--seed", 1)
        times = [[timed(partial(arena, "--games", GAMES, "--jobs", jobs)) for jobs in (1, 2)] for _ in range(runs)]
        one, two = zip(*times, strict=True)
        yield Row(f"The arena, two bots and {GAMES} games, s on two cores", two)
        yield Row("The arena on two cores against one", ratios(one, two), at_least=1.7)
