import threading
from pathlib import Path

import pykka
import pytest

from frenzy_actors.actors import foreign
from frenzy_actors.actors.running import start_recording
from frenzy_actors.actors.schedulers.checkpoints import CheckpointedScheduler
from frenzy_actors.actors.schedulers.continued import ContinuedScheduler
from frenzy_actors.actors.schedulers.replay import Replay
from frenzy_actors.actors.schedulers.threads import overseer
from frenzy_actors.games.catalogue import recorded_game
from frenzy_actors.games.frenzy.events import Fault, Moved, Removed
from frenzy_actors.games.frenzy.messages import Move, Spawn
from frenzy_actors.games.frenzy.own.reloading import reloading
from frenzy_actors.trace.reader import Trace
from tests.commands import eventually, lines_of, written
from tests.driving import count, on_threads

from .writing import BODY, game_with, names_of, piece

CELL = (5, 8)
HI = "class Hi(Message):\n    number: int"


def faults(scheduler):
    return [(each.kind, each.sequel) for each in list(scheduler.events) if isinstance(each, Fault)]


def thread_names():
    return {thread.name for thread in threading.enumerate()}


def test_each_piece_is_a_pykka_actor_on_a_thread_that_ends_with_it():
    body = "SEEN.append((self.name, threading.current_thread().name, self))\nreturn LEFT"
    game = game_with(piece(body), interval_ms=600_000)
    seen = names_of(game)["SEEN"]
    with on_threads(game) as scheduler:
        scheduler.post("script", "player", Spawn(CELL))
        [(name, thread, actor)] = eventually(lambda: seen)
        assert (name, thread, actor.actor_ref in pykka.ActorRegistry.get_all()) == ("enemy-1", "enemy-1", True)
        scheduler.post("script", "player", Spawn(CELL))
        eventually(lambda: "enemy-1" not in thread_names())


def test_a_late_piece_is_passed_over_while_the_game_goes_on():
    game = game_with(piece("GATE.wait()\nreturn LEFT"), interval_ms=20)
    gate = names_of(game)["GATE"] = threading.Event()
    with pytest.MonkeyPatch.context() as patch, on_threads(game) as scheduler:
        patch.setattr(foreign, "HANG_SECONDS", 600)
        scheduler.post("script", "player", Spawn(CELL))
        eventually(lambda: faults(scheduler))
        scheduler.post("script", "player", Move("up"))
        eventually(lambda: count(scheduler, Moved) == 1)
        gate.set()
        eventually(lambda: count(scheduler, Moved) > 1)
    late = {"actor": "enemy-1", "kind": "late", "text": f"mine.py, line {BODY}: no answer in time for its turn"}
    assert (faults(scheduler)[0], scheduler.outcome.summary["faults"][0]) == (("late", "passed over"), late)
    assert scheduler.outcome.ok


@pytest.mark.parametrize("body", ["while True: pass", "while True: time.sleep(0.01)"])
def test_a_piece_that_hangs_is_taken_off_and_its_thread_ends(body, monkeypatch):
    monkeypatch.setattr(foreign, "HANG_SECONDS", 0.3)
    with on_threads(game_with(piece(body), interval_ms=100)) as scheduler:
        scheduler.post("script", "player", Spawn(CELL))
        eventually(lambda: count(scheduler, Removed) and "enemy-1" not in thread_names())
    hang = next(each for each in scheduler.outcome.summary["faults"] if each["kind"] == "hang")
    assert (hang["text"].startswith(f"mine.py, line {BODY}: no answer after"), scheduler.outcome.ok) == (True, True)


def test_a_piece_that_is_blocked_does_not_hold_up_the_end(monkeypatch):
    for module in (foreign, overseer):
        monkeypatch.setattr(module, "HANG_SECONDS", 600)
    game = game_with(piece("SEEN.append(1)\nGATE.wait()"), interval_ms=600_000)
    gate = names_of(game)["GATE"] = threading.Event()
    with on_threads(game) as scheduler:
        scheduler.post("script", "player", Spawn(CELL))
        eventually(lambda: names_of(game)["SEEN"])
    gate.set()
    summary = scheduler.outcome.summary
    assert (scheduler.outcome.ok, summary["settled"], scheduler.threads_left) == (True, True, [])
    assert [each["text"] for each in summary["faults"]] == [f"mine.py, line {BODY + 1}: no answer when the run ended"]


def test_a_saved_file_changes_the_ways_of_the_living_and_a_broken_one_does_not():
    counting = (
        "self.turns = getattr(self, 'turns', 0) + 1\nthreading.seen.append((self.name, self.turns, {}))\nreturn LEFT"
    )
    game, news = game_with(piece(counting.format(1)), interval_ms=20), []
    with pytest.MonkeyPatch.context() as patch, on_threads(game) as scheduler, reloading(game.kennel, news.append):
        patch.setattr(threading, "seen", seen := [], raising=False)
        scheduler.post("script", "player", Spawn(CELL))
        eventually(lambda: seen)
        written("mine.py", "\n\ndef (")
        eventually(lambda: news)
        before = len(seen)
        eventually(lambda: len(seen) > before)
        piece(counting.format(2))
        eventually(lambda: len(news) == 2 and ("enemy-1", 2) in [(name, ways) for name, _, ways in seen])
    assert news == ["mine.py, line 3: SyntaxError: invalid syntax. The old code plays on", "Reloaded mine.py"]
    turns = [turn for name, turn, _ in seen if name == "enemy-1"]
    assert turns == list(range(1, len(turns) + 1))


