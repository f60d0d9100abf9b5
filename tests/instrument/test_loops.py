"""Loops that wait for another thread, and loops that are too long to give each access a step."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from frenzy_actors import explore
from frenzy_actors.threads.control import ready_queue as offers

from .kinds import Counter, together


def spin_on_a_flag(early=False):
    state = SimpleNamespace(ready=False, data=None)

    def write():
        state.ready = early
        state.data = 1
        state.ready = True

    def read():
        while not state.ready:
            pass
        assert state.data == 1

    together(read, write)


def peterson(gives_way=True):
    wants, state, counter = [False, False], SimpleNamespace(turn=0), Counter()

    def enter(me):
        wants[me] = True
        state.turn = 1 - me if gives_way else me
        while wants[1 - me] and state.turn != me:
            time.sleep(0)
        counter.add()
        wants[me] = False

    together(lambda: enter(0), lambda: enter(1))
    assert counter.count == 2


@pytest.mark.parametrize("program", [spin_on_a_flag, peterson])
def test_a_spin_loop_is_proved_right(program):
    found = explore(program, strategy="exhaustive")
    assert found.complete, found.verdict


@pytest.mark.parametrize("strategy", ["exhaustive", "mixed"])
@pytest.mark.parametrize("program", [lambda: spin_on_a_flag(early=True), lambda: peterson(gives_way=False)])
def test_a_fault_behind_a_spin_loop_is_found(program, strategy):
    assert explore(program, strategy=strategy).failure.law == "crash"


def test_a_spin_loop_that_misses_its_moment_is_a_deadlock():
    def program():
        state = SimpleNamespace(ready=False)

        def blink():
            state.ready = True
            time.sleep(0)
            state.ready = False

        def wait():
            while not state.ready:
                pass

        together(wait, blink)

    failure = explore(program, strategy="exhaustive").failure
    assert failure.law == "deadlock"
    assert "`not state.ready` to change" in failure.story


@pytest.mark.parametrize("works", [False, True])
def test_a_loop_that_polls_lets_the_clock_move(works, monkeypatch):
    monkeypatch.setattr(offers, "BUSY_STEPS", 50)

    def program():
        state = SimpleNamespace(stop=False, laps=0)

        def wait():
            while not state.stop:
                pass

        def work():
            while not state.stop:
                state.laps += 1

        thread = threading.Thread(target=work if works else wait)
        thread.start()
        time.sleep(1)
        state.stop = True
        thread.join()

    found = explore(program, runs=4)
    assert found.failure is None, found.verdict
    assert [race.name for race in found.races] == ["SimpleNamespace.stop"]


def test_a_long_computation_does_not_let_a_timeout_expire():
    def program():
        counter, done = Counter(), threading.Event()

        def work():
            while counter.count < 300_000:
                counter.count += 1
            done.set()

        threading.Thread(target=work).start()
        assert done.wait(1)

    assert explore(program, strategy="exhaustive").complete


def test_a_race_among_a_thread_pools_many_orders_is_found_early():
    def program():
        counter = Counter()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(Counter.add, [counter] * 2))
        assert counter.count == 2

    assert explore(program, strategy="exhaustive", runs=200).failure.law == "crash"


def _count_to(laps):
    counter = Counter()

    def work():
        for _ in range(laps):
            counter.count += 1

    together(work, work)
    assert counter.count == 2 * laps


@pytest.mark.slow
def test_an_update_is_lost_in_a_loop_of_more_laps_than_a_run_has_steps():
    assert explore(lambda: _count_to(5000), max_steps=2000).failure.law == "crash"


def test_a_race_past_the_limit_of_steps_rules_out_a_proof():
    def program():
        counter = Counter()

        def late():
            for number in range(300):
                (counter if number == 299 else Counter()).count = 1

        together(late, counter.add)

    found = explore(program, strategy="exhaustive", runs=50)
    assert (found.failure, found.complete) == (None, False)
    assert "at an access that is no step" in found.verdict


@pytest.mark.parametrize("overlap", [0, 1])
def test_halves_of_a_list_race_only_where_they_overlap(overlap):
    def program():
        cells = [0] * 100

        def fill(numbers):
            for number in numbers:
                cells[number] += 1

        together(lambda: fill(range(50 + overlap)), lambda: fill(range(99, 49, -1)))
        assert sum(cells) == 100 + overlap

    found = explore(program, strategy="exhaustive")
    assert (found.complete, bool(found.races), bool(found.failure)) == (not overlap, overlap, overlap), found.verdict
