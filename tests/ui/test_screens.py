"""Every screen, drawn in this process with no display."""

import math
from itertools import combinations
from pathlib import Path

import pygame
import pytest

from frenzy_actors.debugger.timeline import Timeline
from frenzy_actors.games.catalogue import recorded_game
from frenzy_actors.games.cats_vs_mice import rules as cats_rules
from frenzy_actors.games.cats_vs_mice.endless import ENDLESS, Endless
from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level_file import built_in
from frenzy_actors.games.color_wars.cuts.game import Cuts
from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.rules import Options as ColorWarsOptions
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Faster, Move, Spawn
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.stress import Swarm
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.board import Pause, Resume, TogglePause
from frenzy_actors.trace.reader import Trace
from frenzy_actors.ui.audio import sounds
from frenzy_actors.ui.kit.canvas import Canvas, art
from frenzy_actors.ui.menu.menu import CARDS, Menu
from frenzy_actors.ui.replay.replay_window import ReplayWindow
from frenzy_actors.ui.scenes.catalogue import SCENES
from tests.driving import Table

from .conftest import button, click, press, viewing

GAMES = {
    "frenzy 7": (Frenzy(Options(7, rush=True, motion="mixed")), 30),
    "frenzy 30": (Frenzy(Options(30, motion="mixed")), 30),
    "color-wars": (ColorWars(ColorWarsOptions(10)), 8),
    "cats-vs-mice": (CatsVsMice(built_in(1)), 130),
    "waves": (Waves(Options(9, interval_ms=200)), 24),
    "cuts": (Cuts(ColorWarsOptions(1)), 6),
    "endless": (Endless(ENDLESS), 60),
}


def assert_tidy(controls, surface):
    rects = [each.rect for each in controls.buttons]
    assert all(surface.get_rect().contains(rect) for rect in rects)
    assert not any(one.colliderect(other) for one, other in combinations(rects, 2))


def pixels(desk):
    return pygame.image.tobytes(desk.window.surface, "RGB")


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_a_whole_game_draws_at_any_size_with_no_control_clipped_or_overlapping(desk, name):
    game, seconds = GAMES[name]
    table = Table(game)
    table.scheduler.add("bot", game.bot())
    with viewing(desk, game) as view:
        snapshots = [table.snapshot, *(table.wait(seconds / 12).snapshot for _ in range(12))]
        for size in (desk.window._window.minimum_size, (800, 480), (2200, 1200), (900, 1300)):
            desk.window._window.size = size
            for snapshot in snapshots[:: 2 if size == (800, 480) else 6]:
                view.draw(snapshot, snapshot.at + 0.03, "A notice")
                assert_tidy(view.controls, desk.window.surface)
            press(view.controls, "i", "h")
            view.draw(snapshot, snapshot.at, None)
            assert_tidy(view.controls, desk.window.surface)
            press(view.controls, "escape")
        heard = {sound for pair in zip(snapshots, snapshots[1:], strict=False) for sound in view.scene.sounds(*pair)}  # noqa: RUF007
    assert heard & {"meal", "combo", "win"}


def test_a_piece_glides_unless_motion_is_reduced(desk):
    table = Table(game := Frenzy(Options(7))).wait(1).send(Move("left"))
    with viewing(desk, game) as view:

        def pictures():
            return len({view.draw(table.snapshot, now, None) or pixels(desk) for now in (1.01, 1.04, 1.2, 1.5)})

        assert pictures() == 3
        press(view.controls, "v")
        assert pictures() == 1


def test_a_still_game_is_not_redrawn(desk, monkeypatch):
    flips, now = [], [0.0]
    monkeypatch.setattr(desk.window, "flip", lambda: flips.append(now[0]))
    with viewing(desk, game := Frenzy(Options(7))) as view:
        monkeypatch.setattr(view._scheduler, "now", lambda: now[0])
        view.receive(Table(game).send(Pause()).snapshot)
        for now[0] in range(10):
            view.present()
    assert 0 < len(flips) <= 2


def test_a_disabled_button_says_why_and_tab_and_enter_press_the_others(desk):
    table = Table(game := Frenzy(Options(7))).send(*[Faster()] * 7)
    with viewing(desk, game) as view:
        view.draw(table.snapshot, 0, None)
        for label, reason in (("++", "stops at 100 ms"), ("Restart", "game is over")):
            click(view.controls, button(view.controls, label).center)
            assert reason in view.controls.refusal
        press(view.controls, "tab", "return")
        assert view.sent == [TogglePause()]


def test_help_pauses_the_game_for_as_long_as_it_shows(desk):
    with viewing(desk, game := Frenzy(Options(7))) as view:
        view.receive(Table(game).snapshot)
        for key in ("h", "left", "escape"):
            view.draw(view.snapshot, 0, None)
            press(view.controls, key)
    assert view.sent == [Pause(), Resume()]


def test_the_meals_scroll_and_a_piece_shows_its_actors_name(desk):
    table = Table(game := Frenzy(Options(7)))
    cell = ((table.snapshot.pieces[0].cell[0] + 3) % 7, 0)
    table.send(*[Spawn(cell)] * 12)
    with viewing(desk, game) as view:
        view.draw(table.snapshot, 9, None)
        before = pixels(desk)
        press(view.controls, "page down")
        view.draw(table.snapshot, 9, None)
        assert pixels(desk) != before
        assert view.scene.piece_at(view.scene.grid.cell_rect(cell).center) == "enemy-12"


