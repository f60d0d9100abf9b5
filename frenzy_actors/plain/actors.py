"""The seams in pykka: mailboxes, futures, the stop flag, the registry and crashes.

tests/plain/ runs programs through each of them, so a change in pykka's internals shows there.
"""

import queue
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pykka

from ..runtime.pykka_hooks import HookedActor
from . import real
from .describe import describe, describe_error, describe_message
from .letters import Letter
from .locks import adopt
from .queues import event_key, queue_state, write_event
from .running import FOREIGN, Abort, Member, Running, here, is_clean_exit
from .source import mark
from .steps import Gate, Strand

_REF = dict(vars(pykka.ActorRef))
_ACTOR = dict(vars(pykka.Actor))
_FUTURE = dict(vars(pykka.ThreadingFuture))
_REGISTRY = dict(vars(pykka.ActorRegistry))
_SENDS = (_REF["tell"].__code__, _REF["ask"].__code__)


class Mailbox:
    """Wraps an actor's own inbox, and puts a letter there in place of each envelope."""

    def __init__(self, run: Running, name: str, inbox: Any, stopped: Any) -> None:
        self.run = run
        self.actor_name = name
        self._inbox = inbox
        self._stopped = stopped
        #: The letters in the inbox, by id. The inbox may be of any kind, so it cannot be asked.
        self._letters: dict[int, Letter] = {}
        self._closed = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inbox, name)

    def put(self, envelope: Any, *args: Any, **kwargs: Any) -> None:
        run, me, message, future = self.run, here.member, envelope.message, envelope.reply_to
        if me is not None and me.run is not run:
            me = None
        if run.over and me is not None and here.strand is None:
            raise Abort
        cause = None if me is None else me.letter
        kind, text = describe_message(message)
        letter = Letter(
            "tell" if future is None else "ask",
            FOREIGN if me is None else me.name,
            self.actor_name,
            kind,
            text,
            cause,
            run.now(),
            mark(),
            message,
            future,
        )
        if cause is not None:
            cause.sent += 1
        if future is not None:
            future._frenzy_letter = letter
        if isinstance(me, Strand):
            me.sending = letter
            try:
                self._inbox.put(letter, *args, **kwargs)
            finally:
                me.sending = None
            letter.queued = run.now()
            self._letters[id(letter)] = letter
        else:
            if me is None:
                run.intruded(self.actor_name)
            self._letters[id(letter)] = letter
            self._inbox.put(letter, *args, **kwargs)
        if self._closed:
            self.close()

    def get(self, *args: Any, **kwargs: Any) -> Any:
        me = here.member
        if me is None or me.actor is None or me.actor.actor_inbox is not self:
            letter = self._inbox.get(*args, **kwargs)
            self._letters.pop(id(letter), None)
            return letter
        me.finish()
        me.idle = True
        try:
            letter = self._inbox.get(*args, **kwargs)
        finally:
            me.idle = False
        if self.run.over:
            raise Abort
        self._letters.pop(id(letter), None)
        letter.dropped = self._stopped._flag
        me.begin(letter)
        if isinstance(me, Strand) and me.last is not None:
            me.last.letter = letter
        return letter

    def empty(self) -> bool:
        return bool(self._inbox.empty())

    def waiting(self) -> list[Letter]:
        return list(self._letters.values())

    def close(self) -> None:
        """Its actor has ended, so whatever is here, or comes later, is lost."""
        self._closed = True
        for key in list(self._letters):
            if (letter := self._letters.pop(key, None)) is not None:
                letter.t, letter.dur, letter.dropped = self.run.now(), 0.0, True
                self.run.note(letter)

    def wake(self) -> None:
        """Let an actor that waits for mail on a real thread see that its run is over."""
        with suppress(Exception):
            self._inbox.put(Letter("tell", FOREIGN, self.actor_name, "", "", None, 0.0), False)

    def discard(self) -> None:
        """Let go of the unread messages, which may hold sockets and the like."""
        for letter in self._letters.values():
            letter.message = None


class _StopFlag(threading.Event):
    """An actor's `actor_stopped`. Its own look at that is no step, since nobody else sets it."""

    actor_name: str
    _flag: bool

    def is_set(self) -> bool:
        if (me := here.strand) is not None:
            if me.name != self.actor_name:
                caller = sys._getframe(1).f_back
                verb = "may-send" if caller is not None and caller.f_code in _SENDS else "alive"
                me.baton.step(me, verb, self.actor_name, (event_key(me, self),))
            elif me.baton.over:
                me.baton.unwind(me)
        return self._flag

    def set(self) -> None:
        write_event(self, "set", "stop")


class RefPatch:
    def __init__(self: Any, actor: Any) -> None:
        me = here.member
        if me is not None:
            self._frenzy_hash = me.next_hash()
            if not isinstance(actor, HookedActor) and not isinstance(actor.actor_inbox, Mailbox):
                _take_in(me, actor)
        _REF["__init__"](self, actor)


