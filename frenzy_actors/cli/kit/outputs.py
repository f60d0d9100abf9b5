"""The trace and the report of a failure."""

from pathlib import Path

from ...core.errors import BadInput
from ...trace.output import ensure_writable
from .report import notify


def check_outputs(trace: Path | None, page: Path | None) -> None:
    """Refuse now, and not once a rare race has been found."""
    if trace:
        ensure_writable(trace)
    if page:
        from ...trace.report import is_report

        if trace and page.resolve() == trace.resolve():
            raise BadInput(f"{trace}: --report and --output need a file each")
        ensure_writable(page, "report", is_report)


def write_page(trace: Path | None, page: Path) -> None:
    if trace is None:
        notify(f"No failure was recorded, so {page} was not written.")
    else:
        from ...trace.report import write_report

        write_report(trace, page)
        notify(f"The report is in {page}.")
