import statistics
from itertools import pairwise
from random import Random

import pytest

from frenzy_actors.games.frenzy.events import Ate, Moved, Over, Pace, Removed, Spawned
from frenzy_actors.games.frenzy.messages import Move
from frenzy_actors.games.frenzy.routes import draw_route
from frenzy_actors.games.frenzy.rules import STEPS, Options, distance, neighbour
from frenzy_actors.games.frenzy.waves.events import (
    Blocked,
    Dropped,
    Faded,
    Scored,
    Thawed,
    Took,
    WaveBegan,
    WaveCleared,
)
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.frenzy.waves.laws import WavesLaws
from frenzy_actors.games.frenzy.waves.messages import Pickup
from frenzy_actors.games.kit.board import BOARD, Pause, Restart, Resume
from scripts.human_bots import HumanWavesBot
from tests.driving import Table, judge


def waves(seed=1, size=15):
    return Table(Waves(Options(size)), seed)


def enemies(table):
    return [piece for piece in table.snapshot.pieces if piece.name != "player"]


def here(table):
    return next(piece.cell for piece in table.snapshot.pieces if piece.name == "player")


def eat(table):
    """Walk to the nearest enemy, in no time."""
    meals = table.snapshot.consumption
    while table.snapshot.consumption == meals:
        cells, at = [enemy.cell for enemy in enemies(table)], here(table)
        table.send(Move(min(STEPS, key=lambda step: min(distance(neighbour(at, step, 15), c, 15) for c in cells))))
    return table


def take(table, kind):
    """Put a pickup beside the player, behind the laws' back, and step on it."""
    table.scheduler.cast[BOARD]._game.pickup = Pickup(kind, neighbour(here(table), "left", 15), 999)
    return table.send(Move("left"))


@pytest.fixture(scope="module")
def whole_game():
    table = waves(seed=3)
    table.scheduler.add("bot", table.game.bot())
    return table.play_out(1800)


def test_enemies_are_there_at_once_away_from_the_player_and_wait_a_second():
    table = waves()
    assert [distance(enemy.cell, here(table), 15) > 2 for enemy in enemies(table)] == [True] * 5
    assert 1 <= table.wait(3).times(Moved)[0] <= 1.8


def test_quick_meals_build_a_combo_and_a_slow_one_starts_it_again():
    table = eat(eat(waves()).wait(0.5))
    eat(table.wait(2.1))
    assert [(each.combo, each.points) for each in table.events(Scored)] == [(1, 10), (2, 20), (1, 10)]
    assert table.finish()["score"] == 40


def test_clearing_a_wave_earns_the_time_left_and_brings_a_faster_one_with_a_new_motion():
    table = waves().wait(0.5)
    for _ in range(5):
        eat(table)
    assert table.events(WaveCleared) == [WaveCleared(1, 240)]
    table.wait(1.6)
    assert (table.times(WaveBegan), table.events(Pace)) == ([0, 2], [Pace(720)])
    assert sorted(enemy.motion for enemy in enemies(table)) == ["runner"] * 3 + ["stairs"] * 3
    assert eat(table).events(Scored)[-1].combo == 6  # the break does not end a combo
    table.finish()


def test_the_next_wave_comes_anyway_after_25_seconds_of_running_time():
    table = waves(size=30).wait(5).send(Pause()).wait(100).send(Resume()).wait(21)
    assert (table.times(WaveBegan), table.events(WaveCleared)) == ([0, 125], [])


def test_a_freeze_stops_every_enemy_for_three_seconds_of_running_time():
    table = take(waves().wait(1.9), "freeze").wait(1).send(Pause()).wait(10).send(Resume()).wait(4)
    after = [time for time in table.times(Moved) if time > 1.9]
    assert 14.9 <= table.times(Thawed)[0] <= after[0] < 15.7
    assert len(after) >= 2 * len(enemies(table))


def test_a_blast_takes_those_within_five_steps_and_scores_each():
    table = eat(waves(seed=2))
    centre = neighbour(here(table), "left", 15)
    near = {enemy.name for enemy in enemies(table) if distance(enemy.cell, centre, 15) <= 5}
    take(table, "blast")
    assert 0 < len(near) < 4
    assert {each.piece for each in table.events(Removed)} == {each.piece for each in table.events(Scored)[1:]} == near


