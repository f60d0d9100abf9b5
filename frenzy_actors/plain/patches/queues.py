"""Queues in a controlled run. Each operation is one step, and then the real one, which cannot block."""

import queue
import weakref
from collections import deque
from collections.abc import Callable, Container, Hashable
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

from pykka._envelope import Envelope

from ...core.failure import Kind, RunFailure
from ...core.stacks import mark, site_at
from .. import real
from ..control.steps import Gate, Op
from ..control.thread import ControlledThread
from ..operations import Verb
from ..state import Primitive, here, unwatched

_QUEUE = dict(vars(queue.Queue))
_MUTEX = "mutex"
#: Each gate of a queue, and the condition that it stands for.
_CONDITIONS = {"filled": "not_empty", "room": "not_full", "finished": "all_tasks_done"}


class _QueueState:
    """A queue's gates, and the step that put each item.

    While a first-in, first-out queue has one consumer, its gets commute with later puts. Anything else that
    depends on the gets shows the queue to be shared, and from then on every operation on it conflicts.
    """

    def __init__(self, key: Hashable, items: Any) -> None:
        simple = isinstance(items, real.SimpleQueue)
        self.key = key
        self.size: Callable[[], int] = partial(real.SimpleQueue.qsize, items) if simple else items._qsize
        self.filled = Gate(key, lambda: self.size() or getattr(items, "is_shutdown", False))
        self.gates = [self.filled]
        self.room = self.finished = None
        if not simple and items.maxsize > 0:
            self.room = Gate(key, lambda: self.size() < items.maxsize or getattr(items, "is_shutdown", False))
            self.gates.append(self.room)
        if not simple:
            self.finished = Gate(key, lambda: not items.unfinished_tasks)
            self.gates.append(self.finished)
        self.in_order = self.room is None and type(items) in (queue.Queue, SimpleQueue) and not self.size()
        self.puts: deque[Op] = deque()
        #: Gates whose waiters were not notified of a change made through the mutex: the name, the gate and its test.
        self.unnotified: list[tuple[str, Gate, Callable[[], object]]] = []
        self.consumer: ControlledThread | None = None
        #: For an actor's inbox, its mailbox.
        self.mailbox: Any = None

    def is_private(self, me: ControlledThread) -> bool:
        """Whether this thread is the only one to which the gets matter."""
        self.consumer = self.consumer or me
        if self.consumer is not me and self.in_order:
            me.controller.dependencies.learn(self.key)
        return self.in_order and self.key not in me.controller.dependencies.learned

    def share(self, me: ControlledThread) -> None:
        if self.in_order:
            me.controller.dependencies.learn(self.key)

    def approach(self, me: ControlledThread) -> None:
        """It matters whether a thread comes before or after a use of the mutex, since that may not notify it."""
        if (self.key, _MUTEX) in me.controller.dependencies.learned:
            me.controller.touch(me, reads=((self.key, _MUTEX),))

    def leave_asleep(self, name: str) -> None:
        """Those that wait at a gate stay there, and newcomers get a new one."""
        gate = getattr(self, name)
        if gate is not None and gate.waiters and not gate.open and gate.test():
            self.unnotified.append((name, gate, gate.test))
            setattr(self, name, Gate(self.key, gate.test))
            self.gates.append(getattr(self, name))
            gate.test = bool

    def changed(self, me: ControlledThread, notified: Container[str] = ()) -> None:
        for name, gate, test in self.unnotified:
            if name in notified:
                gate.test = test
        for gate in self.gates:
            me.controller.changed(me, gate)


def queue_state(me: ControlledThread, items: Any, key: Hashable = None) -> _QueueState:
    state: _QueueState | None = me.controller.states.get(id(items))
    if state is None:
        state = me.controller.states[id(items)] = _QueueState(key or id(items), items)
    return state


def _made(items: Any) -> None:
    if (member := here.member) is not None:
        key = member.next_key()
        if here.controlled is not None:
            with suppress(AttributeError):  # a subclass that is not ready to be measured is met at its first use
                queue_state(here.controlled, items, key)


def _patience(block: bool, timeout: float | None) -> float | None:
    if block and timeout is not None and timeout < 0:
        raise ValueError("'timeout' must be a non-negative number")
    return timeout if block else 0


def _put(me: ControlledThread, items: Any, put: Callable[..., None], item: Any, timeout: float | None) -> None:
    state, record = queue_state(me, items), me.sending
    if type(item) is Envelope and state.key == id(items) and not me.controller.closing:
        reason, sites = "sends to an actor that was started before the run began", [site_at(mark())]
        advice = ["Start it inside the function, the test or a fixture, so that the search can schedule it."]
        me.controller.fail(RunFailure(Kind.UNCONTROLLED, reason, actor=me.name, sites=sites, advice=advice))
    state.approach(me)
    verb = Verb.PUT if record is None else Verb.SEND
    op = me.controller.step(me, verb, record, (), (state.key,), state.room, timeout if state.room else None)
    if record is None:
        op.place = mark()
    unwatched(put, items, item, False)
    state.puts.append(op)
    state.changed(me, ("filled",))


def _get(me: ControlledThread, items: Any, get: Callable[..., Any], timeout: float | None) -> Any:
    state = queue_state(me, items)
    private, mailbox = state.is_private(me), state.mailbox
    state.approach(me)
    verb, what = (Verb.GET, Primitive(items)) if mailbox is None else (Verb.MAIL, mailbox)
    op = me.controller.step(me, verb, what, (), () if private else (state.key,), state.filled, timeout)
    if mailbox is None:
        op.place = mark()
    if not op.timed_out and not state.filled.test():  # its items were taken behind our back, as by `queue.clear()`
        state.share(me)
        state.changed(me)
        return _get(me, items, get, timeout)
    item = unwatched(get, items, False)
    if state.puts:
        put = state.puts.popleft()
        if private and state.key not in op.reads:
            op.after = (*op.after, put)
    state.changed(me, ("room",))
    return item


