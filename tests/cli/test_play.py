import signal
from pathlib import Path

import pytest

import frenzy_actors
from frenzy_actors.games.frenzy.classic import ClassicBoard
from frenzy_actors.games.frenzy.enemy import Enemy
from tests.commands import (
    COMMAND,
    ended,
    events_in,
    eventually,
    in_process_of_its_own,
    lines_of,
    linux_only,
    posix_only,
    started,
    written,
)

USAGE = "Usage: board size N must be between 7 and 30\n"
COMMON = {"game", "seed", "seconds", "status", "paused", "violations", "digest", "messages", "settled", "failure"}


@pytest.mark.parametrize(
    "size", ["6", "31", "-3", "7.5", "abc", "", "1_0", "1e1", "9" * 5000, "\u0661\u0665"], ids=lambda s: s[:5]
)
@pytest.mark.parametrize("before", [[], ["--seed", "1"]])
def test_a_bad_size_prints_the_usage(frenzy, size, before):
    ran = frenzy(*before, size)
    assert (ran.status, ran.out, ran.err) == (2, "", USAGE)


def test_a_word_close_to_a_command_gets_a_suggestion(frenzy):
    assert frenzy("trase", "show", "x", "--type", "Move").err == USAGE + "Did you mean: frenzy trace\n"
    assert frenzy("colorwars").err == USAGE + "Did you mean: frenzy color-wars\n"


@pytest.mark.parametrize(
    "words",
    [
        "--seconds -1",
        "--seconds nan",
        "--seed x",
        "--motion dance",
        "--virtual --headless",
        "--virt",
        "color-wars --level 0",
        "color-wars --level 1 --board b",
        "color-wars --terminal",
        "cats-vs-mice --level 10",
        "--terminal",
        "menu",
        "trace",
        "trace open x",
    ],
)
def test_bad_arguments_get_one_line(frenzy, words):
    frenzy(*words.split()).refused("frenzy: ")


def test_help_and_version(frenzy):
    assert frenzy("--version").out == f"frenzy {frenzy_actors.__version__}\n"
    assert all(word in frenzy("--help").out for word in ("menu", "color-wars", "stress", "trace", "explore", "--rush"))
    for command in ("menu", "color-wars", "cats-vs-mice", "stress", "explore", "trace", "trace show"):
        assert frenzy(*command.split(), "--help").out.startswith(f"usage: frenzy {command}")


@pytest.mark.parametrize(
    ("game", "keys"),
    [
        ("15", "size player consumption interval_ms last_meal enemies enemy_actors faults"),
        ("color-wars", "level score stars cells rows"),
        ("cats-vs-mice", "cheese beaten total stars vacuums cats mice"),
    ],
)
def test_the_summary_has_its_keys_and_nothing_is_saved(frenzy, game, keys):
    ran = frenzy(game, "--virtual", "--bot", "--seconds", 20, "--json")
    assert (ran.status, ran.err, ran.json.keys()) == (0, "", COMMON | set(keys.split()))
    assert not Path("home").exists()


def test_a_headless_run_on_threads_is_the_same_game_as_in_virtual_time(frenzy):
    words = ("--seed", 3, "--script", written("s.txt", "0 left\n0 spawn 1 1\n0.1 pause"), "--seconds", 0.3, "--json")
    assert frenzy("--headless", *words).json == frenzy("--virtual", *words).json


def test_with_no_display_the_bot_gives_a_demonstration():
    ran = in_process_of_its_own(7, "--seed", 1)
    assert (ran.status, len(ran.err.splitlines()), "No display" in ran.err) == (0, 1, True)
    assert (len(ran.out.splitlines()), "[P]" in ran.out, "60.0 s" in ran.out) == (7 + 2, True, True)


def test_with_no_display_and_a_reason_to_run_it_runs_headless():
    ran = in_process_of_its_own("--seconds", 0.2, "--json")
    assert (ran.status, ran.json["seconds"], ran.json["size"], "headless" in ran.err) == (0, 0.2, 15, True)


@posix_only
@pytest.mark.parametrize("mode", ["--headless", "--virtual"])
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_a_whole_trace_and_no_traceback(mode, number, status):
    with started(mode, "--bot", "--seconds", 1e6, "--trace", "t.jsonl", "--json") as process:
        eventually(lambda: events_in("t.jsonl"))
        process.send_signal(number)
        ran = ended(process)
    assert (ran.status, ran.err, lines_of("t.jsonl")[-1]) == (status, "", {"end": ran.json})


@pytest.mark.parametrize("mode", ["--headless", "--virtual"])
def test_a_crashed_enemy_is_reported_and_play_goes_on(frenzy, monkeypatch, mode):
    script = written("s.txt", "0 faster\n" * 7 + "0 spawn 0 0\n2 left\n2 quit")
    with monkeypatch.context() as patch:
        patch.setattr(Enemy, "receive", lambda self, message: 1 / 0)
        ran = frenzy(mode, "--seed", 1, "--script", script, "--trace", "t.jsonl", "--json")
    assert (ran.status, ran.json["enemies"], ran.json["enemy_actors"]) == (0, [], 0)
    assert all(words in ran.err for words in ("enemy-1 crashed", "ZeroDivisionError", "Traceback", "The seed was 1"))
    assert {"removed", "moved"} <= {event["event"] for event in events_in("t.jsonl")}
    assert frenzy("trace", "replay", "t.jsonl", "--json").json == ran.json


@pytest.mark.parametrize("mode", ["--headless", "--virtual"])
def test_a_crashed_board_exits_1_with_its_last_deliveries_and_a_readable_trace(frenzy, monkeypatch, mode):
    monkeypatch.setattr(ClassicBoard, "_click", lambda self, cell: 1 / 0)
    ran = frenzy(mode, "--seed", 1, "--script", written("s.txt", "0.1 spawn 0 0"), "--trace", "t.jsonl")
    assert ran.status == 1
    assert all(words in ran.err for words in ("board crashed", "Traceback", "The seed was 1", "Spawn(cell=[0,0])"))
    assert "board crashed on Spawn" in frenzy("trace", "why", "t.jsonl").out
    replayed = frenzy("trace", "replay", "t.jsonl")
    assert (replayed.status, "reaches its digest" in replayed.out) == (1, True)


def test_with_no_view_the_bot_plays_one_level(frenzy):
    summary = frenzy("color-wars", "--virtual", "--bot", "--script", written("s.txt", "20 pause"), "--json").json
    assert (summary["level"], summary["status"], summary["seconds"]) == (1, "won", 20)


@linux_only
@pytest.mark.parametrize(("redirect", "status"), [(">/dev/full", 2), (">&-", 0), ("2>&-", 0)])
def test_an_unusable_stream_gives_no_traceback(redirect, status):
    with started(f'"$0" -m frenzy_actors --seconds 0 --json {redirect}', COMMAND[0], command=["sh", "-c"]) as process:
        ran = ended(process)
    assert (ran.status, "Traceback" in ran.err, "display" in ran.out) == (status, False, False)
