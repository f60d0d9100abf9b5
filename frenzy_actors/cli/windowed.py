"""Play in the window: one game after another, with the menu between them."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace

from ..actors.schedulers.checkpoints import CheckpointedScheduler
from ..actors.schedulers.continued import ContinuedScheduler
from ..actors.schedulers.threads import ThreadScheduler
from ..core.errors import BadInput
from ..core.outcome import ReplayDiffers
from ..games.kit.arcade import Arcade
from ..games.reel import Rewind
from ..trace.output import Past
from ..trace.reader import Trace
from ..ui.audio.sounds import Speaker
from ..ui.desk import Desk
from ..ui.kit.window import NoDisplay, Window
from ..ui.menu.menu import Menu
from ..ui.play.window_view import COUNT_FROM, WindowView
from ..ui.replay.rewinding import Rewinding
from ..ui.scenes.catalogue import SCENES
from ..ui.store.library import Library, Recording
from ..ui.store.saves import Saves, saves_path
from .kit.arguments import draw_seed
from .kit.report import FAILED, FINISHED, notify
from .kit.signals import Signals
from .plan import Play
from .running import run_with_signals


@contextmanager
def open_desk(*, read_only: bool) -> Iterator[Desk]:
    window = Window()
    try:
        saves = Saves(saves_path(), notify, read_only=read_only)
        yield Desk(window, Speaker(), saves, Library(saves, notify))
    finally:
        window.close()


def play_in_window(play: Play | None, signals: Signals) -> int | None:
    """Begin with a game, or else at the menu. Returns the exit status, or None if there is no display."""
    try:
        with open_desk(read_only=play is not None and not play.by_hand) as desk:
            if play is not None and play.by_hand:
                play = replace(play, game=play.game.attended())
            return play_at(desk, play or _from_menu(desk, signals), signals)
    except NoDisplay:
        return None


def play_at(desk: Desk, play: Play | Rewind | None, signals: Signals) -> int:
    """One run after another, until the player quits. Returns the exit status."""
    status = FINISHED
    view = None
    while play is not None and not desk.window.closed:
        view, ending = _play_on(play, view, desk, signals) if isinstance(play, Rewind) else _play(play, desk, signals)
        status = max(status, ending)
        if view is None or view.wants_menu:
            view = None
            play = _from_menu(desk, signals, play.game)
        elif view.again is not None:
            play = Play(*view.again)
        else:
            play = _afresh(view.next_game)
    return status


def _from_menu(desk: Desk, signals: Signals, just_played: Arcade | None = None) -> Play | Rewind | None:
    menu = Menu(desk, just_played)
    signals.on_signal(menu.leave)
    return _afresh(menu.choose())


def _afresh(game: Arcade | Rewind | None) -> Play | Rewind | None:
    """The command line's options, such as --trace, were for the game that it named."""
    return Play(game.attended(), draw_seed(), any_seed=True) if isinstance(game, Arcade) else game


def _play(play: Play, desk: Desk, signals: Signals) -> tuple[WindowView, int]:
    if play.any_seed:
        dealt, seed = play.game.dealt(draw_seed)
        play = replace(play, game=dealt, seed=seed)
    scheduler = CheckpointedScheduler(play.game, play.seed)
    with desk.library.keeping(scheduler) as recording:
        view = _view(play.game, scheduler, desk, ranked=play.is_ranked)
        return view, _run(play, scheduler, view, recording, signals)


def _take_up(
    rewind: Rewind, before: WindowView | None, library: Library
) -> tuple[ContinuedScheduler, AbstractContextManager[Recording | None]]:
    """From a checkpoint if there is one, which is quick, and else from the start of the trace."""
    checkpoints = before.checkpoints_until(rewind.moment) if before else []
    if before is not None and rewind.trace is None:  # the oldest may have given way while the key was held
        checkpoints = checkpoints or before.checkpoints_until(math.inf)[:1]
    if before is None or not checkpoints:
        if rewind.trace is None:
            raise BadInput("that moment is no longer kept")
        scheduler = ContinuedScheduler(rewind.game, Trace(rewind.trace))
        return scheduler, library.keeping(scheduler)
    scheduler = ContinuedScheduler.from_checkpoints(rewind.game, before.seed, checkpoints)
    if before.recording is None or (size := checkpoints[-1].trace_size) is None:
        return scheduler, nullcontext()  # a trace that lacked its beginning would not replay
    return scheduler, library.keeping(scheduler, Past(before.recording.path, size))


def _play_on(rewind: Rewind, before: WindowView | None, desk: Desk, signals: Signals) -> tuple[WindowView | None, int]:
    """`before` showed the last run. There is no new view if the player did not wait, or the run cannot be taken up."""
    if before is not None and rewind.trace not in (None, before.recording and before.recording.path):
        before = None
    if before is not None:  # a game that was read from the trace lacks the code of the user's pieces
        rewind = replace(rewind, game=before.game)
    try:
        scheduler, keeping = _take_up(rewind, before, desk.library)
        with keeping as recording:
            if scheduler.checkpoints:  # a few seconds of the run, so the picture may stand and keys may wait
                deque(scheduler.catch_up(rewind.moment), maxlen=0)
            else:
                page = Rewinding(desk.window, scheduler.catch_up(rewind.moment), rewind.moment)
                signals.on_signal(page.quit)
                page.watch()
                if not page.done:
                    return None, FINISHED
            snapshot = rewind.game.snapshot(scheduler.cast)
            view = _view(rewind.game, scheduler, desk, ranked=False)
            if before is not None:
                view.take_over_from(before)
                # One rewound run replaces another, or a few rewinds would push every other run out.
                if rewind.trace is None and before.rewound and before.recording and recording:
                    desk.library.discard(before.recording)
            view.count_in(snapshot, 0 if rewind.trace is None else COUNT_FROM)
            return view, _run(Play(rewind.game, scheduler.seed), scheduler, view, recording, signals)
    except (BadInput, ReplayDiffers) as trouble:
        notify(f"frenzy: cannot play on: {trouble}")
        return None, FAILED


def _view(game: Arcade, scheduler: ThreadScheduler, desk: Desk, *, ranked: bool) -> WindowView:
    return WindowView(game, scheduler, SCENES[game.name, game.mode](game), desk, sets_records=ranked)


def _run(
    play: Play, scheduler: ThreadScheduler, view: WindowView, recording: Recording | None, signals: Signals
) -> int:
    view.stays = play.is_one_run
    view.keep_in(recording)
    scheduler.deadline = play.prepare(scheduler, math.inf)
    outcome = run_with_signals(scheduler, play.trace, signals, view.run)
    if recording is not None:
        recording.caption = view.caption
    return play.report(scheduler, outcome, as_text=False)
