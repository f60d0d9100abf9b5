"""The exhaustive search and its solver, each against a brute force that shares no code with it."""

import itertools
from random import Random

import pytest

from frenzy_actors.threads.tasks.solver import Gap, hold_up, solve

from . import generated


@pytest.mark.parametrize("seed", [2, 8, 9, 10, 15, 18, 20, 23, 24, 28])
def test_the_search_sees_just_the_outcomes_of_a_model_of_the_loop(seed):
    assert generated.compare_with_the_model(seed) > 1


@pytest.mark.parametrize("seed", [1, 3, 5, 11, 13])
def test_a_real_loop_that_is_late_by_chance_has_no_outcome_that_the_search_missed(seed):
    assert generated.compare_with_a_late_loop(seed, tries=50) > 0


@pytest.mark.parametrize("seed", [0, 3])
def test_beside_a_thread_chance_finds_no_outcome_that_the_search_missed(seed):
    assert generated.compare_with_chance_beside_a_thread(seed, tries=100) > 1


def cost(readings, times):
    return sum(hold_up(floors, times) for floors in readings)


def test_the_solver_finds_times_within_the_limit_whenever_there_are_any():
    random, size, limit = Random(0), 4, 3
    answers = set()
    for _ in range(400):
        readings = [
            (Gap(n, n - 1, 0), *([Gap(n, random.randrange(n), random.randint(1, 3))] * random.randint(0, 1)))
            for n in range(1, size + 1)
        ]
        gaps = [Gap(*random.sample(range(size + 1), 2), random.randint(-2, 4)) for _ in range(2)]
        possible = False
        for holds in itertools.product(range(limit + 1), repeat=size):
            times = [0]
            for floors, held in zip(readings, holds, strict=True):
                times.append(max(times[each.earlier] + each.least for each in floors) + held)
            possible |= sum(holds) <= limit and all(each.slack(times) >= 0 for each in gaps)
        times = solve(readings, gaps, limit)
        assert (times is not None) == possible
        if times is not None:
            assert min(each.slack(times) for each in (*gaps, *itertools.chain(*readings))) >= 0
            assert cost(readings, times) <= limit
        answers.add(possible)
    assert answers == {True, False}


def test_a_timer_may_have_to_be_set_late_for_the_wait_to_be_free():
    readings = [(Gap(1, 0, 0),), (Gap(2, 1, 0),), (Gap(3, 2, 0), Gap(3, 1, 10))]
    times = solve(readings, [Gap(2, 0, 5), Gap(3, 0, 15)], limit=5)
    assert times == [0, 5, 5, 15]
