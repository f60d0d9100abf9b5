import pytest

from frenzy_actors.games.frenzy.events import Ate, Moved, Over, Pace, Removed, Spawned
from frenzy_actors.games.frenzy.messages import Move, Turn
from frenzy_actors.games.frenzy.rules import STEPS, Options, distance, neighbour
from frenzy_actors.games.frenzy.swarm.events import Bit, Caught, Grew, StageBegan, Won
from frenzy_actors.games.frenzy.swarm.game import Swarm
from frenzy_actors.games.frenzy.swarm.laws import LIVES, SCORE, STAGES, WORTH, SwarmLaws
from frenzy_actors.games.kit.board import Pause, Restart, Resume
from tests.driving import Table, judge

#: Its stages last 15 s.
SMALL = Swarm(Options(20, interval_ms=400, swarm=60))


@pytest.fixture(scope="module")
def won():
    """A bot's game, in which it is bitten, eats a giant and wins."""
    table = Table(SMALL, 1)
    bot = SMALL.bot()
    bot.plays_on = False
    table.scheduler.add("bot", bot)
    return table.play_out()


def eat_one(table):
    meals = table.snapshot.consumption
    while (snapshot := table.snapshot).consumption == meals:
        prey = [piece.cell for piece in snapshot.pieces if piece.name != "player"]
        ways = {step: min(distance(neighbour(snapshot.focus, step, 20), cell, 20) for cell in prey) for step in STEPS}
        table.send(Move(min(ways, key=ways.get)))
    return table.snapshot


def test_worth_is_never_made_or_lost_by_a_meal():
    table = Table(SMALL).until(14)
    snapshot = table.snapshot
    worths = snapshot.worths()
    bitten_off = {bite.piece for bite in table.events(Bit)}
    last = {event.piece: event.worth for event in table.events(Grew)}
    on_board = sum(worths.get(piece.name, 1) for piece in snapshot.pieces if piece.name != "player")
    assert on_board + sum(last.get(name, 1) for name in bitten_off) == len(table.events(Spawned)) - 1
    assert max(worths.values()) > 15
    table.finish()


def test_the_stages_come_on_time_and_the_swarm_is_kept_full_until_the_last(won):
    assert won.times(StageBegan) == [0, 15, 30, 45]
    assert [pace.interval_ms for pace in won.events(Pace)] == [340, 288, 232]
    assert len(won.events(Spawned, by="start")) == 61
    assert 44 < max(won.times(Spawned, by="refill")) <= 45


def test_only_hunters_are_told_where_the_player_is(won):
    def told(since, until):
        turns = [each for each in won.deliveries if isinstance(each.body, Turn) and each.to != "spawner"]
        return {each.body.player is not None for each in turns if since < each.t < until}

    assert [told(0, 15), told(17, 30), told(32, 45), told(48, 999)] == [{False}, {False, True}, {False, True}, {True}]


def test_the_last_enemy_wins_the_game_with_a_tenth_more_for_each_life(won):
    snapshot = won.snapshot
    catches = won.events(Caught)
    points = sum(catch.worth * catch.combo for catch in catches)
    assert (snapshot.status, [piece.name for piece in snapshot.pieces]) == ("won", ["player"])
    assert snapshot.score == points + points * snapshot.lives // 10
    assert snapshot.biggest_catch == max(catch.worth for catch in catches) >= 50
    assert snapshot.lives > 3 - len(won.events(Bit))
    assert (SMALL.run_so_far(snapshot).won, won.scheduler.journal.laws.violations) == (True, ())


def test_after_a_win_nothing_moves_and_a_restart_begins_afresh_even_in_a_pause():
    table = Table(game := Swarm(Options(20, interval_ms=200, swarm=3)))
    bot = game.bot()
    bot.plays_on = False
    table.scheduler.add("bot", bot)
    before = table.play_out().snapshot
    assert (before.status, table.send(Move("left")).snapshot.pieces) == ("won", before.pieces)
    after = table.send(Pause(), Restart()).wait(1).send(Resume()).wait(0.2).snapshot
    assert (after.status, after.stage, after.score, after.lives, len(after.pieces)) == ("running", 1, 0, 3, 4)
    table.finish()


