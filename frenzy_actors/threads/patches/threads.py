"""Threads that a run's threads start."""

import _thread
import concurrent.futures.thread
import re
import sys
import threading
from collections.abc import Callable
from typing import Any

import pykka

from ...core.current import unwatched
from ...core.libraries.renaming import Function
from ...core.process.watchdog import WATCHDOG
from ...core.stacks import mark
from ...instrument.sites import targets
from .. import real
from ..control.dependencies import THREADS
from ..current import current
from ..exits import owners_of
from ..model import MAIN, RunState, ThreadState
from ..program import Abort
from ..records import MessageRecord
from ..steps import ControlledThread
from ..verbs import Verb
from .patching import Patch, Redirect

_ACTOR = dict(vars(pykka.Actor))
_init = threading.Thread.__init__
_THREAD_FIELDS = frozenset(vars(threading.main_thread())) - {"_target", "_args", "_kwargs"}
#: What pykka calls on an actor's thread before its first message.
_FIRST_CALLS = ("on_start", "_actor_loop", "_actor_loop_setup", "_actor_loop_running")


def _kind(thread: Any) -> str:
    """What to call a thread. Its own name will not do if that has a number, which may count all threads so far."""
    target = getattr(thread, "_target", None)
    if target is concurrent.futures.thread._worker:
        return "pool"
    if not re.search(r"\d", thread.name):
        return re.sub(r"[^\w -]", "_", thread.name)
    name = getattr(target, "__name__", "")
    return name if isinstance(name, str) and name.isidentifier() else type(thread).__name__


def _member_of(thread: Any, me: ThreadState | None) -> Any:
    if me is None:
        return None
    main = me.run.members.get(MAIN)
    if main is not None and thread is threading.main_thread():
        return main
    member = vars(thread).get("_frenzy_member")
    return member if member is not None and member.run is me.run else None


def _is_over(member: ThreadState) -> bool:
    return member.run.returned if member.name == MAIN else member.ended


def all_threads() -> list[threading.Thread]:
    """The program's threads. Ours is left out, or a program that waits for them all would wait for ever."""
    if (me := current.controlled) is not None:
        me.controller.step(me, Verb.THREADS, None, (), (THREADS,))
    threads = [each for each in real.all_threads() if current.thread is None or each.name != WATCHDOG]
    if me is None:
        return threads
    others = [each for each in threads if "_frenzy_member" not in vars(each) or _member_of(each, me) is None]
    return others + [each.thread for each in me.controller.threads[1:] if not each.ended]


def active_count() -> int:
    return len(all_threads())


def _actor_of(thread: Any, run: RunState) -> Any:
    """The run's actor whose loop this thread is to run, if any."""
    if getattr(thread._target, "__name__", "") != "_actor_loop":
        return None
    actor: Any = getattr(thread._target, "__self__", None)
    return actor if getattr(getattr(actor, "actor_inbox", None), "run", None) is run else None


def _begins_by_waiting(actor: Any) -> bool:
    """Whether none of the user's code runs before its first message."""
    are_usual = all(getattr(type(actor), name) is _ACTOR[name] for name in _FIRST_CALLS)
    return are_usual and "on_start" not in getattr(actor, "__dict__", ())


class _Started:
    """A thread's `_started`, for which `start` does not wait. That saves two switches, and an actor's thread is
    pykka's own, so nobody is waiting to read its `ident`."""

    called = False

    def is_set(self) -> bool:
        return self.called

    def wait(self) -> None:
        self.called = True

    def set(self) -> None: ...

    _at_fork_reinit = set


