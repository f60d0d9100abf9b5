"""Scripts: timed input, one `SECONDS ACTION [ARGUMENTS]` a line."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...actors.messages import Message
from ...actors.program import Cue
from ...core.errors import BadInput, quoted
from .board import PLAYER, Cell, Pause, Restart, Resume
from .textfile import read_text

LATEST_SECONDS = 1_000_000

_WORD = re.compile(r'[^\s,;"]+')
#: A comma belongs to the time if a digit follows it. ",5,left" is no time, but a row with an empty first cell.
_TIME_WORD = re.compile(r'(?!,[0-9]+,)"?((?:[^\s,;"]|,(?=[0-9]))+)')
#: What a spreadsheet writes in place of a time that it could not work out. It is not a comment.
_FAILED_FORMULA = re.compile(r'"?(#N/A|#[A-Z/0]+[!?])"?[,;\t]')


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
    path: Path | None = None
    #: The time and line number of every action, in the order of play. The cues come first, and then the quit.
    lines: Sequence[tuple[float, int]] = ()

    @property
    def used_up_at(self) -> float:
        if self.quit_at < math.inf:
            return self.quit_at
        return self.cues[-1].at if self.cues else 0.0

    def empty_notice(self) -> str | None:
        return None if self.lines else f"{self.path}: the script has no actions, so the game gets no input from it"

    def cut_off_notice(self, seconds: float) -> str | None:
        """What to say of the actions that a run of this length never reached, if there are any."""
        reached = sum(round(at, 6) <= seconds for at, _ in self.lines[: len(self.cues) + 1])
        if not (missed := self.lines[reached:]):
            return None
        at, number = missed[0]
        which = f"this action, at {at:.10g} s," + (f" and {len(missed) - 1:,} more were" if missed[1:] else " was")
        why = "the script quit" if reached > len(self.cues) else "the run ended"
        return f"{self.path}, line {number}: {which} not played: {why} at {seconds:.10g} s"


def parse_cell(column: str, row: str, columns: int, rows: int) -> Cell:
    column, row = (re.sub(r"\.0+$", "", word) for word in (column, row))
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
    lines = [(number, _words(line)) for number, line in enumerate(read_text(path).split("\n"), 1)]
    has_points = any("." in words[0] for _, words in lines if words)
    timed = []
    for number, words in lines:
        if words:
            try:
                timed.append((_parse_time(words[0], has_points), number, _parse_action(words[1:], known)))
            except ValueError as error:
                raise BadInput(f"{path}, line {number}: {error}") from None
    timed.sort(key=lambda entry: entry[0])
    cues: list[Cue] = []
    quit_at = math.inf
    for at, _, message in timed:
        if message is None:
            quit_at = at
            break
        cues.append(Cue(at, PLAYER, message))
    return Script(cues, quit_at, path, [(at, number) for at, number, _ in timed])


def _words(line: str) -> list[str]:
    """Spaces part the words, or a spreadsheet's commas or semicolons. The time may have a comma of its own."""
    if failed := _FAILED_FORMULA.match(line):
        return [failed[1]]
    text = line.partition("#")[0].strip()
    if not _WORD.search(text):
        return []
    time = _TIME_WORD.match(text)
    return [time[1], *_WORD.findall(text, time.end())] if time else text.split()


def _parse_time(word: str, has_points: bool) -> float:
    if not re.fullmatch(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?", word):
        raise ValueError(f"a line begins with a time in seconds, such as 1.5, not {quoted(word)}")
    if has_points and re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", word):
        raise ValueError(
            f"the time {quoted(word)} is ambiguous, since other lines have decimal points: "
            f"write {word.replace(',', '')} or {word.replace(',', '.')}"
        )
    seconds = float(word.replace(",", "."))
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
