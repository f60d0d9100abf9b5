"""What the recorder and the controller share: a run, its threads, and what those can wait for."""

import hashlib
import threading
import uuid
import zlib
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from types import FrameType
from typing import Any, NamedTuple, TypeAlias

from ..core.choice import Action
from ..core.failure import Kind, RunFailure, Waiting
from ..core.stacks import Mark, sites_in
from ..core.text.describe import describe_error
from ..core.text.masking import new_mask
from ..instrument.assertions import failed_assertion
from . import real
from .exits import PROGRAM, ExitHandler
from .naming import Names
from .program import Abort, call_program
from .records import MessageRecord
from .verbs import Verb

MAIN = "main"
#: The sender of whatever comes from a thread that the run did not start.
FOREIGN = "outside"
#: What a sleeping task waits for.
SLEEP = "its sleep to end"
LONGEST_NAME = 48
LONGEST_ERROR = 400
MOST_FRAMES = 6


class Shared:
    """Something that threads share, such as a lock."""

    holder: "ThreadState | None" = None
    #: Whether only its holder may release it.
    owned = False

    def name_in(self, thread: "ThreadState") -> str:
        return thread.name_of(self) or thread.run.lock_name(self)


class Primitive(Shared):
    """One of the program's queues or conditions, as the subject of an operation."""

    def __init__(self, primitive: object) -> None:
        self.object = primitive


class VisibleLock(Shared):
    """What a run knows of a lock. The `real` one always tells the truth, so threads outside the run can share it."""

    real: Any
    #: A quiet lock is no step unless another thread holds it, which keeps runs short.
    quiet = False
    #: Its name among resources, unless it is older than the run.
    key: Hashable = None
    depth = 0
    #: Whether it was taken by a `with`, so that surely nobody but its holder will release it.
    scoped = False
    #: The step in which it was taken quietly.
    taken_in: object = None

    def is_free(self) -> bool:
        return self.holder is None if self.owned or self.quiet else not self.real.locked()

    def taken_by(self, member: "ThreadState") -> None:
        if not member.is_free:
            self.holder = member
            self.depth = 1
            self.scoped = False
            member.held.append(self)

    def let_go(self) -> None:
        holder = self.holder
        self.holder = None
        if holder is not None:
            with suppress(ValueError):
                holder.held.remove(self)


#: What an operation is about. A string is an actor's name.
Subject: TypeAlias = "MessageRecord | ThreadState | TaskState | Shared | Action | str | None"


class Wait(NamedTuple):
    verb: Verb
    what: Subject


def phrase(form: str, thread: "ThreadState", what: Subject) -> str:
    """Fill in a verb's noun or its wait."""
    if "{" not in form or isinstance(what, MessageRecord | str | None):
        return form.format(what)
    if isinstance(what, Action):
        return form.format(what.name)
    return form.format(what.name_in(thread) if isinstance(what, Shared) else what.title)


class TaskState(ABC):
    """An asyncio task of a run."""

    #: What a trace calls it, among its threads.
    name: str
    #: Whether it only does a runner's own work, and whether any of its code has run.
    is_chore: bool
    has_started: bool

    @property
    @abstractmethod
    def title(self) -> str:
        """What the user calls it."""

    @abstractmethod
    def frames(self) -> list[FrameType]:
        """Those of its coroutines, outermost first."""

    @abstractmethod
    def frame(self) -> FrameType | None:
        """The one with the user's `await`."""

    def place(self) -> Mark | None:
        frame = self.frame()
        return None if frame is None else (frame.f_code, max(frame.f_lasti, 0))

    @abstractmethod
    def is_cancelled(self) -> bool:
        """Whether it is about to get a `CancelledError`."""

    @abstractmethod
    def waiting(self) -> Waiting: ...


