import pytest

from frenzy_actors.games.color_wars.cuts.game import Cuts
from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.messages import Cut, Hint, NewRivals, NextLevel, Place
from frenzy_actors.games.color_wars.rules import Layout, Options
from frenzy_actors.games.kit.board import Restart
from tests.driving import Table


def stars_from(table, cell, *before):
    return table.send(Restart(), *before, Place(cell)).play_out().snapshot.stars


@pytest.mark.slow
@pytest.mark.parametrize("kind", [ColorWars, Cuts])
@pytest.mark.parametrize("level", [1, 6])
def test_a_hint_marks_seven_cells_whose_best_would_have_three_stars_and_now_has_two(kind, level):
    hinted, plain = Table(kind(Options(level))).send(Hint()), Table(kind(Options(level)))
    marked, cut = hinted.snapshot.hint, [Cut(hinted.snapshot.best_cut)] if kind is Cuts else []
    without = [stars_from(plain, cell, *cut) for cell in marked]
    assert (len(marked), max(without)) == (7, 3)
    assert [stars_from(hinted, cell, *cut) for cell in marked] == [max(0, stars - 1) for stars in without]
    hinted.finish()


def test_asking_twice_gives_the_same_hint_and_the_next_level_has_none():
    table = Table(ColorWars(Options(1))).send(Hint())
    marked = table.snapshot.hint
    assert table.send(Hint()).snapshot.hint == marked
    next(cell for cell in marked if stars_from(table, cell))
    assert table.send(NextLevel()).snapshot.hint == ()


def test_new_rivals_take_the_hint_away_and_say_that_the_seed_no_longer_deals_the_board():
    table = Table(ColorWars(Options(board=Layout(("#" * 9,), (1, 0), (7, 0))))).send(Hint())
    after = table.send(Place((0, 0))).play_out().send(NewRivals()).snapshot
    assert (after.hint, after.new_rivals) == ((), True)


def test_there_is_no_hint_in_a_race_or_on_a_board_that_cannot_be_won():
    table = Table(ColorWars(Options(board=Layout(("###",), (0, 0), (2, 0))))).send(Hint())
    assert (table.snapshot.hint, "No start wins" in table.snapshot.notice.text) == ((), True)
    assert "your move" in table.send(Place((1, 0)), Hint()).snapshot.notice.text
