"""sqlite's wait for a lock, as a wait of the run. sqlite_methods.py puts this in front of its calls.

sqlite waits in C, in real time, while the thread that holds the lock is parked. So a call is tried with next to no
timeout. One that finds the database busy has changed nothing in it, and is tried again when another connection has let
go, until the connection's own timeout has passed on the run's clock.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ...core.stacks import mark
from ...instrument.races.resources import Resource
from .. import real
from ..steps import ControlledThread, Gate
from ..verbs import Verb

#: One resource stands for every database, since one file has many names. As a `Resource` it makes steps race, and yet
#: does not count as putting them in order, which would hide the data races around them.
DATABASES = Resource("the sqlite databases", None)
#: The timeout of a try. sqlite does not say whether it waited or refused at once, but the time that it took does.
TRY_MILLISECONDS = 2
#: A busy machine can make a refusal look slow, but hardly this often in a row.
SLOW_TRIES = 4
#: A connection or a cursor that is dropped lets go unseen, so a waiter also looks now and then, as sqlite does.
FIRST_LOOK_SECONDS = 0.001
_BUSY = 5


class _Asking(threading.local):
    #: Set during a statement of our own, which the program's callbacks must not hear of.
    is_ours = False


asking = _Asking()


class Traffic:
    """One run's use of sqlite."""

    def __init__(self) -> None:
        #: By id, since to keep a connection would keep its locks.
        self.connections: set[int] = set()
        #: The timeout of each connection that has ours just now, for a callback that uses it again.
        self.timeouts: dict[int, int] = {}
        self.releases = 0
        self.gates: list[Gate] = []

    @staticmethod
    def of(me: ControlledThread) -> "Traffic":
        traffic: Traffic = me.controller.states.setdefault(id(DATABASES), Traffic())
        return traffic


class Attempt:
    """One statement's tries, by a thread of a controlled run. `execute` is sqlite's own, for a new cursor."""

    def __init__(self, me: ControlledThread, connection: Any, execute: Callable[[Any, str], Any]) -> None:
        self._me = me
        self._connection = connection
        self._execute = execute
        self._traffic = Traffic.of(me)

    def make(self, call: Callable[[], Any], may_retry: Callable[[], bool] = lambda: True) -> Any:
        """`call` must go on from where the database was busy."""
        self._traffic.connections.add(id(self._connection))
        try:
            return self._wait_and_call(call, may_retry)
        finally:
            note_call(self._me, self._connection)

    def _wait_and_call(self, call: Callable[[], Any], may_retry: Callable[[], bool]) -> Any:
        own = self._timeout()
        waited = 0.0
        is_news = True
        while waited < own / 1000:
            for _ in range(SLOW_TRIES if is_news else 1):
                with self._hurried(own, TRY_MILLISECONDS if is_news else 0):
                    began = real.clock()
                    try:
                        return call()
                    except Exception as error:
                        was_at_once = is_news and real.clock() - began < TRY_MILLISECONDS / 2000
                        if was_at_once or not _is_busy(error) or not may_retry():
                            raise
            if len(self._traffic.connections) == 1:
                return call()  # the holder is outside the run, and takes real time
            seconds, is_news = self._wait(min(max(waited / 2, FIRST_LOOK_SECONDS), own / 1000 - waited))
            waited += seconds
        if not own or self._me.controller.system.has_children:  # a child process may be the holder
            return call()
        with self._hurried(own, 0):
            return call()

    def _wait(self, seconds: float) -> tuple[float, bool]:
        """How long it waited, and whether another connection let go."""
        controller = self._me.controller
        traffic = self._traffic
        seen = traffic.releases
        began = controller.now()
        gate = Gate(DATABASES, lambda: traffic.releases != seen)
        controller.touch(self._me, writes=(DATABASES,))
        traffic.gates.append(gate)
        try:
            op = controller.step(self._me, Verb.SYNCHRONIZE, "sqlite's lock", (), (DATABASES,), gate, seconds)
        finally:
            traffic.gates.remove(gate)
        op.place = mark()
        return (seconds, False) if op.timed_out else (controller.now() - began, True)

    def _timeout(self) -> int:
        """In milliseconds. It is 0 if sqlite will not say, so that the program's own call meets the reason."""
        if (known := self._traffic.timeouts.get(id(self._connection))) is not None:
            return known
        with suppress(Exception):
            return int(self._pragma(""))
        return 0

    @contextmanager
    def _hurried(self, own: int, milliseconds: int) -> Iterator[None]:
        timeouts = self._traffic.timeouts
        is_outermost = id(self._connection) not in timeouts
        self._pragma(f" = {milliseconds}")
        timeouts[id(self._connection)] = own
        try:
            yield
        finally:
            if is_outermost:
                del timeouts[id(self._connection)]
            with suppress(Exception):  # it may have been closed meanwhile
                self._pragma(f" = {own if is_outermost else TRY_MILLISECONDS}")

    def _pragma(self, setting: str) -> Any:
        asking.is_ours = True
        try:
            return self._execute(self._connection, f"pragma busy_timeout{setting}").fetchall()[0][0]
        finally:
            asking.is_ours = False


def _is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == _BUSY  # the higher bits tell the kind of busy


def note_call(me: ControlledThread, connection: Any) -> None:
    """After a call. Unless the connection is in a transaction, it may have let go of a lock."""
    me.controller.touch(me, writes=(DATABASES,))
    with suppress(Exception):  # it is closed
        if connection.in_transaction and getattr(connection, "autocommit", None) is not False:
            return
    traffic = Traffic.of(me)
    traffic.releases += 1
    for gate in [each for each in traffic.gates if not each.open]:
        me.controller.changed(me, gate)
