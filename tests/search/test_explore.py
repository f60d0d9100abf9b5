import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random

import pytest

import frenzy_actors
from examples import bank
from frenzy_actors import BadInput, ReplayDiffers, System, explore, replay, run
from frenzy_actors.core.choosers import Fifo
from frenzy_actors.core.options import Options
from frenzy_actors.games.catalogue import BUGS, game_engine
from frenzy_actors.games.frenzy.board import FrenzyBoard
from frenzy_actors.search.search import search
from tests.commands import (
    ROOT,
    environment,
    events_in,
    in_process_of_its_own,
    lines_of,
    written,
)

LAWS = {"ghost-move": {3, 6}, "check-then-act": {1}, "late-spawn": {6}, "junction": {3}, "double-spend": {2}}


def test_the_bugs_are_listed(frenzy):
    bugs = frenzy("explore", "--list-bugs", "--json").json["bugs"]
    assert [bug["name"] for bug in bugs] == list(LAWS)
    assert [bug["game"] for bug in bugs] == ["frenzy"] * 3 + ["color-wars", "cats-vs-mice"]
    assert all(bug["description"] for bug in bugs)


@pytest.mark.slow
@pytest.mark.parametrize("bug", LAWS)
def test_a_calm_schedule_never_shows_a_bug(bug):
    engine = game_engine(BUGS[bug].name, bug)
    assert [engine.play(engine.draw(Random(number), number), Fifo()).law for number in range(40)] == [None] * 40


@pytest.mark.parametrize("bug", LAWS)
@pytest.mark.slow
def test_each_bug_is_found_shrunk_recorded_and_gone_from_the_real_game(frenzy, bug):
    """Seed 0 here; scripts/benchmark.py explore covers seeds 0 to 49."""
    ran = frenzy("explore", "--bug", bug, "--seed", 0, "--runs", 200, "--jobs", 1, "--json")
    failure = ran.json["failure"]
    assert (ran.status, failure["law"] in LAWS[bug], failure["run"]) == (1, True, ran.json["runs"])
    assert failure["deliveries"] == len(lines_of(failure["trace"])) - 2
    assert failure["deliveries"] <= 40 or BUGS[bug].name != "frenzy"
    checked, replayed = (frenzy("trace", tool, failure["trace"], "--json") for tool in ("check", "replay"))
    assert (checked.status, replayed.status) == (1, 1)
    assert checked.json["violations"] == replayed.json["violations"] != []
    assert frenzy("trace", "why", failure["trace"]).out.startswith(f"Law {failure['law']} is broken")
    assert frenzy("explore", "--from", failure["trace"]).status == 1
    assert frenzy("explore", "--from", failure["trace"], "--without-bug", "--runs", 20).status == 0


@pytest.mark.slow
def test_from_follows_the_recorded_order_so_an_unfixed_bug_fails_again(frenzy):
    out = frenzy("explore", "--bug", "late-spawn", "--seed", 1, "--jobs", 1).out
    assert all(words in out for words in (" overtook ", "Law 6 is broken", "frenzy trace replay failure.jsonl"))
    again = frenzy("explore", "--from", "failure.jsonl", "--bug", "late-spawn", "--json")
    assert (again.status, again.json["failure"]["trace"]) == (1, "failure-2.jsonl")


def test_from_reproduces_a_run_that_was_recorded_on_threads(frenzy):
    script = written("s.txt", "".join(f"0.0{x} spawn {x} {x}\n0.1 faster\n" for x in range(7)) + "0.5 restart")
    frenzy(7, "--headless", "--seconds", 1.2, "--script", script, "--trace", "t.jsonl")
    found = frenzy("explore", "--from", "t.jsonl", "--json").json
    assert (found["failure"], found["deliveries"] >= len(lines_of("t.jsonl")) - 2) == (None, True)


@pytest.mark.slow
def test_the_answer_does_not_depend_on_the_number_of_jobs():
    words = ("explore", "--bug", "late-spawn", "--seed", 5, "--runs", 200, "--output", "f.jsonl", "--json")
    one, first_trace = in_process_of_its_own(*words, "--jobs", 1), events_in("f.jsonl")
    assert (in_process_of_its_own(*words, "--jobs", 3).json, events_in("f.jsonl")) == (one.json, first_trace)


