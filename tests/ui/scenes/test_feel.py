"""Faces, scenery, and what the screens say about the run."""

from types import SimpleNamespace

import pygame
import pytest

from frenzy_actors.actors.messages import Delivery
from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level import Entry, Level
from frenzy_actors.games.cats_vs_mice.level import Options as CatsOptions
from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.rules import Options as ColorWarsOptions
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Move, Spawn
from frenzy_actors.games.frenzy.rules import Options, Piece
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.board import Pause, Restart
from frenzy_actors.games.kit.records import Rating
from frenzy_actors.ui.kit.canvas import text_width
from frenzy_actors.ui.play.pace import PaceWatch
from frenzy_actors.ui.scenes.cats_vs_mice.kitchen import packs
from frenzy_actors.ui.scenes.frenzy import pieces
from frenzy_actors.ui.scenes.frenzy.faces import face, moods
from tests.driving import Table
from tests.ui.conftest import pixels, press, viewing


def test_a_piece_is_fierce_before_a_meal_and_afraid_of_being_one():
    def piece(name, cell, step=None, motion="stairs"):
        return Piece(name, "x", cell, motion, None, 0, step)

    pieces = [piece("player", (0, 0), motion=None), piece("a", (8, 0), "right"), piece("b", (0, 1), "down")]
    assert moods([*pieces, piece("c", (4, 4), "up")], 9) == {"player": "afraid", "a": "fierce", "b": "afraid"}


@pytest.mark.parametrize("calm", [False, True])
def test_a_meal_moves_the_picture_unless_motion_is_reduced(desk, calm):
    desk.saves.set(reduced_motion=calm)
    table = Table(game := Frenzy(Options(7)))
    x, y = table.snapshot.pieces[0].cell
    eaten = table.send(Spawn(((x + 1) % 7, y)), Move("right")).snapshot
    with viewing(desk, game) as view:
        assert len({view.draw(eaten, now, None) or pixels(desk) for now in (0.02, 0.1, 0.2, 9)}) == (1 if calm else 4)


def test_text_grows_evenly_with_its_size(desk):
    assert [text_width("Frenzy its 7,220", size) / size for size in range(9, 60)] == pytest.approx([7.6] * 51, rel=0.05)


def test_each_of_the_ten_levels_of_color_wars_has_its_own_ground(desk):
    grounds = set()
    for level in range(1, 11):
        desk.saves.rate("color-wars", 1, Rating(1))  # or a newcomer's card would cover it
        with viewing(desk, game := ColorWars(ColorWarsOptions(level))) as view:
            view.draw(Table(game).snapshot, 0, None)
            ground = view.scene._ground
            grounds.add(tuple(desk.window.surface.get_at((ground.centerx, ground.top))))
    assert len(grounds) == 10


def test_a_pack_is_the_mice_of_one_row_that_hide_each_other():
    mice = (*[Entry(0, "basic", 1)] * 3, Entry(0, "basic", 2), Entry(0, "boss", 1), *[Entry(9, "helmet", 1)] * 2)
    snapshot = Table(CatsVsMice(CatsOptions(Level("a", 0, mice)))).wait(10).snapshot
    assert [[mouse.kind for mouse in pack] for pack in packs(snapshot.mice)] == [["basic"] * 3, ["helmet"] * 2]


@pytest.mark.parametrize(("won", "heading"), [(range(1, 9), True), ((1, 2, 3, 5, 6, 7, 8), False)])
def test_every_level_is_won_only_when_it_is(desk, texts, won, heading):
    for level in won:
        desk.saves.rate("cats-vs-mice", level, Rating(1))
    game = CatsVsMice(CatsOptions(Level("a", 0, (Entry(0, "sporty", 0),)), number=9))
    with viewing(desk, game) as view:
        view.ledger.note(snapshot := Table(game).play_out().snapshot)
        view.draw(snapshot, 99, None)
    assert (snapshot.status, "Every level is won!" in texts) == ("won", heading)


def test_a_name_shows_only_while_paused_or_inspecting(desk, texts):
    table = Table(game := Frenzy(Options(7)))
    with viewing(desk, game) as view:

        def named(snapshot):
            view.draw(snapshot, 9, None)
            view.controls.pointer = view.scene.spots["player"].center
            texts.clear()
            view.draw(snapshot, 9, None)
            return "player" in texts

        running = table.snapshot
        assert (named(running), named(table.send(Pause()).snapshot)) == (False, True)
        view.inspector = SimpleNamespace(draw=lambda *anything: None)  # its own list has the name too
        assert named(running)


def test_play_again_in_waves_is_a_new_run_with_a_seed_of_its_own_or_says_which_game_it_is(desk, texts):
    table = Table(game := Waves(Options(7, interval_ms=200))).play_out()
    with viewing(desk, game) as view:
        view.stays = False
        view.draw(table.snapshot, 999, None)
        press(view.controls, "return")
        assert (view.sent, view.left, view.again[0], view.again[1] != 1) == ([], True, game, True)
        view.draw(table.send(Restart()).snapshot, 999, None)
    assert "Seed 1, game 2" in texts


@pytest.mark.parametrize("size", [(700, 420), (1920, 1080)])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_notice_covers_nothing_of_the_game(desk, size, seed):
    table = Table(game := Frenzy(Options(7)), seed)
    over = table.send(Spawn(table.snapshot.pieces[0].cell)).snapshot
    with viewing(desk, game, size) as view:

        def drawn(notice):
            view.draw(over, 9, notice)
            above = view._frame(over, 9).canvas.area
            return pygame.image.tobytes(desk.window.surface.subsurface(above), "RGB"), pixels(desk)

        (game_before, all_before), (game_after, all_after) = drawn(None), drawn("The game is over: restart")
    assert (game_before == game_after, all_before == all_after) == (True, False)


def test_a_restart_takes_back_the_notice_that_the_game_is_over():
    table = Table(Frenzy(Options(7)))
    assert "over" in table.send(Spawn(table.snapshot.pieces[0].cell), Spawn((0, 0))).snapshot.notice.text
    assert table.send(Restart()).snapshot.notice is None


def test_the_window_says_when_it_stays_behind_the_pace_and_not_for_one_hiccup():
    recent = []
    watch = PaceWatch(SimpleNamespace(inspect=lambda most: ([], recent)))

    def warning(now, late=0.0, lost=0.0):
        recent[:] = [Delivery("board", "enemy-1", None, due=now - late, t=now)]
        watch.lose(lost)
        watch.sample(now)
        return watch.warning

    assert [warning(1, 0.01), warning(2, 1.3), warning(3, 0.01), warning(4, 1.3)] == [None] * 4
    assert "1.3 s late" in warning(5, 1.3)
    assert "60% of full speed" in warning(6, lost=0.4)
    assert warning(7) is None


@pytest.mark.parametrize(("board", "size", "faces"), [(30, (1366, 768), 0), (15, (1280, 660), 1)])
def test_a_cell_that_is_too_small_for_both_shows_the_label_and_no_face(desk, monkeypatch, board, size, faces):
    drawn = []
    monkeypatch.setattr(pieces, "face", lambda *look: drawn.append(look) or face(*look))
    with viewing(desk, game := Frenzy(Options(board)), size) as view:
        view.draw(Table(game).snapshot, 1, None)
    assert len(drawn) == faces
