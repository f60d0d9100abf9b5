"""The checks of the games, the trace tools, pykka and the lab."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from .commands import FRENZY, Skipped, check, ended, frenzy, holds, paste, run, same, started, wait_until

GAMES = (["15", "--waves"], ["--swarm", "--enemies", "100"], ["color-wars"], ["cats-vs-mice"])
GHOST_HUNT = ("explore", "--bug", "ghost-move", "--seed", 0)

#: Plain pykka. Two threads each read a balance and write it back, so one deposit can be lost.
PROGRAM = """\
import threading
import pykka

class Account(pykka.ThreadingActor):
    balance = 0

    def deposit(self):
        self.balance += 1

def deposit_twice(deposit):
    ref = Account.start()
    account = ref.proxy()
    tellers = [threading.Thread(target=deposit, args=[account]) for _ in range(2)]
    for teller in tellers:
        teller.start()
    for teller in tellers:
        teller.join()
    balance = account.balance.get()
    ref.stop()
    assert balance == 2

def racy():
    deposit_twice(lambda account: setattr(account, "balance", account.balance.get() + 1))

def sound():
    deposit_twice(lambda account: account.deposit().get())
"""
#: `frenzy`, which also writes a file once it has shown some of a run.
WATCHER = """\
import pathlib, runpy
from frenzy_actors.ui.replay.playback import Playback

def compose(self, canvas, original=Playback.compose):
    original(self, canvas)
    if self.position > 0.5:
        pathlib.Path("drawn").write_text("yes")

Playback.compose = compose
runpy.run_module("frenzy_actors", run_name="__main__")
"""
SPINNER = """\
from frenzy_actors.pieces import Enemy

class Spinner(Enemy):
    def step(self, view):
        while True:
            pass
"""
TESTS = """\
import bank
import pytest

@pytest.mark.frenzy(runs=50)
def test_sound():
    bank.sound()

@pytest.mark.frenzy(runs=200, seed=0)
def test_racy():
    bank.racy()
"""


@check
def games() -> None:
    """Each game plays on real threads, and its trace replays exactly."""
    for game in GAMES:
        played = frenzy(*game, "--headless", "--bot", "--seconds", 2, "--trace", "t.jsonl.gz", "--json").json
        same(frenzy("trace", "replay", "t.jsonl.gz", "--json").json["digest"], played["digest"])


@check
def windows() -> None:
    for command in (*([*game, "--bot"] for game in GAMES), ["stress", "--enemies", "100", "--window"]):
        ran = frenzy(*command, "--seconds", 4, "--trace", "t.jsonl", "--json")
        if "No display" in ran.err:
            raise Skipped("there is no display")
        holds(Path("t.jsonl").read_text(encoding="utf-8"), '"to":"view"')


@check
def watch() -> None:
    """A run in a window is kept, and `frenzy watch` finds it and stays open until Ctrl-C."""
    holds(frenzy("watch", status=2).err, "there is no run in")
    played = frenzy("--waves", "--bot", "--seconds", 2, "--json")
    if "No display" in played.err:
        raise Skipped("there is no display")
    [kept] = Path(os.environ["FRENZY_HOME"], "runs").glob("*.jsonl.gz")
    same(frenzy("trace", "replay", kept, "--json").json["digest"], played.json["digest"])
    Path("watcher.py").write_text(WATCHER)
    _interrupt("drawn", "watch", command=(sys.executable, "watcher.py"))


@check
def files() -> None:
    """Files as Notepad and Excel save them, and a released game that is the same on every system."""
    script = Path("examples/script.txt").read_text().replace(".5", ",5")
    Path("script.txt").write_text(script, encoding="utf-16", newline="\r\n")
    played = frenzy(7, "--virtual", "--seed", 1, "--script", "script.txt", "--json").json
    same(played["digest"], "59d3b312a75d7d334b546f5e41827409")
    Path("board.csv").write_text(";;B;;\n;;#;;\nP;#;#;#;#\n;;#;;\n", encoding="utf-8-sig", newline="\r\n")
    played = frenzy("color-wars", "--board", "board.csv", "--bot", "--virtual", "--seed", 1, "--json").json
    same(played["rows"], ["..B..", "..O..", "POOOO", "..O.."])


@check
def stress() -> None:
    for how in ([], ["--pool"]):
        figures = frenzy("stress", *how, "--enemies", 200, "--seconds", 2, "--json").json
        same((figures["moves"] > 0, figures["threads_left"]), (True, 0))


@check
def clock() -> None:
    """Handlers take microseconds, which a clock that ticks every 15.6 ms would record as 0."""
    frenzy("--headless", "--bot", "--seconds", 2, "--trace", "t.jsonl")
    lines = [json.loads(line) for line in Path("t.jsonl").read_bytes().splitlines()]
    durations = [line["dur"] for line in lines if "dur" in line and not line.get("dropped")]
    assert sum(map(bool, durations)) > len(durations) / 2, durations


@check
def trace_tools() -> None:
    frenzy(*GHOST_HUNT, "--jobs", 1, "--output", "t.jsonl", status=1)
    holds(frenzy("trace", "why", "t.jsonl").out, "Law 3")
    holds(frenzy("trace", "check", "t.jsonl", status=1).out, "Law 3")
    deliveries = frenzy("trace", "stats", "t.jsonl", "--json").json["deliveries"]
    same(len(frenzy("trace", "show", "t.jsonl").out.splitlines()), deliveries + 1)
    frenzy("trace", "replay", "t.jsonl", status=1)
    for to in ("mermaid", "perfetto"):
        frenzy("trace", "export", "t.jsonl", "--to", to, "--output", "out")
    assert json.loads(Path("out").read_bytes())["traceEvents"]
    holds(frenzy("trace", "export", "t.jsonl", "--to", "mermaid", "--output", "examples/bank.py", status=2).err, "not")


@check
def outputs() -> None:
    """A trace that is being written, a closed pipe, and text beyond the system's code page."""
    with started(*FRENZY, "--headless", "--bot", "--trace", "猫.jsonl") as writer:
        wait_until(lambda: _has_content("猫.jsonl"))
        holds(frenzy("--virtual", "--trace", "猫.jsonl", status=2).err, "猫.jsonl: another run")
        holds(frenzy("trace", "show", "猫.jsonl").err, "cut off")
        same(writer.poll(), None)
    wait_until(lambda: subprocess.run([*FRENZY, "--virtual", "--trace", "猫.jsonl"], capture_output=True).stdout)
    holds(frenzy(*GHOST_HUNT, "--jobs", 1, "--output", "猫.jsonl", status=1).out, "猫.jsonl")
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as closed:
        same(frenzy("trace", "check", "猫.jsonl", stdout=closed, status=1).err, "")


