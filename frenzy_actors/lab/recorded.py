"""The program behind one of the lab's traces. The student's file and a teacher's folder come from the command line."""

from pathlib import Path

from ..core.errors import BadInput, quoted
from ..trace.reader import Trace
from .actor_scenario import ActorScenario
from .course import load_course
from .lesson import Lesson
from .solution import Solution
from .thread_scenario import Recorded, ThreadScenario


def recorded_on_actors(trace: Trace, file: str | None, course: Path | None) -> ActorScenario:
    lesson = _lesson(trace, trace.header.game, "actors", course)
    return ActorScenario(lesson, None if file is None else Solution.read(Path(file))).as_recorded(trace)


def recorded_on_threads(trace: Trace, recorded: Recorded, file: str | None, course: Path | None) -> ThreadScenario:
    lesson = _lesson(trace, recorded.lesson, "threads", course)
    if recorded.number >= len(lesson.exercise.titles):
        raise BadInput(f"{trace.path}, line 1: {lesson.name} has no such scenario")
    if recorded.is_puzzle:
        return ThreadScenario(lesson)
    if file is None:
        raise BadInput(f"{trace.path}: name the file that was checked: --system FILE")
    return ThreadScenario(lesson, Solution.read(Path(file)), recorded.number)


def _lesson(trace: Trace, name: str, kind: str, course: Path | None) -> Lesson:
    puzzle = load_course(course).puzzles.get(name)
    if puzzle is None or puzzle.lesson is None or puzzle.lesson.exercise.kind != kind:
        raise BadInput(
            f"{trace.path}, line 1: the lab has no exercise named {quoted(name)}. A teacher's needs --course FOLDER"
        )
    return puzzle.lesson
