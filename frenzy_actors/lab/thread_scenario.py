"""A scenario on threads, as a plain program: the lesson's threads, calling the starter's code or the student's."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from ..core.record import Header
from ..threads import ThreadProgram
from ..threads.current import current
from ..trace.format import PLAIN
from .lesson import Lesson
from .lines import LineStepper
from .solution import Solution, Unfit


class Recorded(NamedTuple):
    """Which program a trace is a run of. It is the program's name there, which no function or file can have."""

    lesson: str
    number: int
    #: A puzzle has a step for each line of the starter.
    is_puzzle: bool

    def __str__(self) -> str:
        return f"lab/{self.lesson}/{'puzzle' if self.is_puzzle else self.number}"

    @classmethod
    def of(cls, header: Header) -> "Recorded | None":
        found = re.fullmatch(r"lab/([^/]+)/(?:puzzle|([0-9]{1,6}))", header.game) if header.mode == PLAIN else None
        return found and cls(found[1], int(found[2] or 0), found[2] is None)


class _Addresses:
    """Stands in for `id`, by which locks are often put in order. Real addresses would differ in every run."""

    def __init__(self) -> None:
        #: Each entry keeps its object alive.
        self._numbers: dict[int, tuple[int, object]] = {}

    def __call__(self, value: object) -> int:
        if (me := current.controlled) is not None:  # the numbers depend on who asks first
            is_new = id(value) not in self._numbers
            me.controller.touch(me, reads=() if is_new else ("id",), writes=("id",) if is_new else ())
        return self._numbers.setdefault(id(value), (len(self._numbers) + 1, value))[0]


class ThreadScenario(ThreadProgram):
    def __init__(self, lesson: Lesson, solution: Solution | None = None, number: int = 0) -> None:
        """With no solution it is the puzzle."""
        super().__init__(self._run, str(Recorded(lesson.name, number, solution is None)))
        #: Why the student's file could not take part in the latest run.
        self.unfit: Unfit | None = None
        self.solution = solution or Solution.read(Path(lesson.starter))
        self._is_puzzle = solution is None
        self._number = number
        self._world = lesson.new_world()

    def _run(self) -> None:
        try:
            # In the run, so that a lock among its globals is the run's.
            self._world.take_from(self.solution, id=_Addresses())
        except Unfit as unfit:
            self.unfit = unfit
            raise
        before = sys.gettrace()
        try:
            if self._is_puzzle:
                sys.settrace(LineStepper(self.solution.file))
            self._world.exercise.scenario(self._number)()
        finally:
            sys.settrace(before)
