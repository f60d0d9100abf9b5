"""Tells a run in actors, messages and the user's own lines."""

from collections.abc import Sequence

from ...core.errors import printable
from ...core.stacks import site_at
from .steps import Op

MOST_LINES = 24
_DEEDS = {"set": "sets an event", "clear": "clears an event", "put": "puts an item in a queue"}


def _deed(op: Op) -> str | None:
    """What a step did, if that is worth a line."""
    verb, what, record = op.verb, op.what, op.record
    if verb == "send":
        return f"{'asks' if what.kind == 'ask' else 'tells'} {what.to} {what.text}"
    if verb == "mail" and record is not None:
        return f"{'throws away' if record.dropped else 'handles'} {record.text} from {record.sender}"
    if verb == "answer":
        return None if record is None else f"answers {what.sender}: {'raises ' * record.raised}{record.text}"
    if verb == "stop":
        return "stops"
    if verb == "drain" and op.controlled.last is op and op.controlled.ended:
        return "finds its mailbox empty, and ends"
    if verb == "begin" and op.controlled.actor is not None:
        return "runs on_start()"
    if verb == "may-send" and op.overtaken:
        return f"sees that {what} is alive"
    if op.place is None:
        return None
    if verb == "sleep":
        return f"wakes at {op.due or op.since:g} s" if op.timed_out else None
    if op.timed_out:
        return f"has a {op.noun()}" if op.due else None
    if verb == "lock":
        return f"takes {op.controlled.run.lock_name(what)}"
    return "takes an item from a queue" if verb == "get" else _DEEDS.get(verb)


def _mark_overtaken_checks(steps: Sequence[Op]) -> None:
    """pykka checks that an actor is alive and then sends. That check matters only if the actor stops in between."""
    checks: dict[str, Op] = {}
    for op in steps:
        checks.pop(op.actor, None)
        if op.verb == "may-send":
            checks[op.actor] = op
        elif op.verb == "stop":
            for check in checks.values():
                if check.what == op.actor:
                    check.overtaken = True


def tell(steps: Sequence[Op]) -> list[str]:
    _mark_overtaken_checks(steps)
    told = [(op, deed) for op in steps if (deed := _deed(op)) is not None]
    lines = [f"  ... {len(told) - MOST_LINES:,} earlier steps ..."] if len(told) > MOST_LINES else []
    for op, deed in told[-MOST_LINES:]:
        number = f"#{op.record.n}" if op.verb == "mail" and op.record is not None else ""
        site = site_at(op.what.place if op.verb == "send" else op.place)
        lines.append(printable(f"  {number:>5} {op.actor} {deed}{'' if site is None else f'  ({site})'}"))
    return lines
