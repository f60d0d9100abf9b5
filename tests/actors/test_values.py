"""A run that passes replays, and every trace that we write, we read."""

import contextlib
import dataclasses
import datetime
import decimal
import enum
import functools
import math
import uuid
from pathlib import Path
from typing import NamedTuple

import msgspec
import pytest

from frenzy_actors import (
    Address,
    BadInput,
    Event,
    Laws,
    Message,
    ReplayDiffers,
    System,
    __version__,
    explore,
    replay,
    run,
)
from frenzy_actors.actors.replay.check import check
from frenzy_actors.actors.system import SystemProgram
from frenzy_actors.trace.reader import Trace
from tests.actors.scripted import Expendable, Heard, Say, Scripted, noting, pair, raising
from tests.commands import lines_of

both = pytest.mark.parametrize("virtual", [True, False], ids=["virtual", "threads"])
B = Address("b")


@dataclasses.dataclass
class Box:
    content: object


@dataclasses.dataclass(frozen=True)
class Sealed:
    content: object


class Loose(msgspec.Struct):
    content: object


class Point(NamedTuple):
    x: object


class Colour(enum.Enum):
    RED = 1


class Text(str):
    pass


def deeply_nested():  # not kept in the module, where each search for early locks would walk it
    return functools.reduce(lambda inner, _: (inner,), range(5000), ())


FAULTY = {
    "list": ([1], "holds a list"),
    "set": (frozenset("ab"), "holds a frozenset"),
    "dataclass": (Box(1), "could change"),
    "struct": (Loose(1), "could change"),
    "deep inside": (Point(Sealed(({},))), "holds a dict"),
    "in an enum": (enum.Enum("Bag", {"FULL": frozenset("ab")}).FULL, "holds a frozenset"),
    "object": (object(), "no trace can"),
    "complex": (1j, "no trace can"),
    "half a character": ("\ud800", "cannot be recorded"),
    "subclass": (Text("a"), "cannot be recorded"),
    "endless number": (10**5000, "cannot be recorded"),
    "nested": (deeply_nested, "nested more than"),
    "huge": ("x" * 17_000_000, "too large for the trace"),
}


@both
@pytest.mark.parametrize("name", FAULTY)
def test_a_value_that_no_trace_could_hold_fails_the_run_at_the_send_and_costs_no_other_line(virtual, name):
    value, cause = FAULTY[name]
    value = value() if value is deeply_nested else value

    def then(self, message):
        with contextlib.suppress(TypeError):  # nor does it help to catch that, or to be expendable
            self.send(Address("a"), Say(value)) if message.what == 2 else None

    opening = lambda self: [self.send(B, Say(number)) for number in range(3)]  # noqa: E731
    system = System("test", lambda: {"a": Scripted(opening), "b": Expendable(then=then)})
    outcome = run(system, virtual=virtual, trace="t.jsonl")
    assert "b sent a Say whose field 'what'" in outcome.failure
    assert cause in outcome.failure
    assert [line["body"]["what"] for line in lines_of("t.jsonl") if line.get("type") == "Say"] == [0, 1, 2]
    assert replay(system, "t.jsonl").failure == outcome.failure


@pytest.mark.slow
def test_a_message_and_its_events_share_a_line_and_only_a_trace_limits_them():
    system = pair(lambda self: self.send(B, Say("x" * 9_000_000)))
    assert "b announced a Heard whose field 'what'" in run(system, trace="t.jsonl").failure
    assert not replay(system, "t.jsonl").ok
    assert run(system).ok
    failure = explore(pair(system.actors()["a"].opening, laws=Breaks), trace="f.jsonl").failure
    assert (failure.trace, "too large for a trace" in failure.story) == (None, True)


class Breaks(Laws):
    def see(self, event):
        self.broken(Colour.RED, "\ud800" * 10**6)


@pytest.mark.parametrize("delay", [math.inf, -math.inf, math.nan, "1", None])
def test_a_delay_is_checked_where_it_is_given(delay):
    assert "a sent a Say with a delay of" in run(pair(lambda self: self.send_later(delay, B, Say()))).failure


