"""The accesses of one run. Those at switch points are steps, and the rest are only written down."""

import sys
import types
from collections.abc import Hashable, Sequence
from typing import Any, Protocol

from ...core.current import Current, shared
from ...core.origin import Origin, origin_of
from ...core.stacks import frames_of
from .access import Access, Witness
from .containers import WRITES, Mode
from .crowds import HeldCrowd, Logged, Unlogged, Visit, WeakCrowd
from .foreign import instrumented, is_library
from .host import Host, Lane
from .kinds import Kind, kind_of
from .lasting import Lasting
from .merging import merge
from .places import TICKS_A_STEP, Entry, Place, Places, Segment
from .resources import resources_of
from .site import KEYS_OF, AccessSite, Use, armed, disarm, holding
from .spinning import Spinning
from .unwatched import Unwatched

#: A thread's accesses are steps only so many times in a row, and a run's so many times in all. That keeps a long loop
#: short enough to search. If an access past these limits races, the search does not call itself complete.
MOST_IN_A_ROW = 200
MOST_IN_A_RUN = 10_000
#: A thread with no rival gathers no crowd until a site has had so many uses in a step. The exhaustive search has fewer
#: orders to try for the objects that got a place before any thread started.
UNRIVALLED_USES = 500
#: A module of ours that has this global makes the program's own calls for it.
CALLS_FOR_THE_PROGRAM = "__frenzy_calls__"
_PASSING = ("contextlib.py", "functools.py")
_NO_SITES: frozenset[str] = frozenset()
_NO_VALUE = object()
_GET = Mode.GET
#: Makes a named tuple in half the time.
_new = tuple.__new__


class _Logging(Lane, Protocol):
    log: "Log | None"


_current: Current[object, _Logging] = shared


def active_log(site: AccessSite, value: object = _NO_VALUE) -> "Log | None":
    """None on a thread that no watched run controls, and while the log is idle. A site that has met a `value` then
    stops asking."""
    me = _current.controlled
    if me is None or (log := me.log) is None or me.importing:
        return None
    if site.is_standard and not _is_called_by_the_program():
        return None
    if log.segment is None:
        if log.idle_sites is not None:
            if value is not _NO_VALUE:
                site.kind = type(value)
                site.seen = True
                log.idle_sites.add(site)
            return None
        log.begin(me)
    return log


def _is_called_by_the_program() -> bool:
    """The search and the modules that it stands in for use the standard library too, and that is no part of a run."""
    for frame in frames_of(sys._getframe(2)):
        code = frame.f_code
        origin = origin_of(code.co_filename)
        if origin is Origin.TOOLKIT:
            if code.co_name == "call_target":
                return True
            if CALLS_FOR_THE_PROGRAM not in frame.f_globals:
                return False
        elif origin is not Origin.STANDARD:
            return origin is not Origin.PYKKA and origin is not Origin.PYTEST
        elif not (id(code) in instrumented or is_library(code, frame.f_globals) or code.co_filename.endswith(_PASSING)):
            return False
    return False


