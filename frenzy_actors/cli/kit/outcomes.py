"""How the commands tell of a run's end, and of the crashes on the way."""

from collections.abc import Iterable

from ...actors.recording import as_line
from ...actors.schedulers.base import Crash, Scheduler
from ...core.errors import printable
from ...core.outcome import Outcome
from ...core.record import Line
from ...games.kit.arcade import Arcade
from ...trace.text import HEADING, describe_violation, log_rows
from .report import FAILED, FINISHED, notify

#: A stress test can crash thousands of enemies.
MOST_CRASH_REPORTS = 3


def describe(game: object, outcome: Outcome) -> str:
    summary = outcome.summary
    messages = summary["messages"]
    lines = [game.as_text(summary)] if isinstance(game, Arcade) and "status" in summary else []
    laws = "" if "law" in summary else f"{len(outcome.violations) or 'no'} laws broken, "  # a plain program has none
    lines.append(
        f"Seed {outcome.seed}, {summary['seconds']:.1f} s, {messages['handled']:,} messages handled and "
        f"{messages['dropped']:,} dropped, {laws}digest {outcome.digest}"
    )
    return "\n".join(lines)


def report_crashes(scheduler: Scheduler) -> None:
    """Tell of each crash as it happens."""

    def report(crash: Crash) -> None:
        if crash.fatal or scheduler.crashes <= MOST_CRASH_REPORTS:
            sequel = "the run ends" if crash.fatal else "it is taken off the board and play goes on"
            notify(f"{crash.actor} crashed; {sequel}.\n{crash.traceback.rstrip()}")
            notify(_last_deliveries(scheduler.seed, map(as_line, crash.last_deliveries)))
        elif scheduler.crashes == MOST_CRASH_REPORTS + 1:
            notify("Further crashes are counted but not shown.")

    scheduler.on_crash = report


def report_trouble(scheduler: Scheduler, outcome: Outcome) -> int:
    return report_outcome(outcome, map(as_line, scheduler.journal.before_violation))


def report_outcome(outcome: Outcome, before_violation: Iterable[Line]) -> int:
    """Say what went wrong in a run, if anything did, and return the exit status."""
    for violation in outcome.violations[:5]:
        notify(describe_violation(violation))
    if outcome.violations:
        notify(_last_deliveries(outcome.seed, before_violation))
    if outcome.failure is not None:
        notify(f"frenzy: {printable(outcome.failure)} (seed {outcome.seed})")
        for detail in outcome.summary.get("details", ()):
            notify(printable(detail))
    return FINISHED if outcome.ok else FAILED


def _last_deliveries(seed: int, lines: Iterable[Line]) -> str:
    rows = [log_rows([line]) for line in lines]
    return "\n".join([f"The seed was {seed}.", *(["The last deliveries:", HEADING, *rows] if rows else [])])
