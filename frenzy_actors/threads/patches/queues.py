"""Queues in a controlled run.

Each operation on an ordinary queue is one step, and then the real one, which cannot block. That holds only while the
queue's insides are its own. Once the program reaches for them (its `mutex`, conditions, items or `maxsize`), or if it
is a subclass, the queue is *opened*: from then on it runs the standard library's own code on our lock, so it behaves
as Python's does by construction. A thread that was waiting at that moment begins its call again.
"""

import queue
from abc import ABCMeta
from collections import deque
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from ...core.current import unwatched
from ...core.libraries.pykka_internals import Envelope
from ...core.libraries.renaming import Rename
from ...core.stacks import mark
from .. import real
from ..current import current, note_outsider
from ..model import Primitive, Shared
from ..steps import ControlledThread, Gate, Op
from ..timeouts import as_added, as_number
from ..verbs import Verb
from . import locks
from .patching import Patch, Recast, methods
from .process import refuse

_QUEUE = dict(vars(queue.Queue))
_ORDINARY = (queue.Queue, queue.LifoQueue, queue.PriorityQueue)
_CONDITIONS = ("not_empty", "not_full", "all_tasks_done")


class _QueueState(Primitive):
    """A queue's gates, and the step that put each item.

    While a first-in, first-out queue has one consumer, its gets commute with later puts. Anything else that
    depends on the gets shows the queue to be shared, and from then on every operation on it conflicts.
    """

    def __init__(self, key: Hashable, items: Any) -> None:
        super().__init__(items)
        self.key = key
        self.is_open = False
        self.puts: deque[Op] = deque()
        self.consumer: ControlledThread | None = None
        #: For an actor's inbox, its mailbox.
        self.mailbox: Shared | None = None
        self.room = self.finished = None
        if isinstance(items, real.SimpleQueue):
            self.filled = Gate(key, partial(real.SimpleQueue.qsize, items))
        else:
            fields = vars(items)  # and not its attributes, which would open it

            def gate(test: Callable[[], object]) -> Gate:
                return Gate(key, lambda: self.is_open or test())

            self.is_open = type(items) not in _ORDINARY
            self.filled = gate(lambda: fields["queue"] or fields.get("is_shutdown"))
            self.finished = gate(lambda: not fields["unfinished_tasks"])
            if fields.get("maxsize", 0) > 0:
                self.room = gate(lambda: len(fields["queue"]) < fields["maxsize"] or fields.get("is_shutdown"))
        self.in_order = self.room is None and type(items) in (queue.Queue, SimpleQueue) and not self.filled.open

    def is_private(self, me: ControlledThread) -> bool:
        """Whether this thread is the only one to which the gets matter."""
        self.consumer = self.consumer or me
        if self.consumer is not me:
            self.share(me)
        return self.in_order and not me.controller.has_learned(self.key)

    def share(self, me: ControlledThread) -> None:
        if self.in_order:
            me.controller.learn(self.key)

    def changed(self, me: ControlledThread) -> None:
        for gate in (self.filled, self.room, self.finished):
            if gate is not None:
                me.controller.changed(me, gate)

    def open(self, me: ControlledThread) -> None:
        fields = vars(self.object)
        if locks.is_real(fields.get("mutex")):
            mutex = fields["mutex"] = locks.adopt(fields["mutex"])
            mutex.key = self.key, "mutex"
            for condition in (fields[name] for name in _CONDITIONS if name in fields):
                locks.give_to(condition, mutex)
        if not self.is_open:
            self.is_open = True
            self.share(me)
            me.controller.touch(me, writes=(self.key,))
            self.changed(me)


def queue_state(me: ControlledThread, items: Any, key: Hashable = None) -> _QueueState:
    state: _QueueState | None = me.controller.states.get(id(items))
    if state is None:
        state = me.controller.states[id(items)] = _QueueState(key or id(items), items)
    return state


def _made(items: Any) -> None:
    if (member := current.thread) is not None:
        key = member.next_key()
        if current.controlled is not None:
            queue_state(current.controlled, items, key)


