"""What a controlled run is made of: threads that go only in their turn, the operations that they offer as steps, the
conditions that those wait for, and the interface of the controller that picks among them."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NoReturn

from ..core.choice import MAIL, PAUSE, Action, Bounds, Fault, LockUse, Step
from ..core.failure import RunFailure
from ..core.stacks import Mark, mark
from ..instrument.races.access import Access
from ..instrument.races.log import Log
from . import real
from .deadlock import wait_text
from .loop_model import Loop, Loops
from .model import RunState, Subject, TaskState, ThreadState, VisibleLock, Wait, phrase
from .records import MessageRecord
from .verbs import Verb

#: The names of the resources that a step touches. A resource has the same name in every run.
Keys = tuple[Hashable, ...]
#: Each reading of a clock is later than the last. Programs divide by the time that has passed, and `elapsed >= 0.1`
#: must survive rounding.
READ_SECONDS = 1e-6
_FIXED_TOPICS: dict[Verb, Hashable] = {
    **dict.fromkeys((Verb.BEGIN, Verb.END, Verb.JOIN, Verb.IMPORT, Verb.IDLE)),
    **dict.fromkeys((Verb.ANSWER, Verb.REPLY, Verb.MAY_SEND, Verb.REGISTER, Verb.UNREGISTER)),
    **dict.fromkeys((Verb.SEND, Verb.MAIL, Verb.DRAIN, Verb.ALIVE, Verb.STOP, Verb.LOOK_UP), MAIL),
    **dict.fromkeys((Verb.SLEEP, Verb.SPIN), PAUSE),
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

    __slots__ = ("__dict__", "gate", "owner", "verb", "what")

    # Defaults stand in the class, in place of `Step`'s slots, since most steps keep them and a run makes many.
    faults: Sequence[Fault] = ()
    due = epoch = latest = 0.0
    fault: Fault | None = None
    at: float | None = None
    previous_acquire: Step | None = None
    enabler: Step | None = None
    deadline: float | None = None
    timed_out = False
    #: The message that it took from the mailbox, or the reply that it gave.
    record: MessageRecord | None = None
    place: Mark | None = None
    #: When it was last offered, and its place among timers that are due at once.
    since = 0.0
    serial = 0
    #: For a step of an event loop's own, the task that it is for.
    task: TaskState | None = None

    def __init__(
        self,
        owner: "ControlledThread",
        verb: Verb,
        what: Subject = None,
        reads: Keys = (),
        writes: Keys = (),
        gate: Gate | None = None,
    ) -> None:
        self.actor = self.lane = name = owner.name
        count = owner.count = owner.count + 1
        self.name = f"{name}:{count}"
        self.after = () if owner.last is None else (owner.last,)
        self.reads = reads
        self.writes = writes
        self.owner = owner
        self.verb = verb
        self.what = what
        self.gate = gate

    @property
    def message(self) -> MessageRecord:
        """What it sends, answers or awaits the reply to."""
        assert isinstance(self.what, MessageRecord)
        return self.what

    @property
    def is_racy(self) -> bool:
        return self.verb is Verb.READ or self.verb is Verb.WRITE

    @property
    def topic(self) -> Hashable:
        if self.verb in _FIXED_TOPICS or self.is_of_a_loop:
            return _FIXED_TOPICS.get(self.verb)
        if isinstance(self.what, Access):
            return self.what.site.where.container
        key = self.gate.key if self.gate is not None else next(iter(self.writes or self.reads), None)
        is_an_address = (key[0] if type(key) is tuple else key) in self.owner.controller.states
        return "older than the run" if is_an_address else key

    @property
    def spot(self) -> Hashable:
        if isinstance(self.what, Access):
            return self.verb, self.what.site.name, self.what.site.where.line
        place = self.place
        return self.verb, None if place is None else (place[0].co_qualname, place[0].co_firstlineno, place[1])

    @property
    def lock_use(self) -> LockUse | None:
        if self.verb is Verb.RELEASE:
            return LockUse("releases", self.what)
        if self.verb is Verb.LOCKED or (self.verb is Verb.LOCK and self.deadline is not None):
            return LockUse("tries", None if self.timed_out or self.verb is Verb.LOCKED else self.what)
        return LockUse("takes", self.what) if self.verb is Verb.LOCK else None

    @property
    def is_blocked(self) -> bool:
        return self.owner.op is self and self.gate is not None and not self.gate.open

    def __str__(self) -> str:
        return f"{self.actor}'s {self.noun()}"

    def noun(self) -> str:
        if self.verb is Verb.MAIL and (record := self.record or next(iter(self.owner.mail()), None)):
            return f"handling of {record.text} from {record.sender}"
        if self.verb is not Verb.SLEEP and self.deadline is not None and (self.timed_out or self.is_blocked):
            return f"timeout in waiting for {wait_text(self.owner, Wait(self.verb, self.what))}"
        return phrase(self.verb.noun, self.owner, self.what)


class ControlledThread(ThreadState):
    def __init__(self, controller: "Controller", name: str) -> None:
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
        self.importing = 0
        self.import_sleeps = 0
        #: The lock of a module that another thread is importing.
        self.awaits_import: object = None
        #: Whether the run went on without it, while it was blocked in native code.
        self.stalled = False
        self.clock_reads = 0
        self.aborts = 0
        self.count_after_the_end = 0
        #: The run's accesses to shared state, if that is watched.
        self.log: Log | None = None
        #: The event loop in whose turn it is.
        self.loop: Loop | None = None

    @property
    def is_alone(self) -> bool:
        return len(self.run.members) == 1

    @property
    def is_unrivalled(self) -> bool:
        return len(self.controller.joined) == len(self.controller.threads) - 1

    @property
    def is_only_accessing(self) -> bool:
        """Whether its latest step was no operation on a lock, a queue or the like."""
        return self.last is not None and isinstance(self.last.what, Action)

    def wait(self) -> Wait | None:
        op = self.op
        if op is None or op.gate is None or op.gate.open or op.deadline is not None:
            return None
        return Wait(op.verb, op.what)

    def tasks(self) -> Sequence[TaskState]:
        return () if self.loop is None else self.loop.tasks()

    def gate_of(self, lock: VisibleLock) -> Gate:
        gate: Gate | None = self.controller.states.get(id(lock.real))
        if gate is None:
            gate = self.controller.states[id(lock.real)] = Gate(lock.key or id(lock.real), lock.is_free)
        return gate

    def is_quiet(self, lock: VisibleLock) -> bool:
        """A quiet lock is part of a step, unless a run has shown that a thread may take a step while it holds one."""
        return lock.quiet and f"quiet:{lock.key}" not in self.controller.switch_points

    def acquire(self, lock: VisibleLock, timeout: float | None) -> bool:
        controller = self.controller
        gate = self.gate_of(lock)
        if self.is_quiet(lock) and lock.holder is None:
            controller.touch(self, writes=(gate.key,))
            lock.taken_in = self.last
        else:
            op = controller.step(self, Verb.LOCK, lock, (), (gate.key,), gate, timeout)
            op.place = mark()
            lock.taken_in = None
            if op.timed_out:
                op.reads = (gate.key,)
                op.writes = ()
                return False
        lock.real.acquire()
        lock.taken_by(self)
        controller.changed(self, gate)
        return True

    def release(self, lock: VisibleLock) -> None:
        if self.controller.over:
            super().release(lock)
            return
        gate = self.gate_of(lock)
        op = self.last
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


@dataclass
class SystemFacts:
    """What the patches have found out about a run's dealings with the operating system."""

    #: The names of the run's own descriptors and addresses. A child process may share any of them.
    own: set[Hashable] = field(default_factory=set)
    #: The addresses that the run listens at, and that none of its threads has reached.
    unvisited: set[Hashable] = field(default_factory=set)
    has_children: bool = False
    uses_network: bool = False
    #: A package that runs an event loop of its own.
    foreign_loop: str | None = None


