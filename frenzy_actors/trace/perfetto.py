"""Exports Chrome's trace JSON for Perfetto: a track an actor, a slice a delivery, an arrow a message."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from .format import Line
from .selection import labels_in


@dataclass(frozen=True, slots=True)
class _Slice:
    track: int
    start: int
    end: int

    def anchor(self, phase: str, line: Line) -> dict[str, Any]:
        middle = (self.start + self.end) / 2
        return {
            "ph": phase,
            "name": line.type,
            "cat": "message",
            "id": line.n,
            "pid": 1,
            "tid": self.track,
            "ts": middle,
        }


def to_perfetto(lines: Iterable[Line]) -> Iterator[str]:
    yield '{"displayTimeUnit": "ms", "traceEvents": ['
    for index, event in enumerate(_Tracks().events(lines)):
        # Perfetto's scanner loses its place at a string that ends in a backslash, which is an enemy's label.
        yield ("," if index else "") + msgspec.json.encode(event).decode().replace("\\\\", "\\u005c")
    yield "]}"


class _Tracks:
    def __init__(self) -> None:
        self._tracks: dict[str, int] = {}
        self._free_from: dict[int, int] = {}
        self._labels: dict[str, str] = {}

    def events(self, lines: Iterable[Line]) -> Iterator[dict[str, Any]]:
        senders: dict[int | None, tuple[_Slice, int]] = {}  # with how many of their messages are still to come
        for line in lines:
            self._labels.update(labels_in(line))
            if line.cause in senders:
                source, to_come = senders.pop(line.cause)
                if to_come > 1:
                    senders[line.cause] = (source, to_come - 1)
            else:  # from outside, or filtered away: the arrow still needs a slice to start in
                source = self._place(line.sender, line.queued, 0, after=0)
                yield _draw(source, f"send {line.type}", "send", {})
            here = self._place(line.to, line.t, line.dur, after=source.end)
            if line.sent:
                senders[line.n] = (here, line.sent)
            fate = " (dropped)" if line.dropped else " (crashed)" if line.crashed else ""
            details = {
                "n": line.n,
                "from": line.sender,
                "body": line.body,
                "events": line.events,
                "crashed": line.crashed,
            }
            yield _draw(here, line.type + fate, "delivery", {key: value for key, value in details.items() if value})
            yield source.anchor("s", line)
            yield here.anchor("f", line) | {"bp": "e"}
        for name, track in self._tracks.items():
            shown = f"{name} ({self._labels[name]})" if name in self._labels else name
            yield {"ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": {"name": shown}}

    def _place(self, actor: str, seconds: float, duration: float, after: int) -> _Slice:
        """Slices may not overlap, so those that share an instant are laid end to end, 1 µs each."""
        track = self._tracks.setdefault(actor, len(self._tracks) + 1)
        start = max(round(seconds * 1e6), self._free_from.get(track, 0), after)
        end = self._free_from[track] = start + max(1, round(duration * 1e6))
        return _Slice(track, start, end)


def _draw(where: _Slice, name: str, category: str, details: dict[str, Any]) -> dict[str, Any]:
    place = {"pid": 1, "tid": where.track, "ts": where.start, "dur": where.end - where.start}
    return {"ph": "X", "name": name, "cat": category, **place, "args": details}
