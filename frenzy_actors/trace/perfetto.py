"""Exports Chrome's trace JSON for Perfetto: a track an actor, a slice a delivery or a step, an arrow a message."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from ..core.record import Line
from ..core.story import Story, StoryStep
from .ending import Ending, ending_of
from .format import PLAIN
from .reader import Trace
from .selection import Selection, labels_in
from .steps import interleaved, story_of

FAILURE_TRACK = "the failure"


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


def to_perfetto(
    trace: Trace, lines: Iterable[Line], selection: Selection, notify: Callable[[str], None]
) -> Iterator[str]:
    """`lines` are the trace's, as they are read. The failure is that of the whole run, whatever is selected."""
    yield '{"displayTimeUnit": "ms", "traceEvents": ['
    count = 0
    for count, event in enumerate(_events(trace, lines, selection), 1):
        # Perfetto's scanner loses its place at a string that ends in a backslash, which is an enemy's label.
        yield ("," if count > 1 else "") + msgspec.json.encode(event).decode().replace("\\\\", "\\u005c")
    yield "]}"
    if not count:
        notify("The export is empty: no delivery or step matches, and nothing failed.")


def _events(trace: Trace, lines: Iterable[Line], selection: Selection) -> Iterator[dict[str, Any]]:
    is_plain = trace.header.mode == PLAIN
    story = story_of(trace, sum(1 for _ in trace)) if is_plain else Story()
    steps = [each for each in story.steps if not each.delivers and selection.has_step(each, story.name_of(each.thread))]
    tracks = _Tracks(story, has_deliveries=is_plain and any(trace))
    for line, told in interleaved(selection.of(lines), steps):
        if line is not None:
            yield from tracks.delivery(line)
        elif told is not None:
            yield from tracks.step(told)
    yield from tracks.failure(ending_of(trace))
    yield from tracks.names()


class _Tracks:
    def __init__(self, story: Story, *, has_deliveries: bool) -> None:
        self._story = story
        self._has_deliveries = has_deliveries
        self._gaps = story.gaps()
        self._tracks: dict[str, int] = {}
        self._free_from: dict[int, int] = {}
        self._labels: dict[str, str] = {}
        #: The slices that sent messages, with how many of those are still to come.
        self._senders: dict[int | None, tuple[_Slice, int]] = {}
        #: Where the latest step ended, and where the latest slice began. They keep the order within an instant.
        self._stepped = self._begun = 0

    def delivery(self, line: Line) -> Iterator[dict[str, Any]]:
        self._labels.update(labels_in(line))
        if line.kind == "finish":
            yield self._rest_of_handler(line)
            return
        if line.cause in self._senders:
            source, to_come = self._senders.pop(line.cause)
            if to_come > 1:
                self._senders[line.cause] = (source, to_come - 1)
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
            here = self._place(line.to, line.t, line.dur, after=max(after, self._stepped))
        if line.sent:
            self._senders[line.n] = (here, line.sent)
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

    def step(self, told: StoryStep) -> Iterator[dict[str, Any]]:
        if told.step in self._gaps:
            yield self._in_turn("left out", told.t, f"{self._gaps[told.step]:,} steps are left out", "gap", {})
        raced = [each.step for each in self._story.raced]
        side = (" (first)", " (too late)")[raced.index(told.step) % 2] if told.step in raced else ""
        details = {"step": told.step, "site": told.site, "values": told.values}
        yield self._in_turn(self._steps_of(told.thread), told.t, told.text + side, "step", details)

    def failure(self, ending: Ending) -> Iterator[dict[str, Any]]:
        self._stepped = max(self._free_from.values(), default=0)
        for told in self._story.ends or ending.waits:
            yield self._in_turn(self._steps_of(told.thread), ending.seconds, told.text, "end", {"site": told.site})
        details = {
            "details": ending.details,
            "order": [*self._story.mishaps, *self._story.order, *self._story.data_races],
        }
        for text in ending.failures:
            yield self._in_turn(FAILURE_TRACK, ending.seconds, text, "failure", details)

    def names(self) -> Iterator[dict[str, Any]]:
        for name, track in self._tracks.items():
            shown = f"{name} ({self._labels[name]})" if name in self._labels else self._story.name_of(name)
            yield {"ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": {"name": shown}}

    def _steps_of(self, thread: str) -> str:
        """Steps have a track beside their thread's deliveries, since they may be taken in the middle of one."""
        return f"{self._story.name_of(thread)} (steps)" if self._has_deliveries else thread

    def _in_turn(self, track: str, seconds: float, name: str, category: str, details: dict[str, Any]) -> dict[str, Any]:
        here = self._place(track, seconds, 0, after=max(self._stepped, self._begun))
        self._stepped = here.end
        return _draw(here, name, category, details)

    def _rest_of_handler(self, line: Line) -> dict[str, Any]:
        rest = self._place(line.to, 0, 0, after=0, past=line.t * 1e6)
        fate = " (crashed)" if line.crashed else " (continued)"
        return _draw(rest, line.type + fate, "delivery", {"n": line.n, "crashed": line.crashed})

    def _place(self, actor: str, seconds: float, duration: float, after: int, past: float = 0) -> _Slice:
        """Slices may not overlap, so those that share an instant are laid end to end, 1 µs each."""
        track = self._tracks.setdefault(actor, len(self._tracks) + 1)
        start = max(round(seconds * 1e6), self._free_from.get(track, 0), after)
        end = self._free_from[track] = max(start + max(1, round(duration * 1e6)), math.ceil(past + 0.5))
        self._begun = max(self._begun, start)
        return _Slice(track, start, end)


def _draw(where: _Slice, name: str, category: str, details: dict[str, Any]) -> dict[str, Any]:
    place = {"pid": 1, "tid": where.track, "ts": where.start, "dur": where.end - where.start}
    return {"ph": "X", "name": name, "cat": category, **place, "args": details}