def _look(items: Any) -> None:
    if (me := here.controlled) is not None:
        state = queue_state(me, items)
        state.is_private(me)
        me.controller.step(me, Verb.DRAIN if state.mailbox is not None and me.actor else Verb.SIZE, None, (state.key,))


def _write(items: Any, verb: Verb, method: str, *args: Any, **kwargs: Any) -> None:
    if (me := here.controlled) is None:
        _QUEUE[method](items, *args, **kwargs)
        return
    state = queue_state(me, items)
    if method != "task_done":
        state.share(me)
    me.controller.step(me, verb, None, (), (state.key,))
    unwatched(_QUEUE[method], items, *args, **kwargs)
    state.changed(me, ("finished",) if method == "task_done" else _CONDITIONS)


class _Mutex:
    """A queue's `mutex`. Programs take it to clear or copy the items, which is one step."""

    def __init__(self, items: Any) -> None:
        self._items, self._real = weakref.ref(items), items.mutex
        #: A waiter of ours on each condition, which a `notify` takes away.
        self._listener = SimpleNamespace(release=object)

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if (me := here.controlled) is not None and (items := self._items()) is not None:
            state = queue_state(me, items)
            state.share(me)
            me.controller.dependencies.learn((state.key, _MUTEX))
            me.controller.step(me, Verb.MUTEX, None, (), (state.key, (state.key, _MUTEX)))
            if not self._real.acquire(blocking, timeout):
                return False
            for condition in _CONDITIONS.values():
                getattr(items, condition)._waiters.append(self._listener)
            return True
        return bool(self._real.acquire(blocking, timeout))

    __enter__ = acquire

    def release(self) -> None:
        if (me := here.controlled) is not None and (items := self._items()) is not None:
            state, notified = queue_state(me, items), []
            for name, condition in _CONDITIONS.items():
                try:
                    getattr(items, condition)._waiters.remove(self._listener)
                    state.leave_asleep(name)
                except ValueError:
                    notified.append(name)
            state.changed(me, notified)
        self._real.release()

    def __exit__(self, *exception: object) -> None:
        self.release()

    def locked(self) -> bool:
        return bool(self._real.locked())


class QueuePatch:
    def __init__(self: Any, maxsize: int = 0) -> None:
        unwatched(_QUEUE["__init__"], self, maxsize)
        if here.controlled is not None:
            self.mutex = _Mutex(self)
        _made(self)

    def put(self: Any, item: Any, block: bool = True, timeout: float | None = None) -> None:
        if (me := here.controlled) is None:
            _QUEUE["put"](self, item, block, timeout)
        else:
            _put(me, self, _QUEUE["put"], item, _patience(block, timeout) if self.maxsize > 0 else None)

    def get(self: Any, block: bool = True, timeout: float | None = None) -> Any:
        if (me := here.controlled) is None:
            return _QUEUE["get"](self, block, timeout)
        return _get(me, self, _QUEUE["get"], _patience(block, timeout))

    def qsize(self: Any) -> Any:
        _look(self)
        return unwatched(_QUEUE["qsize"], self)

    def empty(self: Any) -> Any:
        _look(self)
        return unwatched(_QUEUE["empty"], self)

    def full(self: Any) -> Any:
        _look(self)
        return unwatched(_QUEUE["full"], self)

    def task_done(self: Any) -> None:
        _write(self, Verb.DONE, "task_done")

    def join(self: Any) -> None:
        if (me := here.controlled) is None:
            _QUEUE["join"](self)
        else:
            state = queue_state(me, self)
            state.approach(me)
            me.controller.step(me, Verb.TASKS, None, (state.key,), (), state.finished).place = mark()

    if "shutdown" in _QUEUE:  # since Python 3.13

        def shutdown(self: Any, immediate: bool = False) -> None:
            _write(self, Verb.PUT, "shutdown", immediate)


class SimpleQueue(queue.SimpleQueue[Any]):
    """The real one is written in C, so it is replaced and not patched. Thread pools use it."""

    def __init__(self) -> None:
        _made(self)

    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        if (me := here.controlled) is None:
            real.SimpleQueue.put(self, item)
        else:
            _put(me, self, real.SimpleQueue.put, item, None)

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        if (me := here.controlled) is not None:
            return _get(me, self, real.SimpleQueue.get, _patience(block, timeout))
        if (member := here.member) is None or not block or timeout is not None:
            return real.SimpleQueue.get(self, block, timeout)
        got = []

        def attempt(seconds: float) -> list[Any]:
            with suppress(queue.Empty):
                got.append(real.SimpleQueue.get(self, True, seconds))
            return got

        member.block(Verb.GET, Primitive(self), attempt, partial(real.SimpleQueue.empty, self))
        return got[0]

    def put_nowait(self, item: Any) -> None:
        SimpleQueue.put(self, item)

    def get_nowait(self) -> Any:
        return SimpleQueue.get(self, False)

    def qsize(self) -> int:
        _look(self)
        return real.SimpleQueue.qsize(self)

    def empty(self) -> bool:
        _look(self)
        return real.SimpleQueue.empty(self)


def adopt(items: Any) -> SimpleNamespace:
    """Wrap a real `SimpleQueue` that was made before the patches. It keeps the items, since others may hold it."""
    names = ("put", "get", "put_nowait", "get_nowait", "qsize", "empty")
    return SimpleNamespace(**{name: partial(getattr(SimpleQueue, name), items) for name in names})
