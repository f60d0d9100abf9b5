"""What the search does not know is a write, and what is written in Python is watched once it matters."""

import contextlib
import copy
import ctypes
import dataclasses
import functools
import io
import itertools
import json
import logging
import marshal
import os
import random
import re
import sqlite3
import sys
import threading
import types
import weakref
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from frenzy_actors import explore

RACES = {}


def race(program):
    RACES[program.__name__] = program


def together(*jobs):
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def each_under(guard, *jobs):
    """Runs them together, and returns their results."""
    results = [None] * len(jobs)

    def run(number):
        with guard:
            results[number] = jobs[number]()

    together(*(functools.partial(run, number) for number in range(len(jobs))))
    return results


@race
def a_file(guard):
    path = Path("visits.txt")
    path.write_text("0")
    each_under(guard, *[lambda: path.write_text(str(int(path.read_text() or 0) + 1))] * 2)
    assert path.read_text() == "2"


@race
def a_file_that_is_flushed_by_with(guard):
    def write():
        with open("note.txt", "w") as file:
            file.write("x")

    write()
    assert each_under(guard, lambda: os.stat("note.txt").st_size, write)[0] == 1


@race
def the_environment(guard):
    def use(value):
        os.environ["SHOP_MODE"] = value
        return os.environ.pop("SHOP_MODE", None)

    assert each_under(guard, lambda: use("a"), lambda: use("b")) == ["a", "b"]


@race
def a_database(guard):
    with contextlib.closing(sqlite3.connect(":memory:", check_same_thread=False)) as database:

        def version():
            return database.execute("pragma user_version").fetchone()[0]

        each_under(guard, *[lambda: database.execute(f"pragma user_version = {version() + 1}")] * 2)
        assert version() == 2


@race
def a_buffer(guard):
    buffer = io.BytesIO(b"ab")
    assert each_under(
        guard, lambda: (buffer.seek(0), buffer.read(1))[1], lambda: (buffer.seek(1), buffer.read(1))[1]
    ) == [b"a", b"b"]


@race
def an_item_of_a_view(guard):
    data = bytearray(1)
    view = memoryview(data)

    def add():
        view[0] += 1

    each_under(guard, add, add)
    assert data[0] == 2


@race
def the_state_of_random(guard):
    def deal(seed):
        random.seed(seed)
        return random.random() == random.Random(seed).random()

    assert each_under(guard, lambda: deal(1), lambda: deal(2)) == [True, True]


@race
def a_cached_function(guard):
    make = functools.cache(lambda: [])
    first, second = each_under(guard, make, make)
    assert first is second


@race
def a_generator(guard):
    source = (number for number in itertools.count())
    assert sorted(each_under(guard, *[lambda: next(source)] * 2)) == [0, 1]


@race
def a_generator_in_a_loop(guard):
    source = (number for number in range(2))
    each_under(guard, *[lambda: [each for each in source]] * 2)  # noqa: C416


@race
def a_deep_copy(guard):
    orders = {"tea": [1], "jam": [2]}
    each_under(guard, lambda: copy.deepcopy(orders), lambda: orders.update(bun=[3]))


@race
def the_inside_of_a_counter(guard):
    stock = Counter(tea=2)
    each_under(guard, *[lambda: stock.subtract(["tea"])] * 2)
    assert stock["tea"] == 0


class Thing: ...


@race
def the_inside_of_a_weak_dictionary(guard):
    things = weakref.WeakValueDictionary()
    first, second = each_under(guard, *[lambda: things.setdefault("one", Thing())] * 2)
    assert first is second


@dataclasses.dataclass
class Span:
    start: int
    end: int


@race
def a_dataclass_that_is_compared(guard):
    span = Span(0, 1)

    def move():
        span.start = 5
        span.end = 6

    assert not each_under(guard, move, lambda: span == Span(5, 1))[1]


@race
def lines_that_are_read_back(guard):
    page = io.StringIO()
    each_under(guard, *[lambda: (print("a", file=page), print("b", file=page))] * 2)
    assert page.getvalue() == "a\nb\n" * 2


@race
def a_log_that_is_read_back(guard):
    page = io.StringIO()
    log = logging.Logger("shop")
    log.addHandler(logging.StreamHandler(page))
    each_under(guard, *[lambda: (log.error("a"), log.error("b"))] * 2)
    assert page.getvalue() == "a\nb\n" * 2


