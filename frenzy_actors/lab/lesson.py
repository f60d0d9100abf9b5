"""A lesson, loaded from its two files: NAME.py, and starters/NAME.py.

A lesson's file imports classes and functions from its starter. To play a student's code, a copy of the lesson's
globals is made, in which those names stand for the student's. Nothing else of the student's file is used.
"""

import math
import os
import sys
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..actors.actor import Actor
from ..actors.messages import Message
from ..core.choice import Bounds
from ..core.errors import BadInput, printable
from ..games.kit.textfile import read_text
from ..instrument.races.foreign import UNWATCHED
from .interface import Exercise, Puzzle
from .solution import Solution, compile_file, describe_failure

OUR_FOLDER = Path(__file__).parent / "lessons"


class LessonModule:
    """One copy of a lesson's globals."""

    def __init__(self, code: CodeType, package: str, module: str) -> None:
        self.names: dict[str, Any] = {"__name__": f"{package}.{module}", "__package__": package, UNWATCHED: True}
        self.names["__file__"] = code.co_filename
        sys.modules.setdefault(self.names["__name__"], ModuleType(self.names["__name__"]))  # dataclasses look there
        exec(code, self.names)
        starter = f"{package}.starters.{module}"
        #: What it imported from its starter.
        self.borrowed: dict[str, type | FunctionType] = {
            name: each
            for name, each in self.names.items()
            if isinstance(each, type | FunctionType) and each.__module__ == starter
        }

    @property
    def exercise(self) -> Exercise:
        exercise: Exercise = self.names["exercise"]
        return exercise

    def take_from(self, solution: Solution, **stand_ins: object) -> ModuleType:
        """Run a student's file, and use its classes and functions from now on."""
        module = solution.run(**stand_ins)
        self.names |= {name: _counterpart(solution, module, ours) for name, ours in self.borrowed.items()}
        return module


@dataclass(frozen=True)
class Lesson:
    name: str
    folder: Path
    code: CodeType
    #: With the starter's own classes.
    world: LessonModule
    puzzle: Puzzle | None

    @classmethod
    def load(cls, path: Path) -> "Lesson":
        folder = path.parent
        module = path.stem
        code = compile_file(path)
        starter = folder / "starters" / path.name
        if not starter.is_file():
            raise BadInput(printable(f"{path}: a lesson needs its starter, and there is no {starter}"))
        try:
            world = LessonModule(code, _package_of(folder), module)
        except (Exception, SystemExit) as error:
            raise BadInput(describe_failure(code.co_filename, "the lesson could not be loaded", error)) from None
        puzzle = world.names.get("puzzle")
        if not isinstance(world.names.get("exercise"), Exercise):
            raise BadInput(printable(f"{path}: a lesson needs `exercise = Exercise(...)`"))
        if not isinstance(puzzle, Puzzle) and folder != OUR_FOLDER:  # some of ours have a game for their puzzle
            raise BadInput(printable(f"{path}: a lesson needs `puzzle = Puzzle(...)`"))
        if not world.borrowed:
            raise BadInput(printable(f"{path}: it has no `from .starters.{module} import ...`, so it marks nothing"))
        return cls(module.replace("_", "-"), folder, code, world, puzzle)

    @property
    def exercise(self) -> Exercise:
        return self.world.exercise

    @property
    def path(self) -> Path:
        return Path(self.code.co_filename)

    @property
    def starter(self) -> Path:
        return self.folder / "starters" / self.path.name

    def starter_text(self) -> str:
        return read_text(self.starter)

    @property
    def course_words(self) -> list[str]:
        """What a command needs in order to find it."""
        return [] if self.folder == OUR_FOLDER else ["--course", str(self.folder)]

    @property
    def bounds(self) -> Bounds:
        if self.exercise.kind == "threads":
            return Bounds(order="causal", max_delay=math.inf)
        # With any delay, an actor that repeats itself until it is answered would have orders without end.
        return Bounds(max_delay=0 if self.exercise.lose else math.inf, lose=self.exercise.lose)

    def new_world(self) -> LessonModule:
        return LessonModule(self.code, _package_of(self.folder), self.path.stem)


def _package_of(folder: Path) -> str:
    """A course is a package, so that a lesson can import from its starter, and from its neighbours."""
    if folder == OUR_FOLDER:
        return f"{__package__}.lessons"
    path = os.path.abspath(folder)
    name = f"course_{sha256(os.fsencode(path)).hexdigest()[:12]}"
    sys.modules.setdefault(name, ModuleType(name)).__path__ = [path]
    return name


def _counterpart(solution: Solution, module: ModuleType, ours: type | FunctionType) -> object:
    name = ours.__name__
    theirs = getattr(module, ours.__name__, None)
    base = next((each for each in (Message, Actor) if isinstance(ours, type) and issubclass(ours, each)), None)
    if base is None:
        if not callable(theirs):
            kind = "class" if isinstance(ours, type) else "function"
            raise solution.unfit(f"the exercise needs a {kind} {name}, and the file has none")
    elif not (isinstance(theirs, type) and issubclass(theirs, base)):
        raise solution.unfit(f"the exercise needs a class {name}({base.__name__}), and the file has none")
    for field in getattr(ours, "__struct_fields__", ()):
        if field not in getattr(theirs, "__struct_fields__", ()):
            raise solution.unfit(f"the message {name} must keep its field {field!r}")
    return theirs
