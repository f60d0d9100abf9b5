"""Locks, queues and inboxes behave in a search as Python's own do."""

import functools
import logging
import math
import queue
import sys
import threading
import time
from dataclasses import dataclass, field

import pykka
import pytest

from frenzy_actors import explore, replay, run

from .ordinary import in_threads, outcomes, verdict


def test_either_thread_may_win_a_lock_that_is_held_over_a_sleep():
    def program():
        lock, order = threading.Lock(), []

        def work(name):
            with lock:
                time.sleep(1)
                order.append(name)

        in_threads(lambda: work("a"), lambda: work("b"))
        return "".join(order)

    assert outcomes(program) == {"ab", "ba"}


def test_two_threads_that_each_take_an_rlock_twice_keep_each_other_out():
    def program():
        lock, log = threading.RLock(), []

        def work(name):
            with lock:
                with lock:
                    log.append(name)
                time.sleep(0)
                log.append(name)

        in_threads(lambda: work("a"), lambda: work("b"))
        return "".join(log)

    assert outcomes(program) == {"aabb", "bbaa"}


def test_a_thread_that_is_left_blocked_in_one_order_may_crash_in_the_other():
    def program():
        lock = threading.Lock()
        threading.Thread(target=lock.acquire, daemon=True).start()
        threading.Thread(target=lambda: lock.acquire() and 1 / 0, daemon=True).start()

    assert verdict(program) == "crash"


def lock_as_a_signal(ticker):
    gate = threading.Lock()
    gate.acquire()
    threading.Timer(1.5, gate.release).start()
    if ticker:
        threading.Thread(target=lambda: [time.sleep(0.005) for _ in range(250)]).start()
    in_threads(gate.acquire)


@pytest.mark.parametrize("ticker", [False, True])
def test_a_cycle_through_a_lock_that_a_timer_releases_is_no_deadlock(ticker):
    assert explore(lambda: lock_as_a_signal(ticker), runs=2, watch=False).failure is None


def test_nor_is_it_one_on_real_threads():
    assert run(lambda: lock_as_a_signal(False)).ok


@pytest.mark.parametrize(
    "wait",
    [
        lambda seconds: threading.Lock().acquire(timeout=seconds),
        lambda seconds: threading.Event().wait(seconds),
        lambda seconds: threading.Semaphore(0).acquire(timeout=seconds),
        lambda seconds: queue.Queue().get(timeout=seconds),
        lambda seconds: pykka.ThreadingFuture().get(timeout=seconds),
        time.sleep,
    ],
)
@pytest.mark.parametrize("seconds", [math.inf, 1e300])
def test_an_endless_timeout_is_refused_as_python_refuses_it(wait, seconds):
    with pytest.raises(OverflowError):
        wait(seconds)
    assert "OverflowError" in explore(lambda: wait(seconds), runs=1).failure.story


def test_an_endless_timeout_is_no_error_if_there_is_no_need_to_wait():
    def program():
        items = queue.Queue()
        items.put("here")
        return items.get(timeout=math.inf)

    assert outcomes(program) == {program()}


@pytest.mark.parametrize(("notifies", "expected"), [(True, "complete"), (False, "deadlock")])
def test_emptying_a_queue_by_hand_wakes_a_producer_only_if_it_notifies(notifies, expected):
    def program():
        items = queue.Queue(1)
        items.put(0)

        def empty():
            with items.mutex:
                items.queue.clear()
                if notifies:
                    items.not_full.notify()

        in_threads(lambda: items.put(1), empty)

    assert verdict(program) == expected


def test_a_look_at_a_queues_items_with_no_lock_races_with_a_put():
    def program():
        items = queue.Queue()
        return in_threads(lambda: len(items.queue), lambda: items.put(1))[0]

    assert outcomes(program) == {0, 1}


