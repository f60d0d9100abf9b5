"""The games use the window, and nothing that the player needs is hidden, cut off or taken for something else."""

import pygame
import pytest
from msgspec.structs import replace

from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level_file import built_in
from frenzy_actors.games.cats_vs_mice.messages import Place
from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.messages import Prospect
from frenzy_actors.games.color_wars.rules import Options as ColorWarsOptions
from frenzy_actors.games.color_wars.rules import line_cells
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Meal
from frenzy_actors.games.frenzy.rules import STEPS, Options, Piece
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.frenzy.waves.messages import Pickup
from frenzy_actors.games.kit.records import Rating
from frenzy_actors.ui.kit import theme
from frenzy_actors.ui.scenes.frenzy.faces import face, label
from tests.driving import Table
from tests.ui.conftest import assert_tidy, press, viewing

LABELS = [chr(code) for code in range(33, 127)]


def picture(view, snapshot, now=9):
    view.draw(snapshot, now, None)
    return view._desk.window.surface.copy()


def changed(one, other):
    """A mask of the pixels that differ."""
    mask = pygame.mask.from_threshold(one, (0, 0, 0), (1, 1, 1, 255), other)
    mask.invert()
    return mask


def bounds(mask):
    first, *rest = mask.get_bounding_rects()
    return first.unionall(rest)


def eaten_at(snapshot, cell, mark="x"):
    meal = Meal(1, 0, cell, "enemy-1", mark, "player", "P", None)
    culprit = Piece("enemy-1", mark, cell, "stairs", "left", 0, "up")
    return replace(snapshot, pieces=(culprit,), death=meal, meals=(meal,), status="over")


@pytest.mark.parametrize(
    ("size", "least", "beside"),
    [
        ((1366, 768), 680, True),
        ((1920, 1080), 960, True),
        ((1280, 900), 800, True),
        ((700, 420), 360, True),
        ((800, 1000), 740, False),
    ],
)
def test_the_classic_board_fills_the_window_and_keeps_every_control_and_text(desk, texts, size, least, beside):
    with viewing(desk, game := Frenzy(Options(15)), size) as view:
        view.draw(replace(eaten_at(Table(game).snapshot, (0, 0)), death=None, status="running"), 9, None)
    board = view.scene.grid.rect
    buttons = {each.label: each.rect for each in view.controls.buttons}
    assert board.width >= least
    for name in ("Pause", "++", "--", "Restart", "Quit"):
        assert buttons[name].right < board.left if beside else buttons[name].bottom < board.top
    assert {"Consumption", "0", "Piece is P", "Game Running!", "x ate P", "Pace 800 ms", "Seed 1"} <= set(texts)
    assert_tidy(view.controls, desk.window.surface)


@pytest.mark.parametrize("size", [(1366, 768), (1280, 900), (800, 1000)])
def test_paging_down_shows_every_meal_under_the_latest(desk, texts, size):
    meals = tuple(Meal(number, 0, (0, 0), "a", "a", "b", "b", "stairs") for number in range(1, 31))
    with viewing(desk, game := Frenzy(Options(7)), size) as view:
        snapshot = replace(Table(game).snapshot, meals=meals)
        for _ in range(10):
            view.draw(snapshot, 9, None)
            press(view.controls, "page down")
    assert ({f"#{number}" for number in range(1, 31)} - set(texts), texts.count("#30")) == (set(), 10)


@pytest.mark.parametrize("side", [38, 52, 150])
def test_no_label_touches_the_eyes(desk, side):
    for mood in ("calm", "fierce", "afraid", "pleased", "asleep", "eaten"):
        eyes = pygame.mask.from_surface(face(mood, "down", side))
        assert [
            mark for mark in LABELS if eyes.overlap(pygame.mask.from_surface(label(mark, side, "tag")), (0, 0))
        ] == []


