import math

import pytest

from frenzy_actors.actors.messages import Event
from frenzy_actors.actors.program import Cue
from frenzy_actors.actors.schedulers.controlled import ControlledScheduler
from frenzy_actors.actors.schedulers.threads import ThreadScheduler
from frenzy_actors.core.choice import Bounds, Choice
from frenzy_actors.core.choosers import Fifo, Repeat
from frenzy_actors.games.cats_vs_mice import events as e
from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.laws import CatsLaws
from frenzy_actors.games.cats_vs_mice.level import Entry, Level, Options
from frenzy_actors.games.cats_vs_mice.messages import Cage, Collect, Place, ToggleSpeed
from frenzy_actors.games.kit.board import Pause, Paused, Restart, Restarted, Resume, Resumed
from tests.driving import Table, judge, shuffled

LATE = (9999, "basic", 4)  # keeps a level from being won


def game_of(*mice, cheese=2000):
    return CatsVsMice(Options(Level("test", cheese, tuple(Entry(*mouse) for mouse in mice))))


def floor(*mice, cheese=2000, cats=()):
    return Table(game_of(*mice, cheese=cheese)).send(*(Place(kind, (column, row)) for kind, column, row in cats))


@pytest.mark.parametrize(
    ("kind", "price"), {"chef": 50, "single": 100, "double": 200, "sleepy": 150, "ice": 150}.items()
)
def test_a_cat_costs_its_price_and_has_100_hp(kind, price):
    summary = floor(LATE, cheese=price, cats=[(kind, 3, 1)]).finish()
    assert (summary["cheese"], summary["cats"]) == (0, [{"kind": kind, "cell": [3, 1], "hp": 100}])


@pytest.mark.parametrize(
    ("kind", "hp", "speed"),
    [("basic", 100, 1 / 8), ("helmet", 150, 1 / 8), ("sporty", 80, 1 / 4), ("boss", 1000, 1 / 24)],
)
def test_a_mouse_enters_at_nine_and_a_half_on_the_next_beat_and_walks_at_its_speed(kind, hp, speed):
    (mouse,) = floor((0.91, kind, 2)).until(13).finish()["mice"]
    assert mouse == {
        "kind": kind,
        "row": 2,
        "x": pytest.approx(9.5 - 12 * speed),
        "hp": hp,
        "speed": pytest.approx(speed),
    }


@pytest.mark.parametrize(("kind", "balls"), [("basic", 5), ("sporty", 4), ("helmet", 8)])
def test_yarn_balls_needed(kind, balls):
    table = floor((0, kind, 0), cats=[("single", 0, 0)]).play_out()
    assert (len(table.events(e.Hit)), table.finish()["status"]) == (balls, "won")


def test_five_snowballs_take_a_basic_mouse_to_the_slowest_speed():
    table, speeds = floor((0, "basic", 0), cats=[("ice", 0, 0)]), {}
    while len(speeds) < 8:
        mouse = table.wait(0.1).snapshot.mice[0]
        speeds[mouse.hp] = mouse.speed / 120
    assert list(speeds) == list(range(100, 40, -8))
    assert list(speeds.values()) == pytest.approx([1 / 8 - hits / 60 for hits in range(5)] + [1 / 24] * 3)


def test_an_unopposed_basic_mouse_starts_the_vacuum_after_76_seconds_and_the_next_loses():
    table = floor((2, "basic", 1), (20, "basic", 1)).play_out()
    assert table.times(e.Swept)[0] == 78
    assert table.times(e.Beaten) == [78.1, 79.3]  # the second is met 2.25 tiles away, closing at 5/3 + 1/8
    assert table.finish()["vacuums"] == [True, False, True, True, True]
    table = floor((2, "basic", 1), (90, "basic", 1)).play_out()
    assert table.times(e.Left) == [84]  # 10 tiles at 5/3 a second
    assert table.timed(e.Ended) == [(170, e.Ended("lost", "mouse-2"))]


def test_a_chef_drops_25_every_10_seconds_and_cheese_piles_up_until_collected():
    table = floor(LATE, cheese=50).wait(1).send(Place("chef", (0, 0))).until(32)
    assert (table.times(e.Cooked), table.snapshot.piles, table.snapshot.cheese) == ([11, 21, 31], (((0, 0), 75),), 0)
    assert table.send(Collect((1, 1)), Collect((0, 0)), Collect((0, 0))).finish()["cheese"] == 75


def test_a_thrower_waits_3_seconds_and_for_a_mouse_in_its_row_that_is_not_behind_it():
    table = floor((0, "boss", 0), (7, "boss", 4), cats=[("single", 0, 1), ("single", 0, 3), ("single", 0, 2)]).until(11)
    assert table.times(e.Threw, piece="cat-1") == [3, 6, 9]
    assert table.times(e.Threw, piece="cat-2") == [7, 10]
    assert table.times(e.Threw, piece="cat-3") == []
    behind = floor((0, "sporty", 0)).until(10).send(Place("single", (8, 0))).wait(10)
    assert behind.events(e.Threw) == []


