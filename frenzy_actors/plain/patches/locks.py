"""Locks that a run can see. `Condition`, `Semaphore` and `Barrier` are built on them, and so come for free.

Each wraps a real lock, which always tells the truth, so threads outside a run can share it.
"""

import sys
from collections.abc import Hashable
from contextlib import suppress
from typing import Any, Self

from ...core.stacks import mark
from .. import real
from ..control.steps import ControlledThread, Gate, Op
from ..state import ThreadState, here

#: The standard library's other locks, such as logging's, guard nothing of the program's.
_QUIET = (sys.stdlib_module_names | {"_pytest", "pykka"}) - {"threading", "queue", "concurrent", "sched", "__main__"}


class Lock:
    #: Whether only its holder may release it.
    owned = False
    _make: Any = staticmethod(real.Lock)
    holder: ThreadState | None
    _real: Any
    #: A quiet lock is no step unless another thread holds it, which keeps runs short.
    _quiet: bool
    #: Its name among resources, unless it is older than the run.
    key: Hashable = None
    _depth: int
    _taken_in: Op | None

    def __new__(cls) -> Any:
        if here.raw:
            return cls._make()
        maker = sys._getframe(1).f_globals.get("__name__", "")
        lock = cls.around(cls._make(), quiet=maker.partition(".")[0] in _QUIET)
        if lock._quiet:  # made on first use, as often as not, so it must not disturb the count of what is made
            lock.key = maker
        elif (member := here.member) is not None:
            lock.key = member.next_key()
        return lock

    @classmethod
    def around(cls, lock: Any, *, quiet: bool) -> Self:
        self = object.__new__(cls)
        self._real, self._quiet = lock, quiet
        self.holder, self._depth, self._taken_in = None, 0, None
        return self

    def __repr__(self) -> str:
        return repr(self._real)

    def _is_free(self) -> bool:
        return self.holder is None if self.owned or self._quiet else not self._real.locked()

    def _gate(self, me: ControlledThread) -> Gate:
        gate: Gate | None = me.controller.states.get(id(self._real))
        if gate is None:
            gate = me.controller.states[id(self._real)] = Gate(self.key or id(self._real), self._is_free)
        return gate

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        member = here.member
        if member is None or (timeout != -1 and (timeout < 0 or not blocking)):  # the real lock says what is wrong
            return bool(self._real.acquire(blocking, timeout))
        if self.owned and self.holder is member:
            self._depth += 1
            return bool(self._real.acquire())
        if (me := here.controlled) is not None:
            return self._acquire_in_turn(me, 0 if not blocking else None if timeout == -1 else timeout)
        if not self._real.acquire(False):
            if blocking and timeout == -1:
                member.block("lock", self, lambda seconds: self._real.acquire(True, seconds), lambda: self.holder)
            elif not self._real.acquire(blocking, timeout):
                return False
        self._taken_by(member)
        return True

    def _acquire_in_turn(self, me: ControlledThread, timeout: float | None) -> bool:
        controller, gate = me.controller, self._gate(me)
        if self._quiet and self.holder is None:
            controller.touch(me, writes=(gate.key,))
            self._taken_in = me.last
        else:
            op = controller.step(me, "lock", self, (), (gate.key,), gate, timeout)
            op.place, self._taken_in = mark(), None
            if op.timed_out:
                op.reads, op.writes = (gate.key,), ()
                return False
        self._real.acquire()
        self._taken_by(me)
        controller.changed(me, gate)
        return True

    def _taken_by(self, member: ThreadState) -> None:
        self.holder, self._depth = member, 1
        member.held.append(self)

    def release(self) -> None:
        me, holder = here.controlled, self.holder
        if self.owned and (holder is not here.member or self._depth > 1):
            if holder is not None and holder is here.member:
                self._depth -= 1
            elif here.member is not None and here.member.run.over:  # it was unwound before it had the lock back
                return
            self._real.release()
        elif me is None or me.controller.over:
            self._let_go()
            if here.member is None or not here.member.run.over or self.owned or self._real.locked():
                self._real.release()
        else:
            self._release_in_turn(me)

    def _release_in_turn(self, me: ControlledThread) -> None:
        gate, op = self._gate(me), me.last
        if not self._quiet:
            me.controller.step(me, "release", self, (), (gate.key,))
        elif op is not None and op is self._taken_in and gate.key in op.writes:
            # Taken and released within a step: that commutes with others which do the same.
            writes = list(op.writes)
            writes.remove(gate.key)
            op.writes = tuple(writes)
            me.controller.touch(me, reads=(gate.key,))
        else:
            me.controller.touch(me, writes=(gate.key,))
        self._let_go()
        self._real.release()
        me.controller.changed(me, gate)

    def _let_go(self) -> None:
        holder, self.holder = self.holder, None
        if holder is not None:
            with suppress(ValueError):
                holder.held.remove(self)

    def give_up(self, member: ThreadState) -> None:
        """Release it for a thread that was unwound."""
        if self.holder is member:
            self._let_go()
            with suppress(RuntimeError):
                for _ in range(self._depth):
                    self._real.release()

    def locked(self) -> bool:
        if (me := here.controlled) is not None and not self._quiet:
            me.controller.step(me, "locked", self, (self._gate(me).key,))
        return bool(self._real.locked())

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _at_fork_reinit(self) -> None:
        self.holder = None
        self._real._at_fork_reinit()

    # What `Condition` asks of a lock.

    def _is_owned(self) -> bool:
        return bool(self._real._is_owned() if self.owned else self._real.locked())

    def _release_save(self) -> Any:
        if self.owned and self.holder is None:
            return self._real._release_save()
        depth = self._depth if self.owned else 1
        for _ in range(depth):
            self.release()
        return depth

    def _acquire_restore(self, saved: Any) -> None:
        if not isinstance(saved, int):
            self._real._acquire_restore(saved)
        elif here.member is None or not here.member.run.over:
            for _ in range(saved):
                self.acquire()


