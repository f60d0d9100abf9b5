"""The strategy `states`: has the engine survey each case, and says what that is worth."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.engine import Engine, Survey, Surveyor
from ..core.errors import BadInput
from ..core.options import Options
from ..trace.output import NewFile
from .reporting import Report, shrink_and_report
from .verdict import Interrupted, Search, counted, describe_bounds


def search_states(
    engine: Engine[Any],
    cases: Sequence[Any],
    options: Options,
    trace: Path | NewFile | None,
    progress: Callable[[int], None],
) -> Search:
    """`progress` gets the number of states so far, on another thread. What it raises ends the search."""
    if not isinstance(engine, Surveyor):
        raise BadInput(
            "the search by states is for a System or a game: a thread's place in its code cannot be copied and "
            "compared. For plain pykka or threads, use the strategy exhaustive"
        )
    total: Survey[Any] = Survey()
    max_states = options.max_states
    for case in cases:
        if total.states >= max_states:
            total = replace(total, is_full=True)
            break
        before = total.states
        last = engine.survey(case, max_states - before, lambda states: progress(before + states))  # noqa: B023
        total = replace(
            last,
            states=before + last.states,
            starting=total.starting + last.starting,
            steps=total.steps + last.steps,
            assumptions=list(dict.fromkeys([*total.assumptions, *last.assumptions])),
        )
        if not last.complete:
            break
    failure = None
    if (run := total.failing) is not None:
        failure = shrink_and_report(engine, 1, Report.of(run), run, trace, seed=options.seed, shortest=True)
        total = replace(total, states=total.states + total.starting)
    story = [] if failure is None else ["", failure.story, ""]
    bounds = describe_bounds(engine, options.seed, total.assumptions)
    verdict = "\n".join([_headline(total, max_states), *total.advice, *story, *bounds])
    unproved = () if total.complete or failure else (_unproved(total, max_states),)
    found = Search(
        int(failure is not None), total.steps, failure, total.complete, verdict, total.states, unproved=unproved
    )
    if total.interrupted:
        raise Interrupted(found)
    return found


def _unproved(total: Survey[Any], max_states: int) -> str:
    if total.interrupted:
        return "it was interrupted"
    if total.is_full:
        return f"it reached its limit of {counted(max_states, 'state')}"
    return "a run is still going at the system's seconds, and shows no sign of ending"


def _headline(total: Survey[Any], max_states: int) -> str:
    states = counted(total.states, "state")
    starting = f", and {total.starting:,} more before every actor had started" if total.starting else ""
    if total.failing is not None:
        return (
            f"A failure was found among {states}. A shortest way to it has {counted(len(total.failing.steps), 'step')}:"
        )
    if total.is_full or total.interrupted:
        reason = _unproved(total, max_states)
        return (
            f"The search was cut short: {reason}. No law was broken in {states}{starting}, up to "
            f"{counted(total.depth, 'step')} from the beginning, which proves nothing."
        )
    if total.is_cut_off:
        return (
            f"The search was cut short: {_unproved(total, max_states)}. No "
            f"law is broken until then, in {states}{starting}, but there may be a livelock in which no state repeats."
        )
    return f"The search is complete: no law is broken and there is no livelock in {states}{starting}."
