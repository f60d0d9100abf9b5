"""The lab's pages, the replay window on every kind of trace, and the inspector."""

import math
import shutil
from pathlib import Path

import pygame
import pytest

from frenzy_actors.actors.messages import Delivery, Start
from frenzy_actors.cli.systems import game_of
from frenzy_actors.debugger.solving import shortest_win
from frenzy_actors.debugger.timeline import Timeline
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.lab.course import load_course, our_course
from frenzy_actors.lab.new_lesson import write_lesson
from frenzy_actors.plain.loading import load_target
from frenzy_actors.trace.reader import Trace
from frenzy_actors.ui.lab.contents import Contents
from frenzy_actors.ui.lab.puzzle_page import stars_of, topic_of
from frenzy_actors.ui.paused.portraits import portrait
from frenzy_actors.ui.replay.replay_window import ReplayWindow
from frenzy_actors.ui.scenes.catalogue import SCENES
from frenzy_actors.ui.store.saves import Saves, saves_path
from tests.commands import ROOT, eventually, slow_except
from tests.driving import Table

from .conftest import click, press, viewing
from .test_screens import assert_tidy

PUZZLES = our_course().puzzles


def keys(page, *names):
    for name in names:
        page.draw()
        press(page.controls, name)
    page.draw()


def opened(desk, name):
    desk.saves.set(reduced_motion=True)
    page = Contents(desk, SCENES).page_of(PUZZLES[name])
    desk.window._window.size = (800, 480)
    keys(page, "return")
    return page


def replaying(desk, path, program=None):
    timeline = Timeline(program, Trace(Path(path)))
    timeline.load(math.inf)
    assert timeline.trouble is None
    return ReplayWindow(timeline, None, desk.window)


def saved_win(name):
    driver = PUZZLES[name].driver()
    Path("win.jsonl").write_bytes(driver.trace(shortest_win(driver)))
    return "win.jsonl"


@pytest.mark.parametrize("name", slow_except(PUZZLES, 0, 5, 10, 14))
def test_every_puzzle_is_won_by_clicks_at_the_smallest_size(name, desk):
    puzzle = PUZZLES[name]
    page = opened(desk, puzzle.name)
    assert topic_of(desk.saves, puzzle) != puzzle.topic
    for move in shortest_win(puzzle.driver()):
        assert set(page.view.stage.envelopes) >= {each.name for each in page.attempt.picture.offered}
        rect = page.view.stage.envelopes[move.name]
        click(page.controls, (rect.right - 4, rect.top + 4) if move.fault else rect.center)
        page.draw()
    assert_tidy(page.controls, desk.window.surface)
    assert (stars_of(desk.saves, puzzle), topic_of(desk.saves, puzzle)) == (3, puzzle.topic)


def test_a_thread_keeps_its_number_while_another_waits(desk):
    page = opened(desk, "cold-cache")
    keys(page, "2", "1", "2", "1", "1", "2")
    assert [(row.to, row.text) for row in page.attempt.picture.rows[3:]] == [
        ("ann", "with self.lock:"),
        ("bob", "recipe = self.fetch(dish)"),
    ]


def test_the_contents_reach_every_puzzle_of_a_long_course(desk):
    for number in range(17):
        write_lesson(f"lesson-{number}", "actors", Path("mine"))
    contents, seen = Contents(desk, SCENES, course=(course := load_course(Path("mine")))), set()
    desk.window._window.size = (800, 480)
    for _ in course.puzzles:
        contents.draw()
        assert_tidy(contents.controls, desk.window.surface)
        seen |= {contents.chosen.name} & {button.label for button in contents.controls.buttons}
        press(contents.controls, "right")
    assert seen == set(course.puzzles)
    keys(contents, "3", "down")
    assert contents.chosen.name == "serving-hatch"


def test_actors_of_one_kind_have_one_face(desk):
    faces = {pygame.image.tobytes(portrait(name, 40), "RGBA") for name in ("Sage", "Sage#2", "Sage-3", "Sage#4")}
    assert len(faces) == 1


