"""Draws the docs' screenshots with the real views, in a window that needs no display. Run by pictures.py."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

import pygame
from human_bots import HumanWavesBot
from lab_screenshots import draw_lab
from PIL import Image
from report_screenshot import draw_report

from frenzy_actors.actors.program import Cue
from frenzy_actors.actors.schedulers.threads import ThreadScheduler
from frenzy_actors.actors.schedulers.virtual import VirtualScheduler
from frenzy_actors.cli.windowed import open_desk
from frenzy_actors.core.options import Options as SearchOptions
from frenzy_actors.debugger.timeline import Timeline
from frenzy_actors.games.catalogue import game_engine, recorded_game
from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level_file import built_in
from frenzy_actors.games.color_wars.cuts.game import Cuts
from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.rules import Options as ColorWarsOptions
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Spawn
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.swarm.game import Swarm, swarm_options
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.arcade import Arcade
from frenzy_actors.games.kit.board import Pause, Resume
from frenzy_actors.games.reel import Reel
from frenzy_actors.search.search import search
from frenzy_actors.threads import ThreadEngine, ThreadProgram, load_target
from frenzy_actors.trace.reader import Trace
from frenzy_actors.ui.desk import Desk
from frenzy_actors.ui.menu.menu import Menu
from frenzy_actors.ui.play.inspector import Inspector
from frenzy_actors.ui.play.window_view import WindowView
from frenzy_actors.ui.replay.playback import Playback
from frenzy_actors.ui.replay.replay_window import ReplayWindow
from frenzy_actors.ui.scenes.catalogue import SCENES

FOLDER = Path(sys.argv[1]).resolve()
#: Added in a pause, so that none eats another as it lands.
CROWD = [
    Cue(0, "player", message) for message in (Pause(), *(Spawn((n * 7 % 13, n * 5 % 12)) for n in range(34)), Resume())
]
FRAME_SECONDS = 0.07
SIZE = (1100, 700)


def on_screen(desk: Desk) -> Image.Image:
    surface = desk.window.surface
    return Image.frombytes("RGB", surface.size, pygame.image.tobytes(surface, "RGB"))


def save(desk: Desk, name: str) -> None:
    on_screen(desk).save(FOLDER / name, optimize=True)


def still(desk: Desk, name: str, game: Arcade, seconds: float, seed: int) -> None:
    """The bot's game at a moment."""
    played, idle, bot = VirtualScheduler(game, seed), ThreadScheduler(game, seed), game.bot()
    bot.plays_on = False
    played.add("bot", bot)
    played.advance(seconds)
    view = WindowView(game, idle, SCENES[game.name, game.mode](game), desk, sets_records=True)
    view.ledger.note(snapshot := game.snapshot(played.cast))
    view.draw(snapshot, seconds, None)
    save(desk, name)
    idle.fail("it was only needed for the view")
    idle.finish()


def slow_motion(desk: Desk) -> None:
    """The last moment of a bot's game of Waves."""
    game = Waves(Options(11))
    played, reel = VirtualScheduler(game, 3), Reel(game, 3, Path("run.jsonl.gz"))
    played.add("bot", HumanWavesBot(11))
    while not reel.endings:
        played.advance(played.now() + 0.02)
        reel.add(game.snapshot(played.cast))
    playback = Playback.of_the_loss(desk, reel)
    playback.seek(reel.positions[-1] - 0.03)
    playback.draw()
    save(desk, "watch.png")


def animation(desk: Desk) -> None:
    """The bot's game of Waves, on real threads."""
    game = Waves(Options(13, interval_ms=600))
    scheduler = ThreadScheduler(game, 11)
    frames: list[Image.Image] = []

    def keep(snapshot_at: float) -> None:
        if scheduler.now() > 14 + len(frames) * FRAME_SECONDS:
            frames.append(on_screen(desk))

    view = WindowView(game, scheduler, SCENES[game.name, game.mode](game), desk, sets_records=True, on_flip=keep)
    scheduler.add("bot", game.bot())
    scheduler.deadline = 23
    view.run()
    scheduler.finish()
    small = [frame.resize((frame.width * 2 // 3, frame.height * 2 // 3), Image.Resampling.LANCZOS) for frame in frames]
    samples = Image.new("RGB", (small[0].width, small[0].height * 8))
    for index in range(8):
        samples.paste(small[index * len(small) // 8], (0, index * small[0].height))
    palette = samples.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in small)
    first.save(FOLDER / "play.gif", save_all=True, append_images=rest, duration=FRAME_SECONDS * 1000, loop=0)


def live(desk: Desk) -> None:
    """The bot's classic game on real threads, and then the inspector."""
    game = Frenzy(Options(13, motion="mixed", interval_ms=500))
    scheduler = ThreadScheduler(game, 11)
    view = WindowView(game, scheduler, SCENES[game.name, game.mode](game), desk, sets_records=True)
    scheduler.play(CROWD)
    scheduler.add("bot", game.bot())
    scheduler.deadline = 2.7
    view.run()
    save(desk, "frenzy.png")
    view.inspector = Inspector(scheduler)
    view.inspector.flying = True
    scheduler.deadline = 4.2
    view.watch()
    save(desk, "inspector.png")
    scheduler.finish()


def replay(desk: Desk, path: Path) -> None:
    """The run that docs/tracing.md walks through, as its law breaks."""
    search(game_engine("frenzy", "ghost-move"), SearchOptions(), trace=path)
    trace = Trace(path)
    game = recorded_game(trace, trace.header.bug)
    timeline = Timeline(game, trace)
    timeline.load(60)
    window = ReplayWindow(timeline, SCENES[game.name, game.mode](game), desk.window)
    window.go_to(timeline.notable[-1])
    window.draw()
    save(desk, "replay.png")


def deadlock(desk: Desk, path: Path) -> None:
    """The hang in docs/first-race.md."""
    program = load_target("examples/jukebox.py:test_volume")
    assert isinstance(program, ThreadProgram)
    search(ThreadEngine(program), SearchOptions(), trace=path)
    timeline = Timeline(program, Trace(path))
    timeline.load(60)
    window = ReplayWindow(timeline, None, desk.window)
    window.go_to(timeline.notable[-1])
    window.draw()
    save(desk, "deadlock.png")


with tempfile.TemporaryDirectory() as home, contextlib.chdir(Path(__file__).parent.parent):
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", FRENZY_HOME=home)
    with open_desk(read_only=True) as desk:
        desk.window.desktop = (SIZE[0] + 16, round(SIZE[1] / 0.86))  # the screen on which a window opens at SIZE
        desk.show("menu")
        Menu(desk).draw()
        save(desk, "menu.png")
        still(desk, "color-wars.png", ColorWars(ColorWarsOptions(6)), 1.03, seed=3)
        still(desk, "cats-vs-mice.png", CatsVsMice(built_in(5)), 152.25, seed=1)
        still(desk, "cuts.png", Cuts(ColorWarsOptions(4)), 1.15, seed=1)
        still(desk, "waves.png", Waves(Options(15)), 76.8, seed=1)
        still(desk, "swarm.png", Swarm(swarm_options()), 94.4, seed=1)
        slow_motion(desk)
        animation(desk)
        live(desk)
        replay(desk, Path(home) / "failure.jsonl")
        deadlock(desk, Path(home) / "deadlock.jsonl")
        draw_lab(desk, save)
    draw_report(Path(home), FOLDER / "report.png")
