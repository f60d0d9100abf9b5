"""States that a handler could tell apart stay apart, and what cannot be seen is refused by name."""

import builtins
import dataclasses
import enum
import functools
import io
import itertools
import logging
import random
import sys
import threading
import time
from collections import Counter, OrderedDict, defaultdict, deque
from datetime import datetime
from decimal import Decimal
from types import SimpleNamespace

import msgspec
import pytest

from frenzy_actors import Actor, BadInput, Laws
from frenzy_actors.actors.states.freezing import Freezer, Owner
from frenzy_actors.actors.states.sharing import Shared

from .small import Note, Said, Sender, by_states, raced, system


@dataclasses.dataclass
class Box:
    held: object


@dataclasses.dataclass(frozen=True, slots=True)
class Sealed:
    held: object


class Record(msgspec.Struct, kw_only=True):
    held: object


class Stack(list):
    label = None


class Colour(enum.Enum):
    RED = 1


class Holder(Actor):
    __slots__ = ("__private",)

    def __init__(self, value=None):
        self.value = self.__private = value

    def receive(self, message):
        pass


def twice(value):
    return [value, value]


def labelled(label):
    stack = Stack([1])
    stack.label = label
    return stack


def circular():
    ring = [1]
    ring.append((ring,))
    return ring


MAKERS = [
    *(lambda each=each: each for each in (None, 0, 1, 1.0, True, 0.0, -0.0, "1", b"1", Decimal(1), Decimal("1.0"))),
    *(lambda each=each: each for each in ((1,), (True,), Colour.RED, Note(1), Note(1.0), Sealed(1), len, Box)),
    *(lambda: float("nan"), lambda: [1], lambda: deque([1]), lambda: deque([1], 1), lambda: bytearray(b"1")),
    *(lambda: {"a": 1, "b": 2}, lambda: {"b": 2, "a": 1}, lambda: OrderedDict(a=1), lambda: Counter(a=1)),
    *(lambda: defaultdict(int), lambda: defaultdict(list), lambda: defaultdict(lambda: 7)),
    *(lambda: {0, 8}, lambda: {8} | {0}, lambda: {"a", "b"}, lambda: frozenset("ab"), lambda: {Note("a"), 2}),
    *(lambda: twice([]), lambda: [[], []], lambda: Box([]), lambda: Sealed([]), lambda: Record(held=[]), circular),
    *(lambda: labelled("x"), lambda: labelled("y"), lambda: SimpleNamespace(a=1), lambda: functools.partial(max, [1])),
    *(lambda: random.Random(1), lambda: random.Random(2), lambda: [].append, lambda: Box(1).__repr__),
]
if sys.version_info >= (3, 15):
    MISSING = builtins.sentinel("MISSING")
    MAKERS += [lambda: MISSING, lambda: builtins.frozendict(a=1), lambda: builtins.frozendict(a=[1], b=2)]


def test_values_freeze_alike_only_if_they_are_alike_and_thaw_as_they_were():
    freezer = Freezer(Shared())

    def frozen(actor):
        return freezer.freeze([Owner("it", actor)])[0]

    states = [frozen(Holder(make())) for make in MAKERS]
    assert len(set(states)) == len(MAKERS)
    assert [frozen(Holder(make())) for make in MAKERS] == states
    for state, make in zip(states, MAKERS, strict=True):
        copy = freezer.thaw(state)
        assert frozen(copy) == state
        assert type(copy.value) is type(make())


def test_two_fields_that_hold_one_list_still_do_once_thawed():
    freezer = Freezer(Shared())
    copy = freezer.thaw(freezer.freeze([Owner("it", Holder(original := [1]))])[0])
    assert copy.value is copy._Holder__private is not original


def test_messages_that_are_told_apart_by_identity_are_refused():
    class Rearming(Actor):
        timer = None

        def receive(self, message):
            if message.value:
                self.timer = Note()
                self.send_later(1, self.address, self.timer)
            elif message is not self.timer:
                self.announce(Said("a stale timer"))

    with pytest.raises(BadInput, match="compares the field 'timer' of it by `is`"):
        by_states(raced(Rearming, 1, 2))


class Ordered(Actor):
    """Fails only if it met 2 before 1, which by then shows in nothing but the order of a container."""

    def __init__(self, empty, add):
        self.seen, self.add = empty, add

    def receive(self, message):
        if message.value is None:
            assert next(iter(self.seen)) == 0
        else:
            self.add(self.seen, message.value)
            if len(self.seen) == 2:
                self.send(self.address, Note())


@pytest.mark.parametrize(
    ("kind", "add"), [(dict, lambda seen, key: seen.setdefault(key)), (set, lambda s, k: s.add(k))]
)
def test_an_order_that_a_handler_can_tell_is_part_of_the_state(kind, add):
    assert by_states(raced(lambda: Ordered(kind(), add), 0, 8)).failure.law == "crash"


def test_the_laws_fields_are_part_of_the_state():
    class Teller(Actor):
        def receive(self, message):
            self.announce(Said(message.value))

    class FirstIsFirst(Laws):
        said = ()

        def see(self, event):
            self.said += (event.value,)

        def finish(self, summary):
            assert self.said != (3, 1, 2)

    assert "(3, 1, 2)" in by_states(raced(Teller, 1, 2, 3, laws=FirstIsFirst)).failure.law


