"""Hands over a failure: shrunk, told, recorded, and replayed to be sure that it is real."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ..core.engine import Engine, Run
from ..core.errors import BadInput
from ..core.failure import Kind
from ..core.outcome import ReplayDiffers
from ..core.story import Story
from ..trace.format import with_story
from ..trace.output import save_trace
from ..trace.reader import Trace
from .shrink import shrink
from .telling import narrate
from .verdict import Failure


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


def shrink_and_report(
    engine: Engine[Any],
    number: int,
    report: Report,
    run: Run[Any] | None,
    path: Path | None,
    *,
    shortest: bool = False,
) -> Failure:
    """`run` is the failing run, or a second playing of it; None if it cannot be played again."""
    order: list[str] = []
    repeats = run is not None and report.matches(run)
    is_loop = run is not None and run.failure is not None and run.failure.kind is Kind.LIVELOCK  # no one run shows it
    if run is not None and repeats and run.repeatable and not is_loop:
        shrunk = shrink(engine, run, shortest=shortest)
        again, told = narrate(engine, shrunk)
        repeats = report.matches(again)
        report, order = (Report.of(again, told), told.order) if repeats else (Report.of(shrunk.run), [])
    story = [*report.story[:-1], *order, *report.story[-1:]]
    if isinstance(report.trace, str):
        return Failure(number, report.law, report.deliveries, None, "\n".join([*story, f"No trace: {report.trace}"]))
    if report.repeatable:
        difference = _replay(engine, report.trace)
        if difference is not None or not repeats:
            where = difference or f"Played again with the same choices, it did not fail by step {report.deliveries:,}."
            story += ["The program is not deterministic, so this trace may not replay.", where]
    if path is not None:
        save_trace(path, report.trace)
    return Failure(number, report.law, report.deliveries, path, "\n".join(story))


def _replay(engine: Engine[Any], trace: bytes) -> str | None:
    with tempfile.TemporaryDirectory(prefix="frenzy-") as folder:
        path = Path(folder, "failure.jsonl")
        path.write_bytes(trace)
        try:
            engine.replay(Trace(path))
        except ReplayDiffers as differs:
            return str(differs)
        return None
