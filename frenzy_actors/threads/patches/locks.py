"""Locks that a run can see. `Condition`, `Semaphore` and `Barrier` are built on them, and so come for free.

Outside a run, each passes straight through to a real lock. In one, the thread's `acquire` and `release` do the work.
"""

import _thread
import inspect
import sys
import threading
from typing import Any, Self

from ...core.libraries.renaming import Rename
from ...core.origin import is_program
from ...core.stacks import mark, module_of
from .. import real
from ..current import current, note_outsider
from ..model import Primitive, VisibleLock
from ..steps import Gate
from ..timeouts import as_number
from ..verbs import Verb
from .patching import Patch, Posing, Wrapper

#: The other locks of the standard library, pykka and pytest, such as logging's, are quiet.
_LOUD = ("threading", "queue", "concurrent", "sched", "frenzy_actors")


class BaseLock(Wrapper, VisibleLock):
    _make: Any = staticmethod(real.Lock)

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        inner = cls._make(*args, **kwargs)
        if current.raw:
            return inner
        caller = sys._getframe(1)
        maker = module_of(caller)
        file = caller.f_code.co_filename
        lock = cls.around(inner, quiet=not is_program(file) and maker.partition(".")[0] not in _LOUD)
        if lock.quiet:  # made on first use, as often as not, so it must not disturb the count of what is made
            lock.key = maker
        elif (member := current.thread) is not None:
            lock.key = member.next_key()
        return lock

    @classmethod
    def around(cls, lock: Any, *, quiet: bool) -> Self:
        self = object.__new__(cls)
        self.real = lock
        self.quiet = quiet
        return self

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        member = current.thread
        if member is None:
            if not self.quiet:
                note_outsider(self.real)
            return bool(self.real.acquire(blocking, timeout))
        if timeout != -1:
            timeout = as_number(timeout)
        if timeout != -1 and not (blocking and 0 <= timeout <= threading.TIMEOUT_MAX):
            return bool(self.real.acquire(blocking, timeout))  # which says what is wrong
        if self.owned and self.holder is member:
            self.depth += 1
            return bool(self.real.acquire())
        return member.acquire(self, 0 if not blocking else None if timeout == -1 else timeout)

    def release(self) -> None:
        member = current.thread
        holder = self.holder
        if self.owned and (holder is not member or self.depth > 1):
            if holder is not None and holder is member:
                self.depth -= 1
            elif member is not None and member.run.over:  # it was unwound before it had the lock back
                return
            self.real.release()
        elif member is None:
            self.let_go()
            self.real.release()
        else:
            member.release(self)

    def locked(self) -> bool:
        if (me := current.controlled) is not None and not self.quiet:
            me.controller.step(me, Verb.LOCKED, self, (me.gate_of(self).key,))
        return bool(self.real.locked())

    def __enter__(self) -> bool:
        self.acquire()
        self.scoped = True
        return True

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _at_fork_reinit(self) -> None:
        self.holder = None
        self.real._at_fork_reinit()

    # What `Condition` asks of a lock.

    def _is_owned(self) -> bool:
        return bool(self.real._is_owned() if self.owned else self.real.locked())

    def _release_save(self) -> Any:
        if self.owned and self.holder is None:
            return self.real._release_save()
        depth = self.depth if self.owned else 1
        for _ in range(depth):
            self.release()
        return depth

    def _acquire_restore(self, saved: Any) -> None:
        if not isinstance(saved, int):
            self.real._acquire_restore(saved)
        elif current.thread is None or not current.thread.run.over:
            for _ in range(saved):
                self.acquire()


class Lock(BaseLock, metaclass=Posing):
    genuine = real.LockType

    def acquire_lock(self, blocking: bool = True, timeout: float = -1) -> bool:
        return self.acquire(blocking, timeout)

    def release_lock(self) -> None:
        self.release()

    def locked_lock(self) -> bool:
        return self.locked()


class RLock(BaseLock, metaclass=Posing):
    genuine = real.RLock
    __signature__ = inspect.signature(threading.RLock)
    owned = True
    _make = staticmethod(real.RLock)

    if not hasattr(real.RLock, "locked"):  # before Python 3.14

        @property
        def locked(self) -> Any:
            return self.real.locked

    def _recursion_count(self) -> int:
        return int(self.real._recursion_count())


class _Waiter(BaseLock):
    """The lock on which a `Condition` puts a thread to sleep. Nobody else has it yet when it is first taken."""

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        me = current.controlled
        if me is None or self.depth == 0:
            self.depth = 1
            taken = bool(self.real.acquire(blocking, timeout))
            if me is not None:
                me.controller.states[id(self.real)] = Gate((me.name, me.count), self.is_free)
            return taken
        gate = me.gate_of(self)
        op = me.controller.step(
            me, Verb.CONDITION, None, (), (), gate, 0 if not blocking else None if timeout < 0 else timeout
        )
        op.place = mark()
        return not op.timed_out

    def release(self) -> None:
        if (me := current.controlled) is None or me.controller.over:
            super().release()
            return
        gate = me.gate_of(self)
        me.controller.touch(me, writes=(gate.key,))  # no step, since the condition's own lock is held
        self.real.release()
        me.controller.changed(me, gate)


def make_waiter() -> Any:
    """In place of `threading._allocate_lock`, which the `RLock` that is written in Python calls too."""
    if current.controlled is None:
        return real.Lock()
    return _Waiter.around(real.Lock(), quiet=False) if sys._getframe(1).f_code is real.wait.__code__ else Lock()


_WAITS_IN = {"Event.wait": Verb.EVENT, "Queue.get": Verb.GET, "Queue.put": Verb.PUT, "Queue.join": Verb.TASKS}


def condition_wait(self: Any, timeout: float | None = None) -> bool:
    member = current.thread
    if member is None or timeout is not None or current.controlled is not None:
        return real.wait(self, timeout)
    verb = _WAITS_IN.get(sys._getframe(1).f_code.co_qualname, Verb.CONDITION)
    member.block(verb, Primitive(self), lambda seconds: real.wait(self), lambda: self._waiters)
    return True


def give_to(condition: Any, lock: BaseLock) -> None:
    """Have a `Condition` use a stand-in for its lock."""
    condition._lock = lock
    for name in ("acquire", "release", "_release_save", "_acquire_restore", "_is_owned"):
        setattr(condition, name, getattr(lock, name))


def is_real(lock: object) -> bool:
    return type(lock) is real.LockType or type(lock) is real.RLock


def adopt(lock: Any, *, quiet: bool = False) -> BaseLock:
    """Wrap a real lock that was made before the patches."""
    return (RLock if type(lock) is real.RLock else Lock).around(lock, quiet=quiet)


Lock.__module__ = RLock.__module__ = "threading"  # for tools that list a module's own names

PATCHES: list[Patch] = [
    Rename(threading, "Lock", Lock),
    Rename(threading, "RLock", RLock),
    # So that `type(lock) is LockType` holds. `_thread.RLock` must stay, since the import system calls it.
    Rename(_thread, "LockType", Lock),
    Rename(threading.Condition, "wait", condition_wait),
]
