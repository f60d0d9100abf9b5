"""The puzzles in their chapters: ours, and those in a teacher's folder. Stars are saved under their names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ..core.errors import BadInput, printable, quoted
from .lesson import OUR_FOLDER, Lesson
from .puzzle import Playable, puzzle_of
from .puzzles import ARCADE, PLAIN_PYKKA

_MESSAGES = ("sandwich", "start-order", "lost-update", "charged-twice", "two-phase-commit")
_THREADS = (
    *("tip-jar", "last-ticket", "cold-cache", "two-purses", "doorbell"),
    *("serving-hatch", "notice-board", "tour-group", "frenzy-threads"),
)
#: These are forms of `frenzy lab`.
_RESERVED = ("list", "start", "check", "new")


@dataclass(frozen=True)
class Course:
    #: The window has a page for each part, and on it the chapters by their titles.
    parts: Mapping[str, Mapping[str, Sequence[Playable]]]

    @property
    def puzzles(self) -> dict[str, Playable]:
        return {each.name: each for part in self.parts.values() for chapter in part.values() for each in chapter}

    def puzzle(self, name: str) -> Playable:
        puzzle = self.puzzles.get(plain_name(name))
        if puzzle is None:
            raise BadInput(f"unknown puzzle {quoted(name)}; the puzzles are {', '.join(self.puzzles)}")
        return puzzle

    def lesson(self, name: str) -> Lesson:
        puzzle = self.puzzle(name)
        if puzzle.lesson is None:
            others = ", ".join(each.name for each in self.puzzles.values() if each.lesson)
            raise BadInput(f"the puzzle {puzzle.name} has no exercise; those that have are {others}")
        return puzzle.lesson


def plain_name(name: str) -> str:
    return name.lower().replace("_", "-")


@cache
def our_course() -> Course:
    def lesson(name: str) -> Lesson:
        return Lesson.load(OUR_FOLDER / f"{name.replace('-', '_')}.py")

    actors = {
        "Messages": [puzzle_of(lesson(name)) for name in _MESSAGES],
        "In the arcade": [replace(each, lesson=lesson(each.name)) for each in ARCADE],
        "Plain pykka": list[Playable](PLAIN_PYKKA),
    }
    threads = {"Threads and locks, a line at a time": [puzzle_of(lesson(name)) for name in _THREADS]}
    return Course({"Actors": actors, "Threads": threads})  # type: ignore[dict-item]


def load_course(folder: Path | None) -> Course:
    """Ours, and before it a teacher's. A file whose name begins with an underscore is no lesson."""
    if folder is None:
        return our_course()
    if not folder.is_dir():
        raise BadInput(printable(f"{folder}: there is no such folder. frenzy lab new NAME --output FOLDER makes one"))
    paths = sorted(each for each in folder.glob("*.py") if not each.name.startswith(("_", ".")))
    if not paths:
        raise BadInput(printable(f"{folder}: it has no lesson. frenzy lab new NAME --output FOLDER writes one"))
    for path in paths:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", path.stem):
            raise BadInput(printable(f"{path}: a lesson's file is named in small letters, digits and underscores"))
        check_new_name(plain_name(path.stem))
    own = [puzzle_of(Lesson.load(path)) for path in paths]
    return Course({"Your course": {printable(folder.resolve().name): own}, **our_course().parts})


def check_new_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,59}", name):
        raise BadInput(f"a lesson's name is a letter and up to 59 letters, digits and hyphens, not {quoted(name)}")
    if name in _RESERVED or name in our_course().puzzles:
        raise BadInput(f"the lab has a {quoted(name)} already, so a lesson needs another name")