class Log:
    def __init__(self, host: Host, switch_points: frozenset[str], watched: tuple[str, ...], lasting: Lasting) -> None:
        self.host = host
        self.unwatched = Unwatched(watched)
        self.lasting = lasting
        #: The segments in which no other thread had been started, or every other had been joined.
        self.unrivalled: set[Segment] = set()
        #: Whether it has run code of the user's that can tell when an object is freed.
        self.sees_lifetimes = False
        self._named: dict[str, Place] = {}
        self.switch_points = switch_points
        #: Set once the verdict is in. Tidying up has no steps on record, and is not judged.
        self.is_judged = False
        #: The sites at which the running thread takes a step.
        self.stepping = switch_points
        #: Those at which any thread has taken one.
        self.stepped: set[str] = set()
        #: What is running, or None if it has touched nothing yet.
        self.segment: Any = None
        self.places = Places()
        #: Whether accesses to dicts were left out before the first thread started.
        self.skipped_dicts = False
        self._crowds: list[Logged] = []
        self._visits: list[Visit] = []
        #: The places that two threads have touched, and the classes that any has changed.
        self.shared: list[Place] = []
        self.changed_classes: dict[Place, type] = {}
        #: The standard library's locks that an access was made under, which are taken with no step.
        self.quiet_locks: dict[Entry, list[object]] = {}
        #: For each thread, the last segment of its parent that came before it.
        self.starts: dict[str, Segment] = {}
        #: While the log is idle, the sites that have stopped asking.
        self.idle_sites: set[AccessSite] | None = None
        self.spinning = Spinning(host, switch_points)
        self._witness = Witness(host.mask)
        self._steps = 0
        self._in_a_row: dict[Lane, int] = {}
        self._carried: dict[Lane, list[tuple[AccessSite, Place | Logged, Mode, Hashable]]] = {}
        disarm()

    def idle_until_a_thread_starts(self) -> None:
        """One thread alone has no race. An exhaustive search needs its accesses all the same, to name the objects."""
        self.idle_sites = set()
        self.segment = None

    def _wake(self) -> None:
        for site in self.idle_sites or ():
            site.kind = None
            site.seen = False
        self.idle_sites = None

    def resumed(self, me: Lane) -> None:
        """A step has begun."""
        if self.segment is not None:
            self.segment = None
            disarm()
        if self._in_a_row and not me.is_only_accessing:
            self._in_a_row.pop(me, None)
        if self._carried:
            self._carry_on(me)

    def _carry_on(self, me: Lane) -> None:
        if carried := self._carried.pop(me, None):
            lines = [(frame.f_code.co_filename, frame.f_lineno) for frame in frames_of(sys._getframe(1))]
            self.begin(me)
            for site, what, mode, key in carried:
                if any(file == site.where.file and line in site.where.lines for file, line in lines):
                    if isinstance(what, Place):
                        self.note(site, what, mode, key)
                    else:
                        self._visit_again(site, what, mode, key)
                    self.carry(site, what, mode, key)

    def _visit_again(self, site: AccessSite, crowd: Logged, mode: Mode, key: Hashable) -> None:
        if not self.is_judged:
            self._visits.append(Visit(crowd, [(self.segment, site, mode, key)]))
        if self.spinning.laps:
            places = [*self.places.in_crowds()]
            listed = set(map(id, crowd.tokens))
            for token, is_items, place in places:
                if is_items is crowd.is_items and id(token) in listed:
                    self.spinning.heard(self.segment.thread, place, mode, key, False)

    def started(self, parent: Lane, child: Lane) -> None:
        self._wake()
        host = self.host
        self.starts[child.name] = Segment(parent, len(host.steps) * TICKS_A_STEP + len(host.threads) - 1)
        self.segment = None
        disarm()
        self._carry_on(parent)

    def begin(self, me: Lane) -> None:
        host = self.host
        self.segment = _new(Segment, (me, len(host.steps) * TICKS_A_STEP + len(host.threads)))
        if me.is_unrivalled:
            self.unrivalled.add(self.segment)
        if self.switch_points:
            is_spent = self._in_a_row.get(me, 0) >= MOST_IN_A_ROW or self._steps >= MOST_IN_A_RUN
            self.stepping = _NO_SITES if is_spent or self.is_judged else self.switch_points

    def close(self) -> None:
        """Let go of the program's objects."""
        self._wake()
        disarm()
        self.places.clear()
        self._crowds.clear()
        self._visits.clear()
        self._carried.clear()
        self.segment = None
        self.stepping = _NO_SITES
        self.switch_points = _NO_SITES

    def use(self, site: AccessSite) -> None:
        if not site.uses:
            armed.append(site)
        site.uses += 1

    def arm(self, site: AccessSite, place: Place, target: object, mode: Mode, key: Hashable, late: bool) -> None:
        if site.name not in self.stepping:
            reference = place.reference
            if reference is not None and reference() is target:
                site.weak = reference
            else:
                site.held = target
                reference = None
                holding.add(site)
            if site.uses > 1:
                if site.known is None:
                    site.known = {}
                site.known[id(target)] = reference
        if late:
            self.carry(site, place, mode, key)

    def gather(
        self,
        site: AccessSite,
        target: object,
        modes: Sequence[Mode],
        key: Hashable,
        *,
        is_items: bool,
        late: bool = False,
        goes_on: bool = False,
    ) -> None:
        """The site has logged this for one of many objects, and would log the same for any other of its class.

        If the access `goes_on`, as a loop's does, the site must see each object even while there is nothing to log.
        """
        cls = type(target)
        segment = self.segment
        if site.is_standard or site.name in self.stepping or (site.crowd is not None and site.crowd.is_for(cls)):
            return
        if (laps := self.spinning.laps) and (segment.thread in laps or not WRITES.isdisjoint(modes)):
            return  # a loop that waits must hear of each
        if site.uses <= UNRIVALLED_USES and segment in self.unrivalled:
            return
        updated = site.label if site.use is Use.UPDATE and not is_items else None
        if self.is_judged or (not (late or updated or goes_on) and self._cannot_matter(cls, is_items)):
            self.skipped_dicts |= cls is dict and not self.is_judged
            site.crowd = Unlogged(site, cls)
            site.kind = cls
        else:
            make = WeakCrowd if kind_of(target).weak else HeldCrowd
            site.crowd = make(
                site,
                cls,
                segment,
                self.places,
                self._crowds,
                is_items=is_items,
                updated=updated,
                has_outsiders=self.host.has_foreign_threads(),
            )
            self._visits.append(Visit(site.crowd, [(segment, site, mode, key) for mode in modes]))
            if not is_items:  # this one's reads of its class stand for those of them all
                self.places.owners.append((self.places.attributes[id(target)], cls))
            if late:
                self.carry(site, site.crowd, modes[-1], key)
        site.known = None

    def merge_crowds(self) -> None:
        if self._visits:
            self.shared += merge(self._visits, self.places, self.lasting.objects())

    def _cannot_matter(self, cls: type, is_items: bool) -> bool:
        """Even with no rival, a read of a container may see what order threads left it in, or show that it is no mere
        record of the runs."""
        if is_items:
            return cls is dict and len(self.host.threads) == 1
        return self.segment in self.unrivalled

    def carry(self, site: AccessSite, what: Place | Logged, mode: Mode, key: Hashable) -> None:
        """Log this again in each of the thread's next steps, for as long as it is in the site's statement."""
        self._carried.setdefault(self.segment.thread, []).append((site, what, mode, key))

    def wants_keys(self, site: AccessSite) -> bool:
        return bool(self.switch_points) and KEYS_OF + site.name in self.switch_points

    def step_before(self, site: AccessSite, mode: Mode, call: str = "", args: Sequence[Any] = ()) -> Access | None:
        """Take a step at a switch point. What it touches is known only once it is chosen, and `note` adds that."""
        if site.name not in self.stepping:
            return None
        me = self.segment.thread
        access = Access(site, mode, call, args, self._witness)
        self._steps += 1
        self.stepped.add(site.name)
        self._in_a_row[me] = self._in_a_row.get(me, 0) + 1
        self.host.access(me, access, writes=mode in WRITES)
        self.begin(me)
        return access

    def note(self, site: AccessSite, place: Place, mode: Mode, key: Hashable, access: Access | None = None) -> None:
        segment = self.segment
        if place.user is not segment[0] and place.user is not None:
            place.user = None
            self.shared.append(place)
        if self.is_judged:
            pass
        elif access is None:
            place.entries[segment, site, mode, key] = False
        else:
            place.entries.setdefault((segment, site, mode, key), True)
            self.host.touch(segment.thread, *resources_of(self.host.steps, place, segment, mode, key))
            access.touched(segment.thread, place, mode, key)
        if segment[0].held and (quiet := [lock for lock in segment[0].held if lock.quiet]):
            self.quiet_locks[segment, site, mode, key] = quiet
        if self.spinning.laps:
            self.spinning.heard(segment.thread, place, mode, key, access is not None)

    def note_attribute(
        self,
        site: AccessSite,
        owner: Any,
        name: str,
        mode: Mode,
        kind: Kind,
        access: Access | None = None,
        raw: bool = False,
    ) -> Place:
        place = self.attributes_of(site, owner, kind)
        if mode is _GET:
            if self.spinning.laps and (lap := self.spinning.laps.get(self.segment.thread)) is not None:
                lap.ran_code |= not kind.loads(type(owner), name)
        elif not raw and not kind.stores(type(owner), name):
            return place
        elif kind.is_class:
            self.changed_classes[place] = owner
        self.note(site, place, mode, name, access)
        return place

    def note_first(self, site: AccessSite, owner: object, modes: Sequence[Mode]) -> bool:
        """A site's first use in a step, on an ordinary object that is known. It is most of what messages cost."""
        place = self.places.attributes.get(id(owner))
        segment = self.segment
        if place is None or site.name in self.stepping or self.spinning.laps or segment[0].held or self.is_judged:
            return False
        if place.user is not segment[0] and place.user is not None:
            place.user = None
            self.shared.append(place)
        place.entries[segment, site, modes[0], site.label] = False
        armed.append(site)
        site.uses = 1
        site.weak = place.reference
        site.plain = place.reference
        return True

    def note_all(self, site: AccessSite, boxes: Sequence[Any], mode: Mode, access: Access | None) -> list[Place]:
        places = [self.items_of(site, box) for box in boxes]
        for place in places:
            self.note(site, place, mode, None, access)
        return places

    def touch_all(self, site: AccessSite, boxes: Sequence[Any], mode: Mode) -> list[Place]:
        access = self.step_before(site, mode) if boxes else None
        self.use(site)
        if access is not None:
            access.got(boxes[0])
        return self.note_all(site, boxes, mode, access)

    def attributes_of(self, site: AccessSite, owner: Any, kind: Kind) -> Place:
        table = self.places.attributes
        if (place := table.get(id(owner))) is None:
            if kind.is_module:
                return self._globals(site, object.__getattribute__(owner, "__dict__"))
            place = self.places.add(table, owner, kind.weak, self.segment, site)
            if kind.is_class:
                place.name = type.__getattribute__(owner, "__name__")
        return place

    def items_of(self, site: AccessSite, box: Any) -> Place:
        table = self.places.items
        return table.get(id(box)) or self.places.add(table, box, kind_of(box).weak, self.segment, site)

    def place_of(self, site: AccessSite, value: object) -> Place:
        """For an access to the whole of any object."""
        kind = kind_of(value)
        return self.items_of(site, value) if kind.is_container else self.attributes_of(site, value, kind)

    def named(self, site: AccessSite, name: str) -> Place:
        """State that is no object, such as the files."""
        if (place := self._named.get(name)) is None:
            place = self._named[name] = Place(object, True, self.segment, site)
            place.name = name
        return place

    def variable(self, site: AccessSite, cell: types.CellType | None, names: dict[str, Any]) -> tuple[Place, str]:
        if cell is None:
            return self._globals(site, names), site.label
        return self.attributes_of(site, cell, kind_of(cell)), "cell_contents"

    def _globals(self, site: AccessSite, names: dict[str, Any]) -> Place:
        place = self.items_of(site, names)
        if place.name is None:
            place.name = str(dict.get(names, "__name__"))
            place.kind = types.ModuleType
            place.is_items = False
            self.lasting.remember(names)
        return place

    def alias_dict(self, site: AccessSite, owner: Any) -> None:
        """From now on, an item of this object's `__dict__` is the same place as its attribute."""
        kind = kind_of(owner)
        if kind.has_attributes and not kind.is_class and type(owner).__dictoffset__:
            names = object.__getattribute__(owner, "__dict__")
            place = self.places.items[id(names)] = self.attributes_of(site, owner, kind)
            place.is_aliased = True
            self.places.hold(names)
