"""Hands over a failure: shrunk, told, recorded, and replayed to be sure that it is real."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ..core.choice import Step
from ..core.choosers import Repeat, choices_of
from ..core.engine import Engine, Run
from ..core.errors import BadInput, printable
from ..core.failure import Kind
from ..core.outcome import ReplayDiffers
from ..trace.output import save_trace
from ..trace.reader import Trace
from .shrink import Shrunk, shrink
from .verdict import Failure

MOST_OVERTAKINGS = 5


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
    def of(cls, run: Run[Any]) -> Self:
        assert run.law is not None
        try:
            trace: bytes | str = run.trace()
        except BadInput as error:
            trace = str(error)
        return cls(run.law, repr(run.signature), run.deliveries, run.story(), trace, run.repeatable)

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
        report = Report.of(shrunk.run)
        repeats = report.matches(engine.play(shrunk.run.case, Repeat(choices_of(shrunk.run.steps))))
        order = _tell_order(shrunk) if repeats and (shrunk.overtakings or engine.remarks_on_fifo) else []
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


def _tell_order(shrunk: Shrunk) -> list[str]:
    if not shrunk.overtakings:
        return ["Nothing overtook anything: it fails with every step in the order in which it arose."]
    place = {step: number for number, step in enumerate(shrunk.run.steps)}
    overtaken: dict[Step, list[str]] = {}
    for fast, slow in sorted(shrunk.overtakings, key=lambda pair: place[pair[0]]):
        overtaken.setdefault(fast, []).append(str(slow))
    lines = []
    for fast, slow_ones in overtaken.items():
        others = f", and {len(slow_ones) - 3:,} more" if len(slow_ones) > 3 else ""
        lines.append(printable(f"The race: {fast} overtook {' and '.join(slow_ones[:3])}{others}."))
    hidden = len(lines) - MOST_OVERTAKINGS
    return lines if hidden <= 0 else [f"  ... {hidden:,} earlier overtakings ...", *lines[hidden:]]