def test_the_combo_rises_with_each_meal_and_halves_every_two_seconds_without_one():
    table = Table(Swarm(Options(20, interval_ms=2000, swarm=30)))  # whose enemies stand still for 5 s
    assert [eat_one(table).score for _ in range(5)] == [1, 3, 6, 10, 15]
    assert [table.until(moment).snapshot.combo for moment in (1.9, 2.2, 4.2)] == [5, 2, 1]
    assert eat_one(table).combo == 2


def test_a_player_who_stands_still_is_bitten_twice_and_then_eaten():
    table = Table(SMALL).play_out()
    bites = table.timed(Bit)
    assert [bite.lives for _, bite in bites] == [2, 1]
    assert [(time, bite.piece) for time, bite in bites] == [(time, gone.piece) for time, gone in table.timed(Removed)]
    assert [move for time, _ in bites for move in table.times(Moved) if time < move < time + 1.499] == []
    summary = table.finish()
    assert (summary["status"], summary["lives"], summary["score"]) == ("over", 0, 0)


OPENING = [
    Spawned("player", "P", (0, 0), "start"),
    StageBegan(1),
    Spawned("enemy-1", "a", (1, 0), "start"),
    Spawned("enemy-2", "b", (2, 0), "start"),
]
FED = [Ate("enemy-2", "enemy-1", 0), Moved("enemy-2", (1, 0))]
EATEN = [*FED, Grew("enemy-2", 2), Ate("player", "enemy-2", 1), Moved("player", (1, 0))]
LATER = [StageBegan(2), StageBegan(3), StageBegan(4)]
CLEARED = [*EATEN, Caught("enemy-2", 2, 1), *LATER]


@pytest.mark.parametrize(
    ("events", "broken"),
    [
        ([*CLEARED, Won(0)], set()),
        ([*FED, Grew("enemy-2", 3)], {WORTH}),
        ([*EATEN, Caught("enemy-2", 1, 1)], {WORTH}),
        ([*EATEN, Caught("enemy-2", 2, 2)], {SCORE}),
        ([*CLEARED, Caught("enemy-2", 2, 1)], {SCORE}),
        ([*CLEARED, Won(5)], {SCORE}),
        ([Bit("enemy-1", 1)], {LIVES}),
        ([Ate("enemy-1", "player", 0), Moved("enemy-1", (0, 0)), Over()], {LIVES}),
        ([StageBegan(3)], {STAGES}),
        ([Spawned("enemy-3", "c", (4, 4), "refill")], {STAGES}),
        ([*CLEARED, Spawned("enemy-3", "c", (4, 4), "refill")], {STAGES}),
        ([*LATER, Won(0)], {STAGES}),
        ([*CLEARED, Won(0), Moved("player", (2, 0))], {6}),
    ],
)
def test_each_law_can_be_broken(events, broken):
    assert judge(SwarmLaws(7, 2), [*OPENING, *events]) == broken


@pytest.mark.parametrize(("wrong", "law"), [("score", SCORE), ("lives", LIVES), ("worth", WORTH)])
def test_the_summary_must_agree_with_the_events(wrong, law):
    table = Table(SMALL).until(3)
    summary = table.finish()
    (summary["enemies"][0] if wrong == "worth" else summary)[wrong] += 1
    assert judge(SwarmLaws(20, 60), table.events(object), summary) == {law}


@pytest.mark.parametrize(("words", "size", "enemies"), [("", 86, 500), ("--enemies 2", 20, 2), ("30", 30, 60)])
def test_the_board_suits_the_swarm_or_the_swarm_the_board(frenzy, words, size, enemies):
    summary = frenzy(*words.split(), "--swarm", "--virtual", "--seconds", 1, "--json").json
    assert (summary["size"], len(summary["enemies"]), summary["enemy_actors"]) == (size, enemies, enemies)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--enemies 5", "is for --swarm"),
        ("--swarm --enemies 0", "from 1 to 10,000"),
        ("10 --swarm --enemies 21", "has 1 to 20 enemies"),
        ("--swarm --motion hunter", "does not go with --swarm"),
        ("--swarm --waves", "not allowed with"),
    ],
)
def test_bad_options_are_refused(frenzy, words, cause):
    ran = frenzy(*words.split(), "--virtual")
    assert (ran.status, cause in ran.err) == (2, True)
