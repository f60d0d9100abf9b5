"""Tells the objects of a run apart, without keeping them alive.

An address will not do, since a new object may get that of a dead one. So an object is forgotten when it dies, which a
weak reference reports. Lists, dicts and cells allow none. They are held, and let go once nothing else refers to them,
so that what is in them dies on time. Rewritten code looks for those between its statements (`DropSite`), a thread does
before it blocks or ends, and all are looked at whenever their number has doubled.

A crowd (crowds.py) lists each object by a token, which stands for it by identity, even once it has died. That is its
one weak reference with no callback, or for an object that is held, one particular `int` of its address.
"""

import sys
import weakref
from collections.abc import Callable, Hashable, Iterator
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
#: Once so many more are held and none has been dropped, those of a crowd no longer make a loop look again.
MOST_IN_VAIN = 1000


class Segment(NamedTuple):
    """What a thread does between two of its steps, or up to a `Thread.start`."""

    thread: Lane
    #: The count of steps so far, times `TICKS_A_STEP`, plus the count of threads so far.
    time: int


TICKS_A_STEP = 1 << 20

Entry = tuple[Segment, AccessSite, Mode, Hashable]


class Place:
    """The attributes of one object, or the items of one container, and the accesses to them."""

    __slots__ = (
        "born",
        "entries",
        "is_aliased",
        "is_items",
        "is_settled",
        "kind",
        "name",
        "reference",
        "token",
        "user",
    )

    def __init__(self, kind: type, is_items: bool, segment: Segment, site: AccessSite) -> None:
        self.kind = kind
        self.is_items = is_items
        #: Whether it is also that of the items of the object's `__dict__`, which may outlive the object.
        self.is_aliased = False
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
        #: Unless the object is held.
        self.token: weakref.ref[Any] | None = None


