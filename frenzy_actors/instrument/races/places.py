"""Tells the objects of a run apart, without keeping them alive.

An address will not do, since a new object may get that of a dead one. So an object is forgotten when it dies, which a
weak reference reports. Lists, dicts and cells allow none. They are held, and let go once nothing else refers to them,
so that what is in them dies on time. Rewritten code looks for those between its statements (`DropSite`), a thread does
before it blocks or ends, and all are looked at whenever their number has doubled.
"""

import sys
import weakref
from collections.abc import Hashable
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from .containers import Mode
from .host import Lane
from .site import NOTHING, AccessSite, armed, holding

#: The key of an access that stands for any number of accesses to single items.
ANY_KEY = ...
#: A quick look is at only this many of the newest that are held.
NEWEST = 24
#: How many objects a run may go through in thorough looks, after which each is a quick one. It takes some 20 ms.
THOROUGH = 1_000_000


class Segment(NamedTuple):
    """What a thread does between two of its steps, or up to a `Thread.start`."""

    thread: Lane
    #: The count of steps so far, times `TICKS_A_STEP`, plus the count of threads so far.
    time: int


TICKS_A_STEP = 1 << 20

Entry = tuple[Segment, AccessSite, Mode, Hashable]


class Place:
    """The attributes of one object, or the items of one container, and the accesses to them."""

    __slots__ = ("born", "entries", "is_items", "is_settled", "kind", "name", "reference", "user")

    def __init__(self, kind: type, is_items: bool, segment: Segment, site: AccessSite) -> None:
        self.kind = kind
        self.is_items = is_items
        #: The first access. Two runs with the same steps up to then agree on it, so it names the place in both.
        self.born = segment, site, site.uses
        #: Whether no other thread was there to touch it first.
        self.is_settled = segment.thread.is_alone
        #: A class and a module have a name of their own.
        self.name: str | None = None
        #: For each access, whether it was a step.
        self.entries: dict[Entry, bool] = {}
        #: The only thread that has touched it, or None once there are two.
        self.user: Lane | None = segment.thread
        self.reference: weakref.ref[Any] | None = None


class Places:
    def __init__(self) -> None:
        #: By the object's address.
        self.attributes: dict[int, Place] = {}
        self.items: dict[int, Place] = {}
        #: Each place of attributes that there has been, with the first class from which they may be inherited.
        self.owners: list[tuple[Place, Any]] = []
        self._held: dict[int, object] = {}
        self._most_held = 256
        self._thorough_left = THOROUGH
        #: The sites in loops that have stopped looking, until there is something new to look at.
        self.resting: list[AccessSite] = []

    def add(self, table: dict[int, Place], target: object, weak: bool, segment: Segment, site: AccessSite) -> Place:
        place = table[id(target)] = Place(type(target), table is self.items, segment, site)
        if not place.is_items:
            self.owners.append((place, target if issubclass(type(target), type) else type(target)))
        if weak:
            place.reference = weakref.ref(target, partial(table.pop, id(target)))
        else:
            self.hold(target)
        return place

    def hold(self, target: object) -> None:
        self._held[id(target)] = target
        while self.resting:
            self.resting.pop().seen = False
        if len(self._held) > self._most_held:
            self._thorough_left += 2 * len(self._held)
            self.release_dropped(thoroughly=True)
            self._most_held = max(256, 2 * len(self._held))

    def release_dropped(self, thoroughly: bool) -> bool:
        """Whether there was any. Freeing one may drop the next."""
        found = False
        while dropped := self._dropped(thoroughly):
            found = True
            for key in dropped:
                self._release(key)
        return found

    def _dropped(self, thoroughly: bool) -> list[int]:
        held = self._held
        count = NEWEST
        if thoroughly and NEWEST < len(held) <= self._thorough_left:
            count = len(held)
            self._thorough_left -= count
        references = [*map(sys.getrefcount, islice(reversed(held.values()), count))]
        dropped = []
        if references and min(references) <= _ONLY_OURS:
            dropped = [key for key, number in zip(reversed(held), references, strict=False) if number <= _ONLY_OURS]
        if holding:
            cached = _cached()
            dropped += [key for key in cached if self._is_dropped(key, cached)]
        return dropped

    def _is_dropped(self, key: int, cached: dict[int, int]) -> bool:
        return key in self._held and sys.getrefcount(self._held[key]) <= _ONLY_OURS + cached.get(key, 0)

    def _release(self, key: int) -> None:
        # The `__del__` of an earlier one may have let other threads run, and so have changed anything.
        if not self._is_dropped(key, _cached()):
            return
        for site in armed:
            if id(site.held) == key:
                site.held = None
            if id(site.watched_cell_) == key:
                site.watched_cell_ = NOTHING
            if site.known:
                site.known.pop(key, None)
        self.attributes.pop(key, None)
        self.items.pop(key, None)
        del self._held[key]

    def clear(self) -> None:
        self.attributes.clear()
        self.items.clear()
        self.owners.clear()
        self._held.clear()


def _cached() -> dict[int, int]:
    """How many sites refer to each object, by its address."""
    counts: dict[int, int] = {}
    for site in holding:
        key = id(site.watched_cell_ if site.held is None else site.held)
        counts[key] = counts.get(key, 0) + 1
    return counts


_ONLY_OURS = sys.getrefcount({0: list[int]()}[0]) + 1
