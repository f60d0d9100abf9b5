import pytest

from frenzy_actors.games.frenzy.events import Ate, Moved, Over, Removed, Spawned
from frenzy_actors.games.frenzy.laws import FrenzyLaws
from frenzy_actors.games.kit.board import Paused, Restarted, Resumed
from tests.driving import judge

START = [Spawned("player", "P", (0, 0), "start"), Spawned("enemy-1", "a", (1, 0), "click")]
MEAL = [Ate("player", "enemy-1", 1), Moved("player", (1, 0))]
DEATH = [Ate("enemy-1", "player", 0), Moved("enemy-1", (0, 0)), Over()]
SUMMARY = {"player": [0, 0], "enemies": [{"id": "enemy-1", "cell": [1, 0]}], "enemy_actors": 1, "consumption": 0}


@pytest.mark.parametrize(
    ("events", "laws"),
    [
        (MEAL, set()),
        ([Moved("player", (6, 0)), Moved("player", (6, 6))], set()),
        ([Paused(), Spawned("enemy-2", "b", (3, 3), "click"), Resumed(), Moved("enemy-2", (3, 4))], set()),
        ([*DEATH, Paused(), Restarted(), Spawned("player", "P", (4, 4), "start")], set()),
        ([Moved("player", (1, 0))], {1}),
        ([Spawned("enemy-2", "b", (0, 0), "timer")], {1}),
        ([Moved("player", (0, 2))], {2}),
        ([Moved("player", (1, 1))], {2}),
        ([Moved("player", (-1, 0))], {2}),
        ([*MEAL, Moved("enemy-1", (2, 0))], {3}),
        ([*MEAL, Ate("player", "enemy-1", 2)], {3}),
        ([*MEAL, Ate("enemy-1", "player", 1)], {3}),
        ([Removed("enemy-1"), Moved("enemy-1", (2, 0))], {3}),
        ([Ate("player", "enemy-1", 1), Moved("player", (0, 1))], {4}),
        ([Ate("player", "enemy-1", 2), Moved("player", (1, 0))], {5}),
        ([Paused(), Moved("player", (0, 1))], {6}),
        ([Paused(), Spawned("enemy-2", "b", (3, 3), "timer")], {6}),
        ([Paused(), Ate("enemy-2", "enemy-1", 0), Spawned("enemy-2", "b", (1, 0), "click")], {6}),
        ([*DEATH, Spawned("enemy-2", "b", (3, 3), "click")], {6}),
        ([*DEATH, Paused(), Resumed(), Moved("enemy-1", (0, 1))], {6}),
        ([*DEATH, Spawned("player", "P", (4, 4), "start")], {6}),
    ],
)
def test_events_break_just_these_laws(events, laws):
    assert judge(FrenzyLaws(7), START + events) == laws


@pytest.mark.parametrize(
    ("change", "laws"),
    [
        ({}, set()),
        ({"player": [3, 3]}, {4}),
        ({"player": None}, {4}),
        ({"consumption": 1}, {5}),
        ({"enemy_actors": 2}, {7}),
    ],
)
def test_the_summary_breaks_just_these_laws(change, laws):
    assert judge(FrenzyLaws(7), START, SUMMARY | change) == laws
