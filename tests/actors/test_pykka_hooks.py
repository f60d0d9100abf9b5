"""What the runtime assumes about pykka's insides. If one of these fails, pykka has changed."""

import threading

import pykka
import pytest

from frenzy_actors.actors import pykka_hooks as hooks


def opened():
    actor = hooks.HookedActor()
    hooks.open_inbox(actor)
    return actor


def test_a_registered_actor_is_a_living_pykka_actor_until_its_inbox_is_closed():
    actor = opened()
    hooks.register(actor, threading.current_thread())
    assert isinstance(actor, pykka.ThreadingActor)
    assert pykka.ActorRegistry.get_all() == [actor.actor_ref]
    actor.actor_ref.tell("told")
    assert (actor.actor_inbox.get().message, hooks.close_inbox(actor), actor.actor_ref.is_alive()) == (
        "told",
        [],
        False,
    )


def test_whoever_asks_or_stops_an_actor_the_pykka_way_gets_an_answer():
    actor = opened()
    asked, stopped = actor.actor_ref.ask(1, block=False), actor.actor_ref.stop(block=False)
    assert hooks.close_inbox(actor) == ["a int", "a request to stop"]
    assert stopped.get(timeout=10)
    with pytest.raises(TypeError, match="takes only"):
        asked.get(timeout=10)


@pytest.mark.parametrize("taken_out", [None, 0, 3])
def test_leaving_the_registry_removes_just_that_actor_among_other_peoples(taken_out):
    actors, strangers = [], []
    for _ in range(4):
        strangers.append(pykka.ThreadingActor.start())
        actors.append(opened())
        hooks.register(actors[-1], threading.current_thread())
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
