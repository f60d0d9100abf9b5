"""An exercise as a program: our world, around the starter's actors or the student's."""

import importlib
import linecache
import os
import random
import sys
import traceback
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ..actors.actor import Actor, Cast
from ..actors.messages import Message
from ..actors.searchable import Case
from ..actors.system import System, SystemProgram
from ..core.errors import BadInput, describe_error, printable
from ..core.record import Recording
from ..games.textfile import read_text
from .witness import Objected, Objections, Witness

#: The `mode` of an exercise's traces.
LAB = "lab"
#: No timer is too long to be played, and a run that never comes to rest is stuck.
SECONDS, MAX_STEPS = 1e8, 200
MODULE = "your_program"


class Unfit(BadInput):
    """A student's file cannot take part in its exercise."""


def starter_text(name: str) -> str:
    return (files(f"{__package__}.starters") / f"{_module_name(name)}.py").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Solution:
    """A student's file. It is run anew for each run, so that nothing is left over from the last."""

    code: CodeType

    @classmethod
    def read(cls, path: Path) -> "Solution":
        text, file = read_text(path), os.path.abspath(path)
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)  # in any encoding
        try:
            return cls(compile(text, file, "exec", dont_inherit=True))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
            cause = error.args[0] if error.args else "it is nested too deeply"
            raise Unfit(printable(f"{path}{line}: {type(error).__name__}: {cause}")) from None

    def run(self) -> ModuleType:
        random.seed(0)  # or a file that draws from it would never replay
        module = sys.modules[MODULE] = ModuleType(MODULE)
        module.__file__ = self.code.co_filename
        try:
            exec(self.code, vars(module))
        except (Exception, SystemExit) as error:
            raise self.unfit("it could not be imported", error) from None
        return module

    def unfit(self, what: str, error: BaseException | None = None) -> Unfit:
        frames = traceback.extract_tb(error.__traceback__) if error else []
        line = "".join([f", line {each.lineno}" for each in frames if each.filename == self.code.co_filename][-1:])
        cause = "" if error is None else f": {describe_error(error)}"
        return Unfit(printable(f"{os.path.basename(self.code.co_filename)}{line}: {what}{cause}"))


class Exercise(SystemProgram):
    """One of an exercise's scenarios."""

    mode = LAB

    def __init__(self, name: str, solution: Solution | None = None, scenario: int = 0) -> None:
        system = System(name, self.cast, laws=Objections, events=[Objected], seconds=SECONDS, max_steps=MAX_STEPS)
        super().__init__(system)
        self.options = {"scenario": scenario, "own_file": solution is not None}
        #: The student's module, as the latest cast has it.
        self.module: ModuleType | None = None
        self._solution, self._scenario = solution, scenario
        self._world = importlib.import_module(f".worlds.{_module_name(name)}", __package__)

    def cast(self) -> Cast:
        solution, world = self._solution, vars(self._world)
        if solution is not None:
            self.module = solution.run()
            theirs = {name: _their_class(solution, self.module, each) for name, each in _imported(self._world).items()}
            world = {"__name__": self._world.__name__, "__package__": self._world.__package__}
            exec(_code_of(self._world), world)
            world |= theirs
        try:
            cast: Cast = list(world["SCENARIOS"].values())[self._scenario]()
        except (Exception, SystemExit) as error:
            if solution is None:
                raise
            raise solution.unfit("its actors and messages could not be made as the starter's are", error) from None
        return cast

    def our_actors(self) -> set[str]:
        """The names of those that are not the student's, in any scenario."""
        casts = (make() for make in self._world.SCENARIOS.values())
        return {name for cast in casts for name, actor in cast.items() if ".starters." not in type(actor).__module__}

    def summary(self, cast: Cast, living: Collection[str]) -> dict[str, Any]:
        witnesses = (actor for actor in cast.values() if isinstance(actor, Witness))
        return {"left_undone": [(each.law, each.text) for actor in witnesses for each in actor.left_undone(cast)]}

    def small_scenarios(self, seed: int) -> Sequence[Case]:
        return [
            Case(Exercise(self.name, self._solution, number), seed, SECONDS, title=title)
            for number, title in enumerate(self._world.SCENARIOS)
        ]

    def as_recorded(self, trace: Recording) -> "Exercise":
        number = trace.header.options.get("scenario")
        if type(number) is not int or not 0 <= number < len(self._world.SCENARIOS):
            raise BadInput(f"{trace.path}, line 1: {self.name} has no such scenario")
        return Exercise(self.name, self._solution, number)


def _module_name(name: str) -> str:
    return name.replace("-", "_")


@cache
def _code_of(world: ModuleType) -> CodeType:
    assert world.__file__ is not None
    return compile(Path(world.__file__).read_bytes(), world.__file__, "exec", dont_inherit=True)


@cache
def _imported(world: ModuleType) -> dict[str, type]:
    """The classes that a world takes from its starter."""
    return {name: each for name, each in vars(world).items() if ".starters." in getattr(each, "__module__", "")}


def _their_class(solution: Solution, module: ModuleType, ours: type) -> type:
    name, base = ours.__name__, Message if issubclass(ours, Message) else Actor
    theirs = getattr(module, name, None)
    if not (isinstance(theirs, type) and issubclass(theirs, base)):
        raise solution.unfit(f"the exercise needs a class {name}({base.__name__}), and the file has none")
    for field in getattr(ours, "__struct_fields__", ()):
        if field not in getattr(theirs, "__struct_fields__", ()):
            raise solution.unfit(f"the message {name} must keep its field {field!r}")
    return theirs
