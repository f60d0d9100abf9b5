"""Everything that touches pykka's underscore hooks.

pykka still owns each actor's mailbox, registration and receive loop. The hooks change six things:

- The mailbox is a `SimpleQueue`, which is written in C and takes no Python-level lock.
- The loop hands each message straight to the scheduler, with no test for pykka's proxy messages.
- Making an actor starts nothing, so the virtual scheduler can run the same class with no thread.
- We keep the thread, so that shutdown can join it, and register only an actor whose thread started.
- An actor leaves the registry by its position. pykka scans the list, 1 ms a meal at 10,000 actors.
- One actor's loop can run on the main thread, a frame at a time.

tests/runtime/test_pykka_hooks.py pins each assumption about pykka that this relies on.
"""

import itertools
import queue
import threading
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

import msgspec
import pykka


class _Envelope(msgspec.Struct, gc=False):
    """All that pykka's loop reads of its own envelope, made in C."""

    message: object
    reply_to: None = None


Envelope: Callable[[object], Any] = _Envelope


class _FrameMailbox(queue.SimpleQueue[Any]):
    """Raises `queue.Empty` where an ordinary mailbox would wait, which ends pykka's loop."""

    def get(self, block: bool = False, timeout: float | None = None) -> Any:
        return super().get(block=False)


class HookedActor(pykka.ThreadingActor):
    """A pykka actor whose life is in a scheduler's hands."""

    __slots__ = ("_registered_as", "_thread")
    _registered_as: int | None
    _thread: threading.Thread | None

    def __init__(self) -> None:
        """Leave pykka's own set-up to `open_mailbox`."""

    @classmethod
    def start(cls, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A scheduler starts this actor: put it in a System, or spawn() it from a handler")

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for hook in ("on_receive", "on_stop", "on_failure"):
            if hook in vars(cls):  # whatever an actor does must be part of a delivery, or no trace has it
                raise TypeError(f"{cls.__name__}.{hook} would never be called: do that work in receive")

    @staticmethod
    def _create_actor_inbox() -> queue.SimpleQueue[Any]:
        return queue.SimpleQueue()

    def _actor_loop_setup(self) -> None:
        """Skip pykka's call of `on_start`, which runs as a recorded delivery instead."""


_serials = itertools.count()
#: Our actors' places in pykka's registry, in the same order.
_registered: list[int] = []


def _register(actor: HookedActor) -> None:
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
            del refs[refs.index(actor.actor_ref, rank)]  # others' actors can only have pushed it later


def open_mailbox(actor: HookedActor, on_mail: Callable[[Any, Any], None], *, framed: bool = False) -> None:
    """From now on the actor can be told things; `on_mail(actor, message)` will handle each."""
    pykka.ThreadingActor.__init__(actor)
    actor._thread = actor._registered_as = None
    actor._handle_receive = partial(on_mail, actor)  # type: ignore[method-assign]
    if framed:
        actor.actor_inbox = actor.actor_ref.actor_inbox = _FrameMailbox()
        _register(actor)


def start_thread(actor: HookedActor, name: str) -> None:
    """Run the actor's loop on a new thread. Raises `RuntimeError` if the system refuses one."""
    # A daemon, so that a handler which never returns is reported and cannot hang the exit.
    thread = threading.Thread(target=actor._actor_loop, name=name, daemon=True)
    _register(actor)
    try:
        thread.start()
    except BaseException:
        _unregister(actor)
        raise
    actor._thread = thread


def thread_of(actor: HookedActor) -> threading.Thread | None:
    return actor._thread


def has_ended(actor: HookedActor) -> bool:
    return actor._thread is not None and not actor._thread.is_alive()


def wake(actor: HookedActor) -> None:
    """Hand `None` to the actor's `on_mail`, unless its loop has ended already."""
    with suppress(pykka.ActorDeadError):
        actor.actor_ref.tell(None)


def drain(actor: HookedActor) -> None:
    """Run a framed actor's loop on this thread until its mailbox is empty."""
    with suppress(queue.Empty):
        actor._actor_loop_running()


def take_mail(actor: HookedActor) -> list[Any]:
    """Empty the mailbox. Only for the actor's own thread, once nobody can add to it."""
    mail = []
    while not actor.actor_inbox.empty():
        mail.append(actor.actor_inbox.get().message)
    return mail


def mailbox_depth(actor: HookedActor) -> int:
    mailbox = actor.actor_inbox
    assert isinstance(mailbox, queue.SimpleQueue)
    return mailbox.qsize()


def end_loop(actor: HookedActor) -> None:
    """Make the actor's loop, and so its thread, end after the current message."""
    _unregister(actor)
    actor.actor_stopped.set()
    # This refers back to the actor, and full garbage collections are too rare to be left to free it.
    vars(actor).pop("_handle_receive", None)
