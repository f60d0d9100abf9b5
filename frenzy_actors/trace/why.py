"""Explains a delivery: the chain of causes behind it, and what each piece in it had been doing."""

import sys
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Protocol

import msgspec

from ..core.errors import BadInput, printable
from ..core.record import OUTSIDE, Line
from ..core.story import Story
from .reader import Trace
from .selection import labels_in, named_in
from .steps import step_row, story_lines, story_of
from .text import HEADING, log_rows

MOST_PIECES = 5
MOST_ROWS = 16
MOST_EVENTS = 3
ASK_FOR_MORE = "Name a delivery or an actor to explain: frenzy trace why FILE N|ACTOR"


class Announcements(Protocol):
    """A trace's events as the program's own objects, which say more than their record does."""

    #: The types of event that are folded away when they come in a row.
    routine: tuple[type, ...]

    def __iter__(self) -> Iterator[tuple[Line, Sequence[object]]]: ...


class FoldedRows:
    """Rows in order, with each long run of ordinary ones folded into a count, and the middle left out."""

    def __init__(self, ordinary: str, kept: int) -> None:
        self._ordinary = ordinary
        self._first: str | None = None
        self._rows: deque[str] = deque(maxlen=MOST_ROWS)
        self._added = 0
        self._run: deque[str] = deque(maxlen=kept + 1)
        self._run_length = 0

    def add(self, row: str, *, ordinary: bool) -> None:
        if self._first is None:
            self._first = row
        elif ordinary:
            self._run.append(row)
            self._run_length += 1
        else:
            self._end_run()
            self._keep(row)

    def rows(self) -> list[str]:
        self._end_run()
        left_out = self._added - len(self._rows)
        gap = [f"{'':>7} ... {left_out:,} rows left out ..."] if left_out else []
        return [] if self._first is None else [self._first, *gap, *self._rows]

    def _end_run(self) -> None:
        if self._run_length > len(self._run):
            self._run[0] = f"{'':>7} ... {self._run_length - len(self._run) + 1:,} {self._ordinary} ..."
        for row in self._run:
            self._keep(row)
        self._run.clear()
        self._run_length = 0

    def _keep(self, row: str) -> None:
        self._rows.append(row)
        self._added += 1


def why_plain(trace: Trace, number: int | None) -> Iterator[str]:
    """For a plain trace, which has no events. With no number: of the failure, and each handler with a part in it."""
    causes = array("q", [0])
    receivers = [""]
    crashed = list[int]()
    for line in trace:
        causes.append(line.cause or 0)
        receivers.append(sys.intern(line.to))
        if line.crashed is not None and not crashed:
            crashed.append(line.n)
    end = trace.end or {}
    last = len(causes) - 1
    involved = [number] if number is not None else crashed
    story = story_of(trace, last)
    if number is not None and not last and story.steps:
        yield from _explain_step(trace, story, number)
        return
    if number is not None and number > last:
        raise BadInput(f"{trace.path}: there is no delivery {number}; the last is {last}")
    if number is None and end.get("failure"):
        try:
            details = msgspec.convert(end.get("details", []), list[str])
            involved = [n for n in msgspec.convert(end.get("involved", []), list[int]) if 0 < n <= last]
        except msgspec.ValidationError as error:
            raise trace.damaged(str(error)) from None
        yield from map(printable, [str(end["failure"]), *details])
        if story.steps:
            yield from ("", *story_lines(story), *map(printable, [*story.order, *story.data_races]))
        if last and not involved:
            involved = [last]
    elif not involved:
        yield f"Nothing failed. {ASK_FOR_MORE}"
    yield from map(printable, _explain_plain(trace, involved[:MOST_PIECES], causes, receivers))


def _explain_step(trace: Trace, story: Story, number: int) -> Iterator[str]:
    """For a run of threads alone: a step, what its thread had done, and the step that let it go on."""
    steps = {told.step: told for told in story.steps}
    if (told := steps.get(number)) is None:
        raise BadInput(f"{trace.path}: it has no delivery, and tells no step {number}; frenzy trace show lists those")
    yield step_row(story, told)
    yield from (printable(f"{'':>20}{name} = {value}") for name, value in told.values.items())
    if told.after in steps:
        yield from ("", "What let it go on:", step_row(story, steps[told.after]))
    if earlier := [each for each in story.steps if each.thread == told.thread and each.step < number]:
        yield from ("", printable(f"What {story.name_of(told.thread)} had done before:"))
        yield from (step_row(story, each) for each in earlier[-MOST_ROWS:])


