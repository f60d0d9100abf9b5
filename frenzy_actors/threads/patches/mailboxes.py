"""Mailboxes that note each message. A `MessageRecord` stands in them in place of pykka's envelope."""

import queue
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ...core.current import unwatched
from ...core.stacks import mark
from ...core.text.describe import describe_message
from ..current import current
from ..model import FOREIGN, RunState, Shared, ThreadState
from ..program import Abort
from ..records import MessageRecord
from ..steps import ControlledThread, Gate, Op
from ..verbs import Verb
from .queues import queue_state


class Mailbox(Shared):
    """Wraps an inbox of any kind: the recorder's, or one that an actor's class makes for itself."""

    def __init__(self, run: RunState, inbox: Any) -> None:
        self.run = run
        #: Filled in when the actor's reference is made.
        self.actor_name = ""
        self.actor: Callable[[], object] = lambda: None
        self.stopped: Any = None
        self._inbox = inbox
        #: The records in the inbox, by id, since the inbox cannot be asked.
        self._records: dict[int, MessageRecord] = {}
        self._closed = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inbox, name)

    @property
    def maxsize(self) -> Any:
        return self._inbox.maxsize

    @maxsize.setter
    def maxsize(self, size: int) -> None:
        self._inbox.maxsize = size

    def put_nowait(self, envelope: Any) -> None:
        self.put(envelope, False)

    def get_nowait(self) -> Any:
        return self.get(False)

    def _record(self, me: ThreadState | None, envelope: Any) -> MessageRecord:
        message = envelope.message
        future = envelope.reply_to
        if me is None or me.run is not self.run:
            self.run.intruded(self.actor_name)
            sender = FOREIGN
            cause = None
        else:
            sender = me.name
            cause = me.record
            if cause is not None:
                cause.sent += 1
        type_name, text = describe_message(message, self.run.mask, self.actor())
        kind = "tell" if future is None else "ask"
        record = MessageRecord(
            kind, sender, self.actor_name, type_name, text, cause, self.run.now(), mark(3), message, future
        )
        if future is not None:
            future._frenzy_record = record
        return record

    def put(self, envelope: Any, *args: Any, **kwargs: Any) -> None:
        self._pass_on(self._record(current.thread, envelope), *args, **kwargs)

    def _pass_on(self, record: MessageRecord, *args: Any, **kwargs: Any) -> None:
        controlled = current.controlled
        if controlled is None:
            if self.run.over and record.sender != FOREIGN:
                raise Abort
            self._records[id(record)] = record
            self._inbox.put(record, *args, **kwargs)
        else:
            controlled.sending = record
            try:
                self._inbox.put(record, *args, **kwargs)
            finally:
                controlled.sending = None
            self._records[id(record)] = record
        if self._closed:
            self.close()

    def get(self, *args: Any, **kwargs: Any) -> Any:
        me = current.thread
        if me is None or me.name != self.actor_name:
            record = self._inbox.get(*args, **kwargs)
            self._records.pop(id(record), None)
            return record
        me.finish()
        me.idle = True
        try:
            record = self._inbox.get(*args, **kwargs)
        finally:
            me.idle = False
        if self.run.over:
            raise Abort
        self._records.pop(id(record), None)
        record.dropped = self.stopped._flag
        me.begin(record)
        if type(me) is ControlledThread and me.last is not None:
            me.last.record = record
        return record

    def empty(self) -> bool:
        return bool(self._inbox.empty())

    def waiting(self) -> list[MessageRecord]:
        return list(self._records.values())

    def close(self) -> None:
        """Its actor has ended, so whatever is here, or comes later, is lost."""
        self._closed = True
        for key in list(self._records):
            if (record := self._records.pop(key, None)) is not None:
                self._drop(record)

    def _drop(self, record: MessageRecord) -> None:
        record.t = self.run.now()
        record.dur = 0.0
        record.dropped = True
        self.run.note(record)

    def wake(self) -> None:
        """Let an actor that waits for mail on a real thread see that its run is over."""
        with suppress(Exception):
            self._inbox.put(MessageRecord("tell", FOREIGN, self.actor_name, "", "", None, 0.0), False)

    def discard(self) -> None:
        """Let go of the unread messages, which may hold sockets and the like."""
        for record in self.waiting():
            record.message = None

    def await_first(self, member: ThreadState) -> None:
        """Its actor's thread is about to start, and will come straight here."""

    def let_go(self) -> None:
        """Its run is no longer needed."""


