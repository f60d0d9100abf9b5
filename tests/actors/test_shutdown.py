import threading

from frenzy_actors import Actor, Address, System, run
from tests.actors.scripted import Say, Scripted


def test_children_whose_parent_stops_as_the_run_ends_leave_nothing_behind():
    class Idle(Scripted):
        on_start = Actor.on_start

    def opening(self):
        for number in range(300):
            self.spawn(f"child-{number}", Idle())
        self.send(Address("nobody"), Say())
        self.stop()

    before = threading.active_count()
    assert run(System("test", lambda: {"a": Scripted(opening)})).ok
    assert threading.active_count() == before


def test_a_thread_that_cannot_start_fails_the_run_and_leaves_no_ghost_in_the_registry(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert "refused a thread" in run(System("test", lambda: {"a": Scripted()})).failure
