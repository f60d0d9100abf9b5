"""What a report shows: the answer, a lane for each actor or thread, and a row for each step.

A row is a delivery, a thread's step from the story, or a wait or crash that ended the run. Rows name one another by
`id`, which is what a link to a step holds: `12` for a delivery, `s12` for a step and `e1` for an end.
"""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from ...core.errors import BadInput, printable
from ...core.record import RUNTIME, Line
from ...core.story import MOST_STEPS, Excerpt, Story, StoryStep
from ..ending import Ending, ending_of
from ..format import PLAIN
from ..reader import Trace
from ..selection import Selection
from ..steps import interleaved, story_of
from ..text import event_text, message_text

MOST_DELIVERIES = 200_000
LONGEST_TEXT = 400
MOST_EVENTS = 8


class Row(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    id: str
    lane: int
    text: str
    t: float = 0.0
    #: `message`, `reply` or `step`, or for an end, `waits` or `crashes`.
    kind: str = "step"
    #: The lane at the other end of its arrow, and the row at which that arrow sets out.
    other: int | None = None
    cause: str | None = None
    #: Such as `lost`, `dropped` or `crashed`.
    fate: str | None = None
    events: Sequence[str] = ()
    site: str | None = None
    source: int | None = None
    marked: Sequence[int] = ()
    values: dict[str, str] | None = None


class Chart(msgspec.Struct):
    program: str
    #: The seed, the length and the like, a few words each.
    facts: list[str]
    failed: bool
    headline: str
    #: Further broken laws, and what the search found out about the order.
    remarks: list[str]
    #: The waits and the traceback as text, where the trace has no more than that.
    details: Sequence[str]
    lanes: list[str]
    rows: list[Row]
    #: The step that went first and the one that it beat, which may be one that the run never took.
    race: list[Row]
    #: The steps that were held up, cancelled or the like, and the rows at which the run failed.
    mishaps: list[Row]
    failing: list[Row]
    sources: Sequence[Excerpt]
    #: Whether a row's values are those that its step found, and not those that it left.
    values_are_before: bool


def chart_of(trace: Trace, selection: Selection | None = None, story: Story | None = None) -> Chart:
    """`story` stands in for the trace's own. The answer is always that of the whole run, whatever is selected."""
    selection = selection or Selection()
    counted = _Counted(trace)
    lines = list(within_limit(trace, selection.of(counted)))
    story = story or story_of(trace, counted.count)
    ending = ending_of(trace)
    drawing = _Rows(story)
    steps = [told for told in story.steps if told.delivers or selection.has_step(told, story.name_of(told.thread))]
    rows = [drawing.row(line, told) for line, told in interleaved(lines, steps)]
    ends = [drawing.end(told, number, counted.seconds) for number, told in enumerate(story.ends or ending.waits, 1)]

    involved = list(ending.involved or counted.crashes.get(ending.culprit, ()))
    wanted = {*involved, *(told.n for told in story.race or () if told.delivers)}
    found = {line.n: line for line in (lines if len(lines) == counted.count else trace) if line.n in wanted}
    told_at = {told.n: told for told in story.steps if told.delivers}
    race = [drawing.row(found.get(told.n) if told.delivers else None, told) for told in story.race or ()]
    failing = ends or [drawing.row(found[n], told_at.get(n)) for n in involved if n in found]
    return Chart(
        printable(trace.header.game),
        _facts(trace, counted, story, None if selection == Selection() else len(lines)),
        bool(ending.failures),
        _headline(trace, ending),
        [*ending.failures[1:], *map(printable, [*story.mishaps, *story.order])],
        () if story.ends else ending.details,
        [printable(story.name_of(name)) for name in drawing.lanes],
        rows + ends,
        race,
        [drawing.row(None, told) for told in story.steps if told.mishap],
        failing,
        story.sources,
        trace.header.mode == PLAIN,
    )


def within_limit(trace: Trace, lines: Iterable[Line]) -> Iterator[Line]:
    for count, line in enumerate(lines):
        if count == MOST_DELIVERIES:
            raise BadInput(
                f"{trace.path}: a report holds at most {MOST_DELIVERIES:,} deliveries, and this has more from "
                f"{line.t:.1f} s on. Pick a part with --since, --until, --actor or --type"
            )
        yield line


class _Counted:
    """A trace's lines, with a count of them and each actor's last crash."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self.count = 0
        self.seconds = 0.0
        self.crashes: dict[str | None, list[int]] = {}

    def __iter__(self) -> Iterator[Line]:
        for line in self._trace:
            self.count = line.n
            self.seconds = line.t
            if line.crashed is not None:
                self.crashes[line.to] = [line.n]
            yield line


class _Rows:
    def __init__(self, story: Story) -> None:
        #: A program's main thread comes first, though its first step may be its last.
        self.lanes = {"main": 0} if any(told.thread == "main" for told in (*story.steps, *story.ends)) else {}
        self._steps = {told.step: told for told in story.steps}
        self._senders = {told.sends: told for told in story.steps if told.sends}

    def row(self, line: Line | None, told: StoryStep | None) -> Row:
        if line is not None:
            row = self._delivery(line)
        else:
            assert told is not None
            fate = _cut(told.mishap) if told.mishap else "raised" if told.raised else None
            row = Row(_id(told), self._lane(told.thread), _cut(told.text), told.t, fate=fate)
            if (enabler := self._steps.get(told.after)) is not None:
                row.other = self._lane(enabler.thread)
                row.cause = _id(enabler)
        if told is not None:
            row.site = told.site or row.site
            row.source = told.source
            row.marked = told.marked
            row.values = told.values
        return row

    def end(self, told: StoryStep, number: int, seconds: float) -> Row:
        row = self.row(None, told)
        row.id = f"e{number}"
        row.kind = "crashes" if told.raised else "waits"
        row.fate = None
        row.t = max(told.t, seconds)
        row.other = None if told.on is None else self._lane(told.on)
        return row

    def _delivery(self, line: Line) -> Row:
        sender = None if line.sender == RUNTIME and line.kind is None else self._lane(line.sender)
        cause = _id(self._senders[line.n]) if line.n in self._senders else line.cause and str(line.cause)
        events = [_cut(event_text(event)) for event in line.events[:MOST_EVENTS]]
        if len(line.events) > MOST_EVENTS:
            events.append(f"and {len(line.events) - MOST_EVENTS:,} more")
        fate = line.fault or ("dropped" if line.dropped else "raised" if line.raised else None)
        if line.never_returned:
            fate = "never returned"
        if line.crashed is not None:
            fate = "crashed"
            events.append(_cut(line.crashed))
        text = _cut(message_text(line, shorten=False) if line.kind is None else str((line.body or {}).get("text")))
        kind = "reply" if line.kind == "reply" else "message"
        if line.kind == "finish":
            text = f"finishes {text}"
            kind = "step"
            sender = None
        return Row(
            str(line.n),
            self._lane(line.to),
            text,
            round(line.t, 6),
            kind,
            sender,
            cause or None,
            fate,
            events or (),
            line.site,
        )

    def _lane(self, name: str) -> int:
        return self.lanes.setdefault(name, len(self.lanes))


def _id(told: StoryStep) -> str:
    """Empty for a step that was never taken."""
    return "" if not told.step else str(told.n) if told.delivers else f"s{told.step}"


def _cut(text: str) -> str:
    return printable(text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}...")


def _headline(trace: Trace, ending: Ending) -> str:
    if ending.failures:
        return ending.failures[0]
    return "No failure was recorded" if trace.end is not None else "The trace is cut off, so it holds no verdict"


def _facts(trace: Trace, counted: _Counted, story: Story, selected: int | None) -> list[str]:
    header = trace.header
    steps = sum(not told.delivers for told in story.steps)
    facts = [f"seed {header.seed}", *([printable(f"bug {header.bug}")] if header.bug else [])]
    if counted.count or not steps:
        part = "" if selected is None else f"{selected:,} of "
        facts.append(f"{part}{counted.count:,} {'delivery' if counted.count == 1 else 'deliveries'}")
    if steps:
        left_out = f" ({story.left_out:,} earlier ones left out)" if story.left_out else ""
        facts.append(f"{steps:,} step{'' if steps == 1 else 's'}{left_out}")
    elif len(story.steps) >= MOST_STEPS // 2 and counted.count > MOST_STEPS:
        facts.append(f"source and values for deliveries {story.steps[0].n:,} to {story.steps[-1].n:,}")
    return [*facts, printable(f"release {header.release}")]
