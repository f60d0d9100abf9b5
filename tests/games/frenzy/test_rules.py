from itertools import pairwise
from random import Random

import pytest

from frenzy_actors.actors.messages import Event
from frenzy_actors.games.frenzy.events import Ate, Ignored, Moved, Over, Pace, Removed, Spawned
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Faster, Move, Slower, Spawn
from frenzy_actors.games.frenzy.routes import Spiral
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.kit.board import Pause, Restart, Resume, TogglePause
from tests.driving import Table

STEP = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


class Frenzied(Table):
    def __init__(self, size=15, seed=1, **options):
        self.size = size
        super().__init__(Frenzy(Options(size, **options)), seed)

    def piece(self, name="player"):
        return next((piece for piece in self.snapshot.pieces if piece.name == name), None)

    def beside(self, across, down, name="player"):
        x, y = self.piece(name).cell
        return (x + across) % self.size, (y + down) % self.size

    def apart(self, one, other):
        return sum(min((a - b) % self.size, (b - a) % self.size) for a, b in zip(one, other, strict=True))

    def steps(self, name):
        cells = [event.cell for event in self.events(Spawned | Moved, piece=name)]
        wrap = lambda change: (change + 1) % self.size - 1  # noqa: E731
        return [(wrap(b[0] - a[0]), wrap(b[1] - a[1])) for a, b in pairwise(cells)]

    def die(self):
        return self.send(Spawn(self.piece().cell))

    def fill(self):
        cells = [(x, y) for x in range(self.size) for y in range(self.size) if (x, y) != self.piece().cell]
        return self.send(*map(Spawn, cells))

    def hold_enemies(self):
        """Keep back every enemy's turn, so that only the spawner acts, until `del scheduler._route`."""
        route = self.scheduler._route
        self.scheduler._route = lambda letters, *rest: route(
            [each for each in letters if not (each.to.startswith("enemy") and each.due)], *rest
        )
        return self


def test_the_player_starts_alone_on_a_random_cell():
    tables = [Frenzied(seed=seed) for seed in range(20)]
    assert all([piece.label for piece in table.snapshot.pieces] == ["P"] for table in tables)
    assert len({table.piece().cell for table in tables}) > 15


@pytest.mark.parametrize("step", STEP)
def test_the_player_moves_one_cell_at_once_and_wraps(step):
    table = Frenzied(7)
    table.send(*[Move(step)] * 7)
    assert table.steps("player") == [STEP[step]] * 7
    assert table.times(Moved) == [0] * 7
    assert table.piece().cell == table.events(Spawned)[0].cell


def test_labels_are_printable_ascii_but_never_p():
    labels = {e.label for seed in range(12) for e in Frenzied(12, seed).fill().events(Spawned, by="click")}
    assert labels == {chr(code) for code in range(33, 127)} - {"P"}


def test_an_enemy_keeps_to_one_of_four_diagonals_as_a_staircase():
    diagonals = set()
    for seed in range(24):
        table = Frenzied(30, seed)
        steps = table.send(Spawn(table.beside(15, 0))).wait(4.9).steps("enemy-1")
        assert steps == steps[:2] * 3
        diagonals.add((steps[0], steps[1]))
    assert diagonals == {((x, 0), (0, y)) for x in (-1, 1) for y in (-1, 1)}


def test_each_enemy_moves_every_800_ms_from_its_own_creation():
    table = Frenzied(30)
    table.send(Spawn(table.beside(10, 0))).wait(0.3).send(Spawn(table.beside(20, 10))).until(2.5)
    assert table.times(Moved, piece="enemy-1") == [0.8, 1.6, 2.4]
    assert table.times(Moved, piece="enemy-2") == [1.1, 1.9]


def test_a_new_pace_holds_from_each_enemys_next_turn():
    table = Frenzied(30)
    table.send(Spawn(table.beside(15, 0))).wait(0.1).send(Faster(), Faster()).until(2.1)
    assert table.times(Moved) == [0.8, 1.4, 2.0]


def test_the_pace_stays_between_100_and_2000_ms():
    table = Frenzied().send(*[Faster()] * 9).send(*[Slower()] * 25)
    assert [event.interval_ms for event in table.events(Pace)] == [*range(700, 0, -100), *range(200, 2001, 100)]


