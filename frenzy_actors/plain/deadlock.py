"""Who waits for whom, and how to tell it."""

import sys
from collections.abc import Sequence

from ..core.stacks import site_of
from .state import RunFailure, ThreadState, Wait, quote

MOST_TOLD = 12

WAITS = {
    "mail": "mail",
    "future": "a future to be set",
    "event": "an event to be set",
    "condition": "a condition or a semaphore",
    "get": "an item from a queue",
    "put": "room in a queue",
    "tasks": "a queue's tasks to be done",
    "sleep": "time to pass",
}


def awaited(member: ThreadState, wait: Wait) -> ThreadState | None:
    """The thread that is expected to end a wait, if one is known."""
    if wait.verb == "reply":
        return member.run.members.get(wait.what.to)
    whom = wait.what.holder if wait.verb == "lock" else wait.what if wait.verb == "join" else None
    return whom if isinstance(whom, ThreadState) and whom.run is member.run else None


def wait_text(member: ThreadState, wait: Wait) -> str:
    """A noun phrase that fits "waits for ..."."""
    verb, what = wait
    if verb == "reply":
        return f"{what.to} to answer {what.text}"
    if verb == "join":
        return f"{what.name} to end"
    if verb == "lock":
        holder = awaited(member, wait)
        name = member.run.lock_name(what)
        return (
            name if holder is None else f"{name}, which {holder.name} {'never released' if holder.ended else 'holds'}"
        )
    return WAITS[verb]


def is_lost(member: ThreadState, wait: Wait) -> bool:
    """Whether it waits for the reply to a message that reached a mailbox after its actor's last look."""
    return wait.verb == "reply" and wait.what.dropped and awaited(member, wait) is None


def cycle_from(first: ThreadState, seen: set[ThreadState] | None = None) -> list[ThreadState]:
    """The cycle that a thread's wait leads into, or that thread of the chain whose message is lost."""
    chain: dict[ThreadState, int] = {}
    member: ThreadState | None = first
    while member is not None and (wait := member.wait()) is not None:
        if member in chain:
            return list(chain)[chain[member] :]
        if seen is not None:
            if member in seen:
                break
            seen.add(member)
        if is_lost(member, wait):
            return [member]
        chain[member] = len(chain)
        member = awaited(member, wait)
    return []


def any_cycle(members: Sequence[ThreadState]) -> list[ThreadState]:
    seen: set[ThreadState] = set()
    return next((cycle for member in members if (cycle := cycle_from(member, seen))), [])


def is_certain(cycle: Sequence[ThreadState]) -> bool:
    """Any thread may release a plain lock, so a cycle through one may yet be broken from outside."""
    waits = [member.wait() for member in cycle]
    return all(wait is not None and (wait.verb != "lock" or wait.what.owned) for wait in waits)


def deadlock_of(blocked: Sequence[ThreadState]) -> RunFailure:
    """Tell of the cycle among blocked threads, or else of them all."""
    cycle = any_cycle(blocked)
    first = min(range(len(cycle)), key=lambda index: cycle[index].name, default=0)
    told = [*cycle[first:], *cycle[:first]] or list(blocked)
    frames, details, lost = sys._current_frames(), [], False
    for member in told[:MOST_TOLD]:
        if (wait := member.wait()) is not None:
            details.append(f"  {member.name} waits for {wait_text(member, wait)}")
            details += quote(site_of(frames.get(member.thread.ident or 0)))
            if is_lost(member, wait):
                lost = True
                details.append(f"  The message reached {wait.what.to} after it had stopped and emptied its mailbox.")
    if len(told) > MOST_TOLD:
        details.append(f"  ... and {len(told) - MOST_TOLD:,} more")
    names = [member.name for member in told]
    if cycle and not lost:
        ring = [*names[:MOST_TOLD], *["..."] * (len(names) > MOST_TOLD), names[0]]
        headline = f"Deadlock: {' -> '.join(ring)}"
    else:
        headline = f"Deadlock: nothing can end the wait of {', '.join(names[:3])}{' and others' * (len(names) > 3)}"
    records = [member.record for member in told if member.record is not None]
    return RunFailure("deadlock", headline, details, ("deadlock", tuple(sorted(names)) if cycle else None), records)
