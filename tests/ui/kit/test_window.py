import pygame
import pytest

from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.ui.kit.widgets import Controls
from frenzy_actors.ui.kit.window import Window
from frenzy_actors.ui.menu.menu import Menu
from tests.ui.conftest import viewing


@pytest.mark.parametrize("desktop", [(800, 480), (1024, 600), (1366, 768), (1080, 1920), (3840, 2160)])
def test_the_window_fits_the_screen_with_room_for_a_title_bar_and_uses_a_fair_part_of_it(desk, desktop):
    desk.window.desktop = desktop
    desk.show("any")
    for width, height in (desk.window._window.size, desk.window._window.minimum_size):
        assert (width <= desktop[0], height <= desktop[1] - 40) == (True, True)
    assert desk.window.surface.width > desktop[0] / 2


def test_the_window_keeps_its_size_from_a_game_to_the_menu_and_back(desk):
    with viewing(desk, Frenzy(Options(7)), (901, 555)):
        pass
    menu = Menu(desk)
    menu.leave()
    menu.choose()
    with viewing(desk, Frenzy(Options(7))):
        assert desk.window.surface.size == (901, 555)


def test_the_pointer_is_measured_in_pixels_on_a_high_density_screen(desk, monkeypatch):
    desk.show("any")
    width, height = desk.window.surface.size
    monkeypatch.setattr(Window, "surface", pygame.Surface((2 * width, 2 * height)))
    pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=(100, 30)))
    desk.window.poll(controls := Controls())
    assert controls.pointer == (200, 60)
