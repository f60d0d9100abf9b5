"""What the commands add to a run: signals, and telling of crashes."""

from collections.abc import Callable
from pathlib import Path

from ..runtime.live import Live
from ..runtime.outcome import Outcome
from ..trace import conduct as wiring
from .report import notify, report_crashes
from .signals import Signals


def conduct(scheduler: Live, trace: Path | None, signals: Signals, drive: Callable[[], None]) -> Outcome:
    """Call `drive`, then end every thread and close the trace. A full disk ends the recording, and not the game."""
    report_crashes(scheduler)
    signals.on_signal(scheduler.interrupt)
    return wiring.conduct(
        lambda: scheduler, lambda _: drive(), watched=scheduler.needs_watching, trace=trace, notify=notify
    )[1]