def test_a_shield_beats_one_attacker_and_the_next_one_eats_the_player():
    table = take(waves(seed=4, size=15), "shield").play_out()
    (blocked,) = table.timed(Blocked)
    assert table.times(Removed, piece=blocked[1].piece) == [blocked[0]]
    assert blocked[0] < table.times(Over)[0]


def test_a_restart_begins_again_at_wave_1_and_adds_nothing_while_paused():
    table = eat(waves()).play_out().send(Pause(), Restart()).wait(5)
    assert (enemies(table), table.snapshot.score, table.snapshot.interval_ms) == ([], 0, 800)
    assert (table.send(Resume()).wait(0.3).snapshot.wave, len(enemies(table))) == (1, 5)
    table.finish()


def test_the_bot_takes_every_kind_of_pickup_and_loses_within_half_an_hour(whole_game):
    assert {each.kind for each in whole_game.events(Took)} == {"freeze", "shield", "blast"}
    paces = [each.interval_ms for each in whole_game.events(Pace)]
    assert all(later < earlier for earlier, later in pairwise(paces))
    assert whole_game.finish()["status"] == "over"


def test_a_pickup_fades_after_six_seconds():
    table = waves(size=30).wait(9)
    assert (table.times(Dropped), table.times(Faded)) == ([2], [8])


@pytest.mark.slow
def test_the_human_limited_bot_lasts_one_to_four_minutes_at_four_keys_a_second():
    tables = [waves(seed) for seed in range(1, 8)]
    for table in tables:
        table.scheduler.add("bot", HumanWavesBot(15))
        keys = table.play_out().times(Moved, piece="player")
        assert min(later - earlier for earlier, later in pairwise(keys)) > 0.249
    assert 60 <= statistics.median(table.times(Over)[0] for table in tables) <= 240


@pytest.mark.parametrize(
    ("motion", "player", "steps"),
    [("charger", (5, 9), {"down"}), ("charger", (1, 5), {"left"}), ("dodger", (6, 5), {"left", "up", "down"})],
)
def test_a_charger_turns_on_a_player_in_line_and_a_dodger_runs(motion, player, steps):
    assert {draw_route(motion, Random(seed), 15, (5, 5), player).next for seed in range(20)} <= steps


START = [Spawned("player", "P", (0, 0), "start"), WaveBegan(1), Spawned("enemy-1", "a", (1, 0), "timer")]
MEAL = [Ate("player", "enemy-1", 1), Moved("player", (1, 0))]


@pytest.mark.parametrize(
    ("events", "laws"),
    [
        ([*MEAL, Scored("enemy-1", 1, 10), WaveCleared(1, 5), WaveBegan(2)], set()),
        ([Scored("enemy-1", 1, 10)], {8}),
        ([*MEAL, Scored("enemy-1", 2, 20)], {8}),
        ([WaveCleared(1, 0)], {9}),
        ([WaveBegan(3)], {9}),
        ([Dropped("blast", (4, 4)), Took("blast")], {10}),
        ([Dropped("freeze", (0, 0)), Took("freeze"), Moved("enemy-1", (2, 0))], {11}),
        ([Dropped("shield", (0, 0)), Took("shield"), Ate("enemy-1", "player", 0)], {11}),
        ([Blocked("enemy-1")], {11}),
    ],
)
def test_each_law_catches_what_it_forbids(events, laws):
    assert judge(WavesLaws(7), [*START, *events]) == laws


def test_the_command_reports_the_score_and_refuses_options_that_do_not_go_with_it(frenzy):
    summary = frenzy(9, "--waves", "--bot", "--virtual", "--seconds", 10, "--seed", 1, "--json").json
    assert (summary["size"], summary["wave"] > 1, summary["score"] > 0) == (9, True, True)
    for other in (["--rush"], ["--motion", "hunter"]):
        ran = frenzy("--waves", *other, "--virtual")
        assert (ran.status, other[0] in ran.err) == (2, True)
