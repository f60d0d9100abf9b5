"""Swarm's window, and the camera that it shares with the stress test."""

from itertools import pairwise
from pathlib import Path

from frenzy_actors.games.frenzy.messages import Move
from frenzy_actors.games.frenzy.rules import Options, offset
from frenzy_actors.games.frenzy.stress import StressGame
from frenzy_actors.games.frenzy.swarm.game import Swarm, swarm_options
from frenzy_actors.games.kit.board import Restart
from frenzy_actors.games.reel import RecordedReel
from frenzy_actors.ui.replay.playback import NO_PLAYER, Playback
from frenzy_actors.ui.scenes.frenzy.swarm import SwarmScene
from tests.commands import lines_of
from tests.driving import Table
from tests.ui.conftest import click, keys, press, viewing


def test_the_camera_glides_after_the_player_across_the_wrap_and_comes_to_rest_on_it(desk):
    table = Table(game := Swarm(Options(60, interval_ms=2000, swarm=1)))
    table.send(*[Move("left")] * (table.snapshot.focus[0] + 57)).wait(1)  # to column 3
    places = []
    with viewing(desk, game, (800, 480)) as view:
        camera = view.scene.grid
        for frame in range(80):
            table.send(*[Move("left")] * (frame in range(0, 36, 6)))
            view.draw(table.snapshot, table.scheduler.now(), None)
            places.append(camera.cell_rect((0, 0)).left)
            assert camera.rect.scale_by(0.4).contains(view.scene.spots["player"])
            table.wait(1 / 60)
    assert table.snapshot.focus[0] == 57
    assert all(0 <= later - earlier <= camera.side / 4 for earlier, later in pairwise(places))
    assert places[-1] - places[0] == 6 * camera.side
    assert camera.rect.move_to(size=(3, 3), center=camera.rect.center).collidepoint(view.scene.spots["player"].center)


def test_every_piece_in_view_is_drawn_on_its_own_cell_at_every_zoom_which_the_next_game_keeps(desk):
    snapshot = Table(game := Swarm(swarm_options())).wait(1).snapshot
    counts = []
    with viewing(desk, game, (800, 480)) as view:
        camera = view.scene.grid
        for key in "+---":
            view.draw(snapshot, 9, None)
            press(view.controls, key)
            view.draw(snapshot, 9, None)
            seen = 0
            for piece in snapshot.pieces:
                x, y = (
                    offset(snapshot.focus[i], piece.cell[i], 86) * camera.side + camera.rect.center[i] for i in (0, 1)
                )
                if camera.rect.collidepoint(x, y):
                    assert view.scene.piece_at((x, y)) == piece.name
                    seen += 1
            counts.append(seen)
        press(view.controls, "-")
        assert "no further" in view.controls.refusal
    assert counts == sorted(set(counts))
    assert SwarmScene(game).grid.zoom == 0


def test_a_win_ends_in_the_top_ten_and_enter_plays_again(desk, texts):
    table = Table(game := Swarm(Options(20, interval_ms=200, swarm=3)))
    table.scheduler.add("bot", game.bot())
    end = table.play_out().snapshot
    with viewing(desk, game, (800, 480)) as view:
        view.ledger.note(end)
        view.draw(end, end.at + 2, None)
        press(view.controls, "left", "right", "escape")
        view.draw(end, end.at + 2, None)
        press(view.controls, "r")
    assert {"You ate the swarm!", "Won", "Stage", "A new best!", f"{end.score:,}"} <= set(texts)
    assert (view.sent, desk.saves.best("frenzy/20/swarm/3")) == ([Restart()], end.score)


def test_the_stress_tests_camera_goes_where_the_arrows_and_the_map_say(desk):
    snapshot = Table(game := StressGame(Options(200, swarm=50))).snapshot
    with viewing(desk, game, (700, 420)) as view:
        camera = view.scene.grid

        def settled():
            for _ in range(25):
                view.draw(snapshot, 0, None)
            return tuple(round(each) % 200 for each in camera.centre)

        assert settled() == (100, 100)
        press(view.controls, "right", "up", "up")
        assert settled() == (103, 94)
        click(view.controls, (camera.map.centerx + camera.map.width // 4, camera.map.centery))
        assert settled() in {(152, 94), (153, 94)}


def test_a_stress_trace_can_be_watched_to_its_end_and_zoomed_but_not_played_on(desk, frenzy):
    ran = frenzy(
        "stress", "--virtual", "--enemies", 300, "--interval", 200, "--seconds", 1, "--trace", "s.jsonl", "--json"
    )
    reel = RecordedReel(Path("s.jsonl"))
    reel.load(600)
    assert (reel.trouble, reel.snapshots[-1].meals[-1].number) == (None, ran.json["meals"])
    last_move = max(line["t"] for line in lines_of("s.jsonl") if line.get("events"))
    assert max(piece.since for piece in reel.snapshots[-1].pieces) == last_move
    desk.show("watching")
    page = Playback(desk, reel)
    page.advance(0)
    keys(page, "end", "x", "return")
    assert (page.scene.grid.zoom, page.rewind, page.controls.refusal) == (-1, None, NO_PLAYER)
