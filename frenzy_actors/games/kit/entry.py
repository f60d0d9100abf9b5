"""How a game declares itself to the commands, the menu, the search and the trace tools."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .arcade import Arcade


@dataclass(frozen=True)
class Option:
    """One of a game's own options on the command line."""

    flag: str
    help: str
    #: What follows the flag: nothing, a whole number in a range, one of some words, or any text.
    takes: range | tuple[str, ...] | type[str] | None = None
    metavar: str | None = None
    #: Options that name the same group exclude each other.
    group: str | None = None
    #: Whether it may be given more than once.
    repeats: bool = False


@dataclass(frozen=True)
class Entry:
    #: One sentence for the command's help, and a few words for the list of commands.
    description: str
    summary: str
    #: The struct that a trace's `options` are read into.
    options: type
    #: A class for each mode that a trace may name.
    modes: Sequence[type[Arcade]]
    #: A usual game of each mode that a person can play, the classic one first.
    usual_games: Callable[[], Sequence[Arcade]]
    command_options: Sequence[Option]
    #: Makes the game that the parsed options ask for, or raises `BadInput`.
    from_command: Callable[[Namespace], Arcade]
    bugs: Sequence[type[Arcade]] = ()

    @property
    def name(self) -> str:
        return self.modes[0].name
