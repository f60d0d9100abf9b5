"""The commands that play a game: in a window, in a terminal, or with no view at all."""

import argparse
import io
import math
import sys
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path

from ..actors.schedulers.threads import ThreadScheduler
from ..actors.schedulers.virtual import VirtualScheduler
from ..core.errors import BadInput
from ..core.process.tuning import tune_process
from ..games.frenzy.game import Frenzy
from ..games.kit.arcade import UNSEEN_SECONDS, Arcade
from ..games.kit.script import Script, load_script
from ..trace.output import ensure_writable
from .kit.arguments import Parser, draw_seed, seconds
from .kit.no_pygame import NO_PYGAME, is_about_pygame
from .kit.report import notify
from .kit.signals import Signals
from .plan import Play
from .running import run_with_signals

DEMO_SECONDS = 60.0


def add_play_options(parser: Parser) -> None:
    parser.add_seed()
    parser.set_defaults(seed=None)  # so that a window can tell that it may choose
    parser.add_argument("--seconds", type=seconds, metavar="T", help="stop after T seconds, paused time included")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--headless", action="store_true", help="real threads and real time, no display")
    where.add_argument("--virtual", action="store_true", help="one thread and virtual time, as fast as it goes")
    where.add_argument("--terminal", action="store_true", help="play in the terminal (Frenzy only)")
    parser.add_argument("--script", type=Path, metavar="FILE", help="timed input: SECONDS ACTION [ARGUMENTS] a line")
    parser.flag("--bot", "let the built-in player play")
    parser.add_trace()
    parser.flag("--json", "print the summary as JSON at the end")


def play_game(game: Arcade, arguments: argparse.Namespace) -> int:
    seed = draw_seed() if arguments.seed is None else arguments.seed
    script = None if arguments.script is None else load_script(arguments.script, game.actions(seed))
    if script is not None and (notice := script.empty_notice()):
        notify(notice)
    any_seed = arguments.seed is None and script is None  # a script was checked against this seed's board
    play = Play(game, seed, arguments.seconds, script, arguments.bot, arguments.trace, arguments.json, any_seed)
    if play.trace is not None:
        ensure_writable(play.trace)
    tune_process()
    with Signals() as signals:
        if arguments.headless or arguments.virtual:
            status = play_unseen(play, signals, virtual=arguments.virtual)
        elif arguments.terminal:
            status = play_in_terminal(play, signals)
        else:
            status = play_where_possible(play, signals)
        return signals.status(status)


def play_unseen(play: Play, signals: Signals, *, virtual: bool, to_the_end: bool = False) -> int:
    game = play.game
    scheduler = VirtualScheduler(game, play.seed) if virtual else ThreadScheduler(game, play.seed)
    until = play.prepare(scheduler, UNSEEN_SECONDS, one_game=not to_the_end)
    used_up_at = math.inf if to_the_end else (play.script or Script()).used_up_at

    def done() -> bool:
        return scheduler.has_passed(used_up_at) and game.ended(scheduler.cast)

    outcome = run_with_signals(scheduler, play.trace, signals, lambda: scheduler.advance(until, done))
    return play.report(scheduler, outcome, as_text=True)


def play_in_terminal(play: Play, signals: Signals) -> int:
    from ..ui.play.terminal import TerminalView
    from ..ui.store.saves import Saves, saves_path

    if not isinstance(play.game, Frenzy):
        raise BadInput(f"--terminal is for Frenzy only; {play.game.title} needs a window")
    if not _in_a_terminal():
        raise BadInput("--terminal needs a terminal to read keys from and draw on")
    saves = Saves(saves_path(), notify, read_only=not play.by_hand)
    scheduler = ThreadScheduler(play.game, play.seed)
    view = TerminalView(play.game, scheduler, saves, sets_records=play.is_ranked)
    scheduler.deadline = play.prepare(scheduler, math.inf)

    def drive() -> None:
        with view.screen():
            view.run()

    # Whatever is said during play would vanish with the game's screen, so it waits until the end.
    with redirect_stderr(io.StringIO()) as said:
        outcome = run_with_signals(scheduler, play.trace, signals, drive)
    if said.getvalue():
        notify(said.getvalue().rstrip())
    return play.report(scheduler, outcome, as_text=True)


def play_where_possible(play: Play, signals: Signals) -> int:
    try:
        from .windowed import play_in_window  # pygame takes a while to load
    except ImportError as error:
        if not is_about_pygame(error):
            raise
        notify(f"frenzy: {NO_PYGAME}")
        return play_without_window(play, signals, "There can be no window")
    status = play_in_window(play, signals)
    return play_without_window(play, signals, "No display was found") if status is None else status


def play_without_window(play: Play, signals: Signals, reason: str) -> int:
    if not play.by_hand or play.seconds is not None or play.json:
        notify(f"{reason}, so the game runs headless.")
        return play_unseen(play, signals, virtual=False)
    if isinstance(play.game, Frenzy) and _in_a_terminal():
        notify(f"{reason}, so Frenzy plays in this terminal.")
        return play_in_terminal(play, signals)
    notify(f"{reason}, so here is a minute of the bot's play, in virtual time.")
    demo = replace(play, bot=True, seconds=DEMO_SECONDS)
    return play_unseen(demo, signals, virtual=True, to_the_end=isinstance(play.game, Frenzy))


def _in_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and (sys.stdout.isatty() or sys.stderr.isatty())