@check
def explore() -> None:
    """Workers give the answer that one process gives, and the commands that it suggests work in the shell."""
    same(frenzy("explore", "--runs", 200, "--jobs", 2, "--json").json["runs"], 200)
    hunt = (*GHOST_HUNT, "--output", "my race & more.jsonl")
    found = frenzy(*hunt, "--jobs", 2, status=1).out
    same(found, frenzy(*hunt, "--jobs", 1, status=1).out)
    holds(paste(found, "frenzy", "trace why").out, "Law 3")


@check
def states() -> None:
    search = ("explore", "--strategy", "states", "--json")
    proved = frenzy(*search, "examples.leader_election:system").json
    same((proved["complete"], proved["states"] > 0), (True, True))
    same(frenzy(*search, "examples.leader_election:trusting", status=1).json["failure"]["law"], "livelock")


@check
def ctrl_c() -> None:
    _interrupt("t.jsonl", "--headless", "--bot", "--trace", "t.jsonl")
    same(frenzy("trace", "check", "t.jsonl", "--json").json["complete"], True)
    Path("busy.py").write_text(
        "import multiprocessing, pathlib, frenzy_actors\n"
        "from examples.bank import actors\n"
        "system = frenzy_actors.System('a bank with no laws', actors)\n"
        "if multiprocessing.parent_process(): pathlib.Path('working').write_text('yes')\n"
    )
    _interrupt("working", "explore", "busy:system", "--runs", 10**8, "--jobs", 2)


@check
def plain_pykka() -> None:
    program = Path("my bank.py").absolute()
    program.write_text(PROGRAM)
    frenzy("run", f"{program}:sound", "--trace", "t.jsonl")
    holds(frenzy("trace", "show", "t.jsonl").out, "deposit")
    frenzy("trace", "replay", "t.jsonl", "--system", f"{program}:sound")
    same(frenzy("explore", f"{program}:sound", "--runs", 200, "--jobs", 2, "--json").json["failure"], None)
    found = frenzy("explore", f"{program}:racy", "--seed", 0, "--jobs", 2, status=1, traceback=True).out
    replayed = paste(found, "frenzy", "trace replay", status=1)
    holds(replayed.out + replayed.err, "AssertionError")


@check
def pytest_plugin() -> None:
    Path("bank.py").write_text(PROGRAM)
    Path("test_bank.py").write_text(TESTS)
    report = run(sys.executable, "-m", "pytest", status=1, traceback=True).out
    holds(report, "1 failed, 1 passed")
    holds(paste(report, "pytest", "--frenzy-replay", status=1).out, "assert balance == 2")


@check
def lab() -> None:
    """An exercise's broken program, as Notepad saves it, fails its check, and that failure replays."""
    assert "ghost-move" in [puzzle["name"] for puzzle in frenzy("lab", "list", "--json").json["puzzles"]]
    frenzy("lab", "start", "ghost-move", "--output", "my fix.py")
    program = Path("my fix.py")
    program.write_text(program.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    mark = frenzy("lab", "check", "ghost-move", program, "--json", status=1).json
    same((mark["passed"], mark["runs"] > 0), (False, True))
    frenzy("trace", "replay", mark["failure"]["trace"], "--system", program, status=1)


@check
def pieces() -> None:
    """A user's enemy that hangs is taken off, its trace replays, and the arena ranks a bot."""
    Path("mine.py").write_text(SPINNER)
    words = ("--waves", "--headless", "--seconds", 5, "--enemy", "mine.py", "--trace", "t.jsonl", "--json")
    played = frenzy(*words).json
    same("hang" in {fault["kind"] for fault in played["faults"]}, True)
    same(frenzy("trace", "replay", "t.jsonl", "--json").json["digest"], played["digest"])
    [result] = frenzy("arena", "examples/pieces/wary.py", "--games", 1, "--json").json["results"]
    same((result["first_fault"], result["mean"] > 0), (None, True))


@check
def thread_safe() -> None:
    found = frenzy("thread-safe", "examples/registry.py:Registry", "--json", status=1).json
    same(found["failure"]["law"], "not linearizable")


def _has_content(name: str) -> bool:
    return os.path.exists(name) and os.path.getsize(name) > 0


def _interrupt(ready: str, *words: object, command: tuple[str, ...] = FRENZY) -> None:
    apart: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW}
    with started(sys.executable, Path(__file__).with_name("ctrl_c.py"), ready, *command, *words, **apart) as process:
        ended(process, 130)
