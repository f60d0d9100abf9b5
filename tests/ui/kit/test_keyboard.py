"""Keys on other layouts, under Xvfb, and the keys that ask first."""

import os
import shutil
import subprocess

import pytest

from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level_file import built_in
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Spawn
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.kit.board import Pause, Restart, Resume
from tests.commands import events_in, eventually, lines_of
from tests.driving import Table
from tests.ui.conftest import button, click, press, viewing

#: X key codes, named for what they are on a US keyboard.
W, A, S, D, Q, P, ENTER = 25, 38, 39, 40, 24, 33, 36


@pytest.fixture
def set_layout(display):
    if not shutil.which("setxkbmap"):
        pytest.skip("needs setxkbmap")

    def run(*words):
        subprocess.run(words, env={**os.environ, "DISPLAY": display}, check=True, timeout=30)

    def set_layout(layout):
        run("xdotool", "key", "Shift_L")  # the server takes up xdotool's keyboard at its first key
        run("setxkbmap", layout)

    yield set_layout
    set_layout("us")


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "plus", "minus"), [("fr", "50+21", 15), ("ru", "50+21", 20), ("cz", 10, 61)])
def test_steering_goes_by_place_and_symbols_by_what_they_type(window, set_layout, layout, plus, minus):
    set_layout(layout)
    with window(30, "--seed", 1, "--trace", "t.jsonl", "--json") as real:
        real.shows("spawned")
        real.press(A, W, D, S, plus, minus, P)
        real.shows("paused")
        steps = [
            line["body"]["step"] for line in lines_of("t.jsonl")[1:] if (line["from"], line["type"]) == ("view", "Move")
        ]
        assert steps == ["left", "up", "right", "down"]
        assert [event["interval_ms"] for event in events_in("t.jsonl", "pace")] == [700, 800]
        real.press(P, Q)
        eventually(lambda: len(events_in("t.jsonl", "paused")) == 2)  # while it asks
        real.press(ENTER)
        assert real.end().status == 0


def shown(view, snapshot, *keys):
    view.receive(snapshot)
    for key in keys:
        view.present()
        view.draw(snapshot, snapshot.at, None)
        press(view.controls, key)
    view.present()


@pytest.mark.parametrize("key", "qg")
def test_a_key_that_would_end_the_game_asks_and_pauses_and_is_no_answer_itself(desk, key):
    with viewing(desk, game := Frenzy(Options(7))) as view:
        shown(view, Table(game).snapshot, key, key, "left", "escape")
        assert (view.sent, view.left) == ([Pause(), Resume()], False)
        shown(view, view.snapshot, key, "return")
        assert (view.left, view.wants_menu) == (True, key == "g")


def test_the_buttons_act_at_once_and_so_do_the_keys_once_the_game_is_over(desk):
    table = Table(game := Frenzy(Options(7)))
    with viewing(desk, game) as view:
        shown(view, table.snapshot)
        click(view.controls, button(view.controls, "Quit").center)
        assert view.left
    with viewing(desk, game) as view:
        shown(view, table.send(Spawn(table.snapshot.pieces[0].cell)).snapshot, "q")
        assert view.left


def test_r_asks_before_it_restarts_a_level_of_cats_vs_mice(desk):
    with viewing(desk, game := CatsVsMice(built_in(1))) as view:
        shown(view, Table(game).wait(1).snapshot, "r", "n")
        assert Restart() not in view.sent
        shown(view, view.snapshot, "r", "y")
        assert Restart() in view.sent
