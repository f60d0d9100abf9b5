"""A game's window, drawn in this process with no display."""

import pygame
import pytest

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
from frenzy_actors.games.frenzy.stress import StressGame
from frenzy_actors.games.frenzy.swarm.game import Swarm
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.board import Pause, Resume, TogglePause
from frenzy_actors.ui.kit import theme
from frenzy_actors.ui.kit.canvas import Canvas, art
from frenzy_actors.ui.menu.menu import Menu
from frenzy_actors.ui.scenes.frenzy.dots import Dots
from frenzy_actors.ui.scenes.frenzy.stress import WHOLE
from tests.driving import Table
from tests.ui.conftest import assert_tidy, button, click, pixels, press, viewing

GAMES = {
    "frenzy 7": (Frenzy(Options(7, rush=True, motion="mixed")), 30),
    "frenzy 30": (Frenzy(Options(30, motion="mixed")), 30),
    "color-wars": (ColorWars(ColorWarsOptions(10)), 8),
    "cats-vs-mice": (CatsVsMice(built_in(1)), 130),
    "waves": (Waves(Options(9, interval_ms=200)), 24),
    "swarm": (Swarm(Options(30, interval_ms=100, swarm=60)), 18),
    "cuts": (Cuts(ColorWarsOptions(1)), 6),
    "endless": (Endless(ENDLESS), 60),
}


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
    table = Table(game := StressGame(Options(20, interval_ms=50, swarm=60), crash_rate=0.002))
    with viewing(desk, game) as view:
        view.scene.grid.zoom = WHOLE
        for _ in range(30):
            view.draw(table.wait(0.02).snapshot, 99, None)
        by_changes = pixels(desk)
        view.scene._dots = Dots(20, theme.GREEN)
        view.draw(table.snapshot, 99, None)
    assert pixels(desk) == by_changes


def test_every_cat_and_mouse_in_the_rules_has_its_drawings(desk):
    desk.show("art")
    names = [kind + pose for kind in cats_rules.CATS for pose in ("", "-act")]
    names += [f"{kind}-{pose}" for kind in cats_rules.MICE for pose in (1, 2, "bite")]
    assert len({pygame.image.tobytes(art(name, (40, 40)), "RGBA") for name in [*names, *cats_rules.SHOTS]}) == 24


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
