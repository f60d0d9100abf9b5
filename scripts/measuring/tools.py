"""The sections on the trace tools and the other two games."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random

from frenzy_actors.actors.program import Cue
from frenzy_actors.actors.schedulers.threads import ThreadScheduler
from frenzy_actors.cli.windowed import open_desk
from frenzy_actors.core.process.tuning import tune_process
from frenzy_actors.debugger.timeline import Timeline
from frenzy_actors.games.catalogue import recorded_game
from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level import Entry, Level, Options
from frenzy_actors.games.cats_vs_mice.messages import Place
from frenzy_actors.games.color_wars.levels import make_level
from frenzy_actors.trace.measures import Durations
from frenzy_actors.trace.reader import Trace
from frenzy_actors.ui.play.window_view import WindowView
from frenzy_actors.ui.scenes.cats_vs_mice.scene import CatsScene

from .figures import Row, figures_of, stress, timed

_WITH_PEAK = (
    "import sys; from frenzy_actors.cli.main import main; "
    "from frenzy_actors.games.frenzy.stress import peak_memory_mb; "
    "status = main(); print(peak_memory_mb() or 0, file=sys.stderr); sys.exit(status)"
)


def reading(runs: int) -> Iterator[Row]:
    deliveries = stress(500, 50, 50, "--virtual", "--trace", "million.jsonl")["messages"]["sent"]
    for tool in ("show", "stats", "check"):
        rates, peaks = [], []
        for _ in range(runs):
            began, command = time.perf_counter(), [sys.executable, "-c", _WITH_PEAK, "trace", tool, "million.jsonl"]
            done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
            rates.append(deliveries / (time.perf_counter() - began))
            peaks.append(float(done.stderr))
        yield Row(f"`trace {tool}` of a million, deliveries/s", rates)
        yield Row(f"`trace {tool}` of a million, MB", peaks)


def stepping(runs: int) -> Iterator[Row]:
    for name, words in (("ten minutes of Rush", "30 --rush"), ("Cats vs. Mice level 5", "cats-vs-mice --level 5")):
        figures_of(
            "frenzy_actors", *words.split(), *("--virtual", "--bot", "--seed", 1, "--trace", "g.jsonl", "--json")
        )
        trace = Trace(Path("g.jsonl"))
        timeline = Timeline(recorded_game(trace, None), trace)
        timeline.load(600)
        numbers = sorted(Random(0).sample(range(1, len(timeline.lines)), 300), reverse=True)
        steps = sorted(1000 * timed(partial(timeline.snapshot, number)) for number in numbers)
        yield Row(f"A step back in {name}, p99 ms", [steps[-3]])


def games(runs: int) -> Iterator[Row]:
    slowest = max(timed(partial(make_level, campaign, level)) for campaign in range(30) for level in range(1, 11))
    yield Row("Slowest of 300 Color Wars levels to make, s", [slowest])
    level_3 = partial(figures_of, "frenzy_actors", "cats-vs-mice", "--level", 3, "--virtual", "--bot", "--json")
    yield Row("The bot's Cats vs. Mice level 3 in virtual time, s", [timed(level_3) for _ in range(runs)])
    results = [_full_floor() for _ in range(runs)]
    yield Row("Full floor against 200 mice, share of real time kept", [each[0] for each in results])
    yield Row("Full floor against 200 mice, p99 frame, ms", [each[1] for each in results])


def _full_floor(seconds: float = 20.0) -> tuple[float, float]:
    tune_process()
    mice = tuple(Entry(index // 5 * 0.05, "helmet", index % 5) for index in range(200))
    game = CatsVsMice(Options(Level("Full floor", 10_000, mice)))
    kinds = ("chef", "single", "ice", "single", "double", "single", "ice", "single", "chef")
    cues = [Cue(0, "player", Place(kind, (x, y))) for x, kind in enumerate(kinds) for y in range(5)]
    scheduler, flips = ThreadScheduler(game, 1), []
    scheduler.play(game.timed(cues))
    scheduler.deadline = seconds
    with open_desk(read_only=True) as desk:
        view = WindowView(
            game,
            scheduler,
            CatsScene(game),
            desk,
            sets_records=False,
            on_flip=lambda at: flips.append(time.perf_counter()),
        )
        wall = timed(view.run)
        if not scheduler.finish().ok:
            sys.exit("The full floor broke a law.")
    frames = Durations()
    frames.add([later - earlier for earlier, later in pairwise(flips)])
    return game.snapshot(scheduler.cast).beat / 10 / wall, frames.in_ms()["p99"]  # type: ignore[attr-defined]