def test_a_subclass_runs_its_own_methods_and_takes_its_own_locks():
    class Unique(queue.Queue):
        def _init(self, maxsize):
            self.queue, self.guard = set(), threading.Lock()

        def _put(self, item):
            with self.guard:
                self.queue.add(item)

        def _get(self):
            return self.queue.pop()

    def program():
        items = Unique()
        in_threads(lambda: items.put(1), lambda: items.put(1), items.get)
        return items.qsize()

    assert outcomes(program) == {0, 1}


class Slow(pykka.ThreadingActor):
    def __init__(self):
        super().__init__()
        self.actor_inbox.maxsize = 1

    def on_receive(self, message):
        time.sleep(0.05)


def tells_three_times():
    slow, began = Slow.start(), time.monotonic()
    for number in range(3):
        slow.tell(number)
    waited = time.monotonic() - began
    slow.stop()
    assert waited > 0.04


def test_an_inbox_that_is_bounded_afterward_holds_its_sender_up():
    assert verdict(tells_three_times) == "complete"
    assert run(tells_three_times).ok


def test_a_thread_and_its_children_see_their_own_daemon_flags():
    def program():
        assert in_threads(lambda: (threading.current_thread().daemon, threading.Thread().daemon)) == [(False, False)]

    assert verdict(program) == "complete"
    assert run(program).ok


@dataclass(frozen=True, slots=True)
class Fork:
    lock: object = field(default_factory=threading.Lock)


def _locked_in_a_closure():
    lock = threading.Lock()
    return lambda: lock


FORKS = [Fork(), Fork()]
STRIPES = {"all": (threading.Lock(), threading.RLock())}
GETTERS = _locked_in_a_closure(), lambda lock=threading.Lock(): lock  # noqa: B008


@pytest.mark.parametrize(
    "two_locks",
    [
        lambda: [Fork().lock, Fork().lock],
        lambda: [fork.lock for fork in FORKS],
        lambda: STRIPES["all"],
        lambda: [get() for get in GETTERS],
    ],
    ids=["a default factory", "slots in a list", "a tuple in a dict", "a closure and a default argument"],
)
def test_a_lock_from_before_the_search_is_seen_and_then_put_back(two_locks):
    def take(first, second):
        with first, second:
            pass

    def program():
        left, right = two_locks()
        in_threads(lambda: take(left, right), lambda: take(right, left))

    assert verdict(program) == "deadlock"
    assert {type(lock).__module__ for lock in two_locks()} == {"_thread"}


def test_a_cached_property_may_sleep_while_another_thread_wants_it():
    def program():
        class Lazy:
            value = functools.cached_property(lambda self: time.sleep(1) or 7)

        lazy = Lazy()
        return tuple(in_threads(lambda: lazy.value, lambda: lazy.value))

    assert outcomes(program) == {(7, 7)}


def logs_an_object_that_takes_a_lock():
    lock, log = threading.RLock(), logging.Logger("ours")

    class Order:
        def __str__(self):
            with lock:
                return "an order"

    class Formats(logging.Handler):
        emit = logging.Handler.format

    def log_under_the_lock():
        with lock:
            log.error("held")

    log.addHandler(Formats())
    in_threads(log_under_the_lock, lambda: log.error("%s", Order()))


@pytest.mark.parametrize("strategy", ["mixed", "exhaustive"])
def test_a_deadlock_through_loggings_lock_is_found_and_replays(strategy):
    assert verdict(logs_an_object_that_takes_a_lock, strategy=strategy, trace="t.jsonl") == "deadlock"
    assert replay(logs_an_object_that_takes_a_lock, "t.jsonl").summary["law"] == "deadlock"


@pytest.mark.parametrize(
    "body",
    ["import time; time.sleep(1)", "import threading; t = threading.Timer(1, int); t.start(); t.join()"],
    ids=["sleeps", "waits for a thread"],
)
def test_two_threads_may_import_one_slow_module(body, tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text(f"{body}\nREADY = True\n")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        assert outcomes(lambda: tuple(in_threads(*[lambda: __import__("slow_to_import").READY] * 2))) == {(True, True)}
    finally:
        sys.modules.pop("slow_to_import", None)
