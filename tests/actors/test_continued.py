"""A recorded run that goes on from a moment, on real threads."""

import threading
from pathlib import Path

import pytest

from frenzy_actors.actors.running import run_and_record, start_recording
from frenzy_actors.actors.schedulers.continued import ContinuedScheduler
from frenzy_actors.core.outcome import ReplayDiffers
from frenzy_actors.games.catalogue import recorded_game
from frenzy_actors.games.frenzy.messages import Move
from frenzy_actors.trace.reader import Trace
from tests.commands import eventually, lines_of, written

#: A command, a moment in its run, and an event that only running timers can bring after it.
RUNS = {
    "waves": ("9 --waves --bot", 4.1, "moved"),
    "color-wars": ("color-wars --level 10 --bot", 0.9, "filled"),
    "cats-vs-mice": ("cats-vs-mice --level 6 --bot", 4.25, "walked"),
}


def continued(source, moment, drive):
    trace = Trace(Path(source))
    scheduler = ContinuedScheduler(recorded_game(trace, None), trace)
    writer = start_recording(Path("on.jsonl"), scheduler)
    list(scheduler.catch_up(moment))
    outcome = run_and_record(lambda: scheduler, drive, watched=False)[1]
    writer.close(outcome.summary)
    assert outcome.ok, (outcome.failure, outcome.violations)
    return outcome


def events_of(path, wanted):
    return [event for line in lines_of(path)[1:-1] if wanted(line) for event in line["events"]]


@pytest.mark.parametrize("name", RUNS)
def test_the_past_is_kept_the_game_goes_on_and_the_whole_replays(frenzy, name):
    command, moment, event = RUNS[name]
    frenzy(*command.split(), "--virtual", "--seed", 1, "--seconds", 8, "--trace", "t.jsonl")
    outcome = continued("t.jsonl", moment, lambda scheduler: scheduler.advance(moment + 0.9))
    assert events_of("on.jsonl", lambda line: line["t"] <= moment) == events_of(
        "t.jsonl", lambda line: line["t"] <= moment
    )
    assert event in {each["event"] for each in events_of("on.jsonl", lambda line: line["t"] > moment)}
    assert frenzy("trace", "replay", "on.jsonl", "--json").json == outcome.summary


def test_each_living_piece_has_a_thread_and_the_player_can_take_another_way(frenzy):
    script = written("s.txt", "0.1 spawn 0 0\n0.1 spawn 9 0\n1 left\n2 left\n3 quit")
    frenzy(30, "--virtual", "--seed", 1, "--script", script, "--trace", "t.jsonl")
    names = []

    def drive(scheduler):
        scheduler.start()
        names.extend(thread.name for thread in threading.enumerate())
        scheduler.post("script", "player", Move("up"))

    continued("t.jsonl", 1.5, drive)
    assert {"board", "player", "spawner", "enemy-1", "enemy-2"} <= set(names)
    steps = [
        line["body"]["step"] for line in lines_of("on.jsonl")[1:-1] if (line["to"], line["type"]) == ("player", "Move")
    ]
    assert steps == ["left", "up"]


def test_the_boards_chance_goes_on_from_where_it_was(frenzy):
    frenzy(30, "--rush", "--virtual", "--seed", 1, "--seconds", 6.1, "--trace", "t.jsonl")
    continued("t.jsonl", 5.9, lambda scheduler: scheduler.advance(6.1))
    spawns = [
        [each for each in events_of(path, bool) if each["event"] == "spawned"] for path in ("t.jsonl", "on.jsonl")
    ]
    assert (len(spawns[0]), spawns[1]) == (3, spawns[0])


def test_past_the_end_of_a_run_its_dropped_timers_still_go_on(frenzy):
    frenzy("--waves", "--headless", "--seed", 1, "--seconds", 0.3, "--trace", "t.jsonl")

    def drive(scheduler):
        scheduler.start()
        eventually(lambda: any(line.get("type") == "Move" for line in lines_of("on.jsonl")))

    assert continued("t.jsonl", 99, drive).summary["seconds"] < 60


def test_an_actor_that_had_not_started_yet_starts(frenzy):
    frenzy("color-wars", "--virtual", "--seed", 1, "--seconds", 1, "--trace", "t.jsonl")
    written("cut.jsonl", "".join(Path("t.jsonl").read_text().splitlines(keepends=True)[:2]))
    continued("cut.jsonl", 0, lambda scheduler: scheduler.advance(0.05))
    assert events_of("on.jsonl", bool) == events_of("t.jsonl", bool)


def test_a_record_that_the_actors_do_not_follow_is_refused(frenzy):
    frenzy("--virtual", "--seed", 1, "--seconds", 1, "--trace", "t.jsonl")
    trace = Trace(Path(written("other.jsonl", Path("t.jsonl").read_text().replace('"seed":1', '"seed":2'))))
    with pytest.raises(ReplayDiffers):
        list(ContinuedScheduler(recorded_game(trace, None), trace).catch_up(1))
