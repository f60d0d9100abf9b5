"""Users' pieces in virtual time."""

from pathlib import Path

import pytest

from frenzy_actors.actors import foreign
from frenzy_actors.games.frenzy.events import Fault, Moved, Over, Removed, Spawned
from frenzy_actors.games.frenzy.messages import Spawn
from frenzy_actors.games.frenzy.swarm.game import Swarm
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.board import Pause, Restart, Resume
from tests.driving import Table

from .writing import BODY, EXAMPLES, game_with, names_of, piece

#: With the table's seed, the player stays well away from this row.
ROW = 8


TABLES = []


@pytest.fixture(autouse=True)
def no_deputy_is_left():
    yield
    while TABLES:
        TABLES.pop().scheduler.dismiss_deputy()


def table_with(*enemies, at=((5, ROW),), **more):
    TABLES.append(table := Table(game_with(*enemies, **more)))
    assert table.snapshot.pieces[0].cell[1] not in (ROW, ROW + 1)
    return table.send(*map(Spawn, at))


def faults(table):
    return [(time, each.kind, each.sequel) for time, each in table.timed(Fault)]


def test_a_step_is_shown_as_the_arrow_and_made_at_the_next_turn():
    table = table_with(piece("SEEN.append(view.me)\nreturn [LEFT, DOWN][len(SEEN) % 2 == 0]"))
    assert table.snapshot.pieces[-1].next == "left"
    table.until(1.7)
    assert [(time, each.cell) for time, each in table.timed(Moved)] == [(0.8, (4, 8)), (1.6, (4, 9))]
    assert names_of(table.game)["SEEN"] == [(5, 8), (4, 8), (4, 9)]
    assert table.finish()["faults"] == []


def test_a_pause_keeps_the_time_that_was_left():
    table = table_with(piece("return LEFT")).until(0.5).send(Pause()).until(3).send(Resume()).until(4.2)
    assert table.times(Moved) == [3.3, 4.1]


def test_kinds_take_turns_and_each_has_its_look_and_name():
    one, other = piece("return LEFT", name="Ant", file="a.py"), piece("return LEFT", name="Pig", file="b.py")
    table = table_with(one, other, at=[(1, ROW), (5, ROW), (9, ROW)])
    assert [each.motion for each in table.snapshot.pieces[1:]] == ["own-1", "own-2", "own-1"]
    shown = [(each["kind"], each["label"]) for each in table.finish()["enemies"]]
    assert shown == [("Ant", "A"), ("Pig", "p"), ("Ant", "A")]


def test_an_enemy_sees_only_those_near_it_and_across_the_wrap():
    table = table_with(piece("SEEN.append(view.enemies)\nreturn LEFT"), at=[(12, ROW), (4, ROW), (0, ROW)])
    assert names_of(table.game)["SEEN"] == [(), (), ((12, ROW),)]


@pytest.mark.parametrize("message", ["'hello'", "(1, 2.5)", "float('inf')"])
def test_a_pack_talks(message):
    talker = piece(
        f"for other in view.enemies: self.send(other, {message})\nreturn LEFT",
        more="def hear(self, message): SEEN.append((self.name, self.sender, message))",
    )
    table = table_with(talker, at=[(1, ROW), (3, ROW)])
    assert names_of(table.game)["SEEN"] == [("enemy-1", "enemy-2", eval(message))]


def test_a_piece_that_crashes_is_restarted_afresh_three_times_and_then_taken_off():
    table = table_with(piece("SEEN.append(hasattr(self, 'old'))\nself.old = True\nraise KeyError(7)")).until(5)
    restarts = [(time, "crash", "restarted") for time in (0, 0.8, 1.6)]
    assert faults(table) == [*restarts, (2.4, "crash", "taken off")]
    assert (names_of(table.game)["SEEN"], table.times(Removed)) == ([False] * 4, [2.4])
    told = {"actor": "enemy-1", "kind": "crash", "text": f"mine.py, line {BODY + 2}: KeyError: 7"}
    assert table.finish()["faults"] == [told] * 4


