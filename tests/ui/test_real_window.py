"""Real key presses and clicks, under Xvfb. A twin view in this process says where each control is."""

import ctypes
import json
import signal
from pathlib import Path

import pytest

from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level_file import built_in
from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.messages import Place
from frenzy_actors.games.color_wars.rules import Layout
from frenzy_actors.games.color_wars.rules import Options as ColorWarsOptions
from frenzy_actors.games.color_wars.survey import survey
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.rules import Options
from tests.commands import events_in, eventually, lines_of, written
from tests.driving import Table

from .conftest import button, press, viewing

RECORDED = ("--seed", 1, "--trace", "t.jsonl", "--json")


def saved():
    path = Path("home/saves.json")
    return json.loads(path.read_text()) if path.exists() else {}


def player_cells():
    return [event["cell"] for event in events_in("t.jsonl") if event.get("piece") == "player" and "cell" in event]


def test_keys_and_clicks_work_every_control_of_frenzy(window, desk, frenzy):
    game = Frenzy(Options(30))
    with window(30, *RECORDED) as real, viewing(desk, game, real.size) as twin:
        twin.draw(Table(game).snapshot, 0, None)
        grid, control = twin.scene.grid, lambda label: button(twin.controls, label)
        x, y = real.shows("spawned")["cell"]
        assert real.title == "Frenzy"
        real.press("Left", "Up", "Right", "Down", "a", "w", "d", "s")
        eventually(lambda: len(player_cells()) == 9)
        assert player_cells()[1:] == [[(x - 1) % 30, y], [(x - 1) % 30, (y - 1) % 30], [x, (y - 1) % 30], [x, y]] * 2
        real.click(control("++"))
        real.press("plus", "minus")
        real.click(control("--"))
        real.shows("pace", 4)
        assert [event["interval_ms"] for event in events_in("t.jsonl", "pace")] == [700, 600, 700, 800]
        real.click(control("Pause"))
        real.click(grid.cell_rect(((x + 1) % 30, y)))
        real.press("p", "Right")
        assert real.shows("ate")["consumption"] == 1
        for deaths, restart in enumerate((lambda: real.click(control("Restart")), lambda: real.press("r")), 1):
            real.click(grid.cell_rect(player_cells()[-1]))
            real.shows("over", deaths)
            restart()
            real.shows("restarted", deaths)
        real.xdotool("keydown", "Left")
        eventually(lambda: len(player_cells()) > 15)  # a held key repeats
        real.xdotool("keyup", "Left")
        real.press("m", "i")
        eventually(lambda: saved().get("settings", {}).get("muted"))
        press(twin.controls, "i")  # the game makes room for the inspector
        twin.draw(Table(game).snapshot, 0, None)
        real.click(control("Quit"))
        ran = real.end()
    assert (ran.status, frenzy("trace", "replay", "t.jsonl", "--json").json) == (0, ran.json)
    assert saved()["best"] == {}  # enemies were clicked in


