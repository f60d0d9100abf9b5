"""The seams in pykka's actors: their making, the stop flag, crashes and the registry.

tests/threads/ runs programs through each of them, so a change in pykka's internals shows there.
"""

import queue
import sys
import threading
import weakref
from collections.abc import Callable, Hashable
from typing import Any

import pykka

from ...core.engine import ForAnotherEngine
from ...core.text.describe import describe_error
from .. import real
from ..current import current
from ..model import LONGEST_ERROR, RunState, ThreadState, is_clean_exit
from ..program import Abort
from ..steps import ControlledThread
from ..verbs import Verb
from .events import event_key, write_event
from .mailboxes import Mailbox
from .queues import queue_state

_REF = dict(vars(pykka.ActorRef))
_ACTOR = dict(vars(pykka.Actor))
_REGISTRY = dict(vars(pykka.ActorRegistry))
_SENDS = (_REF["tell"].__code__, _REF["ask"].__code__)


class _StopFlag(threading.Event):
    """An actor's `actor_stopped`. Its own look at that is no step, since nobody else sets it."""

    actor_name: str
    touches: tuple[Hashable]
    _flag: bool

    def is_set(self) -> bool:
        if (me := current.controlled) is not None:
            if me.name != self.actor_name:
                caller = sys._getframe(1).f_back
                verb = Verb.MAY_SEND if caller is not None and caller.f_code in _SENDS else Verb.ALIVE
                me.controller.step(me, verb, self.actor_name, self.touches)
            elif me.controller.over:
                me.controller.unwind(me)
        return self._flag

    def set(self) -> None:
        write_event(self, "set", Verb.STOP)


class RefPatch:
    def __init__(self: Any, actor: Any) -> None:
        me = current.thread
        if me is not None:
            self._frenzy_hash = me.next_hash()
            if ForAnotherEngine not in type(actor).__mro__ and not getattr(actor.actor_inbox, "actor_name", None):
                _take_in(me, actor)
        _REF["__init__"](self, actor)


def _take_in(me: ThreadState, actor: Any) -> None:
    mailbox = actor.actor_inbox
    if not isinstance(mailbox, Mailbox):  # its class makes an inbox of its own
        inbox = mailbox
        mailbox = Mailbox(me.run, mailbox)
        object.__setattr__(actor, "actor_inbox", mailbox)
        if isinstance(me, ControlledThread) and isinstance(inbox, queue.Queue | real.SimpleQueue):
            queue_state(me, inbox).mailbox = mailbox
    mailbox.actor = weakref.ref(actor)
    mailbox.actor_name = me.name_child(type(actor).__name__)
    mailbox.stopped = actor.actor_stopped
    if isinstance(me, ControlledThread):
        flag = actor.actor_stopped
        flag.__class__, flag.actor_name, flag.touches = _StopFlag, mailbox.actor_name, (event_key(me, flag),)


def proxy_hash(self: Any) -> int:
    return hash(self.actor_ref) + len(self._attr_path)


def _note_crash(actor: Any, error: BaseException | None) -> None:
    me = current.thread
    if me is not None and me.actor is actor and error is not None:
        if me.run.over:
            raise Abort
        if me.record is not None:
            me.record.crashed = me.record.crashed or describe_error(error, me.run.mask, LONGEST_ERROR)
        me.run.crashed(me, error)


class ActorPatch:
    def _handle_failure(self: Any, kind: Any, error: BaseException | None, traceback: Any) -> None:
        _note_crash(self, error)
        _ACTOR["_handle_failure"](self, kind, error, traceback)

    def _stop(self: Any) -> None:
        error = sys.exception()
        if error is not None and not isinstance(error, Exception) and not is_clean_exit(error):
            _note_crash(self, error)  # pykka takes it as an order to stop every actor
        _ACTOR["_stop"](self)


class _PerRun:
    """A class attribute of the registry that each run has its own of."""

    def __init__(self, name: str, own: Callable[[RunState], object]) -> None:
        self._shared = _REGISTRY.get(name)
        self._own = own

    def __get__(self, instance: object, owner: type) -> object:
        return self._shared if (me := current.thread) is None else self._own(me.run)


#: Look-ups conflict with every change. Changes commute, except that the order of registering shows in a look-up.
_MEMBERS, _ORDER, _BY_OTHERS = "registry", "registry's order", "threads besides main register"


def _registry_method(name: str) -> Any:
    original = _REGISTRY[name].__func__

    looks = name.startswith("get")

    def method(cls: Any, *args: Any, **kwargs: Any) -> Any:
        if (me := current.controlled) is not None:
            controller = me.controller
            if looks:
                controller.learn(_ORDER, matters=controller.has_learned(_BY_OTHERS))
                controller.step(me, Verb.LOOK_UP, None, (), (_MEMBERS,))
            else:
                ordered = name == "register" and controller.has_learned(_ORDER)
                if name == "register" and me is not controller.main:
                    controller.learn(_BY_OTHERS, matters=ordered)
                controller.step(me, Verb[name.upper()], None, (_MEMBERS,), (_ORDER,) if ordered else ())
        return original(cls, *args, **kwargs)

    return classmethod(method)


REGISTRY_PATCH = {
    "_actor_refs": _PerRun("_actor_refs", lambda run: run.registry),
    "_actor_refs_lock": _PerRun("_actor_refs_lock", lambda run: run.registry_lock),
    **{
        name: _registry_method(name)
        for name in ("register", "unregister", "get_all", "get_by_class", "get_by_class_name", "get_by_urn")
    },
}
