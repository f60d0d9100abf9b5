import copy
from random import Random

import pytest

from frenzy_actors.games.frenzy.own.sight import SightedGrid
from frenzy_actors.games.frenzy.rules import Piece, offset
from frenzy_actors.pieces import DOWN, LEFT, RIGHT, STEPS, UP, BotView, View

VIEW = View((1, 1), None, 9, 1.0, (((2, 1), "enemy-4", "Wolf"),))


@pytest.mark.parametrize(
    ("cell", "step", "distance"),
    [((4, 2), RIGHT, 4), ((8, 1), LEFT, 2), ((1, 7), UP, 3), ((0, 4), DOWN, 4)],
)
def test_toward_and_distance_go_the_shorter_way_round(cell, step, distance):
    assert (VIEW.toward(cell), VIEW.distance(cell)) == (step, distance)


def test_toward_always_gains_a_step_and_away_from_never_loses_one():
    for cell in {(x, y) for x in range(9) for y in range(9)} - {VIEW.me}:
        assert VIEW.distance(cell, VIEW.after(VIEW.toward(cell))) == VIEW.distance(cell) - 1
        assert VIEW.distance(cell, VIEW.after(VIEW.away_from(cell))) >= min(8, VIEW.distance(cell) + 1)


def test_with_no_player_there_is_still_a_step():
    assert {VIEW.toward(None), VIEW.away_from(None)} <= set(STEPS)


def test_an_enemy_is_a_cell_with_a_name_and_nothing_can_be_changed():
    [other] = VIEW.enemies
    assert (other, other.name, other.kind, copy.deepcopy(other).name) == ((2, 1), "enemy-4", "Wolf", "enemy-4")
    for owner, field in ((VIEW, "me"), (other, "name")):
        with pytest.raises(AttributeError):
            setattr(owner, field, 0)


def test_a_bot_sees_arrows_and_pickups_by_cell():
    others = (((2, 1), "enemy-1", None), ((5, 5), "enemy-2", None))
    view = BotView((1, 1), (1, 1), 9, 0.15, others, (UP, None), (((3, 3), "shield"),))
    assert (view.arrows, view.pickups) == ({(2, 1): UP}, {(3, 3): "shield"})


@pytest.mark.parametrize("size", [2, 7, 20])
def test_the_grid_finds_just_those_within_three_columns_and_rows(size):
    grid, random = SightedGrid(size), Random(size)
    for turn in range(400):
        cell = (random.randrange(size), random.randrange(size))
        if cell in grid.occupants:
            grid.take(grid.occupants[cell])
        grid.put(piece := Piece(f"enemy-{turn % 30}", "x", cell, "own-1", None, 0, None))
        others = [each for each in grid.pieces.values() if each != piece]
        near = [each for each in others if all(abs(offset(each.cell[i], cell[i], size)) <= 3 for i in (0, 1))]
        assert sorted(grid.near(cell), key=str) == sorted(near, key=str)
