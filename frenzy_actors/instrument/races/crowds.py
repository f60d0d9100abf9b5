"""Logs a loop over very many objects, at a small part of what a `Place` for each would cost.

A site that has met many objects in one step gathers a crowd for their class. It has worked out by then what an access
to one of that class comes to, so the crowd only lists the token of each object (places.py). Those accesses are no
steps, so nothing needs them until the run has ended, when merging.py sorts them out by object.
"""

import sys
import weakref
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from ...core.current import shared
from .kinds import is_changed_in_place
from .places import ONE_REFERENCE, Entry, Places, Segment
from .reach import ATOMS
from .site import AccessSite, holding

#: A site gathers a crowd after so many uses in a step.
CROWD_USES = 32
#: A crowd looks for tokens that it has no need of once it has listed at least so many more.
BATCH = 512
#: If a loop goes over the same objects again, and they are no more than this, the site's own cache takes them.
MOST_KNOWN = 50_000
_SAMPLE = 16
_ref = weakref.ref


class Crowd(ABC):
    """It holds for one site, one class and one step."""

    __slots__ = ("_kin", "cls", "simply_held", "simply_weak")

    def __init__(self, site: AccessSite, cls: type) -> None:
        self.cls = cls
        #: The same, if a site need only put such an object's weak reference in `tokens`, or the object in `waiting`.
        self.simply_weak: type | None = None
        self.simply_held: type | None = None
        #: All of the site's crowds, by the address of their class.
        self._kin: dict[int, Crowd] = {} if site.crowd is None else site.crowd._kin
        self._kin[id(cls)] = self

    @abstractmethod
    def admits(self, target: object) -> bool:
        """Log an access to this object. False if the site must do that itself."""

    def is_for(self, cls: type) -> bool:
        return id(cls) in self._kin

    def disperse(self) -> None:
        """The collector is off, and would not free a circle."""
        self._kin.clear()

    def _kin_admits(self, target: object) -> bool:
        crowd = self._kin.get(id(type(target)))
        return crowd is not None and crowd.admits(target)


class Unlogged(Crowd):
    """For accesses that can race with nothing."""

    __slots__ = ()

    def admits(self, target: object) -> bool:
        return type(target) is self.cls or self._kin_admits(target)


class Visit(NamedTuple):
    """What was done to each object of a crowd."""

    crowd: "Logged"
    entries: Sequence[Entry]