def _take_in(me: Member, actor: Any) -> None:
    name, inbox = me.name_child(type(actor).__name__), actor.actor_inbox
    if not isinstance(me, Strand) and type(inbox) is queue.Queue and not inbox.maxsize:
        inbox = real.SimpleQueue()  # the same to an actor, and it wins back some of what recording costs
    mailbox = Mailbox(me.run, name, inbox, actor.actor_stopped)
    object.__setattr__(actor, "actor_inbox", mailbox)
    if isinstance(me, Strand):
        actor.actor_stopped.__class__, actor.actor_stopped.actor_name = _StopFlag, name
        if isinstance(inbox, queue.Queue | real.SimpleQueue):
            queue_state(me, inbox).mailbox = mailbox


def proxy_hash(self: Any) -> int:
    return hash(self.actor_ref) + len(self._attr_path)


def _note_crash(actor: Any, error: BaseException | None) -> None:
    me = here.member
    if me is not None and me.actor is actor and error is not None:
        if me.run.over:
            raise Abort
        if me.letter is not None:
            me.letter.crashed = me.letter.crashed or describe_error(error)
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


def _future_gate(me: Strand, future: Any) -> Gate:
    gate: Gate | None = me.baton.states.get(id(future))
    if gate is None:
        key = vars(future).get("_frenzy_hash") or id(future)
        gate = me.baton.states[id(future)] = Gate(key, lambda: future._result is not None)
    return gate


def _resolve(future: Any, method: str, outcome: Any) -> None:
    """Set a future's value or its exception. If that answers the letter in hand, note the reply."""
    me = here.member
    if me is None:
        _FUTURE[method](future, outcome)
        return
    letter = me.letter
    if letter is not None and letter.reply_to is not future:
        letter = None
    if isinstance(me, Strand):
        gate = _future_gate(me, future)
        me.baton.step(me, "resolve" if letter is None else "answer", letter, (), (gate.key,))
    if letter is not None:
        now, raised = me.run.now(), method == "set_exception"
        text = describe_error(outcome[1] or outcome[0]()) if raised else describe(outcome)
        since = letter.awaited
        reply = Letter("reply", me.name, letter.sender, letter.type, text, letter, now, None, None, None, now, 0.0)
        reply.blocked, reply.raised = letter.blocked + (0.0 if since is None else now - since), raised
        letter.sent += 1
        reply.rank = letter.rank
        me.run.note(reply)
        if isinstance(me, Strand) and me.last is not None:
            me.last.result = f"raises {text}" if raised else text
    _FUTURE[method](future, outcome)
    if isinstance(me, Strand):
        me.baton.changed(me, gate)


class FuturePatch:
    def __init__(self: Any) -> None:
        if (me := here.strand) is not None:
            self._frenzy_hash = me.next_key()
        before, here.raw = here.raw, True
        try:
            _FUTURE["__init__"](self)
        finally:
            here.raw = before

    def get(self: Any, *, timeout: float | None = None) -> Any:
        me = here.member
        if me is None:
            return _FUTURE["get"](self, timeout=timeout)
        if self._get_hook is not None:  # pykka holds a real lock around the hook, which may wait for other futures
            if "_frenzy_lock" not in vars(self):
                vars(self).setdefault("_frenzy_lock", adopt(real.RLock(), quiet=True))
                self._frenzy_lock.key = vars(self).get("_frenzy_hash"), "hook"
            with self._frenzy_lock:
                return pykka.Future.get(self, timeout=timeout)
        letter = vars(self).get("_frenzy_letter")
        if letter is not None:
            letter.awaited = since = me.run.now()
        try:
            if isinstance(me, Strand):
                verb = "future" if letter is None else "reply"
                op = me.baton.step(me, verb, letter, (), (), _future_gate(me, self), timeout)
                if op.timed_out:
                    op.place = mark()
                    raise pykka.Timeout(f"{timeout} seconds")
            elif self._result is None and timeout is None:
                me.await_future(self)
            return _FUTURE["get"](self, timeout=None if self._result is not None else timeout)
        finally:
            if letter is not None:
                letter.awaited = None
                letter.blocked += me.run.now() - since

    def set(self: Any, value: Any = None) -> None:
        _resolve(self, "set", value)

    def set_exception(self: Any, exc_info: Any = None) -> None:
        assert exc_info is None or len(exc_info) == 3
        _resolve(self, "set_exception", sys.exc_info() if exc_info is None else exc_info)


class _PerRun:
    """A class attribute of the registry that each run has its own of."""

    def __init__(self, name: str, own: Callable[[Running], object]) -> None:
        self._shared, self._own = _REGISTRY[name], own

    def __get__(self, instance: object, owner: type) -> object:
        return self._shared if (me := here.member) is None else self._own(me.run)


#: Look-ups conflict with every change. Changes commute, except that the order of registering shows in a look-up.
_MEMBERS, _ORDER, _BY_OTHERS = "registry", "registry's order", "threads besides main register"


def _registry_method(name: str) -> Any:
    original = _REGISTRY[name].__func__

    def method(cls: Any, *args: Any, **kwargs: Any) -> Any:
        if (me := here.strand) is not None:
            baton = me.baton
            if name.startswith("get"):
                baton.learn(_ORDER, matters=_BY_OTHERS in baton.learned)
                baton.step(me, "look-up", None, (), (_MEMBERS,))
            else:
                ordered = name == "register" and _ORDER in baton.learned
                if name == "register" and me is not baton.main:
                    baton.learn(_BY_OTHERS, matters=ordered)
                baton.step(me, name, None, (_MEMBERS,), (_ORDER,) if ordered else ())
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
