"""What pytest is to be told of one test."""

from dataclasses import dataclass
from pathlib import Path

from .program import TestReports
from .summary import Note

LEAVES_STATE = "it passed once and then failed, so it leaves state behind"


@dataclass(frozen=True)
class Result:
    #: The reports to give.
    attempt: TestReports
    note: Note
    #: What makes the test fail, if its own reports do not: a line, or an exception.
    error: str | BaseException | None = None
    #: The schedule that failed, in words, and its trace.
    story: str | None = None
    trace: Path | None = None
    warning: str | None = None