def test_crashes_that_are_far_apart_never_take_a_piece_off():
    rare = piece("self.turns = getattr(self, 'turns', 0) + 1\nassert self.turns < 6\nreturn LEFT")
    table = table_with(rare).until(30)
    own = [each.sequel for each in table.events(Fault, actor="enemy-1")]
    assert own == ["restarted"] * 6


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("return None", "step returned None, and not LEFT, RIGHT, UP or DOWN"),
        ("return [1, 0]", "step returned [1, 0]"),
        ("return 'LEFT'", "step returned 'LEFT'"),
        ("sys.exit(1)", "SystemExit: 1"),
        ("self.stop()", "only the board does that"),
        ("self.announce(1)", "only the board does that"),
        ("self.reply(Message())", "only to one of view.enemies"),
        ("self.send('enemy-1', [])", "holds a list"),
        ("self.send('enemy-1', 'x' * 20_000)", "too large"),
        ("self.send_later(float('nan'), self.name, 1)", "cannot be sent nan s later"),
        ("return setattr(self, '_context', view) or LEFT", "self._context is a part of the actor"),
        ("while True: self.send(self.name, 1)", "more than 100 messages"),
    ],
)
def test_what_no_piece_may_do_is_its_own_crash(body, text):
    [fault] = table_with(piece(body)).finish()["faults"]
    assert fault["text"].startswith(f"mine.py, line {BODY - body.startswith('return')}: ")
    assert text in fault["text"]


def test_a_constructor_runs_at_the_first_turn_and_may_crash():
    table = table_with(piece("return LEFT", more="def __init__(self): 1 / 0"))
    assert faults(table) == [(0, "crash", "restarted")]


def test_a_quarrel_without_end_does_not_stop_the_game():
    echo = piece("for o in view.enemies: self.send(o, 1)\nreturn LEFT", more="def hear(self, m): self.reply(m)")
    table = table_with(echo, at=[(1, ROW), (3, ROW)]).until(1)
    assert "more than 100 messages" in table.events(Fault)[0].text
    assert table.times(Moved) == [0.8, 0.8]  # a crash in hear costs no turn
    table.finish()


def test_a_piece_that_spins_is_taken_off_with_its_line(monkeypatch):
    monkeypatch.setattr(foreign, "HANG_SECONDS", 0.5)
    table = table_with(piece("while True: pass"))
    assert faults(table) == [(0, "hang", "taken off")]
    summary = table.finish()
    assert (summary["faults"][0]["text"], summary["enemies"]) == (f"mine.py, line {BODY}: no answer after 0.5 s", [])


def test_after_three_hangs_a_class_gets_little_time():
    patience, hung = foreign.Patience(), game_with(piece("pass")).kennel.enemies[0].hatch()
    waits = []
    for _ in range(4):
        waits.append(patience(hung))
        patience.run_out(hung, None, 0)
    assert waits == [3, 3, 3, 0.2]


def test_a_bot_steps_as_often_as_ours_may_stay_and_rests_in_a_pause():
    table = table_with(at=(), player=piece("SEEN.append(1)\nreturn UP if len(SEEN) % 2 else None", "Bot"))
    table.until(0.5).send(Pause()).until(2).send(Resume()).until(2.2)
    assert table.times(Moved) == [0, 0.3, 2.15]


def test_a_bot_that_is_taken_off_ends_its_game_and_a_restart_brings_a_new_one():
    table = Table(game_with(player=piece("raise KeyError", "Bot"), mode=Waves)).until(1)
    assert (table.times(Over), table.events(Fault)[-1].actor, len(table.events(Fault))) == ([0.45], "bot", 4)
    table.send(Restart()).until(2)
    assert (table.times(Over), table.finish()["status"]) == ([0.45, 1.45], "over")


@pytest.mark.parametrize("options", [{"rush": True}, {"mode": Waves}, {"mode": Swarm, "swarm": 12}])
def test_the_same_seed_gives_the_same_game(options):
    drunk = piece("return self.random.choice(STEPS)")

    def play(seed):
        game = game_with(drunk, f"{EXAMPLES}/wolves.py:Wolf", player=f"{EXAMPLES}/wary.py", **options)
        table = Table(game, seed).until(12)
        assert len(table.events(Spawned)) > 3
        return table.finish()

    assert play(1) == play(1) != play(2)
    assert play(1)["faults"] == []


def test_an_enemy_that_eats_the_player_still_sees_where_the_player_was():
    table = table_with(piece("SEEN.append(view.player)\nreturn view.toward(view.player)"))
    player = table.snapshot.pieces[0].cell
    assert (table.play_out().snapshot.status, set(names_of(table.game)["SEEN"])) == ("over", {player})


def test_a_piece_that_has_crashed_is_not_asked_again_in_a_pause():
    table = table_with(piece("raise KeyError")).send(Pause()).until(5).send(Resume()).until(5.5)
    assert table.times(Fault) == [0, 5.15]


def test_a_message_on_its_way_as_the_file_is_saved_is_of_the_new_class():
    more = "class Ping(Message):\n    number: int\ndef hear(self, m): SEEN.append(m == self.Ping(7))"
    table = table_with(piece("self.send_later(0.5, self.name, self.Ping(7))\nreturn LEFT", more=more))
    table.game.kennel.reload(Path("mine.py"))
    assert names_of(table.until(0.6).game)["SEEN"] == [True]
