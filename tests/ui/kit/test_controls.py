"""Held keys, the focus, the gamepad, and the ways to pause."""

import time

import pygame
import pytest

from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level_file import built_in
from frenzy_actors.games.cats_vs_mice.messages import Place
from frenzy_actors.games.frenzy.messages import Move
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.board import Pause, Resume
from frenzy_actors.ui.kit.widgets import Controls
from frenzy_actors.ui.menu.menu import Menu
from tests.driving import Table
from tests.ui.conftest import post, tap, viewing

DOWN, UP = pygame.KEYDOWN, pygame.KEYUP


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


@pytest.fixture
def steps_in(desk, clock):
    """Lets some frames of 10 ms pass, and returns the steps that were taken in them."""
    desk.show("keys")
    controls, steps = Controls(), []
    controls.steering(steps.append)

    def wait(seconds):
        steps.clear()
        for _ in range(round(seconds * 100)):
            desk.window.poll(controls)
            clock[0] += 0.01
        return list(steps)

    return wait


def pad(*buttons):
    for button in buttons:
        for kind in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            pygame.event.post(pygame.Event(kind, button=getattr(pygame, f"CONTROLLER_BUTTON_{button}")))


def test_hold_left_and_tap_up_and_left_goes_on(steps_in):
    post(DOWN, "left")
    assert steps_in(0.15) == ["left"]
    assert steps_in(0.2) == ["left"] * 2
    post(DOWN, "up")
    assert steps_in(0.12) == ["up"]
    post(UP, "up")
    assert steps_in(0.3) == ["left"] * 3
    post(UP, "left")
    assert steps_in(1) == []


def test_a_turn_that_is_pressed_before_the_last_key_is_let_go_carries_on(steps_in):
    post(DOWN, "left")
    post(DOWN, "up")
    post(UP, "left")
    assert steps_in(0.35) == ["left", "up", "up", "up"]


def test_the_systems_own_repeats_add_no_step_and_losing_the_focus_lets_go(steps_in):
    for _ in range(5):
        post(DOWN, "left")
    assert steps_in(0.1) == ["left"]
    pygame.event.post(pygame.Event(pygame.WINDOWFOCUSLOST))
    assert steps_in(1) == []


def test_a_stick_that_trembles_is_one_press(steps_in):
    def push(*values):
        for value in values:
            pygame.event.post(pygame.Event(pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTX, value=value))
        return steps_in(0.05)

    assert [push(9000), push(20000, 18000, 21000), push(-30000), push(0), steps_in(1)] == [
        [],
        ["right"],
        ["left"],
        [],
        [],
    ]


def frames(view, count=2):
    for _ in range(count):
        view.present()


@pytest.mark.parametrize(("early", "kept"), [(0.2, [Move("left")]), (0.5, [])])
def test_a_turn_that_is_pressed_a_moment_before_play_goes_on_is_kept(desk, clock, monkeypatch, early, kept):
    with viewing(desk, game := Waves(Options(9))) as view:
        monkeypatch.setattr(view._scheduler, "now", lambda: clock[0])
        view.count_in(Table(game).snapshot)
        clock[0] = 1.8 - early
        frames(view)
        tap("left")
        frames(view)
        clock[0] = 1.81
        frames(view, 4)
    assert view.sent == [Pause(), Resume(), *kept]


@pytest.mark.parametrize("pause", [lambda: tap("escape"), lambda: pad("B")], ids=["esc", "pad"])
def test_esc_pauses_and_resumes(desk, pause):
    with viewing(desk, game := Waves(Options(9))) as view:
        view.receive(Table(game).snapshot)
        for sent in ([Pause()], [Pause(), Resume()]):
            frames(view)
            pause()
            frames(view)
            assert view.sent == sent


def test_minimizing_pauses_until_the_player_says(desk):
    with viewing(desk, game := Waves(Options(9))) as view:
        view.receive(Table(game).snapshot)
        for kind in (pygame.WINDOWMINIMIZED, pygame.WINDOWRESTORED):
            pygame.event.post(pygame.Event(kind))
            frames(view)
            assert view.sent == [Pause()]
        tap("return")
        frames(view)
    assert view.sent == [Pause(), Resume()]


@pytest.mark.parametrize(
    ("keys", "mode", "name"),
    [("return", "waves", "frenzy"), ("right return", "play", "color-wars")],
)
def test_the_menu_works_by_arrows_and_enter_from_its_first_frame(desk, keys, mode, name):
    desk.show("menu")
    tap(*keys.split())
    game = Menu(desk).choose()
    assert (game.mode, game.name) == (mode, name)


def test_the_gamepad_reaches_the_settings_and_quits(desk):
    desk.show("menu")
    pad("DPAD_RIGHT", "DPAD_DOWN", "A", "DPAD_UP", "DPAD_RIGHT", "A", "B", "B", "A")
    assert Menu(desk).choose() is None
    assert not desk.saves.settings.record_runs


@pytest.mark.parametrize("dialog", ["", "s"], ids=["menu", "settings"])
def test_the_arrows_reach_every_button(desk, dialog):
    desk.show("menu")
    (menu := Menu(desk)).draw()
    tap(*dialog)
    desk.window.poll(controls := menu.controls, menu.draw)
    reached, edge = {controls.first}, [controls.first]
    for start in edge:
        for arrow in ("left", "right", "up", "down"):
            controls._focused = start
            tap(arrow)
            desk.window.poll(controls)
            if controls._focused not in reached:
                reached.add(controls._focused)
                edge.append(controls._focused)
    assert reached == {button.label for button in controls.buttons}


def test_the_gamepad_picks_a_card_and_places_a_cat(desk):
    with viewing(desk, game := CatsVsMice(built_in(1))) as view:
        view.receive(Table(game).snapshot)
        frames(view)
        pad("RIGHTSHOULDER", "RIGHTSHOULDER", "DPAD_RIGHT", "DPAD_RIGHT", "DPAD_UP", "A")
        frames(view)
    assert view.sent == [Place("single", (1, 1))]
