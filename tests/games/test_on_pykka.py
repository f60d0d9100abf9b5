"""The games are what we say they are: pykka actors, each on a thread that ends with it.

These tests look only at pykka and at Python's threads, never into a scheduler, so that no tuning can get round them.
"""

import sys
import threading
from collections import defaultdict
from random import Random

import pykka
import pytest

from frenzy_actors.actors import watchdog
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Spawn
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.stress import StressGame
from frenzy_actors.games.kit.board import Restart, Resume
from tests.commands import HANG_SECONDS, eventually
from tests.driving import Table, on_threads
from tests.games.test_conformance import LIVELY

GAMES = {name: game for name, (game, _) in LIVELY.items()} | {
    "frenzy": Frenzy(Options(4, interval_ms=20)),
    "stress": StressGame(Options(8, interval_ms=20, swarm=12), crash_rate=0.05),
}
PYKKAS_LOOP = pykka.Actor._actor_loop_running.__code__


class Witness:
    """Sees each call of `ActorRef.tell`, and each call of an actor's `receive`."""

    def __init__(self):
        self.told, self.faults, self.handled = defaultdict(list), [], 0
        self.threads = defaultdict(set)

    def see(self, frame, event, argument):
        if event == "call" and frame.f_code is pykka.ActorRef.tell.__code__:
            self.told[frame.f_locals["self"]].append(frame.f_locals["message"])
        elif event == "call" and frame.f_code.co_name == "receive":
            self._see_handler(frame, *(frame.f_locals[name] for name in frame.f_code.co_varnames[:2]))

    def _see_handler(self, frame, actor, message):
        while frame is not None and frame.f_code is not PYKKAS_LOOP:
            frame = frame.f_back
        if frame is None or frame.f_locals["self"] is not actor:
            self.faults.append(f"{actor.name} handled {message} outside its own pykka loop")
        elif (taken := frame.f_locals["envelope"].message) not in self.told[actor.actor_ref]:
            self.faults.append(f"{actor.name} was never told {message}")
        elif taken.body is not message:
            self.faults.append(f"{actor.name} handled {message}, which was not in its envelope")
        self.handled += 1
        self.threads[actor].add(threading.current_thread())

    def stopped(self):
        return [actor for actor in list(self.threads) if not actor.actor_ref.is_alive()]

    def assert_each_had_a_thread_of_its_own(self):
        threads = [thread for (thread,) in self.threads.values()]
        assert (self.faults, len(set(threads))) == ([], len(threads))

    def wait_for_the_threads_of_those_that_stopped(self):
        for actor in self.stopped():
            (thread,) = self.threads[actor]
            thread.join(60)
            assert not thread.is_alive(), thread.name


@pytest.fixture
def witness(monkeypatch):
    monkeypatch.setattr(watchdog, "GRACE_SECONDS", HANG_SECONDS)  # a profiled handler on a busy machine is not stuck
    witness = Witness()
    threading.setprofile(witness.see)
    yield witness
    threading.setprofile(None)
    sys.setprofile(None)


@pytest.mark.parametrize("name", GAMES)
def test_each_message_is_told_and_handled_in_pykkas_loop_on_a_thread_that_ends_with_its_piece(witness, name):
    game, random = GAMES[name], Random(3)
    twin = Table(game, 7)  # only for its picture of the board, which makes the input a likely one
    pieces_come_and_go = not name.startswith("color-wars")
    sys.setprofile(witness.see)
    with on_threads(game, 7) as scheduler:

        def pester():
            if name != "stress" and scheduler.inspect(2)[0][0].mailbox < 10:
                scheduler.post("script", *game.random_input(twin.scheduler.cast, random))
                scheduler.post("script", "player", Restart() if random.random() < 0.05 else Resume())
            return witness.handled > 200 and len(witness.stopped()) >= 3 * pieces_come_and_go

        eventually(pester)
        witness.wait_for_the_threads_of_those_that_stopped()  # while the game goes on
    assert scheduler.outcome.ok
    witness.assert_each_had_a_thread_of_its_own()


def test_twenty_enemies_that_eat_each_other_in_turn_have_twenty_threads(witness):
    sys.setprofile(witness.see)
    with on_threads(Frenzy(Options(7, interval_ms=600_000))) as scheduler:
        x, y = eventually(lambda: scheduler.events)[0].cell
        for eaten in range(21):
            scheduler.post("script", "player", Spawn(((x + 1) % 7, y)))
            eventually(lambda eaten=eaten: len(witness.stopped()) >= eaten)
            witness.wait_for_the_threads_of_those_that_stopped()
    witness.assert_each_had_a_thread_of_its_own()
    assert sum(actor.name.startswith("enemy") for actor in witness.threads) >= 20


def test_mail_waits_in_pykkas_inbox(monkeypatch):
    game, gate = Frenzy(Options(7, interval_ms=600_000)), threading.Event()
    player = type(game.cast()["player"])
    monkeypatch.setattr(player, "receive", lambda self, message: gate.wait() and None)
    with on_threads(game) as scheduler:
        (ref,) = pykka.ActorRegistry.get_by_class(player)
        try:
            for _ in range(100):
                scheduler.post("script", "player", Resume())
            eventually(lambda: ref.actor_inbox.qsize() == 99)
        finally:
            gate.set()
    assert scheduler.outcome.ok
