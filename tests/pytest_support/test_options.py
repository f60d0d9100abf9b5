"""The options for a whole suite, as flags and in the ini file, and a committed schedule."""

import re
import shutil
from pathlib import Path

import pytest

from frenzy_actors.pytest_plugin import OPTIONS
from tests.commands import ROOT

from .running import session_of

SUITE = """
    import shelf

    def test_proved():
        together(int, int)

    def test_crash():
        together(lambda: 1 / 0)

    def test_timeout():
        done = threading.Event()
        threading.Thread(target=done.set).start()
        assert done.wait(1)

    def test_in_a_package():
        box = shelf.Box()
        together(box.add, box.add)
        assert box.count == 2

    @pytest.mark.no_frenzy
    class TestOptedOut:
        def test_left_alone(self):
            together(int)

        @pytest.mark.frenzy(strategy="random", runs=3)
        def test_opted_in(self):
            ran()
            together(int)
    """
PACKAGE = "class Box:\n    count = 0\n    def add(self):\n        self.count += 1\n"
FLAGS = "--frenzy-runs=200 --frenzy-strategy=exhaustive --frenzy-max-delay=inf --frenzy-no-crashes --frenzy-watch=shelf"
TOML = """
    [tool.pytest.ini_options]
    frenzy_runs = 200
    frenzy_strategy = "exhaustive"
    frenzy_max_delay = "inf"
    frenzy_no_crashes = true
    frenzy_watch = ["shelf"]
    frenzy_report = "races"
    """


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [[*FLAGS.split(), "--frenzy-report=races"], ["-c", "pyproject.toml", "-n", "1"]],
    ids=["flags", "ini, xdist"],
)
def test_each_option_holds_for_the_suite_and_the_summary_counts_the_proofs(words):
    Path("site-packages").mkdir()
    files = {"pyproject.toml": TOML, "site-packages/shelf.py": PACKAGE}
    ran = session_of(".", SUITE, *words, "-o", "pythonpath=site-packages", files=files)
    failed = [ran.outcome(f"test_{name}") for name in ("crash", "timeout", "in_a_package")]
    assert failed == ["FAILED"] * 3, ran.output
    assert re.search(r"5 tests searched, on \d+ schedules: 3 failed, 1 proved, 1 passed with no proof", ran.summary)
    assert (ran.said_of("test_left_alone"), ran.runs["test_opted_in"]) == ("had the no_frenzy marker", 3)
    assert sorted(path.suffix for path in Path("races").iterdir()) == [".html"] * 3 + [".jsonl"] * 3
    page = Path(re.search(r"Report: +(.*)", ran.failure("test_crash"))[1])
    assert "ZeroDivisionError" in page.read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_flag_overrules_the_ini_file_and_a_marker_both():
    source = """
        def add_twice():
            total = [0]
            def add():
                total[0] += 1
            together(add, add)
            assert total == [2]

        def test_unwatched():
            ran()
            add_twice()

        @pytest.mark.frenzy(watch=True)
        def test_watched():
            add_twice()
        """
    ran = session_of(
        ".", source, "--frenzy-runs=30", "--frenzy-no-watch", files={"pytest.ini": "[pytest]\nfrenzy_runs=2"}
    )
    assert (ran.outcome("test_unwatched"), ran.runs["test_unwatched"]) == ("PASSED", 30)
    assert ran.outcome("test_watched") == "FAILED"


@pytest.mark.slow
def test_a_committed_schedule_is_followed_first_and_then_the_search_goes_on():
    session_of(".", "@pytest.mark.frenzy(trace='lost.jsonl')\ndef test_it(): assert count_to_two() == 2")
    kept = Path("lost.jsonl").read_bytes()
    Path("elsewhere").mkdir()
    shutil.move("lost.jsonl", "elsewhere")
    source = """
        followed = pytest.mark.frenzy(replay="elsewhere/lost.jsonl", runs=1)

        @pytest.mark.frenzy(runs=1)
        def test_too_few_runs(): assert count_to_two() == 2

        @followed
        def test_regressed(): assert count_to_two() == 2

        @followed
        def test_rewritten(): together(int)

        @followed(runs=2)
        def test_moved():
            total = [0]
            def add():
                total[0] += 1
            together(add, add)
            assert total == [2]

        @followed(runs=10)
        def test_fixed():
            ran()
            assert count_to_two() in (1, 2)

        @pytest.mark.frenzy(replay="gone.jsonl")
        def test_missing(): ...
        """
    ran = session_of(".", source)
    got = [ran.outcome(f"test_{name}") for name in ("too_few_runs", "regressed", "rewritten", "fixed", "missing")]
    assert got == ["PASSED", "FAILED", "PASSED", "PASSED", "ERROR"], ran.output
    assert "could follow lost.jsonl only to step" in ran.said_of("test_rewritten")
    assert "shows no fix" in ran.said_of("test_rewritten")
    assert "followed all of lost.jsonl, and the failure did not come back" in ran.said_of("test_fixed")
    assert ran.runs["test_fixed"] > 10
    assert ran.outcome("test_moved") == "FAILED"
    assert "gone.jsonl" in ran.failure("test_missing")
    assert Path("elsewhere/lost.jsonl").read_bytes() == kept


@pytest.mark.slow
@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("--frenzy-strategy=best", "unknown strategy 'best'"),
        ("--frenzy-watch=no_such_package", "no package 'no_such_package'"),
        ("--override-ini=frenzy_seed=many", "frenzy_seed is wrong"),
        ("--frenzy-report=test_it.py", "cannot make the folder"),
    ],
)
def test_a_wrong_option_is_refused_once_before_any_test(word, message):
    ran = session_of(".", "def test_one(): ran()\ndef test_two(): ran()", "--frenzy-runs=2", word)
    assert (ran.output.count(message), ran.runs, "Traceback" in ran.output) == (1, {}, False), ran.output


def test_every_option_is_documented():
    page = (ROOT / "docs" / "pytest.md").read_text(encoding="utf-8")
    assert [name for name, *_ in OPTIONS if f"`--frenzy-{name.replace('_', '-')}" not in page] == []
