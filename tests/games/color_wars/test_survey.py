"""The map, and what is worked out from it: stars and fair boards."""

from itertools import count
from random import Random

import pytest

from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.messages import NewRivals, NextLevel, Place
from frenzy_actors.games.color_wars.prospects import Prospects
from frenzy_actors.games.color_wars.rules import Layout, Options, as_rows, line_cells, neighbours
from frenzy_actors.games.color_wars.survey import survey
from frenzy_actors.games.kit.board import Restart
from tests.driving import Table


def layout_of(table):
    snapshot = table.snapshot
    return Layout(snapshot.rows, snapshot.start("blue"), snapshot.start("pink"))


def test_the_survey_agrees_with_a_race_from_each_start_on_boards_with_loops_and_islands():
    for seed in range(150):
        random = Random(seed)
        density, side = random.uniform(0.5, 1), random.randint(3, 11)
        cells = [(x, y) for x in range(side) for y in range(side) if y == 0 or random.random() < density]
        layout = Layout(as_rows(cells, side, side), *random.sample(cells, 2))
        raced = Prospects(layout.rows)
        raced.face(layout.blue, layout.pink)
        expected = {cell: raced.result(cell) for cell in cells if cell not in (layout.blue, layout.pink)}
        assert {each.cell: (each.cells, each.wins) for each in survey(layout)} == expected


@pytest.mark.parametrize(("column", "cells", "stars"), [(2, 40, 3), (6, 38, 3), (8, 37, 2), (18, 32, 2), (20, 31, 1)])
def test_stars_go_by_the_share_of_the_best_placements_cells(column, cells, stars):
    table = Table(ColorWars(Options(board=Layout(("#" * 42,), (0, 0), (1, 0))))).send(Place((column, 0))).play_out()
    summary = table.finish()
    assert (summary["cells"]["orange"], summary["stars"], table.snapshot.best_cells) == (cells, stars, 40)


def assert_fair(table):
    layout, level = layout_of(table), table.snapshot.level
    beside = {*neighbours(layout.blue), *neighbours(layout.pink)}
    assert level < 5 or not any(each.wins for each in survey(layout) if each.cell in beside)
    rivals = Prospects(layout.rows)
    rivals.face(layout.blue, layout.pink)
    assert rivals.smaller_rival >= len(line_cells(layout.rows)) / 5


def race(table, *, wins):
    return table.send(Place(next(each.cell for each in survey(layout_of(table)) if each.wins == wins))).play_out()


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", [0, 100])
def test_a_window_deals_only_fair_boards_and_shows_the_seed_that_gives_each(first_seed):
    game, seed = ColorWars(Options(4)).dealt(count(first_seed).__next__)
    table, seeds = Table(game, seed), set()
    assert table.snapshot.seed is None
    for level in range(4, 9):
        assert_fair(table)
        seeds.add(shown := table.snapshot.seed or seed)
        assert layout_of(Table(ColorWars(Options(level)), shown)) == layout_of(table)
        before = layout_of(table)
        assert_fair(race(table, wins=False).send(NewRivals()))
        assert layout_of(table) != before
        race(table.send(Restart()), wins=True).send(NextLevel())
    assert len(seeds) > 1
    table.finish()
