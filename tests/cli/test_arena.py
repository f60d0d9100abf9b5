import csv
import os
import re
import shlex
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

import frenzy_actors
from frenzy_actors.contest.bout import Game
from frenzy_actors.contest.ranking import interval, rank
from frenzy_actors.ui.kit.window import Window
from tests.commands import ended, eventually, posix_only, started, written
from tests.games.frenzy.own.writing import BODY, EXAMPLES, piece

GREEDY = "return view.toward(min(view.enemies, key=view.distance)) if view.enemies else None"


def bot(body, file="mine.py"):
    return piece(body, "Bot", file=file)


@pytest.mark.parametrize(("games", "t"), [(2, 12.706), (6, 2.571), (11, 2.228), (101, 1.984)])
def test_the_interval_is_students(games, t):
    low, high = interval([0] * (games - 1) + [games])  # whose mean and standard error are both 1
    assert (1 - low, high - 1) == pytest.approx((t, t), abs=0.003)


def test_a_difference_is_real_only_if_it_holds_game_by_game():
    luck = [100, 900, 300, 700, 500]
    scores = {"base": luck, "steady": [each + 10 for each in luck], "wild": [700, 500, 900, 100, 500]}
    table = rank({name: [Game(*each) for each in enumerate(row)] for name, row in scores.items()})
    assert [(each.bot, each.beats) for each in table] == [("wild", ()), ("steady", ("base",)), ("base", ())]
    assert (table[0].best, table[0].worst, rank({"a": [Game(0, 5)]})[0].low) == (2, 3, None)


def test_each_game_is_the_one_that_the_play_command_gives(frenzy):
    results = frenzy("arena", bot(GREEDY), "builtin", "--games", 2, "--seed", 3, "--json").json["results"]
    for result, how in zip(results, (["--bot"], ["--player", "mine.py:Mine"]), strict=True):
        alone = [frenzy("--waves", "--virtual", "--seed", seed, *how, "--json").json["score"] for seed in (3, 4)]
        assert (result["scores"], result["mean"], result["faults"]) == (alone, sum(alone) / 2, 0)


@pytest.mark.slow
def test_the_result_depends_on_no_executor_though_the_bot_keeps_globals():
    fickle = bot(f"import random\nSEEN.append(1)\nif random.random() < len(SEEN) / 99: return None\n{GREEDY}")
    with ThreadPoolExecutor(1) as one, ProcessPoolExecutor(2, get_context("spawn")) as two:
        tables = [frenzy_actors.arena([fickle], games=17, executor=each) for each in (None, one, two)]
    assert tables[0] == tables[1] == tables[2]
    assert len(set(tables[0][0].scores)) > 5


@pytest.mark.slow
def test_in_a_class_each_bad_bot_loses_only_its_own_games(frenzy):
    os.mkdir("class")
    for file, body in {"good": GREEDY, "exits": "os._exit(3)", "raises": "1 / 0", "=hangs": "time.sleep(999)"}.items():
        bot(body, f"class/{file}.py")
    written("class/broken.py", "\ndef (")
    written("class/empty.py", "")
    ran = frenzy("arena", "class", "--games", 5, "--seed", 2, "--json", "--csv", "ranks.csv")
    results = {Path(each["bot"]).name: each for each in ran.json["results"]}
    good = results.pop("good.py:Mine")
    assert (ran.status, ran.json["results"][0], good["faults"], min(good["scores"]) > 0) == (0, good, 0, True)
    assert {name: (each["mean"], each["faults"]) for name, each in results.items()} == {
        **dict.fromkeys(("exits.py:Mine", "=hangs.py:Mine", "broken.py", "empty.py"), (0, 5)),
        "raises.py:Mine": (0, 20),
    }
    assert results["=hangs.py:Mine"]["first_fault"] == f"=hangs.py, line {BODY}: no answer after 3 s"
    assert "line 2: SyntaxError" in results["broken.py"]["first_fault"]
    rows = list(csv.DictReader(Path("ranks.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["mean"]) == (6, str(good["mean"]))
    assert f"'=hangs.py, line {BODY}: no answer after 3 s" in [row["first_fault"] for row in rows]


@pytest.mark.slow
def test_the_printed_command_shows_that_game(frenzy, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(Window, "poll", lambda window, *arguments: setattr(window, "closed", True))
    out = frenzy("arena", bot(GREEDY), "--games", 2, "--seed", 1, "--enemy", f"{EXAMPLES}/coward.py").out
    score, command = re.search(r"Worst, ([\d,]+): +frenzy (.*)", out).groups()
    ran = frenzy(*shlex.split(command))
    assert (ran.status, f"scores {score} on seed" in ran.err) == (0, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("none.py:Mine", "no such file"),
        ("built-in", "FILE.py:Class, FILE.py, a folder or builtin"),
        ("builtin --csv notes.txt", "It is left as it is"),
        ("builtin --enemy notes.py", "cannot read the file"),
    ],
)
def test_a_mistake_in_the_command_is_refused(words, cause, frenzy):
    written("notes.txt", "mine")
    frenzy("arena", *words.split()).refused(cause)


@posix_only
def test_a_signal_ends_the_arena_and_its_games():
    with started("arena", bot("open('pid', 'w').write(str(os.getpid()))\ntime.sleep(0.5)")) as process:
        child = int(eventually(lambda: Path("pid").exists() and Path("pid").read_text()))
        process.send_signal(signal.SIGTERM)
        assert ended(process).status == 143
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


def test_a_helper_module_begins_each_game_afresh():
    written("memory.py", "calls = []")
    tiring = bot(f"import memory\nmemory.calls.append(1)\nif len(memory.calls) > 40: return None\n{GREEDY}")
    [both], [alone] = (frenzy_actors.arena([tiring], games=games, seed=seed) for games, seed in ((2, 3), (1, 4)))
    assert both.scores[1] == alone.scores[0] > 0


def test_an_enemy_that_fails_is_named(frenzy):
    lame = piece("assert self.name != 'enemy-1'\nreturn view.toward(view.player)", file="lame.py")
    ran = frenzy("arena", bot("pass"), "--games", 1, "--enemy", lame, "--json")
    assert (ran.json["results"][0]["faults"], f"easier: lame.py, line {BODY}" in ran.err) == (0, True)
