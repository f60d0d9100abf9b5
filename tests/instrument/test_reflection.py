"""Two threads make one call each on a library's object. The calls are found by reflection, and drawn with a seed.

Only pairs whose results depend on their order are kept. An exhaustive search must then see both results.
"""

import array
import collections
import configparser
import contextlib
import csv
import email.message
import hashlib
import http.cookies
import io
import itertools
import mmap
import threading
import xml.etree.ElementTree
import zlib
from random import Random

import pytest

from frenzy_actors import explore
from tests.commands import slow_except

SUBJECTS = {
    "list": lambda: [3, 1, 2],
    "bytearray": lambda: bytearray(b"b;c"),
    "array": lambda: array.array("b", [1, 2]),
    "deque": lambda: collections.deque([1, 0]),
    "ChainMap": lambda: collections.ChainMap({"a": 0}),
    "BytesIO": lambda: io.BytesIO(b"one two"),
    "md5": hashlib.md5,
    "compressor": zlib.compressobj,
    "mmap": lambda: mmap.mmap(-1, 4),
    "Element": lambda: xml.etree.ElementTree.Element("a", {"a": "b"}),
    "Message": email.message.Message,
    "SimpleCookie": lambda: http.cookies.SimpleCookie("a=1"),
    "ConfigParser": lambda: configparser.ConfigParser({"k": "v"}),
    "reader": lambda: csv.reader(["a", "b"]),
}
ARGUMENTS = [(), (0,), (1,), ("a",), (b"a",), ("a", "b"), (0, 1), ([1],), ({"a": 1},)]
OPERATORS = {
    "len": lambda x: len(x),
    "in": lambda x, key: key in x,
    "item": lambda x, key: x[key],
    "loop": lambda x: [each for each in x][:3],  # noqa: C416
}
PAIRS = 6
#: These give an address, the time or a warning.
NOT_REPEATABLE = {"buffer_info", "as_bytes", "as_string", "readfp"}


def result_of(subject, call):
    name, arguments = call
    try:
        value = OPERATORS[name](subject, *arguments) if name in OPERATORS else getattr(subject, name)(*arguments)
    except Exception as error:
        return f"raises {type(error).__name__}"
    return repr(value) if type(value) in (int, bool, str, bytes, tuple, list, dict) else type(value).__name__


def pairs_of(make):
    names = [name for name in dir(make()) if not name.startswith("_") and callable(getattr(make(), name))]
    calls = [
        call for call in itertools.product([*names, *OPERATORS], ARGUMENTS) if "raises" not in result_of(make(), call)
    ]
    calls = [call for call in calls if call[0] not in NOT_REPEATABLE]
    pairs = list(itertools.combinations_with_replacement(calls, 2))
    Random(0).shuffle(pairs)
    for one, other in pairs:
        first, second = make(), make()
        both = {(result_of(first, one), result_of(first, other))}
        late = result_of(second, other)
        both.add((result_of(second, one), late))
        if len(both) == 2 and " at 0x" not in str(both):
            yield one, other, both


def searched(make, calls, make_guard):
    seen = set()

    def program():
        subject, guard, results = make(), make_guard(), [None, None]

        def call(number):
            with guard:
                results[number] = result_of(subject, calls[number])

        threads = [threading.Thread(target=call, args=(number,)) for number in range(2)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        seen.add(tuple(results))

    return explore(program, strategy="exhaustive", runs=300), seen


@pytest.mark.parametrize("name", slow_except(SUBJECTS, "bytearray", "BytesIO", "Message"))
def test_both_orders_are_seen_and_a_lock_gives_a_proof(name):
    pairs = list(itertools.islice(pairs_of(SUBJECTS[name]), PAIRS))
    assert pairs
    for one, other, both in pairs:
        free, seen = searched(SUBJECTS[name], (one, other), contextlib.nullcontext)
        assert free.failure is None, (one, other, free.verdict)
        assert both <= seen or (free.runs == 300 and not free.complete), (one, other, free.verdict)
        locked, seen = searched(SUBJECTS[name], (one, other), threading.Lock)
        assert (locked.complete, seen) == (True, both), (one, other, locked.verdict)
