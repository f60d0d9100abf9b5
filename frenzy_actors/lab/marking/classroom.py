"""Marks a class: finds the answers, checks several at once, and writes a sheet and the reports to hand back."""

import csv
import html
import io
import os
import re
import tempfile
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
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

COLUMNS = ("file", "passed", "law", "verdict")
#: The most that a spreadsheet keeps in one cell.
LONGEST_CELL = 32_000
#: Where a spreadsheet could see a formula begin. One that splits on semicolons or tabs does not see our quotes, so to
#: it a cell also begins after each of those, and after each line break.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=(?:"|[^\S\t\r\n])*[=+\-@])|^(?=\s+[=+\-@])')
_NOTE = """ -->
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<body style="font: 17px/1.5 system-ui, sans-serif; max-width: 52em; margin: 3em auto; padding: 0 1em">
<h1>{title}</h1><pre style="white-space: pre-wrap">{verdict}</pre></body></html>
"""


def find_answers(paths: Sequence[Path]) -> list[Path]:
    """Each file that is named, and each .py file at any depth of a folder, but for those that are hidden."""
    found: dict[str, Path] = {}
    for path in paths:
        if not os.path.lexists(path):
            raise BadInput(printable(f"{path}: there is no such file or folder"))
        answers = sorted(_answers_in(path)) if path.is_dir() else [path]
        if not answers:
            raise BadInput(printable(f"{path}: there is no .py file in this folder"))
        for each in answers:
            found.setdefault(os.path.abspath(each), each)
    return list(found.values())


def _answers_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise BadInput(printable(f"{error.filename}: cannot look for answers: {error.strerror}"))

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [each for each in folders if not each.startswith((".", "__"))]
        yield from (Path(parent, each) for each in names if each.lower().endswith(".py") and not each.startswith("."))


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


def check_sheet(path: Path) -> None:
    """Refuse now, and not once the class has been marked."""
    if not path.absolute().parent.is_dir() or path.is_dir():
        raise BadInput(printable(f"{path}: cannot write the sheet there"))
    if path.is_file() and path.stat().st_size and not _is_sheet(path):
        raise BadInput(printable(f"{path} exists, and is no sheet that lab check wrote. It is left as it is"))


def _is_sheet(path: Path) -> bool:
    """One with a column added is the teacher's own work."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(100).strip() == ",".join(COLUMNS)


def write_sheet(path: Path, marks: Mapping[Path, Mark]) -> None:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(COLUMNS)
    for file, mark in marks.items():
        law = printable("" if mark.law is None else str(mark.law))
        writer.writerow(map(_as_text, (printable(str(file)), str(mark.passed).lower(), law, mark.verdict)))
    save_export(path, [text.getvalue().encode("utf-8-sig", "replace")], _is_sheet)


def _as_text(cell: str) -> str:
    return _FORMULA.sub("'", cell[:LONGEST_CELL])[:LONGEST_CELL]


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
