"""Mailboxes that note each message. A letter stands in them in place of pykka's envelope."""

import queue
from collections import deque
from contextlib import suppress
from typing import Any

from . import real
from .describe import describe_message
from .letters import Letter
from .running import FOREIGN, Abort, Member, Running, here
from .source import mark
from .steps import Gate, Op, Strand


class Mailbox:
    """Wraps an inbox of any kind: the recorder's, or one that an actor's class makes for itself."""

    def __init__(self, run: Running, inbox: Any) -> None:
        self.run = run
        #: Filled in when the actor's reference is made.
        self.actor_name = ""
        self.stopped: Any = None
        self._inbox = inbox
        #: The letters in the inbox, by id, since the inbox cannot be asked.
        self._letters: dict[int, Letter] = {}
        self._closed = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inbox, name)

    def _letter(self, me: Member | None, envelope: Any) -> Letter:
        message, future = envelope.message, envelope.reply_to
        if me is None or me.run is not self.run:
            self.run.intruded(self.actor_name)
            sender, cause = FOREIGN, None
        else:
            sender, cause = me.name, me.letter
            if cause is not None:
                cause.sent += 1
        type_name, text = describe_message(message)
        kind = "tell" if future is None else "ask"
        letter = Letter(kind, sender, self.actor_name, type_name, text, cause, self.run.now(), mark(3), message, future)
        if future is not None:
            future._frenzy_letter = letter
        return letter

    def put(self, envelope: Any, *args: Any, **kwargs: Any) -> None:
        letter, strand = self._letter(here.member, envelope), here.strand
        if strand is None:
            if self.run.over and letter.sender != FOREIGN:
                raise Abort
            self._letters[id(letter)] = letter
            self._inbox.put(letter, *args, **kwargs)
        else:
            strand.sending = letter
            try:
                self._inbox.put(letter, *args, **kwargs)
            finally:
                strand.sending = None
            self._letters[id(letter)] = letter
        if self._closed:
            self.close()

    def get(self, *args: Any, **kwargs: Any) -> Any:
        me = here.member
        if me is None or me.name != self.actor_name:
            letter = self._inbox.get(*args, **kwargs)
            self._letters.pop(id(letter), None)
            return letter
        me.finish()
        me.idle = True
        try:
            letter = self._inbox.get(*args, **kwargs)
        finally:
            me.idle = False
        if self.run.over:
            raise Abort
        self._letters.pop(id(letter), None)
        letter.dropped = self.stopped._flag
        me.begin(letter)
        if type(me) is Strand and me.last is not None:
            me.last.letter = letter
        return letter

    def empty(self) -> bool:
        return bool(self._inbox.empty())

    def waiting(self) -> list[Letter]:
        return list(self._letters.values())

    def close(self) -> None:
        """Its actor has ended, so whatever is here, or comes later, is lost."""
        self._closed = True
        for key in list(self._letters):
            if (letter := self._letters.pop(key, None)) is not None:
                self._drop(letter)

    def _drop(self, letter: Letter) -> None:
        letter.t, letter.dur, letter.dropped = self.run.now(), 0.0, True
        self.run.note(letter)

    def wake(self) -> None:
        """Let an actor that waits for mail on a real thread see that its run is over."""
        with suppress(Exception):
            self._inbox.put(Letter("tell", FOREIGN, self.actor_name, "", "", None, 0.0), False)

    def discard(self) -> None:
        """Let go of the unread messages, which may hold sockets and the like."""
        for letter in self.waiting():
            letter.message = None

    def await_first(self, member: Member) -> None:
        """Its actor's thread is about to start, and will come straight here."""

    def let_go(self) -> None:
        """Its run is no longer needed."""


class StepMailbox(Mailbox):
    """pykka's usual inbox under the baton, where it needs no lock. Most steps of most runs pass through here.

    Its actor's gets commute with later puts, unless another thread has been seen to look at its size.
    """

    def __init__(self, me: Strand) -> None:
        self.queue: deque[Letter] = deque()
        super().__init__(me.run, self.queue)
        self._key = me.next_key()
        self._touches = (self._key,)
        self._filled = Gate(self._key, self.queue.__len__)
        self._puts: deque[Op] = deque()
        self._first: Op | None = None

    def await_first(self, member: Member) -> None:
        """The thread's first step is then its first message, and it is not woken until that comes."""
        assert isinstance(member, Strand)
        assert member.op is not None
        op = self._first = member.op
        del member.baton.offers.ready[op]
        op.verb, op.what, op.gate = "mail", self, self._filled
        op.writes = self._touches * (self._key in member.baton.learned)
        member.baton.offers.add(op)
        member.idle = True

    def put(self, envelope: Any, *args: Any, **kwargs: Any) -> None:
        me = here.strand
        letter = self._letter(me, envelope)
        if me is None or me.run is not self.run:
            return
        op = me.baton.step(me, "send", letter, (), self._touches)
        letter.queued = me.baton.offers.now
        if self._closed:
            self._drop(letter)
            return
        self.queue.append(letter)
        self._puts.append(op)
        me.baton.changed(me, self._filled)

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        me = here.strand
        if me is None:
            raise queue.Empty
        baton, own = me.baton, me.name == self.actor_name
        if own:
            me.finish()
            me.idle = True
        else:
            baton.learn(self._key)
        shared = self._key in baton.learned
        try:
            if (op := self._first) is None or op is not me.last:
                op = baton.step(me, "mail", self, (), self._touches * shared, self._filled, timeout if block else 0)
        finally:
            me.idle, self._first = False, None
        if op.timed_out:
            raise queue.Empty
        letter, put = self.queue.popleft(), self._puts.popleft()
        if not (shared or op.reads):
            op.after = (op.after[0], put) if op.after else (put,)
        baton.changed(me, self._filled)
        if own:
            op.letter, letter.dropped = letter, self.stopped._flag
            me.begin(letter)
        return letter

    def get_nowait(self) -> Any:
        return self.get(False)

    def qsize(self) -> int:
        if (me := here.strand) is not None:
            if me.name != self.actor_name:
                me.baton.learn(self._key)
            me.baton.step(me, "drain" if me.name == self.actor_name else "size", None, self._touches)
        return len(self.queue)

    def empty(self) -> bool:
        return not self.qsize()

    def waiting(self) -> list[Letter]:
        return list(self.queue)

    def close(self) -> None:
        self._closed = True
        while self.queue:
            self._drop(self.queue.popleft())

    def let_go(self) -> None:
        self._first = self._filled.opener = self._filled.closer = None
        self._filled.waiters.clear()


def create_inbox() -> Any:
    """In place of `ThreadingActor._create_actor_inbox`."""
    if (strand := here.strand) is not None:
        return StepMailbox(strand)
    if (me := here.member) is not None:
        return Mailbox(
            me.run, real.SimpleQueue()
        )  # the same to an actor, and it wins back some of the recording's cost
    return queue.Queue()
