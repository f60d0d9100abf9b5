"""When timers are released, while many actors have mail."""

import math
import threading

from frenzy_actors import Actor, Address, System
from frenzy_actors.actors.schedulers.threads import throttle, timekeeper
from frenzy_actors.actors.system import SystemProgram
from tests.actors.scripted import Say, Scripted
from tests.commands import eventually
from tests.driving import on_threads

SENDERS = [f"sender-{number}" for number in range(6 * throttle.PLACES)]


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
    monkeypatch.setattr(throttle, "PLACE_SECONDS", math.inf)
    monkeypatch.setattr(timekeeper, "TICK_SECONDS", 1000)
    sent, gate = [], threading.Event()
    with on_threads(crowd(sent, gate)) as scheduler:

        def only_the_receiver_is_busy():
            with scheduler._lock:
                return [context.name for context in scheduler._throttle.places] == ["receiver"]

        try:
            eventually(only_the_receiver_is_busy)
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
