"""One run from a command: its scheduler, its trace, and an orderly end whatever happens."""

import traceback
from collections.abc import Callable
from pathlib import Path

from ..runtime.outcome import Outcome
from ..runtime.stepper import Stepper
from ..runtime.threads import ThreadScheduler
from ..trace.writer import TraceWriter
from .report import notify, report_crashes
from .signals import Signals


def conduct(
    scheduler: ThreadScheduler | Stepper,
    trace: Path | None,
    signals: Signals,
    drive: Callable[[], None],
) -> Outcome:
    """Call `drive`, then end every thread and close the trace."""
    writer = None if trace is None else TraceWriter(trace, scheduler, notify)
    report_crashes(scheduler)
    signals.on_signal(scheduler.interrupt)
    try:
        drive()
    except Exception as error:
        notify(traceback.format_exc().rstrip())
        scheduler.fail(f"view crashed: {type(error).__name__}: {error}")
    outcome = scheduler.finish()
    if writer is not None:
        writer.close(outcome)
    return outcome
