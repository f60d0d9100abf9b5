"""What release 0.3.0 added. Later releases may add to these lists, and may take nothing from them.

Every literal here was read off that release, and it wrote the traces and the course in samples/release-0.3.0.
Never change one to make a test pass.
"""

import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import frenzy_actors
from frenzy_actors import lab
from tests.commands import SAMPLES, environment, in_process_of_its_own
from tests.pytest_support.running import LOAD

RELEASE = SAMPLES / "release-0.3.0"
PROGRAMS, COURSE = RELEASE / "programs.py", RELEASE / "course"
STARTER = COURSE / "starters" / "coat_check.py"

FLAGS = {
    "watch": "--help",
    "explore": "--max-states --report --watch --no-watch",
    "trace export": "--system --course",
    "trace replay": "--course",
    "lab": "--course",
    "lab check": "--course --csv --report --jobs",
    "lab new": "--output --kind",
}
PLUGIN_OPTIONS = "strategy max_delay watch no_watch no_crashes report"
EXERCISES = "tip-jar last-ticket cold-cache two-purses doorbell serving-hatch notice-board tour-group frenzy-threads"

#: Each callable's parameters in order, which more may follow.
LESSON_NAMES = {
    "Exercise": "kind scenarios large lose",
    "Puzzle": "title story law topic why fix par started",
    "happens": "deed",
    "require": "holds law otherwise",
    "together": "threads",
}

#: The words of each trace's failure, and what its replay needs.
STORED = {
    "shared-state.jsonl": ("an update was lost", ["--system", f"{PROGRAMS}:loses_an_update"]),
    "sockets.jsonl": ("the second writer came first", ["--system", f"{PROGRAMS}:mixes_two_writers"]),
    "livelock.jsonl": ("someone passes", ["--system", f"{PROGRAMS}:corridor"]),
    "pytest.jsonl": ("an update was lost", ["--system", "programs.py::test_counting"]),
    "lesson.jsonl": ("every coin comes out once", ["--system", STARTER, "--course", COURSE]),
}


@pytest.mark.parametrize("command", FLAGS)
def test_each_command_keeps_its_flags(frenzy, command):
    ran = frenzy(*command.split(), "--help")
    assert ran.status == 0
    assert set(re.findall(r"--[a-z-]+", ran.out)) >= set(FLAGS[command].split())


def test_the_plugin_keeps_its_flags_and_ini_options():
    command = [sys.executable, "-m", "pytest", *LOAD, "--help"]
    offered = set(re.findall(r"[\w-]+", subprocess.check_output(command, env=environment(), text=True)))
    for name in PLUGIN_OPTIONS.split():
        assert {f"frenzy_{name}", f"--frenzy-{name.replace('_', '-')}"} <= offered


def test_explore_keeps_its_keywords_and_keys(frenzy):
    parameters = inspect.signature(frenzy_actors.explore).parameters
    assert (parameters["max_states"].default, parameters["watch"].default) == (5_000_000, True)
    found = frenzy("explore", f"{PROGRAMS}:loses_an_update", "--jobs", 1, "--seed", 1, "--json").json
    assert found["states"] is None
    assert found["races"][0].keys() >= {"name", "sites", "exempt"}


def test_the_names_for_writing_a_lesson_keep_their_parameters():
    assert set(lab.__all__) >= {*LESSON_NAMES, "Cast", "Objected", "Sender", "Witness"}
    for name, first in LESSON_NAMES.items():
        assert list(inspect.signature(getattr(lab, name)).parameters)[: len(first.split())] == first.split()


def test_the_exercises_on_threads_keep_their_names(frenzy):
    puzzles = frenzy("lab", "list", "--json").json["puzzles"]
    assert {each["name"] for each in puzzles if each["kind"] == "threads" and each["exercise"]} >= set(
        EXERCISES.split()
    )


def test_a_teachers_lesson_still_marks_a_class_with_the_same_keys_and_columns(frenzy):
    words = ["lab", "check", "coat-check", STARTER.parent, "--course", COURSE, "--csv", "marks.csv", "--json"]
    marked = frenzy(*words).json
    (result,) = marked["results"]
    assert (marked["name"], marked["passed"], result["file"]) == ("coat-check", False, str(STARTER))
    assert result["failure"].keys() >= {"law", "story", "report", "trace", "command"}
    assert Path("marks.csv").read_text(encoding="utf-8-sig").startswith("file,passed,law,verdict")


def test_every_stored_trace_is_listed():
    assert {path.name for path in RELEASE.glob("*.jsonl*")} == STORED.keys()


@pytest.mark.parametrize("name", STORED)
def test_a_stored_trace_replays_to_its_failure_and_every_tool_opens_it(frenzy, name):
    (words, system), path = STORED[name], RELEASE / name
    shutil.copy(PROGRAMS, ".")  # its test was recorded away from our conftest.py, whose fixtures take steps
    replayed = in_process_of_its_own("trace", "replay", path, *system, "--json")
    assert (replayed.status, "differs" in replayed.json, words in replayed.out) == (1, False, True), replayed.out
    checked = frenzy("trace", "check", path, *system, "--json")
    assert (checked.status, checked.json["complete"]) == (1, True)
    for tool, *more in (["show"], *(["export", "--to", to] for to in ("html", "svg", "perfetto", "mermaid"))):
        ran = frenzy("trace", tool, path, *more)
        assert (ran.status, bool(ran.out)) == (0, True), ran.err
