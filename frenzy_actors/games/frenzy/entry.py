"""Frenzy's entry in the catalogue."""

from argparse import Namespace

from ..entry import Entry, Option
from .bugs.check_then_act import CheckThenAct
from .bugs.ghost_move import GhostMove
from .bugs.late_spawn import LateSpawn
from .game import Frenzy
from .rules import DEFAULT_SIZE, MOTIONS, Options
from .stress import Swarm


def _from_command(arguments: Namespace) -> Frenzy:
    return Frenzy(Options(int(arguments.size), arguments.rush, arguments.motion or "stairs"))


ENTRY = Entry(
    description=(
        "Frenzy: eat as many enemies as you can before one eats you. Each runs on its own thread.\n"
        "Arrows or WASD move, a click adds an enemy, P pauses, H shows all keys and Q quits."
    ),
    summary="eat the enemies before one eats you",
    options=Options,
    modes=(Frenzy, Swarm),
    usual_games=lambda: [Frenzy(Options(DEFAULT_SIZE))],
    command_options=(
        Option("--rush", "ever more and faster enemies, with no break"),
        Option("--motion", "how enemies walk (default stairs)", (*MOTIONS, "mixed")),
    ),
    from_command=_from_command,
    bugs=(GhostMove, CheckThenAct, LateSpawn),
)
