"""A loop over very many objects is logged more cheaply, and nothing is lost by that."""

import collections
import gc
import threading
import weakref

import pytest

from frenzy_actors import explore
from frenzy_actors.instrument.races.crowds import BATCH, CROWD_USES
from frenzy_actors.instrument.races.log import UNRIVALLED_USES
from frenzy_actors.instrument.races.places import Place

from ..threads.ordinary import in_threads

MANY = 4 * max(BATCH, UNRIVALLED_USES)
#: It is far from either end of a loop.
ODD_ONE = MANY - 100


class Row:
    tax = 0

    def __init__(self):
        self.price = 1

    def cost(self):
        return 1


class Slotted:
    __slots__ = ("price",)

    def __init__(self):
        self.price = 1


class Other(Row):
    pass


def read_attributes(rows):
    return sum(row.price for row in rows)


def write_attributes(rows):
    for row in rows:
        row.price = 2


def update_attributes(rows):
    for row in rows:
        row.price += 1


def write_through_dicts(rows):
    for row in rows:
        row.__dict__["price"] = 2


def call_methods(rows):
    return sum(row.cost() for row in rows)


def replace_methods(rows):
    for row in rows:
        row.cost = lambda: 2


def read_items(rows):
    return sum(row[0] for row in rows)


def write_items(rows):
    for row in rows:
        row[0] = 2


def measure(rows):
    return sum(len(row) for row in rows)


def walk(rows):
    return sum(1 for row in rows for _ in row)


def append(rows):
    for row in rows:
        row.append(2)


def in_turns():
    kinds = iter([Row, Other, Slotted] * MANY)
    return lambda: next(kinds)()


SHAPES = {
    "attributes": (lambda: Row, read_attributes, write_attributes),
    "updates": (lambda: Row, read_attributes, update_attributes),
    "slots": (lambda: Slotted, read_attributes, update_attributes),
    "several classes": (in_turns, read_attributes, write_attributes),
    "__dict__": (lambda: Row, read_attributes, write_through_dicts),
    "methods": (lambda: Row, call_methods, replace_methods),
    "dicts": (lambda: lambda: {0: 1}, read_items, write_items),
    "lists": (lambda: lambda: [1], measure, append),
    "inner loops": (lambda: lambda: [1], walk, append),
    "deques": (lambda: lambda: collections.deque([1]), read_items, append),
}


def races_of(program):
    found = explore(program, runs=3, seed=0)
    assert found.failure is None, found.failure.story
    return {race.name for race in found.races}