@race
def a_weak_proxy(guard):
    thing = Thing()
    thing.count = 0

    def add(holder):
        holder.count += 1

    each_under(guard, lambda: add(thing), lambda: add(weakref.proxy(thing)))
    assert thing.count == 2


@race
def an_iterator_that_is_searched(guard):
    numbers = iter([1, 2])
    first, second = each_under(guard, *[lambda: (1 in numbers, 2 in numbers)] * 2)
    assert (True, True) in (first, second)


def halfway(guard, box, look):
    """Whether `look` saw a box with only the first of two items."""
    return each_under(guard, lambda: (box.append(97), box.append(98)), look)[1]


@race
def a_list_inside_a_display(guard):
    items = []
    assert halfway(guard, items, lambda: repr([items])) != "[[97]]"


@race
def a_buffer_that_is_matched(guard):
    data = bytearray()
    assert halfway(guard, data, lambda: re.fullmatch(b"a", data)) is None


@race
def a_buffer_that_bytes_look_for(guard):
    data = bytearray()
    assert halfway(guard, data, lambda: b"ba".find(data)) != 1


@race
def a_list_that_c_code_serializes(guard):
    items = []
    assert marshal.loads(halfway(guard, items, lambda: marshal.dumps(items))) != [97]


@race
def the_notes_of_an_exception(guard):
    error = ValueError()
    assert each_under(guard, lambda: (error.add_note("a"), error.add_note("b")), lambda: notes_of(error))[1] != 1


def notes_of(error):
    return len(getattr(error, "__notes__", ()))


@race
def a_loggers_level(guard):
    log = logging.Logger("shop")
    assert each_under(guard, lambda: (log.setLevel(10), log.setLevel(20)), log.getEffectiveLevel)[1] != 10


@race
def an_array_of_ctypes(guard):
    numbers = (ctypes.c_int * 1)(0)
    each_under(guard, *[lambda: numbers.__setitem__(0, numbers[0] + 1)] * 2)
    assert numbers[0] == 2


@pytest.mark.parametrize("name", RACES)
def test_a_race_is_found(name):
    found = explore(lambda: RACES[name](contextlib.nullcontext()), strategy="exhaustive")
    assert found.failure is not None, found.verdict
    assert found.failure.law == "crash"
    assert "not deterministic" not in found.verdict
    assert "frenzy_actors" not in found.failure.story


@pytest.mark.parametrize("name", RACES)
def test_a_lock_repairs_it(name):
    found = explore(lambda: RACES[name](threading.Lock()), strategy="exhaustive", runs=20)
    assert (found.complete, found.races) == (True, ()), found.verdict


def by_thread(items, name):
    thread = threading.Thread(target=items.append, args=(name,))
    thread.start()
    return thread.join


def by_timer(items, name):
    timer = threading.Timer(1, functools.partial(items.append, name))
    timer.start()
    return timer.join


def by_pool(items, name):
    pool = ThreadPoolExecutor(1)
    pool.submit(items.append, name)
    return pool.shutdown


@pytest.mark.parametrize("hand_over", [by_thread, by_timer, by_pool])
def test_a_target_is_a_call_like_any_other(hand_over):
    def program():
        items = []
        for wait in [hand_over(items, name) for name in "ab"]:
            wait()
        assert items == ["a", "b"]

    assert explore(program, strategy="exhaustive").failure is not None


def test_threads_that_only_log_or_print_add_no_orders():
    def chat():
        print("hello", [1])
        sys.stderr.write("there\n")
        logging.getLogger("shop").warning("again")

    quiet = explore(lambda: together(int, int, int), strategy="exhaustive")
    loud = explore(lambda: together(chat, chat, chat), strategy="exhaustive")
    assert (loud.complete, loud.races, loud.runs) == (True, (), quiet.runs), loud.verdict


def test_a_race_inside_code_with_no_source_withholds_the_proof_and_is_named():
    def program():
        span = Span(0, 1)
        together(lambda: setattr(span, "start", 5), lambda: span == Span(7, 7))

    found = explore(program, strategy="exhaustive")
    assert (found.failure, found.complete) == (None, False)
    assert "span (" in found.unproved[0]
    assert "test_unknown.py:" in found.unproved[0]


def in_a_class_body():
    class Settings:
        home = os.getcwd()


@pytest.mark.parametrize("job", [eval("lambda: None"), lambda: eval("1"), in_a_class_body])
def test_code_that_cannot_be_watched_withholds_the_proof(job):
    found = explore(lambda: together(job, int), strategy="exhaustive")
    assert (found.failure, found.complete) == (None, False)


