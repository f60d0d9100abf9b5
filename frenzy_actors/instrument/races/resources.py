"""What an access reads and writes, in the terms by which the exhaustive search knows the steps that commute.

A place is named by its first access. The search compares a step with those of other runs, where a place that was new
then may be named otherwise. So the step that names a place writes what every access to such a place of its type reads.
"""

import zlib
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ...core.choice import Step
from .containers import WRITES, Mode
from .host import Keys
from .places import TICKS_A_STEP, Place, Segment

#: Reading a whole container must conflict with writing any item, while two such writes must commute. So a write
#: marks one of these lanes, by its thread, and the read looks at them all.
LANES = 16


class Resource(NamedTuple):
    place: Hashable
    part: Hashable


def _name(steps: Sequence[Step], place: Place) -> Hashable:
    if place.name is not None:
        return place.name
    segment, site, number = place.born
    taken = segment.time // TICKS_A_STEP
    return steps[taken - 1].name if taken else "", site.where.name, number


def resources_of(steps: Sequence[Step], place: Place, segment: Segment, mode: Mode, key: Hashable) -> tuple[Keys, Keys]:
    name = _name(steps, place)
    whole = Resource(name, "whole")
    size = Resource(name, "size")
    item = Resource(name, ("item", key))
    lane = Resource(name, zlib.crc32(segment.thread.name.encode()) % LANES)
    reads: list[Hashable] = [whole]
    writes: list[Hashable] = []
    match mode:
        case Mode.GET:
            reads += [item, Resource("any class", key)]
        case Mode.SET:
            writes += [item, lane]
        case Mode.RESIZE:
            writes += [item, size]
        case Mode.SIZE:
            reads.append(size)
        case Mode.CONTENTS | Mode.ORDER:
            reads += [size, *(Resource(name, each) for each in range(LANES))]
        case Mode.CHANGE:
            writes.append(whole)
    if mode in WRITES and issubclass(place.kind, type):
        writes.append(Resource("any class", key))
    if place.name is None and not place.is_settled:
        naming = Resource("unnamed", place.kind.__name__)
        if place.born[0] is segment:
            writes += [naming, whole]
        else:
            reads.append(naming)
    return tuple(reads), tuple(writes)
