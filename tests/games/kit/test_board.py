from frenzy_actors.actors.story.fields import fields_of
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Spawn
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.waves.game import Waves
from tests.driving import Table


def test_the_debugger_lists_a_boards_snapshot_with_pieces_counted_and_flags_last():
    fields = fields_of(Table(Frenzy(Options(15))).send(Spawn((1, 1))).scheduler.cast["board"])
    assert list(fields) == ["status", "pieces", "consumption", "interval_ms", "meals", "game", "paused", "death"]
    assert (fields["status"], fields["pieces"]) == ("running", "2")


def test_a_mode_leaves_out_its_own_unlisted_fields_and_those_of_its_game():
    fields = fields_of(Table(Waves(Options(15))).scheduler.cast["board"])
    assert fields.keys() & {"score", "flourishes", "next_spawn", "at"} == {"score"}
