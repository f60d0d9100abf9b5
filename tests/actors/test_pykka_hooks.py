"""What the runtime assumes about pykka's insides. If one of these fails, pykka has changed."""

import threading

import pykka
import pytest

from frenzy_actors.actors import pykka_hooks as hooks


def opened(on_message=print, **options):
    actor = hooks.HookedActor()
    hooks.open_inbox(actor, on_message, **options)
    return actor


def test_pykkas_loop_passes_on_each_message_until_the_inbox_is_closed():
    heard = []

    def hear(actor, message):
        heard.append(message)
        heard.append(hooks.close_inbox(actor) if message == "last" else pykka.ActorRegistry.get_all())

    actor = opened(hear)
    actor.on_start = lambda: heard.append("pykka's own call of on_start")
    for message in ("first", "last", "left"):
        actor.actor_ref.tell(message)
    thread = hooks.start_thread(actor, "a")
    thread.join(60)
    assert heard == ["first", [actor.actor_ref], "last", ["left"]]
    assert (thread.is_alive(), actor.actor_ref.is_alive()) == (False, False)


def test_a_loop_whose_inbox_does_not_wait_gives_its_thread_back_and_can_run_again():
    heard = []
    actor = opened(lambda actor, message: heard.append(message), waits=False)
    for message in (1, 2):
        actor.actor_ref.tell(message)
        hooks.run_until_empty(actor)
    assert heard == [1, 2]


def test_a_waiting_loop_can_be_ended_from_another_thread():
    actor = opened(lambda actor, message: None)
    thread = hooks.start_thread(actor, "a")
    actor.actor_ref.ask("are you there?", timeout=60)
    hooks.close_inbox(actor)
    hooks.wake(actor)
    thread.join(60)
    assert not thread.is_alive()


@pytest.mark.parametrize("closed", [True, False])
def test_whoever_asks_or_stops_an_actor_the_pykka_way_gets_an_answer(closed):
    actor = opened(hooks.refuse, waits=False)
    actor.actor_ref.tell("told")
    asked, stopped = actor.actor_ref.ask(1, block=False), actor.actor_ref.stop(block=False)
    if closed:
        assert list(map(hooks.describe, hooks.close_inbox(actor))) == ["a str", "a int", "a request to stop"]
    else:
        hooks.run_until_empty(actor)
    assert (stopped.get(timeout=10), actor.actor_ref.is_alive()) == (True, not closed)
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
