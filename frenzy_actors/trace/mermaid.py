"""Exports a Mermaid sequence diagram."""

import re
from collections.abc import Callable

from ..core.errors import printable
from ..core.record import Line
from .ending import ending_of
from .reader import Trace
from .selection import Selection, labels_in
from .steps import interleaved, story_of
from .text import event_text, message_text

#: Mermaid refuses more than 50,000 characters, and the closing notes need some room.
MOST_CHARACTERS = 49_500
MOST_NOTES = 4
MOST_FAILURES = 3
#: In a plain pykka trace, an `ask` is drawn as a call and its return.
_ARROWS: dict[str | None, str] = {"ask": "->>", "reply": "-->>"}


def _escaped(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9 _.,=()\[\]-]", lambda match: f"#{ord(match[0])};", printable(text))


def to_mermaid(trace: Trace, selection: Selection, notify: Callable[[str], None]) -> list[str]:
    story = story_of(trace, sum(1 for _ in trace))
    ending = ending_of(trace)
    steps = [each for each in story.steps if not each.delivers and selection.has_step(each, story.name_of(each.thread))]
    ids: dict[str, str] = {}
    labels: dict[str, str] = {}
    rows: list[str] = []
    closing = [*ending.failures[:MOST_FAILURES], *story.mishaps, *story.order] if ending.failures else []
    length = sum(len(_note("a1,a1000", text)) + 1 for text in closing)
    for line, told in interleaved(selection.of(trace), steps):
        if line is None:  # a thread's step stands in as a message to itself
            assert told is not None
            line = Line(told.n + 1, told.t, told.t, 0.0, told.thread, told.thread, told.text, None)
        labels.update(labels_in(line))
        new = [name for name in dict.fromkeys((line.sender, line.to)) if name not in ids]
        known = ids | {name: f"a{len(ids) + index}" for index, name in enumerate(new, 1)}
        more = _rows(line, known[line.sender], known[line.to]) if told is None else [_note(known[line.to], told.text)]
        length += sum(len(row) + 1 for row in more) + sum(len(_escaped(name)) + 40 for name in new)
        if length > MOST_CHARACTERS and rows:
            rows.append(f"    Note over a1: cut short before delivery {line.n}")
            notify(
                f"Mermaid takes only 50,000 characters, so the chart stops before delivery {line.n}. "
                "Pick a part with --since, --until, --actor or --type."
            )
            break
        ids = known
        rows += more
    names = {name: f"{name} ({labels[name][:1]})" if name in labels else story.name_of(name) for name in ids}
    if closing:
        names = names or {"run": "the run"}
        ids = ids or {"run": "a1"}
        everyone = f"a1,a{len(ids)}" if len(ids) > 1 else "a1"
        rows += [_note(everyone, text) for text in closing]
    return [
        "sequenceDiagram",
        *(f"    participant {ids[name]} as {_escaped(names[name])}" for name in ids),
        *rows,
    ]


def _rows(line: Line, sender: str, receiver: str) -> list[str]:
    notes = [event_text(event) for event in line.events[:MOST_NOTES]]
    if len(line.events) > MOST_NOTES:
        notes.append(f"and {len(line.events) - MOST_NOTES} more")
    if line.fault is not None:
        notes.insert(0, f"this message was {line.fault}")
    if line.crashed is not None:
        notes.append(f"crashed: {line.crashed[:200]}")
    if line.never_returned:
        notes.append("never returned")
    arrow = "-x" if line.dropped and not line.never_returned else _ARROWS.get(line.kind, "-)")
    return [
        f"    {sender}{arrow}{receiver}: {line.n} {_escaped(message_text(line)[:200])}",
        *(_note(receiver, note) for note in notes),
    ]


def _note(over: str, text: str) -> str:
    return f"    Note over {over}: {_escaped(text[:200])}"
