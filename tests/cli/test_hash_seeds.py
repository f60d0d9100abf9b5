"""The order of a set of strings follows the seed, and a trace brings it along."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ..commands import (
    ended,
    environment,
    eventually,
    in_process_of_its_own,
    lines_of,
    posix_only,
    started,
    written,
)

PROGRAM = """
import os, sys, threading, time

def show():
    print(*set("abcdefghijklmnop"), os.environ["PYTHONHASHSEED"], sys.argv[1:], file=open("shown", "w"), flush=True)

def wait():
    open("waiting", "w").close()
    time.sleep(600)

def test_race():
    lock, total = threading.Lock(), [0]

    def count(word):
        for _ in word:
            with lock:
                seen = total[0]
            with lock:
                total[0] = seen + 1

    threads = [threading.Thread(target=count, args=[word]) for word in {"x", "yy", "zzz"}]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert total == [6]
"""
RACE = "test_words.py:test_race"


@pytest.fixture(autouse=True)
def program(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    written("test_words.py", PROGRAM)


def shown(*words, **more):
    ran = in_process_of_its_own(words[0], "test_words.py:show", "--json", *words[1:], **more)
    return ran.json["seed"], Path("shown").read_text()


def failure(**more):
    return in_process_of_its_own("explore", RACE, "--seed", 5, "--jobs", 1, "--json", **more).json["failure"]["trace"]


def forget_hash_seed(trace):
    header, *rest = lines_of(trace)
    del header["hash_seed"]
    written(trace, "".join(json.dumps(line) + "\n" for line in (header, *rest)))


def run_pytest(*words, **more):
    command = [sys.executable, "-m", "pytest", "-q", "-s", "test_words.py", *words]
    return subprocess.run(command, env=environment(**more), capture_output=True, text=True)


def test_a_seed_gives_one_order_whether_it_was_drawn_or_given():
    seed, drawn = shown("run", "--", "--seed", "x")
    assert drawn.endswith(f" {seed} ['--seed', 'x']\n")
    assert shown("explore", "--runs", 1, f"--seed={seed}", "--", "--seed", "x") == (seed, drawn)


@pytest.mark.slow
def test_workers_have_the_hash_seed_too():
    assert shown("explore", "--seed", -1, "--jobs", 2, "--runs", 200)[1].endswith(" 4294967295 []\n")


def test_the_users_own_hash_seed_stands():
    assert shown("run", "--seed", 1, PYTHONHASHSEED="77")[1].endswith(" 77 []\n")


def test_a_trace_brings_its_hash_seed_along():
    trace = failure(PYTHONHASHSEED="77")
    assert lines_of(trace)[0]["hash_seed"] == 77
    for other in "123":
        assert (
            "differs"
            not in in_process_of_its_own(
                "trace", "replay", trace, "--system", RACE, "--json", PYTHONHASHSEED=other
            ).json
        )
        followed = in_process_of_its_own("explore", RACE, "--from", trace, PYTHONHASHSEED=other)
        assert (followed.status, "Followed the whole trace" in followed.out) == (1, True)


@pytest.mark.slow
def test_pytest_takes_the_hash_seed_of_the_trace_that_it_replays():
    written("conftest.py", "import os\nprint('hashes by', os.environ.get('PYTHONHASHSEED'))")
    run_pytest("--frenzy-runs=100", "--frenzy-report=kept", PYTHONHASHSEED="77")
    replayed = run_pytest(f"--frenzy-replay={next(Path('kept').glob('*.jsonl'))}")
    assert replayed.returncode == 1
    assert "hashes by 77" in replayed.stdout
    assert "Followed the whole trace" in replayed.stdout


@pytest.mark.slow
def test_a_hash_seed_is_found_for_a_trace_that_has_none():
    trace = failure()
    forget_hash_seed(trace)
    replay = ("trace", "replay", trace, "--system", RACE, "--json")
    tries = (in_process_of_its_own(*replay, PYTHONHASHSEED=str(each)) for each in range(50))
    assert "set of strings" in next(ran for ran in tries if "differs" in ran.json).err
    for _ in range(2):
        assert "differs" not in in_process_of_its_own(*replay).json


def test_main_called_by_a_program_stays_in_its_process(frenzy):
    trace = failure(PYTHONHASHSEED="77")
    written("test_words.py", "def test_race(): pass")
    ran = frenzy("trace", "replay", trace, "--system", RACE)
    assert (ran.status, "PYTHONHASHSEED=77" in ran.err) == (1, True)


@posix_only
def test_ctrl_c_reaches_the_process_that_was_started_again():
    with started("run", "test_words.py:wait") as process:
        eventually(Path("waiting").exists)
        process.send_signal(signal.SIGINT)
        assert ended(process).status == 130


def test_a_process_that_stands_by_passes_on_its_childs_status():
    child = [sys.executable, "-c", "raise SystemExit(3)"]
    code = "import os; from frenzy_actors.core.process.standing_by import stand_by"
    code += f"; os._exit(stand_by({child}, os.environ))"
    assert subprocess.run([sys.executable, "-c", code], env=environment()).returncode == 3
