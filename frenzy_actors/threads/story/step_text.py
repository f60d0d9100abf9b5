"""The words for a step. A verb that has none here is told by its noun in verbs.py."""

import threading
from concurrent.futures import Executor
from typing import NamedTuple

from ...core.choice import Action
from ..calls import Call
from ..model import VisibleLock, phrase
from ..steps import Op
from ..verbs import Verb

#: `{}` stands for the step's own subject.
_TEXTS = {
    Verb.LOCK: "takes {}",
    Verb.RELEASE: "releases {}",
    Verb.JOIN: "sees that {} has ended",
    Verb.SCHEDULE: "schedules {}",
    Verb.HAND_OVER: "hands the loop a callback",
    Verb.SET: "sets an event",
    Verb.CLEAR: "clears an event",
    Verb.PUT: "puts an item in a queue",
    Verb.GET: "takes an item from a queue",
}
#: pykka's own steps, which are told only if they raced.
_DULL = frozenset(
    {Verb.MAY_SEND, Verb.REPLY, Verb.REGISTER, Verb.UNREGISTER, Verb.LOOK_UP, Verb.DRAIN, Verb.ALIVE, Verb.SPIN}
)
#: These say more in their own words than the call does.
_OWN_WORDS = _DULL | {
    Verb.SEND,
    Verb.MAIL,
    Verb.ANSWER,
    Verb.STOP,
    Verb.READ,
    Verb.WRITE,
    Verb.JOIN,
    Verb.IMPORT,
    Verb.HAND_OVER,
    Verb.SCHEDULE,
}
_WAKINGS = frozenset({Verb.CONDITION, Verb.EVENT, Verb.FUTURE, Verb.TASKS})


class Use(NamedTuple):
    """The call of the user's that a step is part of."""

    name: str
    method: str
    is_waiting: bool
    #: Whether the step only takes or releases a lock inside that call, and an earlier step has told of the call.
    is_inner: bool

    def __str__(self) -> str:
        return f"{self.name}.{self.method}()"


def use_of(op: Op, call: Call, before: Op | None) -> Use | None:
    """`before` is the thread's previous step. None for a step on a lock itself, and for one that has its own words."""
    if op.verb in _OWN_WORDS or call.receiver is None:
        return None
    if isinstance(call.receiver, VisibleLock):
        call.receiver.name_in(op.owner)  # now, while there are variables to name it after
        return None
    if issubclass(type(call.receiver), threading.Thread):  # which looks at an event of its own
        return Use("Thread", call.method, is_waiting=False, is_inner=True)
    if (name := op.owner.name_of(call.receiver)) is None:
        return None
    if issubclass(type(call.receiver), Executor) and op.verb is not Verb.PUT:  # its locks are its own affair
        return Use(name, call.method, is_waiting=False, is_inner=True)
    if isinstance(op.what, VisibleLock) and op.owner.name_of(op.what) is None:
        op.owner.run.names.share(op.what, name)
    goes_on = before is not None and (
        before.verb is Verb.CONDITION or (before.verb is Verb.LOCK and before.place == call.place)
    )
    is_condition = issubclass(type(call.receiver), threading.Condition)
    lets_go = call.is_waiting or is_condition
    is_inner = goes_on if op.verb is Verb.LOCK else op.verb is Verb.RELEASE and not lets_go
    is_semaphore = issubclass(type(call.receiver), threading.Semaphore)
    method = (
        {"__enter__": "acquire", "__exit__": "release"}.get(call.method, call.method) if is_semaphore else call.method
    )
    return Use(name, method, call.is_waiting, is_inner)


def noun_of(op: Op, use: Use | None) -> str:
    """As in "main's ..."."""
    if use is None:
        return op.noun()
    if op.timed_out:
        return f"timeout in {use}"
    if op.verb in _WAKINGS:
        return f"waking in {use}"
    if use.is_waiting and op.verb is Verb.LOCK:
        return f"taking of the lock in {use}"
    return {"__enter__": f"taking of {use.name}", "__exit__": f"release of {use.name}"}.get(use.method, str(use))


def text_of(op: Op, use: Use | None, in_users_code: bool, *, vital: bool = False) -> str | None:
    """What a step did, if that is worth a line."""
    record = op.record
    match op.verb:
        case Verb.SEND:
            return f"{'asks' if op.message.kind == 'ask' else 'tells'} {op.message.to} {op.message.text}"
        case Verb.MAIL if record is not None:
            return f"{'throws away' if record.dropped else 'handles'} {record.text} from {record.sender}"
        case Verb.ANSWER if record is not None:
            return f"answers {op.message.sender}: {'raises ' if record.raised else ''}{record.text}"
        case Verb.READ | Verb.WRITE if isinstance(op.what, Action):
            return op.what.text
        case Verb.HAND_OVER if op.owner.pool is not None and not in_users_code:
            return "hands its result to the loop"
        case Verb.SCHEDULE | Verb.IDLE | Verb.BEGIN | Verb.END | Verb.HAND_OVER if not vital and _is_asyncios(op):
            return None
        case Verb.STOP:
            return "stops"
        case Verb.DRAIN if op.owner.last is op and op.owner.ended:
            return "finds its mailbox empty, and ends"
        case Verb.BEGIN if op.owner.actor is not None:
            return "runs on_start()"
        case Verb.BEGIN if op.owner is not op.owner.controller.main:
            return "starts"
        case Verb.END:
            return "ends"
        case Verb.MAY_SEND | Verb.ALIVE if vital:
            return f"checks that {op.what} is alive"
        case _ if not (in_users_code or vital):
            return None
        case Verb.SLEEP:
            return f"wakes at {op.due or op.since:g} s" if op.timed_out else None
        case _ if use is not None:
            return _use_text(op, use, vital)
        case _ if op.timed_out:
            return f"has a {op.noun()}" if op.due else f"does not wait for {phrase(op.verb.wait, op.owner, op.what)}"
        case _ if op.verb in _DULL:
            return None
    return phrase(_TEXTS[op.verb], op.owner, op.what) if op.verb in _TEXTS else f"makes its {op.noun()}"


def _is_asyncios(op: Op) -> bool:
    return op.verb in (Verb.SCHEDULE, Verb.IDLE) or op.actor.rpartition("/")[2].startswith("_do_shutdown")


def _use_text(op: Op, use: Use, vital: bool) -> str | None:
    if use.is_inner:
        return f"takes the lock in {use}" if vital and op.verb is Verb.LOCK else None
    if op.timed_out:
        return f"times out in {use}" if op.due else f"calls {use} in vain"
    if op.verb is Verb.CONDITION and op.after and isinstance(waker := op.after[-1], Op):
        return f"is woken by {waker.owner.title} in {use}"
    if op.verb in _WAKINGS:
        return f"goes on from {use}"
    if use.is_waiting:
        return f"waits in {use}"
    return {"__enter__": f"takes {use.name}", "__exit__": f"releases {use.name}"}.get(use.method, f"calls {use}")
