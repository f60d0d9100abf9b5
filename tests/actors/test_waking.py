"""Which actors are woken when many have mail."""

import math
import threading

import pytest

from frenzy_actors import Actor, Address, System
from frenzy_actors.actors.schedulers import threads
from frenzy_actors.actors.schedulers.crew import Crew
from frenzy_actors.actors.system import SystemProgram
from tests.actors.scripted import Say, Scripted
from tests.commands import eventually
from tests.driving import on_threads

SENDERS = [f"sender-{number}" for number in range(6 * threads.MOST_AWAKE)]


class Sender(Scripted):
    on_start = Actor.on_start  # no start, so that only its timer wakes it


def crowd(sent, gate):
    """Timers wake all the senders at once, and each writes to a receiver that waits at the gate."""

    def write(self, message):
        self.send(Address("receiver"), message)
        sent.append(self.name)

    def actors():
        return {
            **{name: Sender(then=write) for name in SENDERS},
            "receiver": Sender(then=lambda self, message: gate.wait()),
            "starter": Scripted(lambda self: [self.send_later(0, Address(name), Say()) for name in SENDERS]),
        }

    return SystemProgram(System("crowd", actors))


def test_senders_wait_for_a_receiver_that_has_fallen_behind(monkeypatch):
    monkeypatch.setattr(threads, "PLACE_SECONDS", math.inf)
    monkeypatch.setattr(threads, "TICK_SECONDS", 1000)
    sent, gate = [], threading.Event()
    with on_threads(crowd(sent, gate)) as scheduler:

        def only_the_receiver_is_awake():
            with scheduler._lock:
                return [context.name for context in scheduler._awake] == ["receiver"]

        try:
            eventually(only_the_receiver_is_awake)
            assert len(sent) < len(SENDERS)
        finally:
            gate.set()
        eventually(lambda: scheduler.drained)
    assert (sorted(sent), scheduler.outcome.ok) == (sorted(SENDERS), True)


def test_a_receiver_that_blocks_holds_up_no_sender_for_good():
    sent, gate = [], threading.Event()
    with on_threads(crowd(sent, gate)) as scheduler:
        try:
            eventually(lambda: len(sent) == len(SENDERS))
        finally:
            gate.set()
    assert scheduler.outcome.ok


@pytest.mark.parametrize("ending", ["clock", "more mail", "failure"])
def test_a_commit_that_is_handed_over_is_made_though_all_others_block(monkeypatch, ending):
    monkeypatch.setattr(threads, "PLACE_SECONDS", math.inf)
    monkeypatch.setattr(threads, "TICK_SECONDS", 1000)
    go, gate, entered = threading.Event(), threading.Event(), []
    names = SENDERS[: threads.MOST_AWAKE + 1]

    def act(self, message):
        entered.append(self.name)
        (go if self.name == names[0] else gate).wait()

    def actors():
        starter = Scripted(lambda self: [self.send_later(0, Address(name), Say()) for name in names])
        return {**{name: Sender(then=act) for name in names}, "starter": starter}

    with on_threads(SystemProgram(System("crowd", actors))) as scheduler:
        try:
            eventually(lambda: len(entered) == threads.MOST_AWAKE and scheduler._alarm)
            with scheduler._lock:  # so that nobody can commit
                go.set()
                eventually(lambda: scheduler._handed)
                assert scheduler.handled == 1
                if ending == "more mail":
                    scheduler.post("outside", names[0], Say())
                elif ending == "failure":
                    scheduler.fail("on purpose")
                    scheduler._halted = True
                    monkeypatch.setattr(scheduler._crew, "end", lambda actors, grace: [])
            if ending != "failure":
                scheduler._bell.put(None)
                eventually(lambda: entered.count(names[0]) == 1 + (ending == "more mail") and scheduler.handled > 1)
        finally:
            if ending != "failure":
                gate.set()
    gate.set()
    Crew.end(scheduler._crew, list(scheduler.actors.values()), 5)
    assert sum(event.who == names[0] for event in scheduler.events) == 1 + (ending == "more mail")
