import gc
import re
import signal
import sys
import threading
import time

import pytest

from frenzy_actors.actors import watchdog
from frenzy_actors.actors.actor import Actor
from frenzy_actors.actors.schedulers import clock
from frenzy_actors.actors.schedulers.threads import throttle
from frenzy_actors.games.frenzy.enemy import Enemy
from frenzy_actors.games.frenzy.events import Ate, Moved
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Spawn
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.stress import StressGame, default_size
from frenzy_actors.games.frenzy.stress_board import StressBoard
from frenzy_actors.games.kit.board import BOARD, BoardSnapshot, Look
from tests.actors.scripted import run_clock_stands_until
from tests.commands import (
    ended,
    events_in,
    eventually,
    in_process_of_its_own,
    lines_of,
    linux_only,
    posix_only,
    started,
)
from tests.driving import count, on_threads

KEYS = {
    *("enemies", "mean_enemies", "peak_threads", "threads_left", "moves", "moves_per_second", "meals", "crashes"),
    *("late_ms", "peak_board_mailbox", "peak_memory_mb", "start_seconds", "stop_seconds", "violations", "messages"),
}
#: The command with a clock that counts the processor's time, so that a busy machine does as much in a second.
BY_CPU_TIME = [
    *(sys.executable, "-c"),
    "import runpy, time; from frenzy_actors.actors.schedulers import clock; "
    "clock.perf_counter_ns = time.process_time_ns; runpy.run_module('frenzy_actors', run_name='__main__')",
]


def test_the_board_has_fifty_cells_an_enemy_rounded_up():
    assert [default_size(enemies) for enemies in (1, 2, 500, 10_000)] == [8, 10, 159, 708]


@pytest.mark.slow
def test_a_thousand_threads_with_crashes_are_measured_and_replay_exactly(frenzy):
    ran = in_process_of_its_own(
        *("stress", "--enemies", 1000, "--interval", 0, "--seconds", 0.5, "--crash-rate", 0.02),
        *("--trace", "t.jsonl", "--json"),
        command=BY_CPU_TIME,
    )
    figures, lines = ran.json, lines_of("t.jsonl")
    assert (ran.status, figures["violations"], figures["threads_left"]) == (0, [], 0)
    assert figures.keys() >= KEYS
    assert figures["peak_threads"] > 990
    assert (figures["moves"], figures["meals"]) == (
        len(events_in("t.jsonl", "moved")),
        len(events_in("t.jsonl", "ate")),
    )
    assert figures["crashes"] == sum("crashed" in line for line in lines) > 0
    assert 0 < figures["late_ms"]["p50"] <= figures["late_ms"]["p99"] <= figures["late_ms"]["max"]
    assert "a crash on purpose" in ran.err
    assert frenzy("trace", "replay", "t.jsonl", "--json").json == lines[-1]["end"]


def test_in_virtual_time_the_population_holds_and_each_enemy_keeps_its_pace(frenzy):
    figures = frenzy("stress", "--virtual", "--enemies", 100, "--seconds", 2, "--size", 300, "--seed", 1, "--json").json
    assert (figures["mean_enemies"], figures["moves"]) == (100, pytest.approx(100 * 2 / 0.05, abs=figures["meals"]))
    assert "Moves late by" in frenzy("stress", "--virtual", "--seconds", 0.1).out


def test_a_full_board_and_enemies_that_always_crash_break_no_law(frenzy):
    assert frenzy("stress", "--virtual", "--enemies", 49, "--size", 7, "--seconds", 1, "--json").json["meals"] > 500
    figures = frenzy("stress", "--virtual", "--enemies", 20, "--crash-rate", 1, "--seconds", 1, "--json").json
    assert (figures["moves"], figures["crashes"] > 300, figures["violations"]) == (0, True, [])


def test_too_many_enemies_are_refused_at_once(frenzy):
    frenzy("stress", "--enemies", 50, "--size", 7).refused("holds 49")
    frenzy("stress", "--enemies", 20_001).refused("20,000")
    frenzy("stress", "--size", 2001).refused("2,000")
    frenzy("stress", "--virtual", "--interval", 0).refused("threads only")


