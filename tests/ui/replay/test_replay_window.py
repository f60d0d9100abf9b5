"""The replay window on every kind of trace."""

import math
import shutil
from pathlib import Path

import pytest

from frenzy_actors.cli.systems import game_of
from frenzy_actors.debugger.solving import shortest_win
from frenzy_actors.debugger.timeline import Timeline
from frenzy_actors.games.catalogue import recorded_game
from frenzy_actors.lab.course import our_course
from frenzy_actors.threads import load_target
from frenzy_actors.trace.reader import Trace
from frenzy_actors.ui.replay.replay_window import ReplayWindow
from frenzy_actors.ui.scenes.catalogue import SCENES
from tests.commands import ROOT
from tests.ui.conftest import assert_tidy, button, click, keys, press

PUZZLES = our_course().puzzles


def test_the_replay_window_steps_jumps_drags_plays_and_follows_a_piece(desk, frenzy):
    frenzy("--virtual", "--bot", "--seed", 1, "--seconds", 30, "--trace", "t.jsonl")
    game = recorded_game(trace := Trace(Path("t.jsonl")), None)
    timeline, scene = Timeline(game, trace), SCENES[game.name, game.mode](game)
    timeline.load(math.inf)
    replay = ReplayWindow(timeline, scene, desk.window)

    def after(*keys):
        replay.draw()
        press(replay.controls, *keys)
        replay.draw()
        return timeline.lines[replay.number - 1]

    assert [after(*keys).n for keys in (["right"] * 3, ["left"], ["end"], ["home"])] == [4, 3, len(timeline.lines), 1]
    assert_tidy(replay.controls, desk.window.surface)
    assert [after(key).events[0]["event"] for key in "nnb"] == ["spawned", "ate", "spawned"]
    click(replay.controls, replay.view.spots["enemy-1"].center)
    line = after("right")
    assert (replay.followed, line.events[0]["victim"]) == ("enemy-1", "enemy-1")
    track = button(replay.controls, "Play").move(0, -button(replay.controls, "Play").height)
    click(replay.controls, (desk.window.surface.width // 2, track.centery))
    assert 12 <= after("escape").t <= 15
    after("home", "+", "space")
    replay.frame(3.01)
    assert (replay.playing, after().t) == (True, 6)


def replaying(desk, path, program=None):
    timeline = Timeline(program, Trace(Path(path)))
    timeline.load(math.inf)
    assert timeline.trouble is None
    return ReplayWindow(timeline, None, desk.window)


def saved_win(name):
    driver = PUZZLES[name].driver()
    Path("win.jsonl").write_bytes(driver.trace(shortest_win(driver)))
    return "win.jsonl"


@pytest.mark.parametrize("with_system", [True, False])
def test_a_users_system_opens_with_or_without_its_actors_and_stops_at_the_broken_law(with_system, desk, frenzy):
    shutil.copy(ROOT / "examples" / "bank.py", "my_bank.py")
    frenzy("explore", "my_bank.py:system", "--seed", 0, "--jobs", 1, "--output", "t.jsonl")
    replay = replaying(
        desk, "t.jsonl", game_of(Trace(Path("t.jsonl")), "my_bank.py:system", None) if with_system else None
    )
    keys(replay, "right", "right")
    assert (replay.picture.broken, any(each.mail for each in replay.picture.actors)) == (None, True)
    assert (replay.picture.source is not None) == with_system
    keys(replay, *"n" * 10)
    assert "money is kept" in replay.picture.broken.text
    assert replay.number == replay.picture.broken.rows[-1]
    balances = [int(field.value) for each in replay.picture.actors for field in each.fields if field.name == "amount"]
    assert (len(balances), sum(balances) != 200) == (2 * with_system, True)
    keys(replay, "t", "h")
    assert_tidy(replay.controls, desk.window.surface)
    assert (replay.takeover is not None) == with_system


def test_following_an_actor_keeps_the_current_delivery_in_the_chart(desk):
    replay = replaying(desk, saved_win("lost-update"))
    keys(replay, "end")
    click(replay.controls, replay.view.stage.portraits["ann"].center)
    assert [row.text for row in replay.picture.rows] == [
        "Deposit(10)",
        "Read",
        "Balance(100)",
        "Write(110)",
        "Write(120)",
    ]


def test_taking_over_a_broken_run_can_mend_it(desk):
    replay = replaying(desk, path := saved_win("ghost-move"), game_of(Trace(Path(path)), None, "ghost-move"))
    keys(replay, "end", "b")
    replay.go_to(replay.picture.current if replay.picture.broken is None else replay.picture.broken.rows[0])
    keys(replay, "t")
    page = replay.takeover
    page.deliver(next(each for each in page.history.picture.offered if each.text == "Eaten"))
    page.draw()
    enemy = next(each for each in page.history.picture.actors if each.name == "enemy-1")
    assert (enemy.ended, page.history.picture.broken) == (True, None)


@pytest.mark.parametrize("with_system", [True, False])
def test_a_plain_deadlock_shows_who_waits_and_can_be_taken_over(with_system, desk):
    program = load_target(PUZZLES["ask-cycle"].system) if with_system else None
    replay = replaying(desk, saved_win("ask-cycle"), program)
    keys(replay, "n")
    picture = replay.picture
    assert picture.broken.text == "Deadlock: Ann -> Bob -> Ann"
    assert {each.name: each.waits_on for each in picture.actors} == {"main": None, "Ann": "Bob", "Bob": "Ann"}
    assert sum(len(each.fields) for each in picture.actors) == 2 * with_system
    if with_system:
        keys(replay, "home", "t")
        history = (page := replay.takeover).history
        while history.picture.offered:
            page.deliver(min(history.picture.offered, key=lambda each: each.sender == "main"))
        assert (history.picture.broken, "every law held" in page.caption) == (None, True)


def test_a_plain_run_from_real_threads_is_taken_over_where_it_stood(desk, frenzy):
    frenzy("run", system := PUZZLES["proxy-counter"].system, "--trace", "t.jsonl")
    replay = replaying(desk, "t.jsonl", load_target(system))
    keys(replay, "end", "t")
    taken = replay.takeover.history.picture
    assert [row.text for row in taken.rows if row.to == "Tally"] == [
        row.text for row in replay.picture.rows if row.to == "Tally"
    ]
    assert (taken.broken is None) == (replay.picture.broken is None)
