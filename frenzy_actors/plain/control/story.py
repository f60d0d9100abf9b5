"""Tells a run in actors, messages and the user's own lines."""

from collections.abc import Container, Sequence

from ...core.errors import printable
from ...core.stacks import site_at
from ..operations import Shared, Verb, phrase
from .steps import Op

MOST_LINES = 24
_DEEDS = {
    Verb.SET: "sets an event",
    Verb.CLEAR: "clears an event",
    Verb.PUT: "puts an item in a queue",
    Verb.GET: "takes an item from a queue",
    Verb.LOCK: "takes {}",
}


def _deed(op: Op, overtaken: Container[Op]) -> str | None:
    """What a step did, if that is worth a line."""
    record = op.record
    match op.verb:
        case Verb.SEND:
            return f"{'asks' if op.message.kind == 'ask' else 'tells'} {op.message.to} {op.message.text}"
        case Verb.MAIL if record is not None:
            return f"{'throws away' if record.dropped else 'handles'} {record.text} from {record.sender}"
        case Verb.ANSWER if record is not None:
            return f"answers {op.message.sender}: {'raises ' if record.raised else ''}{record.text}"
        case Verb.READ | Verb.WRITE if isinstance(op.what, Shared):
            return op.what.deed
        case Verb.STOP:
            return "stops"
        case Verb.DRAIN if op.owner.last is op and op.owner.ended:
            return "finds its mailbox empty, and ends"
        case Verb.BEGIN if op.owner.actor is not None:
            return "runs on_start()"
        case Verb.MAY_SEND if op in overtaken:
            return f"sees that {op.what} is alive"
        case _ if op.place is None:
            return None
        case Verb.SLEEP:
            return f"wakes at {op.due or op.since:g} s" if op.timed_out else None
        case _ if op.timed_out:
            return f"has a {op.noun()}" if op.due else None
    return phrase(_DEEDS[op.verb], op.owner, op.what) if op.verb in _DEEDS else None


def _overtaken_checks(steps: Sequence[Op]) -> set[Op]:
    """pykka checks that an actor is alive and then sends. That check matters only if the actor stops in between."""
    checks: dict[str, Op] = {}
    overtaken: set[Op] = set()
    for op in steps:
        checks.pop(op.actor, None)
        if op.verb is Verb.MAY_SEND:
            checks[op.actor] = op
        elif op.verb is Verb.STOP:
            overtaken.update(check for check in checks.values() if check.what == op.actor)
    return overtaken


def tell(steps: Sequence[Op]) -> list[str]:
    overtaken = _overtaken_checks(steps)
    told = [(op, deed) for op in steps if (deed := _deed(op, overtaken)) is not None]
    lines = [f"  ... {len(told) - MOST_LINES:,} earlier steps ..."] if len(told) > MOST_LINES else []
    for op, deed in told[-MOST_LINES:]:
        number = f"#{op.record.n}" if op.verb is Verb.MAIL and op.record is not None else ""
        site = site_at(op.message.place if op.verb is Verb.SEND else op.place)
        lines.append(printable(f"  {number:>5} {op.actor} {deed}{'' if site is None else f'  ({site})'}"))
    return lines
