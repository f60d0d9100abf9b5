"""What release 0.4.0 added. Later releases may add to these lists, and may take nothing from them.

Every literal here was read off that release, and it wrote the traces in samples/release-0.4.0.
Never change one to make a test pass.
"""

import inspect
import re
import shutil
import subprocess
import sys

import pytest

import frenzy_actors
from frenzy_actors import lab, pieces
from tests.commands import SAMPLES, environment, in_process_of_its_own, written
from tests.pytest_support.running import LOAD

RELEASE = SAMPLES / "release-0.4.0"
PROGRAMS = RELEASE / "programs.py"

FLAGS = {
    "": "--swarm --enemies --enemy --player",
    "stress": "--enemy",
    "explore": "--enemy --prove --keep-values --cancel --sleeps-as-io",
    "run": "--keep-values",
    "trace export": "--keep-values",
    "arena": "--games --enemy --seed --jobs --csv --watch --json",
    "thread-safe": "--only --skip --call --threads --scenarios --seconds --all --seed --jobs --output --report --json",
}
PLUGIN_OPTIONS = "seconds keep_values"
KEYWORDS = {
    "arena": "bots games enemies seed executor",
    "thread_safe": "make only skip arguments threads scenarios seconds seed all trace executor",
    "explore": "keep_values cancel sleeps_as_io",
    "run": "keep_values",
}
PIECE_NAMES = "Bot BotView DOWN Enemy LEFT Message RIGHT STEPS Step UP View"
STANDING = "bot mean low high scores faults first_fault enemy_fault best worst beats"

#: It uses every name that the manual gives a piece.
PIECES = """
from frenzy_actors.pieces import DOWN, LEFT, RIGHT, UP, Bot, Enemy

class Pal(Enemy):
    heard = 0

    def step(self, view):
        for other in view.enemies:
            self.send(other, (other.kind, other.name, view.size))
        if self.heard % 2 or view.distance(view.player, view.after(UP, view.me)) < 3:
            return view.away_from(view.player)
        return self.random.choice([LEFT, RIGHT, UP, DOWN])

    def hear(self, message):
        self.heard += 1
        if message and self.sender < self.name:
            self.reply(None)

class Greedy(Bot):
    def step(self, view):
        prey = [*view.pickups, *view.arrows]
        return view.toward(min(prey, key=view.distance)) if prey else None
"""
DIGESTS = {
    "--swarm --enemies 40 --seconds 20": "0297e19c8dd2846632458f273b0cd27c",
    "--waves --enemy p.py:Pal --player p.py:Greedy --seconds 20": "c9c67f74e2eebdf828807095ea5c861e",
}
#: The status of each trace's replay, and what that needs.
STORED = {
    "swarm.jsonl.gz": (0, []),
    "pieces.jsonl.gz": (0, []),
    "tasks.jsonl": (1, ["--system", "programs.py:overspends"]),
    "class.jsonl": (1, ["--system", "programs.py:Tickets"]),
}


@pytest.mark.parametrize("command", FLAGS)
def test_each_command_keeps_its_flags(frenzy, command):
    assert set(re.findall(r"--[a-z-]+", frenzy(*command.split(), "--help").out)) >= set(FLAGS[command].split())


def test_the_plugin_keeps_its_flags_and_ini_options():
    command = [sys.executable, "-m", "pytest", *LOAD, "--help"]
    offered = set(re.findall(r"[\w-]+", subprocess.check_output(command, env=environment(), text=True)))
    for name in PLUGIN_OPTIONS.split():
        assert {f"frenzy_{name}", f"--frenzy-{name.replace('_', '-')}"} <= offered


def test_a_lesson_still_varies_its_scenarios():
    played = []
    variants = lab.every(lambda side, count: played.append((side, count)), side=["left", "right"], count=[2, 3])
    for scenario in variants.values():
        scenario()
    assert sorted(played) == [("left", 2), ("left", 3), ("right", 2), ("right", 3)]
    assert "variants" in inspect.signature(lab.Exercise).parameters


def test_the_names_and_their_keywords_stay():
    assert set(pieces.__all__) >= set(PIECE_NAMES.split())
    assert set(frenzy_actors.__all__) >= {"Standing", "ThreadSafety", "Unsafe", *KEYWORDS}
    for name, keywords in KEYWORDS.items():
        assert inspect.signature(getattr(frenzy_actors, name)).parameters.keys() >= set(keywords.split())


@pytest.mark.parametrize("words", DIGESTS)
def test_the_same_arguments_give_the_same_game(frenzy, words):
    written("p.py", PIECES)
    summary = frenzy(*words.split(), "--virtual", "--seed", 1, "--json").json
    assert (summary["digest"], summary["faults"]) == (DIGESTS[words], [])
    if "--swarm" in words:
        assert summary.keys() >= {"stage", "score", "best_combo", "biggest_catch", "lives"}
        assert "worth" in summary["enemies"][0]


def test_the_arena_keeps_its_keys_and_columns(frenzy):
    written("p.py", PIECES)
    table = frenzy("arena", "p.py:Greedy", "--games", 2, "--seed", 1, "--json", "--csv", "t.csv").json
    assert (table["seed"], table["games"], table["results"][0]["scores"]) == (1, 2, [30, 2220])
    assert table["results"][0].keys() >= set(STANDING.split())
    with open("t.csv", encoding="utf-8-sig") as sheet:
        assert sheet.readline().startswith("rank,bot,mean,low,high,faults,best_seed,worst_seed,first_fault")


def test_a_search_and_a_check_keep_their_keys(frenzy):
    found = frenzy("explore", f"{PROGRAMS}:overspends", "--jobs", 1, "--seed", 1, "--json").json
    assert found.keys() >= {"watched", "unproved"}
    checked = frenzy("thread-safe", f"{PROGRAMS}:Tickets", "--jobs", 1, "--all", "--scenarios", 3, "--json").json
    assert checked.keys() >= {"failure", "failures", "scenarios", "runs", "checked", "skipped", "verdict"}
    assert checked["failure"].keys() >= {"law", "story", "methods", "test", "trace"}
    assert (checked["failure"]["law"], set(checked["failure"]["methods"])) == ("not linearizable", {"take"})


def test_every_stored_trace_is_listed():
    assert {path.name for path in RELEASE.glob("*.jsonl*")} == STORED.keys()


@pytest.mark.parametrize("name", STORED)
def test_a_stored_trace_replays_and_every_tool_opens_it(frenzy, name):
    (status, system), path = STORED[name], RELEASE / name
    shutil.copy(PROGRAMS, ".")
    replayed = in_process_of_its_own("trace", "replay", path, *system, "--json")
    assert (replayed.status, "differs" in replayed.json) == (status, False), replayed.out
    checked = frenzy("trace", "check", path, "--json")
    assert (checked.status, checked.json["complete"]) == (status, True)
    for tool, *more in (["show"], ["why"], *(["export", "--to", to] for to in ("html", "svg", "perfetto", "mermaid"))):
        ran = frenzy("trace", tool, path, *more)
        assert (ran.status, bool(ran.out)) == (0, True), ran.err
