"""`frenzy lab check`: one student's answer, or a class's."""

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ..core.errors import BadInput, printable
from ..core.folders import python_files
from ..lab.course import load_course
from ..lab.lesson import Lesson
from ..lab.marking.checking import check
from ..lab.marking.classroom import mark_all, report_names, write_failure
from ..lab.marking.job import MOST_RUNS, Job, Mark
from ..trace.output import NewFile, ensure_writable, save_to
from .kit.arguments import Parser, shell_words, whole
from .kit.report import FAILED, FINISHED, notify, print_json
from .kit.sheets import Sheet

SHEET = Sheet("lab check", ("file", "passed", "law", "verdict"))


def add_course(parser: Parser) -> None:
    parser.add_argument("--course", type=Path, metavar="FOLDER", help="a teacher's own lessons, which are run")


def check_command(words: Sequence[str]) -> int:
    parser = Parser("frenzy lab check", "Search answers to an exercise for an order that breaks its laws.")
    add = parser.add_argument
    add("name", metavar="NAME", help="an exercise, as in frenzy lab list")
    add("files", type=Path, nargs="+", metavar="FILE", help="a program, which is run, or a folder of them")
    add("--runs", type=whole(1, 10**9), default=MOST_RUNS, metavar="N", help=f"at most (default {MOST_RUNS:,})")
    add("--output", type=Path, metavar="FILE", help="where to record one file's failure (default NAME-failure.jsonl)")
    add("--csv", type=Path, metavar="FILE", help="write the marks for a spreadsheet")
    add("--report", type=Path, metavar="FOLDER", help="write an HTML report and a trace for each failure")
    add(
        "--jobs", type=whole(1, 256), default=os.cpu_count() or 1, metavar="N", help="files at once (default all cores)"
    )
    parser.flag("--json", "print the result as JSON")
    add_course(parser)
    arguments = parser.parse_intermixed_args(words)
    lesson = load_course(arguments.course).lesson(arguments.name)
    first = arguments.files[0]
    is_class = len(arguments.files) > 1 or first.is_dir()
    files = python_files(arguments.files) if is_class else [first]
    _check_outputs(arguments, is_class)
    job = Job(lesson.name, str(first), arguments.course and str(arguments.course), arguments.runs)
    if sys.stderr.isatty() and not arguments.json:
        notify("Searching. A failure usually shows at once, and a pass takes longer.")
    marks: dict[Path, Mark] = {}
    results = []
    names = report_names(files)
    with closing(mark_all(job, files, arguments.jobs) if is_class else (check(job) for _ in files)) as marked:
        for file, mark in zip(files, marked, strict=True):
            marks[file], stem = mark, arguments.report and arguments.report / names[file]
            trace = _record(lesson, mark, arguments.output, stem, is_class)
            results.append(result := _result(lesson, file, mark, trace, stem and _hand_back(stem, file, mark)))
            if not arguments.json:
                print(_row(file, mark) if is_class else _in_full(mark, result["failure"]), flush=True)
    passed = sum(mark.passed for mark in marks.values())
    if arguments.json:
        print_json({"name": lesson.name, "passed": passed == len(marks), "results": results} if is_class else result)
    elif is_class:
        print(f"\n{passed} of {len(marks)} passed.")
    if arguments.csv:
        write_sheet(arguments.csv, marks)
    return FINISHED if passed == len(marks) else FAILED


def _check_outputs(arguments: argparse.Namespace, is_class: bool) -> None:
    if arguments.output:
        if is_class:
            raise BadInput("--output is for one file's trace. For a class, --report FOLDER keeps them all")
        ensure_writable(arguments.output)
    if arguments.csv:
        SHEET.check(arguments.csv)
    if arguments.report:
        try:
            arguments.report.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(printable(f"{arguments.report}: cannot make the folder: {error.strerror}")) from None


def _record(lesson: Lesson, mark: Mark, path: Path | None, stem: Path | None, is_class: bool) -> Path | None:
    """Save the counterexample, and return where. A class's are kept only beside their reports."""
    if mark.trace is None or (is_class and stem is None):
        return None
    if path is None and stem is not None:
        path = Path(f"{stem}.jsonl")
    try:
        return save_to(path or NewFile(f"{lesson.name}-failure"), mark.trace)
    except BadInput as error:
        notify(f"frenzy: {error}")
        return None


def _hand_back(stem: Path, file: Path, mark: Mark) -> Path | None:
    page = Path(f"{stem}.html")
    if mark.passed:
        if page.exists():
            notify(printable(f"frenzy: {file} passes, so {page} is from an earlier marking"))
        return None
    try:
        write_failure(page, file, mark)
    except BadInput as error:
        notify(f"frenzy: {error}")
        return None
    return page


def _result(lesson: Lesson, file: Path, mark: Mark, trace: Path | None, report: Path | None) -> dict[str, Any]:
    failure = {
        "law": mark.law,
        "story": mark.story or mark.verdict,
        "trace": trace and str(trace),
        "command": trace
        and f"frenzy trace replay {shell_words(trace, '--system', file, *lesson.course_words)} --window",
        "report": report and str(report),
    }
    found = {"passed": mark.passed, "complete": mark.complete, "runs": mark.runs, "verdict": mark.verdict}
    return {"name": lesson.name, "file": str(file), **found, "failure": None if mark.law is None else failure}


def _row(file: Path, mark: Mark) -> str:
    why = "" if mark.passed else f": {'the search was cut short' if mark.law is None else mark.law}"
    return printable(f"{'passed' if mark.passed else 'FAILED'}  {file}{why}")


def _in_full(mark: Mark, failure: dict[str, Any] | None) -> str:
    ways = [("Watch it", failure["command"]), ("Read it", failure["report"])] if failure else []
    after = "".join(f"\n{label}: {where}" for label, where in ways if where)
    return f"{'Passed' if mark.passed else 'Not passed'}. {mark.verdict}" + (after and f"\n{after}")


def write_sheet(path: Path, marks: Mapping[Path, Mark]) -> None:
    def row(file: Path, mark: Mark) -> tuple[str, ...]:
        law = printable("" if mark.law is None else str(mark.law))
        return printable(str(file)), str(mark.passed).lower(), law, mark.verdict

    SHEET.write(path, [row(file, mark) for file, mark in marks.items()])
