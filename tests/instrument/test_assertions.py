"""A failed `assert` shows the values that it found."""

import runpy
from pathlib import Path

import pytest

from frenzy_actors import explore
from tests.commands import written

PROGRAM = """
import asyncio, itertools, types, weakref

class Thing: ...

def main():
    shop, items, count = types.SimpleNamespace(audits=4, password="hunter2-hunter2"), [1, 1], itertools.count(7)
    {}
"""


def failure_of(statements):
    return explore(
        runpy.run_path(str(written("mine.py", PROGRAM.format(statements))))["main"], runs=1, trace="t.jsonl"
    ).failure


@pytest.mark.parametrize(
    ("statements", "told"),
    [
        ("assert shop.audits == 5", "assert 4 == 5, where shop.audits is 4"),
        ("assert shop.audits + items[0] < -1, 'oops'", "assert 4 + 1 < -1, where shop.audits is 4 and items[0] is 1"),
        ("assert next(count) == 0", "assert 7 == 0, where next(count) is 7 and count is <count>"),
        ("assert len(items) == 1", "assert 2 == 1, where len(items) is 2 and items is [1, 1]"),
        ("assert 3 in items", "assert 3 in [1, 1], where items is [1, 1]"),
        ("assert not items and shop.missing", "assert not [1, 1] and shop.missing, where items is [1, 1]"),
        ("for each in (1, 2): assert shop.audits > 2 * each", "assert 4 > 2 * 2, where shop.audits is 4 and each is 2"),
        ("try: assert shop.audits == 5\n    finally: shop.audits = 5", "assert 4 == 5, where shop.audits is 4"),
        (
            "async def wait(): assert await asyncio.sleep(0, 3) == 2\n    asyncio.run(wait())",
            "assert 3 == 2, where await asyncio.sleep(0, 3) is 3",
        ),
    ],
)
def test_the_values_are_those_that_the_assert_saw(statements, told):
    assert f"    {told}" in failure_of(statements).story.splitlines()


def test_an_earlier_assert_is_not_taken_for_the_one_that_failed():
    story = failure_of("try: assert not items\n    except AssertionError: pass\n    raise AssertionError").story
    assert "where" not in story


def test_an_assert_that_holds_keeps_nothing():
    statements = "thing = Thing(); ref = weakref.ref(thing); assert thing; del thing\n    if ref(): raise ValueError"
    assert failure_of(statements) is None


def test_what_is_compared_with_a_secret_stays_out_of_the_story_and_the_trace():
    story = failure_of("guess = 'letmein-' * 2\n    assert guess == shop.password").story
    assert "assert <hidden> == <hidden>" in story
    assert not any(each in story + Path("t.jsonl").read_text() for each in ("letmein-letmein", "hunter2-hunter2"))
