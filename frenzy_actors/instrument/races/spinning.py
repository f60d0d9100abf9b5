"""Keeps a loop that waits for another thread from holding that thread up, and from making orders without end.

Any `while` loop gives the others a turn after many laps with no step. A loop that does nothing but look, such as
`while not self.ready: pass`, is treated as the wait that it is: once a lap has found nothing, another would find the
same, so the thread blocks until something that it read is written.
"""

from collections.abc import Hashable

from ...core.choice import Action
from .containers import WRITES, Mode
from .host import Host, Keys, Lane
from .places import Place
from .resources import Resource
from .site import AccessSite, disarm

#: A loop gives the others a turn after this many laps, or after the second number if it is known to be polling.
LAPS, POLLING_LAPS = 1000, 20


class Lap(Action):
    """One pass through a loop that only looks."""

    def __init__(self, site: AccessSite, me: Lane) -> None:
        self.site = site
        self.first_step = me.count
        self.read: set[tuple[Place, Hashable]] = set()
        #: What its steps read, which is nothing if it has no switch point.
        self.resources: Keys = ()
        #: Whether it read a property or the like, which may look at anything.
        self.ran_code = False
        self.is_stale = False

    @property
    def name(self) -> str:
        return f"`{self.site.where.text}`"

    def may_have_read(self, place: Place, key: Hashable) -> bool:
        """By its name alone, an attribute may be the one that was read through a class."""
        return any(key == read if type(key) is type(read) is str else place is at for at, read in self.read) or any(
            place is at and read is None for at, read in self.read
        )


class Spinning:
    def __init__(self, host: Host, switch_points: frozenset[str]) -> None:
        self._host = host
        self._switch_points = switch_points
        self.laps: dict[Lane, Lap] = {}

    def lapped(self, me: Lane, site: AccessSite) -> None:
        polls = not self._switch_points.isdisjoint(site.use)
        if site.uses > 1:
            self._give_way(me, site, polls)
        else:
            site.laps = POLLING_LAPS if polls else LAPS

    def _give_way(self, me: Lane, site: AccessSite, polls: bool) -> None:
        if me.is_alone:
            site.laps = LAPS
        else:
            self._host.give_way(me, Lap(site, me), polls=polls)

    def begin_lap(self, me: Lane, site: AccessSite) -> None:
        self.laps[me] = Lap(site, me)
        disarm()  # so that each of its reads is heard

    def heard(self, me: Lane, place: Place, mode: Mode, key: Hashable, is_step: bool) -> None:
        if mode in WRITES:
            self.laps.pop(me, None)
            for other, its_lap in self.laps.items():
                if not its_lap.is_stale and its_lap.may_have_read(place, key):
                    its_lap.is_stale = True
                    self._host.wake(me, other)
        elif (lap := self.laps.get(me)) is not None:
            lap.read.add((place, key))
            if is_step and me.last is not None:
                lap.resources += tuple(each for each in me.last.reads if type(each) is Resource)

    def end_lap(self, me: Lane, site: AccessSite) -> None:
        lap = self.laps.get(me)
        if lap is not None and lap.site is site and self._would_find_the_same(me, lap):
            self._host.wait_in_loop(me, lap, lap.resources, lambda: lap.is_stale)
        elif lap is None or me.count == lap.first_step:
            self._give_way(me, site, polls=True)

    def _would_find_the_same(self, me: Lane, lap: Lap) -> bool:
        """Unwatched code may end a lap that has no switch point, unless no code at all is left to."""
        if not lap.resources and (lap.ran_code or self._host.can_anything_else_happen()):
            return False
        return self._host.has_only_looked(me, me.count - lap.first_step)
