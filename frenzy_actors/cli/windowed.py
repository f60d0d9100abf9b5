"""Play in the window: one game after another, with the menu between them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..actors.schedulers.threads import ThreadScheduler
from ..games.arcade import Arcade
from ..ui.desk import Desk
from ..ui.menu import Menu
from ..ui.saves import Saves, saves_path
from ..ui.showcase import SCENES
from ..ui.sounds import Speaker
from ..ui.window import NoDisplay, Window
from ..ui.window_view import WindowView
from .arguments import draw_seed
from .plan import Play
from .report import FINISHED, notify
from .running import run_with_signals
from .signals import Signals


@contextmanager
def open_desk(*, read_only: bool) -> Iterator[Desk]:
    window = Window()
    try:
        yield Desk(window, Speaker(), Saves(saves_path(), notify, read_only=read_only))
    finally:
        window.close()


def play_in_window(play: Play | None, signals: Signals) -> int | None:
    """Begin with a game, or else at the menu. Returns the exit status, or None if there is no display."""
    status = FINISHED
    try:
        with open_desk(read_only=play is not None and not play.by_hand) as desk:
            play = play or _from_menu(desk, signals)
            while play is not None:
                view, ending = _play_one(play, desk, signals)
                status = max(status, ending)
                play = _from_menu(desk, signals, play.game) if view.wants_menu else _afresh(view.next_game)
    except NoDisplay:
        return None
    return status


def _from_menu(desk: Desk, signals: Signals, just_played: Arcade | None = None) -> Play | None:
    menu = Menu(desk, just_played)
    signals.on_signal(menu.leave)
    return _afresh(menu.choose())


def _afresh(game: Arcade | None) -> Play | None:
    """The command line's options, such as --trace, were for the game that it named."""
    return None if game is None else Play(game, draw_seed(), any_seed=True)


def _play_one(play: Play, desk: Desk, signals: Signals) -> tuple[WindowView, int]:
    if play.any_seed:
        dealt, seed = play.game.dealt(draw_seed)
        play = replace(play, game=dealt, seed=seed)
    game = play.game.attended() if play.by_hand else play.game
    scheduler = ThreadScheduler(game, play.seed)
    view = WindowView(game, scheduler, SCENES[game.name, game.mode](game), desk, sets_records=play.by_hand)
    scheduler.deadline = play.prepare(scheduler, math.inf)
    return view, play.report(scheduler, run_with_signals(scheduler, play.trace, signals, view.run), as_text=False)
