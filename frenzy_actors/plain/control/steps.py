"""The baton's threads, the operations that they offer as steps, and what those wait for."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from ...core.choice import Fault, Step
from ...core.stacks import Mark
from .. import real
from ..deadlock import WAITS, wait_text
from ..records import MessageRecord
from ..state import RunState, ThreadState, Wait

#: What an operation is called, where that takes no more than its verb.
_NOUNS = {
    "begin": "start",
    "end": "end",
    "register": "registering of an actor",
    "unregister": "leaving of the registry",
    "look-up": "look at the registry",
    "stop": "stopping",
    "set": "setting of an event",
    "clear": "clearing of an event",
    "is-set": "look at an event",
    "put": "put to a queue",
    "get": "get from a queue",
    "threads": "look at the list of threads",
    "mutex": "use of a queue's mutex",
    "size": "look at a queue",
    "done": "task_done",
    "resolve": "setting of a future",
    "sleep": "waking",
}


class Gate:
    """A condition that operations wait for, such as that a lock is free, and the steps that last changed it."""

    __slots__ = ("closer", "key", "open", "opener", "test", "waiters")

    def __init__(self, key: Hashable, test: Callable[[], object]) -> None:
        self.key = key
        self.test = test
        self.open = bool(test())
        #: The step that opened it, unless another has written to it since, and the step that closed it last.
        self.opener: Op | None = None
        self.closer: Op | None = None
        self.waiters: dict[Op, None] = {}


class Op(Step):
    """A thread's next operation on something shared. The step is that, and its own code up to the one after."""

    __slots__ = ("__dict__", "controlled", "gate", "verb", "what")

    # Defaults stand in the class, in place of `Step`'s slots, since most steps keep them and a run makes many.
    faults: Sequence[Fault] = ()
    due = epoch = latest = 0.0
    fault: Fault | None = None
    at: float | None = None
    previous_acquire: Step | None = None
    deadline: float | None = None
    timed_out = False
    #: The message that it took from the mailbox, or the reply that it gave.
    record: MessageRecord | None = None
    place: Mark | None = None
    #: For a check that an actor is alive: whether that actor stopped before the thread's next step.
    overtaken = False
    #: When it was last offered, and its place among timers that are due at once.
    since = 0.0
    serial = 0

    def __init__(
        self,
        controlled: "ControlledThread",
        verb: str,
        what: Any = None,
        reads: tuple[Hashable, ...] = (),
        writes: tuple[Hashable, ...] = (),
        gate: Gate | None = None,
    ) -> None:
        self.actor = self.lane = name = controlled.name
        count = controlled.count = controlled.count + 1
        self.name = f"{name}:{count}"
        self.after = () if controlled.last is None else (controlled.last,)
        self.reads = reads
        self.writes = writes
        self.controlled = controlled
        self.verb = verb
        self.what = what
        self.gate = gate

    def __str__(self) -> str:
        return f"{self.actor}'s {self.noun()}"

    def noun(self) -> str:
        verb, what, record = self.verb, self.what, self.record
        if verb == "send":
            return f"{what.text} to {what.to}"
        if verb == "mail":
            record = record or next(iter(what.waiting()), None)
            return "next message" if record is None else f"handling of {record.text} from {record.sender}"
        if verb == "answer":
            return f"answer to {what.text} from {what.sender}"
        if verb in ("alive", "may-send", "thread-alive"):
            return f"check that {what} is alive"
        if verb == "drain":
            return "last look at its mailbox"
        if verb in ("lock", "release", "locked"):
            deed = {"lock": "taking of", "release": "release of", "locked": "look at"}[verb]
            return f"{deed} {self.controlled.run.lock_name(what)}"
        pending = self.controlled.op is self and self.gate is not None and not self.gate.open
        if verb != "sleep" and self.deadline is not None and (self.timed_out or pending):
            return f"timeout in waiting for {wait_text(self.controlled, Wait(verb, what))}"
        if verb == "reply":
            return f"receipt of {what.to}'s answer to {what.text}"
        if verb == "join":
            return f"join of {what.name}"
        return _NOUNS.get(verb) or f"wait for {WAITS[verb]}"


class ControlledThread(ThreadState):
    """A thread that runs only while it holds the baton."""

    def __init__(self, run: RunState, name: str) -> None:
        super().__init__(run, name)
        self.controller: Any = run
        #: It sleeps on this until it is handed the baton.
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
        #: The letter that it is about to put in a mailbox.
        self.sending: MessageRecord | None = None
        self.clock_reads = 0
        self.aborts = self.count_after_the_end = 0

    def wait(self) -> Wait | None:
        op = self.op
        if op is None or op.gate is None or op.gate.open or op.deadline is not None:
            return None
        return Wait(op.verb, op.what)
