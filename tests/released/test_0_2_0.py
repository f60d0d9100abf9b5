"""What release 0.2.0 added. Later releases may add to these lists, and may take nothing from them.

Every literal here was read off that release, and it wrote every trace and the saves in samples/release-0.2.0.
Never change one to make a test pass.
"""

import inspect
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import frenzy_actors
from frenzy_actors.games.kit.records import Rating
from frenzy_actors.ui.store.saves import Saves
from tests.commands import SAMPLES, environment, written
from tests.pytest_support.running import LOAD

RELEASE = SAMPLES / "release-0.2.0"
PROGRAMS, STUDENT = RELEASE / "programs.py", RELEASE / "lost_update.py"

FLAGS = {
    "": "--waves",
    "color-wars": "--cuts",
    "cats-vs-mice": "--endless",
    "stress": "--pool",
    "run": "--seed --trace --json",
    "explore": "--strategy --order --max-delay --lose --duplicate --max-steps --allow-crashes --without-bug",
    "lab": "--help",
    "lab list": "--json",
    "lab start": "--output",
    "lab check": "--runs --output --json",
}

SUMMARY = "game seed seconds violations digest messages settled failure"
FRENZY = f"{SUMMARY} status paused size player consumption interval_ms last_meal enemies enemy_actors"
COLOR_WARS = f"{SUMMARY} status paused level score stars cells rows"
CATS = f"{SUMMARY} status paused cheese beaten total stars vacuums cats mice"

#: The digest and the keys of each, in virtual time with the seed 1.
GAMES = {
    "9 --bot --seconds 30": ("ffbb7fa9bba356f2fda8546bb0b70de7", FRENZY),
    "9 --waves --bot --seconds 30": ("7a00ed525b501cf1b0741f081fec9c0b", f"{FRENZY} wave score best_combo"),
    "color-wars --bot --level 3": ("673b8725f23c852796b848c4ab57b084", COLOR_WARS),
    "color-wars --cuts --bot --level 2": ("043e38ae1df1798de4ee0b4664970f94", f"{COLOR_WARS} cut"),
    "cats-vs-mice --level 1 --bot --seconds 25": ("21a37ac63bfd30e502ceb185f8523690", CATS),
    "cats-vs-mice --endless --bot --seconds 25": ("286554775516b04d27e187a33457181c", f"{CATS} wave"),
}

#: A command, the keys of its JSON, and the keys of its failure.
KEYS = {
    "run": (["run", f"{PROGRAMS}:shop"], SUMMARY, ""),
    "run plain": (["run", f"{PROGRAMS}:asks"], f"{SUMMARY} law details involved", ""),
    "explore": (
        ["explore", f"{PROGRAMS}:shop", "--jobs", 1, "--seed", 1],
        "seed runs deliveries failure complete verdict",
        "run law deliveries trace story",
    ),
    "lab check": (
        ["lab", "check", "lost-update", STUDENT],
        "name passed complete runs verdict failure",
        "law story trace command",
    ),
}

EXERCISES = (
    "sandwich start-order lost-update charged-twice two-phase-commit ghost-move late-spawn double-spend "
    "check-then-act junction"
)
OTHER_PUZZLES = "ask-cycle stop-race philosophers proxy-counter"
BUGS = "ghost-move check-then-act late-spawn junction double-spend"

#: The first parameters of each, in order, and then its keywords with their defaults.
PARAMETERS = {
    "System": ("name actors", {"events": (), "seconds": 60.0, "max_steps": None}),
    "run": ("system", {"seed": 0, "virtual": False, "trace": None}),
    "explore": (
        "system",
        {"runs": 1000, "seed": 0, "trace": None, "executor": None, "strategy": "mixed", "max_delay": None}
        | {"order": None, "lose": 0, "duplicate": 0, "max_steps": None, "allow_crashes": False},
    ),
    "Search": ("runs deliveries failure complete verdict", {}),
    "ReplayDiffers": ("delivery recorded replayed release", {}),
}

