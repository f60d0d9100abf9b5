"""The bot plays Swarm in a window, with the run recorded as a player's is. Prints the figures as JSON.

It plays one stage, at the pace of the fastest that has a full swarm. The figures count from the enemies' first moves.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from frenzy_actors.actors.messages import Delivery
from frenzy_actors.actors.schedulers.checkpoints import CheckpointedScheduler
from frenzy_actors.cli.windowed import open_desk
from frenzy_actors.core.process.tuning import tune_process
from frenzy_actors.games.frenzy.messages import FrenzySnapshot
from frenzy_actors.games.frenzy.rules import FIRST_PACE_MS
from frenzy_actors.games.frenzy.stress import Lateness
from frenzy_actors.games.frenzy.swarm import rules
from frenzy_actors.games.frenzy.swarm.game import Swarm, swarm_options
from frenzy_actors.trace.measures import Durations
from frenzy_actors.ui.play.window_view import WindowView
from frenzy_actors.ui.scenes.frenzy.swarm import SwarmScene


def measure(enemies: int) -> dict[str, object]:
    pace_ms = rules.pace_ms(rules.LAST_STAGE - 1, FIRST_PACE_MS)
    first_moves = rules.GRACE_PACES * pace_ms / 1000
    game = Swarm(replace(swarm_options(enemies), interval_ms=pace_ms))
    scheduler = CheckpointedScheduler(game, 1)
    scheduler.deadline = rules.stage_seconds(pace_ms)
    scheduler.add("bot", game.bot())
    late = Lateness(scheduler.clock)
    flips: list[float] = []
    populations: list[int] = []

    def read(batch: Sequence[Delivery]) -> None:
        """Only the enemies' moves, since the player's are never due."""
        late.read([each for each in batch if each.sender.startswith("enemy") or each.to.startswith("enemy")])

    def flipped(snapshot_at: float) -> None:
        if snapshot_at >= first_moves:
            flips.append(time.perf_counter())
            assert isinstance(view.snapshot, FrenzySnapshot)
            populations.append(len(view.snapshot.pieces) - 1)

    scheduler.journal.readers.append(read)
    with open_desk(read_only=True) as desk, desk.library.keeping(scheduler) as recording:
        view = WindowView(game, scheduler, SwarmScene(game), desk, sets_records=False, on_flip=flipped)
        view.keep_in(recording)
        outcome = scheduler.complete(view.run)
    if not outcome.ok or outcome.summary["status"] != "running":
        sys.exit("The game broke a law, or ended early.")
    frames = Durations()
    frames.add([later - earlier for earlier, later in pairwise(flips)])
    return {"frame_ms": frames.in_ms(), "late_ms": late.in_ms(), "mean_enemies": statistics.mean(populations)}


if __name__ == "__main__":
    tune_process()
    with tempfile.TemporaryDirectory() as home:
        os.environ["FRENZY_HOME"] = home
        print(json.dumps(measure(int(sys.argv[1]))))
