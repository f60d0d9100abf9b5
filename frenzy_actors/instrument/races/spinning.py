"""Keeps a loop that waits for another thread from holding that thread up, and from making orders without end.

Any `while` loop gives the others a turn after many laps with no step. A loop that does nothing but look, such as
`while not self.ready: pass`, is treated as the wait that it is: once a lap has found nothing, another would find the
same, so the thread blocks until something that it read is written.
"""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from ...core.stacks import mark
from ...threads import cleanup
from ...threads.control.thread import ControlledThread
from ...threads.model import ThreadState
from ...threads.steps import Gate, Keys
from ...threads.verbs import Shared, Verb
from .containers import WRITES, Mode
from .places import Place
from .resources import Resource
from .site import AccessSite, disarm

if TYPE_CHECKING:
    from .log import Log

#: A loop gives the others a turn after this many laps, or after the second number if it is known to be polling.
LAPS, POLLING_LAPS = 1000, 20
_POLL = ("a loop",)


class Lap(Shared):
    """One pass through a loop that only looks."""

    def __init__(self, site: AccessSite, me: ControlledThread) -> None:
        self.site, self.first_step = site, me.count
        self.read: set[tuple[Place, Hashable]] = set()
        #: What its steps read, which is nothing if no site in it is hot.
        self.resources: Keys = ()
        #: Whether it read a property or the like, which may look at anything.
        self.ran_code = False
        self.is_stale = False
        self.gate = Gate(("spin", me.name), lambda: self.is_stale)

    def name_in(self, thread: ThreadState) -> str:
        return f"`{self.site.where.text}`"

    def may_have_read(self, place: Place, key: Hashable) -> bool:
        """By its name alone, an attribute may be the one that was read through a class."""
        return any(key == read if type(key) is type(read) is str else place is at for at, read in self.read) or any(
            place is at and read is None for at, read in self.read
        )


class Spinning:
    def __init__(self, log: "Log") -> None:
        self._log = log
        self.laps: dict[ControlledThread, Lap] = {}

    def lapped(self, site: AccessSite) -> None:
        polls = not self._log.hot.isdisjoint(site.use)
        if site.uses > 1:
            self._give_way(site, polls)
        else:
            site.laps = POLLING_LAPS if polls else LAPS

    def _give_way(self, site: AccessSite, polls: bool) -> None:
        controller, me = self._log.controller, self._log.segment.thread
        if len(controller.members) > 1:
            controller.step(me, Verb.SPIN, Lap(site, me), _POLL if polls else ()).place = mark()
        else:
            site.laps = LAPS

    def begin_lap(self, site: AccessSite) -> None:
        me = self._log.segment.thread
        self.laps[me] = Lap(site, me)
        disarm()  # so that each of its reads is heard

    def heard(self, place: Place, mode: Mode, key: Hashable, is_step: bool) -> None:
        me = self._log.segment.thread
        if mode in WRITES:
            self.laps.pop(me, None)
            for other in self.laps.values():
                if not other.is_stale and other.may_have_read(place, key):
                    other.is_stale = True
                    self._log.controller.changed(me, other.gate)
                    other.gate.opener = None  # any other write would have done as well, so these two steps race
        elif (lap := self.laps.get(me)) is not None:
            lap.read.add((place, key))
            if is_step and me.last is not None:
                lap.resources += tuple(each for each in me.last.reads if type(each) is Resource)

    def end_lap(self, site: AccessSite) -> None:
        controller, me = self._log.controller, self._log.segment.thread
        lap = self.laps.get(me)
        if (
            lap is not None
            and lap.site is site
            and (lap.resources or self._is_in_vain(lap))
            and self._only_looked(me, lap)
        ):
            controller.step(me, Verb.SPIN, lap, lap.resources, (), lap.gate).place = mark()
        elif lap is None or me.count == lap.first_step:
            self._give_way(site, polls=True)
        self._log.begin(me)
        self.begin_lap(site)

    def _is_in_vain(self, lap: Lap) -> bool:
        """For a lap with no hot site, which unwatched code may end: whether no code at all is left to end it."""
        controller = self._log.controller
        return not (
            lap.ran_code
            or controller.offers.timers
            or controller.world.waits
            or any(op.verb is not Verb.SPIN or op.gate or not op.reads for op in controller.offers.ready)
            or cleanup.has_foreign_threads(controller.threads, controller.caller)
        )

    def _only_looked(self, me: ControlledThread, lap: Lap) -> bool:
        left = me.count - lap.first_step
        for op in reversed(self._log.controller.steps):
            if op.owner is me and left:
                if op.verb is not Verb.READ and (op.verb is not Verb.SLEEP or op.due):
                    return False
                left -= 1
            if not left:
                break
        return not left
