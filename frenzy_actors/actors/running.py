"""The one place that wires a run together: its scheduler, its trace, and an orderly end whatever happens."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..core.outcome import Outcome
from ..trace.writer import TraceWriter
from . import watchdog
from .schedulers.live import Live

Kind = TypeVar("Kind", bound=Live)


def run_and_record(
    make: Callable[[], Kind],
    drive: Callable[[Kind], None],
    *,
    watched: bool,
    trace: Path | None = None,
    notify: Callable[[str], None] | None = None,
) -> tuple[Kind, Outcome]:
    """Make a scheduler and drive it, then end every thread and close the trace. `notify` is as for `TraceWriter`.

    A `watched` run is made on the thread that plays it, since its actors may hold things that are tied to one thread.
    """
    made: list[Kind] = []
    writers: list[TraceWriter] = []

    def play() -> None:
        made.append(make())
        if trace is not None:
            writers.append(TraceWriter(trace, made[0], notify))
        made[0].complete(lambda: drive(made[0]))

    try:
        watchdog.watch(play, made) if watched else play()
    finally:
        for writer in writers:
            writer.close(made[0].outcome)
    scheduler, outcome = made[0], made[0].outcome
    assert outcome is not None
    if outcome.failure != scheduler.failure:  # the trace's very last write failed
        outcome = Outcome({**outcome.summary, "failure": scheduler.failure})
    return scheduler, outcome