class StepMailbox(Mailbox):
    """pykka's usual inbox in a controlled run, where it needs no lock. Most steps of most runs pass through here.

    Its actor's gets commute with later puts, unless another thread has been seen to look at its size. If the program
    reaches for anything more, such as its `mutex` or its `maxsize`, it turns into a `Mailbox` around a real queue.
    """

    def __init__(self, me: ControlledThread) -> None:
        self._queue: deque[MessageRecord] = deque()
        super().__init__(me.run, self._queue)
        self._key = me.next_key()
        self._touches = (self._key,)
        self._filled = Gate(self._key, self._queue.__len__)
        self._puts: deque[Op] = deque()
        self._first: Op | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or current.controlled is None or not hasattr(queue.Queue, name):
            raise AttributeError(name)
        self._open()
        return getattr(self, name)

    @property
    def maxsize(self) -> Any:
        return 0

    @maxsize.setter
    def maxsize(self, size: int) -> None:
        self._open()
        self.maxsize = size

    def _open(self) -> None:
        me = current.controlled
        inbox = unwatched(queue.Queue)
        assert me is not None
        for record in self._queue:
            unwatched(inbox.put, record)
            self._records[id(record)] = record
        queue_state(me, inbox, self._key).mailbox = self
        me.controller.learn(self._key)
        me.controller.touch(me, writes=self._touches)
        self._inbox, self._filled.test, self.__class__ = inbox, lambda: True, Mailbox  # type: ignore[assignment]
        me.controller.changed(me, self._filled)  # so that whoever was waiting here begins again

    def await_first(self, member: ThreadState) -> None:
        """The thread's first step is then its first message, and it is not woken until that comes."""
        assert isinstance(member, ControlledThread)
        writes = self._touches if member.controller.has_learned(self._key) else ()
        self._first = member.controller.begin_with(member, Verb.MAIL, self, writes, self._filled)
        member.idle = True

    def put(self, envelope: Any, *args: Any, **kwargs: Any) -> None:
        me = current.controlled
        record = self._record(me, envelope)
        if me is None or me.run is not self.run:
            return
        record.offered_at = len(me.controller.steps)
        op = me.controller.step(me, Verb.SEND, record, (), self._touches)
        record.queued = me.controller.now()
        if type(self) is Mailbox:
            self._pass_on(record, *args, **kwargs)
            return
        if self._closed:
            self._drop(record)
            return
        self._queue.append(record)
        self._puts.append(op)
        me.controller.changed(me, self._filled)

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        me = current.controlled
        if me is None:
            raise queue.Empty
        controller = me.controller
        own = me.name == self.actor_name
        if own:
            me.finish()
            me.idle = True
        else:
            controller.learn(self._key)
        shared = controller.has_learned(self._key)
        try:
            if (op := self._first) is None or op is not me.last:
                op = controller.step(
                    me, Verb.MAIL, self, (), self._touches if shared else (), self._filled, timeout if block else 0
                )
        finally:
            me.idle = False
            self._first = None
        if type(self) is Mailbox:
            return self.get(block, timeout)
        if op.timed_out:
            raise queue.Empty
        record = self._queue.popleft()
        put = self._puts.popleft()
        if not (shared or op.reads):
            op.after = (op.after[0], put) if op.after else (put,)
        controller.changed(me, self._filled)
        if own:
            op.record = record
            record.dropped = self.stopped._flag
            me.begin(record)
        return record

    def qsize(self) -> int:
        if (me := current.controlled) is not None:
            if me.name != self.actor_name:
                me.controller.learn(self._key)
            me.controller.step(me, Verb.DRAIN if me.name == self.actor_name else Verb.SIZE, None, self._touches)
        return self.qsize() if type(self) is Mailbox else len(self._queue)

    def empty(self) -> bool:
        return not self.qsize()

    def waiting(self) -> list[MessageRecord]:
        return list(self._queue)

    def close(self) -> None:
        self._closed = True
        while self._queue:
            self._drop(self._queue.popleft())

    def let_go(self) -> None:
        self._first = self._filled.opener = self._filled.closer = None
        self._filled.waiters.clear()


def create_inbox() -> Any:
    """In place of `ThreadingActor._create_actor_inbox`."""
    if (controlled := current.controlled) is not None:
        return StepMailbox(controlled)
    if (me := current.thread) is not None:
        return Mailbox(me.run, queue.Queue())
    return queue.Queue()