def test_labels_are_large_and_all_differ_on_the_largest_board(desk):
    pieces = [Piece(mark, mark, (n % 30, n // 30), "stairs", None, 0, None) for n, mark in enumerate(LABELS)]
    with viewing(desk, game := Frenzy(Options(30)), (1366, 768)) as view:
        drawn = picture(view, replace(Table(game).snapshot, pieces=tuple(pieces)))
    middles = {mark: drawn.subsurface(spot.inflate(-6, -6)) for mark, spot in view.scene.spots.items()}
    inks = {mark: bounds(pygame.mask.from_threshold(each, theme.INK, (60,) * 3)) for mark, each in middles.items()}
    assert len({pygame.image.tobytes(each, "RGB") for each in middles.values()}) == len(LABELS)
    assert min(inks[mark].height for mark in "AHX8") >= 11
    assert (inks["'"].top < inks[","].top, inks["-"].top < inks["_"].top, inks["x"].height < inks["X"].height) == (
        True,
    ) * 3


@pytest.mark.parametrize("kind", [Frenzy, Waves])
@pytest.mark.parametrize("step", STEPS)
def test_an_enemy_that_will_wrap_has_a_whole_arrow_at_both_edges(desk, kind, step):
    across, down = STEPS[step]
    with viewing(desk, game := kind(Options(7)), (1366, 768)) as view:
        empty = Table(game).snapshot

        def arrows(cell):
            enemy = Piece("enemy-1", "x", cell, "stairs", None, 0, step)
            drawn = picture(
                view, replace(empty, pieces=(enemy,), wave=0) if kind is Waves else replace(empty, pieces=(enemy,))
            )
            return pygame.mask.from_threshold(drawn, "#f2fff8", (1, 1, 1, 255)).count()

        assert arrows((3 + 3 * across, 3 + 3 * down)) == pytest.approx(2 * arrows((3, 3)), rel=0.05)
        assert arrows((3, 3)) > 100


@pytest.mark.parametrize("board", [7, 30])
def test_the_ring_of_a_pickup_is_whole_in_every_corner(desk, board):
    with viewing(desk, game := Waves(Options(board)), (1366, 768)) as view:
        bare = replace(Table(game).snapshot, pieces=(), clock=9.9, at=9)
        sizes = {
            bounds(changed(picture(view, bare), picture(view, replace(bare, pickup=Pickup("blast", cell, 12))))).size
            for cell in ((3, 3), (0, 0), (board - 1, board - 1))
        }
    assert (len(sizes), min(sizes)[0] > 1.3 * view.scene.grid.side) == (1, True)


@pytest.mark.parametrize("size", [(1280, 900), (1366, 768), (700, 420), (800, 1000)])
@pytest.mark.parametrize("board", [7, 8, 15])
def test_the_game_over_card_never_covers_the_culprit(desk, size, board):
    with viewing(desk, game := Frenzy(Options(board)), size) as view:
        snapshot = Table(game).snapshot
        for row in (0, board // 2 - 1, board // 2, board - 1):
            drawn = picture(view, eaten_at(snapshot, cell := (board // 2, row)))
            around = drawn.subsurface(view.scene.grid.cell_rect(cell).scale_by(1.3))
            assert pygame.mask.from_threshold(around, theme.PANEL, (1, 1, 1, 255)).connected_component().count() < 9
            assert "enemy-1" in view.scene.spots
            assert_tidy(view.controls, drawn)


@pytest.mark.parametrize("cell", [(0, 0), (7, 7)])
def test_the_summary_of_waves_shows_the_culprit_undimmed(desk, cell):
    with viewing(desk, game := Waves(Options(15)), (1280, 900)) as view:
        drawn = picture(view, eaten_at(Table(game).snapshot, cell))
    assert "Play again" in [each.label for each in view.controls.buttons]
    assert pygame.mask.from_threshold(drawn, "#64dd98", (50, 24, 36, 255)).connected_component().count() > 400


@pytest.mark.parametrize("calm", [False, True])
def test_waves_builds_with_the_wave_and_the_combo_and_moves_only_if_it_may(desk, calm):
    desk.saves.set(reduced_motion=calm)
    with viewing(desk, game := Waves(Options(7))) as view:
        base = replace(Table(game).snapshot, clock=9, at=9, wave_began=0, combo_ends=11)

        def board(now=9, **changes):
            return pygame.image.tobytes(
                picture(view, replace(base, **changes), now).subsurface(view.scene.grid.rect.inflate(20, 20)), "RGB"
            )

        assert len({board(wave=wave) for wave in range(1, 13)}) == 12
        assert len({board(wave=1, combo=combo) for combo in range(1, 10)}) == 9
        assert board(wave=1, combo=9, combo_ends=9) == board(wave=1, combo=0)
        assert len({board(now, wave=9, combo=9, wave_began=9) for now in (9.1, 9.3, 9.5)}) == (1 if calm else 3)


def test_the_map_of_color_wars_tells_one_star_from_two_and_three(desk):
    desk.saves.rate("color-wars", 1, Rating(1))  # or a newcomer's card would cover it
    with viewing(desk, game := ColorWars(ColorWarsOptions(2))) as view:
        snapshot = Table(game).wait(1).snapshot
        free = [
            cell for cell in line_cells(snapshot.rows) if cell not in (snapshot.start("blue"), snapshot.start("pink"))
        ]
        wins = [Prospect(cell, cells, True) for cell, cells in zip(free, (100, 95, 94, 80, 79), strict=False)]
        drawn = picture(view, replace(snapshot, prospects=(*wins, Prospect(free[9], 120, False))))
    insides = (drawn.subsurface(view.scene.tiles.cell_rect(each.cell).scale_by(0.8)) for each in wins)
    marks = [pygame.mask.from_threshold(each, "#12331f", (9, 9, 9, 255)).connected_components(9) for each in insides]
    assert list(map(len, marks)) == [3, 3, 2, 2, 1]


def test_pointing_at_a_cat_leaves_it_as_it_is_and_a_held_cat_is_solid(desk):
    with viewing(desk, game := CatsVsMice(built_in(1)), (1366, 768)) as view:
        snapshot = Table(game).send(Place("chef", (2, 2))).wait(1).snapshot

        def pointing_at(cell):
            tile = view.scene.kitchen.tiles.cell_rect(cell)
            view.controls.pointer = tile.center
            return picture(view, snapshot).subsurface(tile)

        plain = picture(view, snapshot).subsurface(view.scene.kitchen.tiles.cell_rect((2, 2)))
        marked = changed(plain, pointing_at((2, 2)))
        assert (len(snapshot.cats), marked.count() > 100) == (1, True)
        assert plain.get_rect().scale_by(0.3, 1).collidelist(marked.get_bounding_rects()) == -1
        press(view.controls, "1")
        light, dark = (each.subsurface(each.get_rect().scale_by(0.5)) for each in map(pointing_at, [(4, 2), (5, 2)]))
        assert changed(light, dark).count() == 0  # the floor does not show through