def test_the_keyboard_delivers_undoes_hints_and_saves_and_the_stars_last(desk, capsys):
    page = opened(desk, "sandwich")
    keys(page, "1", "2", "t")
    assert "No order wins" in page.caption
    keys(page, "u", "t", "return", "down", "return", "l")
    assert "the plate was bare" in page.attempt.picture.broken.text
    assert_tidy(page.controls, desk.window.surface)
    keys(page, "s", "s", "return")
    assert (page.wants_next, [each.name for each in Path().glob("*.jsonl")]) == (True, ["sandwich.jsonl"])
    assert "frenzy trace replay sandwich.jsonl --window" in capsys.readouterr().out
    assert stars_of(Saves(saves_path(), pytest.fail), page.puzzle) == 2


def test_a_held_key_that_opens_a_puzzle_does_not_skip_its_story(desk):
    contents = Contents(desk, SCENES)
    page = contents.page_of(PUZZLES["sandwich"])
    contents.draw()
    contents.controls.handle(down := pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN, mod=0, unicode=""))
    page.watch = lambda: (page.draw(), page.controls.handle(down))
    contents.visit(page)
    assert page.introducing


def test_an_envelope_keeps_its_number(desk):
    page = opened(desk, "sandwich")
    keys(page, "1", "1")
    assert page.keys == {"chef>plate:Bread#1": "2", "mouse>plate:Cheese#1": "1"}


def test_mail_that_must_wait_is_refused_with_the_reason(desk):
    page = opened(desk, "double-spend")
    click(page.controls, page.view.stage.envelopes["player>board:Place#2"].center)
    assert (page.attempt.moves, "keeps its order" in page.controls.refusal) == ([], True)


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
    page.deliver(next(each for each in page.attempt.picture.offered if each.text == "Eaten"))
    page.draw()
    enemy = next(each for each in page.attempt.picture.actors if each.name == "enemy-1")
    assert (enemy.ended, page.attempt.picture.broken) == (True, None)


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
        attempt = (page := replay.takeover).attempt
        while attempt.picture.offered:
            page.deliver(min(attempt.picture.offered, key=lambda each: each.sender == "main"))
        assert (attempt.picture.broken, "every law held" in page.caption) == (None, True)


def test_the_inspector_docks_beside_the_board_and_counts_each_actors_mail(desk):
    game = Frenzy(Options(7))
    snapshot = Table(game).wait(0.1).snapshot
    with viewing(desk, game, (800, 480)) as view:
        view.draw(snapshot, 1, None)
        press(view.controls, "i")
        view._scheduler.post("script", "spawner", Start(), at=99)
        view._scheduler.journal.readers[-1]([Delivery("player", "board", Start())] * 5)
        view.draw(snapshot, 1, None)
        press(view.controls, "l")
        view.draw(snapshot, 1, None)
        assert_tidy(view.controls, desk.window.surface)
        assert view.scene.grid.rect.right <= 800 - 216
        assert (view.inspector.rate("board") > 0, view.inspector.rate("player")) == (True, 0)
        assert view._scheduler.pending_timers() == {"spawner": 1}
        press(view.controls, "i")
        assert view._scheduler.journal.readers == []


@pytest.mark.slow
def test_the_menu_leads_to_the_lab_and_back_in_a_real_window(window):
    with window("menu") as real:
        for key, title in (("4", "Race lab"), ("Return", "Race lab: The sandwich"), ("Escape", "Race lab")):
            real.press(key)
            eventually(lambda: real.title == title)  # noqa: B023
        real.press("Escape")
        eventually(lambda: real.title == "Frenzy Actors")
        real.press("q")
        assert real.end().status == 0


def test_a_plain_run_from_real_threads_is_taken_over_where_it_stood(desk, frenzy):
    frenzy("run", system := PUZZLES["proxy-counter"].system, "--trace", "t.jsonl")
    replay = replaying(desk, "t.jsonl", load_target(system))
    keys(replay, "end", "t")
    taken = replay.takeover.attempt.picture
    assert [row.text for row in taken.rows if row.to == "Tally"] == [
        row.text for row in replay.picture.rows if row.to == "Tally"
    ]
    assert (taken.broken is None) == (replay.picture.broken is None)
