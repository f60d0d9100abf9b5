"""What a report shows: the answer, a lane for each actor or thread, and a row for each step.

A row is a delivery, a thread's step from the story, a gap in the story, or a wait or crash that ended the run. Rows
name one another by `id`, which is what a link holds: `12` for a delivery, `s12` for a step, `g12` for a gap that begins
at that step, and `e1` for an end. Steps count from 1, though a schedule also numbers those that a story does not tell.
"""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from ...core.errors import BadInput, printable
from ...core.record import RUNTIME, Line
from ...core.story import MOST_STEPS, Excerpt, Story, StoryStep
from ..ending import Ending, ending_of
from ..format import PLAIN
from ..reader import Trace
from ..selection import Selection, labels_in, named_in
from ..steps import interleaved, story_of
from ..text import event_text, message_text

MOST_DELIVERIES = 200_000
LONGEST_TEXT = 400
MOST_EVENTS = 8
#: Of more waits or failing deliveries than this, the answer only counts the rest.
MOST_LISTED = 12


class Row(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    id: str
    lane: int
    text: str
    t: float = 0.0
    #: `message`, `reply`, `step` or `gap`, or for an end, `waits` or `crashes`.
    kind: str = "step"
    #: The lane at the other end of its arrow, and the row at which that arrow sets out.
    other: int | None = None
    cause: str | None = None
    #: Such as `lost`, `dropped` or `crashed`.
    fate: str | None = None
    events: Sequence[str] = ()
    #: The other lanes that its events concern.
    named: Sequence[int] = ()
    site: str | None = None
    source: int | None = None
    marked: Sequence[int] = ()
    values: dict[str, str] | None = None
    #: For a step, its number in the schedule, which `trace show` prints. For a gap, how many steps it stands for.
    number: int = 0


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
    #: The lanes of the pieces that have borne each label.
    labels: dict[str, list[int]]
    rows: list[Row]
    #: For each race, the step that went first and the one that it beat, which may be one that the run never took.
    race: list[Row]
    #: The steps that were held up, cancelled or the like, and the rows at which the run failed.
    mishaps: list[Row]
    failing: list[Row]
    #: Whether the failing rows repeat for ever, and those of them that go round in a ring.
    is_loop: bool
    ring: list[Row]
    #: A word for the part that a row had in the failure, by its id.
    tags: dict[str, str]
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
    drawing = _Rows(story, counted.names)
    steps = [told for told in story.steps if told.delivers or selection.has_step(told, story.name_of(told.thread))]
    rows = list(drawing.rows(lines, steps))
    ends = [drawing.end(told, number, counted.seconds) for number, told in enumerate(story.ends or ending.waits, 1)]

    involved = list(ending.involved or counted.crashes.get(ending.culprit, ()))
    if ending.loop:
        involved = list(range(max(1, ending.loop[0]), min(counted.count, ending.loop[-1]) + 1))
    wanted = {*involved, *(told.n for told in story.raced if told.delivers)}
    found = {line.n: line for line in (lines if len(lines) == counted.count else trace) if line.n in wanted}
    told_at = {told.n: told for told in story.steps if told.delivers}
    race = [drawing.row(found.get(told.n) if told.delivers else None, told) for told in story.raced]
    failing = ends or [drawing.row(found[n], told_at.get(n)) for n in involved if n in found]
    mishaps = [drawing.row(None, told) for told in story.steps if told.mishap]
    return Chart(
        printable(trace.header.game),
        _facts(trace, counted, story, None if selection == Selection() else len(lines)),
        bool(ending.failures),
        _headline(trace, ending),
        [
            *ending.failures[1:],
            *map(printable, filter(None, [" ".join(story.data_races), *story.mishaps, *story.order])),
        ],
        () if story.ends else ending.details,
        [printable(story.name_of(name)) for name in drawing.lanes],
        drawing.labels(counted.labels),
        rows + ends,
        race,
        mishaps,
        failing,
        bool(ending.loop),
        failing if ending.loop else _cycle(ends),
        _tags(race, failing, is_loop=bool(ending.loop)),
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
    """A trace's lines, with a count of them, the actors' names and labels, and each one's last crash."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self.count = 0
        self.seconds = 0.0
        self.names: set[str] = set()
        self.labels: set[tuple[str, str]] = set()
        self.crashes: dict[str | None, list[int]] = {}

    def __iter__(self) -> Iterator[Line]:
        for line in self._trace:
            self.count = line.n
            self.seconds = line.t
            self.names.update((line.sender, line.to))
            self.labels.update(labels_in(line))
            if line.crashed is not None:
                self.crashes[line.to] = [line.n]
            yield line


class _Rows:
    def __init__(self, story: Story, actors: set[str]) -> None:
        #: A program's main thread comes first, though its first step may be its last.
        self.lanes = {"main": 0} if any(told.thread == "main" for told in (*story.steps, *story.ends)) else {}
        self._steps = {told.step: told for told in story.steps}
        self._senders = {told.sends: told for told in story.steps if told.sends}
        self._actors = actors
        #: Where a story tells only deliveries, the trace has those that it left out.
        gaps = {} if all(told.delivers for told in story.steps) else story.gaps()
        self._gaps: dict[int, Row] = {}
        self._ids: dict[int, str] = {}
        count = 0
        for told in story.steps:
            if skipped := gaps.get(told.step, 0):
                text = f"{skipped:,} step{' is' if skipped == 1 else 's are'} left out"
                text += ", but for any deliveries" if actors else ""
                self._gaps[told.step] = Row(f"g{count + 1}", 0, text, told.t, "gap", number=skipped)
            count += skipped + (not told.delivers)
            self._ids[told.step] = f"s{count}"

    def rows(self, lines: Iterable[Line], steps: Sequence[StoryStep]) -> Iterator[Row]:
        """A gap is shown whichever steps are selected."""
        gaps = sorted(self._gaps, reverse=True)
        for line, told in interleaved(lines, steps):
            while gaps and told is not None and gaps[-1] <= told.step:
                yield self._gaps[gaps.pop()]
            yield self.row(line, told)
        yield from (self._gaps[step] for step in reversed(gaps))

    def labels(self, borne: Iterable[tuple[str, str]]) -> dict[str, list[int]]:
        lanes: dict[str, list[int]] = {}
        for piece, label in sorted(borne):
            if piece in self.lanes:
                lanes.setdefault(printable(label), []).append(self.lanes[piece])
        return lanes

    def row(self, line: Line | None, told: StoryStep | None) -> Row:
        if line is not None:
            row = self._delivery(line)
        else:
            assert told is not None
            fate = _cut(told.mishap) if told.mishap else "raised" if told.raised else None
            row = Row(self._id(told), self._lane(told.thread), _cut(told.text), told.t, fate=fate, number=told.step)
            if (enabler := self._steps.get(told.after)) is not None:
                row.other = self._lane(enabler.thread)
                row.cause = self._id(enabler)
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
        cause = self._id(self._senders[line.n]) if line.n in self._senders else line.cause and str(line.cause)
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
        lane = self._lane(line.to)
        named = {self._lane(name) for event in line.events for name in named_in(event, self._actors)} - {lane, sender}
        return Row(
            str(line.n),
            lane,
            text,
            round(line.t, 6),
            kind,
            sender,
            cause or None,
            fate,
            events or (),
            sorted(named) or (),
            line.site,
        )

    def _lane(self, name: str) -> int:
        return self.lanes.setdefault(name, len(self.lanes))

    def _id(self, told: StoryStep) -> str:
        """Empty for a step that was never taken."""
        return "" if not told.step else str(told.n) if told.delivers else self._ids.get(told.step, "")


def _cycle(ends: Sequence[Row]) -> list[Row]:
    """The waits that lead from the first back to it. Two that wait for each other need no picture."""
    left = {row.lane: row for row in ends}
    cycle = []
    lane = ends[0].lane if ends else None
    while lane in left:
        cycle.append(left.pop(lane))
        lane = cycle[-1].other
    return cycle if len(cycle) > 2 and lane == cycle[0].lane else []


def _tags(race: Sequence[Row], failing: Sequence[Row], *, is_loop: bool) -> dict[str, str]:
    tags = {
        row.id: row.fate or ("repeats" if is_loop else "stuck" if row.kind == "waits" else "fails") for row in failing
    }
    return tags | {row.id: ("first", "too late")[side % 2] for side, row in enumerate(race)}


def _cut(text: str) -> str:
    return printable(text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}...")


def _headline(trace: Trace, ending: Ending) -> str:
    if ending.failures:
        return ending.failures[0]
    return "No failure was recorded" if trace.end is not None else "The trace is cut off, so it holds no verdict"


def _facts(trace: Trace, counted: _Counted, story: Story, selected: int | None) -> list[str]:
    header = trace.header
    steps = sum(not told.delivers for told in story.steps)
    seed = f"seed {header.seed if header.search_seed is None else header.search_seed}"
    is_drawn = header.search_seed is None and bool(trace.story().steps)  # by a search whose own seed is not known
    facts = [f"this run's {seed}" if is_drawn else seed, *([printable(f"bug {header.bug}")] if header.bug else [])]
    if counted.count or not steps:
        part = "" if selected is None else f"{selected:,} of "
        facts.append(f"{part}{counted.count:,} {'delivery' if counted.count == 1 else 'deliveries'}")
    if steps:
        left_out = f" ({story.left_out:,} left out)" if story.left_out else ""
        facts.append(f"{steps + story.left_out:,} step{'' if steps + story.left_out == 1 else 's'}{left_out}")
    elif 0 < len(story.steps) < counted.count and counted.count > MOST_STEPS:
        facts.append(f"source and values for {len(story.steps):,} of them")
    return [*facts, printable(f"release {header.release}")]
