"""The entry of Cats vs. Mice in the catalogue."""

import re
from argparse import Namespace
from pathlib import Path

from ...core.errors import BadInput
from ..kit.entry import Entry, Option
from .bugs.double_spend import DoubleSpend
from .endless import ENDLESS, Endless
from .game import CatsVsMice
from .level import Options
from .level_file import built_in, load_level
from .rules import LEVELS


def _from_command(arguments: Namespace) -> CatsVsMice:
    if arguments.endless:
        return Endless(ENDLESS)
    level = "1" if arguments.level is None else arguments.level
    if not re.fullmatch(r"-?[0-9]{1,9}", level):
        return CatsVsMice(Options(load_level(Path(level))))
    if not 1 <= int(level) <= LEVELS:
        raise BadInput(f"there is no level {level}: --level takes 1 to {LEVELS}, or a file")
    return CatsVsMice(built_in(int(level)))


ENTRY = Entry(
    description="Place cats on a kitchen floor to keep the mice from the Cheese Feast.",
    summary="keep waves of mice from the cheese",
    options=Options,
    modes=(CatsVsMice, Endless),
    usual_games=lambda: [CatsVsMice(built_in(1)), Endless(ENDLESS)],
    command_options=(
        Option("--level", f"1 to {LEVELS} (default 1), or a TOML file", str, "K|FILE", group="mice"),
        Option("--endless", "ever harder waves, for a record", group="mice"),
    ),
    from_command=_from_command,
    bugs=(DoubleSpend,),
)