@pytest.mark.parametrize("is_dropped", [False, True], ids=["kept", "dropped"])
@pytest.mark.parametrize("others", [0, MANY], ids=["one write", "many writes"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_race_on_one_object_among_many_is_found(shape, others, is_dropped):
    maker, read, write = SHAPES[shape]
    kept = []

    def program(is_shared):
        make = maker()
        mine, yours = [make() for _ in range(MANY)], [make() for _ in range(others)]
        yours.append(mine[ODD_ONE] if is_shared else make())
        if not is_dropped:
            kept[:] = mine, yours
        in_threads(lambda: read(mine), lambda: write(yours))

    assert races_of(lambda: program(is_shared=True))
    assert not races_of(lambda: program(is_shared=False))


@pytest.mark.parametrize("shape", SHAPES)
def test_loops_that_take_turns_do_not_race(shape):
    maker, read, write = SHAPES[shape]

    def program():
        make, lock = maker(), threading.Lock()
        rows = [make() for _ in range(MANY)]

        def locked(job):
            with lock:
                job(rows)

        in_threads(lambda: locked(read), lambda: locked(write), lambda: locked(read))

    assert not races_of(program)


@pytest.mark.parametrize("make", [Row, Slotted])
def test_objects_that_get_one_address_in_turn_are_not_one_object(make):
    def churn():
        write_attributes(make() for _ in range(MANY))

    assert not races_of(lambda: in_threads(churn, churn))


@pytest.mark.parametrize("make", [Row, Slotted])
def test_an_object_that_dies_in_the_middle_of_a_loop_has_still_raced(make):
    def program():
        rows = [make() for _ in range(MANY)]
        threading.Thread(target=write_attributes, args=[[rows[MANY // 4]]]).start()
        threading.Event().wait(1)
        read_attributes(rows.pop(0) for _ in range(MANY))

    assert races_of(program) == {f"{make.__name__}.price"}


def test_a_thread_that_has_ended_but_was_not_joined_still_races():
    def program():
        rows = [Row() for _ in range(MANY)]
        threading.Thread(target=write_attributes, args=[[rows[ODD_ONE]]]).start()
        threading.Event().wait(1)
        read_attributes(rows)

    assert races_of(program) == {"Row.price"}


def test_a_site_that_was_quiet_before_the_first_thread_logs_again_after_it():
    def program():
        rows = [Row() for _ in range(MANY)]
        read_attributes(rows)
        threading.Thread(target=write_attributes, args=[[rows[ODD_ONE]]]).start()
        read_attributes(rows)

    assert races_of(program) == {"Row.price"}


@pytest.mark.parametrize("read", [lambda row: row.tax, lambda row: getattr(row, "tax")])  # noqa: B009
def test_a_class_attribute_that_is_read_through_objects_long_dead_races(read):
    def program():
        class Taxed(Row):
            pass

        def add_up():
            for number in range(2 * MANY):
                read(Taxed() if number == 100 else Row())

        def tax():
            Taxed.tax = 1

        in_threads(add_up, tax)

    assert races_of(program) == {"Taxed.tax"}


def test_an_update_whose_write_comes_after_a_thread_has_started_races_with_it():
    def program():
        rows = [Row() for _ in range(MANY)]

        def rise(row):
            if row is rows[ODD_ONE]:
                threading.Thread(target=read_attributes, args=[[row]]).start()
            return 1

        for row in rows:
            row.price += rise(row)

    assert races_of(program) == {"Row.price"}


def test_a_list_that_one_update_among_many_changes_in_place_races():
    def program():
        rows = [Row() for _ in range(MANY)]
        for row in rows:
            row.price = ""
        letters = rows[ODD_ONE].price = []

        def extend():
            for row in rows:
                row.price += "a"

        in_threads(extend, lambda: len(letters))

    assert races_of(program)


@pytest.mark.parametrize("at", [ODD_ONE, MANY - 1], ids=["in the middle", "at the end"])
def test_a_loop_over_a_long_list_reads_it_after_each_step(at):
    def program():
        numbers = list(range(MANY))
        thread = threading.Thread(target=lambda: numbers.reverse())
        for number in numbers:
            if thread.ident is not None:
                break
            if number == at:
                thread.start()

    assert races_of(program)


LASTING = [Row() for _ in range(MANY)]
LASTING_DICTS = [{0: 1} for _ in range(MANY)]


def test_what_a_loop_writes_to_lasting_objects_is_put_back():
    def program():
        assert read_attributes(LASTING) == MANY
        in_threads(lambda: write_attributes(LASTING), int)

    try:
        assert not races_of(program)
    finally:
        for row in LASTING:
            row.price = 1


def test_so_is_a_dict_that_was_read_only_before_the_first_thread():
    def program():
        assert read_items(LASTING_DICTS) == MANY
        in_threads(lambda: LASTING_DICTS[ODD_ONE].update({0: 2}), int)

    try:
        assert not races_of(program)
    finally:
        LASTING_DICTS[ODD_ONE][0] = 1


def test_a_lost_update_of_one_object_among_many_is_found_and_its_repair_is_proved():
    def program(guard):
        (rows,) = in_threads(lambda: [Row() for _ in range(100)])

        def add():
            with guard():
                rows[-1].price += 1

        in_threads(add, add)
        assert rows[-1].price == 3

    lock = threading.Lock()
    assert explore(lambda: program(threading.Lock), strategy="exhaustive").failure.law == "crash"
    assert explore(lambda: program(lambda: lock), strategy="exhaustive").complete


def test_the_objects_of_a_crowd_die_when_they_are_dropped():
    def churn():
        for _ in range(3 * CROWD_USES):
            rows = [Row()]
            reference = weakref.ref(rows[0])
            assert rows[0].price
            del rows
            assert reference() is None

    assert not races_of(lambda: in_threads(churn, int))


def test_so_do_lists_that_a_long_loop_has_read():
    def read_and_drop():
        rows = [[Row()] for _ in range(4 * MANY)]
        references = [weakref.ref(row) for (row,) in rows]
        assert all(row[0] for row in rows)
        del rows
        assert not any(each() for each in references)

    assert not races_of(lambda: in_threads(read_and_drop, int))


def count_of(cls):
    return sum(type(each) is cls for each in gc.get_objects())


@pytest.mark.parametrize(
    "loop",
    [
        lambda: read_attributes(Row() for _ in range(10 * MANY)),
        lambda: read_attributes(Slotted() for _ in range(10 * MANY)),
        lambda: sum(getattr(Row(), "price") for _ in range(10 * MANY)),  # noqa: B009
    ],
    ids=["objects", "slots", "in no crowd"],
)
def test_little_is_kept_of_objects_that_one_thread_makes_and_drops(loop):
    def measured():
        before = count_of(Place) + count_of(weakref.ref)
        loop()
        assert count_of(Place) + count_of(weakref.ref) - before < 3 * MANY

    assert explore(lambda: in_threads(measured, int), runs=1).failure is None
