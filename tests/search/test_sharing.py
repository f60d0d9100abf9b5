"""An exhaustive search gives no proof to actors that share something which changes."""

import itertools
import sys
import threading
import time

import pytest

from frenzy_actors import Actor, Address, Laws, Message, System, explore

from ..commands import written

COUNT = 0
SIGNED = []
TABLE = {"price": [1, 2]}


class Go(Message):
    note: tuple = ()


class Note(tuple):
    """A tuple, and so fit for a message, but it takes attributes."""


class Does(Actor[Go]):
    def __init__(self, act, thing=None):
        super().__init__()
        self.act = act
        self.thing = thing

    def on_start(self):
        self.act(self)

    def receive(self, message):
        if message.note:
            message.note.is_read = True


def searched(cast, **more):
    return explore(System("sharing", cast, **more), strategy="exhaustive")


def pair(act, make=lambda: None, second=None):
    def cast():
        thing = make()
        return {"ann": Does(act, thing), "bob": Does(second or act, thing)}

    return cast


def count_in_a_global(actor):
    global COUNT
    COUNT += 1


def count_in_a_default(actor, counts=[0]):  # noqa: B006
    counts[0] += 1


class Register:
    total = 0


def count_in_a_class(actor):
    Register.total += 1


def counter():
    total = 0

    def count(actor):
        nonlocal total
        total += 1

    return count


def sign(actor):
    SIGNED.append(actor.name)


def read_under_another_name(actor, signed=SIGNED):
    actor.thing = len(signed)


def spawn_with_own_list(actor):
    actor.thing = [1]
    actor.spawn(f"{actor.name}'s child", Does(lambda child: child.thing.pop(), actor.thing))


def send_a_note(actor):
    actor.send(Address("bob"), Go(Note("hello")))


def hold_the_other():
    bob = Does(lambda actor: setattr(actor, "thing", 1))
    return {"ann": Does(lambda actor: actor.thing.thing, bob), "bob": bob}


@pytest.mark.parametrize(
    ("cast", "named"),
    [
        (pair(lambda actor: actor.thing["stock"].pop(), lambda: {"stock": [1, 2]}), "the field 'thing'"),
        (pair(count_in_a_global), "COUNT"),
        (pair(count_in_a_class), "Register.total"),
        (pair(count_in_a_default), "a default argument of count_in_a_default"),
        (pair(counter()), "total"),
        (pair(sign, second=read_under_another_name), "SIGNED"),
        (pair(spawn_with_own_list), "the field 'thing'"),
        (pair(send_a_note, second=lambda actor: None), "a Go from ann"),
        (pair(lambda actor: next(actor.thing), itertools.count), "holds a count"),
        (hold_the_other, "the field 'thing' of ann"),
    ],
)
def test_what_is_shared_and_changed_is_named(cast, named):
    found = searched(cast)
    assert (found.complete, found.failure) == (False, None)
    assert named in found.unproved[0]


def test_the_order_that_fails_is_found():
    found = searched(pair(lambda actor: actor.thing.append(1), list, lambda actor: actor.thing.pop()))
    assert "IndexError" in found.failure.story


def test_a_search_that_runs_out_of_runs_still_names_it():
    cast = pair(lambda actor: actor.thing.insert(0, 1), list)
    assert "the field 'thing'" in explore(System("sharing", cast), strategy="exhaustive", runs=2).verdict


def test_what_outlasts_a_run_raises_no_false_alarm():
    stock = [1, 2]
    found = searched(pair(lambda actor: actor.thing.pop(), lambda: stock))
    assert (found.complete, found.failure) == (False, None)


def test_a_module_that_a_handler_imports_is_watched(monkeypatch):
    def count(actor):
        import late_counts

        late_counts.total += 1

    written("late_counts.py", "total = 0")
    monkeypatch.syspath_prepend(".")
    try:
        assert "late_counts.total" in searched(pair(count)).unproved[0]
    finally:
        del sys.modules["late_counts"]


def keep_private_things(actor):
    mine = []
    actor.thing = threading.Lock(), iter(mine), lambda: mine.append(actor), time.monotonic()
    actor.spawn(f"{actor.name}'s child", Does(lambda child: child.thing.append(len(child.thing)), []))
    actor.send(actor.address, Go())
    actor.thing[2]()


@pytest.mark.parametrize(
    "cast",
    [pair(lambda actor: TABLE["price"][0] + len(actor.thing), lambda: [1]), pair(keep_private_things)],
    ids=["only read", "not shared"],
)
def test_harmless_holdings_are_proved_in_one_run(cast):
    found = searched(cast)
    assert (found.complete, found.runs) == (True, 1), found.verdict


def test_a_tally_is_no_sharing_until_something_in_the_run_reads_it():
    names = []
    last = {}

    class Signs(Actor[Go]):
        def on_start(self):
            self.send(Address("ann"), Go())

        def receive(self, message):
            names.append(self.sender)
            last[self.name] = self.sender

    class Reads(Laws):
        def finish(self, summary):
            assert names

    def cast():
        return {"ann": Signs(), "bob": Signs()}

    assert searched(cast).complete
    assert set(names) == {"ann", "bob"}
    assert "names" in searched(cast, laws=Reads).unproved[0]
