import threading
from collections import OrderedDict
from contextlib import nullcontext

import pytest

from frenzy_actors import explore

from .healthy import HEALTHY
from .kinds import RACES, together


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


def filled_by_two_threads(kind, keys="ab", values=(1, 1)):
    scores = kind()
    together(lambda: scores.__setitem__(keys[0], values[0]), lambda: scores.__setitem__(keys[1], values[1]))
    return scores


SEE_THE_ORDER = {
    "keys that tie": lambda: sorted(filled_by_two_threads(dict), key=len) == ["a", "b"],
    "items that tie": lambda: sorted(filled_by_two_threads(dict).items(), key=lambda item: item[1])[0] == ("a", 1),
    "values that tie": lambda: type(sorted(filled_by_two_threads(dict, values=(1, 1.0)).values())[0]) is int,
    "numbers that collide": lambda: list(set(filled_by_two_threads(dict, keys=(0, 8)))) == [0, 8],
    "an OrderedDict": lambda: filled_by_two_threads(OrderedDict) == OrderedDict(a=1, b=1),
    "an OrderedDict in a list": lambda: [filled_by_two_threads(OrderedDict)] == [OrderedDict(a=1, b=1)],
}


@pytest.mark.parametrize("name", SEE_THE_ORDER)
def test_a_sort_or_a_comparison_may_show_the_order_in_which_keys_were_added(name):
    def program():
        assert SEE_THE_ORDER[name]()

    found = explore(program, strategy="exhaustive")
    assert found.failure is not None, found.verdict
    assert found.races


def test_keys_that_are_added_in_either_order_do_not_race_if_nothing_shows_that_order():
    def program():
        assert sorted(filled_by_two_threads(dict)) == ["a", "b"]
        assert sorted(filled_by_two_threads(dict).values()) == [1, 1]
        assert sorted(filled_by_two_threads(dict).items()) == [("a", 1), ("b", 1)]
        assert set(filled_by_two_threads(dict, keys=(0, 1))) == {0, 1}
        assert filled_by_two_threads(dict) == {"b": 1, "a": 1}

    found = explore(program, strategy="exhaustive")
    assert (found.complete, found.races) == (True, ()), found.verdict