@dataclass
class Clock:
    #: What `time.time` and `time.monotonic` read at the start.
    origins: tuple[float, float]
    reads: int = 0
    #: While this is above 0, the run has one thread, its clocks are the real ones, and it may wait for so long.
    real_seconds_left: float = 0.0
    has_read_real_time: bool = False

    def seconds(self, now: float, more_reads: float = 0) -> float:
        """What it has gained since the start, at this time of the run."""
        return now + (self.reads + more_reads) * READ_SECONDS


class Controller(RunState):
    """All that a patch, an observer or a program may ask of a controlled run. control/controller.py implements it."""

    #: Every thread that it has had, oldest first, and the steps so far.
    threads: list[ControlledThread]
    main: ControlledThread
    joined: set[ThreadState]
    steps: list[Op]
    #: The state of each lock, queue and the like, by its id. Each entry keeps its object alive.
    states: dict[int, Any]
    system: SystemFacts
    clock: Clock
    #: The crashes that the bounds allowed.
    crashes: list[RunFailure]
    #: Random search skips the chooser when only one step is enabled, and records no dependencies.
    is_sampling: bool
    #: The places at which this run switches threads besides the usual ones.
    switch_points: frozenset[str]
    bounds: Bounds
    #: Whether an asyncio loop's turns are steps, and the loops once one has been met.
    models_loops: bool
    loops: Loops | None
    #: Whether the chooser needs each step's `forks`.
    wants_forks: bool

    def excuses(self, error: BaseException) -> bool:
        """Whether an exception is the search's own doing, and so no crash."""
        return self.loops is not None and self.loops.excuses(error)

    @abstractmethod
    def step(
        self,
        me: ControlledThread,
        verb: Verb,
        what: Subject = None,
        reads: Keys = (),
        writes: Keys = (),
        gate: Gate | None = None,
        timeout: float | None = None,
    ) -> Op:
        """Offer an operation, and return when it is chosen: with its gate open, or else `timed_out`."""

    @abstractmethod
    def offer(self, op: Op) -> None:
        """Offer an event loop's step, which never waits. Return when it is chosen, and its hold-up is over."""

    @abstractmethod
    def touch(self, me: ControlledThread, reads: Keys = (), writes: Keys = ()) -> None:
        """Add to what the step in progress touches, for an operation that needs no step of its own."""

    @abstractmethod
    def changed(self, me: ControlledThread, gate: Gate) -> None:
        """The step in progress has written to what a gate tests."""

    @abstractmethod
    def await_system(
        self,
        me: ControlledThread,
        verb: Verb,
        what: str,
        is_ready: Callable[[], object],
        timeout: float | None,
        *,
        own: bool,
    ) -> bool:
        """Take a step once `is_ready()`. False if the time ran out first. See control/os_waits.py."""

    @abstractmethod
    def act_on_system(self, me: ControlledThread, verb: Verb, what: str) -> None:
        """Take a step that may end another thread's wait for the operating system."""

    @abstractmethod
    def begin_with(self, member: ControlledThread, verb: Verb, what: Subject, writes: Keys, gate: Gate) -> Op:
        """Make a wait the first step of a thread that is about to start, so that it is not woken until then."""

    @abstractmethod
    def learn(self, key: Hashable, matters: bool = True) -> None:
        """From now on, every run counts this resource. See control/dependencies.py."""

    @abstractmethod
    def has_learned(self, key: Hashable) -> bool: ...

    @abstractmethod
    def discover(self, place: str) -> None:
        """Later runs must switch threads there."""

    @abstractmethod
    def note_clock_read(self, me: ControlledThread) -> None: ...

    @abstractmethod
    def note_blocked(self) -> None:
        """For a chooser that stops ordering steps here. A thread that waits for a lock might have won it."""

    @abstractmethod
    def has_ready_step(self) -> bool: ...

    @abstractmethod
    def has_timers(self) -> bool: ...

    @abstractmethod
    def deadlines(self) -> list[float]:
        """When the first few sleeps and timeouts of threads end."""

    @abstractmethod
    def has_rivals(self, me: ControlledThread) -> bool:
        """Whether another thread is ready, or has been since the run last waited for the clock."""

    @abstractmethod
    def note_concurrency(self) -> None:
        """The program has started a thread, or a second task or the like. See `AsUsual`."""

    @abstractmethod
    def allows(self, crash: RunFailure) -> bool:
        """Whether the bounds allow a crash, which is then noted."""

    @abstractmethod
    def allow_steps(self, steps: int) -> None:
        """The run is stuck after so many more."""

    @abstractmethod
    def unpin(self) -> None:
        """The program is about to see, or to pass on, that the run's threads share one core."""

    @abstractmethod
    def aside(self) -> AbstractContextManager[object]:
        """In this block the thread whose turn it is is neither controlled nor timed."""

    @abstractmethod
    def close(self, failure: RunFailure | None) -> None:
        """Give the verdict, and let the threads tidy up. The first stands."""

    @abstractmethod
    def fail(self, failure: RunFailure) -> None:
        """End the run, from the thread whose turn it is. That thread is unwound."""

    @abstractmethod
    def unwind(self, me: ControlledThread) -> NoReturn:
        """For a thread that finds that the run is over."""