def _seconds_to_wait(block: bool, timeout: float | None) -> float | None:
    if not block:
        return 0
    if timeout is None:
        return None
    if timeout < 0:
        raise ValueError("'timeout' must be a non-negative number")
    return as_added(timeout)


def _left(me: ControlledThread, op: Op) -> float | None:
    """How much of its timeout an operation has yet to wait."""
    return None if op.deadline is None else max(op.deadline - me.controller.now(), 0)


def _put(me: ControlledThread, state: _QueueState, put: Callable[..., None], item: Any, timeout: float | None) -> None:
    items = state.object
    record = me.sending
    if type(item) is Envelope and state.key == id(items) and not me.controller.closing:
        advice = "Start it inside the function, the test or a fixture, so that the search can schedule it."
        refuse(me, "sends to an actor that was started before the run began", advice)
    verb = Verb.PUT if record is None else Verb.SEND
    op = me.controller.step(me, verb, record or state, (), (state.key,), state.room, timeout if state.room else None)
    if record is None:
        op.place = mark()
    if state.is_open:
        put(items, item, True, _left(me, op) if state.room else timeout)
    else:
        unwatched(put, items, item, False)
        state.puts.append(op)
        state.changed(me)


def _get(me: ControlledThread, state: _QueueState, get: Callable[..., Any], timeout: float | None) -> Any:
    private = state.is_private(me)
    verb = Verb.GET if state.mailbox is None else Verb.MAIL
    op = me.controller.step(
        me, verb, state.mailbox or state, (), () if private else (state.key,), state.filled, timeout
    )
    if state.mailbox is None:
        op.place = mark()
    if state.is_open:
        return get(state.object, True, _left(me, op))
    item = unwatched(get, state.object, False)
    if state.puts:
        put = state.puts.popleft()
        if private and state.key not in op.reads:
            op.after = (*op.after, put)
    state.changed(me)
    return item


def _look(me: ControlledThread, state: _QueueState) -> None:
    state.is_private(me)
    me.controller.step(me, Verb.DRAIN if state.mailbox is not None and me.actor else Verb.SIZE, state, (state.key,))


def _ordinary(items: Any) -> tuple[ControlledThread, _QueueState] | None:
    """The thread and the queue's state, unless the standard library's own code is to run."""
    if (me := current.controlled) is None:
        note_outsider(items)
        return None
    state = queue_state(me, items)
    return None if state.is_open else (me, state)


def _one_step(name: str, verb: Verb | None) -> Callable[..., Any]:
    """A method that never waits. With no verb, it only looks."""

    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        if found := _ordinary(self):
            me, state = found
            if verb is None:
                _look(me, state)
            else:
                if name == "shutdown":
                    state.share(me)
                me.controller.step(me, verb, state, (), (state.key,))
            if not state.is_open:
                try:
                    return unwatched(_QUEUE[name], self, *args, **kwargs)
                finally:
                    if verb is not None:
                        state.changed(me)
        return _QUEUE[name](self, *args, **kwargs)

    return method


class _Inside:
    """One of a queue's own attributes. Outside a controlled run it is just that."""

    def __init__(self, name: str, *, is_data: bool) -> None:
        self._name = name
        self._is_data = is_data

    def __get__(self, items: Any, owner: type | None = None) -> Any:
        if items is None:
            return self
        if (me := current.controlled) is not None and self._name != "maxsize":
            self._reach(me, items)
        try:
            return items.__dict__[self._name]
        except KeyError:
            raise AttributeError(f"{type(items).__name__!r} object has no attribute {self._name!r}") from None

    def __set__(self, items: Any, value: object) -> None:
        if (me := current.controlled) is not None and self._name in items.__dict__:
            self._reach(me, items)
        items.__dict__[self._name] = value

    def _reach(self, me: ControlledThread, items: Any) -> None:
        state = queue_state(me, items)
        if self._is_data:
            if getattr(items.__dict__.get("mutex"), "holder", None) is me:
                me.controller.touch(me, writes=(state.key,))
            else:  # with no lock, and whatever is done to it comes in the same step
                me.controller.step(me, Verb.SIZE, state, (), (state.key,)).place = mark(3)
        state.open(me)