def test_the_player_eats_and_scores_and_the_enemy_actor_ends():
    table = Frenzied()
    table.send(Spawn(table.beside(1, 0)))
    label = table.piece("enemy-1").label
    summary = table.send(Move("right")).finish()
    assert (summary["consumption"], summary["last_meal"]) == (1, f"P ate {label}")
    assert (summary["enemies"], summary["enemy_actors"]) == ([], 0)


def test_an_enemy_that_eats_an_enemy_sets_the_message_and_scores_nothing():
    table = Frenzied()
    table.send(Spawn(table.beside(7, 7))).wait(0.4)
    table.send(Spawn(table.beside(*STEP[table.piece("enemy-1").next], "enemy-1")))
    eater, victim = table.piece("enemy-1"), table.piece("enemy-2")
    summary = table.until(0.8).finish()
    assert (summary["consumption"], summary["last_meal"]) == (0, f"{eater.label} ate {victim.label}")


def test_a_move_in_flight_from_an_eaten_enemy_does_nothing():
    table = Frenzied()
    table.send(Spawn(table.beside(1, 0))).until(0.7).scheduler.post("player", "board", Move("right"), at=0.75)
    table.scheduler.post("enemy-1", "board", Move("left"), at=0.9)
    assert table.until(1).times(Ignored, piece="enemy-1") == [0.9]
    assert table.events(Moved, piece="enemy-1") == []
    assert table.finish()["status"] == "running"


@pytest.mark.parametrize("seed", range(15))
def test_an_enemy_appears_every_6_seconds_more_than_two_steps_from_the_player(seed):
    table = Frenzied(7, seed).hold_enemies().until(37)
    assert table.times(Spawned, by="timer") == [6, 12, 18, 24, 30, 36]
    assert all(table.apart(event.cell, table.piece().cell) > 2 for event in table.events(Spawned, by="timer"))


def test_a_timed_enemy_takes_any_free_cell_if_it_must_and_none_on_a_full_board():
    table = Frenzied(7).hold_enemies().fill()
    last_free = table.piece().cell
    table.send(Move("left")).until(13)
    assert table.timed(Spawned, by="timer") == [(6, table.events(Spawned)[-1])]
    assert table.events(Spawned)[-1].cell == last_free


def test_a_click_on_the_player_ends_the_game_and_freezes_everything():
    table = Frenzied()
    table.send(Spawn(table.beside(5, 5))).die()
    assert [type(event) for event in table.events(Event)[-3:]] == [Ate, Spawned, Over]
    table.send(Spawn((0, 0)), Move("up")).wait(20)
    assert "over" in table.snapshot.notice.text
    assert (len(table.events(Spawned)), table.events(Moved)) == (3, [])
    summary = table.finish()
    assert (summary["status"], summary["player"], summary["enemy_actors"]) == ("over", None, 2)


def test_while_paused_only_a_click_on_a_free_cell_does_anything_and_that_enemy_waits():
    table = Frenzied().send(Pause(), Move("up"))
    table.send(Spawn(table.beside(5, 5)), Spawn(table.piece().cell)).wait(10)
    assert "paused" in table.snapshot.notice.text
    assert (table.snapshot.status, len(table.snapshot.pieces), table.events(Moved)) == ("running", 2, [])
    assert table.send(Resume()).wait(1).times(Moved) == [10.8]


def test_after_a_freeze_enemies_and_the_timer_go_on_with_the_time_they_had_left():
    table = Frenzied(30)
    table.send(Spawn(table.beside(15, 0))).until(0.5).send(Pause()).wait(10).send(Resume())
    table.until(11).die().wait(5).send(Restart()).until(21.1)
    assert table.times(Moved, piece="enemy-1")[:2] == [10.8, 16.6]
    assert table.times(Spawned, by="timer") == [21]


@pytest.mark.parametrize("seed", range(10))
def test_rapid_pause_and_resume_neither_doubles_nor_loses_a_turn(seed):
    random, table, running = Random(seed), Frenzied(30, seed), 0.0
    table.send(Spawn(table.beside(15, 0)))
    while running < 4.1:
        spell = random.choice((0, 0.001, 0.05))
        table.wait(spell).send(TogglePause()).wait(random.choice((0, 0.001, 0.3, 2))).send(TogglePause())
        running += spell
    steps = table.steps("enemy-1")
    assert steps == (steps[:2] * 3)[:5]


