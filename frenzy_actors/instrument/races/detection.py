"""Finds a run's data races: two accesses to one place, from two threads, with one a write and neither before the other.

An access happens before another if a *later* step of its thread leads to the other's step. Its own step does not
count, since a step is an operation and the code after it, and a `put` or a `release` publishes only what came before.
Order that comes from the accesses themselves does not count either.
"""

import types
from collections import OrderedDict, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...core.choice import Step
from .containers import KEYED, WRITES, Mode, conflict
from .log import Log
from .places import ANY_KEY, TICKS_A_STEP, Entry, Place, Segment
from .resources import Resource
from .site import AccessSite

#: For each thread, by its name, the time before which its accesses are known.
Clock = dict[str, int]


class DataRace(NamedTuple):
    name: str
    first: AccessSite
    second: AccessSite
    #: Whether both accesses were steps, so that the search can put them in either order.
    controlled: bool
    #: The sites that logged no key, if any. Until they do, it is only a suspicion.
    keyless: tuple[AccessSite, ...]
    #: Whether a lock that the search does not see kept them apart. Their order may still matter.
    guarded: bool
    #: Whether it is on something that is no object, such as the files.
    is_outside: bool


class HappensBefore:
    """Vector clocks, worked out only if the starts of threads do not answer the question."""

    def __init__(self, log: Log) -> None:
        self._steps = log.host.steps
        self._starts = log.starts
        self._locks = log.quiet_locks

    def share_a_lock(self, first: Entry, second: Entry) -> bool:
        return any(lock is other for lock in self._locks.get(first, ()) for other in self._locks.get(second, ()))

    def holds(self, first: Segment, second: Segment) -> bool:
        start = self._starts.get(second.thread.name)
        if start is not None and start.thread is first.thread and first.time <= start.time:
            return True
        number = second.time // TICKS_A_STEP - 1
        return number >= 0 and first.time < self._clocks[number].get(first.thread.name, 0)

    @cached_property
    def _clocks(self) -> list[Clock]:
        """For each step, what it knows of other threads. Steps that learn nothing share one dict."""
        clocks: list[Clock] = []
        number_of: dict[object, int] = {}
        own: dict[str, Clock] = {}
        writer: dict[Hashable, int] = {}
        readers: dict[Hashable, dict[str, int]] = {}
        steps = self._steps
        for number, op in enumerate(steps):
            number_of[op] = number
            me = op.actor
            causes = [number_of[each] for each in _enablers(op) if each in number_of]
            for key in op.reads:
                if type(key) is not Resource:
                    if key in writer:
                        causes.append(writer[key])
                    readers.setdefault(key, {})[me] = number
            for key in op.writes:
                if type(key) is not Resource:
                    if key in writer:
                        causes.append(writer[key])
                    if key in readers:
                        causes += readers.pop(key).values()
                    writer[key] = number
            if (clock := own.get(me)) is None:
                start = self._starts.get(me)
                parent = start.time // TICKS_A_STEP - 1 if start else -1
                clock = {
                    **(clocks[parent] if parent >= 0 else {}),
                    **({start.thread.name: start.time + 1} if start else {}),
                }
            for cause in causes:
                other = steps[cause].actor
                time = (cause + 1) * TICKS_A_STEP
                if other != me and clock.get(other, 0) < time:
                    clock = {**clock, other: time}
                    for thread, known in clocks[cause].items():
                        if clock.get(thread, 0) < known:
                            clock[thread] = known
            clocks.append(clock)
            own[me] = clock
        return clocks


def _enablers(op: Step) -> Iterable[object]:
    return op.after if op.enabler is None else (*op.after, op.enabler)


def find_races(log: Log) -> Iterator[DataRace]:
    order = HappensBefore(log)
    for place in log.shared:
        if place not in log.changed_classes:
            yield from _races_at(place, place.entries, order)
    for place, cls in log.changed_classes.items():
        names = {key for _, _, mode, key in place.entries if mode in WRITES}
        entries = {
            entry: is_step
            for reader, first in log.places.owners
            if any(base is cls for base in first.__mro__)
            for entry, is_step in reader.entries.items()
            if entry[2] is Mode.GET and entry[3] in names
        }
        in_order = sorted({**entries, **place.entries}.items(), key=lambda each: each[0][0].time)
        yield from _races_at(place, dict(in_order), order)


def _races_at(place: Place, entries: dict[Entry, bool], order: HappensBefore) -> Iterator[DataRace]:
    """Compares each access with the last of each kind that each other thread made."""
    modes = {entry[2] for entry in entries}
    if WRITES.isdisjoint(modes):
        return
    # Two threads that add different keys race only for their order, which matters only if something sees it.
    sees_order = Mode.ORDER in modes or Mode.CHANGE in modes
    if Mode.CONTENTS in modes and issubclass(place.kind, OrderedDict):  # whose `==` does
        sees_order = True
    by_key: defaultdict[Hashable, dict[Hashable, Entry]] = defaultdict(dict)
    whole: dict[Hashable, Entry] = {}
    of_any_key: dict[Hashable, Entry] = {}
    all_keyed = modes <= {Mode.GET, Mode.SET} or (modes <= KEYED and not sees_order)
    for entry, is_step in entries.items():
        segment, site, mode, key = entry
        if mode in KEYED:
            own = by_key[key]
            earlier = [*own.values(), *whole.values(), *(of_any_key.values() if sees_order else ())]
        else:
            own = whole
            earlier = [*whole.values(), *of_any_key.values()]
        for other in earlier:
            if (
                other[0].thread is not segment.thread
                and conflict(other[2], other[3], mode, key)
                and not order.holds(other[0], segment)
            ):
                keyless = tuple(each[1] for each in (other, entry) if each[3] is ANY_KEY)
                name = _name(place, other, entry)
                guarded = order.share_a_lock(other, entry)
                yield DataRace(name, other[1], site, is_step and entries[other], keyless, guarded, place.kind is object)
        kind = segment.thread, site, mode, is_step
        own[kind] = entry
        if mode in KEYED and not all_keyed:
            of_any_key[kind] = entry


def _name(place: Place, first: Entry, second: Entry) -> str:
    """`Account.balance` for an attribute, and otherwise what the code that writes it calls it."""
    _, site, _, key = second if second[2] in WRITES else first
    if place.kind is object and place.name is not None:
        return place.name
    if place.kind is types.CellType or (place.kind is types.ModuleType and key == site.label):
        return site.label
    if type(key) is str and not place.is_items:
        return f"{place.name or place.kind.__name__}.{key}"
    return site.where.container
