"""Holding a key to turn time back."""

import json
import math
from pathlib import Path
from types import SimpleNamespace

import pygame
import pytest

from frenzy_actors.games import reel
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.kit.board import Pause, Restart, Resume
from frenzy_actors.games.reel import Recent, Reel, Rewind, weight_of
from frenzy_actors.ui.replay.backward import Backward
from tests.commands import eventually
from tests.driving import Table
from tests.ui.conftest import pixels, post, tap, viewing

from .test_watching import LOSSES, events, lose


@pytest.fixture
def at_a_loss(desk, monkeypatch):
    """Shows a game that has just been lost, and gives a function that lets frames of 50 ms pass."""

    def show(view, name):
        clock = [lose(view, *LOSSES[name][:2]).at + 2]
        monkeypatch.setattr(view._scheduler, "now", lambda: clock[0])
        view.checkpoints_until = lambda moment: [SimpleNamespace(at=0.0)]

        def frames(count):
            for _ in range(count):
                clock[0] += 0.05
                view.present()

        frames(2)
        return frames

    return show


@pytest.mark.parametrize("name", LOSSES)
def test_at_a_loss_time_runs_back_from_the_first_frame_and_play_goes_on_where_the_key_comes_up(
    desk, at_a_loss, monkeypatch, name
):
    heard = []
    monkeypatch.setattr(desk.speaker, "play", lambda sound, volume: heard.append(sound))
    with viewing(desk, game := LOSSES[name][0], (700, 420)) as view:
        frames, lost, card = at_a_loss(view, name), view.snapshot, pixels(desk)
        post(pygame.KEYDOWN, "z")
        frames(1)
        assert (view.backward.snapshot.status, heard[-1:], view.sent) == ("running", ["rewind"], [Pause()])
        assert pixels(desk) != card
        frames(10)
        shown = view.backward.moment
        post(pygame.KEYUP, "z")
        frames(1)
    assert shown == pytest.approx(lost.at - 0.8, abs=0.02)  # half a second, at 1.25 times the speed and rising
    assert (view.left, view.next_game) == (True, Rewind(game, None, pytest.approx(shown, abs=0.15)))


def test_a_slip_of_the_finger_leaves_the_game_as_it_was(desk, at_a_loss):
    with viewing(desk, LOSSES["waves"][0]) as view:
        frames = at_a_loss(view, "waves")
        post(pygame.KEYDOWN, "backspace")
        frames(2)
        post(pygame.KEYUP, "backspace")
        frames(2)
    assert (view.left, view.sent, view.controls.refusal) == (False, [Pause(), Resume()], "Hold Z to rewind")


def test_a_gamepad_turns_time_back_with_its_left_trigger(desk, at_a_loss):
    with viewing(desk, LOSSES["waves"][0]) as view:
        frames = at_a_loss(view, "waves")
        for value in (30_000, 0):
            axis = pygame.CONTROLLER_AXIS_TRIGGERLEFT
            pygame.event.post(pygame.Event(pygame.CONTROLLERAXISMOTION, axis=axis, value=value))
            frames(8)
    assert isinstance(view.next_game, Rewind)


def test_it_skips_a_pause_and_stops_at_the_earliest_moment_that_is_kept():
    table = Table(Frenzy(Options(7)))
    snapshots = [table.snapshot, table.wait(1).send(Pause()).snapshot, table.wait(300).send(Resume()).snapshot]
    going, moments = Backward(snapshots, 0.25, 302, "z"), []
    for _ in range(40):
        going.advance(0.05)
        moments.append(going.moment)
    assert (going.length, moments[-1], moments == sorted(moments, reverse=True)) == (1.75, 0.25, True)
    assert not any(1 < moment < 301 for moment in moments)


def test_play_never_goes_on_between_a_loss_and_the_snapshot_that_shows_it():
    table = Table(Frenzy(Options(7)))
    going = Backward([table.snapshot, table.wait(1).send(Pause()).snapshot], 0, 9, "z")
    assert (going.moment, going.moment_to_play_from) == (1, 0.85)


def test_what_is_kept_of_a_crowded_game_is_bounded(monkeypatch):
    monkeypatch.setattr(reel, "HEAVIEST_RECENT", 2_000)
    monkeypatch.setattr(reel, "HEAVIEST_REEL", 2_000)
    table = Table(game := LOSSES["waves"][0])
    recent, whole = Recent(), Reel(game, 1, None)
    while table.snapshot.status == "running":
        for each in (recent, whole):
            each.add(table.wait(0.1).snapshot)
    recent.add(lost := table.snapshot)
    whole.add(lost)
    for kept in (recent.snapshots, whole.snapshots):
        assert (800 < sum(map(weight_of, kept)) <= 2_000, kept[-1].at) == (True, pytest.approx(lost.at, abs=0.2))
    assert (whole.snapshots[0].at < 1, whole.endings) == (True, [len(whole.snapshots) - 1])


def test_the_game_after_a_rewound_one_is_ranked_again(desk):
    game = LOSSES["classic"][0]
    with viewing(desk, game) as before:
        pass
    with viewing(desk, game) as view:
        view.ledger.ranked = False
        view.take_over_from(before)
        view.count_in((table := Table(game)).snapshot, 0)
        view.receive(table.play_out().snapshot)
        assert not view.ledger.ranked
        view.receive(table.send(Restart()).snapshot)
        assert (view.ledger.ranked, view.rewound, len(view.recent.snapshots)) == (True, False, 1)


def test_t_opens_at_the_present_before_the_run_has_been_read(desk, frenzy):
    frenzy(9, "--waves", "--virtual", "--seed", 1, "--seconds", 5, "--trace", "t.jsonl")
    with viewing(desk, game := LOSSES["waves"][0]) as view:
        view.recording = SimpleNamespace(path=Path("t.jsonl"), stopped=False)
        view.receive(present := Table(game).until(6).snapshot)
        view.present()
        tap("t")
        view.present()
        playback = view.playback
        assert (playback.snapshot, playback.playing) == (present, False)
        while len(playback.reel.snapshots) == 1:
            view.present()
        assert (playback.snapshot, playback.reel.moment_at(playback.position)) == (present, present.at)
        playback.seek(-math.inf)
        assert playback.snapshot.at == 0


@pytest.mark.slow
def test_in_a_real_window_rewinds_leave_the_ranked_run_and_one_rewound_run_that_replays(window, frenzy):
    def runs():
        return sorted(Path("home/runs").iterdir())

    def rewound(latest):
        real.xdotool("keydown", "z", "sleep", 0.5, "keyup", "z")
        return runs()[-1] != latest

    with window(30, "--waves", "--seed", 1) as real:
        eventually(lambda: "moved" in events(1))
        for _ in range(2):
            latest = runs()[-1]
            eventually(lambda: rewound(latest))  # noqa: B023
        real.process.terminate()
        real.end()
    ranked, unranked = runs()
    assert "reaches its digest" in frenzy("trace", "replay", unranked).out
    captions = json.dumps(json.loads(Path("home/saves.json").read_text()))
    assert (captions.count("(rewound)"), ranked.name in captions) == (1, True)
