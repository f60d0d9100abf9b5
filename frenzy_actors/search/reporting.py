"""Hands over a failure: shrunk, told, recorded, and replayed to be sure that it is real."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ..core.engine import Engine, Run
from ..core.errors import BadInput
from ..core.failure import Kind
from ..core.outcome import ReplayDiffers
from ..core.story import Story
from ..trace.format import with_search_seed, with_story
from ..trace.output import NewFile, save_to
from ..trace.reader import Trace
from .budget import UNLIMITED, Budget
from .departures import Shrunk
from .shrink import Shrinker
from .telling import narrate, narrate_loop
from .verdict import Failure

#: The rest of the time is for finding the race, and for telling and checking the run.
SHRINKING_SHARE = 0.6
LITTLE_TIME = "Shrinking ran out of time, so a simpler run may fail too, or one that shows the race better."
INTERRUPTED = "Shrinking was interrupted, so this is the run as it stood, and its trace was not tried in a replay."
NO_TIME = "The time ran out, so this run was not shrunk, and its trace was not tried in a replay."


@dataclass(frozen=True)
class Report:
    """A failing run in a form that can leave its process."""

    law: int | str
    signature: str
    deliveries: int
    story: Sequence[str]
    #: The trace, or else why there can be none.
    trace: bytes | str
    repeatable: bool

    @classmethod
    def of(cls, run: Run[Any], story: Story | None = None) -> Self:
        assert run.law is not None
        try:
            trace: bytes | str = run.trace() if story is None else with_story(run.trace(), story)
        except BadInput as error:
            trace = str(error)
        return cls(run.law, repr(run.signature), run.deliveries, run.story(story), trace, run.repeatable)

    def matches(self, run: Run[Any]) -> bool:
        return (run.law, repr(run.signature)) == (self.law, self.signature)


class Unshrunk(KeyboardInterrupt):
    """Ctrl-C came while a failure was being shrunk. It has been recorded as it stood."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.story)
        self.failure = failure


def as_it_stands(number: int, report: Report, place: Path | NewFile | None, seed: int | None) -> Unshrunk:
    return Unshrunk(_saved(number, report, [*report.story, INTERRUPTED], place, seed))


def shrink_and_report(
    engine: Engine[Any],
    number: int,
    report: Report,
    run: Run[Any] | None,
    place: Path | NewFile | None,
    budget: Budget = UNLIMITED,
    *,
    seed: int | None = None,
    shortest: bool = False,
    shrunk: Shrunk | None = None,
    count_run: Callable[[], None] = lambda: None,
) -> Failure:
    """`run` is the failing run, or a second playing of it; None if it cannot be played again. `shrunk` is for a
    caller who knows a run that is simple enough. `seed` is the search's, if there was one.
    """
    if budget.is_spent:
        return _saved(number, report, [*report.story, NO_TIME], place, seed)
    order: list[str] = []
    remarks = []
    repeats = run is not None and report.matches(run)
    is_loop = run is not None and run.failure is not None and run.failure.kind is Kind.LIVELOCK  # no one run shows it
    if run is not None and repeats and run.repeatable and not is_loop:
        budget = budget.for_shrinking(count_run)
        for_shrinking = budget.share(SHRINKING_SHARE)
        shrinker = Shrinker(engine, run, for_shrinking, shortest=shortest)
        try:
            shrunk = shrunk or shrinker.run()
            was_cut_short = for_shrinking.is_spent
            again, told = narrate(engine, shrunk, budget)
        except KeyboardInterrupt:
            raise as_it_stands(number, Report.of(shrinker.best.run), place, seed) from None
        if was_cut_short or (budget.is_spent and told.race is None):
            remarks.append(LITTLE_TIME)
        repeats = report.matches(again)
        report, order = (Report.of(again, told), told.order) if repeats else (Report.of(shrunk.run), [])
    elif run is not None and is_loop:
        report = Report.of(run, narrate_loop(engine, run))
    if report.repeatable and isinstance(report.trace, bytes):
        try:
            difference = _replay(engine, report.trace)
        except KeyboardInterrupt:
            raise as_it_stands(number, report, place, seed) from None
        if difference is not None or not repeats:
            where = difference or f"Played again with the same choices, it did not fail by step {report.deliveries:,}."
            remarks += ["The program is not deterministic, so this trace may not replay.", where]
    return _saved(number, report, [*report.story[:-1], *order, *report.story[-1:], *remarks], place, seed)


def _saved(number: int, report: Report, story: list[str], place: Path | NewFile | None, seed: int | None) -> Failure:
    """A trace that cannot be written must not cost the user the story too."""
    path = None
    if isinstance(report.trace, str):
        story.append(f"No trace: {report.trace}")
    elif place is not None:
        try:
            path = save_to(place, report.trace if seed is None else with_search_seed(report.trace, seed))
        except BadInput as error:
            story.append(f"No trace: {error}")
    return Failure(number, report.law, report.deliveries, path, "\n".join(story))


def _replay(engine: Engine[Any], trace: bytes) -> str | None:
    try:
        engine.replay(Trace(Path("failure.jsonl"), data=trace))
    except ReplayDiffers as differs:
        return str(differs)
    return None
