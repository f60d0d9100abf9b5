"""The process in which a student's file is searched. checking.py starts it, and reads what it leaves in a folder.

A run that never returns is ended by `faulthandler`, which needs no GIL, and writes where each thread was. It is timed
by the processor's clock, so a busy machine changes no mark. Only a run that blocks has to be timed on the wall.
"""

import faulthandler
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

from ...core.errors import BadInput, printable
from ...search.verdict import counted
from ..course import load_course
from ..lesson import Lesson
from ..solution import Solution, Unfit
from .clocks import use_run_time
from .examination import CutShort, Examination, Failed
from .job import MOST_MEMORY, RESULT, SEARCH_SECONDS, STACKS, TRACE, WALL_SHARE, Job, Mark
from .mistakes import message_mistakes
from .returns import forgotten_return
from .wording import advice_on, describe_pass

if sys.platform != "win32":
    import resource


def examine(lesson: Lesson, file: Path, trace: Path, most_runs: int, tick: Callable[[], None]) -> Mark:
    """A counterexample is written to `trace`. `tick` is called before each run."""
    examination = None
    try:
        solution = Solution.read(file)
        examination = Examination(lesson, solution, most_runs, tick)
        try:
            examination.search()
        except Failed as failed:
            return _failing_mark(lesson, examination, failed, solution, trace)
        if exempt := sorted(examination.coverage.exempt):
            raise solution.unfit(f"it marks the race on {exempt[0]} as harmless, which hides it from the search")
        if _starter_passes(lesson, tick):
            raise Unfit(f"{file}: even the starter would pass. Does the file change Frenzy Actors itself?")
        coverage = examination.coverage
        return Mark(describe_pass(lesson, coverage), coverage.runs, passed=True, complete=not coverage.depths)
    except BadInput as error:
        verdict = "\n".join([str(error), *message_mistakes(os.path.abspath(file))])
        return Mark(verdict, examination.coverage.runs if examination else 0, law="unfit")
    except CutShort as cause:
        text = printable(f"The search was cut short: {cause}. No law was broken until then, which proves nothing.")
        return Mark(text, examination.coverage.runs if examination else 0)


def _failing_mark(lesson: Lesson, examination: Examination, failed: Failed, solution: Solution, trace: Path) -> Mark:
    slip = forgotten_return(lesson, solution.file, failed.engine, failed.run)
    if slip is not None and failed.run.law == "crash":  # the order of the steps has no part in that
        return Mark(slip, examination.coverage.runs, law="crash")
    failure = examination.report(failed, trace)
    advice = advice_on(failed.run, solution.file)
    mistakes = message_mistakes(solution.file) if failure.law == "crash" else []
    story = "\n".join([failure.story, *advice, *mistakes, *filter(None, [slip])])
    size = f", in {counted(failure.deliveries, 'delivery', 'deliveries')}" if failure.deliveries else ""
    headline = printable(f"It fails in the scenario '{examination.title}'{size}:")
    return Mark(f"{headline}\n\n{story}", examination.coverage.runs, law=failure.law, story=story)


def _starter_passes(lesson: Lesson, tick: Callable[[], None]) -> bool:
    try:
        Examination(lesson, Solution.read(lesson.starter), sys.maxsize, tick).search()
    except Failed:
        return False
    return True


def _limit(stacks: TextIO, run_seconds: float) -> Callable[[], None]:
    """Limit this process, and return what gives it time for one more run."""
    os.environ["FRENZY_WATCHDOG"] = "inf"  # the engine's own goes by the wall
    if sys.platform != "win32":
        with suppress(ValueError):  # it is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
        faulthandler.register(signal.SIGPROF, stacks, chain=True)
    process_time = time.process_time
    wound = -run_seconds

    def tick() -> None:
        nonlocal wound
        if (now := process_time()) > SEARCH_SECONDS:
            raise CutShort(f"it had used its {SEARCH_SECONDS:g} s of processor time")
        if now - wound > run_seconds / 50:  # winding starts a thread, which costs as much as a run
            wound = now
            faulthandler.dump_traceback_later(run_seconds * WALL_SHARE, file=stacks, exit=True)
            if sys.platform != "win32":
                signal.setitimer(signal.ITIMER_PROF, run_seconds)

    return tick


def main(folder: Path, job: Job) -> None:
    lesson = load_course(None if job.course is None else Path(job.course)).lesson(job.name)
    if lesson.exercise.kind == "actors":  # on threads the engine has its own
        use_run_time()
    with (folder / STACKS).open("w") as stacks:
        mark = examine(lesson, Path(job.file), folder / TRACE, job.runs, _limit(stacks, job.run_seconds))
        (folder / RESULT).write_text(json.dumps(asdict(mark)), encoding="utf-8")
        os._exit(0)  # whatever threads the file has left


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(Path(sys.argv[1]), Job(**json.loads(sys.argv[2])))
