"""The inspector, docked beside a live game."""

from frenzy_actors.actors.messages import Delivery, Start
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.rules import Options
from tests.driving import Table
from tests.ui.conftest import assert_tidy, press, viewing


def test_the_inspector_docks_beside_the_board_and_counts_each_actors_mail(desk):
    game = Frenzy(Options(7))
    snapshot = Table(game).wait(0.1).snapshot
    with viewing(desk, game, (800, 480)) as view:
        view.draw(snapshot, 1, None)
        press(view.controls, "i")
        view._scheduler.post("script", "spawner", Start(), at=99)
        view._scheduler.journal.readers[-1]([Delivery("player", "board", Start())] * 5)
        view.draw(snapshot, 1, None)
        press(view.controls, "l")
        view.draw(snapshot, 1, None)
        assert_tidy(view.controls, desk.window.surface)
        assert view.scene.grid.rect.right <= 800 - 216
        assert (view.inspector.rate("board") > 0, view.inspector.rate("player")) == (True, 0)
        assert view._scheduler.pending_timers() == {"spawner": 1}
        press(view.controls, "i")
        assert view._scheduler.journal.readers == []