def _explain_plain(
    trace: Trace, involved: Sequence[int], causes: Sequence[int], receivers: Sequence[str]
) -> Iterator[str]:
    for target in involved:
        chain = set()
        link = target
        actor = receivers[target]
        while link:
            chain.add(link)
            link = causes[link]
        path, history, effects = (FoldedRows("deliveries", kept=MOST_ROWS // 2) for _ in range(3))
        for line in trace:
            if line.n in chain:
                path.add(log_rows([line]), ordinary=True)
            if line.n < target and line.to == actor:
                history.add(log_rows([line]), ordinary=True)
            if line.cause == target:
                effects.add(log_rows([line]), ordinary=True)
        yield from ("", f"The chain of causes of delivery {target}, from the first:", HEADING, *path.rows())
        for title, story in ((f"What had reached {actor} before:", history), ("What came of it:", effects)):
            if rows := story.rows():
                yield from (title, *rows)


def explain(trace: Trace, announced: Announcements, involved: Sequence[int]) -> Iterator[str]:
    target = max(involved)
    causes = array("q", [0])
    actors: set[str] = set()
    labels: dict[str, str] = {}
    found: list[tuple[Line, Sequence[object]]] = []
    for line, events in announced:
        if line.n <= target:
            causes.append(line.cause or 0)
            labels.update(labels_in(line))
        actors.add(line.to)
        if line.n in involved:
            found.append((line, events))
    if target >= len(causes):
        raise BadInput(f"{trace.path}: there is no delivery {target}; the last is {len(causes) - 1}")
    pieces = _pieces(found, announced, (actors | set(labels)) - OUTSIDE)

    for line, events in found:
        yield f"Delivery {line.n}, at {line.t:.3f} s: {_tell(line, events, announced)}."
    chain = set()
    link = target
    while link:
        chain.add(link)
        link = causes[link]
    path, histories = _gather(announced, chain, pieces, target)
    yield from ("", "The chain of causes, from the first:", HEADING, *path.rows())
    for piece, history in histories.items():
        if rows := history.rows():
            label = f" ({labels[piece]})" if piece in labels else ""
            yield from ("", f"The history of {piece}{label}:", *rows)


def _pieces(found: Sequence[tuple[Line, Sequence[object]]], announced: Announcements, actors: set[str]) -> list[str]:
    named: list[str] = []
    for line, events in reversed(found):
        notable = [
            raw for raw, event in zip(line.events, events, strict=True) if not isinstance(event, announced.routine)
        ]
        here = [name for raw in notable for name in named_in(raw, actors)]
        here = here or [name for raw in line.events for name in named_in(raw, actors)]
        named += here or [line.sender, line.to]
    return [name for name in dict.fromkeys(named) if name in actors][:MOST_PIECES]


def _tell(line: Line, events: Sequence[object], announced: Announcements) -> str:
    if line.fault == "lost":
        return f"{line.type} from {line.sender} was lost on its way to {line.to}"
    if line.never_returned:
        return f"{line.to} took {line.type} from {line.sender}, and its handler never returned"
    if line.dropped:
        return f"{line.type} from {line.sender} was dropped, since {line.to} was gone or the run had ended"
    if line.crashed is not None:
        return f"{line.to} crashed on {line.type} from {line.sender}: {line.crashed}"
    if len(events) > 4:
        events = [event for event in events if not isinstance(event, announced.routine)][-6:] or events[:4]
    return "; ".join(map(str, events)) or f"{line.to} handled {line.type} from {line.sender}"


def _gather(
    announced: Announcements, chain: set[int], pieces: Sequence[str], target: int
) -> tuple[FoldedRows, dict[str, FoldedRows]]:
    path = FoldedRows("deliveries of ordinary turns", kept=3)
    histories = {piece: FoldedRows("ordinary turns", kept=3) for piece in pieces}
    for line, events in announced:
        if line.n > target:
            break
        notable = line.n == target
        for raw, event in zip(line.events, events, strict=True):
            named = named_in(raw, histories) or ([line.to] if line.to in histories else [])
            ordinary = isinstance(event, announced.routine)
            notable |= bool(named) and not ordinary
            for piece in dict.fromkeys(named):
                histories[piece].add(f"{line.n:>7} {line.t:>10.4f}  {event}", ordinary=ordinary)
        if line.crashed is not None and line.to in histories:
            histories[line.to].add(f"{line.n:>7} {line.t:>10.4f}  {_tell(line, events, announced)}", ordinary=False)
        if line.n in chain:
            if len(line.events) > MOST_EVENTS:  # a whole round of events, of which few are about these pieces
                line.events = [raw for raw in line.events if named_in(raw, histories)]
            path.add(log_rows([line]), ordinary=not notable)
    return path, histories
