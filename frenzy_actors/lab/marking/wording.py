"""A mark in words: what a pass rests on, and what to do about a failure."""

from typing import Any

from ...core.engine import Run
from ...core.errors import printable
from ...search.verdict import counted
from ..lesson import Lesson
from .choosers import LONGEST_BACK_OFF
from .engines import MAX_STEPS
from .examination import STARVING, Coverage

_NEVER_ENDS = "It waits by trying again, for something that never comes. Look at what should end that."


def describe_pass(lesson: Lesson, coverage: Coverage) -> str:
    exercise = lesson.exercise
    on_actors = lesson.exercise.kind == "actors"
    work = [(coverage.states, "state"), (coverage.orders, "order"), (coverage.runs, "run")]
    played = ", ".join(counted(*each) for each in work if each[0])
    small = counted(len(exercise.scenarios), "scenario")
    lines = [f"The search is complete: all orders of {small} pass ({played})."]
    if coverage.depths:
        least = min(coverage.depths.values())
        first = (
            f"{counted(least, 'message')} of each kind from one actor to another"
            if on_actors
            else f"{counted(least, 'step')} of each thread"
        )
        lines = [
            f"The search is complete only up to a bound: no law was broken in {small} ({played}).",
            f"Bound: in {len(coverage.depths)} of them your code has too many orders to play them all. "
            f"Played were all orders of at least the first {first}, and a sample of the others. One step at a time was "
            f"starved, for up to {STARVING:,} others or a back-off of {LONGEST_BACK_OFF:,} s. Each run was then "
            "finished fairly.",
        ]
    if coverage.samples:
        runs = counted(sum(coverage.samples.values()), "run")
        lines.append(f"Only sampled: {counted(len(coverage.samples), 'larger scenario')}, in {runs}.")
    if (variants := len(exercise.variants)) > 0:
        rest = "" if coverage.whole_variants == variants else ", and the rest only sampled"
        lines.append(
            f"With other names, directions and numbers: {counted(variants, 'variant')}, "
            f"{coverage.whole_variants:,} of them played in every order{rest}."
        )
    if coverage.reads_clock:
        lines.append(
            "Only sampled: the times on the clock, which your code reads."
            if on_actors
            else "Assumed: the clock, which your code reads, moves only when a sleep or a timeout ends."
        )
    if on_actors and exercise.lose:
        lost = counted(exercise.lose, "message")
        lines.append(f"Assumed: at most {lost} lost, a timer fires only once no message is on its way, and one seed.")
    elif on_actors:
        lines.append("Assumed: any delay, no message lost, no timer due after three years, and one seed.")
    return printable_lines([*lines, f"Scenarios: {'; '.join([*exercise.scenarios, *exercise.large])}."])


def advice_on(run: Run[Any], file: str) -> list[str]:
    """`file` is the student's."""
    if run.law == "livelock":
        return [_NEVER_ENDS]
    if run.law == "stuck" and len(run.steps) >= MAX_STEPS:
        loop = list(dict.fromkeys(map(str, run.steps[-20:])))[:6]
        return [printable(f"Though every step had its turn, these kept coming: {'; '.join(loop)}."), _NEVER_ENDS]
    sites = [site for site in (run.failure.sites if run.failure else ()) if site is not None and site.file == file]
    return [printable(f"The crash was in {site.function}, at line {site.line}: {site.source}") for site in sites[-1:]]


def printable_lines(lines: list[str]) -> str:
    return "\n".join(map(printable, lines))
