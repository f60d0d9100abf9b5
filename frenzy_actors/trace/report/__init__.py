"""A trace as one page that opens from disk, or as a picture for a slide. Neither reads any file but the trace."""

from pathlib import Path

from ..output import save_export
from ..reader import Trace
from .chart import chart_of
from .page import is_report, to_html

__all__ = ["is_report", "write_report"]


def write_report(trace: Path, output: Path) -> None:
    """Write the page for a trace file. Raises `BadInput`, and overwrites nothing but an earlier report."""
    save_export(output, [to_html(chart_of(Trace(trace))).encode()], is_report)