class RLock(Lock):
    owned = True
    _make = staticmethod(real.RLock)

    def _recursion_count(self) -> int:
        return int(self._real._recursion_count())


class _Waiter(Lock):
    """The lock on which a `Condition` puts a thread to sleep. Nobody else has it yet when it is first taken."""

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        me = here.controlled
        if me is None or self._depth == 0:
            self._depth = 1
            self._real.acquire(blocking, timeout)
            if me is not None:
                me.controller.states[id(self._real)] = Gate((me.name, me.count), self._is_free)
            return True
        gate = self._gate(me)
        op = me.controller.step(
            me, "condition", None, (), (), gate, 0 if not blocking else None if timeout < 0 else timeout
        )
        op.place = mark()
        return not op.timed_out

    def _release_in_turn(self, me: ControlledThread) -> None:
        gate = self._gate(me)
        me.controller.touch(me, writes=(gate.key,))  # no step, since the condition's own lock is held
        self._real.release()
        me.controller.changed(me, gate)


def make_waiter() -> Any:
    return real.Lock() if here.controlled is None else _Waiter.around(real.Lock(), quiet=False)


_WAITS_IN = {"Event.wait": "event", "Queue.get": "get", "Queue.put": "put", "Queue.join": "tasks"}


def condition_wait(self: Any, timeout: float | None = None) -> bool:
    member = here.member
    if member is None or timeout is not None or here.controlled is not None:
        return real.wait(self, timeout)
    verb = _WAITS_IN.get(sys._getframe(1).f_code.co_qualname, "condition")
    member.block(verb, self, lambda seconds: real.wait(self), lambda: self._waiters)
    return True


def is_real(lock: object) -> bool:
    return type(lock) in _WRAPPERS


def adopt(lock: Any, *, quiet: bool = False) -> Lock:
    """Wrap a real lock that was made before the patches."""
    return _WRAPPERS[type(lock)].around(lock, quiet=quiet)


_WRAPPERS: dict[type, type[Lock]] = {type(real.Lock()): Lock, type(real.RLock()): RLock}
