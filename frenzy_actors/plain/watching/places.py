"""Tells the objects of a run apart, without keeping them alive.

An address will not do, since a new object may get that of a dead one. So an object is forgotten when it dies, which a
weak reference reports. Lists, dicts and cells allow none. They are held, and let go once nothing else refers to them:
at each `del`, before each statement of a module that could tell, and whenever their number has doubled.
"""

import sys
import weakref
from collections.abc import Hashable
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from ..control.thread import ControlledThread
from .containers import Mode
from .site import NOTHING, Site, armed

#: The key of an access that stands for any number of accesses to single items.
ANY_KEY = ...
#: A statement looks at only this many of the newest that are held.
NEWEST = 48
MOST_PASSES = 8


class Segment(NamedTuple):
    """What a thread does between two of its steps, or up to a `Thread.start`."""

    thread: ControlledThread
    #: The count of steps so far, times `TICKS_A_STEP`, plus the count of threads so far.
    time: int


TICKS_A_STEP = 1 << 20

Entry = tuple[Segment, Site, Mode, Hashable]


class Place:
    """The attributes of one object, or the items of one container, and the accesses to them."""

    __slots__ = ("born", "entries", "is_items", "is_settled", "kind", "name", "reference", "user")

    def __init__(self, kind: type, is_items: bool, segment: Segment, site: Site) -> None:
        self.kind, self.is_items = kind, is_items
        #: The first access. Two runs with the same steps up to then agree on it, so it names the place in both.
        self.born = segment, site, site.uses
        #: Whether no other thread was there to touch it first.
        self.is_settled = len(segment.thread.run.members) == 1
        #: A class and a module have a name of their own.
        self.name: str | None = None
        #: For each access, whether it was a step.
        self.entries: dict[Entry, bool] = {}
        #: The only thread that has touched it, or None once there are two.
        self.user: ControlledThread | None = segment.thread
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

    def add(self, table: dict[int, Place], target: object, weak: bool, segment: Segment, site: Site) -> Place:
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
        if len(self._held) > self._most_held:
            self.release_dropped(everything=True)
            self._most_held = max(256, 2 * len(self._held))

    def release_dropped(self, everything: bool) -> None:
        held = self._held
        for site in armed:
            site.held, site.watched_cell_ = None, NOTHING
        newest = islice(reversed(held.values()), None if everything else NEWEST)
        if min(map(sys.getrefcount, newest), default=sys.maxsize) > _ONLY_OURS:
            return
        for site in armed:
            site.known = None
        # Freeing one may drop the next, and a chain of them may run either way.
        keys = [*islice(reversed(held), None if everything else NEWEST)]
        for _ in range(MOST_PASSES):
            kept = [key for key in keys if not self._release(key)]
            if len(kept) == len(keys):
                return
            keys = kept[::-1]

    def _release(self, key: int) -> bool:
        if key in self._held:  # or else a `__del__` has come back here, and freed it
            if sys.getrefcount(self._held[key]) > _ONLY_OURS:
                return False
            self.attributes.pop(key, None)
            self.items.pop(key, None)
            del self._held[key]
        return True

    def clear(self) -> None:
        self.attributes.clear()
        self.items.clear()
        self.owners.clear()
        self._held.clear()


_ONLY_OURS = sys.getrefcount({0: list[int]()}[0]) + 1
