import pygame
import pytest

from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Spawn
from frenzy_actors.games.frenzy.rules import MOTIONS, OWN_MOTIONS
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.ui.scenes.frenzy.pieces import PAINTS, body
from tests.driving import Table
from tests.games.frenzy.own.writing import BODY, game_with, piece
from tests.ui.conftest import viewing


def drawn(desk, table, later=0.0):
    snapshot = table.snapshot
    table.finish()
    with viewing(desk, table.game) as view:
        view.draw(snapshot, snapshot.at + later, None)


def test_each_kind_differs_in_its_shape_and_not_only_in_colour(desk):
    desk.show("Pieces")
    outlines = [pygame.mask.from_surface(body(motion, 40, PAINTS[motion])) for motion in (*MOTIONS, *OWN_MOTIONS)]
    for index, one in enumerate(outlines):
        for other in outlines[:index]:
            assert one.count() + other.count() - 2 * one.overlap_area(other, (0, 0)) > 60


@pytest.mark.parametrize("mode", [Frenzy, Waves])
def test_a_new_piece_bears_its_name_and_a_faulty_one_its_line(mode, desk, texts):
    game = game_with(piece("return UP", name="Ant", file="a.py"), piece("1 / 0"), mode=mode)
    drawn(desk, Table(game).send(Spawn((1, 8)), Spawn((8, 8))))
    assert {"Ant", f"Crashed at mine.py, line {BODY}", "No record"} <= set(texts)


@pytest.mark.parametrize("mode", [Frenzy, Waves])
def test_the_end_of_a_bots_game_names_its_line(mode, desk, texts):
    drawn(desk, Table(game_with(player=piece("1 / 0", "Bot"), mode=mode)).play_out(), later=9)
    assert f"Crashed at mine.py, line {BODY}" in texts
    assert not [text for text in texts if "ate you" in text]
