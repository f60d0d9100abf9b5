"""The process in which a student's file is searched. checking.py starts it, and reads what it leaves in a folder.

A run that takes too long is ended by `faulthandler`, which needs no GIL, and writes where each thread was.
"""

import faulthandler
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..actors.actor import Actor, is_new
from ..actors.engine import ActorEngine, ActorRun
from ..actors.messages import Delivery
from ..actors.schedulers.controlled import ControlledScheduler
from ..actors.searchable import Case
from ..actors.states.objects import Refusal
from ..core.choice import Chooser
from ..core.errors import BadInput, printable
from ..core.inspection import Observer
from ..search.search import search
from ..search.verdict import Search
from .exercise import MODULE, Exercise, Solution, Unfit
from .exercises import EXERCISES
from .sharing import SharingWatch

RESULT, TRACE, STACKS = "result.json", "failure.jsonl", "stacks.txt"
#: A run with more steps than this may be polling, which only the search by states can see the end of.
LONG_RUN = 40
_STUCK = (
    "It never comes to rest, or it polls in a way that the search cannot see the end of, such as with a count or the "
    "clock. Keep the request, and act on it when the message that you are waiting for comes."
)
_LIVELOCK = "It polls for something that may never come. Keep the request, and act on it when the right message does."


class _CutShort(Exception):
    pass


class _Polls(Exception):
    """A run was long enough to be going round in a circle."""


class _Examined(ActorEngine):
    remarks_on_fifo = False  # to a student, "nothing overtook anything" would read as "there is no race"

    def __init__(self, name: str, solution: Solution, rearm: Callable[[], None]) -> None:
        super().__init__(partial(Exercise, name, solution), EXERCISES[name])
        #: Where in the student's file the latest crash was.
        self.crashed_at = ""
        self.looks_for_polling = True
        self._solution, self.rearm = solution, rearm
        self._ours = Exercise(name).our_actors()

    def begin(self, case: Case, lines: list[Delivery]) -> ControlledScheduler:
        self.rearm()
        return super().begin(case, lines)

    def can_survey(self, case: Case) -> bool:
        return False  # a student has no --strategy to choose

    def play(self, case: Case, chooser: Chooser, observers: Sequence[Observer] = ()) -> ActorRun:
        assert isinstance(case.program, Exercise)
        watch = SharingWatch(chooser, case.program)
        run = super().play(case, watch, observers)
        for site in run.failure.sites if run.failure else ():
            if site is not None and site.file == self._solution.code.co_filename:
                self.crashed_at = f"The crash was in {site.function}, at line {site.line}: {site.source}"
        watch.look()
        if watch.changed is not None and len(watch.ran - self._ours) > 1:
            raise self._solution.unfit(
                f"a handler changes {watch.changed}, which all your actors share. Each has a thread of its own, "
                "so keep it on self, and share by messages"
            )
        if self.looks_for_polling and len(run.steps) > LONG_RUN:
            raise _Polls
        return run


class _Examination:
    def __init__(self, engine: _Examined, trace: Path, most_runs: int, seconds: float) -> None:
        self._engine, self._trace, self._most_runs, self._seconds = engine, trace, most_runs, seconds
        self._give_up = time.monotonic() + seconds
        self.runs = 0

    def search(self) -> Search:
        engine = self._engine
        try:
            return self._by_orders()
        except _Polls:
            engine.looks_for_polling = False
        with suppress(Refusal):
            return self._by_states()
        return self._by_orders()  # which tells how it is stuck

    def _by_orders(self) -> Search:
        runs = max(1, self._most_runs - self.runs)
        return search(self._engine, strategy="exhaustive", runs=runs, trace=self._trace, progress=self._count)

    def _by_states(self) -> Search:
        return search(
            self._engine, strategy="states", max_states=self._most_runs, trace=self._trace, progress=self._go_on
        )

    def _count(self, runs: int = 0) -> None:
        self.runs += 1
        self._go_on()

    def _go_on(self, states: int = 0) -> None:
        self._engine.rearm()
        if time.monotonic() > self._give_up:
            raise _CutShort(f"it reached its limit of {self._seconds:g} s")


def examine(name: str, file: Path, folder: Path, runs: int, run_seconds: float, seconds: float) -> dict[str, Any]:
    """The fields of a `Mark`. A counterexample is left in the folder."""
    with (folder / STACKS).open("w") as stacks:
        rearm, examination = partial(faulthandler.dump_traceback_later, run_seconds, file=stacks, exit=True), None
        try:
            engine = _Examined(name, Solution.read(file), rearm)
            found = (examination := _Examination(engine, folder / TRACE, runs, seconds)).search()
            if found.complete and _starter_passes(name, rearm):
                raise Unfit(f"{file}: it changes Frenzy Actors itself, so that even the starter would pass")
        except BadInput as error:
            return {"runs": examination.runs if examination else 0, "law": "unfit", "verdict": str(error)}
        except _CutShort as cause:
            text = f"The search was cut short: {cause}. No law was broken until then, which proves nothing."
            return {"runs": examination.runs if examination else 0, "verdict": text}
        finally:
            faulthandler.cancel_dump_traceback_later()
    result = {"runs": examination.runs, "complete": found.complete, "verdict": found.verdict}
    if (failure := found.failure) is not None:
        advice = {"stuck": _STUCK, "livelock": _LIVELOCK, "crash": printable(engine.crashed_at)}.get(str(failure.law))
        story = "\n".join(filter(None, [failure.story, advice]))
        result |= {"law": failure.law, "story": story, "verdict": found.verdict.replace(failure.story, story)}
    return result


def _starter_passes(name: str, rearm: Callable[[], None]) -> bool:
    engine = ActorEngine(partial(Exercise, name), EXERCISES[name])
    return search(engine, strategy="exhaustive", progress=lambda runs: rearm()).failure is None


def _run_time(real: Callable[[], float]) -> Callable[[], float]:
    """A clock that tells a handler the run's time. On the wall, nothing in a search is ever late."""

    def clock() -> float:
        caller = sys._getframe(1)
        actor = caller.f_locals.get("self") if caller.f_globals.get("__name__") == MODULE else None
        return actor.now if isinstance(actor, Actor) and not is_new(actor) else real()

    return clock


def main(name: str, file: str, folder: str, runs: str, run_seconds: str, seconds: str) -> None:
    time.sleep = lambda seconds: None  # a sleep only makes things late, and the search tries every lateness
    for clock in ("time", "monotonic", "perf_counter"):
        setattr(time, clock, _run_time(getattr(time, clock)))
    result = examine(name, Path(file), Path(folder), int(runs), float(run_seconds), float(seconds))
    Path(folder, RESULT).write_text(json.dumps(result), encoding="utf-8")
    os._exit(0)  # whatever threads the file has left


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(*sys.argv[1:])