class Places:
    def __init__(self) -> None:
        #: By the object's address.
        self.attributes: dict[int, Place] = {}
        self.items: dict[int, Place] = {}
        #: The places of attributes, each with the first class from which they may be inherited.
        self.owners: list[tuple[Place, Any]] = []
        self._most_owners = 1024
        #: By the address of a class: one place with the reads of those of its objects that have left `owners`.
        self._departed: dict[int, Place] = {}
        self._held: dict[int, object] = {}
        self._most_held = 256
        self._in_vain_at = MOST_IN_VAIN
        #: By address, for those that are held and have been in a crowd.
        self.tokens: dict[int, int] = {}
        #: Each has a crowd hand over the objects that it has kept waiting, which hides that they were dropped.
        self.intakes: list[Callable[[], None]] = []
        #: For those in a crowd that have been let go: the token, whether the place was among `items`, and the place.
        self._released: list[tuple[object, bool, Place]] = []
        #: The places of containers that are not held, for as long as a crowd has or may get their token.
        self._weak_boxes: list[Place] = []
        self._most_weak_boxes = 256
        self._thorough_left = THOROUGH
        #: The sites in loops that have stopped looking, until there is something new to look at.
        self.resting: list[AccessSite] = []

    def add(self, table: dict[int, Place], target: object, weak: bool, segment: Segment, site: AccessSite) -> Place:
        place = table[id(target)] = Place(type(target), table is self.items, segment, site)
        if not place.is_items:
            self.owners.append((place, target if issubclass(type(target), type) else type(target)))
            if len(self.owners) > self._most_owners:
                self._fold_owners()
        if weak:
            place.reference = weakref.ref(target, partial(table.pop, id(target)))
            place.token = weakref.ref(target)
            if place.is_items:
                self._keep_weak_box(place)
        else:
            self.hold(target)
        return place

    def _fold_owners(self) -> None:
        """All that still matters of a dead object here is what it may have read from its class."""
        stay = {*self.attributes.values(), *self._departed.values()}
        owners = []
        for place, cls in self.owners:
            if place in stay or _is_listed(place):
                owners.append((place, cls))
                continue
            if (departed := self._departed.get(id(cls))) is None:
                departed = self._departed[id(cls)] = Place(place.kind, False, *place.born[:2])
                owners.append((departed, cls))
            departed.entries.update(each for each in place.entries.items() if each[0][2] is Mode.GET)
        self.owners = owners
        self._most_owners = max(1024, 2 * len(owners))

    def _keep_weak_box(self, place: Place) -> None:
        boxes = self._weak_boxes
        boxes.append(place)
        if len(boxes) > self._most_weak_boxes:
            boxes[:] = [each for each in boxes if _is_listed(each) or (each.token and each.token() is not None)]
            self._most_weak_boxes = max(256, 2 * len(boxes))

    def tokens_kept_for(self, thread: Lane) -> set[int]:
        """The addresses of those in the places of objects that only this thread has used."""
        return {id(place.token) for place, _ in self.owners if place.user is thread and not place.is_aliased}

    def token_of(self, target: object) -> object:
        return weakref.ref(target) if type(target).__weakrefoffset__ else self.tokens.get(id(target))

    def in_crowds(self) -> Iterator[tuple[object, bool, Place]]:
        """Each place whose object a crowd may have listed, with its token and whether it is among `items`."""
        self.take_in()
        yield from self._released
        for place in dict.fromkeys([*(place for place, _ in self.owners), *self._weak_boxes]):
            if _is_listed(place):
                yield place.token, place.is_items, place
        for table in (self.attributes, self.items):
            for address, place in [*table.items()]:
                if address in self.tokens:
                    yield self.tokens[address], table is self.items, place

    @property
    def looks_in_vain(self) -> bool:
        return len(self._held) >= self._in_vain_at

    def take_in(self) -> None:
        while self.intakes:
            self.intakes.pop()()

    def hold_all(self, targets: list[object]) -> list[int]:
        """Returns their tokens."""
        addresses = [*map(id, targets)]
        count = len(self.tokens)
        tokens = [*map(self.tokens.setdefault, addresses, addresses)]
        if len(self.tokens) > count:
            self._held.update(zip(addresses, targets, strict=True))
        return tokens

    def hold_one_of_many(self, target: object) -> None:
        if id(target) in self._held or self.looks_in_vain:
            self._held[id(target)] = target
            self._look_if_doubled()
        else:
            self.hold(target)

    def hold(self, target: object) -> None:
        self._held[id(target)] = target
        while self.resting:
            self.resting.pop().seen = False
        self._look_if_doubled()

    def _look_if_doubled(self) -> None:
        if len(self._held) > self._most_held:
            self._thorough_left += 2 * len(self._held)
            self.release_dropped(thoroughly=True)
            self._most_held = max(256, 2 * len(self._held))

    def release_dropped(self, thoroughly: bool) -> bool:
        """Whether there was any. Freeing one may drop the next."""
        if self.intakes:
            self.take_in()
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
        if references and min(references) <= ONE_REFERENCE:
            dropped = [key for key, number in zip(reversed(held), references, strict=False) if number <= ONE_REFERENCE]
        if holding:
            cached = _cached()
            dropped += [key for key in cached if self._is_dropped(key, cached)]
        return dropped

    def _is_dropped(self, key: int, cached: dict[int, int]) -> bool:
        return key in self._held and sys.getrefcount(self._held[key]) <= ONE_REFERENCE + cached.get(key, 0)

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
        token = self.tokens.pop(key, None)
        for table in (self.attributes, self.items):
            if (place := table.pop(key, None)) is not None and token is not None:
                self._released.append((token, table is self.items, place))
        self._in_vain_at = len(self._held) + MOST_IN_VAIN
        del self._held[key]

    def clear(self) -> None:
        self.take_in()
        self.attributes.clear()
        self.items.clear()
        self.owners.clear()
        self._departed.clear()
        self.tokens.clear()
        self._released.clear()
        self._weak_boxes.clear()
        self._held.clear()


def _is_listed(place: Place) -> bool:
    return place.token is not None and sys.getrefcount(place.token) > ONE_REFERENCE


def _cached() -> dict[int, int]:
    """How many sites refer to each object, by its address."""
    counts: dict[int, int] = {}
    for site in holding:
        key = id(site.watched_cell_ if site.held is None else site.held)
        counts[key] = counts.get(key, 0) + 1
    return counts


#: What `getrefcount` gives for an item or an attribute that nothing else refers to.
ONE_REFERENCE = sys.getrefcount({0: list[int]()}[0]) + 1
