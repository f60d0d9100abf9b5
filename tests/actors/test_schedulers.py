"""The same promises under both schedulers."""

import math
import threading
from random import Random

import pytest

from frenzy_actors import Address, Laws, ReplayDiffers, System, explore, replay, run
from frenzy_actors.actors import watchdog
from frenzy_actors.actors.schedulers.controlled import ControlledScheduler
from frenzy_actors.actors.system import SystemProgram
from frenzy_actors.core.choice import Bounds
from frenzy_actors.core.choosers import random_chooser
from tests.actors.scripted import Expendable, Heard, Say, Scripted
from tests.commands import events_in, eventually, lines_of
from tests.driving import on_threads

both = pytest.mark.parametrize("virtual", [True, False], ids=["virtual", "threads"])


def played(virtual, **makers):
    """The outcome and what was heard, once it is sure that the run replays and its messages add up."""
    system = System("test", lambda: {name: make() for name, make in makers.items()}, events=[Heard])
    outcome = run(system, virtual=virtual, trace="run.jsonl")
    messages = outcome.summary["messages"]
    assert messages["sent"] == messages["handled"] + messages["dropped"] == len(lines_of("run.jsonl")) - 2
    assert replay(system, "run.jsonl").digest == outcome.digest
    return outcome, [event["what"] for event in events_in("run.jsonl")]


def says(to, *things):
    return lambda: Scripted(lambda self: [self.send(Address(to), Say(thing)) for thing in things])


def raising(error):
    def then(self, message):
        self.send(Address("b"), Say("never"))
        self.spawn("never", Scripted())
        raise error

    return then


@both
def test_messages_from_one_sender_keep_their_order(virtual):
    assert played(virtual, a=says("b", *range(300)), b=Scripted)[1] == list(range(300))


@pytest.mark.parametrize("seed", range(20))
def test_any_chosen_order_keeps_that_order_too(seed):
    system = System("test", lambda: {"a": says("c", *range(30))(), "b": says("c", *"abcdefgh")(), "c": Scripted()})
    stepper = ControlledScheduler(SystemProgram(system), 0, 10, Bounds(max_delay=math.inf))
    stepper.steer(random_chooser("mixed", Random(seed)))
    deliveries = [letter.delivery for letter in stepper.taken]
    assert [each.body.what for each in deliveries if each.sender == "a"] == list(range(30))
    assert [each.body.what for each in deliveries if each.sender == "b"] == list("abcdefgh")


@both
def test_timers_fire_in_order_of_time_and_never_early(virtual):
    def opening(self):
        for seconds in (0.06, 0.02, 0.04):
            self.send_later(seconds, self.address, Say(seconds))

    assert played(virtual, a=lambda: Scripted(opening))[1] == [0.02, 0.04, 0.06]
    assert all(line["t"] >= line["due"] for line in lines_of("run.jsonl") if "due" in line)


@both
def test_mail_behind_a_stop_and_mail_to_nobody_are_dropped_and_not_raised(virtual):
    stopper = lambda: Scripted(then=lambda self, message: self.stop())  # noqa: E731
    outcome, heard = played(virtual, a=says("b", 1, 2, 3), b=stopper, c=says("nobody", 4))
    assert (outcome.ok, heard, outcome.summary["messages"]["dropped"]) == (True, [1], 3)


@both
@pytest.mark.parametrize("error", [ValueError("boom"), SystemExit("boom"), KeyboardInterrupt("boom")])
def test_a_handler_that_raises_has_done_nothing_and_ends_the_run(virtual, error):
    if virtual and isinstance(error, KeyboardInterrupt):
        with pytest.raises(KeyboardInterrupt):  # on the caller's own thread it is the user's Ctrl-C
            played(virtual, a=lambda: Scripted(then=raising(error)), b=says("a", 1))
        return
    outcome, heard = played(virtual, a=lambda: Scripted(then=raising(error)), b=says("a", 1))
    assert outcome.failure == f"a crashed: {type(error).__name__}: boom"
    assert heard == []


@both
def test_an_expendable_actors_parent_is_told_of_its_crash_and_the_run_goes_on(virtual):
    def opening(self):
        self.send(self.spawn("child", Expendable(then=raising(ValueError()))), Say())

    outcome, heard = played(virtual, a=lambda: Scripted(opening))
    assert (outcome.ok, heard) == (True, ["child"])


@both
def test_spawning_under_a_living_actors_name_fails_the_run(virtual):
    outcome, _ = played(virtual, a=lambda: Scripted(lambda self: self.spawn("b", Scripted())), b=Scripted)
    assert "that name is taken" in outcome.failure