def test_an_actor_may_hold_its_own_method_as_its_next_behaviour():
    class Switch(Actor):
        def __init__(self):
            self.behaviour, self.log = self.off, []

        def off(self, value):
            self.behaviour = self.on
            self.log.append(value)

        def on(self, value):
            assert self.log != [2]

        def receive(self, message):
            self.behaviour(message.value)

    assert by_states(raced(Switch, 1, 2)).failure.law == "crash"
    assert by_states(raced(Switch, 1, 3)).complete


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (threading.Lock, "lock"),
        (threading.Event, "lock"),
        (lambda: (each for each in ()), "generator"),
        (io.StringIO, "StringIO"),
        (lambda: {"deep": [iter([])]}, "list_iterator"),
        (Holder, "Holder"),
        (random.SystemRandom, "SystemRandom"),
    ],
)
def test_a_field_that_cannot_be_compared_is_refused_by_name(make, kind):
    class Late(Actor):
        def receive(self, message):
            self.tool = make()

    with pytest.raises(BadInput, match=f"(the field 'tool' of it|make).* holds (a|the) {kind}"):
        by_states(raced(Late, 1))


TOTAL = 0
SEEN = {"all": []}
TICKETS = itertools.count()
TABLE = {1: [2]}
LOG = logging.getLogger(__name__)


def count(self):
    global TOTAL
    TOTAL += 1


def remember(self, memory=[]):  # noqa: B006
    memory.append(1)


def closing_over():
    hits = 0

    def hit(self):
        nonlocal hits
        hits += 1

    return hit


def importing(self):
    import random

    random.random()


@pytest.mark.parametrize(
    ("deed", "name"),
    [
        (count, "TOTAL"),
        (lambda self: SEEN["all"].append(1), "SEEN"),
        (lambda self: next(TICKETS), "TICKETS"),
        (remember, "a default argument of remember"),
        (closing_over(), "hits"),
        (lambda self: self.everyones.append(1), "Sharer.everyones"),
        (lambda self: setattr(type(self), "fresh", 1), "the class Sharer"),
        (lambda self: random.random(), "random.random"),
        (importing, "random.random"),
        (lambda self: time.monotonic(), "time.monotonic"),
        (lambda self: datetime.now(), "datetime.now"),
    ],
)
def test_a_handler_that_goes_outside_its_actor_is_refused_by_name(deed, name):
    class Sharer(Actor):
        everyones = []  # noqa: RUF012

        def receive(self, message):
            deed(self)

    with pytest.raises(BadInput, match=name):
        by_states(raced(Sharer, 1))


class Appender(Holder):
    def receive(self, message):
        self.value.append(1)


def test_a_list_that_two_actors_hold_may_be_read_and_not_changed():
    def actors(kind):
        peers = ["a", "b"]
        return {"a": kind(peers), "b": Holder(peers), "sender": Sender("a", 1)}

    assert by_states(system(lambda: actors(Holder))).complete
    with pytest.raises(BadInput, match=r"a handler of a changed the field .* of b"):
        by_states(system(lambda: actors(Appender)))


def test_a_list_that_a_parent_hands_to_its_child_is_shared_too():
    class Parent(Actor):
        def receive(self, message):
            self.items = []
            self.send(self.spawn("child", Appender(self.items)), Note())

    with pytest.raises(BadInput, match="a handler of child changed the field 'items' of it"):
        by_states(raced(Parent, 1))


def test_globals_that_are_only_read_and_logs_are_no_bar():
    class Reader(Actor):
        def receive(self, message):
            LOG.debug("got %s", message)
            self.found = TABLE[message.value]

    assert by_states(raced(Reader, 1)).complete


def test_laws_that_reach_an_actor_by_the_back_door_are_refused():
    cast = {}

    class Peeking(Laws):
        def finish(self, summary):
            assert cast["it"].value == []

    def actors():
        cast.update({"it": Appender([]), "sender": Sender("it", 1)})
        return cast

    with pytest.raises(BadInput, match="cast holds the"):
        by_states(system(actors, Peeking))


@pytest.mark.parametrize("cached", [functools.cache, functools.lru_cache(8)])
def test_a_cached_function_may_return_only_what_cannot_change(cached):
    def reader(make):
        registry = cached(make)

        class Reader(Actor):
            def receive(self, message):
                self.size = len(registry())

        return raced(Reader, 1)

    assert by_states(reader(lambda: (1, "a"))).complete
    for make in (lambda: {}, lambda: ([],)):
        with pytest.raises(BadInput, match="registry is cached"):
            by_states(reader(make))


def test_state_in_a_file_is_noticed():
    class Scribe(Actor):
        def receive(self, message):
            with open("tally", "a") as file:
                file.write("|")
                self.tally = file.tell()

    with pytest.raises(BadInput, match="it handled a Note in two ways"):
        by_states(raced(Scribe, 1))


def test_a_global_that_each_run_makes_anew_is_still_watched():
    log = None

    class Late(Actor):
        def receive(self, message):
            if message.value == 1 and not hasattr(self, "other"):
                self.send(self.address, Note(3))
            elif message.value == 3:
                self.send(self.address, Note(4))
            elif message.value == 4:
                log.append(4)
            self.other = True

    class Renewing(Laws):
        def finish(self, summary):
            nonlocal log
            log = []

    def actors():
        nonlocal log
        log = []
        return {"it": Late(), "a": Sender("it", 1), "b": Sender("it", 2)}

    with pytest.raises(BadInput, match="changed log"):
        by_states(system(actors, Renewing))