def ask_to_close(real):
    """Send WM_DELETE_WINDOW, as a window manager does for the close button."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    connection, target = ctypes.c_void_p(x11.XOpenDisplay(real.display.encode())), int(real.id)
    protocols, delete = (x11.XInternAtom(connection, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
    client_message = (ctypes.c_long * 24)(33, 0, 1, 0, target, protocols, 32, delete)
    x11.XSendEvent(connection, ctypes.c_ulong(target), 0, ctypes.c_long(0), client_message)
    x11.XCloseDisplay(connection)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("end", "status"),
    [
        (lambda real: real.press("q", "y"), 0),
        (ask_to_close, 0),
        (lambda real: real.process.send_signal(signal.SIGINT), 130),
        (lambda real: real.process.terminate(), 143),
    ],
    ids=["quit", "close", "ctrl-c", "sigterm"],
)
def test_every_way_out_leaves_a_whole_trace(window, end, status):
    with window(*RECORDED, "--script", written("s.txt", "0 spawn 0 0\n0 spawn 1 5")) as real:
        real.shows("spawned", 3)
        end(real)
        ran = real.end()
    assert (ran.status, ran.json["failure"], lines_of("t.jsonl")[-1]) == (status, None, {"end": ran.json})


@pytest.mark.slow
def test_clicks_win_level_1_of_color_wars_lose_level_2_and_retry_it(window, desk):
    game = ColorWars(ColorWarsOptions())
    table = Table(game, seed=1)
    with window("color-wars", *RECORDED) as real, viewing(desk, game, real.size) as twin:

        def click(label):
            twin.draw(table.snapshot, 0, None)
            real.click(button(twin.controls, label))
            next(each for each in twin.controls.buttons if each.label == label).act()
            table.send(*twin.sent)
            twin.sent.clear()

        def race(number, wins):
            twin.draw(snapshot := table.snapshot, 0, None)
            prospects = survey(Layout(snapshot.rows, snapshot.start("blue"), snapshot.start("pink")))
            cell = next(each.cell for each in prospects if each.wins == wins)
            eventually(
                lambda: (
                    real.click(twin.scene.tiles.cell_rect(cell)) or len(events_in("t.jsonl", "planted")) == 3 * number
                )
            )
            table.send(Place(cell)).play_out()
            return real.shows("ended", number)["status"]

        real.shows("laid")
        click("Play")
        assert race(1, wins=True) == "won"
        click("Next level")
        assert real.shows("laid", 2)["level"] == 2
        assert race(2, wins=False) == "lost"
        click("Retry")
        assert real.shows("laid", 3) == real.shows("laid", 2)
        real.press("q", "y")
        summary = real.end().json
    assert (summary["level"], summary["status"]) == (2, "running")
    assert (saved()["best"], saved()["unlocked"]) == ({"color-wars": summary["score"]}, {"color-wars": 2})


@pytest.mark.slow
def test_clicks_buy_place_collect_and_cage_in_cats_vs_mice(window, desk):
    game = CatsVsMice(built_in(1))
    with window("cats-vs-mice", *RECORDED) as real, viewing(desk, game, real.size) as twin:
        twin.draw(Table(game.attended()).snapshot, 0, None)
        tile, control = twin.scene.kitchen.tiles.cell_rect, lambda label: button(twin.controls, label)
        real.shows("opened")
        real.click(control("Start"))
        real.shows("beat")
        twin.draw(Table(game).snapshot, 0, None)
        for rect in (control("Double speed"), control("Chef"), tile((0, 1))):
            real.click(rect)
        assert real.shows("placed") == {"event": "placed", "piece": "cat-1", "kind": "chef", "cell": [0, 1]}
        real.shows("cooked")
        for rect in (control("Cage"), tile((0, 1))):
            real.click(rect)
        assert real.shows("collected")["purse"] == 125
        assert events_in("t.jsonl", "left") == []  # one click does one thing
        real.click(tile((0, 1)))
        assert real.shows("left")["reason"] == "caged"
        real.press("q", "Return")
        assert real.end().json["cats"] == []


@pytest.mark.slow
def test_the_menu_switches_games_and_leaves_no_thread_behind(window):
    with window("menu") as real:
        eventually(lambda: real.title == "Frenzy Actors")
        at_the_menu = real.threads + 1  # SDL starts a timer thread of its own at the first key
        for key, title in (("1", "Frenzy Waves"), ("2", "Color Wars"), ("3", "Cats vs. Mice")):
            real.press(key)
            eventually(lambda: real.title == title and real.threads > at_the_menu)  # noqa: B023
            real.press("g", "y")
            eventually(lambda: real.title == "Frenzy Actors" and real.threads == at_the_menu)
        real.press("q")
        assert real.end().status == 0


@pytest.mark.slow
def test_the_stress_window_reports_its_frames(window):
    with window("stress", "--window", "--enemies", 50, "--seconds", 1.5, "--json") as real:
        figures = real.end().json
    assert figures["frame_ms"]["p50"] > 0
    assert figures["snapshot_age_ms"].keys() == {"p50", "p99", "max"}


@pytest.mark.slow
def test_the_replay_window_opens_and_quits(window, frenzy):
    frenzy("--virtual", "--bot", "--seconds", 20, "--trace", "old.jsonl")
    with window("trace", "replay", "old.jsonl", "--window") as real:
        assert real.title == "Frenzy replay"
        real.press("End", "Left", "space", "q")
        assert real.end().status == 0
