from itertools import product
from random import Random

import pytest

from frenzy_actors.actors.program import Cue
from frenzy_actors.games.color_wars import rules
from frenzy_actors.games.color_wars.events import Ended, Filled, Laid, Planted
from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.laws import ColorWarsLaws
from frenzy_actors.games.color_wars.messages import NewRivals, NextLevel, Place, Reveal
from frenzy_actors.games.color_wars.prospects import Prospects
from frenzy_actors.games.color_wars.rules import Layout, Options
from frenzy_actors.games.color_wars.spawner import survey
from frenzy_actors.games.kit.board import Pause, Restart, Resume
from tests.commands import eventually
from tests.driving import Table, judge, on_threads, shuffled

CROSS = Layout(("..#..", "..#..", "#####", "..#.."), blue=(2, 0), pink=(0, 2))


def on(layout, **more):
    return Table(ColorWars(Options(board=layout)), **more)


def nearest_start(rows, starts):
    """The rule as the page states it, by relaxing distances until none changes."""
    cells = [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"]
    best = {cell: (0, "OPB".index(mark)) for mark, cell in starts.items()}
    before, ties = None, []
    while best != before:
        before, ties = dict(best), []
        for x, y in set(cells) - set(starts.values()):
            offers = {
                (d + 1, rank)
                for d, rank in filter(None, map(before.get, [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]))
            }
            if offers:
                best[x, y] = min(offers)
                ties.append(sum(d == min(offers)[0] for d, _ in offers))
    marks = {cell: "OPB"[rank] for cell, (_, rank) in best.items()}
    return ["".join(marks.get((x, y), mark) for x, mark in enumerate(row)) for y, row in enumerate(rows)], ties


def random_board(seed):
    random = Random(seed)
    side = random.randint(3, 7)
    cells = [cell for cell in product(range(side), repeat=2) if cell[1] == 0 or random.random() < 0.8]
    orange, blue, pink = random.sample(cells, 3)
    layout = Layout(rules.as_rows(cells, side, side), blue, pink)
    return layout, orange, *nearest_start(layout.rows, {"O": orange, "B": blue, "P": pink})


def test_the_cross_from_the_rules():
    table = on(CROSS).send(Place((2, 2))).play_out()
    summary = table.finish()
    assert (summary["cells"], summary["status"], summary["score"]) == ({"orange": 6, "blue": 1, "pink": 1}, "won", 75)
    assert summary["rows"] == ["..B..", "..O..", "POOOO", "..O.."]
    assert table.times(Filled) == [0.07, 0.14]


@pytest.mark.slow
def test_random_boards_follow_the_nearest_start_on_every_schedule():
    meetings = []
    for seed in range(300):
        layout, orange, expected, ties = random_board(seed)
        meetings += ties
        assert on(layout).send(Place(orange)).play_out().finish()["rows"] == expected
        for order in (seed, seed + 1000):
            game = ColorWars(Options(board=layout))
            assert shuffled(game, order, 600, [Cue(0, "player", Place(orange))])["rows"] == expected
        prospects = Prospects(layout.rows)
        prospects.face(layout.blue, layout.pink)
        o, b, p = ("".join(expected).count(mark) for mark in "OBP")
        assert prospects.result(orange) == (o, o > max(b, p))
    assert meetings.count(2) > 300
    assert meetings.count(3) > 10


@pytest.mark.slow
def test_random_boards_follow_the_nearest_start_on_threads(monkeypatch):
    monkeypatch.setattr(rules, "ROUND_SECONDS", 0)
    for seed in range(200):
        layout, orange, expected, _ = random_board(seed)
        game = ColorWars(Options(board=layout))
        with on_threads(game) as scheduler:
            scheduler.post("script", "player", Place(orange))
            eventually(lambda: scheduler.ended(lambda: game.ended(scheduler.cast)))  # noqa: B023
        assert (scheduler.outcome.summary["rows"], scheduler.outcome.ok) == (expected, True)


def test_a_tie_loses():
    summary = on(Layout(("######",), (0, 0), (2, 0))).send(Place((3, 0)), Place((5, 0))).play_out().finish()
    assert (summary["rows"], summary["status"]) == (["BPPOOO"], "won")
    summary = on(Layout(("#####",), (0, 0), (2, 0))).send(Place((3, 0))).play_out().finish()
    assert (summary["rows"], summary["status"], summary["score"]) == (["BPPOO"], "lost", 0)


def test_a_win_scores_once_and_a_second_click_plants_nothing():
    table = on(CROSS).send(Place((2, 2)), Place((4, 2))).play_out().send(Place((3, 2)))
    assert len(table.events(Planted, piece="orange")) == 1
    table.send(Restart(), Place((2, 2))).play_out()
    assert [event.points for event in table.events(Ended, status="won")] == [75, 0]
    assert table.finish()["score"] == 75


@pytest.mark.parametrize(("cell", "reason"), [((2, 0), "Blue starts there"), ((4, 0), "too far")])
def test_a_click_on_a_rival_or_far_from_a_line_is_refused_with_a_reason(cell, reason):
    snapshot = on(CROSS).send(Place(cell)).snapshot
    assert (reason in snapshot.notice.text, snapshot.phase) == (True, "choosing")


def test_a_click_near_a_line_snaps_to_it():
    assert on(CROSS).send(Place((4, 3))).events(Planted, piece="orange")[0].cell == (4, 2)


def test_nothing_is_placed_while_paused():
    table = on(CROSS).send(Pause(), Place((2, 2)), Resume())
    assert table.snapshot.phase == "choosing"


def test_rivals_that_a_drawing_leaves_out_never_share_a_start():
    for seed, blue in product(range(40), (None, (1, 0))):
        snapshot = on(Layout(("###",), blue), seed=seed).snapshot
        assert snapshot.start("blue") != snapshot.start("pink")


def choice(table, wins):
    snapshot = table.snapshot
    prospects = survey(Layout(snapshot.rows, snapshot.start("blue"), snapshot.start("pink")))
    return Place(next(each.cell for each in prospects if each.wins == wins))


def test_after_a_loss_one_can_retry_with_the_same_rivals_or_new_ones_or_see_the_map():
    table = Table(ColorWars(Options(3)))

    def rivals():
        return table.snapshot.start("blue"), table.snapshot.start("pink")

    first, rows = rivals(), table.snapshot.rows
    table.send(choice(table, wins=False)).play_out().send(NextLevel(), Restart())
    assert (rivals(), table.snapshot.level) == (first, 3)
    table.send(choice(table, wins=False)).play_out().send(NewRivals())
    assert (rivals() != first, table.snapshot.rows) == (True, rows)
    table.send(choice(table, wins=False)).play_out().send(Reveal(), Restart())
    assert len(table.snapshot.prospects) == "".join(rows).count("#") - 2
    assert table.send(choice(table, wins=True)).play_out().snapshot.score == 0
    table.send(NextLevel())
    assert table.send(choice(table, wins=True)).play_out().finish()["score"] > 0


def test_the_bot_wins_the_whole_campaign_and_plays_on():
    table = Table(ColorWars(Options()), seed=4)
    table.scheduler.add("bot", table.game.bot())
    table.scheduler.advance(600, lambda: table.snapshot.level == 12)
    assert [event.status for event in table.events(Ended)] == ["won"] * 11
    assert table.events(Laid)[6].rows == Table(ColorWars(Options(7)), seed=4).snapshot.rows
    table.finish()


ROW = [Laid(1, ("#####",)), Planted("blue", (0, 0)), Planted("pink", (4, 0)), Planted("orange", (2, 0))]
WON = [Filled("orange", 1, ((1, 0), (3, 0))), Ended("won", "orange", 60, 60)]


@pytest.mark.parametrize(
    ("events", "laws"),
    [
        (WON, set()),
        ([WON[0], Filled("blue", 1, ((1, 0),))], {1}),
        ([Filled("blue", 1, ((3, 0),))], {2}),
        ([Filled("orange", 2, ((1, 0),))], {2}),
        ([Filled("blue", 1, ((1, 0),)), Filled("orange", 1, ((3, 0),)), Ended("lost", "blue", 0, 0)], {3}),
        ([Ended("lost", "blue", 0, 0)], {3}),
        ([*WON, Ended("won", "orange", 0, 60)], {4}),
        ([*WON, *ROW, *WON], {4}),
    ],
)
def test_events_break_just_these_laws(events, laws):
    assert judge(ColorWarsLaws(), ROW + events) == laws
