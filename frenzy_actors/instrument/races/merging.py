"""Once a run has ended, sorts what its crowds have logged by object, so that it is judged as any other access is.

Only objects that were written matter. One that has a `Place` gets its accesses added to that. The others fall into a
few groups with the same history, and one new place stands for each group.
"""

from collections.abc import Iterable, Sequence
from itertools import tee

from .containers import WRITES
from .crowds import Visit
from .places import Entry, Place, Places


class _History:
    """The latest visit to some objects, and the history before that."""

    __slots__ = ("earlier", "number")

    def __init__(self, number: int, earlier: "_History | None") -> None:
        self.number = number
        self.earlier = earlier

    def numbers(self) -> list[int]:
        numbers = []
        history: _History | None = self
        while history is not None:
            numbers.append(history.number)
            history = history.earlier
        return numbers[::-1]


class _Sequels(dict[_History | None, _History]):
    """What one visit makes of each history."""

    def __init__(self, number: int) -> None:
        self._number = number

    def __missing__(self, history: _History | None) -> _History:
        sequel = self[history] = _History(self._number, history)
        self[sequel] = sequel  # an object may be listed twice
        return sequel


def merge(visits: Sequence[Visit], places: Places, lasting: Iterable[object]) -> list[Place]:
    """Returns the places that have turned out to be shared. Each written object among `lasting` gets its own."""
    known = [*places.in_crowds()]
    # An object's `__dict__` has a token of its own, and either may be the one that was written.
    written = {place for _, _, place in known if place.is_aliased or _writes(place.entries)}
    found = []
    for is_items in (False, True):
        own = [each for each in visits if each.crowd.is_items is is_items and each.entries]
        by_token = {id(token): place for token, its, place in known if its is is_items}
        histories = _histories(own, [key for key, place in by_token.items() if place in written])
        for target in lasting if histories else ():
            key = id(places.token_of(target))
            if key not in by_token and (history := histories.get(key)) is not None:
                segment, site, _, _ = own[history.number].entries[0]
                table = places.items if is_items else places.attributes
                by_token[key] = places.add(table, target, bool(type(target).__weakrefoffset__), segment, site)
        for key, place in by_token.items():
            if (history := histories.pop(key, None)) is not None and _add(place, own, history.numbers()):
                found.append(place)
        for numbers in sorted(each.numbers() for each in set(histories.values()) if each is not None):
            first = own[numbers[0]]
            place = Place(first.crowd.cls, is_items, *first.entries[0][:2])
            if _add(place, own, numbers):
                found.append(place)
    return found


def _writes(entries: Iterable[Entry]) -> bool:
    return any(entry[2] in WRITES for entry in entries)


def _histories(visits: Sequence[Visit], written: Iterable[int]) -> dict[int, _History | None]:
    """By the address of its token, that of each object which a visit or anything else has written."""
    histories: dict[int, _History | None] = dict.fromkeys(written)
    for crowd in {visit.crowd for visit in visits if _writes(visit.entries)}:
        histories.update(dict.fromkeys(map(id, crowd.tokens)))
    for number, visit in enumerate(visits if histories else ()):
        keys, again = tee(filter(histories.__contains__, map(id, visit.crowd.tokens)))
        histories.update(zip(keys, map(_Sequels(number).__getitem__, map(histories.get, again)), strict=True))
    return histories


def _add(place: Place, visits: Sequence[Visit], numbers: Sequence[int]) -> bool:
    """Whether that makes it shared."""
    entries = place.entries | {entry: False for number in numbers for entry in visits[number].entries}
    place.entries = dict(sorted(entries.items(), key=lambda each: each[0][0].time))
    if place.user is None or all(entry[0].thread is place.user for entry in entries):
        return False
    place.user = None
    return True
