"""Finds the foreign actors whose handler is late, or has hung. Only the holder of the scheduler's lock may use this.

It looks from the clock's thread, so a handler that returns in time pays nothing. Only time in the handler counts, and
not the wait in the inbox, so a crowded run blames no actor for being late.
"""

import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any

from ....core.process.watchdog import is_held_by_debugger, leave_behind
from ....core.stacks import frames_of
from ... import pykka_hooks, watchdog
from ...actor import Context, handle
from ...foreign import HANG_SECONDS, Foreign, Overdue, Patience, standing_at
from ...messages import Delivery

#: A handler is judged only at this look or later, since the whole process may have been suspended between two.
LEAST_LOOKS = 3
#: When the run has ended, a handler gets this long.
LAST_SECONDS = 0.25
#: Python switches threads this often while a handler is slow, or more than so many are under way.
SHORT_INTERVAL, CROWD = 0.0002, 4


@dataclass
class _Sighting:
    since: float
    looks: int = 0
    is_late: bool = False


class Overseer:
    def __init__(self) -> None:
        self.actors: dict[Context, Foreign[Any]] = {}
        self.run_has_ended = False
        self._usual_interval: float | None = None
        self._patience = Patience()
        self._seen: dict[Delivery, _Sighting] = {}
        self._abandoned: list[threading.Thread] = []

    def look(self) -> Iterator[tuple[Context, Overdue, bool]]:
        """Each actor that has become overdue, and whether to give up on it."""
        busy = {delivery: context for context in self.actors if (delivery := context.delivery) is not None}
        now = time.monotonic()
        for actor in self.actors.values() if self.run_has_ended else ():
            actor._is_hushed = True
        self._seen = {delivery: self._seen.get(delivery) or _Sighting(now) for delivery in busy}
        for seen in self._seen.values():
            seen.looks += 1
        self._hurry(len(busy) > CROWD or any(seen.looks > 1 for seen in self._seen.values()))
        slow = {delivery: seen for delivery, seen in self._seen.items() if seen.looks >= LEAST_LOOKS}
        if slow and is_held_by_debugger():
            slow = self._seen = {}
        tops = sys._current_frames() if slow or self._abandoned else {}
        self._raise_in_abandoned(tops)
        for delivery, seen in slow.items():
            context = busy[delivery]
            actor = self.actors[context]
            thread = pykka_hooks.thread_of(actor)
            if thread is None or not _is_handling(top := tops.get(thread.ident or 0)):
                continue
            seconds = now - seen.since
            if seconds >= max(self._patience(actor), min(actor._allowance, HANG_SECONDS)):
                yield context, self._patience.run_out(actor, top, seconds), True
            elif self.run_has_ended and seconds >= LAST_SECONDS:
                yield context, Overdue("late", f"{standing_at(actor, top)}no answer when the run ended"), True
            elif seconds >= actor._allowance and not seen.is_late:
                seen.is_late = True
                yield context, Overdue("late", f"{standing_at(actor, top)}no answer in time for its turn"), False

    def close(self) -> None:
        self._hurry(False)

    def _hurry(self, is_wanted: bool) -> None:
        """Each handler that spins keeps the GIL for a whole switch interval, while the game and this thread wait."""
        if is_wanted and self._usual_interval is None:
            self._usual_interval = sys.getswitchinterval()
            sys.setswitchinterval(min(SHORT_INTERVAL, self._usual_interval))
        elif not is_wanted and self._usual_interval is not None:
            sys.setswitchinterval(self._usual_interval)
            self._usual_interval = None

    def abandon(self, thread: threading.Thread) -> None:
        leave_behind(thread)
        self._abandoned.append(thread)
        self._raise_in_abandoned(sys._current_frames())

    def _raise_in_abandoned(self, tops: dict[int, FrameType]) -> None:
        """At every look, since a bare `except` in a loop may swallow it. One that is blocked for good stays."""
        self._abandoned = [each for each in self._abandoned if _is_handling(tops.get(each.ident or 0))]
        for thread in self._abandoned:
            watchdog.abandon(thread)


def _is_handling(top: FrameType | None) -> bool:
    return any(frame.f_code is handle.__code__ for frame in frames_of(top))