def test_a_broken_law_exits_1(frenzy, monkeypatch):
    monkeypatch.setattr("frenzy_actors.games.frenzy.board.neighbour", lambda cell, step, size: cell[::-1])
    ran = frenzy("stress", "--virtual", "--seconds", 0.1, "--seed", 8)
    assert ran.status == 1
    assert all(words in ran.err for words in ("Law 2 is broken", "The seed was 8", "The last deliveries", "-> board"))


def test_more_blocked_enemies_than_the_throttle_has_places_do_not_stop_the_rest():
    release, blocked = threading.Event(), []

    class Blocking(Enemy):
        def receive(self, message):
            if len(blocked) < throttle.PLACES + 8:
                blocked.append(self)
                release.wait()
            super().receive(message)

    class Blocked(StressGame):
        def cast(self):
            return {**super().cast(), BOARD: StressBoard(self.options, Blocking)}

    with on_threads(Blocked(Options(300, interval_ms=0, swarm=100))) as scheduler:
        eventually(lambda: count(scheduler, Moved) > 2000)
        release.set()
    assert (scheduler.outcome.ok, len(blocked) >= 40) == (True, True)


def test_a_thread_that_never_ends_exits_1(frenzy, monkeypatch):
    release, stuck = threading.Event(), []
    run_clock_stands_until(monkeypatch, lambda: len(stuck) == 2)
    monkeypatch.setattr(watchdog, "GRACE_SECONDS", 0.3)
    monkeypatch.setattr(Enemy, "receive", lambda self, message: stuck.append(self) or release.wait())
    ran = frenzy("stress", "--enemies", 2, "--interval", 0, "--seconds", 0.3, "--json")
    release.set()
    assert (ran.status, ran.json["threads_left"], "did not end" in ran.err) == (1, 2, True)


def test_every_enemy_eaten_at_once_leaves_no_thread_behind():
    before = threading.active_count()
    with on_threads(Frenzy(Options(15, interval_ms=600_000))) as scheduler:
        player = eventually(lambda: scheduler.events)[0].cell
        for cell in [(x, y) for x in range(15) for y in range(15) if (x, y) != player] * 2:
            scheduler.post("script", "player", Spawn(cell))
        eventually(lambda: count(scheduler, Ate) == 224)
        eventually(lambda: threading.active_count() == before + 4 + 224)
    assert scheduler.outcome.ok


def test_mailboxes_stay_bounded_while_the_view_stalls():
    class Stalled(Actor[BoardSnapshot]):
        def receive(self, message):
            raise AssertionError("it is never pumped")

    with on_threads(StressGame(Options(500, interval_ms=0, swarm=200))) as scheduler:
        scheduler.host("view", Stalled())
        scheduler.post("view", BOARD, Look())
        eventually(lambda: scheduler.now() > 2 and count(scheduler, Moved) > 3000)
        depths = {state.name: state.mailbox for state in scheduler.inspect(1000)[0]}
    assert depths["view"] == 1
    assert scheduler.peak_mailbox(BOARD) <= 201  # one message for each enemy, and the Look
    assert scheduler.outcome.ok


@pytest.mark.slow
@posix_only
def test_a_suspended_run_does_not_rush_to_catch_up():
    words = ("stress", "--enemies", 5, "--size", 2000, "--interval", 100, "--seconds", 500, "--json")
    began = time.monotonic()
    with started(*words, "--trace", "t.jsonl") as process:
        eventually(lambda: events_in("t.jsonl", "moved"))
        process.send_signal(signal.SIGSTOP)
        threading.Event().wait(2)  # the fault itself: twenty turns long
        before = len(events_in("t.jsonl", "moved"))
        process.send_signal(signal.SIGCONT)
        eventually(lambda: len(events_in("t.jsonl", "moved")) > before + 50)
        process.send_signal(signal.SIGINT)
        figures = ended(process).json
    assert figures["seconds"] < time.monotonic() - began - 1.5
    assert figures["moves"] <= 5 * (figures["seconds"] * 10 + 1)
    assert figures["late_ms"]["max"] > 1500  # the wall clock still tells the truth