def test_an_actors_randomness_depends_on_its_name_and_not_on_the_scheduler():
    drawer = lambda: Scripted(lambda self: self.announce(Heard(self.name, self.random.random())))  # noqa: E731
    draws = [sorted(played(virtual, a=drawer, b=drawer)[1]) for virtual in (True, False)]
    assert draws[0] == draws[1]
    assert len(set(draws[0])) == 2


def test_actors_that_answer_each_other_forever_are_stuck_in_virtual_time(monkeypatch):
    monkeypatch.setattr("frenzy_actors.actors.schedulers.virtual.MOST_IN_AN_INSTANT", 500)
    echo = Scripted(lambda self: self.send(self.address, Say()), lambda self, message: self.reply(message))
    assert run(System("test", lambda: {"a": echo}), virtual=True).failure.startswith("stuck")


def test_virtual_time_runs_every_handler_on_one_thread():
    seen = []
    run(
        System("test", lambda: {name: Scripted(lambda self: seen.append(threading.get_ident())) for name in "abc"}),
        virtual=True,
    )
    assert seen == [seen[0]] * 3


@both
def test_a_law_that_raises_fails_the_run(virtual):
    class Faulty(Laws):
        def see(self, event):
            raise KeyError("oops")

    outcome = run(System("test", lambda: {"a": says("a", 1)()}, laws=Faulty), virtual=virtual)
    assert "KeyError" in outcome.failure


def test_a_handler_that_never_returns_is_reported_and_does_not_hang_the_end(monkeypatch):
    monkeypatch.setattr(watchdog, "GRACE_SECONDS", 0.2)
    entered, release = threading.Event(), threading.Event()
    stuck = Scripted(lambda self: (entered.set(), release.wait()))
    with on_threads(SystemProgram(System("test", lambda: {"a": stuck}))) as scheduler:
        eventually(entered.is_set)
    release.set()
    assert scheduler.threads_left == ["a"]
    assert "did not end" in scheduler.outcome.failure
    assert scheduler.outcome.summary["messages"] == {"sent": 1, "handled": 0, "dropped": 1}


def test_actors_that_keep_each_other_busy_starve_no_timer_and_are_stuck_at_the_end(monkeypatch):
    monkeypatch.setattr(watchdog, "GRACE_SECONDS", 0.3)

    class Busy(Scripted):
        def receive(self, message):
            self.reply(message)

    def actors():
        busy = {f"busy-{n}": Busy(lambda self: self.send(self.address, Say())) for n in range(40)}
        return busy | {"a": Scripted(lambda self: self.send_later(0.05, self.address, Say("fired")))}

    with on_threads(SystemProgram(System("test", actors))) as scheduler:
        eventually(lambda: Heard("a", "fired") in scheduler.events)
    assert "stuck" in scheduler.outcome.failure


@both
@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda self: self.send("a", Say()), "Send to an Address"),
        (lambda self: self.send_later(1, "a", Say()), "Send to an Address"),
        (lambda self: self.send(Address(self.address), Say()), "not a string"),
        (lambda self: self.send(Address("nobody"), "hello"), "is no Message"),
        (lambda self: self.send(Address("nobody"), Say(((1, [2]),))), "holds a list: use a tuple"),
        (lambda self: self.announce(Heard("a", frozenset("ab"))), "holds a frozenset"),
        (lambda self: self.announce("hello"), "is no Event"),
        (lambda self: Scripted().send(self.address, Say()), "to on_start"),
    ],
)
def test_a_mistake_in_a_handler_fails_the_run_with_advice(virtual, mistake, advice):
    assert advice in run(System("test", lambda: {"a": Scripted(mistake)}), virtual=virtual).failure


def test_overriding_a_pykka_hook_that_never_runs_is_refused():
    with pytest.raises(TypeError, match="on_stop would never be called"):
        type("Tidy", (Scripted,), {"on_stop": lambda self: None})


@both
def test_a_child_starts_before_it_gets_any_mail(virtual):
    def opening(self):
        self.send(Address("child"), Say("mail"))
        self.spawn("child", Scripted(lambda child: child.announce(Heard("child", "start"))))

    assert played(virtual, a=lambda: Scripted(opening))[1] == ["start", "mail"]


def test_replay_notices_a_timer_that_has_changed():
    def system(seconds):
        return System("test", lambda: {"a": Scripted(lambda self: self.send_later(seconds, self.address, Say()))})

    run(system(1), virtual=True, trace="run.jsonl")
    with pytest.raises(ReplayDiffers, match="due at 2"):
        replay(system(2), "run.jsonl")


@pytest.mark.slow
def test_a_function_that_runs_a_system_on_threads_can_be_searched_as_a_plain_program():
    def plays():
        assert run(System("test", lambda: {"a": says("b", 1, 2)(), "b": Scripted()})).ok

    assert explore(plays, runs=3).failure is None
