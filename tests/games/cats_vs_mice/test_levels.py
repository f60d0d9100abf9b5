import re
from itertools import pairwise

import pytest

from frenzy_actors.games.cats_vs_mice.events import Ended, Left
from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level_file import built_in
from scripts.human_bots import HumanCatsBot
from tests.commands import SAMPLES, SAVED_AS, slow_except, written
from tests.driving import Table

from .greedy import Greedy

LEVEL = (SAMPLES / "two-at-once.toml").read_text()
HP = {"basic": 100, "helmet": 150, "sporty": 80, "boss": 1000}


def played_by(number, bot):
    table = Table(CatsVsMice(built_in(number)))
    if bot is not None:
        table.scheduler.add("bot", bot)
    return table.play_out()


@pytest.mark.parametrize("number", slow_except(range(1, 10), 0, 1))
def test_the_bot_wins_and_doing_nothing_loses_in_a_row_whose_vacuum_has_finished(number):
    assert played_by(number, CatsVsMice(built_in(number)).bot()).finish()["status"] == "won"
    idle = played_by(number, None)
    assert idle.finish()["status"] == "lost"
    assert idle.times(Left, reason="finished")[0] < idle.times(Ended)[0]


@pytest.mark.slow
@pytest.mark.parametrize("number", [4, 5])
@pytest.mark.parametrize("chefs", [5, 10])
def test_buying_only_chefs_and_single_yarn_cats_loses_levels_4_and_5(number, chefs):
    assert played_by(number, Greedy(chefs)).finish()["status"] == "lost"


def test_that_same_greedy_player_is_good_enough_for_level_1():
    assert played_by(1, Greedy(5)).finish()["status"] == "won"


def test_the_first_five_levels_rise_in_weight_and_each_is_heaviest_at_its_end():
    weights = []
    for level in (built_in(number).level for number in range(1, 6)):
        quarters = [0] * 4
        for mouse in level.mice:
            quarters[min(3, int(4 * mouse.at / level.mice[-1].at))] += HP[mouse.kind]
        assert max(quarters) == quarters[-1]
        assert level.waves()[-1] / 10 > level.mice[-1].at - 30
        weights.append(sum(quarters))
    assert weights == sorted(weights)


def test_the_third_level_has_the_originals_scale():
    mice = built_in(3).level.mice
    times = {kind: [mouse.at for mouse in mice if mouse.kind == kind] for kind in HP}
    assert 45 <= len(mice) <= 55
    assert (mice[0].at, times["helmet"][0], times["sporty"][0], round(mice[-1].at, -1)) == (30, 90, 160, 330)
    assert [at >= 270 for at in times["boss"]] == [True, True]


def test_each_later_level_keeps_to_its_idea():
    rich, columns, relay, parade = (built_in(number).level for number in range(6, 10))
    assert (rich.cheese >= 1000, {mouse.row for mouse in rich.mice if mouse.at < 5}) == (True, set(range(5)))
    assert sum(one.row != other.row for one, other in pairwise(columns.mice)) < 6
    assert [{mouse.kind for mouse in level.mice} for level in (relay, parade)] == [{"sporty"}, {"boss"}]


@pytest.mark.slow
def test_level_6_costs_a_player_with_human_limits_a_vacuum():
    summary = played_by(6, HumanCatsBot()).finish()
    assert (summary["status"], all(summary["vacuums"])) == ("won", False)


def played(frenzy, level):
    return frenzy(
        "cats-vs-mice", "--level", written("l.toml", level), "--virtual", "--seconds", 6, "--seed", 1, "--json"
    )


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_level_reads_the_same_however_it_was_saved(frenzy, way):
    summary = played(frenzy, SAVED_AS[way](LEVEL)).json
    assert (summary["cheese"], [mouse["kind"] for mouse in summary["mice"]]) == (300, ["basic", "helmet"])


def test_numbers_in_quotes_are_numbers(frenzy):
    assert played(frenzy, re.sub(r"(\d+)", r'"\1"', LEVEL)).json == played(frenzy, LEVEL).json


def test_mice_may_come_in_any_order_and_cheese_is_50_unless_given(frenzy):
    summary = played(frenzy, 'mice = [{at=9, kind="boss", row=0}, {at=1.5, kind="sporty", row=4}]').json
    assert (summary["cheese"], summary["total"], summary["mice"][0]["kind"]) == (50, 2, "sporty")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"helmet"', '"rat"', ("mice entry 2", "unknown kind 'rat'")),
        ('kind = "helmet"', 'type = "helmet"', ("mice entry 2", "unknown key 'type'")),
        ('"helmet", row = 2', '"helmet"', ("mice entry 2", "row is missing")),
        ('"helmet", row = 2', '"helmet", row = 5', ("mice entry 2", "from 0 to 4")),
        ('"helmet", row = 2', '"helmet", row = 1.5', ("mice entry 2", "whole number")),
        ('"helmet", row = 2', '"helmet", row = true', ("mice entry 2", "must be a number")),
        ('5, kind = "basic"', '-1, kind = "basic"', ("mice entry 1", "negative")),
        ('5, kind = "basic"', 'nan, kind = "basic"', ("mice entry 1", "must be a number")),
        ("cheese", "money", ("unknown key 'money'",)),
        ("300", '"lots"', ("cheese must be a number",)),
        ("cheese = 300", "cheese 300", ("not valid TOML", "line 2")),
        pytest.param("[\n", "[" + '{at=1, kind="basic", row=0},' * 1999, ("too many mice", "2,000"), id="too many"),
    ],
)
def test_a_bad_level_is_refused_with_its_entry_and_cause(frenzy, old, new, words):
    played(frenzy, LEVEL.replace(old, new)).refused("l.toml", *words)
