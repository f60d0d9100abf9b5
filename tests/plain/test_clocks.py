"""Every way of reading the time follows the one virtual clock."""

import datetime
import pickle
import sched
import threading
import time
from time import monotonic, sleep

import freezegun
import pytest
import time_machine

from frenzy_actors import explore

from .ordinary import in_threads, outcomes

HOUR = 3600
CLOCKS = {
    "time": lambda: time.time(),
    "time_ns": lambda: time.time_ns() / 1e9,
    "datetime.now": lambda: datetime.datetime.now().timestamp(),
    "an aware datetime": lambda: datetime.datetime.now(datetime.UTC).timestamp(),
    "localtime": lambda: time.mktime(time.localtime()),
    "an imported name": monotonic,
    "a default argument": lambda clock=time.perf_counter: clock(),
    "clock_gettime": lambda: time.clock_gettime(time.CLOCK_MONOTONIC),
}


def an_hour_by(clock):
    began = clock()
    in_threads(lambda: sleep(HOUR))
    return round(clock() - began)


@pytest.mark.parametrize("name", CLOCKS)
def test_a_clock_moves_by_as_much_as_was_slept(name):
    assert outcomes(lambda: an_hour_by(CLOCKS[name])) == {HOUR}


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
