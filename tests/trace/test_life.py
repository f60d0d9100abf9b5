"""`trace why FILE ACTOR`."""

import shutil
from pathlib import Path

import pytest

from tests.commands import SAMPLES, events_in, lines_of, written

HUNTED = "0 spawn 3 3\n0.1 spawn 0 4\n"
SYSTEM = """
from frenzy_actors import Actor, Address, Message, System

class Poke(Message): ...

class Poker(Actor):
    def on_start(self):
        for seconds in (0, 0.01):
            for name in ("quitter", "crasher", "idler"):
                self.send_later(seconds, Address(name), Poke())
    def receive(self, message): ...

class Idler(Actor):
    def receive(self, message): ...

class Quitter(Actor):
    def receive(self, message):
        self.stop()

class Crasher(Actor):
    expendable = True
    def receive(self, message):
        raise ValueError("ouch")

def actors():
    return {"poker": Poker(), "quitter": Quitter(), "crasher": Crasher(), "idler": Idler()}

system = System("poke", actors)
"""


def why(frenzy, actor, path="t.jsonl"):
    ran = frenzy("trace", "why", path, actor)
    assert ran.status == 0, ran.err
    return ran.out


def hunted(frenzy, script):
    script = written("s.txt", HUNTED + script)
    frenzy(9, "--motion", "hunter", "--virtual", "--seed", 2, "--script", script, "--trace", "t.jsonl")


def test_a_move_that_was_parked_at_game_over(frenzy):
    hunted(frenzy, "30 quit")
    lines = lines_of("t.jsonl")[1:-1]
    over = next(line for line in lines if {"event": "over"} in line["events"])
    eater = over["from"]
    parked = [line for line in lines if line["from"] == eater][-1]
    assert (
        why(frenzy, eater)
        .splitlines()[0]
        .endswith(f"since the game was over at {over['t']:.3f} s (delivery {over['n']}).")
    )
    assert f"(delivery {parked['n']}), and the board has parked" in why(frenzy, eater).splitlines()[1]
    assert why(frenzy, "player").startswith(f"player (P) was eaten by {eater} at")


@pytest.mark.parametrize(
    ("script", "actor", "state"),
    [
        ("0.2 pause\n2 quit", "enemy-1", "is waiting for the pause to end"),
        ("0.2 pause\n2 resume\n2.1 quit", "enemy-1", "was still in play"),
        ("0.2 spawn 3 3\n1 quit", "enemy-1", "was eaten by enemy-3 at 0.200 s"),
        ("30 restart\n31 quit", "player", "was still in play"),
    ],
)
def test_the_last_state_of_a_piece(frenzy, script, actor, state):
    hunted(frenzy, script)
    out = why(frenzy, actor)
    assert (state in out.splitlines()[0], "parked" in out, "appeared at" in out) == (True, "pause" in state, True)


def test_a_piece_that_a_restart_took_off(frenzy):
    script = written("s.txt", "90 restart\n91 quit")
    frenzy(9, "--waves", "--virtual", "--seed", 1, "--script", script, "--trace", "t.jsonl")
    first = why(frenzy, events_in("t.jsonl", "removed")[0]["piece"]).splitlines()[0]
    assert "was taken off the board at 90.000 s" in first
    assert first.endswith("the game was restarted.")


def test_a_frozen_enemy(frenzy):
    play = (9, "--waves", "--bot", "--virtual", "--seed", 1, "--trace", "t.jsonl", "--json", "--seconds")
    frenzy(*play, 120)
    took = next(line for line in lines_of("t.jsonl")[1:-1] if {"event": "took", "kind": "freeze"} in line["events"])
    enemy = frenzy(*play, took["t"] + 0.01).json["enemies"][0]["id"]
    assert "is frozen, since the player took a freeze" in why(frenzy, enemy)


def test_the_other_games_say_what_became_of_their_pieces(frenzy):
    frenzy("cats-vs-mice", "--level", 6, "--bot", "--virtual", "--seconds", 40, "--trace", "t.jsonl")
    mouse = next(each["piece"] for each in events_in("t.jsonl", "beaten") if each["by"] == "shot")
    assert why(frenzy, mouse).startswith(f"{mouse} was beaten by a shot at")
    frenzy("color-wars", "--bot", "--virtual", "--seed", 1, "--trace", "t.jsonl")
    assert why(frenzy, "blue").startswith("blue is waiting for a restart, since the race was won")


def test_a_label_works_and_a_wrong_name_suggests_the_near_ones(frenzy, edited):
    def label(lines):
        for line in lines[1:-1]:
            for event in line["events"]:
                if event["event"] == "spawned" and event["piece"] in ("enemy-1", "enemy-2"):
                    event["label"] = "8"

    out = why(frenzy, "label=8", path := edited(label))
    assert (out.startswith("enemy-2 (8) "), "had that label too: enemy-1." in out) == (True, True)
    assert why(frenzy, "P", path) == why(frenzy, "player", path)
    frenzy("trace", "why", path, "Enemy 2").refused("Did you mean 'enemy-2'")
    frenzy("trace", "why", path, "xyzzy").refused("'xyzzy'", "'board'")


def test_your_own_actors_need_no_program(frenzy):
    written("poke.py", SYSTEM)
    frenzy("run", "poke.py:system", "--trace", "t.jsonl")
    assert why(frenzy, "crasher").splitlines()[0].endswith("ValueError: ouch.")
    assert why(frenzy, "quitter").startswith("quitter had stopped: Poke from poker was dropped")
    assert why(frenzy, "idler").startswith("idler was sent nothing more after Poke from poker")


def test_plain_actors_and_threads(frenzy):
    assert why(frenzy, "Peer", SAMPLES / "plain" / "version-1-searched.jsonl").startswith("Peer is stuck: it waits for")
    assert "Its last steps:" in why(frenzy, "teller-1", SAMPLES / "plain" / "version-1-story.jsonl")


def test_with_no_file_the_latest_run_is_read(frenzy, recorded):
    frenzy("trace", "why").refused("no run", "yet")
    Path("home/runs").mkdir(parents=True)
    written("home/runs/20260101-000000-000000-frenzy.jsonl.gz", "an older run")
    shutil.copy(recorded, latest := "home/runs/20260102-000000-000000-frenzy.jsonl.gz")
    for tool, *more in (["why"], ["why", 5], ["why", "enemy-1"], ["why", "P"], ["show"], ["stats", "--json"]):
        ran = frenzy("trace", tool, *more)
        assert (ran.out, Path(latest).name in ran.err) == (frenzy("trace", tool, recorded, *more).out, True)
    frenzy("trace", "why", "missing.jsonl").refused("missing.jsonl", "cannot read")
