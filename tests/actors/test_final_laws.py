"""A law that is judged at the end of a run."""

from pathlib import Path

from frenzy_actors import Actor, Laws, Message, System, explore, replay
from frenzy_actors.actors.replay.check import check
from frenzy_actors.actors.system import SystemProgram
from frenzy_actors.trace.reader import Trace


class Late(Message): ...


class Waiter(Actor):
    def on_start(self):
        self.send_later(100, self.address, Late())

    def receive(self, message):
        pass


class NeverContent(Laws):
    def see(self, event):
        pass

    def finish(self, summary):
        self.broken("done", "nothing came")


def test_its_failure_replays_though_no_event_was_seen_and_a_timer_was_left():
    system = System("late", lambda: {"waiter": Waiter()}, laws=NeverContent, seconds=1)
    failure = explore(system, runs=1, trace="f.jsonl").failure
    assert (failure.law, "not deterministic" in failure.story) == ("done", False)
    [replayed] = replay(system, "f.jsonl").violations
    assert replayed.law == "done"
    assert check(Trace(Path("f.jsonl")), SystemProgram(system)).violations == (replayed,)
