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
from types import ModuleType
from typing import Any, TextIO

from ..runtime.actor import Actor, is_new
from ..runtime.choice import Chooser, Step
from ..runtime.errors import BadInput
from ..runtime.offers import Letter
from ..search.actors import ActorRun, ActorSubject
from ..search.search import search
from ..search.searchable import Case
from .exercise import MODULE, Exercise, Solution, Unfit
from .exercises import EXERCISES
from .picture import shown

RESULT, TRACE, STACKS = "result.json", "failure.jsonl", "stacks.txt"
_POLLING = (
    "An actor that polls, or tries again and again, has orders without end, so no search could pass it. "
    "Keep the request, and act on it when the message that you are waiting for comes."
)


class _OutOfTime(Exception):
    pass


class _SharingWatch:
    """Notes which of the student's globals and class attributes change, since the search cannot see those."""

    def __init__(self, chooser: Chooser, program: Exercise) -> None:
        self.changed: str | None = None
        self.ran: set[str] = set()
        self._chooser, self._program = chooser, program
        self._first: dict[str, str] | None = None

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        self.look()
        step = self._chooser.choose(steps, now)
        if isinstance(step, Letter):
            self.ran.add(step.actor)
        return step

    def look(self) -> None:
        if self._program.module is not None and self.changed is None:
            values = _shared_values(self._program.module)
            self._first = first = values if self._first is None else self._first
            self.changed = next((name for name, value in values.items() if first.get(name) != value), None)


def _shared_values(module: ModuleType) -> dict[str, str]:
    values = dict(vars(module))
    for name, owner in vars(module).items():
        if isinstance(owner, type) and owner.__module__ == module.__name__:
            values |= {f"{name}.{key}": value for key, value in vars(owner).items() if not key.startswith("_abc")}
    return {
        name: shown(value, most=1000)
        for name, value in values.items()
        if not (name.endswith("__") or callable(value) or hasattr(type(value), "__get__") or type(value) is ModuleType)
    }


class _Examined(ActorSubject):
    def __init__(self, name: str, solution: Solution, stacks: TextIO, run_seconds: float) -> None:
        super().__init__(partial(Exercise, name, solution), EXERCISES[name])
        self._solution = solution
        self.rearm = partial(faulthandler.dump_traceback_later, run_seconds, file=stacks, exit=True)
        self._ours = {
            actor: type(each)
            for case in Exercise(name).small_scenarios(0)
            for actor, each in case.program.cast().items()
        }

    def play(self, case: Case, chooser: Chooser) -> ActorRun:
        self.rearm()
        assert isinstance(case.program, Exercise)
        watch = _SharingWatch(chooser, case.program)
        run = super().play(case, watch)
        watch.look()
        theirs = [name for name in watch.ran if name not in self._ours or ".starters." in self._ours[name].__module__]
        if watch.changed is not None and len(theirs) > 1:
            raise self._solution.unfit(
                f"a handler changes {watch.changed}, which all your actors share. Each has a thread of its own, "
                "so keep it on self, and share by messages"
            )
        return run


def examine(name: str, file: Path, folder: Path, runs: int, run_seconds: float, seconds: float) -> dict[str, Any]:
    give_up, played = time.monotonic() + seconds, 0

    def progress(runs: int) -> None:
        nonlocal played
        played = runs
        if time.monotonic() > give_up:
            raise _OutOfTime

    with (folder / STACKS).open("w") as stacks:
        try:
            subject = _Examined(name, Solution.read(file), stacks, run_seconds)
            found = search(subject, strategy="exhaustive", runs=runs, trace=folder / TRACE, progress=progress)
            if found.complete and _starter_passes(name, subject.rearm):
                raise Unfit(f"{file}: it changes Frenzy Actors itself, so that even the starter would pass")
        except BadInput as error:
            return {"runs": played, "law": "unfit", "verdict": str(error)}
        except _OutOfTime:
            text = f"The search was cut short after {seconds:g} s and {played:,} runs, which proves nothing."
            return {"runs": played, "verdict": text}
        finally:
            faulthandler.cancel_dump_traceback_later()
    result = {"runs": found.runs, "complete": found.complete, "verdict": found.verdict}
    if (failure := found.failure) is not None:
        result |= {"law": failure.law, "story": failure.story}
        if failure.law == "stuck":
            result["verdict"] = f"{found.verdict}\n{_POLLING}"
    return result


def _starter_passes(name: str, rearm: Callable[[], None]) -> bool:
    subject = ActorSubject(partial(Exercise, name), EXERCISES[name])
    return search(subject, strategy="exhaustive", progress=lambda runs: rearm()).failure is None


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