class QueuePatch:
    def put(self: Any, item: Any, block: bool = True, timeout: float | None = None) -> None:
        if found := _ordinary(self):
            seconds = _seconds_to_wait(block, timeout) if self.maxsize > 0 else timeout if block else 0
            _put(*found, _QUEUE["put"], item, seconds)
        else:
            _QUEUE["put"](self, item, block, timeout)

    def get(self: Any, block: bool = True, timeout: float | None = None) -> Any:
        if found := _ordinary(self):
            return _get(*found, _QUEUE["get"], _seconds_to_wait(block, timeout))
        return _QUEUE["get"](self, block, timeout)

    def join(self: Any) -> None:
        if found := _ordinary(self):
            me, state = found
            me.controller.step(me, Verb.TASKS, state, (state.key,), (), state.finished).place = mark()
            if not state.is_open:
                return
        _QUEUE["join"](self)

    qsize = _one_step("qsize", None)
    empty = _one_step("empty", None)
    full = _one_step("full", None)
    task_done = _one_step("task_done", Verb.DONE)
    if "shutdown" in _QUEUE:  # since Python 3.13
        shutdown = _one_step("shutdown", Verb.PUT)


def _init(self: Any, maxsize: int = 0) -> None:
    if type(self) in _ORDINARY or current.controlled is None:
        unwatched(_QUEUE["__init__"], self, maxsize)
    else:  # a subclass's `_init` may make locks of its own
        _QUEUE["__init__"](self, maxsize)
    _made(self)


class SimpleQueue(queue.SimpleQueue[Any], metaclass=ABCMeta):
    """The real one is written in C, so it is replaced and not patched. Thread pools use it."""

    __slots__ = ()

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        """A queue or a subclass from before the patches counts as one of these."""
        return issubclass(other, real.SimpleQueue) if cls is SimpleQueue else NotImplemented

    def __init__(self) -> None:
        _made(self)

    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        if found := _ordinary(self):
            _put(*found, real.SimpleQueue.put, item, None)
        else:
            real.SimpleQueue.put(self, item)

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        if found := _ordinary(self):
            if block and timeout is not None:
                timeout = as_number(timeout)
            return _get(*found, real.SimpleQueue.get, _seconds_to_wait(block, timeout))
        if (member := current.thread) is None or not block or timeout is not None:
            return real.SimpleQueue.get(self, block, timeout)
        got = []

        def attempt(seconds: float) -> bool:
            try:
                got.append(real.SimpleQueue.get(self, True, seconds))
            except queue.Empty:
                return False
            return True

        member.block(Verb.GET, Primitive(self), attempt, partial(real.SimpleQueue.empty, self))
        return got[0]

    def put_nowait(self, item: Any) -> None:
        SimpleQueue.put(self, item)

    def get_nowait(self) -> Any:
        return SimpleQueue.get(self, False)

    def qsize(self) -> int:
        if found := _ordinary(self):
            _look(*found)
        return real.SimpleQueue.qsize(self)

    def empty(self) -> bool:
        return not SimpleQueue.qsize(self)


# Pickle finds a class by its module, and `queue` is where ours is.
SimpleQueue.__module__ = "queue"


def adopt(items: Any) -> Patch:
    """A real `SimpleQueue` from before the patches becomes one of ours, and stays the same object."""
    return Recast(items, SimpleQueue)


FOR_RECORDING: list[Patch] = [Rename(queue.Queue, "__init__", _init), Rename(queue, "SimpleQueue", SimpleQueue)]
FOR_CONTROL: list[Patch] = [
    *methods(queue.Queue, QueuePatch),
    *[Rename(queue.Queue, name, _Inside(name, is_data=False)) for name in ("mutex", *_CONDITIONS)],
    *[Rename(queue.Queue, name, _Inside(name, is_data=True)) for name in ("queue", "unfinished_tasks", "maxsize")],
]
