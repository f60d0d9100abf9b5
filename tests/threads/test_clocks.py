"""Every way of reading the time follows the one virtual clock."""

import calendar
import datetime
import pickle
import queue
import sched
import select
import selectors
import sys
import threading
import time
from contextlib import suppress
from decimal import Decimal
from email.utils import parsedate
from fractions import Fraction
from time import monotonic, sleep

import freezegun
import pykka
import pytest
import time_machine

from frenzy_actors import explore

from .ordinary import in_threads, outcomes, verdict

HOUR = 3600
CLOCK_GETTIME = getattr(time, "clock_gettime", None)
CLOCKS = {
    "time": lambda: time.time(),
    "time_ns": lambda: time.time_ns() / 1e9,
    "datetime.now": lambda: datetime.datetime.now().timestamp(),
    "an aware datetime": lambda: datetime.datetime.now(datetime.UTC).timestamp(),
    "localtime": lambda: time.mktime(time.localtime()),
    "an imported name": monotonic,
    "a default argument": lambda clock=time.perf_counter: clock(),
    "clock_gettime": lambda: time.clock_gettime(time.CLOCK_MONOTONIC),
    "clock_gettime, bound early": lambda read=CLOCK_GETTIME: read(time.CLOCK_MONOTONIC),
    "clock_gettime_ns of the wall clock": lambda: time.clock_gettime_ns(time.CLOCK_REALTIME) / 1e9,
    "gmtime": lambda: calendar.timegm(time.gmtime(None)),
    "ctime": lambda: time.mktime(parsedate(time.ctime())),
    "ctime of None": lambda: time.mktime(parsedate(time.ctime(None))),
    "asctime": lambda: time.mktime(parsedate(time.asctime())),
    "strftime": lambda: datetime.datetime.fromisoformat(time.strftime("%Y-%m-%d %H:%M:%S")).timestamp(),
}


def an_hour_by(clock):
    began = clock()
    in_threads(lambda: sleep(HOUR))
    return round(clock() - began)


@pytest.mark.parametrize("name", CLOCKS)
def test_a_clock_moves_by_as_much_as_was_slept(name):
    assert outcomes(lambda: an_hour_by(CLOCKS[name])) == {HOUR}


class Whole:
    """Not an `int`, as numpy's integers are not."""

    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value


class Precise(float):
    """A `float` whose sums keep its class, as numpy's do."""

    def __radd__(self, other):
        return Precise(other + float(self))


def with_a_held_lock(timeout):
    lock = threading.Lock()
    lock.acquire()
    lock.acquire(timeout=timeout)


def with_a_condition(timeout):
    with (condition := threading.Condition()):
        condition.wait(timeout)


def with_a_join(timeout):
    stop = threading.Event()
    thread = threading.Thread(target=stop.wait)
    thread.start()
    try:
        thread.join(timeout)
    finally:
        stop.set()


def with_a_selector(timeout):
    with selectors.DefaultSelector() as selector:
        selector.select(timeout)


WAITS = {
    "sleep": sleep,
    "lock": with_a_held_lock,
    "condition": with_a_condition,
    "join": with_a_join,
    "event": lambda timeout: threading.Event().wait(timeout),
    "semaphore": lambda timeout: threading.Semaphore(0).acquire(timeout=timeout),
    "queue": lambda timeout: queue.Queue().get(timeout=timeout),
    "simple queue": lambda timeout: queue.SimpleQueue().get(timeout=timeout),
    "future": lambda timeout: pykka.ThreadingFuture().get(timeout=timeout),
}
if sys.platform == "linux":
    WAITS["select"] = lambda timeout: select.select([], [], [], timeout)
    WAITS["selector"] = with_a_selector
    WAITS["epoll"] = lambda timeout: select.epoll().poll(timeout)
    WAITS["poll"] = lambda timeout: select.poll().poll(timeout)


def is_taken(wait, timeout):
    try:
        with suppress(queue.Empty, pykka.Timeout):
            wait(timeout)
    except TypeError:
        return False
    return True


@pytest.mark.parametrize("name", WAITS)
def test_a_wait_is_virtual_for_each_kind_of_number_that_python_takes_and_refuses_the_others(name):
    seconds = HOUR / 1000 if name == "poll" else HOUR

    def program(kind):
        began = monotonic()
        taken = is_taken(WAITS[name], kind(HOUR))
        waited = monotonic() - began
        return taken, round(waited, 1), type(waited)

    # Python itself says what it takes, in a short wait.
    short = {Whole: 0, int: 0, Precise: 0.001, Fraction: "1/1000", Decimal: "0.001", str: 0}
    for kind, least in short.items():
        taken = is_taken(WAITS[name], kind(least))
        assert outcomes(lambda kind=kind: program(kind)) == {(taken, seconds if taken else 0, float)}, kind


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses to select nothing")
def test_selecting_nothing_for_ever_is_a_deadlock():
    assert verdict(lambda: select.select([], [], [])) == "deadlock"


def test_the_standard_librarys_scheduler_runs_in_virtual_time():
    def program():
        ran, scheduler = [], sched.scheduler()
        scheduler.enter(HOUR, 0, ran.append, ("late",))
        scheduler.enter(1, 0, ran.append, ("soon",))
        scheduler.run()
        return tuple(ran)

    assert outcomes(program) == {("soon", "late")}


@pytest.mark.parametrize("trip", [freezegun.freeze_time, time_machine.travel])
@pytest.mark.parametrize("tick", [False, True])
@pytest.mark.parametrize("where", ["inside", "around"])
def test_a_trip_in_time_holds_and_ticks_by_the_virtual_clock(trip, tick, where):
    def look():
        return datetime.datetime.now().year, an_hour_by(CLOCKS["datetime.now"]), an_hour_by(CLOCKS["time"])

    def inside():
        with trip("2001-06-01", tick=tick):
            seen = look()
        assert an_hour_by(lambda: time.monotonic()) == HOUR
        return seen

    if where == "inside":
        seen = outcomes(inside)
    else:
        with trip("2001-06-01", tick=tick):
            seen = outcomes(look)
            assert datetime.datetime.now().year == 2001
    assert seen == {(2001, HOUR * tick, HOUR * tick)}
    assert datetime.datetime.now().year > 2001


def test_a_thread_outside_the_run_keeps_real_time_and_the_functions_still_pickle():
    started, seen = threading.Event(), []

    def outside():
        started.wait()
        seen.append(time.time())

    def program():
        sleep(1000 * HOUR)
        assert pickle.loads(pickle.dumps(sleep)) is sleep
        started.set()
        thread.join()

    (thread := threading.Thread(target=outside)).start()
    explore(program, runs=1, watch=False)
    assert abs(seen[0] - time.time()) < HOUR
    assert (sleep.__self__, time_machine.escape_hatch.is_travelling()) == (time, False)