class ThreadState(ABC):
    """A thread of a run. Its name, and all that it makes, depend on who started it and not on the schedule."""

    def __init__(self, run: "RunState", name: str) -> None:
        self.run = run
        self.name = name
        self.thread = threading.current_thread()
        #: For an actor's thread: the actor, and the message that it is handling.
        self.actor: Any = None
        self.record: MessageRecord | None = None
        #: Whether it is an actor that waits for mail.
        self.idle = False
        self.ended = False
        #: Whether it has outlived its run, and goes on as any thread does.
        self.is_free = False
        #: For a worker of a thread pool, a weak reference to the pool, and the pool's queue.
        self.pool: Any = None
        #: Whose exit handlers may count on it. See exits.py.
        self.owners: set[str] = set()
        #: On real threads, the future that it waits for.
        self.future: Any = None
        self.held: list[VisibleLock] = []
        #: Whether it runs an event loop that is polling, so that what it waits for is what its tasks do.
        self.is_polling = False
        self._hash = zlib.crc32(name.encode())
        self._made = self._hashed = self._uuids = self._handled = 0
        self._children: dict[str, int] = {}

    @abstractmethod
    def wait(self) -> Wait | None:
        """What it is blocked on, if that has no timeout."""

    @abstractmethod
    def acquire(self, lock: VisibleLock, timeout: float | None) -> bool: ...

    def release(self, lock: VisibleLock) -> None:
        lock.let_go()
        if not self.run.over or lock.owned or lock.real.locked():  # or it was unwound before it had the lock back
            lock.real.release()

    def block(
        self, verb: Verb, what: Subject, attempt: Callable[[float], object], pending: Callable[[], object]
    ) -> None:
        """On real threads: wait until `attempt(seconds)` succeeds. It is in vain for as long as `pending()`."""
        raise NotImplementedError

    @cached_property
    def title(self) -> str:
        """What the user calls it."""
        is_own = self.actor is None and self.name != MAIN and self.thread is not None
        return self.run.names.of_thread(self.name, self.thread) if is_own else self.name

    def name_of(self, shared: object) -> str | None:
        """What the user calls an object that this thread is using. Once the run is over, no new name is found."""
        users = () if self.run.closing else (self.run.members.get(MAIN, self), self)
        return self.run.names.of(shared, [each.thread for each in users])

    def tasks(self) -> Sequence[TaskState]:
        """Those of the loop that it is running."""
        return ()

    def mail(self) -> list[MessageRecord]:
        return [] if self.actor is None else self.actor.actor_inbox.waiting()

    def is_idle_worker(self) -> bool:
        wait = self.wait() if self.pool is not None else None
        return wait is not None and isinstance(wait.what, Primitive) and wait.what.object is self.pool[1]

    def name_child(self, kind: str) -> str:
        count = self._children[kind] = self._children.get(kind, int(kind in (MAIN, FOREIGN))) + 1
        own = kind if count == 1 else f"{kind}#{count}"
        if self.name == MAIN:
            return own
        if len(self.name) > LONGEST_NAME:  # each timer of a chain starts the next
            return f"{self.name.partition('/')[0]}/{hashlib.sha256(self.name.encode()).hexdigest()[:10]}/{own}"
        return f"{self.name}/{own}"

    def name_task(self, kind: str) -> str:
        """The first task that is called as its thread is, such as `main`, goes by the one name with it."""
        if kind == self.name and "" not in self._children:
            self._children[""] = 1
            return kind
        return self.name_child(kind)

    def next_key(self) -> int:
        """A number for the next thing that it makes, which names that among the resources of a run."""
        self._made += 1
        return (self._made << 32) + (self._hash + self._made * 2654435761) % (1 << 32)

    def next_hash(self) -> int:
        """A hash for the next actor or thread that it makes, whichever tool is watching."""
        self._hashed += 1
        return zlib.crc32(b"%d %d" % (self.run.seed, self._hashed), self._hash) or 1

    def next_uuid(self) -> uuid.UUID:
        self._uuids += 1
        digest = hashlib.blake2s(f"{self.run.seed} {self.name} {self._uuids}".encode()).digest()
        return uuid.UUID(int=int.from_bytes(digest[:16]), version=4)

    def begin(self, record: MessageRecord) -> None:
        self.record = record
        record.t = self.run.now()
        record.rank = self._handled = self._handled + 1
        self.run.note(record)

    def finish(self) -> None:
        """End the handling of a message, if one is in hand."""
        record = self.record
        self.record = None
        if record is not None:
            now = self.run.now()
            record.dur = now - record.t
            record.message = record.reply_to = None
            if record.n:  # its line was written while the handler ran
                last = MessageRecord(
                    "finish", self.name, self.name, record.type, record.text, record, now, t=now, dur=0.0
                )
                last.crashed = record.crashed
                self.run.note(last)


