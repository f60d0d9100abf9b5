"""The commands that name a game, and their own options."""

import difflib
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from ..games.cats_vs_mice import level as cats_level
from ..games.cats_vs_mice.game import CatsVsMice
from ..games.cats_vs_mice.level_file import built_in, load_level
from ..games.cats_vs_mice.rules import LEVELS
from ..games.color_wars import rules as color_wars_rules
from ..games.color_wars.drawing import load_drawing
from ..games.color_wars.game import ColorWars
from ..games.frenzy import rules
from ..games.frenzy.game import Frenzy
from ..runtime.errors import BadInput
from ..runtime.release import RELEASE
from ..runtime.tuning import tune_process
from .arguments import Parser, whole
from .play import add_play_options, play_game
from .report import BAD_INPUT, notify
from .signals import Signals

OVERVIEW = """\
other commands, each with its own --help:
  frenzy menu            pick a game and see the best scores
  frenzy color-wars      race two rivals to fill a pattern
  frenzy cats-vs-mice    keep waves of mice from the cheese
  frenzy stress          run thousands of enemy threads, and measure them
  frenzy trace           read, explain, check, replay or export a recorded run
  frenzy explore         hunt for a race over many hostile schedules

examples:
  frenzy 20 --rush --motion mixed
  frenzy --virtual --bot --seconds 60 --trace run.jsonl
  frenzy trace replay run.jsonl
"""


def frenzy(words: Sequence[str], commands: Collection[str]) -> int:
    parser = Parser(
        "frenzy",
        "Frenzy: eat as many enemies as you can before one eats you. Each runs on its own thread.\n"
        "Arrows or WASD move, a click adds an enemy, P pauses, H shows all keys and Q quits.",
        OVERVIEW,
    )
    parser.add_argument(
        "size",
        nargs="?",
        default=str(rules.DEFAULT_SIZE),
        metavar="N",
        help=f"board size, {rules.SMALLEST} to {rules.LARGEST} (default {rules.DEFAULT_SIZE})",
    )
    parser.flag("--rush", "ever more and faster enemies: the mode to play for a record")
    parser.add_argument("--motion", choices=(*rules.MOTIONS, "mixed"), default="stairs", help="how enemies walk")
    add_play_options(parser)
    parser.add_argument("--version", action="version", version=f"frenzy {RELEASE}")
    # A mistyped command is followed by that command's words, so N is judged before the rest.
    first = words[0] if words and not re.match(r"--|-h$", words[0]) else None
    size = parser.parse_known_args(words)[0].size if first is None else first
    if size in commands:
        parser.error(f"the command comes first, before any option: frenzy {size} ...")
    if not re.fullmatch(r"[0-9]{1,9}", size) or not rules.SMALLEST <= int(size) <= rules.LARGEST:
        notify(f"Usage: board size N must be between {rules.SMALLEST} and {rules.LARGEST}")
        for command in difflib.get_close_matches(size.lower(), commands, n=1):
            notify(f"Did you mean: frenzy {command}")
        return BAD_INPUT
    arguments = parser.parse_args(words)
    return play_game(Frenzy(rules.Options(int(size), arguments.rush, arguments.motion)), arguments)


def color_wars(words: Sequence[str]) -> int:
    parser = Parser("frenzy color-wars", "Place orange on a pattern of lines, and race blue and pink to fill it.")
    field = parser.add_mutually_exclusive_group()
    level = whole(1, color_wars_rules.HIGHEST_LEVEL)
    field.add_argument("--level", type=level, metavar="K", help="begin at this level (default 1)")
    field.add_argument("--board", type=Path, metavar="FILE", help="play a drawing of # B and P")
    add_play_options(parser)
    arguments = parser.parse_args(words)
    drawing = None if arguments.board is None else load_drawing(arguments.board)
    return play_game(ColorWars(color_wars_rules.Options(arguments.level or 1, drawing)), arguments)


def cats_vs_mice(words: Sequence[str]) -> int:
    parser = Parser("frenzy cats-vs-mice", "Place cats on a kitchen floor to keep the mice from the Cheese Feast.")
    parser.add_argument("--level", default="1", metavar="K|FILE", help=f"1 to {LEVELS} (default 1), or a TOML file")
    add_play_options(parser)
    arguments = parser.parse_args(words)
    if not re.fullmatch(r"-?[0-9]{1,9}", arguments.level):
        options = cats_level.Options(load_level(Path(arguments.level)))
    elif 1 <= int(arguments.level) <= LEVELS:
        options = built_in(int(arguments.level))
    else:
        raise BadInput(f"there is no level {arguments.level}: --level takes 1 to {LEVELS}, or a file")
    return play_game(CatsVsMice(options), arguments)


def menu(words: Sequence[str]) -> int:
    Parser("frenzy menu", "Pick a game, and see the best scores.").parse_args(words)
    from .windowed import play_in_window

    tune_process()
    with Signals() as signals:
        status = play_in_window(None, signals)
        if status is None:
            raise BadInput("no display was found for the menu; frenzy --terminal needs none")
        return signals.status(status)
