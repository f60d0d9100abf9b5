"""The watchdog does not take the cost of watching for a hang."""

import itertools

import pytest

from frenzy_actors import BadInput, explore
from frenzy_actors.instrument.races.log import Log

from .ordinary import in_threads
from .slow_log import slowed


class Row:
    price = 1


def test_a_run_that_is_slow_only_because_it_is_watched_passes(monkeypatch):
    monkeypatch.setenv("FRENZY_WATCHDOG", "0.1")
    monkeypatch.setattr(Log, "note_attribute", slowed(Log.note_attribute, 0.1))
    found = explore(lambda: in_threads(lambda: [Row().price for _ in range(12)], int), runs=1)
    assert found.failure is None, found.failure.story


def test_a_limit_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("FRENZY_WATCHDOG", "30s")
    with pytest.raises(BadInput, match="FRENZY_WATCHDOG must be a number of seconds, such as 30, not '30s'"):
        explore(lambda: in_threads(int, int), runs=1)


def count_for_ever():
    for _ in itertools.count():
        pass


def make_rows_for_ever():
    sum(Row().price for _ in itertools.count())


@pytest.mark.parametrize("loop", [count_for_ever, make_rows_for_ever])
def test_an_endless_loop_is_still_ended(monkeypatch, loop):
    monkeypatch.setenv("FRENZY_WATCHDOG", "0.1")
    failure = explore(lambda: in_threads(loop, int), runs=1).failure
    assert (failure.law, "has run with no step" in failure.story) == ("uncontrolled", True), failure.story


def test_a_run_that_is_far_from_any_limit_is_not_looked_into(monkeypatch):
    """A look may keep a frame's variables alive, which changes what the program does."""
    looks = []
    monkeypatch.setenv("FRENZY_WATCHDOG", "60")
    monkeypatch.setattr("frenzy_actors.threads.control.watchdog.top_frame", looks.append)
    monkeypatch.setattr(Log, "note_attribute", slowed(Log.note_attribute, 0.1))
    assert explore(lambda: in_threads(lambda: [Row().price for _ in range(5)], int), runs=1).failure is None
    assert looks == []
