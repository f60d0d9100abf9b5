"""The process in which a bot plays. bout.py starts it, and reads what it leaves in a folder.

Each game is the one that `frenzy --waves --virtual --player BOT --seed S` plays. The user's files are run afresh for
each, so that no game depends on the one before.
"""

import faulthandler
import os
import random
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import msgspec

from ..actors.running import run_and_record
from ..actors.schedulers.deputy import Stopwatch
from ..actors.schedulers.virtual import VirtualScheduler
from ..core.errors import BadInput
from ..core.origin import Origin, origin_of_module
from ..core.process.tuning import one_core, tune_process
from ..games.frenzy.own.actors import Bot, Breed, Enemy, OwnPiece
from ..games.frenzy.own.loading import Kennel, Reference, load_module, piece_in, pieces_in
from ..games.frenzy.rules import BOT, DEFAULT_SIZE, Options
from ..games.frenzy.waves.game import Waves
from ..games.kit.arcade import UNSEEN_SECONDS
from .bout import BOUT, RESULTS, STACKS, Bout, Code, Game, Listing

#: For one game, and for one call that lets no other thread run, such as a vast power.
GAME_SECONDS, FROZEN_SECONDS = 120.0, 10.0

_OURS = frozenset(sys.modules)


def play(bout: Bout, seed: int) -> Game:
    random.seed(seed)  # for a piece that draws from the module, and not from self.random
    try:
        kennel = _load(bout)
    except BadInput as error:
        return Game(seed, 0, (str(error),), stalled=True)
    game = Waves(Options(DEFAULT_SIZE)).with_pieces(kennel)

    def drive(scheduler: VirtualScheduler) -> None:
        if bout.bot is None:
            bot = game.bot()
            bot.plays_on = False
            scheduler.add(BOT, bot)
        scheduler.advance(UNSEEN_SECONDS, lambda: game.ended(scheduler.cast))

    trace = None if bout.trace is None else Path(bout.trace)
    outcome = run_and_record(lambda: VirtualScheduler(game, seed), drive, watched=False, trace=trace)[1]
    if not outcome.ok:
        return Game(seed, 0, (outcome.failure or "it broke a law of the game",))
    faults = [each for each in outcome.summary["faults"] if each["actor"] == BOT]
    theirs = next((each["text"] for each in outcome.summary["faults"] if each["actor"] != BOT), None)
    stalled = any(each["kind"] == "hang" for each in faults)
    return Game(seed, outcome.summary["score"], tuple(each["text"] for each in faults), stalled, theirs)


def _load(bout: Bout) -> Kennel:
    for name in [name for name in sys.modules if name not in _OURS and origin_of_module(name) is Origin.USER]:
        del sys.modules[name]  # what the last game's files imported
    codes = [*bout.enemies, *filter(None, [bout.bot])]
    modules = {file: load_module(Path(file), source) for file, source in {c.file: c.source for c in codes}.items()}

    def breed(code: Code, role: type[OwnPiece]) -> Breed:
        return Breed(piece_in(modules[code.file], Reference(Path(code.file), code.name), role))

    return Kennel([breed(each, Enemy) for each in bout.enemies], None if bout.bot is None else breed(bout.bot, Bot))


def _results(bout: Bout) -> Iterator[Game | Listing]:
    if not bout.seeds and (code := bout.bot) is not None:
        try:
            yield Listing(tuple(pieces_in(load_module(Path(code.file), code.source), Bot)))
        except BadInput as error:
            yield Listing(fault=str(error))
    for seed in bout.seeds:
        yield (game := play(bout, seed))
        if game.stalled:  # its thread may be with us for good
            return


class _Clock:
    """Ends this process if a game takes too long, or the arena has gone."""

    def __init__(self, stacks: TextIO) -> None:
        self.game = Stopwatch()
        self._stacks = stacks
        faulthandler.dump_traceback_later(FROZEN_SECONDS, file=stacks, exit=True)
        threading.Thread(target=self._wind, daemon=True).start()
        threading.Thread(target=self._end_with_the_arena, daemon=True).start()

    def _wind(self) -> None:
        """faulthandler needs no GIL, so it goes off whatever has stopped this thread."""
        while self.game.seconds < GAME_SECONDS:
            faulthandler.dump_traceback_later(FROZEN_SECONDS, file=self._stacks, exit=True)
            time.sleep(FROZEN_SECONDS / 10)
            self.game.lap(FROZEN_SECONDS / 10)

    def _end_with_the_arena(self) -> None:
        os.read(0, 1)
        os._exit(1)


def main(folder: Path) -> None:
    bout = msgspec.json.decode((folder / BOUT).read_bytes(), type=Bout)
    tune_process()
    with (folder / STACKS).open("w") as stacks, (folder / RESULTS).open("ab", buffering=0) as results, one_core():
        clock = _Clock(stacks)
        for result in _results(bout):
            results.write(msgspec.json.encode(result) + b"\n")
            clock.game = Stopwatch()
        os._exit(0)  # whatever threads the bot has left


if __name__ == "__main__":
    main(Path(sys.argv[1]))