#: Each trace's exit status, its digest, and the program that its replay needs.
STORED = {
    "play.jsonl": (0, "8f18ccdad10f9980735dbae0ab874493", None),
    "waves.jsonl.gz": (0, "ec7db3fd87fae9114af4dca3fb898d8f", None),
    "color-wars.jsonl.gz": (0, "01f67a89346ba6c105b31fb67a45b879", None),
    "cuts.jsonl.gz": (0, "61713f270d899b9155f7c3484673849d", None),
    "cats-vs-mice.jsonl.gz": (0, "444f369376851217ff5ec9314464a63f", None),
    "endless.jsonl.gz": (0, "368b74a68a3b18cd7005c2a189ec96e9", None),
    "stress.jsonl.gz": (0, "d25c6330d0800a9f0f0742768e5ed5b7", None),
    "pool.jsonl.gz": (0, "030f88136e0c9ee122ee4c9f8a1b7e4d", None),
    "game-searched.jsonl": (1, "8b803adb1249801235e42086f304da59", None),
    "system.jsonl": (0, "66dd7f548c4bbde84efadc4d6ae9e960", f"{PROGRAMS}:shop"),
    "system-searched.jsonl": (1, "840a116f274ea83e8176bc7d9f188e30", f"{PROGRAMS}:shop"),
    "lab.jsonl": (1, "e3b0c44298fc1c149afbf4c8996fb924", STUDENT),
    "plain-recorded.jsonl": (0, "23822a0f4f82c376961af32dedbe8850", f"{PROGRAMS}:asks"),
    "plain-searched.jsonl": (1, "9b41bd8c57b6b0810b40d943a8990a40", f"{PROGRAMS}:loses_an_update"),
    "plain-primitives.jsonl": (1, "4b97b4d38cb52d7c3b72483d9b2bbb5e", f"{PROGRAMS}:uses_every_primitive"),
    "plain-deadlock.jsonl": (1, "5feceb66ffc86f38d952786c6d696c79", f"{PROGRAMS}:takes_two_locks"),
}

#: How each stored search of a plain program failed.
FAILURES = {
    "plain-searched.jsonl": ("crash", "an update was lost"),
    "plain-primitives.jsonl": ("crash", "the pool came first"),
    "plain-deadlock.jsonl": ("deadlock", "main -> take -> main"),
}

MARKED = """\
import pykka, pytest

@pytest.mark.frenzy(
    runs=2, seed=1, strategy="random", trace="kept.jsonl", max_delay=0, order="causal", lose=0, duplicate=0,
    max_steps=1000, allow_crashes=False,
)
def test_marked():
    assert not pykka.ThreadingActor.start().stop(), "stopped as it should"

def test_unmarked():
    print("one run")
    pykka.ThreadingActor.start().stop()
"""


@pytest.mark.parametrize("command", FLAGS)
def test_each_command_keeps_its_flags(frenzy, command):
    ran = frenzy(*command.split(), "--help")
    assert ran.status == 0
    assert set(re.findall(r"--[a-z-]+", ran.out)) >= set(FLAGS[command].split())


@pytest.mark.parametrize("command", GAMES)
def test_released_arguments_give_the_same_game_and_keys(frenzy, command):
    digest, keys = GAMES[command]
    summary = frenzy(*command.split(), "--virtual", "--seed", 1, "--json").json
    assert (summary["digest"], set(keys.split()) - summary.keys()) == (digest, set())


@pytest.mark.parametrize("command", KEYS)
def test_each_command_keeps_its_json_keys(frenzy, command):
    words, keys, of_failure = KEYS[command]
    answer = frenzy(*words, "--json").json
    assert answer.keys() >= set(keys.split())
    assert set(answer["failure"] or ()) >= set(of_failure.split())