def test_pause_and_game_over_are_independent():
    table = Frenzied().die().send(Pause(), Resume()).wait(5)
    table.send(Pause(), Restart()).wait(5)
    assert (table.snapshot.status, table.snapshot.paused, table.events(Moved)) == ("running", True, [])
    assert table.send(Resume()).wait(1).times(Moved) == [10.8]


@pytest.mark.parametrize("seed", range(10))
def test_restart_keeps_enemies_and_pace_and_gives_a_safe_new_player(seed):
    table = Frenzied(7, seed)
    table.send(Spawn(table.beside(1, 0)), Move("right"), Faster(), Restart())
    assert table.snapshot.consumption == 1  # refused while the game runs
    summary = table.send(Spawn(table.beside(3, 3))).die().send(Restart()).finish()
    assert (summary["status"], summary["consumption"], summary["interval_ms"]) == ("running", 0, 700)
    assert [table.apart(enemy["cell"], summary["player"]) > 2 for enemy in summary["enemies"]] == [True, True]


def test_a_restart_on_a_full_board_replaces_an_enemy_unscored():
    table = Frenzied(7).fill().die().send(Restart())
    summary = table.finish()
    assert (len(table.events(Removed)), len(summary["enemies"]), summary["consumption"]) == (1, 48, 0)


def test_a_spiral_grows_outward_and_starts_again_at_the_boards_size():
    route, steps = Spiral("right", 4), ""
    for _ in range(16):
        steps += route.next[0]
        route.advance(None)
    assert steps == "rdlluurrrddd" + "lurr"


@pytest.mark.parametrize("offset", [(3, 0), (-4, 2), (1, -5), (6, 6)])
def test_a_hunter_reaches_a_still_player_by_the_shorter_way_round(offset):
    table = Frenzied(motion="hunter", interval_ms=100)
    table.send(Spawn(table.beside(*offset))).wait(3)
    assert len(table.steps("enemy-1")) == abs(offset[0]) + abs(offset[1])
    assert table.snapshot.death.eater == "enemy-1"


def test_mixed_has_every_motion_and_each_enemy_takes_the_step_that_it_showed():
    table = Frenzied(30, motion="mixed")
    table.send(*(Spawn(table.beside(x, 15)) for x in range(0, 30, 2)))
    assert {piece.motion for piece in table.snapshot.pieces} == {None, "stairs", "spiral", "hunter"}
    for _ in range(6):
        shown = {piece.name: piece.next for piece in table.snapshot.pieces}
        assert all(piece.came == shown[piece.name] for piece in table.wait(0.8).snapshot.pieces)


def test_rush_spawns_sooner_and_quickens_down_to_its_limits():
    table = Frenzied(30, rush=True).hold_enemies().until(130)
    times = table.times(Spawned, by="timer")
    assert times[:6] == [3, 6, 9, 12, 14.55, 17.1]
    assert times[-1] - times[-2] == pytest.approx(0.5)
    assert table.timed(Pace) == [(15 * step, Pace(800 - 100 * step)) for step in range(1, 7)]


def test_rush_takes_no_clicks_or_pace_keys_and_its_restart_begins_again():
    table = Frenzied(7, rush=True, motion="hunter").send(Spawn((0, 0)), Faster(), Slower())
    assert len(table.events(Event)) == 1
    del table.hold_enemies().until(16).scheduler._route
    table.play_out().wait(1)
    began = table.scheduler.now()
    assert len(table.send(Restart()).snapshot.pieces) == 1
    assert table.snapshot.interval_ms == 800
    assert table.wait(3.1).times(Spawned)[-1] == pytest.approx(began + 3)


def test_a_game_with_a_clicked_enemy_sets_no_record():
    table = Frenzied()
    table.send(Spawn(table.beside(1, 0)), Move("right"))
    assert (table.snapshot.consumption, table.game.score(table.snapshot, leaving=True)) == (1, 0)
    honest = Frenzied()
    honest.scheduler.add("bot", honest.game.bot())
    assert honest.game.score(honest.until(17).snapshot, leaving=True) == 2
    assert honest.game.score_key == "frenzy/15/stairs/classic"
