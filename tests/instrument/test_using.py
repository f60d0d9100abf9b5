"""Watching as its users meet it: the command, `explore`, the marker, traces, and their code afterward."""

import importlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pytest

import frenzy_actors
from frenzy_actors import BadInput, explore, replay

from . import kinds

BANK = """\
import threading

class Account:
    balance = 0

    def deposit(self):
        self.balance += 10
"""
MAIN = """\
import threading

def main():
    {importing}
    account = Account()
    threads = [threading.Thread(target=account.deposit) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert account.balance == 20
"""
PROGRAM = BANK + MAIN.format(importing="")
lost_update = partial(kinds.a_closure_cell, nullcontext())


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("teller", None)


def python(*words):
    path = os.pathsep.join([str(Path(frenzy_actors.__file__).parents[1]), "site-packages"])
    environment = {**os.environ, "PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, env=environment)


def frenzy(*words):
    done = python("-m", "frenzy_actors", *words, "--json")
    assert done.stdout.startswith("{"), done.stderr
    return json.loads(done.stdout)


def search(*words):
    return frenzy("explore", *words, "--strategy", "exhaustive")


def imported(source):
    Path("teller.py").write_text(source)
    importlib.invalidate_caches()
    return importlib.import_module("teller")


def test_the_story_tells_whose_write_was_lost():
    found = explore(imported(PROGRAM).main, strategy="exhaustive")
    assert found.failure.story.count("reads self.balance: 0") == 2
    assert "write of 10 is lost" in found.failure.story
    assert [(race.name, race.sites) for race in found.races] == [("Account.balance", ("teller.py:7", "teller.py:7"))]
    assert "Data race on Account.balance, at teller.py:7." in found.verdict


def test_a_failure_of_the_first_run_is_told_with_its_accesses():
    slow = PROGRAM.replace("+= 10", "+= threading.Event().wait(1) or 10")
    failure = explore(imported(slow).main, trace="lost.jsonl").failure
    assert failure.run == 1
    assert "write of 10 is lost" in failure.story
    assert not replay(sys.modules["teller"].main, "lost.jsonl").ok


def test_without_watching_the_search_is_that_of_messages_and_locks():
    found = explore(lost_update, strategy="exhaustive", watch=False)
    assert (found.complete, found.races) == (True, ())
    assert "only through messages, futures, locks, events and queues" in found.verdict


def test_a_race_that_is_marked_harmless_is_listed_and_not_searched():
    found = explore(imported(PROGRAM.replace("+= 10", "+= 10  # frenzy: harmless")).main, strategy="exhaustive")
    assert (found.complete, found.runs, [race.exempt for race in found.races]) == (True, 1, [True])
    assert "Assumed harmless, as marked: the data race on Account.balance" in found.verdict


def test_the_code_is_as_it_was_afterward():
    module = imported(PROGRAM + "kept = []\ndef keep():\n    kept.append(lambda: kept)\n")
    module.keep()
    before = module.Account.deposit.__code__
    explore(module.keep, runs=1)
    assert module.Account.deposit.__code__ is before
    assert module.kept[1].__code__ == module.kept[0].__code__


def test_a_file_that_was_edited_after_its_import_is_not_watched_and_the_verdict_says_so():
    module = imported(PROGRAM)
    Path("teller.py").write_text(PROGRAM.replace("+= 10", "+= 1000"))
    found = explore(module.main, strategy="exhaustive")
    assert (found.failure, found.complete) == (None, False)
    assert re.search(r"\(teller.py:\d+\) .*source is .*not what was loaded", found.verdict)


@pytest.mark.slow
def test_a_script_is_watched_and_a_fix_is_proved_from_its_trace():
    Path("bank.py").write_text(PROGRAM + "main()\n")
    assert search("bank.py")["races"] == [{"name": "Account.balance", "sites": ["bank.py:7"] * 2, "exempt": False}]
    assert frenzy("trace", "replay", "failure.jsonl", "--system", "bank.py")["law"] == "crash"

    Path("bank.py").write_text("# A line more.\n" + PROGRAM + "main()\n")
    assert search("bank.py", "--from", "failure.jsonl")["failure"]["run"] == 1
    locked = PROGRAM.replace("self.balance +=", "with lock: self.balance +=")
    Path("bank.py").write_text(locked + "lock = threading.Lock()\nmain()\n")
    assert search("bank.py", "--from", "failure.jsonl")["complete"]


@pytest.mark.slow
def test_a_module_that_a_run_imports_is_watched_and_its_pyc_is_not():
    Path("bank.py").write_text(BANK)
    Path("late.py").write_text(MAIN.format(importing="from bank import Account"))
    assert search("late.py:main")["failure"]
    assert "differs" not in frenzy("trace", "replay", "failure.jsonl", "--system", "late.py:main")
    [cached] = Path("__pycache__").glob("bank.*.pyc")
    assert b"weak" not in cached.read_bytes()


@pytest.mark.slow
def test_an_installed_package_is_watched_on_demand_and_its_trace_says_so():
    Path("site-packages").mkdir()
    Path("site-packages", "bank.py").write_text(BANK)
    Path("user.py").write_text("from bank import Account\n" + MAIN.format(importing=""))
    found = search("user.py:main")
    assert (found["failure"]["law"], found["watched"], found["unproved"]) == ("crash", ["bank"], [])
    assert "differs" not in frenzy("trace", "replay", "failure.jsonl", "--system", "user.py:main")


@pytest.mark.slow
def test_the_marker_watches_and_keeps_the_message_of_an_assert():
    marked = "import pytest\n@pytest.mark.frenzy({})\ndef test_{}():\n    main()\n"
    Path("test_bank.py").write_text(PROGRAM + marked.format("", "watched") + marked.format("watch=False", "not"))
    output = python("-m", "pytest", "test_bank.py").stdout
    assert "1 failed, 1 passed" in output
    assert "assert 10 == 20" in output


def test_workers_give_the_answer_of_one_process():
    harmless = partial(kinds.together, *[kinds.Counter().add] * 2)
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        for program in (lost_update, harmless):
            assert explore(program, runs=40, executor=executor) == explore(program, runs=40)


@pytest.mark.parametrize(
    ("watch", "message"),
    [
        ("json", "a list of packages"),
        (["python-dateutil"], "named as it is imported"),
        (["no_such_package"], "there is no package"),
        (["json.nothing"], "there is no package"),
        (["threading"], "cannot be watched"),
    ],
)
def test_what_cannot_be_watched_is_refused(watch, message):
    with pytest.raises(BadInput, match=message):
        explore(lost_update, watch=watch)