@pytest.mark.parametrize("has_gil", [True, False])
def test_a_built_in_that_walks_a_container_is_one_step_only_with_the_gil(has_gil, monkeypatch):
    def program():
        prices = {"tea": 1}
        together(lambda: sum(prices.values()), lambda: prices.update(free=0))

    monkeypatch.setattr(sys, "_is_gil_enabled", lambda: has_gil, raising=False)
    assert explore(program, strategy="exhaustive").complete == has_gil


LIBRARY = """
import threading

lock = threading.Lock()

class Tally:
    shared = None

    def __init__(self):
        self.count = 0

    def add(self):
        self.count += 1

    def add_safely(self):
        with lock:
            self.add()

    @classmethod
    def the_one(cls):
        if cls.shared is None:
            cls.shared = cls()
        return cls.shared

def drain(shelf):
    shelf["items"].clear()
"""


@pytest.fixture
def tallies(tmp_path, monkeypatch):
    """An installed package, which was imported before any search."""
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "tallies.py").write_text(LIBRARY)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    yield __import__("tallies")
    del sys.modules["tallies"]


@pytest.mark.parametrize("strategy", ["mixed", "exhaustive"])
@pytest.mark.parametrize("method", ["add", "add_safely"])
def test_a_package_is_watched_on_demand_with_its_locks(tallies, method, strategy):
    def program():
        tally = tallies.Tally()
        together(*[getattr(tally, method)] * 2)
        assert tally.count == 2

    found = explore(program, strategy=strategy, runs=30)
    assert found.watched == ("tallies",)
    assert (found.failure and found.failure.law) == ("crash" if method == "add" else None)
    assert found.complete == (method == "add_safely" and strategy == "exhaustive")


def test_a_packages_singleton_is_found_though_an_unwatched_run_made_it(tallies):
    def program():
        first, second = each_under(contextlib.nullcontext(), *[tallies.Tally.the_one] * 2)
        assert first is second

    assert explore(program, runs=30).failure is not None


@pytest.mark.parametrize("strategy", ["mixed", "exhaustive"])
def test_a_package_that_only_one_thread_enters_may_race_with_the_programs_own_code(tallies, strategy):
    def program():
        items = [1]
        together(lambda: items and items[0], lambda: tallies.drain({"items": items}))

    assert explore(program, strategy=strategy, runs=60).failure is not None


def test_a_package_that_is_used_only_with_no_other_thread_about_is_not_watched(tallies):
    def program():
        tallies.Tally().add()
        together(int, int)
        tallies.Tally().add()

    found = explore(program, strategy="exhaustive")
    assert (found.complete, found.watched) == (True, ())


def test_an_object_with_only_fields_is_no_library():
    def program():
        box = types.SimpleNamespace(left=0, right=0)
        together(lambda: setattr(box, "left", 1), lambda: setattr(box, "right", 1))

    found = explore(program, strategy="exhaustive")
    assert (found.complete, found.races) == (True, ())


def test_a_call_of_c_that_calls_nothing_back_is_one_step():
    def program():
        buffer = io.BytesIO(b"ab")
        together(buffer.read, buffer.tell)

    assert "all 2 orders pass" in explore(program, strategy="exhaustive").verdict


@pytest.mark.slow
def test_a_story_tells_of_a_file_in_the_users_terms():
    story = explore(lambda: RACES["a_file"](contextlib.nullcontext()), strategy="exhaustive").failure.story
    assert "leaves the `with` of" in story
    assert "pathlib.py" not in story


def test_threads_that_serialize_one_object_do_not_race():
    settings = {"sizes": [1, 2]}
    found = explore(lambda: together(*[lambda: json.dumps(settings)] * 2), strategy="exhaustive")
    assert (found.complete, found.races) == (True, ())


def test_the_text_of_a_file_that_has_no_part_in_the_race_is_not_in_the_trace():
    Path("letter.txt").write_text("dear plum cake")

    def program():
        visits = Path("visits.txt")
        visits.write_text("0")

        def visit():
            Path("letter.txt").read_text()
            visits.write_text(str(int(visits.read_text() or 0) + 1))

        together(visit, visit)
        assert visits.read_text() == "2"

    assert explore(program, runs=200, trace="failure.jsonl").failure is not None
    assert "plum cake" not in Path("failure.jsonl").read_text()
