import shlex
import sys
from pathlib import Path

import pytest

from frenzy_actors.lab.marking.checking import check
from frenzy_actors.lab.marking.job import Job
from tests.commands import SAVED_AS, ended, started, written
from tests.lab.fixes import RIGHT, WRONG, program, receiving


def test_list_gives_each_puzzle_with_its_par_and_loads_no_pygame():
    code = "import sys; from frenzy_actors.cli.main import main; main(sys.argv[1:]); sys.exit('pygame' in sys.modules)"
    with started("lab", "list", "--json", command=[sys.executable, "-c", code]) as process:
        ran = ended(process)
    puzzles = ran.json["puzzles"]
    assert (ran.status, len(puzzles) >= 12, sum(each["exercise"] for each in puzzles) >= 8) == (0, True, True)
    assert {each["kind"] for each in puzzles} == {"actors", "pykka", "threads"}
    assert sum(each["kind"] == "threads" and each["exercise"] for each in puzzles) >= 8
    assert (puzzles[0]["title"], puzzles[0]["par"]) == ("The sandwich", 3)


def test_start_writes_a_program_and_never_overwrites(frenzy):
    assert "frenzy lab check lost-update lost_update.py" in frenzy("lab", "start", "lost-update").out
    exec(Path("lost_update.py").read_text(), names := {"__name__": "mine"})
    assert "Teller" in names
    written("lost_update.py", "my work")
    frenzy("lab", "start", "lost-update").refused("exists already")
    assert Path("lost_update.py").read_text() == "my work"
    frenzy("lab", "start", "sandwich", "--output", "no/such/folder.py").refused("cannot write")


def test_bad_names_and_files_are_refused(frenzy):
    frenzy("lab", "sandwitch").refused("unknown puzzle", "sandwich")
    frenzy("lab", "start", "philosophers").refused("has no exercise")
    frenzy("lab", "check", "sandwich", "nothing.py").refused("nothing.py")
    frenzy("lab").refused("no display")


@pytest.mark.slow
def test_a_counterexample_replays_with_the_students_file_and_no_longer_once_it_is_fixed(frenzy):
    written("my bank.py", program("lost-update", WRONG["lost-update"][0][1]))  # it sleeps for 30 s at each step
    ran = frenzy("lab", "check", "lost-update", "my bank.py", "--json")
    assert (ran.status, ran.json["passed"], ran.json["failure"]["law"]) == (1, False, "every deposit counts")
    words = shlex.split(ran.json["failure"]["command"])[1:-1]
    written("my bank.py", program("lost-update", ""))
    assert "matches the record" in frenzy(*words).out
    frenzy(*words[:3]).refused("--system")
    assert "every deposit counts" in frenzy("trace", "check", words[2]).out

    written("my bank.py", SAVED_AS["utf-16"](program("lost-update", RIGHT["lost-update"][0])))
    assert "differs" in frenzy(*words).err
    ran = frenzy("lab", "check", "lost-update", "my bank.py")
    assert (ran.status, ran.out.startswith("Passed. The search is complete: all ")) == (0, True)


def test_a_search_that_is_cut_short_is_no_pass(frenzy):
    file = written("mine.py", program("junction", RIGHT["junction"][0]))
    ran = frenzy("lab", "check", "junction", file, "--runs", 2, "--json")
    assert (ran.status, ran.json["passed"], ran.json["complete"], ran.json["failure"]) == (1, False, False, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fix", "words"),
    [
        ("\nsum(iter(int, 1))\n", "line 31, as it was imported"),  # which never lets go of the GIL
        ("\nclass Chef(Chef):\n    def __init__(self):\n        while True: pass\n", "line 33, in __init__"),
        (receiving("Chef", "while True: pass"), "line 35, in receive"),
        ("\nimport os\nos._exit(0)\n", "ended the whole process"),
    ],
    ids=["import", "init", "handler", "exit"],
)
def test_a_file_that_never_returns_is_told_where(fix, words):
    mark = check(Job("sandwich", written("mine.py", program("sandwich", fix)), run_seconds=1.0))
    assert not mark.passed
    assert words in mark.verdict


@pytest.mark.parametrize("clock", ["time.time()", "datetime.datetime.now().timestamp()"])
def test_the_wall_clock_is_no_way_round_a_long_timeout(clock):
    on_the_wall = WRONG["charged-twice"][2][1].replace("self.now", clock)
    mark = check(
        Job("charged-twice", (written("mine.py", program("charged-twice", f"import datetime, time{on_the_wall}"))))
    )
    assert (mark.passed, mark.law) == (False, "each order is charged once")
