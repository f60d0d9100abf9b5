"""pytest-timeout's limit is for the test's own time, and not for the cost of watching it."""

import pytest

from .running import session_of

pytest.importorskip("pytest_timeout")

SUITE = """
    from frenzy_actors.instrument.races.log import Log
    from frenzy_actors.threads import real
    from tests.threads.slow_log import slowed

    class Row:
        price = 1

    @pytest.fixture
    def slow_log(monkeypatch):
        monkeypatch.setattr(Log, "note_attribute", slowed(Log.note_attribute, 0.1))

    def report():
        [row.price for row in [Row() for _ in range(15)]]

    def compute_past_the_limit():
        clock = real.clock
        end = clock() + 1.3
        while clock() < end:
            sum(range(10_000))

    @pytest.mark.timeout(1)
    def test_watched(slow_log):
        together(report)

    @pytest.mark.timeout(1, method="thread")
    def test_watched_by_a_timers_thread(slow_log):
        together(report)

    @pytest.mark.timeout(1)
    @pytest.mark.frenzy(runs=1)
    def test_watched_and_marked(slow_log):
        together(report)

    @pytest.mark.timeout(1)
    def test_slow():
        together(compute_past_the_limit)

    @pytest.mark.timeout(1)
    def test_slow_alone():
        compute_past_the_limit()

    @pytest.mark.timeout(1)
    @pytest.mark.frenzy(runs=1)
    def test_slow_and_marked():
        together(compute_past_the_limit)
    """


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return session_of(tmp_path_factory.mktemp("timeouts"), SUITE, "--frenzy-runs=1")


@pytest.mark.parametrize("test", ["test_watched", "test_watched_by_a_timers_thread", "test_watched_and_marked"])
@pytest.mark.slow
def test_a_test_that_is_slow_only_because_it_is_watched_is_searched(suite, test):
    assert suite.outcome(test) == "PASSED", suite.output
    assert "timeout" not in suite.said_of(test)


@pytest.mark.parametrize("test", ["test_slow", "test_slow_alone", "test_slow_and_marked"])
@pytest.mark.slow
def test_a_test_that_is_too_slow_in_itself_still_fails(suite, test):
    assert suite.outcome(test) == "FAILED", suite.output
    assert "Timeout" in suite.failure(test)
