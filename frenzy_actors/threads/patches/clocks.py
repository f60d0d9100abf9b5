"""One virtual clock, for every way in which a controlled thread can read the time or wait for it.

The monotonic clocks and `sleep` are redirected. The wall clock, with `datetime.now`, is time-machine's work: we travel
to the present, and tell it the time. A program's own trips go on top of ours, and tick by our clock.
"""

import datetime
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from types import FrameType
from typing import Any

from ...core.libraries.renaming import Function, Rename, Undo
from ...core.process.watchdog import DEBUGGERS
from ...core.stacks import frames_of, mark, module_of
from .. import real
from ..current import current
from ..steps import ControlledThread, Gate
from ..timeouts import as_number
from ..verbs import Verb
from . import time_machine_hooks
from .patching import Patch, Redirect, redirects

#: A thread that reads the clock this often while it stands still is waiting for it, and is put to sleep.
CLOCK_READS = 500
#: These schedule tasks of their own, in an order that the search does not choose.
_FOREIGN_LOOPS = frozenset({"trio", "curio", "twisted", "gevent", "eventlet"})
#: These time what is really going on outside the run.
_KEEP_REAL_TIME = frozenset({"subprocess", "_pytest", "pytest_timeout", "hypothesis", *DEBUGGERS})
#: These only work out how much of a timeout is left, which must not depend on how often other threads read the clock.
_COUNT_DOWN = frozenset({"threading", "queue", "concurrent"})
_WALL = 0
_MONOTONIC = 1
_MONOTONIC_CLOCKS = ("CLOCK_MONOTONIC", "CLOCK_BOOTTIME", "CLOCK_UPTIME", "CLOCK_HIGHRES")
#: time-machine writes into whatever has these names, so they must be the real ones while it starts and stops.
_WRITTEN_INTO = ("time", "time_ns", "gmtime", "localtime", "strftime", "clock_gettime", "clock_gettime_ns")


def _caller() -> str:
    """The package that reads the clock. Older releases of time-machine come between with Python code of its own."""
    packages = (module_of(frame).partition(".")[0] for frame in frames_of(sys._getframe(2)))
    return next((each for each in packages if each != "time_machine"), "")


def keeps_real_time(frame: FrameType) -> bool:
    return module_of(frame).partition(".")[0] in _KEEP_REAL_TIME


def sleep_for(me: ControlledThread, seconds: float) -> None:
    me.controller.step(me, Verb.SLEEP, None, (), (), Gate("never", bool), seconds).place = mark()


def _virtual_sleep(original: Function) -> Function:
    def sleep(seconds: float, /) -> None:
        if (me := current.controlled) is None or keeps_real_time(sys._getframe(1)):
            original(seconds)
        elif 0 <= (number := as_number(seconds)) <= threading.TIMEOUT_MAX:
            sleep_for(me, number)
        else:
            original(seconds)  # which says what is wrong

    return sleep


def _virtual_clock(origin: int, in_ns: bool, original: Function) -> Function:
    def read() -> Any:
        if (me := current.controlled) is None or (caller := _caller()) in _KEEP_REAL_TIME:
            return original()
        controller = me.controller
        clock = controller.clock
        if caller != "logging":
            controller.note_clock_read(me)
            if caller in _COUNT_DOWN and origin == _MONOTONIC:
                return controller.now() + me.clock_reads * 1e-12
            if controller.loops is not None:
                controller.loops.note_clock_read()
                if me.loop is not None:
                    me.loop.before_clock_read()
            if caller in _FOREIGN_LOOPS:
                controller.system.foreign_loop = caller
            clock.reads += 1
            if me.clock_reads % CLOCK_READS == 0 and not clock.real_seconds_left:
                sleep_for(me, 0.001 * 1.1 ** min(me.clock_reads // CLOCK_READS, 100))
        if clock.real_seconds_left:
            clock.has_read_real_time = True
            return original()
        start = clock.origins[origin]
        seconds = clock.seconds(controller.now())
        return int(start) * 10**9 + round((start % 1 + seconds) * 1e9) if in_ns else start + seconds

    return read


def _by_number(in_ns: bool, original: Function) -> Function:
    monotonic = {getattr(time, name) for name in dir(time) if name.startswith(_MONOTONIC_CLOCKS)}
    atomic = getattr(time, "CLOCK_TAI", None)
    read = time.monotonic_ns if in_ns else time.monotonic

    def get_time(clock: int, /) -> Any:
        if current.controlled is None:
            return original(clock)
        if clock in monotonic:
            return read()
        # The atomic clock is the wall clock, unless the system has been told of leap seconds.
        return original(time.CLOCK_REALTIME if clock == atomic else clock)

    return get_time


def _ctime(original: Function) -> Function:
    """time-machine leaves this and `asctime` alone."""

    def ctime(seconds: float | None = None, /) -> Any:
        return original(_BUILTINS["time"]() if seconds is None and current.controlled is not None else seconds)

    return ctime


def _asctime(original: Function) -> Function:
    def asctime(*moment: Any) -> Any:
        return original(*moment) if moment or current.controlled is None else original(_BUILTINS["localtime"]())

    return asctime


def _with_real_names(act: Callable[[], Any]) -> Any:
    with ExitStack() as leaving:
        for name, function in _BUILTINS.items():
            leaving.callback(Rename(time, name, function).apply())
        for kind in _CLASSES:
            leaving.callback(Rename(datetime, kind.__name__, kind).apply())
        return act()


class _WallClock:
    def apply(self) -> Undo:
        time_machine = time_machine_hooks.load()
        now_ns, undo = time_machine_hooks.tick_by(partial(_virtual_clock, _WALL, True))
        if time_machine.escape_hatch.is_travelling():  # the program's own trip is around the run
            return undo
        trip = time_machine.travel(0.0)
        time_machine_hooks.tell_time_by(_with_real_names(trip.start), now_ns)

        def come_back() -> None:
            _with_real_names(trip.stop)
            undo()

        return come_back


#: Found through their bases, since freezegun may have taken every name that they have.
_CLASSES = [next(each for each in object.__subclasses__() if (each.__module__, each.__name__) == ("datetime", "date"))]
_CLASSES += [each for each in _CLASSES[0].__subclasses__() if each.__module__ == "datetime"]
_BUILTINS = {name: real.builtin(time, name) for name in _WRITTEN_INTO if hasattr(time, name)}

PATCHES: list[Patch] = [
    Redirect(time, "sleep", _virtual_sleep),
    *redirects(time, "monotonic perf_counter", partial(_virtual_clock, _MONOTONIC, False)),
    *redirects(time, "monotonic_ns perf_counter_ns", partial(_virtual_clock, _MONOTONIC, True)),
    Redirect(time, "ctime", _ctime),
    Redirect(time, "asctime", _asctime),
    _WallClock(),
    # After time-machine has written into these, and undone before it writes again.
    *redirects(time, "clock_gettime", partial(_by_number, False)),
    *redirects(time, "clock_gettime_ns", partial(_by_number, True)),
]
