"""Frenzy's entry in the catalogue."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

from ...core.errors import BadInput
from ..kit.entry import Entry, Option
from .bugs.check_then_act import CheckThenAct
from .bugs.ghost_move import GhostMove
from .bugs.late_spawn import LateSpawn
from .game import Frenzy
from .own.loading import load_pieces
from .rules import DEFAULT_SIZE, MOTIONS, Options
from .stress import StressGame
from .swarm.game import Swarm, swarm_options
from .swarm.rules import DEFAULT_ENEMIES, MOST_ENEMIES
from .waves.game import Waves


def _from_command(arguments: Namespace) -> Frenzy:
    game = _mode(arguments)
    if not (arguments.enemy or arguments.player):
        return game
    if arguments.enemy and arguments.motion is not None:
        raise BadInput("--motion does not go with --enemy: your enemies choose their own steps")
    if arguments.player and arguments.bot:
        raise BadInput("--player takes the place of --bot: give one of them")
    with redirect_stdout(sys.stderr):
        return game.with_pieces(load_pieces(arguments.enemy or (), arguments.player))


def _mode(arguments: Namespace) -> Frenzy:
    size = None if arguments.size is None else int(arguments.size)
    if arguments.swarm:
        if arguments.motion is not None:
            raise BadInput("--motion does not go with --swarm, in which each enemy draws its own")
        return Swarm(swarm_options(arguments.enemies, size))
    if arguments.enemies is not None:
        raise BadInput("--enemies is for --swarm, and for frenzy stress")
    if arguments.waves:
        if arguments.motion is not None:
            raise BadInput("--motion does not go with --waves, in which each wave brings its own motions")
        return Waves(Options(size or DEFAULT_SIZE))
    return Frenzy(Options(size or DEFAULT_SIZE, arguments.rush, arguments.motion or "stairs"))


ENTRY = Entry(
    description=(
        "Frenzy: eat as many enemies as you can before one eats you. Each runs on its own thread.\n"
        "Arrows or WASD move, a click adds an enemy, P pauses, H shows all keys and Q quits."
    ),
    summary="eat the enemies before one eats you",
    options=Options,
    modes=(Frenzy, Waves, Swarm, StressGame),
    usual_games=lambda: [Frenzy(Options(DEFAULT_SIZE)), Waves(Options(DEFAULT_SIZE)), Swarm(swarm_options())],
    command_options=(
        Option("--waves", "ever faster waves, with combos, pickups and a top-ten table", group="mode"),
        Option("--rush", "ever more and faster enemies, with no break", group="mode"),
        Option("--swarm", "hundreds of enemies that grow by eating each other, on a huge board", group="mode"),
        Option("--enemies", f"how many, with --swarm (default {DEFAULT_ENEMIES})", range(1, MOST_ENEMIES + 1), "COUNT"),
        Option("--motion", "how enemies walk (default stairs)", (*MOTIONS, "mixed")),
        Option("--enemy", "an enemy of your own (may be repeated)", str, "FILE.py:Class", repeats=True),
        Option("--player", "let a bot of your own play", str, "FILE.py:Class"),
    ),
    from_command=_from_command,
    bugs=(GhostMove, CheckThenAct, LateSpawn),
)
