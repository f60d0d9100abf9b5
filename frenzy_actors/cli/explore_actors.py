"""The part of `frenzy explore` for a `System` or a game. A search of threads does not load it."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial

from ..actors.engine import ActorEngine
from ..actors.searchable import Searchable
from ..core.errors import BadInput
from ..core.options import Options
from ..games.catalogue import BUGS, bug_named, named_game
from ..games.frenzy.game import Frenzy
from ..games.frenzy.own.loading import load_pieces
from ..games.frenzy.stress import StressGame
from ..trace.format import PLAIN
from ..trace.reader import Trace
from .kit.report import FINISHED, print_json
from .systems import game_of, load_system


def actor_engine(
    arguments: argparse.Namespace, options: Options, own: str | None, recorded: Trace | None
) -> ActorEngine:
    if arguments.watch:
        raise BadInput("--watch is for a program of plain threads; our own actors share no state")
    make: Callable[[], Searchable]
    if recorded is not None:
        make = partial(_recorded_program, arguments, own, recorded)
    elif own:
        make = partial(load_system, own, arguments.theirs)
    else:
        name = arguments.target or (bug_named(arguments.bug).name if arguments.bug else "frenzy")
        make = partial(named_game, name, arguments.bug)
    if arguments.enemy:
        make = partial(_with_enemies, make, arguments.enemy)
    elif recorded is not None and make().has_foreign_actors:
        raise BadInput(f"{recorded.path}: this run had pieces of a user's own. Name their code: --enemy FILE.py:Class")
    make().cast()  # so that a mistake shows here, and not in a worker
    return ActorEngine.of(make, options)


def _with_enemies(make: Callable[[], Searchable], enemies: Sequence[str]) -> Searchable:
    game = make()
    if not isinstance(game, Frenzy) or game.bug is not None or game.plays_itself:
        raise BadInput("--enemy is for a run of Frenzy with no planted bug, and no bot of your own")
    return game.with_pieces(load_pieces(enemies, is_searched=True))


def _recorded_program(arguments: argparse.Namespace, own: str | None, recorded: Trace) -> Searchable:
    if not own and recorded.header.mode in ("system", PLAIN):
        raise BadInput(f"{recorded.path}: this is a run of your own program: frenzy explore module:name --from ...")
    game = game_of(
        recorded, own, None if arguments.without_bug else arguments.bug or recorded.header.bug, arguments.theirs
    )
    if not own and arguments.target not in (None, game.name):
        raise BadInput(f"{recorded.path}: this is a run of {game.name}, not of {arguments.target}")
    if isinstance(game, StressGame) and not game.options.interval_ms:
        raise BadInput(f"{recorded.path}: a flat-out run cannot be played in virtual time; use frenzy trace replay")
    return game


def list_bugs(*, as_json: bool) -> int:
    bugs = [{"name": name, "game": game.name, "description": game.flaw} for name, game in BUGS.items()]
    if as_json:
        print_json({"bugs": bugs})
    else:
        print("\n".join("{name:<16}{game:<14}{description}".format(**bug) for bug in bugs))
    return FINISHED
