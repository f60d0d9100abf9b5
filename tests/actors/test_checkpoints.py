"""A run on threads that goes on from one of its checkpoints."""

from pathlib import Path

import pytest

from frenzy_actors.actors.running import start_recording
from frenzy_actors.actors.schedulers import checkpoints
from frenzy_actors.actors.schedulers.checkpoints import CheckpointedScheduler
from frenzy_actors.actors.schedulers.continued import ContinuedScheduler
from frenzy_actors.games.catalogue import GAMES
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.kit.board import BOARD, PLAYER, Look, TogglePause
from frenzy_actors.games.kit.player import Player
from frenzy_actors.trace.output import Past
from frenzy_actors.trace.reader import Trace
from tests.commands import eventually

EVERY_GAME = [game for entry in GAMES.values() for game in entry.usual_games()]


@pytest.fixture(autouse=True)
def often(monkeypatch):
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", 0.0)
    monkeypatch.setattr(checkpoints, "RETRY_SECONDS", 0.0)


def play(run, writer, game):
    """A bot plays, under a view that reads no mail. Returns the outcome, and a moment after the last checkpoint."""
    run.host("view", Player())
    run.add("bot", game.bot())
    run.start()
    for _ in range(2):
        for sender, to, message in (("view", BOARD, Look()), *[("view", PLAYER, TogglePause())] * 2):
            run.post(sender, to, message)
        wanted = len(run.checkpoints) + 1
        eventually(lambda: run.checkpoint_if_due(writer.mark) or len(run.checkpoints) >= wanted)  # noqa: B023
        moment = run.now() + 0.12
        eventually(lambda: run.now() > moment + 0.02)  # noqa: B023
    run.post("view", PLAYER, TogglePause())  # which the rewind undoes
    outcome = run.finish()
    writer.close(outcome.summary)
    assert outcome.ok, (outcome.failure, outcome.violations)
    return outcome, moment


@pytest.mark.parametrize("game", EVERY_GAME, ids=lambda game: f"{game.name}-{game.mode}")
def test_a_run_goes_on_from_a_checkpoint_again_and_again_and_the_whole_replays(frenzy, game):
    run, path = CheckpointedScheduler(game, 1), Path("0.jsonl.gz")
    outcome, moment = play(run, start_recording(path, run), game)
    for number in (1, 2):
        kept, before, path = run.checkpoints_until(moment), path, Path(f"{number}.jsonl.gz")
        run = ContinuedScheduler.from_checkpoints(game, 1, kept)
        writer = start_recording(path, run, past=Past(before, kept[-1].trace_size))
        replayed = len(list(run.catch_up(moment)))
        past = kept[-1].deliveries + replayed
        assert (len(kept), run.now(), game.snapshot(run.cast).paused) == (2 * number, pytest.approx(moment), False)
        outcome, moment = play(run, writer, game)
        assert [line.events for line in Trace(path)][:past] == [line.events for line in Trace(before)][:past]
    assert frenzy("trace", "replay", path, "--json").json == outcome.summary


def test_the_oldest_checkpoints_give_way(monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST_BYTES", 30_000)
    run = CheckpointedScheduler(Frenzy(Options(9)), 1)
    run.start()
    for _ in range(30):
        count = run.journal.count
        run.post("script", PLAYER, TogglePause())
        eventually(lambda: run.journal.count >= count + 2)  # noqa: B023
        run.checkpoint_if_due()
    run.finish()
    assert 20_000 < sum(each.size for each in run.checkpoints) <= 30_000
    assert run.checkpoints[0].deliveries > 30
