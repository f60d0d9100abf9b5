"""What a screen says is true at the moment that it says it."""

import pytest

from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.rules import Options as ColorWarsOptions
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Spawn
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.stress import StressGame
from frenzy_actors.ui.kit.canvas import Canvas
from tests.driving import Table
from tests.ui.conftest import click, press, viewing


@pytest.fixture
def words_of(monkeypatch):
    """Draws a view, and returns its captions and paragraphs."""
    written = []

    def noting(method):
        return lambda canvas, text, *rest, **named: written.append(text) or method(canvas, text, *rest, **named)

    for name in ("text", "paragraph"):
        monkeypatch.setattr(Canvas, name, noting(getattr(Canvas, name)))

    def words(view, snapshot):
        written.clear()
        view.draw(snapshot, snapshot.at, None)
        return "\n".join(written)

    return words


def test_the_stress_window_does_not_claim_a_thread_for_each_enemy_of_the_pool(desk, words_of):
    table = Table(game := StressGame(Options(20, swarm=5)))
    with viewing(desk, game) as view:
        assert "thread" not in words_of(view, table.snapshot)
        press(view.controls, "h")
        words = words_of(view, table.snapshot)
    assert ("--pool" in words, "How to play" in words) == (True, False)


@pytest.mark.parametrize("rush", [False, True])
def test_help_offers_clicks_and_the_pace_only_where_they_work(desk, words_of, rush):
    table = Table(game := Frenzy(Options(7, rush=rush)))
    with viewing(desk, game) as view:
        words_of(view, table.snapshot)
        press(view.controls, "h")
        words = words_of(view, table.snapshot)
    assert [part in words for part in ("Add an enemy", "Faster and slower", "clicked enemy")] == [not rush] * 3


def test_the_hint_goes_once_the_game_is_over(desk, words_of):
    table = Table(game := Frenzy(Options(7)))
    with viewing(desk, game) as view:
        assert "Click for an enemy" in words_of(view, table.snapshot)
        assert "Click for an enemy" not in words_of(view, table.send(Spawn(table.snapshot.pieces[0].cell)).snapshot)


def test_a_refusal_goes_with_the_next_key_or_click(desk):
    table = Table(game := Frenzy(Options(7)))
    with viewing(desk, game) as view:
        view.draw(table.snapshot, 0, None)
        for act in (lambda: press(view.controls, "p"), lambda: click(view.controls, view.scene.grid.rect.center)):
            press(view.controls, "r")
            assert view.controls.refusal is not None
            act()
            assert view.controls.refusal is None


def test_a_piece_under_a_card_shows_no_name(desk):
    table = Table(game := Frenzy(Options(7)))
    player = table.snapshot.pieces[0].cell
    hidden = (3, 5 if player[1] < 3 else 1)
    with viewing(desk, game) as view:
        view.draw(table.send(Spawn(hidden), Spawn(player)).snapshot, 0, None)
        names = [view.scene.piece_at(view.scene.grid.cell_rect(cell).center) for cell in (hidden, player)]
    assert names == [None, "enemy-2"]
    with viewing(desk, game := ColorWars(ColorWarsOptions(1))) as view:
        view.draw(Table(game).wait(1).snapshot, 1, None)
        assert view.scene.spots == {}