def record(frenzy, *how):
    flaky = piece("assert self.random.random() < 0.8\nreturn LEFT")
    talker = piece("for o in view.enemies: self.send(o, self.Hi(1))\nreturn LEFT", file="t.py", more=HI)
    pieces = ("--enemy", flaky, "--enemy", talker, "--player", piece("pass", "Bot", file="b.py"))
    written("clicks.txt", "".join(f"0 spawn {x} {y}\n" for x in (1, 3, 5) for y in (4, 6)) + "0 faster\n" * 7)
    ran = frenzy(*how, "--seed", 1, "--script", "clicks.txt", *pieces, "--trace", "run.jsonl", "--json")
    for file in ("mine.py", "t.py", "b.py"):
        Path(file).unlink()
    assert ran.status == 0
    return ran.json


def test_a_trace_replays_checks_and_exports_without_the_files(frenzy):
    summary = record(frenzy, "--headless", "--seconds", 1)
    assert {"Hi", "Faulted", "Answer", "BotView"} <= {line.get("type") for line in lines_of("run.jsonl")}
    assert frenzy("trace", "replay", "run.jsonl", "--json").json == summary
    for words in (("check",), ("why",), ("stats",), ("export", "--to", "html", "--output", "run.html")):
        assert frenzy("trace", words[0], "run.jsonl", *words[1:]).status == 0
    assert str(Path.cwd()) not in Path("run.jsonl").read_text()


@pytest.mark.parametrize("last", ["View", "crash"])
def test_a_run_goes_on_from_a_trace_that_ends_while_an_answer_is_on_its_way(last, frenzy):
    record(frenzy, "--virtual", "--seconds", 1)
    header, *lines = Path("run.jsonl").read_text().splitlines(keepends=True)
    mark = '"crashed"' if last == "crash" else '"type":"View"'
    cut = next(index for index, line in enumerate(lines) if mark in line and index > 60)
    Path("cut.jsonl").write_text("".join([header, *lines[: cut + 1]]))
    owing = lines_of("cut.jsonl")[-1]["to"]
    trace = Trace(Path("cut.jsonl"), lambda text: None)
    scheduler = ContinuedScheduler(recorded_game(trace, None), trace)
    writer = start_recording(Path("on.jsonl"), scheduler)
    list(scheduler.catch_up(600))
    scheduler.journal.flush()
    moved = []
    scheduler.journal.readers.append(lambda batch: moved.extend(e for d in batch for e in d.events))
    scheduler.start()
    eventually(lambda: any(owing in (getattr(e, "piece", None), getattr(e, "victim", None)) for e in list(moved)))
    outcome = scheduler.finish()
    writer.close(outcome.summary)
    again = Trace(Path("on.jsonl"))
    assert (outcome.ok, Replay(recorded_game(again, None), again).run().digest) == (True, outcome.digest)


def test_a_rewind_keeps_the_code_and_copies_none_of_a_pieces_state():
    body = "self.lock = threading.Lock()\nSEEN.append(self)\nself.send_later(0.01, self.name, self.Hi(1))\nreturn LEFT"
    game = game_with(piece(body, more=HI), interval_ms=20)
    seen = names_of(game)["SEEN"]
    first = CheckpointedScheduler(game, 1)
    first.post("script", "player", Spawn(CELL))
    first.start()
    eventually(lambda: seen and (first.checkpoint_if_due() or first.checkpoints))
    turns = len(seen)
    eventually(lambda: len(seen) > turns + 3)
    moment = first.now()
    first.finish()
    old = seen[0]
    second = ContinuedScheduler.from_checkpoints(game, 1, first.checkpoints_until(moment))
    list(second.catch_up(moment))
    second.start()
    eventually(lambda: seen[-1] is not old and seen[-1].name == "enemy-1")
    assert (second.finish().ok, seen[-1]._breed is game.kennel.enemies[0]) == (True, True)


def test_a_slow_quarrel_ends_with_the_run():
    hear = "def hear(self, m):\n    SEEN.append(m)\n    time.sleep(0.02)\n    self.reply(m)"
    game = game_with(piece("for o in view.enemies: self.send(o, 1)\nreturn LEFT", more=hear), interval_ms=600_000)
    with on_threads(game) as scheduler:
        for cell in ((5, 8), (6, 8)):
            scheduler.post("script", "player", Spawn(cell))
        eventually(lambda: len(names_of(game)["SEEN"]) > 2)
    assert (scheduler.outcome.failure, scheduler.outcome.summary["settled"]) == (None, True)
