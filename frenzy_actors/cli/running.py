"""What the commands add to a run: signals, and telling of crashes."""

from collections.abc import Callable
from pathlib import Path

from ..actors import running as wiring
from ..actors.schedulers.live import Live
from ..core.outcome import Outcome
from .kit.outcomes import report_crashes
from .kit.report import notify
from .kit.signals import Signals
from .tending import tending


def run_with_signals(scheduler: Live, trace: Path | None, signals: Signals, drive: Callable[[], None]) -> Outcome:
    """Call `drive`, then end every thread and close the trace. A full disk ends the recording, and not the game."""
    report_crashes(scheduler)
    signals.on_signal(scheduler.interrupt)
    with tending(scheduler):
        return wiring.run_and_record(
            lambda: scheduler, lambda _: drive(), watched=scheduler.needs_watching, trace=trace, notify=notify
        )[1]
