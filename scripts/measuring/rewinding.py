"""The section on turning time back: how soon it begins, and how soon play goes on, in short, long and crowded runs."""

import os
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import pygame

from frenzy_actors.actors.schedulers.checkpoints import CHECKPOINT_SECONDS, CheckpointedScheduler
from frenzy_actors.actors.schedulers.continued import ContinuedScheduler
from frenzy_actors.cli.kit.signals import Signals
from frenzy_actors.cli.windowed import open_desk, play_at
from frenzy_actors.core.process.tuning import one_core, tune_process
from frenzy_actors.games.catalogue import recorded_game
from frenzy_actors.games.reel import Rewind
from frenzy_actors.trace.reader import Trace
from frenzy_actors.ui.play.window_view import WindowView

from .figures import Row, figures_of, stress, timed

TARGET_MS = 200
RUNS = {
    "10 s of Frenzy": "30 --seconds 10",
    "an hour of Frenzy": "30 --seconds 3600",
    "90 s of Cats vs. Mice": "cats-vs-mice --level 6 --seconds 90",
}


def rewinding(runs: int) -> Iterator[Row]:
    tune_process()
    for name, words in RUNS.items():
        figures_of("frenzy_actors", *words.split(), "--virtual", "--bot", "--seed", 1, "--trace", "r.jsonl", "--json")
        waits = _waits_in_window(Path("r.jsonl"), runs)
        yield Row(f"After {name}, from the key to time running back, ms", waits[::2], at_most=TARGET_MS)
        yield Row(f"After {name}, from letting go to play, ms", waits[1::2], at_most=TARGET_MS)
    for enemies in (500, 2000):
        stress(enemies, 800, 0.1, "--virtual", "--trace", "crowd.jsonl")
        results = [_in_a_crowd(Trace(Path("crowd.jsonl"))) for _ in range(runs)]
        yield Row(f"A checkpoint of {enemies:,} enemies, ms", [each[0] for each in results])
        yield Row(f"Ending {enemies:,} threads and going on from a checkpoint, ms", [each[1] for each in results])


def _waits_in_window(path: Path, runs: int) -> list[float]:
    """Play on from a trace's end, and rewind. For each press and each release: the wait for a frame that shows it."""
    waits: list[float] = []
    shown = {False: threading.Event(), True: threading.Event()}
    present = WindowView.present

    def noting(view: WindowView) -> None:
        present(view)
        if view.next_game is None:
            shown[view.backward is not None].set()

    def player() -> None:
        shown[False].wait()
        time.sleep(2)  # the count
        for _ in range(runs):
            for kind, after in ((pygame.KEYDOWN, CHECKPOINT_SECONDS), (pygame.KEYUP, 0.5)):
                time.sleep(after)
                frame = shown[kind == pygame.KEYDOWN]
                frame.clear()
                pygame.event.post(pygame.Event(kind, key=pygame.K_z, mod=0, unicode="z"))
                waits.append(1000 * timed(lambda: frame.wait(10)))  # noqa: B023
        pygame.event.post(pygame.Event(pygame.QUIT))

    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, FRENZY_HOME=home),
        patch.object(WindowView, "present", noting),
        open_desk(read_only=False) as desk,
    ):
        desk.show("Rewinding")
        threading.Thread(target=player, daemon=True).start()
        if play_at(desk, Rewind(recorded_game(Trace(path), None), path, 1e9), Signals()):
            sys.exit("A rewound run failed.")
    return waits


def _in_a_crowd(trace: Trace) -> tuple[float, float]:
    """With the longest stretch to replay that there can be."""
    game = recorded_game(trace, None)
    run = CheckpointedScheduler(game, 1)
    with one_core():
        run.advance(2)
        checkpoint = 0.0
        while not run.checkpoints:
            checkpoint = timed(run.checkpoint_if_due)
        run.deadline = moment = run.now() + CHECKPOINT_SECONDS
        while not run.ended():
            run.work()
        began = time.perf_counter()
        run.finish()
        again = ContinuedScheduler.from_checkpoints(game, 1, run.checkpoints_until(moment))
        deque(again.catch_up(moment), maxlen=0)
        again.start()
        going_on = time.perf_counter() - began
    if not again.finish().ok:
        sys.exit("A rewound crowd broke a law.")
    return 1000 * checkpoint, 1000 * going_on
