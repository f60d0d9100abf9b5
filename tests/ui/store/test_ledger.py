"""What play in a window leaves in the saves."""

from pathlib import Path

from frenzy_actors.games.cats_vs_mice.endless import ENDLESS, Endless
from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.messages import Place, Reveal
from frenzy_actors.games.color_wars.rules import Layout, Options
from frenzy_actors.games.color_wars.survey import survey
from frenzy_actors.games.frenzy.rules import Options as FrenzyOptions
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.board import Restart
from frenzy_actors.games.kit.records import Rating
from frenzy_actors.ui.store.ledger import Ledger
from frenzy_actors.ui.store.saves import Saves
from tests.driving import Table


def saves():
    return Saves(Path("saves.json"), print)


def starts(table):
    """From the worst to the best, with those that win last."""
    snapshot = table.snapshot
    prospects = survey(Layout(snapshot.rows, snapshot.start("blue"), snapshot.start("pink")))
    return sorted(prospects, key=lambda each: (each.wins, each.cells))


def race(table, ledger, start):
    ledger.note(table.send(Restart()).snapshot)
    for _ in range(2):
        ledger.note(table.send(Place(start.cell)).play_out().snapshot)
    return ledger.gained


def test_a_better_retry_earns_the_difference_and_stars_and_score_outlive_the_game():
    table = Table(game := ColorWars(Options(1)))
    wins, cells = [each for each in starts(table) if each.wins], len(starts(table)) + 2
    low, high = (100 * each.cells // cells for each in (wins[0], wins[-1]))
    ledger = Ledger(game, saves())
    assert [race(table, ledger, start) for start in (wins[0], wins[-1], wins[0])] == [low, high - low, 0]
    table = Table(game := ColorWars(Options(2)), seed=9)
    ledger = Ledger(game, saves())
    assert (ledger.points, ledger.ratings) == (high, {1: Rating(3, high)})
    gained = race(table, ledger, starts(table)[-1])
    assert (saves().best("color-wars"), saves().unlocked("color-wars")) == (high + gained, 3)


def test_a_win_after_the_map_opens_the_next_level_and_earns_nothing():
    table = Table(game := ColorWars(Options(1)))
    ledger, (worst, *_, best) = Ledger(game, saves()), starts(table)
    race(table, ledger, worst)
    assert race(table.send(Reveal()), ledger, best) == 0
    assert (saves().ratings("color-wars"), saves().unlocked("color-wars")) == ({}, 2)


def test_a_board_file_is_rated_and_leaves_nothing_in_the_saves():
    table = Table(game := ColorWars(Options(board=Layout(("#" * 10,), (0, 0), (1, 0)))))
    assert race(table, Ledger(game, saves()), starts(table)[-1]) == 80
    assert list(Path().iterdir()) == []


def test_a_run_enters_the_table_once_however_long_its_end_is_shown():
    table = Table(game := Waves(FrenzyOptions(7)))
    table.scheduler.add("bot", game.bot())
    ledger = Ledger(game, saves())
    ledger.note(table.wait(3).snapshot)
    assert ledger.table == []
    over = table.play_out().snapshot
    for leaving in (False, False, True):
        ledger.note(over, leaving=leaving)
    assert (ledger.place, saves().best("frenzy/7/waves")) == (1, over.score)
    assert [(run.score, run.wave) for run in saves().table("frenzy/7/waves")] == [(over.score, over.wave)]


def test_a_run_that_is_restarted_or_left_counts_too():
    table = Table(game := Endless(ENDLESS))
    table.scheduler.add("bot", game.bot())
    ledger = Ledger(game, saves())
    ledger.note(first := table.wait(110).snapshot)
    ledger.note(table.send(Restart()).snapshot)
    ledger.note(second := table.wait(80).snapshot, leaving=True)
    assert [run.score for run in saves().table("cats-vs-mice/endless")] == [first.beaten, second.beaten]
