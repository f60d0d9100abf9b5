"""Color Wars' entry in the catalogue."""

from argparse import Namespace
from pathlib import Path

from ..kit.entry import Entry, Option
from .bugs.junction import Junction
from .cuts.game import Cuts
from .drawing import load_drawing
from .game import ColorWars
from .rules import HIGHEST_LEVEL, Options


def _from_command(arguments: Namespace) -> ColorWars:
    drawing = None if arguments.board is None else load_drawing(Path(arguments.board))
    return (Cuts if arguments.cuts else ColorWars)(Options(arguments.level or 1, drawing))


ENTRY = Entry(
    description="Place orange on a pattern of lines, and race blue and pink to fill it.",
    summary="race two rivals to fill a pattern",
    options=Options,
    modes=(ColorWars, Cuts),
    usual_games=lambda: [ColorWars(Options()), Cuts(Options())],
    command_options=(
        Option("--cuts", "cut one cell out of the lines before the race"),
        Option("--level", "begin at this level (default 1)", range(1, HIGHEST_LEVEL + 1), "K", group="field"),
        Option("--board", "play a drawing of # B and P", str, "FILE", group="field"),
    ),
    from_command=_from_command,
    bugs=(Junction,),
)
