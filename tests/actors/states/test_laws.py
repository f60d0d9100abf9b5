"""Laws over the actors' fields hold under every strategy and tool, or the verdict says that they were left out."""

import signal
import threading
from dataclasses import replace

import pytest

from examples import leader_election, paxos
from frenzy_actors import Actor, BadInput, Laws, explore, replay, run
from frenzy_actors.api import engine_for
from frenzy_actors.core.options import Options
from frenzy_actors.search.search import search
from frenzy_actors.search.verdict import Interrupted
from tests.commands import ROOT, posix_only

from .small import Note, Said, Sender, by_states, raced, system


class Flag(Actor):
    """Raises its flag as it starts, and lowers it at its next step."""

    up = False

    def on_start(self):
        self.up = True
        self.send(self.address, Note())

    def receive(self, message):
        self.up = False


class NotBoth(Laws):
    def see_actors(self, actors):
        assert not (actors["a"].up and actors["b"].up)


flags = system(lambda: {"a": Flag(), "b": Flag()}, NotBoth)


@pytest.mark.parametrize("strategy", ["states", "exhaustive", "mixed"])
def test_a_law_over_fields_is_judged_in_each_state_under_any_strategy(strategy):
    failure = explore(flags, strategy=strategy, trace="t.jsonl").failure
    assert (failure.deliveries, "not deterministic" in failure.story) == (4, False)  # two are dropped
    assert [each.deliveries for each in replay(flags, "t.jsonl").violations] == [(2,)]


@pytest.mark.parametrize("strategy", ["states", "exhaustive"])
def test_steps_that_share_no_message_are_still_played_in_each_order_for_such_a_law(strategy):
    class BFirst(Laws):
        def see_actors(self, actors):
            assert hasattr(actors["a"], "began") or not hasattr(actors["b"], "began")

    class Beginner(Flag):
        def on_start(self):
            self.began = True

    assert explore(system(lambda: {"a": Beginner(), "b": Beginner()}, BFirst), strategy=strategy).failure


def test_threads_say_that_they_left_it_out_and_their_replay_judges_it(caplog):
    class NeverUp(Laws):
        def see_actors(self, actors):
            assert not actors["a"].up

    raised = replace(flags, laws=NeverUp)
    assert run(raised, trace="t.jsonl").summary["not_judged"] == ["see_actors"]
    assert "Laws.see_actors was not judged" in caplog.text
    assert not replay(raised, "t.jsonl").ok
    assert not run(raised, virtual=True).ok


def test_a_law_may_be_broken_before_the_first_step():
    class Never(Laws):
        def see_actors(self, actors):
            self.broken("never", "it cannot hold")

    assert by_states(replace(flags, laws=Never)).failure.law == "never"


@pytest.mark.parametrize("strategy", ["states", "exhaustive", "mixed"])
def test_a_goal_that_is_false_at_rest_is_a_broken_law(strategy):
    class StaysUp(Laws):
        def eventually(self, actors):
            return {"a is up": actors["a"].up}

    assert explore(replace(flags, laws=StaysUp), strategy=strategy).failure.law == "a is up"


def test_other_strategies_say_that_they_cannot_judge_the_goals_of_a_run_without_end():
    short = replace(leader_election.trusting, seconds=1)
    assert "Laws.eventually is not judged" in explore(short, runs=3).verdict

    class Ticker(Flag):
        def receive(self, message):
            self.send_later(1, self.address, message)

    class Hopeless(Laws):
        def eventually(self, actors):
            return {"never": False}

    ticking = system(lambda: {"a": Ticker()}, Hopeless, forever=True, seconds=2)
    found = explore(ticking, strategy="exhaustive")
    assert (found.complete, found.failure, "--strategy states" in found.verdict) == (False, None, True)


def test_laws_that_change_an_actor_are_refused():
    class Meddling(Laws):
        def see_actors(self, actors):
            actors["a"].seen = getattr(actors["a"], "seen", 0) + 1

    with pytest.raises(BadInput, match="the laws changed a field of a"):
        by_states(replace(flags, laws=Meddling))


@pytest.mark.parametrize(
    ("name", "law", "told"),
    [("hasty", "at most one leader", "at most one leader"), ("trusting", "livelock", "Livelock")],
)
def test_the_commands_agree_on_a_failure(name, law, told, frenzy):
    target = f"{ROOT / 'examples' / 'leader_election.py'}:{name}"
    found = frenzy("explore", target, "--strategy", "states", "--json")
    assert (found.status, found.json["failure"]["law"], found.json["states"] is None) == (1, law, False)
    for tool in ("check", "replay"):
        ran = frenzy("trace", tool, "failure.jsonl", "--system", target)
        assert (ran.status, told in ran.out + ran.err, "differs" in ran.err) == (1, True, False)
    assert told in frenzy("trace", "why", "failure.jsonl", "--system", target).out
    assert frenzy("explore", target, "--strategy", "states", "--from", "failure.jsonl").status == 1


def test_the_examples_hold_but_for_their_bugs():
    assert by_states(leader_election.system).complete
    assert by_states(paxos.forgetful).failure.law == "linearizable"


def test_the_failure_is_a_shortest_one():
    class Countdown(Actor):
        def receive(self, message):
            self.send(self.address, Note(message.value - 1)) if message.value else self.announce(Said())

    def actors():
        return {"a": Countdown(), "b": Countdown(), "to-a": Sender("a", 6), "to-b": Sender("b", 2)}

    assert "#4    b got b's Note(value=0)" in by_states(system(actors)).failure.story


class Counter(Actor):
    count = 0

    def receive(self, message):
        self.count += 1
        self.send(self.address, message)


def test_it_is_cut_short_at_max_states_and_says_what_grew():
    found = by_states(raced(Counter, 1), max_states=500)
    assert (found.complete, found.failure, found.states) == (False, None, 500)
    assert "cut short" in found.verdict
    assert "The field 'count' of it took the most values" in found.verdict
    assert (by_states(flags := raced(Flag, 1)).states, by_states(flags, max_states=4).complete) == (4, True)


@posix_only
def test_ctrl_c_stops_it_and_it_says_how_far_it_got():
    def press(states):
        if states > 300 and not pressed:
            pressed.append(states)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    pressed = []
    with pytest.raises(Interrupted, match="it was interrupted") as stop:
        search(engine_for(raced(Counter, 1), options := Options(strategy="states")), options, progress=press)
    assert (stop.value.found.complete, stop.value.found.states >= pressed[0]) == (False, True)


def test_a_handler_that_never_returns_is_stuck(monkeypatch):
    class Spinner(Actor):
        def receive(self, message):
            while True:
                pass

    monkeypatch.setattr("frenzy_actors.actors.watchdog.GRACE_SECONDS", 0.3)
    assert "it never returned from handling Note" in by_states(raced(Spinner, 1, seconds=0)).failure.story


def test_a_cut_short_exhaustive_search_suggests_it_only_where_it_could_serve():
    class Locked(Flag):
        def __init__(self):
            self.lock = threading.Lock()

    assert "--strategy states" in explore(raced(Flag, 1, 2), strategy="exhaustive", runs=1).verdict
    assert "--strategy states" not in explore(raced(Locked, 1, 2), strategy="exhaustive", runs=1).verdict


def test_other_strategies_have_no_states_and_plain_threads_are_refused(frenzy):
    assert frenzy("explore", "--runs", 1, "--json").json["states"] is None
    with pytest.raises(BadInput, match="is for a System or a game"):
        by_states(lambda: None)
    with pytest.raises(BadInput, match="max_states must be 1 or more"):
        by_states(flags, max_states=0)
