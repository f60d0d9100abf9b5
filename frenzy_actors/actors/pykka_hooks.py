"""Everything that touches pykka's underscore hooks.

pykka still gives each actor its inbox, its `ActorRef` and its place in the registry. The hooks change four things:

- Making an actor starts nothing, so the stepper can run the same class with no thread.
- The inbox is a `SimpleQueue`, which is written in C, and the thread runs the scheduler's loop on it.
- An actor is registered only once it has a thread, so that a refused thread leaves no ghost.
- An actor leaves the registry by its position. pykka scans the list, 1 ms a meal at 10,000 actors.

tests/actors/test_pykka_hooks.py pins each assumption about pykka that this relies on.
"""

import itertools
import queue
import threading
from bisect import bisect_left
from typing import Any, NoReturn

import pykka
from pykka.messages import _ActorStop


class HookedActor(pykka.ThreadingActor):
    """A pykka actor whose life is in a scheduler's hands."""

    __slots__ = ("_registered_as", "_thread")
    _registered_as: int | None
    _thread: threading.Thread | None

    actor_inbox: queue.SimpleQueue[Any]

    def __init__(self) -> None:
        """Leave pykka's own set-up to `open_inbox`."""

    @classmethod
    def start(cls, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A scheduler starts this actor: put it in a System, or spawn() it from a handler")

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for hook in ("on_receive", "on_stop", "on_failure"):
            # Whatever an actor does must be part of a delivery, or no trace has it.
            if getattr(cls, hook) is not getattr(HookedActor, hook):
                raise TypeError(f"{cls.__name__}.{hook} would never be called: do that work in receive")

    @staticmethod
    def _create_actor_inbox() -> queue.SimpleQueue[Any]:
        return queue.SimpleQueue()


_serials = itertools.count()
#: Our actors' places in pykka's registry, in the same order.
_registered: list[int] = []


def register(actor: HookedActor, thread: threading.Thread) -> None:
    actor._thread = thread
    with pykka.ActorRegistry._actor_refs_lock:
        actor._registered_as = next(_serials)
        _registered.append(actor._registered_as)
        pykka.ActorRegistry.register(actor.actor_ref)


def _unregister(actor: HookedActor) -> None:
    with pykka.ActorRegistry._actor_refs_lock:
        if actor._registered_as is not None:
            rank = bisect_left(_registered, actor._registered_as)
            del _registered[rank]
            actor._registered_as = None
            refs = pykka.ActorRegistry._actor_refs
            try:
                del refs[refs.index(actor.actor_ref, rank)]  # others' actors can only have pushed it later
            except ValueError:  # unless someone else has taken ours out
                pykka.ActorRegistry.unregister(actor.actor_ref)


def open_inbox(actor: HookedActor) -> None:
    pykka.ThreadingActor.__init__(actor)
    actor._thread = actor._registered_as = None


def thread_of(actor: HookedActor) -> threading.Thread | None:
    return actor._thread


def turn_away(actor: HookedActor, envelope: Any) -> str:
    """Answer what came by pykka's `tell`, `ask` or `stop`, so that no caller waits, and say what it was."""
    stop = isinstance(envelope.message, _ActorStop)
    if envelope.reply_to is not None:
        if stop:
            envelope.reply_to.set(None)
        else:
            error = TypeError(f"{type(actor).__name__} takes only what its run's actors send it")
            envelope.reply_to.set_exception((TypeError, error, None))
    return "a request to stop" if stop else f"a {type(envelope.message).__name__}"


def close_inbox(actor: HookedActor) -> list[str]:
    """To pykka, the actor is dead from now on. Returns what was turned away."""
    _unregister(actor)
    actor.actor_stopped.set()
    strays: list[str] = []
    while True:
        try:
            envelope = actor.actor_inbox.get_nowait()
        except queue.Empty:
            return strays
        if envelope is not None:
            strays.append(turn_away(actor, envelope))
