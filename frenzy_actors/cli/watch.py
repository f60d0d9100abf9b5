"""`frenzy watch`: a run as its player saw it."""

from collections.abc import Sequence
from pathlib import Path

from ..core.errors import BadInput
from ..core.process.tuning import tune_process
from ..games.reel import RecordedReel
from ..ui.store.library import Library
from ..ui.store.saves import Saves, saves_path
from .kit.arguments import Parser
from .kit.report import FAILED, FINISHED, notify
from .kit.signals import Signals


def watch(words: Sequence[str]) -> int:
    parser = Parser("frenzy watch", "Watch a run as its player saw it, and play on from any moment.")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a game's trace (default: your latest run)")
    reel = RecordedReel(parser.parse_args(words).file or latest_run(), notify)
    from ..ui.kit.window import NoDisplay
    from ..ui.replay.playback import Playback  # pygame takes a while to load
    from .windowed import open_desk, play_at

    tune_process()
    try:
        with Signals() as signals, open_desk(read_only=False) as desk:
            desk.show(f"Watching {reel.game.title}")
            playback = Playback(desk, reel, way_out="Quit")
            signals.on_signal(playback.quit)
            playback.watch()
            if reel.trouble is not None:
                notify(reel.trouble)
            status = FINISHED if reel.trouble is None else FAILED
            if playback.rewind is not None:
                status = max(status, play_at(desk, playback.rewind, signals))
            return signals.status(status)
    except NoDisplay:
        raise BadInput("no display was found to watch on; frenzy trace show needs none") from None


def latest_run() -> Path:
    library = Library(Saves(saves_path(), notify, read_only=True), notify)
    if not (runs := library.runs()):
        raise BadInput(f"there is no run in {library.folder} yet: play a game in a window, or name a FILE")
    return runs[0].path