def test_shots_start_at_the_centre_fly_five_sixths_of_a_tile_a_second_and_vanish_past_10():
    table = floor((0, "sporty", 0), LATE, cats=[("double", 0, 0)]).until(3)
    assert [shot.x / 1200 for shot in table.snapshot.shots] == [0.5, 0.8]
    assert [shot.x / 1200 for shot in table.wait(1.2).snapshot.shots] == [1.5, 1.8]
    assert table.wait(30).snapshot.shots == ()
    assert len(table.events(e.Threw)) > len(table.events(e.Hit)) == 4


def test_a_mouse_bites_at_once_and_then_every_3_seconds_and_walks_on():
    table = floor((0, "basic", 0), cats=[("chef", 8, 0)]).until(19)
    assert table.timed(e.Bit) == [(6 + 3 * bite, e.Bit("mouse-1", "cat-1", 80 - 20 * bite)) for bite in range(5)]
    assert table.finish()["mice"][0]["x"] == 8.75 - 1 / 8


def test_a_cat_placed_on_a_mouse_is_bitten_and_of_two_the_right_hand_one():
    table = floor((0, "basic", 0)).until(14).send(Place("chef", (7, 0)), Place("chef", (8, 0))).wait(0.1)
    assert table.timed(e.Bit) == [(14.1, e.Bit("mouse-1", "cat-2", 80))]  # its body spans 7.75 to 8.25


def test_the_boss_is_in_three_rows_and_bites_its_own_then_the_upper():
    table = floor((0, "boss", 2), cats=[("chef", 8, row) for row in (3, 1, 2, 0)]).until(40)
    assert [(bite.victim, bite.hp) for bite in table.events(e.Bit)] == [
        (f"cat-{n}", hp) for n in (3, 2, 1) for hp in (50, 0)
    ]
    assert floor((0, "boss", 0)).play_out().finish()["vacuums"] == [False, False, True, True, True]


def test_a_sleepy_cat_hits_every_mouse_on_its_tile_and_leaves_unbitten():
    table = floor((0, "basic", 0), (0, "helmet", 0), (2, "basic", 0), (2.1, "basic", 0), cats=[("sleepy", 8, 0)]).until(
        7
    )
    assert table.timed(e.Pounced) == [(6, e.Pounced("cat-1", f"mouse-{n}", 0)) for n in (1, 2, 3)]
    assert (table.snapshot.cats, table.events(e.Bit), len(table.snapshot.mice)) == ((), [], 1)
    assert floor((0, "boss", 1), cats=[("sleepy", 8, 0)]).until(20).finish()["mice"][0]["hp"] == 850


def test_mice_on_the_very_same_spot_are_each_hit_the_older_first_and_each_vacuumed():
    hits = floor((0, "basic", 0), (0, "basic", 0), cats=[("double", 0, 0)]).play_out().events(e.Hit)
    assert [hit.piece for hit in hits] == ["mouse-1"] * 5 + ["mouse-2"] * 5
    assert floor(*[(0, "basic", 0)] * 3).play_out().times(e.Beaten, by="vacuum") == [76.1] * 3


def test_a_mouse_stops_biting_a_caged_cat_and_meets_its_replacement_afresh():
    table = floor((0, "basic", 0), cats=[("chef", 8, 0)]).until(7).send(Cage((8, 0)), Place("chef", (0, 0))).until(13)
    assert (len(table.events(e.Bit)), table.snapshot.cats[0].hp, table.snapshot.cheese) == (1, 100, 1900)
    table = floor((0, "basic", 0), cats=[("chef", 8, 0)]).until(8.9).send(Cage((8, 0)), Place("chef", (8, 0))).until(11)
    assert table.timed(e.Bit, victim="cat-2") == [(9, e.Bit("mouse-1", "cat-2", 80))]


def test_refusals_give_a_reason_and_cost_nothing():
    table = floor(LATE, cheese=120, cats=[("chef", 0, 0)]).wait(10)
    for inputs, reason in [
        ([Place("chef", (0, 0))], "has a cat"),
        ([Place("single", (1, 0))], "costs 100"),
        ([Cage((5, 0))], "no cat"),
        ([Pause(), Place("chef", (1, 0)), Cage((0, 0)), Collect()], "paused"),
    ]:
        snapshot = table.send(*inputs).snapshot
        assert (reason in snapshot.notice.text, snapshot.cheese, len(snapshot.cats)) == (True, 70, 1)


