"""Exports Chrome's trace JSON for Perfetto: a track an actor, a slice a delivery, an arrow a message."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from ..core.record import Line
from ..core.story import Story, StoryStep
from .selection import labels_in


@dataclass(frozen=True, slots=True)
class _Slice:
    track: int
    start: int
    end: int

    def anchor(self, phase: str, line: Line, near: float | None = None) -> dict[str, Any]:
        """One end of an arrow: in the middle of the slice, or as near to a time as it can be inside it."""
        at = (self.start + self.end) / 2 if near is None else min(max(near * 1e6, self.start + 0.25), self.end - 0.25)
        return {
            "ph": phase,
            "name": line.type,
            "cat": "message",
            "id": line.n,
            "pid": 1,
            "tid": self.track,
            "ts": at,
        }


def to_perfetto(lines: Iterable[Line]) -> Iterator[str]:
    return _document(_Tracks().events(lines))


def steps_to_perfetto(story: Story, steps: Iterable[StoryStep]) -> Iterator[str]:
    """For threads that sent no message: a slice a step."""
    return _document(_Tracks().steps(story, steps))


def _document(events: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield '{"displayTimeUnit": "ms", "traceEvents": ['
    for index, event in enumerate(events):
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
            if line.kind == "finish":
                yield self._rest_of_handler(line)
                continue
            if line.cause in senders:
                source, to_come = senders.pop(line.cause)
                if to_come > 1:
                    senders[line.cause] = (source, to_come - 1)
            else:  # from outside, or filtered away: the arrow still needs a slice to start in
                amid_handler = line.kind is not None and line.cause is not None
                source = self._place(f"{line.sender} sends" if amid_handler else line.sender, line.queued, 0, after=0)
                yield _draw(source, f"send {line.type}", "send", {})
            # A plain actor sends while its handler runs, and may wait there for the reply.
            leaves = source.anchor("s", line, None if line.kind is None else line.queued)
            if line.kind == "reply":
                here = self._place(f"{line.to} waits", line.t - line.blocked, line.blocked, after=0, past=leaves["ts"])
            else:
                after = source.end if line.kind is None else math.ceil(leaves["ts"])
                here = self._place(line.to, line.t, line.dur, after=after)
            if line.sent:
                senders[line.n] = (here, line.sent)
            fate = " (dropped)" if line.dropped else " (crashed)" if line.crashed else ""
            if line.never_returned:
                fate = " (never returned)"
            fate = f" ({line.fault})" if line.fault else fate
            details = {
                "n": line.n,
                "from": line.sender,
                "body": line.body,
                "events": line.events,
                "crashed": line.crashed,
                "site": line.site,
            }
            name = f"{line.type} {'raises' if line.raised else 'returns'}" if line.kind == "reply" else line.type
            yield _draw(here, name + fate, "delivery", {key: value for key, value in details.items() if value})
            yield leaves
            arrives = None if line.kind is None else (here.end if line.kind == "reply" else here.start) / 1e6
            yield here.anchor("f", line, arrives) | {"bp": "e"}
        yield from self._names()

    def steps(self, story: Story, steps: Iterable[StoryStep]) -> Iterator[dict[str, Any]]:
        end = 0
        for told in steps:
            here = self._place(story.name_of(told.thread), told.t, 0, after=end)
            end = here.end
            yield _draw(here, told.text, "step", {"step": told.step, "site": told.site, "values": told.values})
        yield from self._names()

    def _names(self) -> Iterator[dict[str, Any]]:
        for name, track in self._tracks.items():
            shown = f"{name} ({self._labels[name]})" if name in self._labels else name
            yield {"ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": {"name": shown}}

    def _rest_of_handler(self, line: Line) -> dict[str, Any]:
        rest = self._place(line.to, 0, 0, after=0, past=line.t * 1e6)
        fate = " (crashed)" if line.crashed else " (continued)"
        return _draw(rest, line.type + fate, "delivery", {"n": line.n, "crashed": line.crashed})

    def _place(self, actor: str, seconds: float, duration: float, after: int, past: float = 0) -> _Slice:
        """Slices may not overlap, so those that share an instant are laid end to end, 1 µs each."""
        track = self._tracks.setdefault(actor, len(self._tracks) + 1)
        start = max(round(seconds * 1e6), self._free_from.get(track, 0), after)
        end = self._free_from[track] = max(start + max(1, round(duration * 1e6)), math.ceil(past + 0.5))
        return _Slice(track, start, end)


def _draw(where: _Slice, name: str, category: str, details: dict[str, Any]) -> dict[str, Any]:
    place = {"pid": 1, "tid": where.track, "ts": where.start, "dur": where.end - where.start}
    return {"ph": "X", "name": name, "cat": category, **place, "args": details}
