"""The fixed table of built-in games. A trace can name an entry of it, and nothing else."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from ..runtime.errors import BadInput, printable, quoted
from ..trace.reader import Trace
from .arcade import Arcade
from .cats_vs_mice import level as cats_level
from .cats_vs_mice.bugs.double_spend import DoubleSpend
from .cats_vs_mice.game import CatsVsMice
from .cats_vs_mice.level_file import built_in
from .color_wars import rules as color_wars_rules
from .color_wars.bugs.junction import Junction
from .color_wars.game import ColorWars
from .frenzy import rules as frenzy_rules
from .frenzy.bugs.check_then_act import CheckThenAct
from .frenzy.bugs.ghost_move import GhostMove
from .frenzy.bugs.late_spawn import LateSpawn
from .frenzy.game import Frenzy
from .frenzy.stress import Swarm

BUGS = {str(game.bug): game for game in (GhostMove, CheckThenAct, LateSpawn, Junction, DoubleSpend)}


@dataclass(frozen=True)
class _Entry:
    #: By mode.
    makers: dict[str, Callable[[Any], Arcade]]
    options: type
    usual_options: Callable[[], object]


GAMES = {
    Frenzy.name: _Entry(
        {"play": Frenzy, "stress": Swarm},
        frenzy_rules.Options,
        lambda: frenzy_rules.Options(frenzy_rules.DEFAULT_SIZE),
    ),
    ColorWars.name: _Entry({"play": ColorWars}, color_wars_rules.Options, color_wars_rules.Options),
    CatsVsMice.name: _Entry({"play": CatsVsMice}, cats_level.Options, lambda: built_in(1)),
}


def named_game(name: str, bug: str | None = None) -> Arcade:
    if name not in GAMES:
        raise BadInput(f"unknown game {quoted(name)}; the games are {', '.join(GAMES)}, or module:name for your own")
    return _maker(name, "play", bug)(GAMES[name].usual_options())


def recorded_game(trace: Trace, bug: str | None) -> Arcade:
    header = trace.header
    if header.mode == "system":
        raise BadInput(
            f"{trace.path}: this is a run of {quoted(header.game)}, which is not built in. "
            "Say where to find it with --system module:name"
        )
    try:
        if header.game not in GAMES or header.mode not in GAMES[header.game].makers:
            raise BadInput(f"unknown game {quoted(header.game)} in mode {quoted(header.mode)}")
        return _maker(header.game, header.mode, bug)(msgspec.convert(header.options, GAMES[header.game].options))
    except (BadInput, msgspec.ValidationError) as error:
        raise BadInput(f"{trace.path}, line 1: {printable(str(error))}") from None


def _maker(name: str, mode: str, bug: str | None) -> Callable[[Any], Arcade]:
    if bug is None:
        return GAMES[name].makers[mode]
    if bug not in BUGS:
        raise BadInput(f"unknown bug {quoted(bug)}; the bugs are {', '.join(BUGS)}")
    if BUGS[bug].name != name:
        raise BadInput(f"the bug {bug} is in {BUGS[bug].name}, not in {name}")
    return BUGS[bug]