@pytest.mark.slow
def test_a_game_that_gets_stuck_is_found(monkeypatch):
    monkeypatch.setattr(FrenzyBoard, "_put_off", lambda self, held: None)  # loses a turn that comes in a freeze
    failure = search(game_engine("frenzy"), Options(runs=200)).failure
    assert (failure.law, "made no progress" in failure.story) == ("stuck", True)


def test_wrong_names_are_refused(frenzy):
    frenzy("explore", "chess").refused("unknown game 'chess'")
    frenzy("explore", "color-wars", "--bug", "ghost-move").refused("is in frenzy")
    frenzy("explore", "nowhere:system").refused("cannot import nowhere")
    frenzy("explore", "examples.bank:actors").refused("no frenzy_actors.System named actors")


def test_the_example_loses_an_update_only_when_messages_cross():
    assert len((ROOT / "examples" / "bank.py").read_text().splitlines()) < 60
    assert run(bank.system, virtual=True).ok
    failure = explore(bank.system, trace="lost.jsonl").failure
    assert (failure.law, failure.trace) == ("money is kept", Path("lost.jsonl"))
    assert [violation.law for violation in replay(bank.system, "lost.jsonl").violations] == ["money is kept"]


def test_a_run_of_the_example_on_threads_replays_and_a_changed_system_does_not():
    assert run(bank.system, seed=3, trace="t.jsonl").summary == replay(bank.system, "t.jsonl").summary
    richer = bank.Account()
    richer.amount = 500
    with pytest.raises(ReplayDiffers, match="amount=500"):
        replay(System("bank", lambda: bank.actors() | {"ann": richer}), "t.jsonl")


def test_any_executor_gives_the_same_answer():
    with ThreadPoolExecutor(2) as threads, ProcessPoolExecutor(2, get_context("spawn")) as processes:
        answers = [explore(bank.system, runs=60, seed=2, executor=executor) for executor in (None, threads, processes)]
    assert answers == [answers[0]] * 3
    assert explore("color-wars", runs=5).failure is None


@pytest.mark.slow
def test_the_commands_take_a_users_system_by_name_and_never_from_the_trace():
    shutil.copy(ROOT / "examples" / "bank.py", "mine.py")
    assert in_process_of_its_own("explore", "mine:system", "--jobs", 2, "--runs", 100, "--seed", 1).status == 1
    in_process_of_its_own("trace", "replay", "failure.jsonl").refused("--system module:name")
    why = in_process_of_its_own("trace", "why", "failure.jsonl", "--system", "mine:system")
    assert why.out.startswith("The law 'money is kept' is broken")
    assert in_process_of_its_own("explore", "mine:system", "--from", "failure.jsonl").status == 1


def test_actors_that_are_not_made_anew_are_refused():
    actors = bank.actors()
    with pytest.raises(BadInput, match="new Actor objects"):
        explore(System("stale", lambda: actors))


def test_importing_the_package_loads_no_pygame_and_changes_nothing():
    probe = (
        "import gc, os, signal, sys, threading\n"
        "def state(): return gc.get_threshold(), sys.getswitchinterval(), dict(os.environ), "
        "signal.getsignal(signal.SIGINT), threading.active_count()\n"
        "before = state()\nimport frenzy_actors\nprint(state() == before, 'pygame' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], env=environment(), text=True) == "True False\n"


def test_the_public_names_are_just_these():
    assert frenzy_actors.__all__ == [
        *("Actor", "Address", "BadInput", "Crashed", "Event", "Failure", "Laws", "Message", "Outcome"),
        *("ReplayDiffers", "Search", "Standing", "System", "ThreadSafety", "Unsafe", "Violation", "__version__"),
        *("arena", "explore", "replay", "run", "thread_safe"),
    ]


def test_from_takes_a_paced_stress_run_and_refuses_a_flat_out_one(frenzy):
    for interval, status in ((50, 0), (0, 2)):
        frenzy("stress", "--enemies", 5, "--seconds", 0.1, "--interval", interval, "--trace", "t.jsonl")
        assert frenzy("explore", "--from", "t.jsonl").status == status


def test_the_public_names_load_no_game():
    probe = "import sys; from frenzy_actors import *; print([name for name in sys.modules if '.games' in name])"
    assert subprocess.check_output([sys.executable, "-c", probe], env=environment(), text=True) == "[]\n"
