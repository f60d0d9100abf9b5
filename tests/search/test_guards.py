"""Rules that a verdict rests on, and that no other test would miss."""

import subprocess
import sys
import threading

import pytest

from frenzy_actors import Actor, BadInput, Message, System, explore
from tests.commands import environment, written


class Ring(Message):
    name: str


class Alarm(Actor):
    def on_start(self):
        self.heard = []
        self.send_later(1, self.address, Ring("first"))
        self.send_later(3, self.address, Ring("late"))
        self.send(self.address, Ring("at once"))

    def receive(self, message):
        if message.name == "at once":
            self.send_later(1, self.address, Ring("second"))
        if message.name == "second":
            assert "first" in self.heard
        self.heard.append(message.name)


ALARM = System("alarm", lambda: {"alarm": Alarm()})


def test_a_timer_never_overtakes_an_earlier_one_of_the_same_length():
    assert explore(ALARM, strategy="random", runs=50).failure is None


def test_a_system_refuses_allow_crashes():
    with pytest.raises(BadInput, match="allow_crashes is for plain threads"):
        explore(ALARM, allow_crashes=True)


def test_the_order_of_keys_that_two_threads_add_is_a_race():
    def program():
        seats = {}

        def book(name):
            seats[name] = True

        threads = [threading.Thread(target=book, args=(name,)) for name in "ab"]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert list(seats) == ["a", "b"]

    failure = explore(program, strategy="exhaustive").failure
    assert failure is not None
    assert "frenzy_actors" not in failure.story


@pytest.mark.parametrize(
    "call", ["frenzy_actors.explore(tiny.main, runs=2)", "main(['explore', 'tiny.py', '--runs=2'])"]
)
def test_a_search_of_threads_loads_only_what_it_needs(call):
    written("tiny.py", "def main(): pass")
    probe = f"import sys, frenzy_actors, tiny; from frenzy_actors.cli.main import main; {call}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", probe], env=environment(), text=True).split())
    ours = {f"frenzy_actors.{each}" for each in ("games", "lab", "actors", "ui", "debugger", "trace.report")}
    assert "frenzy_actors.threads" in loaded
    assert not loaded & {"pytest", "rich", "pygments", "pygame", *ours}
