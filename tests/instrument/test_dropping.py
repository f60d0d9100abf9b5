"""What a program drops dies when it would if nobody were watching.

This module must not name the collector, weak references or a finalizer, since the rewriter takes more care with those.
"""

import queue
import sysconfig
import threading
from pathlib import Path

import pytest

from frenzy_actors import explore

from ..threads.ordinary import in_threads


def in_a_list(buffer):
    views = [memoryview(buffer)]
    return views[0][0]


def in_a_dict_in_a_list_in_an_object(buffer):
    holder = threading.Thread()
    holder.rows = [{"view": memoryview(buffer)}]
    return holder.rows[0]["view"][0]


def in_a_closure(buffer):
    def look():
        return view[0]

    view = memoryview(buffer)
    return look()


def at_the_end_of_a_long_chain(buffer):
    chain = [memoryview(buffer)]
    for _ in range(100):
        chain = [chain]
        assert chain[0]


def behind_many_newer_containers(buffer):
    views = [memoryview(buffer)]
    assert views[0]
    for _ in range(500):
        KEPT.append([1])
        assert KEPT[-1][0]


def read_in_a_long_loop(buffer):
    views = [memoryview(buffer)]
    return sum(views[0][0] for _ in range(100))


def on_another_thread(buffer):
    in_threads(lambda: in_a_list(buffer))


KEPT = []
HOLDERS = [
    in_a_list,
    in_a_dict_in_a_list_in_an_object,
    in_a_closure,
    at_the_end_of_a_long_chain,
    behind_many_newer_containers,
    read_in_a_long_loop,
    on_another_thread,
]


def passes(program):
    program()
    failure = explore(program, runs=3).failure
    KEPT.clear()
    assert failure is None, failure.story


@pytest.mark.parametrize("hold", HOLDERS)
def test_a_buffer_can_grow_once_the_function_that_held_a_view_of_it_has_returned(hold):
    def program():
        buffer = bytearray(4)
        hold(buffer)
        buffer.extend(b"more")

    passes(program)


def test_so_it_can_late_in_a_loop():
    def program():
        buffer = bytearray(4)
        for lap in range(100):
            if lap % 40 == 39:
                in_a_list(buffer)
            buffer.append(lap)

    passes(program)


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_file_is_flushed_when_the_variable_that_held_its_list_gets_another_value():
    def program():
        files = [Path("log.txt").open("w")]  # noqa: SIM115
        files[0].write("written")
        files = None
        with open("log.txt") as file:
            assert file.read() == "written"

    passes(program)


def test_a_thread_that_ends_frees_what_another_is_waiting_for():
    def program():
        returned = queue.Queue()

        def loan():
            try:
                yield
            finally:
                returned.put("connection")

        def borrow():
            loans = [loan()]
            next(loans[0])

        threading.Thread(target=borrow).start()
        assert returned.get() == "connection"

    passes(program)


def test_lists_that_get_one_address_in_turn_are_not_one_list():
    def count():
        tallies = [[0] for _ in range(100)]
        for tally in tallies:
            tally[0] += 1
        return {id(tally) for tally in tallies}

    def program():
        first, second = in_threads(count, count)
        reused.append(bool(first & second))

    reused = []
    found = explore(program, strategy="exhaustive")
    assert (found.complete, found.races) == (True, ())
    # Without the GIL, each thread has memory of its own.
    assert any(reused) or sysconfig.get_config_var("Py_GIL_DISABLED")
