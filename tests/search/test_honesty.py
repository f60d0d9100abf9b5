"""The exhaustive search reaches every outcome and invents none, and real threads do nothing that it cannot."""

import math
import os
import sys
from functools import partial
from pathlib import Path

import pytest

from frenzy_actors import Actor, Address, Event, Message, System, explore, run
from frenzy_actors.actors.engine import ActorEngine, actor_bounds
from frenzy_actors.actors.searchable import Case
from frenzy_actors.actors.system import SystemProgram
from frenzy_actors.core.choosers import Fifo
from frenzy_actors.core.options import Options
from frenzy_actors.search.search import search
from frenzy_actors.trace.reader import Trace
from tests.commands import slow_except
from tests.search.random_systems import TooMany, brute_force, real

#: Raise this for a longer check.
SEEDS = int(os.environ.get("FRENZY_TEST_SEEDS", 40))
#: In these, a timer is set for an actor that is yet to be spawned.
TRICKY = (353, 368, 440, 441)


@pytest.mark.parametrize(("lose", "duplicate"), slow_except([(0, 0), (1, 0), (0, 1), (1, 1)], 0))
@pytest.mark.parametrize("max_delay", [0, math.inf])
@pytest.mark.parametrize("order", ["pairwise", "causal"])
def test_it_reaches_exactly_the_outcomes_that_brute_force_does(order, max_delay, lose, duplicate):
    racy = 0
    for seed in (*range(SEEDS), *TRICKY):
        try:
            expected = brute_force(seed, order, max_delay, lose, duplicate, most_states=400)
        except TooMany:
            continue
        outcomes, bounds = [], {"order": order, "max_delay": max_delay, "lose": lose, "duplicate": duplicate}
        options = Options(strategy="exhaustive", runs=10**6, **bounds)
        # With no watch on sharing, since the laws read the dict in which each actor notes what it saw.
        engine = ActorEngine(partial(SystemProgram, real(seed, outcomes)), actor_bounds(options))
        found = search(engine, options)
        assert (found.failure, found.complete) == (None, True), seed
        assert set(outcomes) == expected, seed
        racy += len(expected) > 1
    assert racy >= 8


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["random", "pct"])
def test_chance_reaches_no_outcome_that_brute_force_does_not(strategy):
    for seed in (1, 2, 4, 5, 7, 8):  # these read no clock, which chance may stall
        outcomes = []
        explore(real(seed, outcomes), strategy=strategy, runs=50, lose=1)
        assert set(outcomes) <= brute_force(seed, "pairwise", math.inf, 1, 0, most_states=10**6)


@pytest.mark.slow
@pytest.mark.parametrize("order", ["pairwise", "causal"])
def test_every_trace_from_real_threads_is_a_path_that_the_stepper_can_follow(order):
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for seed in range(SEEDS):
            outcomes = []
            system = real(seed, outcomes, timers=(0.0002, 0.0005, 0.001))
            assert run(system, trace="t.jsonl").ok
            engine = ActorEngine(
                partial(SystemProgram, system), actor_bounds(Options(strategy="exhaustive", order=order))
            )
            case, follower = engine.follow(Trace(Path("t.jsonl")))
            engine.play(case, ThenCalm(follower))
            assert follower.followed == follower.total >= 3, seed
            assert outcomes[1] == outcomes[0], seed
    finally:
        sys.setswitchinterval(interval)


class ThenCalm:
    def __init__(self, follower):
        self.follower = follower

    def choose(self, steps, now):
        return self.follower.choose(steps, now) or steps[0]


def test_the_calm_chooser_plays_what_virtual_time_does():
    for seed in range(SEEDS):
        outcomes = []
        system = real(seed, outcomes)
        digest = run(system, virtual=True).digest
        engine = ActorEngine(partial(SystemProgram, system), actor_bounds(Options(strategy="exhaustive")))
        assert engine.play(Case(engine.program, 0, 60), Fifo()).outcome.digest == digest
        assert outcomes[1] == outcomes[0], seed


class Note(Message):
    left: int = 0


class Got(Event):
    sender: str


class Receiver(Actor):
    def receive(self, message):
        self.announce(Got(self.sender))


class Sender(Actor):
    def __init__(self, count, how):
        self.count, self.how = count, how

    def on_start(self):
        self.receive(Note(self.count))

    def receive(self, message):
        for _ in range({"at once": message.left, "one by one": 1}.get(self.how, 0)):
            self.send(Address("receiver"), Note())
        if self.how == "timers to itself" and message.left > 1:
            self.send_later(self.random.random(), self.address, Note(message.left - 1))
        elif self.how != "at once" and message.left > 1:
            self.send(self.address, Note(message.left - 1))


@pytest.mark.parametrize(
    ("senders", "each", "how", "orders"),
    [
        (6, 1, "at once", 720),
        pytest.param(4, 2, "at once", 2520, marks=pytest.mark.slow),
        (3, 2, "one by one", 90),
        (2, 5, "one by one", 252),
        (8, 5, "mail to itself", 1),
        (2, 1500, "mail to itself", 1),
        (8, 5, "timers to itself", 1),
    ],
)
def test_it_plays_about_as_many_runs_as_there_are_distinct_orders(senders, each, how, orders):
    system = System("fan-in", lambda: {"receiver": Receiver()} | {f"s{n}": Sender(each, how) for n in range(senders)})
    found = explore(system, strategy="exhaustive", runs=10_000)
    assert found.complete
    assert orders <= found.runs <= 1.2 * orders
    assert (f"all {orders:,} orders pass" if orders > 1 else "one order") in found.verdict


def test_it_is_complete_only_if_it_had_the_runs_that_it_needed():
    system = System("fan-in", lambda: {"receiver": Receiver()} | {f"s{n}": Sender(1, "at once") for n in range(4)})
    short, enough = (explore(system, strategy="exhaustive", runs=runs) for runs in (23, 24))
    assert (short.complete, short.runs, "cut short" in short.verdict, "orders pass" in short.verdict) == (
        False,
        23,
        True,
        False,
    )
    assert enough.complete
    random_chooser = explore(system, runs=500)
    assert (random_chooser.complete, random_chooser.runs, "no proof" in random_chooser.verdict) == (False, 500, True)


@pytest.mark.parametrize("strategy", ["exhaustive", "states"])
def test_a_proof_says_that_a_deadline_with_no_timer_is_never_missed(strategy):
    class Hurried(Actor):
        def on_start(self):
            assert self.now < 1

        def receive(self, message): ...

    found = explore(System("hurried", lambda: {"a": Hurried()}), strategy=strategy)
    assert (found.complete, "a deadline that no timer marks is never missed" in found.verdict) == (True, True)
