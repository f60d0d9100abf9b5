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


def test_a_worker_that_dies_gives_no_verdict():
    written("stuck.py", PROGRAM % "os._exit(0)")
    with started("explore", "stuck:system", "--jobs", 2) as process:
        ran = ended(process)
    assert (ran.status, ran.out, "no verdict" in ran.err, "Traceback" in ran.err) == (1, "", True, False)
