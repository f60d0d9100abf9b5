"""What the runtime assumes about pykka's insides. If one of these fails, pykka has changed."""

import queue
import threading

import pykka
import pytest

from frenzy_actors.runtime import pykka_hooks as hooks
from tests.commands import eventually


def opened(**options):
    actor, mail = hooks.HookedActor(), queue.SimpleQueue()

    def on_mail(actor, message):
        mail.put((message, threading.current_thread().name))
        if message is None:
            hooks.end_loop(actor)

    hooks.open_mailbox(actor, on_mail, **options)
    return actor, mail


def test_pykkas_loop_takes_its_own_envelopes_and_ours_on_the_actors_thread():
    actor, mail = opened()
    hooks.start_thread(actor, "one")
    assert isinstance(actor, pykka.ThreadingActor)
    assert pykka.ActorRegistry.get_all() == [actor.actor_ref]
    actor.actor_ref.tell("told")
    actor.actor_inbox.put(hooks.Envelope("put"))
    hooks.wake(actor)
    assert [mail.get(timeout=10) for _ in range(3)] == [("told", "one"), ("put", "one"), (None, "one")]
    eventually(lambda: hooks.has_ended(actor))
    hooks.wake(actor)  # does not raise, though the actor is dead


def test_a_framed_actors_loop_returns_when_its_mailbox_is_empty():
    actor, mail = opened(framed=True)
    actor.actor_ref.tell("a")
    assert hooks.mailbox_depth(actor) == 1
    hooks.drain(actor)
    assert mail.get_nowait() == ("a", threading.current_thread().name)
    hooks.end_loop(actor)


def test_a_thread_that_cannot_start_leaves_no_ghost_in_the_registry(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with pytest.raises(RuntimeError):
        hooks.start_thread(opened()[0], "one")
    assert pykka.ActorRegistry.get_all() == []


def test_leaving_the_registry_removes_just_that_actor_among_other_peoples():
    actors, strangers = [], []
    for _ in range(4):
        strangers.append(pykka.ThreadingActor.start())
        actors.append(opened(framed=True)[0])
    for index in (2, 0, 3, 1):
        before = pykka.ActorRegistry.get_all()
        hooks.end_loop(actors[index])
        assert pykka.ActorRegistry.get_all() == [ref for ref in before if ref is not actors[index].actor_ref]
    for stranger in strangers:
        stranger.stop(timeout=10)


def test_starting_an_actor_the_pykka_way_says_what_to_do():
    with pytest.raises(TypeError, match="put it in a System"):
        hooks.HookedActor.start()
