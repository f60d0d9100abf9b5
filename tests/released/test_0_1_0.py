"""What release 0.1.0 offered. Later releases may add to these lists, and may take nothing from them.

Every literal here was read off that release. Never change one to make a test pass.
"""

import inspect
import re
import shutil

import pytest

import frenzy_actors
from examples import bank
from tests.commands import SAMPLES, lines_of, written

PLAY = "--seed --seconds --headless --virtual --terminal --script --bot --trace --json"
FILTERS = "--actor --type --since --until"
FLAGS = {
    "": f"--rush --motion --version {PLAY}",
    "color-wars": f"--level --board {PLAY}",
    "cats-vs-mice": f"--level {PLAY}",
    "menu": "--help",
    "stress": "--enemies --seconds --interval --size --crash-rate --window --virtual --seed --trace --json",
    "explore": "--runs --seed --bug --list-bugs --from --jobs --output --json",
    "trace show": f"--follow {FILTERS}",
    "trace stats": "--json",
    "trace why": "--system",
    "trace check": "--system --json",
    "trace replay": "--window --until --break --system --json",
    "trace export": f"--to --output {FILTERS}",
}

SUMMARY = "game seed seconds status paused violations digest messages settled failure"
KEYS = {
    "--virtual --seconds 1": f"{SUMMARY} size player consumption interval_ms last_meal enemies enemy_actors",
    "color-wars --virtual --seconds 1": f"{SUMMARY} level score cells rows",
    "cats-vs-mice --virtual --seconds 1": f"{SUMMARY} cheese beaten total vacuums cats mice",
    "stress --virtual --enemies 5 --seconds 1": (
        "enemies seed seconds mean_enemies peak_threads threads_left moves moves_per_second meals crashes late_ms "
        "peak_board_mailbox peak_memory_mb start_seconds stop_seconds violations messages digest failure"
    ),
    "explore --runs 2 --jobs 1": "seed runs deliveries failure",
    "explore --list-bugs": "bugs",
    "trace stats t.jsonl": "deliveries dropped crashes seconds wait_ms actors types",
    "trace check t.jsonl": "deliveries violations complete failure",
    "trace replay t.jsonl": SUMMARY,
}

#: Each exported name, with its attributes.
NAMES = {
    "Actor": "receive on_start send reply send_later spawn announce stop name address random expendable now sender",
    "Address": "name",
    "BadInput": "",
    "Crashed": "actor",
    "Event": "",
    "Failure": "",
    "Laws": "see finish broken violations",
    "Message": "",
    "Outcome": "ok violations failure digest seed",
    "ReplayDiffers": "",
    "Search": "",
    "System": "",
    "Violation": "law text deliveries",
    "__version__": "",
    "explore": "",
    "replay": "",
    "run": "",
}

#: The first parameters of each, in order.
PARAMETERS = {
    "System": "name actors laws events seconds",
    "run": "system seed virtual trace",
    "replay": "system trace",
    "explore": "system runs seed trace executor",
    "Search": "runs deliveries failure",
    "Failure": "run law deliveries trace story",
    "ReplayDiffers": "delivery recorded replayed",
}

DIGESTS = {
    "7 --script script.txt": "59d3b312a75d7d334b546f5e41827409",
    "15 --rush --motion mixed --script script.txt": "7757e06c82a289b94c254f2afce6ce5b",
    "9 --motion hunter --seconds 40": "30622bf7f4aa265bf0de92d0be399071",
    "9 --motion spiral --seconds 40": "3cf0ef7ba6f130ae15d912791b17facc",
    "color-wars --board cross.txt --script race.txt": "fc2ede82cc2b16ce47c42452cc0ce153",
    "color-wars --level 6 --seconds 5": "cff6910bd478a8a9073705344f35566d",
    "cats-vs-mice --level two-at-once.toml --script cats.txt": "3328718827f9d87502ec04da1ac05ee2",
    "cats-vs-mice --level 2 --script cats.txt": "88c5984f96101a0ebdf7fe1fff151cde",
    "stress --enemies 50 --seconds 2 --crash-rate 0.01": "64c41e5f5108e8b159ae5c6129778fe5",
}