@posix_only
@pytest.mark.parametrize(("enemies", "awaited"), [(15_000, "spawned"), (300, "moved")], ids=["start-up", "full load"])
def test_ctrl_c_ends_every_thread_and_leaves_a_whole_trace(enemies, awaited):
    with started(
        "stress", "--enemies", enemies, "--interval", 0, "--seconds", 500, "--trace", "t.jsonl", "--json"
    ) as process:
        eventually(lambda: events_in("t.jsonl", awaited))
        process.send_signal(signal.SIGINT)
        ran = ended(process)
    assert (ran.status, ran.err, ran.json["threads_left"], ran.json["violations"]) == (130, "", 0, [])
    assert ran.json["mean_enemies"] <= enemies
    assert (ran.json["moves"] > 0) == (awaited == "moved")
    assert "end" in lines_of("t.jsonl")[-1]


def test_a_refused_thread_is_reported_with_the_number_reached(frenzy, monkeypatch):
    start, limit = threading.Thread.start, threading.active_count() + 40

    def grudging(thread):
        if threading.active_count() >= limit:
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", grudging)
    ran = frenzy("stress", "--enemies", 100, "--trace", "t.jsonl", "--json")
    assert (ran.status, ran.json["threads_left"], "Traceback" in ran.err) == (1, 0, False)
    assert f"refused a thread for enemy-37, with {limit} threads running" in ran.err
    assert "--pool" in ran.err
    assert "differs" not in frenzy("trace", "replay", "t.jsonl").err


@linux_only
def test_a_real_limit_on_memory_is_reported_the_same_way():
    limited = (
        "import resource, runpy; resource.setrlimit(resource.RLIMIT_AS, (2**31,) * 2); "
        "runpy.run_module('frenzy_actors', run_name='__main__')"
    )
    with started("stress", "--enemies", 5000, command=[sys.executable, "-c", limited]) as process:
        ran = ended(process)
    assert (ran.status, "Traceback" in ran.err) == (1, False)
    assert re.search(r"refused a thread for enemy-\d+, with \d+ threads", ran.err)


@pytest.mark.slow
def test_eaten_and_crashed_enemies_are_freed_with_no_garbage_collection():
    gc.collect()
    gc.disable()
    try:
        with on_threads(StressGame(Options(8, interval_ms=0, swarm=20), crash_rate=0.1)) as scheduler:
            eventually(lambda: count(scheduler, Ate) > 300 and scheduler.crashes > 200)
        assert sum(isinstance(each, Enemy) for each in gc.get_objects()) < 100
    finally:
        gc.enable()


def test_the_pool_starts_no_thread_keeps_real_time_and_replays(frenzy):
    words = ("--enemies", 300, "--seconds", 1, "--interval", 200, "--crash-rate", 0.3, "--trace", "t.jsonl", "--json")
    ran = in_process_of_its_own("stress", "--pool", *words)
    figures, lines = ran.json, lines_of("t.jsonl")
    assert (ran.status, figures["peak_threads"], figures.keys() >= KEYS, figures["seconds"]) == (0, 1, True, 1)
    assert 0 < figures["moves"] == len(events_in("t.jsonl", "moved")) <= 300 * 5
    assert figures["crashes"] > 0
    assert figures["late_ms"]["max"] > 0
    assert all(line["t"] >= line["due"] for line in lines if "due" in line and "dropped" not in line)
    assert frenzy("trace", "replay", "t.jsonl", "--json").json == lines[-1]["end"]


def test_the_pool_runs_flat_out_and_has_limits_of_its_own(frenzy, monkeypatch):
    monkeypatch.setattr(clock, "perf_counter_ns", time.process_time_ns)
    assert frenzy("stress", "--pool", "--interval", 0, "--seconds", 0.3, "--enemies", 9, "--json").json["moves"] > 9
    frenzy("stress", "--pool", "--enemies", 100_001).refused("100,000")
    frenzy("stress", "--pool", "--virtual").refused("real time")
