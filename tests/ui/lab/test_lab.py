"""The lab's pages."""

from pathlib import Path

import pygame
import pytest

from frenzy_actors.debugger.solving import shortest_win
from frenzy_actors.lab.course import load_course, our_course
from frenzy_actors.lab.new_lesson import write_lesson
from frenzy_actors.ui.lab.contents import Contents
from frenzy_actors.ui.lab.puzzle_page import stars_of, topic_of
from frenzy_actors.ui.paused.portraits import portrait
from frenzy_actors.ui.scenes.catalogue import SCENES
from frenzy_actors.ui.store.saves import Saves, saves_path
from tests.commands import eventually, slow_except
from tests.ui.conftest import assert_tidy, click, keys, press

PUZZLES = our_course().puzzles


def opened(desk, name):
    desk.saves.set(reduced_motion=True)
    page = Contents(desk, SCENES).page_of(PUZZLES[name])
    desk.window._window.size = (800, 480)
    keys(page, "return")
    return page


@pytest.mark.parametrize("name", slow_except(PUZZLES, 0, 5, 10, 14))
def test_every_puzzle_is_won_by_clicks_at_the_smallest_size(name, desk):
    puzzle = PUZZLES[name]
    page = opened(desk, puzzle.name)
    assert topic_of(desk.saves, puzzle) != puzzle.topic
    for move in shortest_win(puzzle.driver()):
        assert set(page.view.stage.envelopes) >= {each.name for each in page.history.picture.offered}
        rect = page.view.stage.envelopes[move.name]
        click(page.controls, (rect.right - 4, rect.top + 4) if move.fault else rect.center)
        page.draw()
    assert_tidy(page.controls, desk.window.surface)
    assert (stars_of(desk.saves, puzzle), topic_of(desk.saves, puzzle)) == (3, puzzle.topic)


def test_a_thread_keeps_its_number_while_another_waits(desk):
    page = opened(desk, "cold-cache")
    keys(page, "2", "1", "2", "1", "1", "2")
    assert [(row.to, row.text) for row in page.history.picture.rows[3:]] == [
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
    assert "the plate was bare" in page.history.picture.broken.text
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
    assert (page.history.moves, "keeps its order" in page.controls.refusal) == ([], True)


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