class ThreadPatch:
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        if (member := current.thread) is not None:
            self._frenzy_hash = member.next_hash()
        unwatched(_init, self, *args, **kwargs)

    def start(self: Any) -> None:
        parent = current.thread
        if parent is None or not self._initialized or self._started.is_set() or self.ident is not None:
            unwatched(real.start, self)
            return
        run = parent.run
        body = self.run
        own = {name: vars(self)[name] for name in ("run", "_daemonic") if name in vars(self)}
        actor = _actor_of(self, run)
        first = None
        member = run.admit(parent.name_child(_kind(self)) if actor is None else actor.actor_inbox.actor_name, self)
        member.owners = parent.owners | owners_of(self)
        if actor is not None:
            member.actor = actor
            if _begins_by_waiting(actor):
                actor.actor_inbox.await_first(member)
            else:
                first = MessageRecord(
                    "start", parent.name, member.name, "start", "on_start()", parent.record, run.now(), mark()
                )
                if parent.record is not None:
                    parent.record.sent += 1
        elif self._target is concurrent.futures.thread._worker:
            member.pool = self._args[0], next(each for each in self._args if isinstance(each, real.SimpleQueue))

        if type(member) is ControlledThread and member.log is not None:
            body = _entering(self, actor, body)

        def life() -> None:
            del self.run
            vars(self).update(own)  # before any of the program's code can look
            run.live(member, lambda: _live(member, body, first))

        # It is really a daemon, so that it cannot hang the exit if it never comes back to us.
        self.run, self._frenzy_member, daemon, self._daemonic = life, member, self._daemonic, True
        if actor is not None and type(member) is ControlledThread:
            self._started = _Started()
        try:
            unwatched(real.start, self)
        except RuntimeError:
            run.refused(member)
            raise
        finally:
            self._daemonic = daemon

    def join(self: Any, timeout: float | None = None) -> None:
        me = current.thread
        other = _member_of(self, me)
        if me is None or other is None or other is me:
            unwatched(real.join, self, timeout)
        elif isinstance(me, ControlledThread):
            timeout = timeout and max(timeout, 0)
            op = me.controller.step(me, Verb.JOIN, other, (), (), other.done, timeout)
            op.place = mark()
            if not op.timed_out and other.name != MAIN:
                unwatched(real.join, self)
                other.thread = _remains_of(self)
                me.controller.joined.add(other)
        elif other.name == MAIN:
            _await_main(me, other, timeout)
        elif timeout is None:
            me.block(Verb.JOIN, other, lambda seconds: _has_ended(self, seconds), lambda: not other.ended)
        else:
            real.join(self, timeout)

    def is_alive(self: Any) -> bool:
        me = current.controlled
        if (other := _member_of(self, current.thread)) is None or sys._getframe(1).f_code.co_name == "__repr__":
            return bool(unwatched(real.is_alive, self))
        if me is not None:
            me.controller.step(me, Verb.THREAD_ALIVE, other.name, (other.done.key,))
        elif other.name != MAIN:
            return bool(unwatched(real.is_alive, self))
        return not _is_over(other)


def _entering(thread: Any, actor: object, body: Callable[[], None]) -> Callable[[], None]:
    """For a run whose shared state is watched. See instrument/sites/targets.py."""
    targets.enter_callers()
    name = "function" if isinstance(thread, threading.Timer) else "_target"
    target = vars(thread).get(name)
    stand_in = None if target is None or actor is not None else targets.as_target(target)
    methods = targets.foreign_methods(thread if actor is None else actor)
    if not methods and stand_in in (None, target):
        return body
    site = targets.site_for(thread if actor is None else actor)

    def enter() -> None:
        if stand_in is not None:
            setattr(thread, name, stand_in)
        targets.enter_methods(site, methods)
        body()

    return enter


def _remains_of(thread: threading.Thread) -> threading.Thread:
    """All that a run still needs of a thread that has been joined, so that the thread itself can be freed."""
    remains = object.__new__(threading.Thread)
    vars(remains).update({name: value for name, value in vars(thread).items() if name in _THREAD_FIELDS})
    return remains


def _await_main(me: ThreadState, main: ThreadState, timeout: float | None) -> None:
    """On real threads. The real main thread outlasts the run, so joining that would never end."""

    def attempt(seconds: float) -> bool:
        give_up = real.clock() + seconds
        while not me.run.returned and (left := give_up - real.clock()) > 0:
            real.sleep(min(left, 0.01))
        return me.run.returned

    if timeout is None:
        me.block(Verb.JOIN, main, attempt, lambda: not me.run.returned)
    else:
        attempt(timeout)


def _has_ended(thread: threading.Thread, seconds: float) -> bool:
    real.join(thread, seconds)
    return not real.is_alive(thread)


def _live(member: ThreadState, body: Callable[[], None], first: MessageRecord | None) -> None:
    if first is not None:
        member.begin(first)
    try:
        body()
    except SystemExit:
        pass
    except BaseException as error:
        if member.is_free:
            raise
        if isinstance(error, Abort) or member.run.over:
            raise Abort from None
        member.run.crashed(member, error)
        if member.run.calls_excepthook and not member.run.closing:
            threading.excepthook(threading.ExceptHookArgs((type(error), error, error.__traceback__, member.thread)))
    if member.actor is not None:
        member.finish()
        member.actor.actor_inbox.close()


def _bare_start(original: Function) -> Function:
    def start(function: Any, args: Any, kwargs: Any = None, /) -> Any:
        """`_thread.start_new_thread`. It is a daemon that `threading` does not list."""
        if current.controlled is None or not callable(function) or type(args) is not tuple:
            return original(function, args, *([] if kwargs is None else [kwargs]))

        def run() -> None:
            listed = threading._active  # type: ignore[attr-defined]
            del listed[thread.ident]
            try:
                function(*args, **kwargs or {})
            finally:
                listed[thread.ident] = thread

        run.__name__ = getattr(function, "__name__", "thread")
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread.ident

    return start


def _bare_count(original: Function) -> Function:
    def count() -> Any:
        """A thread hands its turn on a moment before it really ends."""
        if (me := current.controlled) is not None:
            me.controller.step(me, Verb.THREADS, None, (), (THREADS,))
            for each in me.controller.threads:
                if each.ended:
                    unwatched(real.join, each.thread)
        return original()

    return count


BARE: list[Patch] = [Redirect(_thread, "start_new_thread", _bare_start), Redirect(_thread, "_count", _bare_count)]
