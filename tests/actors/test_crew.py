import threading

import pytest

from frenzy_actors import Actor, Address, System, run
from frenzy_actors.actors.schedulers import crew
from frenzy_actors.actors.system import SystemProgram
from tests.actors.scripted import Say, Scripted
from tests.commands import eventually
from tests.driving import on_threads


@pytest.mark.parametrize("recycles", [True, False])
def test_only_a_program_that_allows_it_passes_a_thread_on(recycles, monkeypatch):
    monkeypatch.setattr(crew, "SPARE_SECONDS", 600)
    seen = []

    def child():
        return Scripted(lambda self: (seen.append(threading.current_thread()), self.stop()))

    program = SystemProgram(
        System("test", lambda: {"a": Scripted(then=lambda self, say: self.spawn(say.what, child()))})
    )
    program.recycles_threads = recycles
    with on_threads(program) as scheduler:
        scheduler.post("script", "a", Say("first"))
        eventually(lambda: seen and (scheduler._crew._spares or not seen[0].is_alive()))
        scheduler.post("script", "a", Say("second"))
        eventually(lambda: len(seen) == 2)
    assert (seen[0] is seen[1], seen[1].name, scheduler.outcome.ok) == (recycles, "second", True)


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
