"""Scripts: timed input, one `SECONDS ACTION [ARGUMENTS]` a line."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..runtime.errors import BadInput, quoted
from ..runtime.messages import Message
from ..runtime.program import Cue
from .board import PLAYER, Cell, Pause, Restart, Resume
from .textfile import read_text

LATEST_SECONDS = 1_000_000


@dataclass(frozen=True)
class Action:
    """Makes a message from a line's arguments, or raises `ValueError` with the cause."""

    make: Callable[..., Message | None]
    arguments: str = ""


Actions = Mapping[str, Action]

_FOR_EVERY_GAME: Actions = {
    "pause": Action(Pause),
    "resume": Action(Resume),
    "restart": Action(Restart),
    "quit": Action(lambda: None),
}


@dataclass(frozen=True)
class Script:
    cues: Sequence[Cue] = ()
    quit_at: float = math.inf

    @property
    def used_up_at(self) -> float:
        if self.quit_at < math.inf:
            return self.quit_at
        return self.cues[-1].at if self.cues else 0.0


def parse_cell(column: str, row: str, columns: int, rows: int) -> Cell:
    for word in (column, row):
        if not re.fullmatch(r"[+-]?[0-9]{1,9}", word):
            raise ValueError(f"a column or a row is a whole number, not {quoted(word)}")
    if not (0 <= int(column) < columns and 0 <= int(row) < rows):
        raise ValueError(
            f"cell {column} {row} is off the board: columns run from 0 to {columns - 1}, and rows from 0 to {rows - 1}"
        )
    return int(column), int(row)


def load_script(path: Path, actions: Actions) -> Script:
    known = {**actions, **_FOR_EVERY_GAME}
    timed = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if words := line.partition("#")[0].split():
            try:
                timed.append((_parse_time(words[0]), _parse_action(words[1:], known)))
            except ValueError as error:
                raise BadInput(f"{path}, line {number}: {error}") from None
    cues: list[Cue] = []
    for at, message in sorted(timed, key=lambda entry: entry[0]):
        if message is None:
            return Script(cues, quit_at=at)
        cues.append(Cue(at, PLAYER, message))
    return Script(cues)


def _parse_time(word: str) -> float:
    if not re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", word):
        raise ValueError(f"a line begins with a time in seconds, such as 1.5, not {quoted(word)}")
    seconds = float(word)
    if seconds < 0:
        raise ValueError(f"the time {quoted(word)} is negative")
    if seconds > LATEST_SECONDS:
        raise ValueError(f"the time {quoted(word)} is past the limit of {LATEST_SECONDS:,} seconds")
    return seconds


def _parse_action(words: Sequence[str], known: Actions) -> Message | None:
    if not words:
        raise ValueError("an action must follow the time")
    name, *arguments = (word.lower() for word in words)
    if name not in known:
        raise ValueError(f"unknown action {quoted(words[0])}; this game has {', '.join(known)}")
    action = known[name]
    if len(arguments) != len(action.arguments.split()):
        raise ValueError(f"{name} takes {action.arguments or 'no arguments'}, and got {len(arguments)}")
    return action.make(*arguments)
