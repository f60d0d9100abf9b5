"""How soon the default search finds hard races, and how soon it then answers. All is counted in runs."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pytest

from frenzy_actors import explore, replay
from frenzy_actors.api import engine_for
from frenzy_actors.core.options import Options
from frenzy_actors.search.census import Census
from frenzy_actors.search.sampling import batches, play_sample
from scripts.baselines import hard_races
from scripts.baselines.hard_races import together
from tests.commands import environment, posix_only


def first_failure(program, seed, runs, executor=None):
    engine = engine_for(program, Options())
    with engine.ready():
        return next((each.last_run for each in batches(engine, "mixed", runs, seed, executor) if each.report), None)


@pytest.mark.parametrize(
    ("program", "runs"),
    [
        pytest.param(hard_races.one_among_many, 400, marks=pytest.mark.slow),
        (hard_races.late_window, 200),
        (hard_races.treiber_stack, 200),
        (hard_races.two_stages, 50),
        (hard_races.philosophers, 20),
    ],
)
def test_a_hard_race_is_found_soon(program, runs):
    assert all(first_failure(program, seed, runs) for seed in range(3))


def test_one_inverted_transfer_among_many_is_steered_toward():
    def program():
        locks = [threading.Lock() for _ in range(40)]

        def transfer(pairs):
            for first, second in pairs:
                with locks[first], locks[second]:
                    pass

        pairs = [(each, each + 1) for each in range(0, 40, 2)]
        together([partial(transfer, pairs), partial(transfer, [*pairs[:3], (31, 30), *pairs[3:10]])])

    assert all(first_failure(program, seed, 20) for seed in range(3))


@pytest.mark.parametrize(("guarded", "cycles"), [(False, 1), (True, 0)])
def test_two_orders_under_one_outer_lock_are_no_cycle(guarded, cycles):
    def program():
        outer, left, right = (threading.Lock() for _ in range(3))

        def take(guard, first, second):
            with guard, first, second:
                pass

        for job in (
            partial(take, outer, left, right),
            partial(take, outer if guarded else threading.Lock(), right, left),
        ):
            together([job])

    run = play_sample(engine_for(program, Options()), "mixed", 0, 1)
    assert len(Census().with_run(run.steps).cycles) == cycles
    assert explore(program, runs=30).failure is None


OLDER_LOCK = threading.Lock()


def late_window_under_a_modules_lock():
    seen = []

    def count():
        for number in range(60):
            with OLDER_LOCK:
                seen.append(number)

    def look():
        with OLDER_LOCK:
            assert len(seen) != 47

    together([count, look])


@pytest.mark.slow
@pytest.mark.parametrize("program", [hard_races.late_window, late_window_under_a_modules_lock])
def test_workers_change_nothing(program):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        alone = [first_failure(program, seed, 1000) for seed in range(4)]
        assert [first_failure(program, seed, 1000, pool) for seed in range(4)] == alone
        assert max(alone) > 20


def takes_its_lock_twice():
    total, lock = [0], threading.Lock()

    def add():
        for _ in range(3):
            with lock:
                seen = total[0]
            with lock:
                total[0] = seen + 1

    together([add] * 20)
    assert total == [60]


@pytest.mark.parametrize(
    ("program", "race", "most"),
    [
        (hard_races.pooled_jobs, "read of tally.jobs overtook", 30),
        (hard_races.sellers_with_a_lock, "read of shop.audits overtook", 30),
        (takes_its_lock_twice, "taking of lock overtook", 80),
    ],
)
def test_a_long_run_is_shrunk_in_a_few_runs_and_its_race_is_named(program, race, most):
    calls = []
    found = explore(lambda: (calls.append(1), program()))
    assert race in found.failure.story.partition("The race:")[2]
    assert len(calls) - found.runs <= most


@pytest.mark.parametrize("after", [1, 4, 8])
def test_ctrl_c_during_shrinking_records_the_failure_as_it_stands(after):
    calls = []

    def program():
        calls.append(1)
        if len(calls) == first + after:
            raise KeyboardInterrupt
        hard_races.sellers_with_a_lock()

    first = explore(hard_races.sellers_with_a_lock).runs
    with pytest.raises(KeyboardInterrupt, match=r"(?s)main crashed: AssertionError.*Shrinking was interrupted"):
        explore(program, trace="t.jsonl")
    assert replay(program, "t.jsonl").failure == "main crashed: AssertionError"


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_command_tells_of_a_failure_at_once_and_a_signal_keeps_it(number):
    Path("slow.py").write_text("""
import os, signal

def main():
    if os.path.exists("failed"):
        signal.pause()
    open("failed", "w").close()
    raise LookupError("no such thing")
""")
    command = [sys.executable, "-m", "frenzy_actors", "explore", "slow.py:main", "--jobs", "1"]
    patient = environment(FRENZY_WATCHDOG="100")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=patient) as search:
        assert search.stdout.readline() == "Found in run 1: main crashed: LookupError: no such thing\n"
        search.send_signal(number)
        rest = search.stdout.read()
    assert (search.returncode, "Shrinking was interrupted" in rest) == (128 + number, True)
    assert json.loads(Path("failure.jsonl").read_text().splitlines()[-1])["end"]["law"] == "crash"
