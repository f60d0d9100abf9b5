import pytest

from frenzy_actors.games.color_wars.cuts.game import Cuts
from frenzy_actors.games.color_wars.cuts.plans import best_plan, make_level
from frenzy_actors.games.color_wars.events import CellCut, Filled, Laid, Planted
from frenzy_actors.games.color_wars.laws import ColorWarsLaws
from frenzy_actors.games.color_wars.messages import Cut, Place, Reveal
from frenzy_actors.games.color_wars.rules import Layout, Options, without
from frenzy_actors.games.color_wars.survey import survey
from frenzy_actors.games.kit.board import Restart
from tests.commands import written
from tests.driving import Table, judge

#: Each rival has four cells on its far side, and there are five between them.
LINE = Layout(("#" * 15,), (4, 0), (10, 0))


def line():
    return Table(Cuts(Options(board=LINE)))


def test_no_colour_crosses_a_cut_and_orange_alone_takes_what_lies_beyond():
    summary = line().send(Cut((3, 0)), Place((0, 0))).play_out().finish()
    assert (summary["rows"], summary["cut"], summary["status"]) == (["OOO.BBBPPPPPPPP"], [3, 0], "lost")


@pytest.mark.parametrize(
    ("before", "cell", "reason"),
    [
        ([Cut((1, 0))], (7, 0), "only one cut"),
        ([], (4, 0), "Blue starts there"),
        ([Place((0, 0))], (7, 0), "before the race"),
    ],
)
def test_a_cut_is_refused_with_a_reason(before, cell, reason):
    table = line().send(*before, Cut(cell))
    assert (reason in table.snapshot.notice.text, table.events(CellCut, cell=cell)) == (True, [])


def test_the_last_grey_cell_cannot_be_cut():
    table = Table(Cuts(Options(board=Layout(("###",), (0, 0), (1, 0))))).send(Cut((2, 0)))
    assert (table.snapshot.cut, table.snapshot.notice.text) == (None, "Orange needs that cell")


def test_a_retry_takes_the_cut_back():
    table = line().send(Cut((3, 0)), Restart(), Place((0, 0))).play_out()
    assert table.finish()["rows"] == ["OOOBBBBPPPPPPPP"]


@pytest.mark.slow
@pytest.mark.parametrize("level", [1, 2, 3, 4, 5, 10])
def test_a_level_is_won_with_the_right_cut_and_never_without(level):
    layout = make_level(7, level)
    assert not any(each.wins for each in survey(layout))
    assert any(each.wins for each in survey(without(layout, best_plan(layout).cut)))


def test_the_map_shows_a_cut_after_which_its_stars_win_and_that_win_is_unranked():
    table = Table(Cuts(Options(2)))
    grey = survey(Layout(table.snapshot.rows, table.snapshot.start("blue"), table.snapshot.start("pink")))
    mapped = table.send(Place(grey[0].cell)).play_out().send(Reveal()).snapshot
    start = next(each.cell for each in mapped.prospects if each.wins)
    won = table.send(Restart(), Cut(mapped.best_cut), Place(start)).play_out().snapshot
    assert (won.status, won.unranked, won.score) == ("won", True, 0)


def test_the_bot_wins_with_three_stars_and_a_script_can_do_the_same(frenzy):
    words = ("color-wars", "--cuts", "--level", 3, "--virtual", "--seed", 1, "--json")
    by_bot = frenzy(*words, "--bot", "--trace", "t.jsonl").json
    plan = best_plan(Layout((s := Table(Cuts(Options(3))).snapshot).rows, s.start("blue"), s.start("pink")))
    script = written("s.txt", "1 cut {} {}\n2 place {} {}\n".format(*plan.cut, *plan.start))
    assert (by_bot["status"], by_bot["stars"]) == ("won", 3)
    assert frenzy(*words, "--script", script).json["cells"] == by_bot["cells"]
    assert "unknown action" in frenzy("color-wars", "--virtual", "--script", script).err


def test_on_a_large_board_the_cuts_beside_the_rivals_are_tried():
    plan = best_plan(Layout(("#" * 100, *["#" + "." * 99] * 99, "#" * 100), (0, 50), (0, 51)))
    assert (plan.wins, plan.cells) == (True, 149)


@pytest.mark.parametrize(
    "events",
    [
        [CellCut((1, 0)), CellCut((2, 0))],
        [Planted("orange", (3, 0)), CellCut((1, 0))],
        [CellCut((0, 0))],
        [CellCut((1, 0)), Filled("blue", 1, ((1, 0),))],
    ],
)
def test_the_law_of_one_cut_catches_what_it_forbids(events):
    assert judge(ColorWarsLaws(), [Laid(None, ("####",)), Planted("blue", (0, 0)), *events]) == {5}