@pytest.mark.slow
@pytest.mark.parametrize(
    "mistake",
    [
        lambda self: self.spawn(7, Scripted()),
        lambda self: self.spawn("\ud800", Scripted()),
        lambda self: self.spawn("c", Scripted),
        lambda self: self.spawn("c", self),
        lambda self: [self.spawn(name, child) for child in [Scripted()] for name in "cd"],
        lambda self: self.send(Address("\ud800"), Say()),
        lambda self: self.send(B, type(Message)("Row", (Message,), {}, array_like=True)()),
        lambda self: raising(ValueError("\ud800" * 20_000_000)),
    ],
)
def test_other_mistakes_fail_the_run_and_leave_a_trace_that_reads(mistake):
    assert not run(pair(mistake), trace="t.jsonl").ok
    trace = Trace(Path("t.jsonl"))
    assert len(list(trace)) == trace.end["messages"]["sent"]


def test_a_laws_name_and_text_may_be_anything():
    system = pair(lambda self: self.send(B, Say()), laws=Breaks)
    assert run(system, trace="t.jsonl").violations[0].law == "Colour.RED"
    assert not replay(system, "t.jsonl").ok


SOUND = (
    *(None, True, 2**80, -0.5, "é\0\n", b"\xff", Colour.RED, decimal.Decimal("1.5"), uuid.UUID(int=1)),
    *(datetime.date(2020, 1, 2), datetime.timedelta(1), Point((1, 2)), Sealed(math.inf), Say(B)),
)


@both
def test_immutable_values_of_every_kind_replay(virtual):
    system = pair(lambda self: [self.send(B, Say(value)) for value in SOUND])
    outcome = run(system, virtual=virtual, trace="t.jsonl")
    assert (outcome.ok, replay(system, "t.jsonl").summary) == (True, outcome.summary)


class Measured(Event):
    what: float


def test_the_laws_see_in_a_trace_what_they_saw_in_the_run():
    events = [Measured(math.inf), Measured(-math.inf), Measured(math.nan), Measured(None)]
    events += [Heard("a", ((1, math.nan), "inf")), Heard(None, None), Heard("a", Colour.RED), Heard("a", Say(1))]
    live, recorded = [], []

    def system(heard, events=events):
        cast = lambda: {"a": Scripted(lambda self: [self.announce(event) for event in events])}  # noqa: E731
        return System("test", cast, laws=noting(heard), events=[Measured, Heard])

    assert run(system(live), trace="t.jsonl").ok
    check(Trace(Path("t.jsonl")), SystemProgram(system(recorded)))
    assert (
        repr(recorded) == repr(live) == "[inf, -inf, nan, None, ((1, nan), 'inf'), None, <Colour.RED: 1>, Say(what=1)]"
    )
    assert replay(system([]), "t.jsonl").ok
    changed = system([], [Measured(math.nan), *events[1:]])
    with pytest.raises(ReplayDiffers):
        replay(changed, "t.jsonl")
    with pytest.raises(BadInput, match="running the actors again"):
        check(Trace(Path("t.jsonl")), SystemProgram(changed))


def test_events_that_read_back_as_they_were_are_checked_with_no_actor():
    events, heard = [Measured(math.inf), Measured(2), Heard("a", (1, "b"))], []
    cast = lambda: {"a": Scripted(lambda self: [self.announce(event) for event in events])}  # noqa: E731
    run(System("test", cast), trace="t.jsonl")
    check(Trace(Path("t.jsonl")), SystemProgram(System("test", dict, laws=noting(heard), events=[Measured, Heard])))
    assert heard == [math.inf, 2, (1, "b")]
    with pytest.raises(BadInput, match="list of Event classes"):
        check(Trace(Path("t.jsonl")), SystemProgram(System("test", dict, events=Measured)))


def test_a_first_release_trace_with_null_for_infinity_checks_and_replays():
    heard, cast = [], lambda: {"a": Scripted(lambda self: self.announce(Measured(math.inf)))}
    run(System("test", cast), trace="t.jsonl")
    text = Path("t.jsonl").read_text().replace('{"$float":"inf"}', "null").replace(f'"{__version__}"', '"0.1.0"')
    Path("t.jsonl").write_text(text)
    check(Trace(Path("t.jsonl")), SystemProgram(System("test", cast, laws=noting(heard), events=[Measured])))
    assert (heard, replay(System("test", cast), "t.jsonl").ok) == ([math.inf], True)
