"""The commands that name a game, and their own options."""

import difflib
import re
from collections.abc import Collection, Sequence
from typing import Any

from ..core.errors import BadInput, printable
from ..core.process.tuning import tune_process
from ..core.release import RELEASE
from ..games.catalogue import GAMES
from ..games.frenzy import rules
from ..games.kit.entry import Entry
from .kit.arguments import Parser, whole
from .kit.report import BAD_INPUT, notify
from .kit.signals import Signals
from .play import add_play_options, play_game

#: The game that `frenzy` plays when no command is given. Each other game is a command.
_FRENZY, *_OTHERS = GAMES.values()
_GAME_COMMANDS = {entry.name: entry for entry in _OTHERS}
_GAME_LINES = "\n".join(f"  frenzy {entry.name:<16}{entry.summary}" for entry in _OTHERS)

OVERVIEW = f"""\
where to begin:
  to play                frenzy --waves, frenzy --swarm, or frenzy menu
  to write a piece       frenzy --enemy mine.py:Coward, then frenzy arena
  to learn about races   frenzy lab
  to test your threads   frenzy explore program.py:main, or pytest --frenzy-runs 100

other commands, each with its own --help:
  frenzy menu            pick a game and see the best scores
{_GAME_LINES}
  frenzy watch           see a run as its player saw it, and play on from any moment
  frenzy arena           rank your own bots on the same games
  frenzy lab             be the scheduler and break a program, then fix it
  frenzy explore         search a game or your own program for a race
  frenzy thread-safe     check whether a class is thread-safe, with no test written
  frenzy run             run your own program on real threads, and record it
  frenzy trace           read, explain, check, replay or export a recorded run
  frenzy stress          run thousands of enemy threads, and measure them

examples:
  frenzy 20 --rush --motion mixed
  frenzy --virtual --bot --seconds 60 --trace run.jsonl
  frenzy trace replay run.jsonl
"""


def game(words: Sequence[str], commands: Collection[str]) -> int:
    """Play the game that the first word names, or else Frenzy."""
    if not words or words[0] not in _GAME_COMMANDS:
        return _frenzy(words, [*commands, *_GAME_COMMANDS])
    entry = _GAME_COMMANDS[words[0]]
    arguments = _parser(f"frenzy {entry.name}", entry).parse_args(words[1:])
    return play_game(entry.from_command(arguments), arguments)


def _parser(command: str, entry: Entry, epilog: str | None = None) -> Parser:
    parser = Parser(command, entry.description, epilog)
    names = dict.fromkeys(option.group for option in entry.command_options if option.group)
    groups = {name: parser.add_mutually_exclusive_group() for name in names}
    for option in entry.command_options:
        how: dict[str, Any]
        if option.takes is None:
            how = {"action": "store_true"}
        elif isinstance(option.takes, range):
            how = {"type": whole(option.takes[0], option.takes[-1]), "metavar": option.metavar}
        elif isinstance(option.takes, tuple):
            how = {"choices": option.takes}
        else:
            how = {"metavar": option.metavar, "action": "append" if option.repeats else "store"}
        (groups[option.group] if option.group else parser).add_argument(option.flag, help=option.help, **how)
    add_play_options(parser)
    return parser


def _frenzy(words: Sequence[str], commands: Collection[str]) -> int:
    parser = _parser("frenzy", _FRENZY, OVERVIEW)
    parser.add_argument(
        "size",
        nargs="?",
        metavar="N",
        help=f"board size, {rules.SMALLEST} to {rules.LARGEST} (default {rules.DEFAULT_SIZE})",
    )
    parser.add_argument("--version", action="version", version=f"frenzy {RELEASE}")
    # A mistyped command is followed by that command's words, so N is judged before the rest.
    first = words[0] if words and not re.match(r"--|-[^\W\d]", words[0]) else None
    size = parser.parse_known_args(words)[0].size if first is None else first
    if size is not None and re.search(r"\.py(:\w+)?\Z", size, re.IGNORECASE):
        parser.error(f"a piece of your own follows --enemy or --player, such as --enemy {printable(size)}")
    if size in commands:
        parser.error(f"the command comes first, before any option: frenzy {size} ...")
    if size is not None and not (re.fullmatch(r"[0-9]{1,9}", size) and rules.SMALLEST <= int(size) <= rules.LARGEST):
        notify(f"Usage: board size N must be between {rules.SMALLEST} and {rules.LARGEST}")
        for command in difflib.get_close_matches(size.lower(), commands, n=1, cutoff=0.7):
            notify(f"Did you mean: frenzy {command}")
        return BAD_INPUT
    arguments = parser.parse_args(words)
    return play_game(_FRENZY.from_command(arguments), arguments)


def menu(words: Sequence[str]) -> int:
    Parser("frenzy menu", "Pick a game, and see the best scores.").parse_args(words)
    from .windowed import play_in_window

    tune_process()
    with Signals() as signals:
        status = play_in_window(None, signals)
        if status is None:
            raise BadInput("no display was found for the menu; frenzy --terminal needs none")
        return signals.status(status)
