"""The one place that wires a run together: its scheduler, its trace, and an orderly end whatever happens."""

from collections.abc import Callable
from pathlib import Path

from ..runtime.live import Live
from ..runtime.outcome import Outcome
from .writer import TraceWriter


def conduct(
    scheduler: Live, drive: Callable[[], None], trace: Path | None = None, notify: Callable[[str], None] | None = None
) -> Outcome:
    """Call `drive`, then end every thread and close the trace. `notify` is as for `TraceWriter`."""
    writer = None if trace is None else TraceWriter(trace, scheduler, notify)
    try:
        outcome = scheduler.complete(drive)
    finally:
        if writer is not None:
            writer.close(scheduler.outcome)
    if outcome.failure != scheduler.failure:  # the trace's very last write failed
        return Outcome({**outcome.summary, "failure": scheduler.failure})
    return outcome
