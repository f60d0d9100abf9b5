"""The screens that the modes, stars and tables bring, drawn with no display."""

import pygame
import pytest

from frenzy_actors.games.cats_vs_mice.endless import ENDLESS, Endless
from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level import Entry, Level, Options
from frenzy_actors.games.cats_vs_mice.level_file import built_in
from frenzy_actors.games.cats_vs_mice.messages import Place
from frenzy_actors.games.color_wars import messages as color_wars
from frenzy_actors.games.color_wars.cuts.game import Cuts
from frenzy_actors.games.color_wars.rules import Layout
from frenzy_actors.games.color_wars.rules import Options as ColorWarsOptions
from frenzy_actors.games.frenzy.rules import Options as FrenzyOptions
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.board import Restart
from frenzy_actors.ui.scenes.cats_vs_mice.dialogs import newcomer
from frenzy_actors.ui.scenes.cats_vs_mice.header import Schedule
from tests.driving import Table
from tests.ui.conftest import click, press, viewing


@pytest.mark.parametrize("game", [Waves(FrenzyOptions(7, interval_ms=200)), Endless(ENDLESS)], ids=["waves", "endless"])
def test_a_run_ends_in_a_summary_and_the_top_ten_and_enter_plays_again(desk, texts, game):
    table = Table(game)
    if isinstance(game, Waves):
        table.scheduler.add("bot", game.bot())
    over = table.play_out().snapshot
    with viewing(desk, game, (800, 480)) as view:
        view.ledger.note(over)
        view.draw(over, over.at + 2, None)
        press(view.controls, "return")
    assert {"Top ten", "A new best!", f"{game.run_so_far(over).score:,}"} <= set(texts)
    assert view.sent == [Restart()]


def test_in_cuts_a_click_cuts_and_the_next_places_unless_the_cut_is_switched_off(desk):
    table = Table(game := Cuts(ColorWarsOptions(board=Layout(("#" * 9,), (0, 0), (8, 0)))))
    with viewing(desk, game) as view:

        def after(*keys):
            for key in keys:
                view.draw(table.snapshot, 0, None)
                press(view.controls, key)
            view.draw(table.snapshot, 0, None)
            click(view.controls, view.scene.tiles.cell_rect((3, 0)).center)
            return view.sent[-1]

        assert after("return", "x") == color_wars.Place((3, 0))
        assert after("x") == color_wars.Cut((3, 0))
        table.send(color_wars.Cut((5, 0)))
        assert after() == color_wars.Place((3, 0))


@pytest.mark.parametrize("holding", ["", "1", "c"])
def test_pointing_at_a_cat_leaves_it_as_solid_as_it_was(desk, holding):
    table = Table(game := CatsVsMice(Options(Level("a", 500, (Entry(99, "basic", 0),))))).send(Place("single", (4, 2)))
    with viewing(desk, game) as view:

        def body():
            view.draw(table.snapshot, 5, None)
            tile = view.scene.kitchen.tiles.cell_rect((4, 2))
            middle = tile.scale_by(0.12).move(-tile.width // 12, tile.height // 6)
            return tile, pygame.image.tobytes(desk.window.surface.subsurface(middle), "RGB")

        tile, before = body()
        press(view.controls, *holding)
        view.controls.pointer = tile.center
        assert (body()[1], view.scene._cursor) == (before, (4, 2))


def test_a_card_that_is_too_dear_says_how_much_is_missing(desk, texts):
    with viewing(desk, game := CatsVsMice(built_in(3))) as view:
        view.draw(Table(game).snapshot, 0, None)
    assert [text for text in texts if text.startswith("Need")] == [f"Need {n} more" for n in (50, 150, 100, 100)]


def test_each_new_mouse_is_introduced_in_turn_and_once(desk, texts):
    options = Options(Level("a", 0, (Entry(1, "basic", 0), Entry(2, "boss", 2), Entry(21, "basic", 4))))
    table = Table(game := CatsVsMice(options))
    assert [newcomer(options, table.until(at).snapshot) for at in (0.5, 5, 15)] == [None, "basic", "boss"]
    with viewing(desk, game) as view:
        view.draw(table.snapshot, 15, None)
    assert ("New: The Boss" in texts, newcomer(options, table.until(22).snapshot)) == (True, None)
    assert newcomer(Options(options.level, number=2), Table(game).until(5).snapshot) == "boss"  # level 1 had the other


def test_a_flag_stands_where_the_bar_is_when_all_mice_before_its_wave_are_beaten():
    mice = (*(Entry(10 * n, "basic", 0) for n in range(3)), *[Entry(60, "basic", 1)] * 9)
    options = Options(Level("a", 0, mice))
    assert [flag.at for flag in Schedule(options).progress(Table(CatsVsMice(options)).snapshot).flags] == [0.25]
