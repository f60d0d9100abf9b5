"""The menu and its cards, drawn with no display."""

import pygame
import pytest

from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.swarm.game import Swarm, swarm_options
from frenzy_actors.ui.menu.menu import CARDS, Menu
from frenzy_actors.ui.scenes.kit.card import Card
from tests.ui.conftest import assert_tidy, button, press, tap


def test_the_menu_sets_options_and_offers_only_opened_levels(desk):
    desk.saves.unlock("cats-vs-mice", 2)
    desk.show("menu")
    menu = Menu(desk)
    for key in "+ro1":
        menu.draw()
        assert_tidy(menu.controls, desk.window.surface)
        press(menu.controls, key)
    assert menu.choose().options == Options(16, rush=True, motion="spiral")
    menu = Menu(desk)
    menu.draw()
    press(menu.controls, "b")
    assert "Win a level" in menu.controls.refusal
    press(menu.controls, "3")
    assert menu.choose().options.number == 2


def test_a_further_card_in_the_menu_leaves_the_others_their_shape(desk, monkeypatch):
    desk.show("menu")
    desk.window._window.size = (800, 480)

    def shape_of_a_button():
        (menu := Menu(desk)).draw()
        assert_tidy(menu.controls, desk.window.surface)
        rect = button(menu.controls, "Frenzy")
        return rect.width / rect.height

    usual = shape_of_a_button()
    monkeypatch.setattr("frenzy_actors.ui.menu.menu.CARDS", [*CARDS, CARDS[0]])
    assert shape_of_a_button() == pytest.approx(usual, rel=0.05)


def test_the_menu_opens_on_the_frenzy_just_played_and_counts_every_quick_key(desk):
    menu = Menu(desk, Frenzy(Options(9, rush=True)))
    desk.show("menu")
    for key in "+++1":
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=ord(key), mod=0, unicode=key))
        pygame.event.post(pygame.Event(pygame.KEYUP, key=ord(key)))
    assert menu.choose().options == Options(12, rush=True)


@pytest.mark.parametrize(
    ("keys", "mode"),
    [("1", "waves"), ("n1", "swarm"), ("nk1", "play"), ("nw1", "waves"), ("u2", "cuts"), ("e3", "endless")],
)
def test_the_menu_leads_with_waves_and_has_an_entry_for_each_mode(desk, keys, mode):
    desk.show("menu")
    tap(*keys)
    assert Menu(desk).choose().mode == mode


def test_the_menu_recalls_a_swarm_of_any_number_and_steps_to_the_usual_ones(desk):
    desk.show("menu")
    tap("1")
    assert Menu(desk, Swarm(swarm_options(300))).choose().options == Options(67, swarm=300)
    tap(*"++1")
    assert Menu(desk).choose().options == Options(122, swarm=1000)


def test_a_card_that_is_no_game_shows_its_screen_and_the_menu_then_comes_back(desk, monkeypatch):
    shown = []

    class Other(Card):
        title = blurb = "Other"

        def pictures(self, side):
            return []

        def fill_in(self, form):
            pass

        def choice(self):
            return lambda desk: (shown.append(desk), tap("1"))

    monkeypatch.setattr("frenzy_actors.ui.menu.menu.CARDS", [*CARDS[:3], Other])
    desk.show("menu")
    tap("4")
    assert (Menu(desk).choose().name, shown) == ("frenzy", [desk])


def test_the_menus_games_move(desk):
    desk.show("menu")
    (menu := Menu(desk)).draw()
    before = [card.demo.snapshot for card in menu._cards[:3]]
    for _ in range(4):
        for card in menu._cards:
            card.advance(0.25)
    assert all(card.demo.snapshot.at > old.at for card, old in zip(menu._cards, before, strict=False))
