"""A large batch, which CI has no time for: python -m tests.threads.generated FIRST_SEED COUNT"""

import sys
from collections import Counter
from random import Random

from frenzy_actors.threads.patches.install import for_control

from .model import brute_force
from .programs import FAMILIES, draw_program
from .real import searched

#: A program that needs more runs is counted, and another is drawn in its place.
MOST_RUNS = 300

first, count = map(int, sys.argv[1:3])
tally, families, seed = Counter(), list(FAMILIES), first
with for_control():
    while tally["agree"] + tally["differ"] < count:
        family = families[seed % len(families)]
        program = draw_program(Random(seed), family)
        found = searched(program, MOST_RUNS)
        expected = found and brute_force(program)
        tally["too large" if found is None else "agree" if found == expected else "differ"] += 1
        if found != expected:
            print(
                seed, family, program, "missed:", expected - found, "extra:", found - expected, sep="\n  ", flush=True
            )
        seed += 1
print(dict(tally))
sys.exit(bool(tally["differ"]))
