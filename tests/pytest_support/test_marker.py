"""The plugin, in pytest processes of their own, where its entry point loads it."""

import re
import shlex
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.commands import written

from .running import outcomes, pytest_says

SUITE = """\
import threading
import time
import unittest
from unittest import mock

import pykka
import pytest

from tests.threads import programs
from tests.threads.programs import Worker

searched = pytest.mark.frenzy(runs=5)


def note(word):
    with open("notes.txt", "a") as notes:
        print(word, file=notes)


@pytest.fixture(scope="module")
def costly():
    note("costly")
    yield
    note("costly-ended")


@pytest.fixture(scope="module")
def shared_actor():
    ref = Worker.start()
    yield ref
    ref.stop()


@pytest.fixture
def actor(monkeypatch):
    monkeypatch.setattr(programs, "GUARD", None)
    ref = Worker.start()
    yield ref
    ref.stop()
    ref.ask(int)


def test_not_searched(shared_actor):
    note("plain")
    assert shared_actor.ask(int) == 0


@searched
@pytest.mark.parametrize("job", [int, str])
def test_fixtures(costly, shared_actor, job, tmp_path):
    note("fixtures")
    time.sleep(1000)
    assert shared_actor.ask(job) == job()


@pytest.mark.frenzy
def test_race():
    programs.lost_update()


@pytest.mark.frenzy
def test_hang(actor):
    programs.mutual_ask()


@searched
def test_starts_clean():
    assert programs.GUARD is not None
    assert pykka.ActorRegistry.get_all() == []
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("Peer")]


@searched
def test_crash_after_the_test():
    programs.timer_dies_later()


@searched
def test_skips():
    note("skips")
    pytest.skip()


@pytest.mark.xfail(strict=True)
@pytest.mark.frenzy
def test_known_hang():
    programs.two_stops()


@pytest.mark.frenzy(rums=5)
def test_wrong_option(): ...


@searched
class TestMethods:
    def test_has_a_new_instance(self):
        assert not vars(self)
        self.used = True


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.shared = Worker.start()

    def setUp(self):
        self.ref = Worker.start()
        self.addCleanup(self.ref.stop)

    @classmethod
    def tearDownClass(cls):
        cls.shared.stop()

    @searched
    @mock.patch.object(programs, "together")
    def test_mock(self, together):
        for ref in (self.ref, self.shared):
            with self.subTest():
                ref.ask(together)
        self.assertEqual(together.call_count, 2)

    @pytest.mark.frenzy
    def test_case_race(self):
        programs.lost_update()

    @pytest.mark.frenzy
    def test_subtest_race(self):
        with self.subTest():
            programs.lost_update()
"""


@pytest.mark.slow
def test_marked_tests_are_searched_and_each_counts_once():
    written("test_suite.py", SUITE)
    output = pytest_says()
    passed = "not_searched fixtures[int] fixtures[str] starts_clean has_a_new_instance mock"
    failed = "race hang crash_after_the_test case_race subtest_race"
    expected = [
        (f"test_{name}", word) for word, names in (("PASSED", passed), ("FAILED", failed)) for name in names.split()
    ]
    assert outcomes(output) == sorted([*expected, ("test_known_hang", "XFAIL"), ("test_wrong_option", "ERROR")]), output
    assert "5 failed, 6 passed, 1 skipped, 1 xfailed, 1 error" in output
    notes = Counter(Path("notes.txt").read_text().split())
    assert notes == {"plain": 1, "costly": 1, "fixtures": 10, "skips": 1, "costly-ended": 1}
    for words in ("Deadlock: Peer -> Peer#2 -> Peer", "Teller#2 asks Account", "Timer crashed", "only these keywords"):
        assert words in output

    command = shlex.split(re.search(r"Replay it: +pytest (.*test_hang.*)", output)[1], posix=sys.platform != "win32")
    again = pytest_says(command[1])
    assert (outcomes(again), "Peer -> Peer#2 -> Peer" in again) == ([("test_hang", "FAILED")], True)
    written("test_suite.py", SUITE.replace("programs.mutual_ask()", "pass").replace("    ref.ask(int)\n", ""))
    fixed = pytest_says(*command)
    assert (outcomes(fixed), "could not follow the trace" in fixed) == ([("test_hang", "PASSED")], True)


@pytest.mark.slow
def test_every_test_is_searched_on_request_and_under_xdist():
    written("test_all.py", "from tests.threads.programs import actor_dies as test_dies, two_stops as test_hangs")
    output = pytest_says("--frenzy-runs", "150", "-n", "2")
    assert outcomes(output) == [("test_dies", "PASSED"), ("test_hangs", "FAILED")], output
    assert "--frenzy-replay" in output


def test_unless_asked_for_it_loads_and_patches_nothing():
    written(
        "test_idle.py",
        "import sys, time\n"
        "def test_idle():\n"
        "    assert 'frenzy_actors.pytest_plugin' in sys.modules\n"
        "    assert not {'pykka', 'msgspec', 'frenzy_actors.threads'} & set(sys.modules)\n"
        "    assert type(time.sleep) is type(len)\n",
    )
    assert outcomes(pytest_says()) == [("test_idle", "PASSED")]


@pytest.mark.slow
def test_a_skip_on_one_schedule_hides_no_failure_on_another():
    written(
        "test_skips.py",
        "import pytest\n"
        "from tests.threads.programs import lost_update\n"
        "def is_lost():\n"
        "    try:\n"
        "        lost_update()\n"
        "    except AssertionError:\n"
        "        return True\n"
        "@pytest.mark.parametrize('skipped', [True, None])\n"
        "def test_fails(skipped):\n"
        "    if is_lost() is skipped:\n"
        "        pytest.skip()\n"
        "    assert False\n"
        "def test_passes():\n"
        "    if is_lost():\n"
        "        pytest.skip()\n",
    )
    assert outcomes(pytest_says("--frenzy-runs", "40")) == [
        ("test_fails[None]", "FAILED"),
        ("test_fails[True]", "FAILED"),
        ("test_passes", "PASSED"),
    ]
