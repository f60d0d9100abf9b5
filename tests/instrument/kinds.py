"""A race on each kind of shared state. Each takes a guard, and passes in every order if that is a lock."""

import bisect
import collections
import contextlib
import functools
import heapq
import itertools
import json
import random
import sys
import threading
import time
import types
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

RACES = {}


def race(function):
    RACES[function.__name__] = function
    return function


def together(*jobs):
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def guarded(guard, *jobs):
    """Each job on a thread of its own. Returns what they return."""
    results = [None] * len(jobs)

    def run(number):
        with guard:
            results[number] = jobs[number]()

    together(*[functools.partial(run, number) for number in range(len(jobs))])
    return results


class Counter:
    count = 0

    def add(self):
        self.count += 1


class Slotted:
    __slots__ = ("__count",)

    def __init__(self):
        self.__count = 0

    def add(self):
        self.__count += 1
        return self.__count


@race
def a_private_slot(guard):
    counter = Slotted()
    assert sorted(guarded(guard, counter.add, counter.add)) == [1, 2]


@race
def a_slot_of_a_dataclass(guard):
    @dataclass(slots=True)
    class Point:
        x: int = 0

    point = Point()

    def move():
        point.x = point.x + 1

    guarded(guard, move, move)
    assert point.x == 2


@race
def a_class_attribute(guard):
    class Ticket:
        issued = 0

        def __init__(self):
            type(self).issued += 1

    guarded(guard, Ticket, Ticket)
    assert Ticket.issued == 2


@race
def a_class_attribute_read_through_an_object(guard):
    class Base:
        mode = "old"

    class Child(Base):
        pass

    def flicker():
        Base.mode = "half"
        Base.mode = "new"

    assert guarded(guard, flicker, lambda: Child().mode)[1] != "half"


@race
def a_property(guard):
    class Gauge:
        _level = 0

        @property
        def level(self):
            return self._level

        @level.setter
        def level(self, value):
            self._level = value

    gauge = Gauge()

    def fill():
        gauge.level += 1

    guarded(guard, fill, fill)
    assert gauge.level == 2


@race
def a_setattr_of_its_own(guard):
    class Checked:
        count = 0

        def __setattr__(self, name, value):
            super().__setattr__(name, value)

    checked = Checked()
    guarded(guard, *[lambda: Counter.add(checked)] * 2)
    assert checked.count == 2


@race
def a_closure_cell(guard):
    count = 0

    def add():
        nonlocal count
        count += 1

    guarded(guard, add, add)
    assert count == 2


@race
def cells_that_are_unpacked_into(guard):
    low, high = 0, 1

    def advance():
        nonlocal low, high
        low, high = low + 1, high + 1

    assert guarded(guard, advance, lambda: high - low)[1] == 1


total = 0


@race
def a_global_through_its_module(guard):
    module = sys.modules[__name__]
    module.total = 0

    def from_outside():
        module.total += 1

    def from_inside():
        global total
        total = total + 1

    guarded(guard, from_outside, from_inside)
    assert total == 2


@race
def a_global_through_globals(guard):
    globals()["total"] = 0

    def add():
        globals()["total"] = total + 1

    guarded(guard, add, add)
    assert total == 2


@race
def getattr_and_setattr(guard):
    counter, name = Counter(), "count"
    guarded(guard, lambda: setattr(counter, name, getattr(counter, name) + 1), counter.add)
    assert counter.count == 2


@race
def hasattr_and_del(guard):
    session = types.SimpleNamespace(user="ann")

    def log_out():
        if hasattr(session, "user"):
            del session.user

    guarded(guard, log_out, log_out)


@race
def vars_and_an_attribute(guard):
    counter = Counter()
    counter.count = 0

    def add():
        vars(counter)["count"] += 1

    guarded(guard, add, counter.add)
    assert counter.count == 2


@race
def a_dict_of_attributes(guard):
    counter = Counter()
    guarded(guard, lambda: counter.__dict__.update(count=counter.count + 1), counter.add)
    assert counter.count == 2


def _counted_in(box, key):
    def case(guard):
        counts = box()

        def add():
            counts[key] += 1

        guarded(guard, add, add)
        assert counts[key] == 2

    return case


class Tally(dict):
    def __missing__(self, key):
        return 0


class Logged(dict):
    def __getitem__(self, key):
        return super().get(key, 0)

    def __setitem__(self, key, value):
        dict.__setitem__(self, key, value)


RACES |= {
    "a_subclass_of_dict": _counted_in(Tally, "a"),
    "a_subclass_with_its_own_items": _counted_in(Logged, "a"),
    "a_defaultdict": _counted_in(lambda: collections.defaultdict(int), ("a", 1)),
    "a_counter": _counted_in(collections.Counter, "a"),
    "a_key_that_is_an_object": _counted_in(collections.Counter, Counter),
    "a_user_dict": _counted_in(lambda: collections.UserDict(a=0), "a"),
    "a_list_from_its_end": _counted_in(lambda: [0, 0], -1),
    "a_bytearray": _counted_in(lambda: bytearray(1), 0),
}


@race
def the_factory_of_a_defaultdict(guard):
    made = collections.defaultdict(lambda: Counter())
    first, second = guarded(guard, *[lambda: made["a"]] * 2)
    assert first is second


def a_cached_property(guard):
    class App:
        @functools.cached_property
        def settings(self):
            return object()

    app = App()
    first, second = guarded(guard, *[lambda: app.settings] * 2)
    assert first is second


if sys.version_info >= (3, 12):  # before that it had a lock
    race(a_cached_property)


