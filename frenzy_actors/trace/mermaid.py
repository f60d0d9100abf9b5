"""Exports a Mermaid sequence diagram."""

import re
from collections.abc import Callable, Iterable

from ..core.errors import printable
from ..core.record import Line
from .selection import labels_in
from .text import event_text, message_text

#: Mermaid refuses more than 50,000 characters, and the closing note needs some room.
MOST_CHARACTERS = 49_500
MOST_NOTES = 4
#: In a plain pykka trace, an `ask` is drawn as a call and its return.
_ARROWS: dict[str | None, str] = {"ask": "->>", "reply": "-->>"}


def _escaped(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9 _.,=()\[\]-]", lambda match: f"#{ord(match[0])};", printable(text))


def to_mermaid(lines: Iterable[Line], notify: Callable[[str], None]) -> list[str]:
    ids: dict[str, str] = {}
    labels: dict[str, str] = {}
    rows: list[str] = []
    length = 0
    for line in lines:
        labels.update(labels_in(line))
        new = [name for name in dict.fromkeys((line.sender, line.to)) if name not in ids]
        known = ids | {name: f"a{len(ids) + index}" for index, name in enumerate(new, 1)}
        more = _rows(line, known[line.sender], known[line.to])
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
    names = {name: f"{name} ({labels[name][:1]})" if name in labels else name for name in ids}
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
    arrow = "-x" if line.dropped else _ARROWS.get(line.kind, "-)")
    return [
        f"    {sender}{arrow}{receiver}: {line.n} {_escaped(message_text(line)[:200])}",
        *(f"    Note over {receiver}: {_escaped(note[:200])}" for note in notes),
    ]
