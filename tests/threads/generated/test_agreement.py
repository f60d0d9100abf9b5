"""`complete` must be true: the exhaustive search reaches just what brute force does on a model of the same program."""

from random import Random

import pytest

from frenzy_actors.threads.patches.install import for_control
from tests.commands import slow_except

from .model import brute_force
from .programs import FAMILIES, draw_program
from .real import searched


@pytest.mark.parametrize("family", slow_except(FAMILIES, *range(0, len(FAMILIES), 4)))
def test_the_search_reaches_just_the_outcomes_of_brute_force(family):
    random, compared = Random(family), 0
    with for_control():
        while compared < 12:
            program = draw_program(random, family)
            if (found := searched(program, most_runs=100)) is not None:
                assert found == brute_force(program), program
                compared += 1