def test_the_swarm_redrawn_by_changes_is_the_swarm_drawn_afresh(desk):
    table = Table(game := Swarm(Options(20, interval_ms=50, swarm=60), crash_rate=0.002))
    with viewing(desk, game) as view:
        for _ in range(30):
            view.draw(table.wait(0.02).snapshot, 99, None)
        by_changes = pixels(desk)
        view.scene._dots = None
        view.draw(table.snapshot, 99, None)
    assert pixels(desk) == by_changes


def test_every_cat_and_mouse_in_the_rules_has_its_drawings(desk):
    desk.show("art")
    names = [kind + pose for kind in cats_rules.CATS for pose in ("", "-act")]
    names += [f"{kind}-{pose}" for kind in cats_rules.MICE for pose in (1, 2, "bite")]
    assert len({pygame.image.tobytes(art(name, (40, 40)), "RGBA") for name in [*names, *cats_rules.SHOTS]}) == 24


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


def test_the_replay_window_steps_jumps_drags_plays_and_follows_a_piece(desk, frenzy):
    frenzy("--virtual", "--bot", "--seed", 1, "--seconds", 30, "--trace", "t.jsonl")
    game = recorded_game(trace := Trace(Path("t.jsonl")), None)
    timeline, scene = Timeline(game, trace), SCENES[game.name, game.mode](game)
    timeline.load(math.inf)
    replay = ReplayWindow(timeline, scene, desk.window)

    def after(*keys):
        replay.draw()
        press(replay.controls, *keys)
        replay.draw()
        return timeline.lines[replay.number - 1]

    assert [after(*keys).n for keys in (["right"] * 3, ["left"], ["end"], ["home"])] == [4, 3, len(timeline.lines), 1]
    assert_tidy(replay.controls, desk.window.surface)
    assert [after(key).events[0]["event"] for key in "nnb"] == ["spawned", "ate", "spawned"]
    click(replay.controls, replay.view.spots["enemy-1"].center)
    line = after("right")
    assert (replay.followed, line.events[0]["victim"]) == ("enemy-1", "enemy-1")
    track = button(replay.controls, "Play").move(0, -button(replay.controls, "Play").height)
    click(replay.controls, (desk.window.surface.width // 2, track.centery))
    assert 12 <= after("escape").t <= 15
    after("home", "+", "space")
    replay.frame(3.01)
    assert (replay.playing, after().t) == (True, 6)


@pytest.mark.parametrize("sound", sounds.TUNES)
def test_each_sound_is_short_audible_and_free_of_clicks(sound):
    samples = sounds.synthesise(sound)
    assert (len(samples) < sounds.RATE, max(samples) > 2000) == (True, True)
    assert max(abs(samples[0]), abs(samples[-1])) < 50


def test_no_sound_device_means_silence_and_no_error_text(monkeypatch, capfd):
    monkeypatch.setenv("SDL_AUDIODRIVER", "no-such-driver")
    sounds.Speaker().play("meal")
    assert (pygame.mixer.get_init(), *capfd.readouterr()) == (None, "", "")


def test_mute_is_remembered_and_silences_the_game(desk, monkeypatch):
    played = []
    monkeypatch.setattr(desk.speaker, "play", lambda sound, volume: played.append(sound))
    table = Table(game := Frenzy(Options(7)))
    with viewing(desk, game) as view:
        for key in ("x", "m", "x"):
            view.receive(table.wait(0.1).send(Faster(), *[Faster()] * 8).snapshot)
            view.present()
            press(view.controls, key)
    assert (played, '"muted": true' in Path("home/saves.json").read_text()) == (["refusal"], True)


def test_the_menu_opens_on_the_frenzy_just_played_and_counts_every_quick_key(desk):
    menu = Menu(desk, Frenzy(Options(9, rush=True)))
    desk.show("menu")
    for key in "+++1":
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=ord(key), mod=0, unicode=key))
        pygame.event.post(pygame.Event(pygame.KEYUP, key=ord(key)))
    assert menu.choose().options == Options(12, rush=True)


def test_winning_a_level_of_cats_vs_mice_opens_the_next(desk):
    table = Table(game := CatsVsMice(built_in(1)))
    table.scheduler.add("bot", game.bot())
    with viewing(desk, game) as view:
        view.receive(table.play_out().snapshot)
        view._keep_records(leaving=False)
        view.draw(view.snapshot, 999, None)
        press(view.controls, "return")
    assert (desk.saves.unlocked(game.name), view.next_game.options.number) == (2, 2)


@pytest.mark.slow
def test_the_blurbs_of_the_menu_and_the_cats_keep_to_their_room_at_any_size(desk, monkeypatch):
    paragraph, spills = Canvas.paragraph, []

    def measured(canvas, text, within, *rest, **named):
        if paragraph(canvas, text, within, *rest, **named).bottom > within.bottom + canvas.px(8):
            spills.append((canvas.surface.size, text))

    monkeypatch.setattr(Canvas, "paragraph", measured)
    snapshot = Table(game := Endless(ENDLESS)).snapshot
    with viewing(desk, game) as view:
        for width in range(800, 1000, 25):
            desk.window._window.size = (width, 700)
            Menu(desk).draw()
            view.draw(snapshot, 0, None)
    assert spills == []