@race
def an_ordered_dict_as_a_cache(guard):
    cache = collections.OrderedDict(a=1)

    def hit():
        if "a" in cache:
            cache.move_to_end("a")

    guarded(guard, hit, lambda: cache.popitem(last=False))


@race
def the_length_of_a_deque(guard):
    jobs = collections.deque([1])
    guarded(guard, *[lambda: len(jobs) > 0 and jobs.popleft()] * 2)


@race
def a_set(guard):
    seen = set()
    assert guarded(guard, *[lambda: "a" not in seen and not seen.add("a")] * 2).count(True) == 1


@race
def a_weak_dictionary(guard):
    made = weakref.WeakValueDictionary()

    def one():
        if (found := made.get("a")) is None:
            found = made["a"] = Counter()
        return found

    first, second = guarded(guard, one, one)
    assert first is second


@race
def a_loop_over_a_dict(guard):
    prices = {"a": 1, "b": 2}

    def walk():
        for _name, _price in prices.items():
            pass

    guarded(guard, walk, lambda: prices.update(c=3))


@race
def a_comprehension_over_a_set(guard):
    names = {1, 2}
    guarded(guard, lambda: [name for name in names], lambda: names.add(3))  # noqa: C416


@race
def enumerate_over_a_list(guard):
    items = [1, 2]
    assert guarded(guard, lambda: [pair for pair in enumerate(items)], items.clear)[0] != [(0, 1)]  # noqa: C416


@race
def a_saved_bound_method(guard):
    items = [1]
    is_there, take = items.__len__, items.pop
    guarded(guard, *[lambda: is_there() and take()] * 2)


@race
def a_bound_method_in_an_attribute(guard):
    items = [1]
    stack = types.SimpleNamespace(size=items.__len__, take=items.pop)
    guarded(guard, *[lambda: stack.size() and stack.take()] * 2)


def _seen_half_done(look):
    def case(guard):
        pair = ["a", "a"]

        def change():
            pair[0] = "b"
            pair[1] = "b"

        assert guarded(guard, change, lambda: look(pair))[1] in (look(["a", "a"]), look(["b", "b"]))

    return case


def _unpacked(pair):
    first, second = pair
    return first, second


def _matched(pair):
    match pair:
        case [first, second]:
            return first, second


RACES |= {
    f"a_list_read_by_{name}": _seen_half_done(look)
    for name, look in {
        "sorted": lambda pair: sorted(pair, reverse=True),
        "tuple": lambda pair: tuple(pair),
        "join": lambda pair: "".join(pair),
        "json": lambda pair: json.dumps(pair),
        "format": lambda pair: f"{pair}",
        "percent": lambda pair: "%s" % pair,  # noqa: UP031
        "star": lambda pair: (*pair,),
        "slice": lambda pair: pair[:],
        "plus": lambda pair: pair + [],  # noqa: RUF005
        "equality": lambda pair: pair == ["b", "a"],
        "unpacking": _unpacked,
        "match": _matched,
    }.items()
}


@race
def a_container_inside_one_that_is_read_whole(guard):
    pair = ["a", "a"]
    state = {"pair": pair}

    def change():
        pair[0] = "b"
        pair[1] = "b"

    assert guarded(guard, change, lambda: json.dumps(state))[1] != '{"pair": ["b", "a"]}'


@race
def a_heap(guard):
    heap = [1, 2]
    assert sorted(guarded(guard, *[lambda: (heap[0], heapq.heappop(heap))] * 2)) == [(1, 1), (2, 2)]


@race
def a_sorted_list(guard):
    items = [5]
    guarded(guard, lambda: items.insert(bisect.bisect(items, 2), 2), lambda: bisect.insort(items, 1))
    assert items == [1, 2, 5]


@race
def a_random_choice(guard):
    items = [1]
    guarded(guard, lambda: items and random.choice(items), lambda: items.clear())


@race
def a_list_that_grows_in_place(guard):
    items = []

    def add(mine=items):
        if not mine:
            mine += [1]

    guarded(guard, add, add)
    assert items == [1]


@race
def an_iterator(guard):
    numbers = itertools.count()
    assert all(b == a + 1 for a, b in guarded(guard, *[lambda: (next(numbers), next(numbers))] * 2))


@race
def a_match_on_attributes(guard):
    @dataclass
    class Span:
        start: int
        end: int

    span = Span(0, 1)

    def shift():
        span.start = 1
        span.end = 2

    def length():
        match span:
            case Span(start, end=end):
                return end - start

    assert guarded(guard, shift, length)[1] == 1


@race
def a_write_after_a_slow_right_side(guard):
    counter = Counter()

    def add():
        counter.count += time.sleep(0) or 1

    guarded(guard, add, add)
    assert counter.count == 2


@race
def a_write_after_a_start(guard):
    counter, seen = Counter(), []

    def read():
        with guard:
            seen.append(counter.count)

    reader = threading.Thread(target=read)
    with guard:
        reader.start()
        counter.count = 1
    reader.join()
    assert seen == [1]


@race
def a_variable_that_a_loop_goes_on_to_change(guard):
    def read(number):
        with guard:
            return number()

    with ThreadPoolExecutor(2) as pool, guard:
        futures = [pool.submit(read, lambda: number) for number in range(2)]  # noqa: B023
    assert [each.result() for each in futures] == [1, 1]


@race
def a_generator(guard):
    counter = Counter()

    def count():
        counter.count += yield

    def add():
        adding = count()
        next(adding)
        with contextlib.suppress(StopIteration):
            adding.send(1)

    guarded(guard, add, add)
    assert counter.count == 2