class Logged(Crowd):
    __slots__ = (
        *("_crowds", "_places", "_site", "_thread", "_updated"),
        *("_is_simple", "is_items", "most", "segment", "tokens", "waiting"),
    )

    def __init__(
        self,
        site: AccessSite,
        cls: type,
        segment: Segment,
        places: Places,
        crowds: list["Logged"],
        *,
        is_items: bool,
        updated: str | None,
        has_outsiders: bool,
    ) -> None:
        """It joins the run's `crowds`. `updated` is the attribute, if the access is a `+=` or the like."""
        super().__init__(site, cls)
        self.segment = segment
        self.is_items = is_items
        self.tokens: list[Any] = []
        #: Objects that are still to be held and listed.
        self.waiting: list[object] = []
        self._is_simple = not (updated or has_outsiders)
        if self._is_simple and cls.__weakrefoffset__:
            self.simply_weak = cls
        self._site = site
        self._thread = segment.thread
        self._places = places
        self._updated = updated
        #: With more tokens than this, it is time to `tidy`.
        self.most = BATCH
        self._crowds = crowds
        crowds.append(self)

    @abstractmethod
    def _split(self, tokens: list[Any]) -> tuple[list[Any], list[Any]]:
        """Those of living objects, and the others."""

    @abstractmethod
    def _as_known(self, tokens: list[Any]) -> dict[int, Any]: ...

    def _changes_its_value(self, target: object, name: str) -> bool:
        value = getattr(target, name, None)
        return type(value) not in ATOMS and is_changed_in_place(value)

    def tidy(self) -> None:
        """A sample says whether that is worth a pass over all the tokens."""
        tokens = self.tokens
        living, dead = self._split(tokens[:: len(tokens) // _SAMPLE | 1])
        has_repeats = max(map(sys.getrefcount, living), default=0) > _SAMPLE + min(len(self._crowds), _SAMPLE)
        has_dead = len(dead) > 1
        del living, dead
        passed = len(tokens)
        if has_repeats:
            tokens[:] = dict(zip(map(id, tokens), tokens, strict=True)).values()
            if len(tokens) < min(MOST_KNOWN, passed // 2):
                self._site.known = self._as_known(self._split(tokens)[0])
        if has_dead:
            crowds = [*takewhile(lambda each: each.segment is self.segment, reversed(self._crowds))]
            _drop_the_dead(crowds, self._places.tokens_kept_for(self._thread))
            self.most = len(tokens) + max(BATCH, len(self._places.owners), sum(len(each.tokens) for each in crowds))
        else:
            self.most = max(BATCH, 2 * len(tokens))


def _drop_the_dead(crowds: list[Logged], in_places: set[int]) -> None:
    """These are of one step. A dead object has met no other thread if its token is only here and `in_places`."""
    dead: dict[int, Any] = {}
    taken = []
    for crowd in crowds:
        crowd.tokens[:], gone = crowd._split(crowd.tokens)
        taken.append([*map(id, gone)])
        dead.update(zip(taken[-1], gone, strict=True))
        del gone
    if needed := {key for key in dead if sys.getrefcount(dead[key]) > ONE_REFERENCE + (key in in_places)}:
        for crowd, keys in zip(crowds, taken, strict=True):
            crowd.tokens += [dead[key] for key in needed.intersection(keys)]


class WeakCrowd(Logged):
    __slots__ = ()

    def admits(self, target: object) -> bool:
        if type(target) is not self.cls:
            return self._kin_admits(target)
        if shared.controlled is not self._thread or (self._updated and self._changes_its_value(target, self._updated)):
            return False
        self._site.weak = token = _ref(target)
        self.tokens.append(token)
        if len(self.tokens) > self.most:
            self.tidy()
        return True

    def _split(self, tokens: list[Any]) -> tuple[list[Any], list[Any]]:
        living: list[Any] = []
        dead: list[Any] = []
        for token in tokens:
            (dead if token() is None else living).append(token)
        return living, dead

    def _as_known(self, tokens: list[Any]) -> dict[int, Any]:
        return {id(token()): token for token in tokens}


class HeldCrowd(Logged):
    """For objects that allow no weak reference. While none is being dropped, they are taken in a batch at a time."""

    __slots__ = ()

    def admits(self, target: object) -> bool:
        if type(target) is not self.cls:
            return self._kin_admits(target)
        if shared.controlled is not self._thread or (self._updated and self._changes_its_value(target, self._updated)):
            return False
        places = self._places
        if self.simply_held is not None and len(self.waiting) < BATCH:
            self.waiting.append(target)
        else:
            places.take_in()
            places.hold_one_of_many(target)
            if not self._kin:  # a finalizer has taken a step
                return False
            self.tokens.append(places.tokens.setdefault(address := id(target), address))
            if len(self.tokens) > self.most:
                self.tidy()
            if places.looks_in_vain and self._is_simple:
                self.simply_held = self.cls
                places.intakes.append(self._take_in)
        self._site.held = target
        holding.add(self._site)
        return True

    def _take_in(self) -> None:
        self.simply_held = None
        self.tokens += self._places.hold_all(self.waiting)
        self.waiting.clear()

    def _split(self, tokens: list[Any]) -> tuple[list[Any], list[Any]]:
        held = self._places.tokens
        living = [token for token in tokens if held.get(token) is token]
        return living, [token for token in tokens if held.get(token) is not token]

    def _as_known(self, tokens: list[Any]) -> dict[int, Any]:
        return dict.fromkeys(tokens)
