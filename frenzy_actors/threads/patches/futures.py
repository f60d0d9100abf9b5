"""pykka's futures. One that a run makes has no condition, which is much of what an `ask` costs, until it needs one."""

import queue
import sys
import threading
from typing import Any

import pykka

from ...core.current import unwatched
from ...core.libraries.pykka_internals import FutureResult
from ...core.stacks import mark, raised_at
from ...core.text.describe import describe_error, describe_reply
from .. import real
from ..current import current, note_outsider
from ..model import LONGEST_ERROR, RunState
from ..program import Abort
from ..records import MessageRecord
from ..steps import ControlledThread, Gate
from ..timeouts import as_added
from ..verbs import Verb
from .locks import adopt

_ORIGINAL = dict(vars(pykka.ThreadingFuture))
_new_result = tuple.__new__


class _Condition(dict[str, Any]):
    """Stands in for a future's condition, so that the future still works once the patches are gone.

    It holds the `real` one once that is needed, the `result`, and the `bell` of the first thread to wait. It is a
    dictionary because `setdefault` is atomic.
    """

    __slots__ = ()

    def real(self) -> threading.Condition:
        condition: threading.Condition = self.get("real") or self.setdefault("real", threading.Condition(real.RLock()))
        return condition

    def __enter__(self) -> bool:
        return self.real().__enter__()

    def __exit__(self, *exception: Any) -> None:
        self.real().__exit__(*exception)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.real(), name)


def _gate(me: ControlledThread, future: Any) -> Gate:
    gate: Gate | None = me.controller.states.get(id(future))
    if gate is None:
        key = getattr(future, "_frenzy_hash", None) or id(future)
        gate = me.controller.states[id(future)] = Gate(key, lambda: future._result)
    return gate


def _hook_key(future: Any) -> tuple[int, str]:
    return getattr(future, "_frenzy_hash", None) or id(future), "has a hook"


def _resolve(future: Any, value: Any, exc_info: Any) -> None:
    """Set a future's value or its exception. If that answers the message in hand, note the reply."""
    me = current.thread
    controlled = current.controlled
    assert me is not None
    record = me.record
    if record is not None and record.reply_to is not future:
        record = None
    if controlled is not None:
        gate = _gate(controlled, future)
        op = controlled.controller.step(
            controlled, Verb.RESOLVE if record is None else Verb.ANSWER, record, (), (gate.key,)
        )
    if record is not None:
        now = me.run.now()
        since = record.awaited
        if exc_info is None:
            text = describe_reply(value, record.message, me.run.mask)
        else:
            text = describe_error(exc_info[1] or exc_info[0](), me.run.mask, LONGEST_ERROR)
        reply = MessageRecord(
            "reply", me.name, record.sender, record.type, text, record, now, None, None, None, now, 0.0
        )
        reply.blocked = record.blocked if since is None else record.blocked + now - since
        reply.raised = exc_info is not None
        reply.rank = record.rank
        reply.place = None if exc_info is None else raised_at(exc_info[2])
        record.sent += 1
        me.run.note(reply)
        if controlled is not None:
            op.record = reply
    _set_result(future, value, exc_info)
    if controlled is not None:
        controlled.controller.changed(controlled, gate)


def _set_result(future: Any, value: Any, exc_info: Any) -> None:
    if current.thread is None:
        note_outsider(future)
    result = _new_result(FutureResult, (value, exc_info))
    condition = future._condition
    if type(condition) is not _Condition:
        with condition:
            if future._result is not None or future._get_hook is not None:
                raise queue.Full
            future._result = result
            condition.notify_all()
    elif future._get_hook is not None or condition.setdefault("result", result) is not result:
        raise queue.Full
    else:
        future._result = result
        if len(condition) > 1:
            wake_getters(future)


def wake_getters(future: Any) -> None:
    condition = future._condition
    if type(condition) is _Condition:
        if (bell := condition.pop("bell", None)) is not None:
            bell.release()
        condition = condition.get("real")
    if condition is not None:
        with condition:
            condition.notify_all()


def await_result(future: Any, run: RunState) -> None:
    """On real threads: wait until a future is set, or the run is over."""
    condition = future._condition
    bell = real.Lock()
    bell.acquire()
    if type(condition) is _Condition and condition.setdefault("bell", bell) is bell:
        if future._result is None and not run.over:
            bell.acquire()
    else:
        with condition:
            while future._result is None and not run.over:
                real.wait(condition.real() if type(condition) is _Condition else condition)
    if future._result is None:
        raise Abort


def _run_hook(future: Any, timeout: float | None) -> Any:
    """pykka holds the future's lock around its hook, which may wait for other futures."""
    if not hasattr(future, "_frenzy_lock"):
        lock = adopt(real.RLock(), quiet=True)
        lock.key = getattr(future, "_frenzy_hash", None), "hook"
        vars(future).setdefault("_frenzy_lock", lock)
    with future._frenzy_lock:
        return pykka.Future.get(future, timeout=timeout)


class FuturePatch:
    def __init__(self: Any) -> None:
        me = current.thread
        if me is None:
            unwatched(_ORIGINAL["__init__"], self)
            return
        super(pykka.ThreadingFuture, self).__init__()  # type: ignore[misc]
        self._result = self._frenzy_record = None
        self._condition = _Condition()
        if type(me) is ControlledThread:
            self._frenzy_hash = me.next_key()

    def get(self: Any, *, timeout: float | None = None) -> Any:
        me = current.thread
        if me is None:
            return _ORIGINAL["get"](self, timeout=timeout)
        if type(me) is ControlledThread and not me.controller.is_sampling:
            me.controller.touch(me, reads=(_hook_key(self),))
        if self._get_hook is not None:
            return _run_hook(self, timeout)
        record = getattr(self, "_frenzy_record", None)
        if record is not None:
            record.awaited = since = me.run.now()
        try:
            if type(me) is ControlledThread:
                seconds = None if timeout is None else as_added(timeout)
                op = me.controller.step(
                    me, Verb.FUTURE if record is None else Verb.REPLY, record, (), (), _gate(me, self), seconds
                )
                if op.timed_out:
                    if timeout == 0 and self._get_hook is not None:  # it never slept, so it sees a late hook
                        return _run_hook(self, timeout)
                    op.place = mark()
                    raise pykka.Timeout(f"{timeout} seconds")
            elif self._result is None and timeout is None:
                me.future = self
                await_result(self, me.run)
            result = self._result
            if result is not None and result.exc_info is None:
                return result.value
            return _ORIGINAL["get"](self, timeout=timeout)
        finally:
            me.future = None
            if record is not None:
                record.awaited = None
                record.blocked += me.run.now() - since

    def set(self: Any, value: Any = None) -> None:
        (_set_result if current.thread is None else _resolve)(self, value, None)

    def set_exception(self: Any, exc_info: Any = None) -> None:
        assert exc_info is None or len(exc_info) == 3
        (_set_result if current.thread is None else _resolve)(
            self, None, sys.exc_info() if exc_info is None else exc_info
        )

    def set_get_hook(self: Any, func: Any) -> None:
        # pykka's own `map`, `join` and the like give a hook to a future that no other thread has yet.
        if (me := current.controlled) is not None and sys._getframe(1).f_globals.get("__package__") != "pykka":
            me.controller.step(me, Verb.RESOLVE, None, (), (_gate(me, self).key, _hook_key(self)))
        if current.thread is None or self._result is not None:
            _ORIGINAL["set_get_hook"](self, func)
        else:
            self._get_hook = func
