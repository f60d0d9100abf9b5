"""What the runtime assumes about pykka's insides. If one of these fails, pykka has changed."""

import threading

import pykka
import pytest

from frenzy_actors.runtime import pykka_hooks as hooks
from tests.commands import eventually


def opened():
    actor = hooks.HookedActor()
    hooks.open_inbox(actor)
    return actor


def test_an_actor_is_registered_while_its_loop_runs_on_a_thread_of_its_own():
    actor, seen = opened(), []
    hooks.start_thread(
        actor, "one", lambda me: seen.append((me.actor_inbox.get().message, threading.current_thread().name))
    )
    assert isinstance(actor, pykka.ThreadingActor)
    assert pykka.ActorRegistry.get_all() == [actor.actor_ref]
    actor.actor_ref.tell("told")
    eventually(lambda: hooks.has_ended(actor))
    assert (seen, hooks.close_inbox(actor), actor.actor_ref.is_alive()) == ([("told", "one")], [], False)


def test_whoever_asks_or_stops_an_actor_the_pykka_way_gets_an_answer():
    actor = opened()
    asked, stopped = actor.actor_ref.ask(1, block=False), actor.actor_ref.stop(block=False)
    assert hooks.close_inbox(actor) == ["a int", "a request to stop"]
    assert stopped.get(timeout=10)
    with pytest.raises(TypeError, match="takes only"):
        asked.get(timeout=10)


def test_a_thread_that_cannot_start_leaves_no_ghost_in_the_registry(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with pytest.raises(RuntimeError):
        hooks.start_thread(opened(), "one", print)
    assert pykka.ActorRegistry.get_all() == []


@pytest.mark.parametrize("taken_out", [None, 0, 3])
def test_leaving_the_registry_removes_just_that_actor_among_other_peoples(taken_out):
    actors, strangers = [], []
    for _ in range(4):
        strangers.append(pykka.ThreadingActor.start())
        actors.append(opened())
        hooks.register(actors[-1])
    if taken_out is not None:
        pykka.ActorRegistry.unregister(actors[taken_out].actor_ref)
        strangers.pop(0).stop(timeout=10)
    for index in (2, 0, 3, 1):
        before = pykka.ActorRegistry.get_all()
        hooks.close_inbox(actors[index])
        assert pykka.ActorRegistry.get_all() == [ref for ref in before if ref is not actors[index].actor_ref]
    for stranger in strangers:
        stranger.stop(timeout=10)


def test_starting_an_actor_the_pykka_way_says_what_to_do():
    with pytest.raises(TypeError, match="put it in a System"):
        hooks.HookedActor.start()