STORED = {
    "cats-vs-mice.jsonl.gz": "f29b00b4e081c998807c1835e8758524",
    "color-wars.jsonl": "866f0ab4c150f80192ba82042e39828d",
    "frenzy.jsonl": "5378110891f764d6fc73b4047dfeb5cb",
    "ghost-move.jsonl": "c4a0377fc3df46937c3a7ffe6eba8233",
    "stress.jsonl.gz": "c36a094cdc76f7e22019f8fd0f8f95c4",
}


@pytest.mark.parametrize("command", FLAGS)
def test_each_command_keeps_its_flags(frenzy, command):
    ran = frenzy(*command.split(), "--help")
    assert ran.status == 0
    assert set(re.findall(r"--[a-z-]+", ran.out)) >= set(FLAGS[command].split())


@pytest.mark.parametrize("command", KEYS)
def test_each_command_keeps_its_json_keys(frenzy, command):
    shutil.copy(SAMPLES / "version-1" / "frenzy.jsonl", "t.jsonl")
    assert frenzy(*command.split(), "--json").json.keys() >= set(KEYS[command].split())


def test_nested_objects_keep_their_keys(frenzy):
    found = frenzy("explore", "examples.bank:system", "--seed", 1, "--jobs", 1, "--json").json
    assert found["failure"].keys() >= {"run", "law", "deliveries", "trace"}
    header, first, *_, last = lines_of(found["failure"]["trace"])
    assert header.keys() >= {"format", "version", "release", "python", "game", "mode", "seed", "options"}
    assert first.keys() >= {"n", "t", "queued", "dur", "from", "to", "type", "body", "cause", "sent", "events"}
    assert last["end"]["violations"][0].keys() >= {"law", "text", "deliveries"}
    assert last["end"]["messages"].keys() >= {"sent", "handled", "dropped"}
    stats = frenzy("trace", "stats", found["failure"]["trace"], "--json").json
    assert stats["actors"]["ann"].keys() >= {"sent", "handled", "dropped", "busy_ms", "peak_mailbox"}
    assert stats["types"]["Read"]["wait_ms"].keys() >= {"p50", "p99", "max"}


@pytest.mark.parametrize("name", NAMES)
def test_each_name_is_still_exported(name):
    assert name in frenzy_actors.__all__
    assert set(dir(getattr(frenzy_actors, name))) >= set(NAMES[name].split())


@pytest.mark.parametrize("name", PARAMETERS)
def test_each_callable_keeps_its_parameters(name):
    released = PARAMETERS[name].split()
    parameters = list(inspect.signature(getattr(frenzy_actors, name)).parameters.values())
    assert [each.name for each in parameters[: len(released)]] == released
    assert all(each.default is not each.empty for each in parameters[len(released) :])


@pytest.mark.parametrize("command", DIGESTS)
def test_released_arguments_give_the_same_game(frenzy, command):
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    written("race.txt", "0.2 place 2 2\n0.3 pause\n1 resume\n")
    written("cats.txt", "1 place single 0 2\n2 place chef 0 1\n20 collect\n21 place ice 1 2\n")
    assert frenzy(*command.split(), "--virtual", "--seed", 1, "--json").json["digest"] == DIGESTS[command]


def test_a_users_system_gives_the_same_run_in_virtual_time():
    assert frenzy_actors.run(bank.system, seed=1, virtual=True).digest == "f17980179ba56b0d026505eacad0e6d0"


@pytest.mark.parametrize("name", STORED)
def test_a_stored_trace_replays_to_its_digest_and_every_tool_opens_it(frenzy, name):
    path, status = SAMPLES / "version-1" / name, int(name == "ghost-move.jsonl")
    replayed = frenzy("trace", "replay", path, "--json")
    assert (replayed.status, replayed.json["digest"]) == (status, STORED[name])
    assert frenzy("trace", "check", path).status == status
    for tool, *words in (
        ["show"],
        ["stats"],
        ["why", 5],
        ["export", "--to", "perfetto"],
        ["export", "--to", "mermaid"],
    ):
        ran = frenzy("trace", tool, path, *words)
        assert (ran.status, bool(ran.out)) == (0, True)
