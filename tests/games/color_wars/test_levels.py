from statistics import mean

import pytest

from frenzy_actors.games.color_wars.levels import make_level
from frenzy_actors.games.color_wars.rules import line_cells, neighbours
from frenzy_actors.games.color_wars.spawner import survey
from tests.commands import SAMPLES, SAVED_AS, written

CROSS = (SAMPLES / "cross.txt").read_text()


@pytest.mark.slow
def test_every_level_is_connected_and_winnable_and_the_difficulty_follows_the_curve():
    sizes, shares = {}, {}
    for level in (*range(1, 11), 25):
        layouts = [make_level(campaign, level) for campaign in range(10)]
        assert len({layout.rows for layout in layouts}) >= 8
        for layout in layouts:
            cells, reached = set(line_cells(layout.rows)), [layout.blue]
            cells.remove(layout.blue)
            for cell in reached:
                reached += (beyond := cells.intersection(neighbours(cell)))
                cells -= beyond
            assert cells == set()
            assert layout.blue != layout.pink
            assert max(len(layout.rows), len(layout.rows[0])) <= 50
            sizes.setdefault(level, []).append(len(reached))
            shares.setdefault(level, []).append(mean(each.wins for each in survey(layout)))
        assert min(shares[level]) > 0
    assert 60 <= min(sizes[1]) <= max(sizes[1]) <= 80
    assert min(sizes[10]) >= 400
    assert min(shares[1]) >= 0.3
    assert max(shares[10] + shares[25]) <= 0.05
    curve = [mean(shares[level]) for level in range(1, 11)]
    assert curve == sorted(curve, reverse=True)


def played(frenzy, drawing):
    script = written("s.txt", "0 place 2 2")
    return frenzy("color-wars", "--board", written("b.txt", drawing), "--script", script, "--virtual", "--json")


@pytest.mark.parametrize("way", [*SAVED_AS, "spaces and short rows"])
def test_a_board_reads_the_same_however_it_was_saved(frenzy, way):
    saved = SAVED_AS[way](CROSS) if way in SAVED_AS else CROSS.replace(".", " ")
    assert played(frenzy, saved).json["rows"] == ["..B..", "..O..", "POOOO", "..O.."]


def test_parts_that_no_colour_reaches_stay_grey(frenzy):
    assert played(frenzy, CROSS + "\n; an island\n##\n").json["rows"][-2:] == [".....", "##..."]


@pytest.mark.parametrize(
    ("drawing", "words"),
    [
        ("; c\n###\n#x#", ("line 3, column 2", "unknown character 'x'")),
        ("B##\n#b#", ("line 2, column 2", "a second B", "line 1, column 1")),
        ("BP", ("line 1, column 2", "too few")),
        ("", ("too few",)),
        ("#" * 101, ("line 1, column 101", "100 by 100")),
        ("#\n" * 101, ("line 101, column 1", "100 by 100")),
        (("#" * 100 + "\n") * 26, ("line 26, column 1", "2,500")),
    ],
)
def test_a_bad_board_is_refused_with_its_place_and_cause(frenzy, drawing, words):
    played(frenzy, drawing).refused("b.txt", *words)