class RunState(ABC):
    """One run of a plain program, while it lasts."""

    #: Whether a thread's crash that does not end the run goes to `threading.excepthook`, as it would without us.
    calls_excepthook = True

    def __init__(self, seed: int, keep_values: bool) -> None:
        self.seed = seed
        self.mask = new_mask(keep_values)
        #: The threads that have not ended, oldest first.
        self.members: dict[str, ThreadState] = {}
        #: The messages, in the order in which their handlers began.
        self.records: deque[MessageRecord] = deque()
        self.failure: RunFailure | None = None
        self.caller = threading.get_ident()
        #: How long after the start the verdict came.
        self.seconds = 0.0
        #: Set once the verdict is in. What follows is tidying up, and is neither recorded nor judged.
        self.closing = False
        #: Set once the function has returned. To the other threads, the main one has then ended.
        self.returned = False
        #: Set once its threads are to unwind.
        self.over = False
        #: Stands in for pykka's list, so that `stop_all` reaches no actor outside the run.
        self.registry: list[Any] = []
        self.registry_lock: Any = real.RLock()
        #: The exit handlers that were registered in it, oldest first.
        self.at_exit: list[ExitHandler] = []
        self.names = Names(new_mask(keep_values))  # its own, since names are looked for at no fixed point of a run
        self._lock_numbers: dict[int, int] = {}

    @abstractmethod
    def now(self) -> float:
        """Seconds since the run began."""

    @abstractmethod
    def admit(self, name: str, thread: threading.Thread) -> ThreadState:
        """Take in a thread that is about to start."""

    @abstractmethod
    def live(self, member: ThreadState, body: Callable[[], None]) -> None:
        """The whole life of a thread, on that thread."""

    @abstractmethod
    def crashed(self, member: ThreadState, error: BaseException) -> None:
        """An actor or a thread has died of an exception."""

    @abstractmethod
    def exited(self, member: ThreadState, call: str, status: int | None) -> None:
        """A thread would end the whole process at once. This does not return."""

    def outlasts_its_end(self) -> bool:
        """Whether the process goes on with the threads and the state that this run leaves, as after a usual test."""
        return False

    def next_exit_handler(self, *, before_threads: bool = False) -> ExitHandler | None:
        """The newest that this run has yet to call."""
        if not self.at_exit or self.outlasts_its_end():
            return None
        owners = {PROGRAM}.union(*(each.owners for each in list(self.members.values()) if each.pool is None))
        for handler in reversed(self.at_exit):
            if handler.call is not None and handler.before_threads == before_threads and handler.owner in owners:
                return handler
        return None

    def run_exit_handlers(self, main: ThreadState, *, before_threads: bool = False) -> None:
        while (handler := self.next_exit_handler(before_threads=before_threads)) is not None:
            try:
                call_program(handler)
            except (KeyboardInterrupt, Abort):
                raise
            except BaseException as error:
                if self.over:
                    raise
                if not isinstance(error, SystemExit):
                    self.crashed(main, error)

    def used_by_outsider(self, primitive: object) -> None:  # noqa: B027
        """See `note_outsider`."""

    def refused(self, member: ThreadState) -> None:
        """The system would not start a thread."""
        del self.members[member.name]

    def intruded(self, actor: str) -> None:  # noqa: B027
        """A thread outside the run sends to one of its actors."""

    def note(self, record: MessageRecord) -> None:
        if not self.closing:
            self.records.append(record)

    def lock_name(self, lock: object) -> str:
        return f"lock {self._lock_numbers.setdefault(id(lock), len(self._lock_numbers) + 1)}"


def titles(members: Iterable[ThreadState | TaskState]) -> dict[str, str]:
    """For each thread that the user calls otherwise than a trace does: the one name, and the other."""
    return {each.name: each.title for each in members if each.title != each.name}


def crash_of(member: ThreadState, error: BaseException) -> RunFailure:
    record = member.record
    handling = None
    if record is not None:
        handling = record.text if record.kind == "start" else f"{record.text} from {record.sender}"
    return RunFailure(
        Kind.CRASH,
        describe_error(error, member.run.mask, LONGEST_ERROR).splitlines()[0],
        actor=member.name,
        exception=type(error).__name__,
        assertion=failed_assertion(error, member.run.mask),
        handling=handling,
        sites=sites_in(error.__traceback__)[-MOST_FRAMES:],
        deliveries=[record] if record else [],
        names=titles([member]),
    )


def is_clean_exit(error: BaseException) -> bool:
    return isinstance(error, SystemExit) and not error.code
