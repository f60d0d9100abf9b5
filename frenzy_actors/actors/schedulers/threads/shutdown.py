"""The two waits at the end of a run: for the mail to land, and then for every thread to end.

Neither lasts for ever, since a handler may never return, and actors may answer each other without end.
"""

import math
import threading
import time
import weakref
from collections.abc import Callable, Sequence

from ....core.failure import Kind, RunFailure
from ....core.process.watchdog import is_debugging
from ... import pykka_hooks, watchdog
from ...actor import AnyActor

LOOK_SECONDS = 0.001
#: Threads are ended this many at a time, to keep the GIL calm.
BATCH = 64
#: The wait for a thread if the mail has had its time in vain, and for each one after a thread has proved stuck.
SECOND_GRACE, SHORT_GRACE = 0.5, 0.05
#: Threads that are late but in no handler or law, as on a busy machine, get this long more between them.
SLOW_SECONDS = 10.0


def let_mail_land(on_its_way: Callable[[], int | None], *, cut_short: bool) -> None:
    """Wait until `on_its_way` is None. Unless the run was cut short, wait on for as long as the mail gets less."""
    seconds = watchdog.LAST_CHANCE_SECONDS if cut_short else watchdog.GRACE_SECONDS
    give_up = time.monotonic() + seconds
    least = math.inf
    last_fifth = give_up - seconds / 5  # until then the mail may still grow, as the last handlers send theirs
    while (waiting := on_its_way()) is not None:
        now = time.monotonic()
        if not cut_short and now >= last_fifth and waiting < least:
            give_up = max(give_up, now + seconds / 5)
            least = waiting
        if now > give_up:
            if not is_debugging():
                return
            give_up += seconds
        time.sleep(LOOK_SECONDS)


class ThreadGroup:
    """A run's threads, with those whose actor has just stopped. One that has ended drops out by itself."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._threads = weakref.WeakSet[threading.Thread]()

    def add(self, thread: threading.Thread) -> None:
        with self._lock:
            self._threads.add(thread)

    def discard(self, thread: threading.Thread) -> None:
        with self._lock:
            self._threads.discard(thread)

    def end(self, actors: Sequence[AnyActor], *, overran: bool) -> list[threading.Thread]:
        """Wake the actors of a run that has halted, and wait for every thread. Returns those that did not end."""
        grace = SECOND_GRACE if overran else watchdog.GRACE_SECONDS
        late: dict[threading.Thread, None] = {}

        def join(thread: threading.Thread | None) -> None:
            if thread is not None and thread.is_alive():
                thread.join(SHORT_GRACE if late else grace)
                if thread.is_alive():
                    late[thread] = None

        for first in range(0, len(actors), BATCH):
            batch = actors[first : first + BATCH]
            for actor in batch:
                pykka_hooks.wake(actor)
            for actor in batch:
                join(pykka_hooks.thread_of(actor))
        while others := [thread for thread in self._living() if thread not in late]:  # one may still be starting more
            for thread in others:
                join(thread)
        give_up = time.monotonic() + SLOW_SECONDS
        for thread in late:
            if watchdog.stuck_at(thread) is None:
                thread.join(give_up - time.monotonic())
        return [thread for thread in late if thread.is_alive()]

    def _living(self) -> list[threading.Thread]:
        with self._lock:
            return [thread for thread in self._threads if thread.is_alive()]


def failure_of(stuck: Sequence[threading.Thread]) -> RunFailure:
    found = [(thread, watchdog.stuck_at(thread)) for thread in stuck[:3]]
    places = "; ".join(each.reason if each else thread.name for thread, each in found)
    culprit = next((each.actor for _, each in found if each), None)
    left = f"{len(stuck):,} {'thread' if len(stuck) == 1 else 'threads'} did not end"
    return RunFailure(Kind.STUCK, f"{places} ({left})", actor=culprit)