@pytest.mark.parametrize("seed", range(10))
def test_two_quick_purchases_cannot_spend_the_same_cheese(seed):
    summary = shuffled(
        game_of(LATE, cheese=100), seed, 3, [Cue(1, "player", Place("single", (0, row))) for row in (0, 1)], "causal"
    )
    assert (summary["cheese"], len(summary["cats"])) == (0, 1)


def test_nothing_moves_after_the_end_and_restart_resets_everything():
    mice = [(0, "sporty", 0), (50, "sporty", 0), (60, "boss", 3)]
    table = floor(*mice, cats=[("chef", 0, 2), ("single", 0, 3)]).play_out()
    events = table.events(Event)
    assert table.send(Place("chef", (1, 1)), Collect()).wait(30).events(Event) == events
    again, fresh = table.send(Pause(), Restart()).wait(5).finish(), floor(*mice).wait(5).finish()
    assert all(again[key] == fresh[key] for key in ("status", "paused", "cheese", "beaten", "vacuums", "cats", "mice"))
    assert (table.snapshot.piles, table.snapshot.shots) == ((), ())
    assert len(table.scheduler.actors) == 3 + 5 + 1


def test_double_speed_plays_twenty_beats_a_second():
    table = floor(LATE).send(ToggleSpeed()).wait(0.1)
    assert table.wait(2).snapshot.beat == 1 + 40


SCRIPT = [
    (0, Place("double", (7, 0))),
    (0.05, Place("chef", (8, 1))),
    (1, Pause()),
    (1.5, Place("ice", (0, 0))),
    (2, Resume()),
    (2.5, Restart()),
    (2.5, Place("sleepy", (8, 0))),
    (2.5, Place("double", (8, 1))),
    (2.6, Place("double", (7, 1))),
]


def test_the_same_inputs_on_the_same_beats_give_the_same_digest_on_every_schedule(monkeypatch):
    game = game_of((0, "sporty", 0), (0, "sporty", 0), (0.5, "sporty", 1))
    cues = [Cue(at, "player", message) for at, message in SCRIPT]
    calm = Table(game, cues=cues).play_out()
    assert (calm.times(Paused), calm.times(Resumed), calm.times(Restarted)) == ([1], [2], [2.5])
    assert [event.kind for event in calm.events(e.Placed)] == ["double", "chef", "sleepy", "double", "double"]
    digests = {shuffled(game, seed, 600, cues, "causal")["digest"] for seed in range(25)}
    threads = ThreadScheduler(game, 99)
    threads.play(game.timed(cues))
    monkeypatch.setattr(type(threads.cast["board"]), "period", lambda board: None if board.ended else 0)
    threads.advance(60, lambda: game.ended(threads.cast))
    assert digests | {threads.finish().digest} == {calm.finish()["digest"]}


START = [e.Opened(100), e.Placed("cat-1", "chef", (8, 0)), e.Entered("mouse-1", "basic", (0,), 11400, 600)]


@pytest.mark.parametrize(
    ("events", "laws"),
    [
        ([e.Paid(50, 50), e.Walked("mouse-1", 10500), e.Threw("cat-1", 1), e.Hit("mouse-1", 1, 80)], set()),
        ([e.Placed("cat-2", "chef", (8, 0))], {1}),
        ([e.Paid(50, 100)], {2}),
        ([e.Paid(150, -50)], {2}),
        ([e.Beaten("mouse-1", "shot")] * 2, {3}),
        ([e.Walked("mouse-1", 10499)], {4}),
        ([e.Walked("mouse-1", 0)], {4}),
        ([e.Swept("vacuum-1", 0, 11300), e.Swept("vacuum-1", 0, 11500), e.Beat(2)], {4}),
        ([e.Threw("cat-1", 1), e.Hit("mouse-1", 1, 80), e.Hit("mouse-1", 1, 60)], {5}),
        ([Paused(), e.Walked("mouse-1", 11385)], {6}),
        ([e.Ended("won"), e.Cooked("cat-1", 25)], {6}),
    ],
)
def test_events_break_just_these_laws(events, laws):
    assert judge(CatsLaws(), START + events) == laws


def test_a_summary_that_has_lost_a_mouse_breaks_law_3():
    assert judge(CatsLaws(), START, {"cheese": 100, "mice": [], "beaten": 0}) == {3}


def test_beats_keep_to_the_runs_clock_though_the_start_was_late():
    stepper = ControlledScheduler(game_of(LATE), 1, 1.0, Bounds(max_delay=math.inf))
    stepper.steer(Repeat([Choice("runtime>board:Start#1"), Choice("board>player:Begin#1", at=0.03)], Fifo()))
    beats = [
        letter.delivery.t for letter in stepper.taken if any(type(event) is e.Beat for event in letter.delivery.events)
    ]
    assert beats[:3] == pytest.approx([0.03, 0.1, 0.2])
