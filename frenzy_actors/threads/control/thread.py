"""A thread that runs only in its turn, and what it does with a lock."""

from typing import TYPE_CHECKING

from ...core.stacks import mark
from .. import real
from ..model import ThreadState
from ..primitives import VisibleLock
from ..records import MessageRecord
from ..steps import Gate, Op
from ..verbs import Verb, Wait

if TYPE_CHECKING:
    from .controller import ThreadController


class ControlledThread(ThreadState):
    def __init__(self, controller: "ThreadController", name: str) -> None:
        super().__init__(controller, name)
        self.controller = controller
        #: It sleeps on this until its turn.
        self.turn = real.Lock()
        self.turn.acquire()
        #: Whether it is in our code, where it can be woken, and not in its own.
        self.parked = True
        self.count = 0
        #: The operation that it offers or is blocked on, and the last that it took.
        self.op: Op | None = None
        self.last: Op | None = None
        #: Open once it has ended.
        self.done = Gate(("thread", name), lambda: self.ended)
        #: The message that it is about to put in a mailbox.
        self.sending: MessageRecord | None = None
        #: How many imports it is inside, and how often it has slept in them.
        self.importing = self.import_sleeps = 0
        #: The lock of a module that another thread is importing.
        self.awaits_import: object = None
        #: Whether the run went on without it, while it was blocked in native code.
        self.stalled = False
        self.clock_reads = 0
        self.aborts = self.count_after_the_end = 0

    def wait(self) -> Wait | None:
        op = self.op
        if op is None or op.gate is None or op.gate.open or op.deadline is not None:
            return None
        return Wait(op.verb, op.what)

    def gate_of(self, lock: VisibleLock) -> Gate:
        gate: Gate | None = self.controller.states.get(id(lock.real))
        if gate is None:
            gate = self.controller.states[id(lock.real)] = Gate(lock.key or id(lock.real), lock.is_free)
        return gate

    def is_quiet(self, lock: VisibleLock) -> bool:
        """A quiet lock is part of a step, unless a run has shown that a thread may take a step while it holds one."""
        return lock.quiet and f"quiet:{lock.key}" not in self.controller.hot

    def acquire(self, lock: VisibleLock, timeout: float | None) -> bool:
        controller, gate = self.controller, self.gate_of(lock)
        if self.is_quiet(lock) and lock.holder is None:
            controller.touch(self, writes=(gate.key,))
            lock.taken_in = self.last
        else:
            op = controller.step(self, Verb.LOCK, lock, (), (gate.key,), gate, timeout)
            op.place, lock.taken_in = mark(), None
            if op.timed_out:
                op.reads, op.writes = (gate.key,), ()
                return False
        lock.real.acquire()
        lock.taken_by(self)
        controller.changed(self, gate)
        return True

    def release(self, lock: VisibleLock) -> None:
        if self.controller.over:
            super().release(lock)
            return
        gate, op = self.gate_of(lock), self.last
        if not self.is_quiet(lock):
            self.controller.step(self, Verb.RELEASE, lock, (), (gate.key,))
        elif op is not None and op is lock.taken_in and gate.key in op.writes:
            # Taken and released within a step: that commutes with others which do the same.
            writes = list(op.writes)
            writes.remove(gate.key)
            op.writes = tuple(writes)
            self.controller.touch(self, reads=(gate.key,))
        else:
            self.controller.touch(self, writes=(gate.key,))
            if isinstance(lock.key, str) and not self.importing:
                self.controller.discover(f"quiet:{lock.key}")
        lock.let_go()
        lock.real.release()
        self.controller.changed(self, gate)
