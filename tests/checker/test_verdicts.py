import collections
import queue
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from frenzy_actors import BadInput, replay, thread_safe

from . import samples

FEW = 25


@pytest.fixture(autouse=True)
def no_singleton_yet(monkeypatch):
    monkeypatch.setattr(samples.Singleton, "_only", None)


@pytest.mark.parametrize(
    ("kind", "law", "methods"),
    [
        (samples.Tickets, "not linearizable", ["take"]),
        (samples.Seats, "not linearizable", ["book"]),
        (samples.SmallCache, "crash", ["__setitem__", "get"]),
        (samples.Silent, "not linearizable", ["add"]),
        (samples.Swap, "deadlock", ["back", "forth"]),
        (samples.Gate, "deadlock", ["open", "wait"]),
        (samples.Lazy, "not linearizable", ["client"]),
        (samples.Singleton, "not linearizable", ["instance"]),
        (samples.BadlyByChance, "not linearizable", ["stamp"]),
        (samples.Walked, "crash", ["__iter__", "put"]),
        (samples.Fetcher, "not linearizable", ["take"]),
    ],
)
@pytest.mark.slow
def test_an_unsafe_class_fails_and_its_trace_replays(kind, law, methods, tmp_path):
    found = thread_safe(kind, trace=tmp_path / "failure.jsonl")
    assert not found
    assert (found.failure.law, found.failure.methods) == (law, methods)
    assert replay(kind, found.failure.trace).summary["law"] == law


@pytest.mark.parametrize(
    "kind",
    [
        samples.LockedTickets,
        samples.SoundGate,
        samples.Memo,
        samples.ByChance,
        samples.Views,
        samples.PerThread,
        samples.LockedFetcher,
        samples.NeverSuspends,
        samples.NeedsThree,
        queue.Queue,
    ],
)
@pytest.mark.slow
def test_a_sound_class_passes(kind):
    scenarios = {queue.Queue: 2 * FEW, samples.LockedFetcher: 3, samples.NeverSuspends: 3, samples.NeedsThree: 5}
    found = thread_safe(kind, scenarios=scenarios.get(kind, FEW))
    assert found, found.verdict
    assert found.checked
    assert not found.skipped


def test_the_answer_is_the_smallest_scenario_with_the_lines_between():
    story = thread_safe(samples.Seats).failure.story.splitlines()
    assert story[2:4] == ["    thread 1                 thread 2", "    book('a', 1) -> True     book('a', 1) -> True"]
    assert story[-1].startswith(f"Thread 2 ran between {samples.__file__}:")
    assert "(if self.guest(key) is not None:) and " in story[-1]


def test_a_pass_says_what_was_covered_and_what_was_left_out():
    found = thread_safe(samples.Picky, scenarios=5)
    assert found.verdict.splitlines()[0] == "No failure was found in Picky."
    assert "had 2 threads call take, with a few small arguments" in found.verdict
    assert found.checked == ["take"]
    assert "ValueError: no such code" in found.skipped["redeem"]
    assert "Left out redeem" in found.verdict


@pytest.mark.parametrize("arguments", [{"redeem": [("gold",)]}, {"code": ["gold"]}])
def test_the_user_may_supply_arguments(arguments):
    assert "redeem" in thread_safe(samples.Picky, arguments=arguments).failure.methods


def test_the_user_may_skip_a_method_or_name_some():
    assert not thread_safe(samples.Mixed)
    assert thread_safe(samples.Mixed, skip=["skip"], scenarios=FEW).skipped == {"skip": "you asked for that"}
    assert thread_safe(samples.Mixed, only=["take", "peek"], scenarios=FEW).checked == ["take", "peek"]


def test_all_lists_each_pair_that_fails():
    found = thread_safe(samples.Mixed, all=True, scenarios=60)
    assert sorted(each.methods for each in found.failures) == [["skip"], ["skip", "take"]]
    assert "  2 peek  ok  ok\n  3 skip  NO  ok  NO\n" in found.verdict


def test_a_check_that_ends_early_names_what_it_did_not_reach():
    found = thread_safe(queue.Queue, scenarios=1)
    assert "qsize" in found.skipped
    assert "qsize" not in found.checked
    assert "the check ended before its turn" in found.verdict


def test_a_public_number_is_read_afterward():
    assert "afterward, total gave" in thread_safe(samples.Till, skip=["hits"]).verdict


@pytest.mark.slow
def test_a_statistic_that_loses_an_update_fails(tmp_path):
    found = thread_safe(samples.Till, skip=["total"], trace=tmp_path / "failure.jsonl")
    assert found.verdict.startswith("Till is not thread-safe: afterward, hits gave 1.")
    assert "One at a time, hits gives 2." in found.verdict
    assert replay(samples.Till, found.failure.trace).summary["law"] == "not linearizable"
    assert thread_safe(samples.Till, skip=["total", "hits"], scenarios=FEW)


def test_a_statistic_with_no_data_race_is_not_read():
    found = thread_safe(samples.CountingMemo, scenarios=FEW)
    assert found, found.verdict
    assert "These attributes were not read: hits and misses." in found.verdict


def test_with_its_async_methods_skipped_a_class_is_checked_on_threads():
    assert "no threads were tried" in thread_safe(samples.BothWays, scenarios=2).verdict
    assert "is not thread-safe" in thread_safe(samples.BothWays, skip=["rest"]).verdict


def test_the_time_limit_covers_the_search_for_arguments():
    with pytest.raises(BadInput, match="Left out take: the time ran out before its turn"):
        thread_safe(samples.Tickets, seconds=1e-9)


@pytest.mark.slow
def test_more_threads_find_more():
    assert not thread_safe(samples.NeedsThree, threads=3)


def test_a_function_may_make_the_object():
    assert thread_safe(samples.full_cache).failure.law == "crash"


def test_a_seed_gives_one_verdict():
    first, second = (thread_safe(samples.SmallCache, seed=3) for _ in range(2))
    assert (first.verdict, first.runs) == (second.verdict, second.runs)


def test_state_in_the_class_is_put_back():
    thread_safe(samples.Singleton)
    assert samples.Singleton._only is None


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (collections.deque, {}, "written in C"),
        (samples.Empty, {}, "no public method"),
        (samples.Unmakeable, {}, "no object could be made.*validate_everything"),
        (samples.Tickets, {"skip": ["take"]}, "nothing of Tickets could be checked"),
        (samples.Tickets, {"only": ["tkae"]}, "no operation 'tkae'. It has: take"),
        (samples.Tickets, {"arguments": {"take": 1}}, "a list for each name"),
        (samples.Tickets, {"threads": 1}, "threads"),
        (samples.Tickets(), {}, "neither a class nor a function"),
    ],
)
def test_what_cannot_be_checked_is_no_pass(make, options, message):
    with pytest.raises(BadInput, match=message):
        thread_safe(make, **options)


@pytest.mark.slow
def test_an_executor_shares_the_scenarios(monkeypatch):
    monkeypatch.setattr("frenzy_actors.checker.checking.FIRST_SCENARIOS", 1)
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        assert thread_safe(samples.SmallCache, executor=executor).verdict == thread_safe(samples.SmallCache).verdict
        found = thread_safe(samples.Till, skip=["total"], scenarios=3, executor=executor)
        assert "afterward, hits gave 1" in found.verdict
        assert thread_safe(samples.Views, scenarios=70, executor=executor).scenarios == 70