def test_the_stats_of_a_plain_trace_keep_the_time_blocked(frenzy):
    stats = frenzy("trace", "stats", RELEASE / "plain-recorded.jsonl", "--json").json
    assert stats["actors"]["main"]["blocked_ms"] == 0.177


def test_puzzles_exercises_and_planted_bugs_keep_their_names(frenzy):
    puzzles = frenzy("lab", "list", "--json").json["puzzles"]
    assert all(puzzle.keys() >= {"name", "title", "topic", "par", "exercise"} for puzzle in puzzles)
    assert {puzzle["name"] for puzzle in puzzles} >= set(OTHER_PUZZLES.split())
    assert {puzzle["name"] for puzzle in puzzles if puzzle["exercise"]} >= set(EXERCISES.split())
    assert {bug["name"] for bug in frenzy("explore", "--list-bugs", "--json").json["bugs"]} >= set(BUGS.split())


@pytest.mark.parametrize("name", PARAMETERS)
def test_each_callable_keeps_its_parameters_and_their_defaults(name):
    first, defaults = PARAMETERS[name]
    parameters = inspect.signature(getattr(frenzy_actors, name)).parameters
    assert list(parameters)[: len(first.split())] == first.split()
    assert {keyword: parameters[keyword].default for keyword in defaults} == defaults


def test_the_plugin_keeps_its_options_and_its_marker_its_keywords():
    def pytest_says(*words):
        command = [sys.executable, "-m", "pytest", *LOAD, "-s", written("test_marked.py", MARKED), *words]
        return subprocess.run(command, env=environment(), capture_output=True, text=True).stdout

    said = pytest_says("--frenzy-runs", "3", "--frenzy-seed", "4")
    assert ("1 failed, 1 passed" in said, said.count("one run"), "stopped as it should" in said) == (True, 3, True)
    said = pytest_says("--frenzy-replay", "kept.jsonl")
    assert ("1 failed" in said, "stopped as it should" in said, "one run" in said) == (True, True, False)


def test_every_stored_trace_is_listed():
    assert {path.name for path in RELEASE.glob("*.jsonl*")} == STORED.keys()


@pytest.mark.parametrize("name", STORED)
def test_a_stored_trace_replays_to_its_digest_and_every_tool_opens_it(frenzy, name):
    (status, digest, target), path = STORED[name], RELEASE / name
    system = ["--system", target] if target else []
    replayed = frenzy("trace", "replay", path, *system, "--json")
    assert (replayed.status, replayed.json.get("digest")) == (status, digest), replayed.out
    if name in FAILURES:
        law, words = FAILURES[name]
        assert (replayed.json["law"], words in replayed.json["failure"]) == (law, True)
    checked = frenzy("trace", "check", path, *(system if name.startswith("system") else ()), "--json")
    assert (checked.status, checked.json["complete"]) == (status, True)
    assert frenzy("trace", "stats", path, "--json").json["deliveries"] == checked.json["deliveries"]
    for tool, *words in (["show"], ["export", "--to", "perfetto"], ["export", "--to", "mermaid"]):
        ran = frenzy("trace", tool, path, *words)
        assert ran.status == 0
        assert ran.out or not checked.json["deliveries"]


def test_stored_saves_open_whole_and_lose_nothing_when_written_again():
    path, notices = Path(shutil.copy(RELEASE / "saves.json", "saves.json")), []
    saves = Saves(path, notices.append)
    assert (saves.best("frenzy/15/stairs/rush"), saves.unlocked("cats-vs-mice")) == (42, 3)
    assert (saves.ratings("cats-vs-mice"), saves.table("cats-vs-mice/endless")[0].wave) == ({2: Rating(2, 31)}, 9)
    saves.set(muted=True)
    before, after = (json.loads(each.read_text()) for each in (RELEASE / "saves.json", path))
    assert after["settings"].items() >= before["settings"].items()
    assert ([key for key in ("best", "unlocked", "ratings", "tables") if after[key] != before[key]], notices) == (
        [],
        [],
    )
