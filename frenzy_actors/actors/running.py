"""The one place that wires a run together: its scheduler, its trace, and an orderly end whatever happens."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..core.outcome import Outcome
from ..trace.format import ROOM_FOR_VALUES, encode_header
from ..trace.output import Past
from ..trace.writer import SEQUEL, TraceWriter
from . import watchdog
from .recording import encode_deliveries
from .schedulers.base import Scheduler
from .schedulers.live import Live

Kind = TypeVar("Kind", bound=Live)


def start_recording(
    path: Path, scheduler: Scheduler, notify: Callable[[str], None] | None = None, past: Past | None = None
) -> TraceWriter:
    """A disk that fails also fails the run. With `notify`, as in a game, it says so instead and the run goes on."""
    on_error = scheduler.fail if notify is None else lambda text: notify(f"{text}. {SEQUEL}")
    writer = TraceWriter(path, encode_header(scheduler.program.identity(), scheduler.seed), on_error, past)
    scheduler.journal.readers.append(lambda batch: writer.write(encode_deliveries(batch)))
    scheduler.times_handlers = True
    if scheduler.validator is not None:
        scheduler.validator.room = ROOM_FOR_VALUES
    return writer


def run_and_record(
    make: Callable[[], Kind],
    drive: Callable[[Kind], None],
    *,
    watched: bool,
    trace: Path | None = None,
    notify: Callable[[str], None] | None = None,
) -> tuple[Kind, Outcome]:
    """Make a scheduler and drive it, then end every thread and close the trace.

    A `watched` run is made on the thread that plays it, since its actors may hold things that are tied to one thread.
    """
    made: list[Kind] = []
    writers: list[TraceWriter] = []

    def play() -> None:
        made.append(make())
        if trace is not None:
            writers.append(start_recording(trace, made[0], notify))
        made[0].complete(lambda: drive(made[0]))

    try:
        watchdog.watch(play, made) if watched else play()
    finally:
        for writer in writers:
            writer.close(None if made[0].outcome is None else made[0].outcome.summary)
    scheduler = made[0]
    outcome = made[0].outcome
    assert outcome is not None
    if outcome.failure is None and scheduler.failure is not None:  # the trace's very last write failed
        outcome = Outcome({**outcome.summary, "failure": str(scheduler.failure)})
    return scheduler, outcome
