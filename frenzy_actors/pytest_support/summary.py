"""What became of each test, and the summary of that at the end. A note travels on its test's last report, as plain
values, which is how it gets from xdist's workers to the terminal."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from enum import Enum
from typing import Any

from ..core.errors import printable
from ..search.verdict import counted


class Reason(Enum):
    """Each value fits "the test ..."."""

    FAILED = "failed"
    PROVED = "passed in every order"
    SAMPLED = "passed on a sample, which is no proof"
    UNCONTROLLED = "cannot be controlled"
    UNREPEATABLE = "cannot be repeated"
    FAILS = "failed when run as usual"
    ERROR = "met an error of the search's"
    NO_THREAD = "started no thread"
    OPTED_OUT = "had the no_frenzy marker"
    SKIPPED = "skipped"
    NOT_A_FUNCTION = "had no Python function to run"


_SEARCHED = (Reason.FAILED, Reason.PROVED, Reason.SAMPLED)
#: There may be thousands of these, so only -v names them.
_ORDINARY = (Reason.NO_THREAD, Reason.SKIPPED, Reason.NOT_A_FUNCTION)


@dataclass(frozen=True)
class Note:
    reason: Reason
    #: More about that, or for a test that was searched, what limited the search.
    why: str = ""
    schedules: int = 0
    crashes: list[str] = field(default_factory=list)

    def encode(self) -> dict[str, Any]:
        return asdict(self) | {"reason": self.reason.name}

    def properties(self) -> list[tuple[str, object]]:
        """For JUnit XML."""
        result = self.reason.name.lower() if self.reason in _SEARCHED else "not searched"
        reason = printable(f"{self.reason.value}: {self.why}" if self.why else self.reason.value)
        return [("frenzy_schedules", self.schedules), ("frenzy_result", result), ("frenzy_reason", reason)]

    @classmethod
    def decode(cls, values: Mapping[str, Any]) -> "Note":
        return cls(**{**values, "reason": Reason[values["reason"]]})


def write_summary(terminal: Any, reports: Sequence[Any]) -> None:
    notes = {_as_typed(terminal.config, each.nodeid): Note.decode(each.frenzy) for each in reports}
    terminal.section("frenzy")
    for line in _lines(dict(sorted(notes.items())), verbose=terminal.verbosity > 0):
        terminal.write_line(printable(line))


def _as_typed(config: Any, test: str) -> str:
    """A test's id begins at the root folder, and its name on the command line at the working one."""
    file, colons, name = test.partition("::")
    with suppress(ValueError):  # it is on another drive
        file = os.path.relpath(config.rootpath / file, config.invocation_params.dir).replace(os.sep, "/")
    return file + colons + name


def _lines(notes: Mapping[str, Note], *, verbose: bool) -> Iterator[str]:
    groups: defaultdict[Reason, dict[str, Note]] = defaultdict(dict)
    for test, note in notes.items():
        groups[note.reason][test] = note
    searched = sum(len(groups[reason]) for reason in _SEARCHED)
    schedules = sum(note.schedules for note in notes.values() if note.reason in _SEARCHED)
    yield (
        f"{counted(searched, 'test')} searched, on {counted(schedules, 'schedule')}: "
        f"{len(groups[Reason.FAILED]):,} failed, {len(groups[Reason.PROVED]):,} proved, "
        f"{len(groups[Reason.SAMPLED]):,} passed with no proof."
    )
    for reason in _SEARCHED:
        for test, note in groups[reason].items():
            if verbose or note.why:
                remark = f"; {note.why}" if note.why else ""
                yield f"  {test}: {reason.value} ({counted(note.schedules, 'schedule')}){remark}"
    if searched < len(notes):
        yield f"{counted(len(notes) - searched, 'test')} not searched:"
    for reason in Reason:
        if reason not in _SEARCHED and (group := groups[reason]):
            named = {test: note for test, note in group.items() if verbose or note.why or reason not in _ORDINARY}
            yield from (f"  {test} {reason.value}{': ' if each.why else ''}{each.why}" for test, each in named.items())
            if rest := len(group) - len(named):
                yield f"  {rest:,}{' more' if named else ''} {reason.value} (-v names them)"
    if crashed := {test: note.crashes for test, note in notes.items() if note.crashes}:
        yield f"Crashes were allowed in {counted(len(crashed), 'test')} (see --frenzy-no-crashes and allow_crashes):"
        for test, crashes in crashed.items():
            yield f"  {test}: {crashes[0]}" + (f" (and {len(crashes) - 1:,} more)" if crashes[1:] else "")
