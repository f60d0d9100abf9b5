"""Everything that touches pykka's underscore hooks.

Each actor has pykka's `ActorRef`, inbox, loop and place in the registry. The hooks change six things:

- Making an actor starts nothing, so the stepper can run the same class with no thread.
- The inbox is a `SimpleQueue`, which is written in C and takes no lock in Python.
- The loop passes every message to the scheduler, `on_start` included, so nothing happens that a trace lacks.
- We keep the thread, so that it can be joined. One that the system refuses leaves no ghost in the registry.
- An actor leaves the registry by its position. pykka scans the list, 1 ms a meal at 10,000 actors.
- The view's loop runs on the main thread, a frame at a time.

core/libraries/pykka_internals.py checks that each hook is there, and
tests/actors/test_pykka_hooks.py pins each assumption about pykka that this relies on.
"""

import itertools
import queue
import threading
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import pykka

from ..core.libraries.pykka_internals import ActorStop, Envelope

#: Not mail: it only makes a waiting loop call the scheduler.
WAKE = object()


class HookedActor(pykka.ThreadingActor):
    """A pykka actor whose life is in a scheduler's hands."""

    # pykka's loop reads the last two for each message, and a slot saves a miss of the processor's cache.
    __slots__ = ("_pass_to_scheduler", "_registered_as", "_thread", "actor_inbox", "actor_stopped")
    _pass_to_scheduler: Callable[[Any, object], None]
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

    def _actor_loop_setup(self) -> None:
        """Skip pykka's call of `on_start`, which comes as a delivery."""

    def _handle_receive(self, message: object) -> None:
        self._pass_to_scheduler(self, message)

    def _handle_failure(self, exception_type: object, exception_value: object, traceback: object) -> None:
        """Only `refuse` raises into pykka's loop, and the actor lives on until the scheduler ends it."""


class _ImpatientInbox(queue.SimpleQueue[Any]):
    """Raises `queue.Empty` where another inbox would wait, which leaves pykka's loop."""

    def get(self, block: bool = False, timeout: float | None = None) -> Any:
        return super().get(block=False)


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


def open_inbox(actor: HookedActor, on_message: Callable[[Any, object], None], *, waits: bool = True) -> None:
    """From now on the actor can be told things. Its loop, once it runs, calls `on_message(actor, message)`."""
    pykka.ThreadingActor.__init__(actor)
    actor._thread = actor._registered_as = None
    actor._pass_to_scheduler = on_message
    if not waits:
        actor.actor_inbox = actor.actor_ref.actor_inbox = _ImpatientInbox()


def start_thread(actor: HookedActor, name: str) -> threading.Thread:
    """Run the actor's loop on a new thread. Raises `RuntimeError` if the system refuses one."""
    # A daemon, so that a handler which never returns is reported and cannot hang the exit.
    thread = threading.Thread(target=actor._actor_loop, name=name, daemon=True)
    register(actor, thread)
    try:
        thread.start()
    except BaseException:
        _unregister(actor)
        raise
    return thread


def run_until_empty(actor: HookedActor) -> None:
    """Run, on this thread, the loop of an actor whose inbox does not wait."""
    with suppress(queue.Empty):
        actor._actor_loop_running()


def thread_of(actor: HookedActor) -> threading.Thread | None:
    return actor._thread


def describe(stray: object) -> str:
    return "a request to stop" if isinstance(stray, ActorStop) else f"a {type(stray).__name__}"


def refuse(actor: HookedActor, stray: object) -> None:
    """The answer to whoever used pykka's `ask` or a proxy is an error. A request to stop gets an answer too."""
    if not isinstance(stray, ActorStop):
        raise TypeError(f"{type(actor).__name__} takes only what its run's actors send it")


def close_inbox(actor: HookedActor) -> list[object]:
    """To pykka the actor is dead from now on, so its loop ends. Returns the messages that were left."""
    _unregister(actor)
    actor.actor_stopped.set()
    left = []
    with suppress(queue.Empty):
        while True:
            envelope = actor.actor_inbox.get_nowait()
            if envelope.message is not WAKE:
                left.append(envelope.message)
            if envelope.reply_to is not None:
                try:
                    refuse(actor, envelope.message)
                    envelope.reply_to.set(None)
                except TypeError:
                    envelope.reply_to.set_exception()
    return left


def wake(actor: HookedActor) -> None:
    """Put `WAKE` behind an actor's mail. This works on a closed inbox too, whose loop may still be waiting."""
    actor.actor_inbox.put(Envelope(WAKE))
