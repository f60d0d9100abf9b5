"""The search reaches just the outcomes of brute force, and just as many states as models are known to have."""

import math
import os
from functools import partial

import pytest

from examples import paxos
from frenzy_actors import Actor, Address, Crashed, Laws, System, explore
from frenzy_actors.core.options import Options
from frenzy_actors.games.catalogue import BUGS, GAMES, game_engine
from frenzy_actors.search.search import search
from tests.commands import slow_except
from tests.search.random_systems import TooMany, brute_force, real

from .small import Note, Said, Sender, by_states, system

SEEDS = int(os.environ.get("FRENZY_TEST_SEEDS", 25))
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
        found = by_states(real(seed, outcomes, shares=False), **bounds)
        assert (found.failure, found.complete) == (None, True), seed
        assert set(outcomes) == expected, seed
        racy += len(expected) > 1
    assert racy >= 8


class Chain(Actor):
    def __init__(self, length):
        self.length = length

    def on_start(self):
        self.receive(Note(self.length + 1))

    def receive(self, message):
        if message.value > 1:
            self.send(self.address, Note(message.value - 1))


@pytest.mark.parametrize(("chains", "length"), [(1, 1), (2, 5), (4, 3)])
def test_independent_chains_have_the_product_of_their_states(chains, length):
    found = by_states(system(lambda: {f"chain-{n}": Chain(length) for n in range(chains)}))
    assert (found.complete, found.states) == (True, (length + 1) ** chains)


class Register(Actor):
    value = ""

    def receive(self, message):
        if isinstance(message, paxos.Put):
            self.value = message.value
        self.reply(paxos.PutOk() if isinstance(message, paxos.Put) else paxos.GetOk(self.value))


def registers(count, letters):
    def actors():
        clients = {each: paxos.Client(each, f"{n % count}", f"{(n + 1) % count}") for n, each in enumerate(letters)}
        return {f"{n}": Register() for n in range(count)} | clients

    return System("register", actors, laws=partial(paxos.Linearizable, letters))


@pytest.mark.parametrize(
    ("letters", "states"), [("AB", 93), ("ABC", 4243), pytest.param("ABCD", 400_233, marks=pytest.mark.slow)]
)
@pytest.mark.timeout(2400)
def test_one_register_has_its_known_states(letters, states):
    found = by_states(registers(1, letters))
    assert (found.complete, found.states) == (True, states)


def test_two_registers_are_not_one():
    assert by_states(registers(2, "AB")).failure.law == "linearizable"


@pytest.mark.slow
def test_paxos_with_two_clients_has_its_known_states():
    found = by_states(paxos.system)
    assert (found.complete, found.states) == (True, 33_328)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_a_game_is_proved(name):
    assert by_states(name).complete


@pytest.mark.slow
@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_found(bug):
    failure = search(game_engine(BUGS[bug].name, bug, Options(strategy="states")), Options(strategy="states")).failure
    assert "not deterministic" not in failure.story


class Fragile(Actor):
    expendable = True

    def on_start(self):
        self.send(Address("parent"), Note(self.name))

    def receive(self, message):
        self.send(Address("parent"), Note("never sent"))
        raise ValueError


class Parent(Actor):
    """Spawns two children that crash, and one of them again under the same name."""

    respawned = False

    def on_start(self):
        for name in "ab":
            self.send(self.spawn(name, Fragile()), Note())

    def receive(self, message):
        self.announce(Said(repr(message)))
        if message == Crashed("a") and not self.respawned:
            self.respawned = True
            self.spawn("a", Fragile())


class Dice(Actor):
    def receive(self, message):
        self.announce(Said((message.value, self.random.randrange(1000))))


@pytest.mark.parametrize(
    "actors",
    [
        lambda: {"parent": Parent()},
        lambda: {"dice": Dice(), "a": Sender("dice", 1, 2), "b": Sender("dice", 3)},
    ],
    ids=["crashes and a name that is used again", "random"],
)
@pytest.mark.parametrize("order", ["pairwise", "causal"])
def test_it_reaches_the_outcomes_of_the_search_by_orders(actors, order):
    def outcomes_of(strategy):
        outcomes = set()

        class Noting(Laws):
            said = ()

            def see(self, event):
                self.said += ((event.value, self.delivery + 0),)

            def finish(self, summary):
                outcomes.add(self.said)

        assert explore(system(actors, Noting), strategy=strategy, order=order, seed=7).complete
        return outcomes

    by_orders, found = outcomes_of("exhaustive"), outcomes_of("states")
    assert len(by_orders) > 1
    assert by_orders <= found  # which also tells apart the deliveries' numbers
    assert {tuple(said for said, _ in each) for each in found} == {tuple(s for s, _ in each) for each in by_orders}
