"""A scenario on actors, as a program: the lesson's actors around the starter's, or the student's."""

from collections.abc import Collection, Sequence
from types import ModuleType
from typing import Any

from ..actors.actor import Actor, Cast
from ..actors.searchable import Case
from ..actors.system import System, SystemProgram
from ..core.errors import BadInput
from ..core.record import Recording
from .lesson import Lesson, LessonModule
from .solution import Solution, Unfit, describe_failure
from .witness import Objected, Objections, Witness

#: The `mode` of its traces.
LAB = "lab"
#: A timer that is due later than this, which is three years, is not played.
SECONDS = 1e8


class ActorScenario(SystemProgram):
    mode = LAB
    told_in_full = 48  # only the witnesses announce, so an abridged story would show the symptom alone

    def __init__(
        self, lesson: Lesson, solution: Solution | None = None, number: int = 0, world: LessonModule | None = None
    ) -> None:
        """A `world` is used for every run, which is faster. But then no two runs may be under way at once."""
        super().__init__(System(lesson.name, self._actors, laws=Objections, events=[Objected], seconds=SECONDS))
        self.options = {"scenario": number, "own_file": solution is not None}
        #: The student's module, as the latest cast has it.
        self.module: ModuleType | None = None
        self._lesson = lesson
        self._solution = solution
        self._number = number
        self._world = world

    def cast(self) -> Cast:
        return self._actors()

    def _actors(self) -> Cast:
        solution = self._solution
        world = self._lesson.world
        if solution is not None:
            world = self._world or self._lesson.new_world()
            self.module = world.take_from(solution)
        try:
            cast: Cast = world.exercise.scenario(self._number)()
        except (Exception, SystemExit) as error:
            if solution is None:
                raise BadInput(describe_failure(str(self._lesson.path), "a scenario failed", error)) from None
            raise solution.unfit("its actors and messages could not be made as the starter's are", error) from None
        if not (isinstance(cast, dict) and all(isinstance(each, Actor) for each in cast.values())):
            raise Unfit(f"{self._lesson.path.name}: a scenario on actors must return a dict of actors by name")
        return cast

    def our_actors(self) -> set[str]:
        """The names of those that are not the student's."""
        theirs = tuple(each for each in self._lesson.world.borrowed.values() if isinstance(each, type))
        cast = ActorScenario(self._lesson, None, self._number).cast()
        return {name for name, actor in cast.items() if not isinstance(actor, theirs)}

    def summary(self, cast: Cast, living: Collection[str]) -> dict[str, Any]:
        # Not isinstance, which would ask every subclass of this abstract class, and remember each class that it met.
        witnesses = (actor for actor in cast.values() if Witness in type(actor).__mro__)
        undone = (each for actor in witnesses for each in actor.left_undone(cast))  # type: ignore[attr-defined]
        return {"left_undone": [(each.law, each.text) for each in undone]}

    def small_scenarios(self, seed: int) -> Sequence[Case]:
        return [Case(self, seed, SECONDS, title=self._lesson.exercise.titles[self._number])]

    def as_recorded(self, trace: Recording) -> "ActorScenario":
        number = trace.header.options.get("scenario")
        if type(number) is not int or not 0 <= number < len(self._lesson.exercise.titles):
            raise BadInput(f"{trace.path}, line 1: {self.name} has no such scenario")
        return ActorScenario(self._lesson, self._solution, number)
