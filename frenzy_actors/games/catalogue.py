"""The fixed table of built-in games. A trace can name an entry of it, and nothing else."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from ..actors.engine import ActorEngine
from ..core.errors import BadInput, printable, quoted
from ..core.options import Options
from ..trace.reader import Trace
from .kit.arcade import Arcade
from .kit.entry import Entry

#: Each game's folder, both here and in ui/scenes, in the menu's order.
FOLDERS = ("frenzy", "color_wars", "cats_vs_mice")

_ENTRIES: list[Entry] = [importlib.import_module(f".{folder}.entry", __package__).ENTRY for folder in FOLDERS]
GAMES = {entry.name: entry for entry in _ENTRIES}
BUGS = {str(game.bug): game for entry in _ENTRIES for game in entry.bugs}


def named_game(name: str, bug: str | None = None) -> Arcade:
    """A game for the search, whose scenarios cover every mode unless a bug is swapped in."""
    if name not in GAMES:
        raise BadInput(f"unknown game {quoted(name)}; the games are {', '.join(GAMES)}, or module:name for your own")
    classic, *others = GAMES[name].usual_games()
    if bug is not None:
        return _with_bug(name, bug)(classic.options)
    classic.other_modes = others
    return classic


def game_engine(name: str, bug: str | None = None, options: Options | None = None) -> ActorEngine:
    return ActorEngine.of(partial(named_game, name, bug), options or Options())


def recorded_game(trace: Trace, bug: str | None) -> Arcade:
    header = trace.header
    if header.mode == "system":
        raise BadInput(
            f"{trace.path}: this is a run of {quoted(header.game)}, which is not built in. "
            "Say where to find it with --system module:name"
        )
    try:
        entry = GAMES.get(header.game)
        modes: dict[str, Callable[[Any], Arcade]] = {} if entry is None else {each.mode: each for each in entry.modes}
        if entry is None or header.mode not in modes:
            raise BadInput(f"unknown game {quoted(header.game)} in mode {quoted(header.mode)}")
        make = modes[header.mode] if bug is None else _with_bug(header.game, bug)
        return make(msgspec.convert(header.options, entry.options))
    except (BadInput, msgspec.ValidationError) as error:
        raise BadInput(f"{trace.path}, line 1: {printable(str(error))}") from None


def bug_named(bug: str) -> type[Arcade]:
    if bug not in BUGS:
        raise BadInput(f"unknown bug {quoted(bug)}; the bugs are {', '.join(BUGS)}")
    return BUGS[bug]


def _with_bug(name: str, bug: str) -> Callable[[Any], Arcade]:
    game = bug_named(bug)
    if game.name != name:
        raise BadInput(f"the bug {bug} is in {game.name}, not in {name}")
    return game
