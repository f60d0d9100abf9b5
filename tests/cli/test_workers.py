"""A search's workers end with it, whatever they are doing."""

import os
import signal
from pathlib import Path

import pytest

from tests.commands import ended, eventually, linux_only, started, written

PROGRAM = """
import os, pathlib, time
from frenzy_actors import Actor, System

class Stuck(Actor):
    def on_start(self):
        pathlib.Path(f"{os.getpid()}.busy").touch()
        %s

    def receive(self, message): ...

system = System("stuck", lambda: {"a": Stuck()}, seconds=3600)
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize(
    ("jobs", "deed", "number"),
    [
        (2, "time.sleep(3600)", signal.SIGINT),
        (2, "sum(range(10**15))", signal.SIGTERM),
        (2, "sum(range(10**15))", 9),
        (1, "time.sleep(3600)", signal.SIGINT),
    ],
)
def test_a_signal_ends_the_search_and_its_workers(jobs, deed, number):
    written("stuck.py", PROGRAM % deed)
    with started("explore", "stuck:system", "--jobs", jobs) as process:
        eventually(lambda: len(list(Path().glob("*.busy"))) == jobs)
        os.kill(process.pid, number)
        ran = ended(process)
    assert (ran.status, ran.out, "Traceback" in ran.err) == (-9 if number == 9 else 128 + number, "", False)
    eventually(lambda: not any(is_running(path.stem) for path in Path().glob("*.busy")))


ON_THREADS = """
import multiprocessing, os, pathlib
HERE = pathlib.Path(__file__).parent

def main():
    os.chdir(HERE.parent)
    assert %s, f"{len(multiprocessing.active_children())} workers"
"""


def test_no_worker_is_started_for_a_search_that_ends_in_its_first_runs():
    written("early.py", ON_THREADS % False)
    with started("explore", "early.py:main", "--jobs", 2, "--output", Path("found.jsonl").absolute()) as process:
        assert "0 workers" in ended(process).out


@linux_only
def test_a_worker_starts_in_the_folder_and_on_the_cores_that_the_command_did():
    is_free = f"os.sched_getscheduler(0) == {os.sched_getscheduler(0)} and os.sched_getaffinity(0) == "
    written("late.py", ON_THREADS % f"not multiprocessing.parent_process() or {is_free}{os.sched_getaffinity(0)}")
    with started("explore", "late.py:main", "--jobs", 2, "--runs", 30) as process:
        ran = ended(process)
    assert ran.status == 0, ran


def test_a_worker_that_dies_gives_no_verdict():
    written("stuck.py", PROGRAM % "os._exit(0)")
    with started("explore", "stuck:system", "--jobs", 2) as process:
        ran = ended(process)
    assert (ran.status, ran.out, "no verdict" in ran.err, "Traceback" in ran.err) == (1, "", True, False)
