"""Ends a controlled run that has stalled where we cannot see: in I/O, on a lock that is not ours, or in a loop.

The program's main function runs on the caller's thread if a signal can wake that from any system call.
Elsewhere (on Windows, or off the main thread) it gets a thread of its own, which the caller can abandon.

A native main loop, such as GLib's, ignores that signal. The other threads are then let go on, since one of them may
end the loop. If the main thread still does not come back, nothing ever will: the verdict is given from the watchdog's
thread, by `last_words`, and the process ends with status 1.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...core.failure import Kind, RunFailure
from ...core.process import watchdog
from ...core.stacks import site_of, top_frame
from ...instrument.rewrite.deferring import Rewriting
from .. import cleanup, real
from .controller import ThreadController
from .cost import cost_of_watching, own_share
from .main import run_main
from .patience import IF_ONLY_SLOW, patience

#: How long the main thread gets to come back after the signal, and then with the others' help.
AFTER_SIGNAL, AFTER_HELP = 0.5, 2.0
#: A look stands for no more than this. A longer gap was one call of C code, which watching does not slow.
LONGEST_GAP = 5 * watchdog.LOOK_SECONDS

sentry = watchdog.Sentry()
#: The last of these is told of a run that cannot be ended.
last_words: list[Callable[[RunFailure], None]] = [
    lambda failure: print(*failure.lines(), sep="\n", file=sys.__stderr__)
]


@contextmanager
def on_hang(tell: Callable[[RunFailure], None]) -> Iterator[None]:
    last_words.append(tell)
    try:
        yield
    finally:
        last_words.remove(tell)


def run_watched(controller: ThreadController, program: Callable[[], object]) -> None:
    """Play a run, and return however it behaves."""

    def unwind_if_stalled() -> None:
        if controller.over and controller.holder is controller.main:
            controller.unwind(controller.main)

    limit = patience()
    if watchdog.can_wake_caller():
        with sentry.watching(_RunWatch(controller, limit), unwind_if_stalled):
            run_main(controller, program)
    else:
        watchdog.run_watched(
            lambda: run_main(controller, program), lambda thread: _RunWatch(controller, limit, thread), "frenzy-main"
        )


class _RunWatch(watchdog.Watch):
    def __init__(self, controller: ThreadController, limit: float, stand_in: threading.Thread | None = None) -> None:
        self._controller = controller
        self._limit = limit
        self._stand_in = stand_in
        #: Once the main thread has stalled: how many looks ago, and at which of its instructions.
        self._looks_since = 0
        self._stalled_at: object = None
        #: The real time and the CPU time at the last look.
        self._then: tuple[float, float] | None = None

    def look(self, share: float = 1) -> bool:
        controller = self._controller
        if self._stalled_at is None or self._stalled_at != _instruction(controller.main.thread):
            self._stalled_at = None
            return super().look(share * self._own_share())
        self._looks_since += 1
        seconds = self._looks_since * watchdog.LOOK_SECONDS
        if seconds >= AFTER_SIGNAL + AFTER_HELP and controller.failure is not None:
            last_words[-1](controller.failure)
            sys.stdout.flush()
            os._exit(1)
        if seconds >= AFTER_SIGNAL and not controller.main.stalled:
            controller.go_on_without_main()
        return False

    def _own_share(self) -> float:
        """Of the time since the last look. The rest is added to the cost of watching.

        Only a run that nears a limit is sampled, since looking at a frame may keep its variables alive for a moment.
        """
        then = self._then
        now, cpu = self._then = real.clock(), time.process_time()
        holder = self._controller.holder
        is_near_a_limit = now >= cost_of_watching.wanted_from or self._looks * watchdog.LOOK_SECONDS >= self._limit
        if then is None or holder is None or self._controller.log is None or not is_near_a_limit:
            return 1
        gap = min(now - then[0], LONGEST_GAP)
        if cpu - then[1] < gap / 20:  # it is blocked
            return 1
        share = own_share(top_frame(holder.thread))
        cost_of_watching.add(gap * (1 - share))
        return share

    def progress(self) -> object:
        is_timed = self._controller.holder is not None and not Rewriting.is_under_way
        return (self._controller.progress, Rewriting.begun) if is_timed else None

    def give_up_if_overdue(self, seconds: float, busy: bool) -> bool:
        controller = self._controller
        holder = self._controller.holder
        if holder is None or seconds < self._limit * (3 if busy else 1):
            return False
        self._progress = None
        what = "has run with no step" if busy else "has been blocked where the search cannot see"
        advice = (
            "It is in an endless loop, or polls something that no other thread gets the chance to change."
            if busy
            else "A native main loop such as GLib's, a wait for a process or a terminal, and a lock made in C hold up "
            "every other thread. Mock it, or record the program on real threads with frenzy run."
        )
        apart = ", apart from the cost of watching it" if busy and controller.log is not None else ""
        controller.end(
            RunFailure(
                Kind.UNCONTROLLED,
                f"{what} for {round(seconds, 1):g} s{apart}",
                actor=holder.name,
                sites=[site_of(top_frame(holder.thread))],
                deliveries=[holder.record] if holder.record else [],
                advice=[advice, IF_ONLY_SLOW],
            )
        )
        if holder is not controller.main:
            controller.wake_main()
        elif self._stand_in is not None:
            self.interrupted()
        else:
            self._looks_since = 0
            self._stalled_at = _instruction(holder.thread)
        return holder is controller.main

    def interrupted(self) -> None:
        assert self._stand_in is not None
        self._controller.end(None)
        self._controller.clear_up()
        self._controller.wake_main()
        cleanup.interrupt(self._stand_in)
        real.join(self._stand_in, 5 * watchdog.LOOK_SECONDS)


def _instruction(thread: threading.Thread) -> object:
    frame = top_frame(thread)
    return None if frame is None else (frame, frame.f_lasti)
