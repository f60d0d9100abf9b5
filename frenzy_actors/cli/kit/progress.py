"""A progress bar on standard error, for a terminal only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

REDRAW_SECONDS = 0.1


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Gives a function that takes a caption and the fraction done."""
    if not sys.stderr.isatty():
        yield lambda caption, fraction: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    console = Console(stderr=True)
    columns = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False))
    # No refresh thread, which would be counted among the threads and take turns at the GIL.
    with Progress(
        *columns, console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
    ) as progress:
        task = progress.add_task("", total=1.0)
        drawn = 0.0

        def show(caption: str, fraction: float) -> None:
            nonlocal drawn
            if time.monotonic() - drawn >= REDRAW_SECONDS:
                drawn = time.monotonic()
                progress.update(task, description=caption, completed=fraction, refresh=True)

        yield show
