import threading
from contextlib import nullcontext

import pytest

from frenzy_actors import explore

from .healthy import HEALTHY
from .kinds import RACES


@pytest.mark.parametrize("name", RACES)
def test_a_race_is_found(name):
    found = explore(lambda: RACES[name](nullcontext()), strategy="exhaustive")
    assert found.failure is not None, found.verdict
    assert found.failure.law == "crash"
    assert found.races
    assert "not deterministic" not in found.verdict


@pytest.mark.parametrize("name", RACES)
def test_a_lock_repairs_it_and_leaves_no_data_race(name):
    found = explore(lambda: RACES[name](threading.Lock()), strategy="exhaustive")
    assert (found.complete, found.races) == (True, ()), found.verdict


@pytest.mark.parametrize("strategy", ["exhaustive", "mixed"])
@pytest.mark.parametrize("name", HEALTHY)
def test_a_program_with_no_data_race_keeps_its_verdict_and_its_counts(name, strategy):
    options = {"strategy": strategy, "runs": 1000 if strategy == "exhaustive" else 15}
    explore(HEALTHY[name], runs=1, watch=False)  # which imports whatever it needs
    plain, watched = (explore(HEALTHY[name], watch=watch, **options) for watch in (False, True))
    assert (watched.failure, watched.races) == (None, ()), watched.verdict
    assert watched.verdict.splitlines()[0] == plain.verdict.splitlines()[0]
