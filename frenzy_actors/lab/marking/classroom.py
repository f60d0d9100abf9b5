"""Marks a class: checks several answers at once, and writes the reports to hand back."""

import html
import os
import tempfile
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path

from ...core.errors import BadInput, printable
from ...trace.output import save_export
from ...trace.report import is_report, write_report
from ...trace.report.page import OPENING
from .checking import check
from .job import Job, Mark

_NOTE = """ -->
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<body style="font: 17px/1.5 system-ui, sans-serif; max-width: 52em; margin: 3em auto; padding: 0 1em">
<h1>{title}</h1><pre style="white-space: pre-wrap">{verdict}</pre></body></html>
"""


def mark_all(job: Job, files: Sequence[Path], jobs: int) -> Generator[Mark, None, None]:
    """In the order of the files. Closing the iterator ends the checks that are under way."""
    over = threading.Event()

    def mark(file: Path) -> Mark:
        try:
            if file.exists() and not file.is_file():  # a pipe would never be read to its end
                raise BadInput(printable(f"{file}: it is no ordinary file"))
            return check(replace(job, file=str(file)), lambda: not over.is_set())
        except BadInput as error:
            return Mark(str(error), law="unfit")

    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(mark, files)
        finally:
            over.set()


def report_names(files: Sequence[Path]) -> dict[Path, str]:
    """A stem for each, which tells ann/answer.py from bob/answer.py, and is its own even where case does not count."""
    paths = [os.path.abspath(each) for each in files]
    top = os.path.commonpath([os.path.dirname(each) for each in paths])
    names: dict[Path, str] = {}
    for file, path in zip(files, paths, strict=True):
        stem = "-".join(Path(os.path.relpath(path, top)).with_suffix("").parts)[-100:]
        taken = {each.casefold() for each in names.values()}
        candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        names[file] = next(each for each in candidates if each.casefold() not in taken)
    return names


def write_failure(page: Path, file: Path, mark: Mark) -> None:
    """The failing run, or with no run to show, the verdict alone."""
    if mark.trace is None:
        note = _NOTE.format(title=html.escape(printable(f"{file.name}: not passed")), verdict=html.escape(mark.verdict))
        save_export(page, [OPENING, note.encode(errors="replace")], is_report)
        return
    with tempfile.TemporaryDirectory(prefix="frenzy-") as folder:
        (trace := Path(folder, f"{page.stem}.jsonl")).write_bytes(mark.trace)
        write_report(trace, page)
