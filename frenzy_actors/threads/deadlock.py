"""Who waits for whom.

A blocked thread waits for at most one other: the actor that it asked, the holder of a lock, or the thread that it
joins. So a deadlock is found by following that chain until it comes round.
"""

import threading
from collections.abc import Iterable, Sequence
from typing import cast

from ..core.failure import MOST_TOLD, Kind, RunFailure, Waiting
from ..core.stacks import site_of, top_frame
from .calls import call_of
from .model import MAIN, Shared, ThreadState, VisibleLock, Wait, phrase, titles
from .records import MessageRecord
from .verbs import Verb

_NAMED_WAITS = {
    Verb.LOCK: "{}",
    Verb.CONDITION: "{}",
    Verb.EVENT: "{} to be set",
    Verb.FUTURE: "{} to be set",
    Verb.GET: "an item from {}",
    Verb.PUT: "room in {}",
    Verb.TASKS: "the tasks of {} to be done",
}


def awaited(member: ThreadState, wait: Wait) -> ThreadState | None:
    """The thread that is expected to end a wait, if one is known."""
    what = wait.what
    if isinstance(what, MessageRecord):
        return member.run.members.get(what.to) if wait.verb is Verb.REPLY else None
    whom = what.holder if isinstance(what, Shared) else what
    return whom if isinstance(whom, ThreadState) and whom.run is member.run else None


def wait_text(member: ThreadState, wait: Wait) -> str:
    """A noun phrase that fits "waits for ..."."""
    text = _named_wait(member, wait) or phrase(wait.verb.wait, member, wait.what)
    if wait.verb is Verb.LOCK and (holder := awaited(member, wait)) is not None:
        return f"{text}, which {holder.title} {'never released' if holder.ended else 'holds'}"
    return text


def _named_wait(member: ThreadState, wait: Wait) -> str | None:
    """A wait in a method of one of the user's own objects, which goes by that object's name."""
    call = call_of(member.thread) if wait.verb in _NAMED_WAITS and not member.run.closing else None
    if call is None or call.receiver is None or (name := member.name_of(call.receiver)) is None:
        return None
    if wait.verb is Verb.CONDITION and not issubclass(type(call.receiver), threading.Semaphore):
        is_condition = issubclass(type(call.receiver), threading.Condition)
        return f"{name} to be notified" if is_condition else f"{name}.{call.method}() to return"
    return _NAMED_WAITS[wait.verb].format(name)


def lost_message(member: ThreadState, wait: Wait) -> MessageRecord | None:
    """The message whose reply it waits for, if that reached a mailbox after its actor's last look."""
    asked = wait.what if wait.verb is Verb.REPLY else None
    return asked if isinstance(asked, MessageRecord) and asked.dropped and awaited(member, wait) is None else None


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
        if lost_message(member, wait):
            return [member]
        chain[member] = len(chain)
        member = awaited(member, wait)
    return []


def any_cycle(members: Sequence[ThreadState]) -> list[ThreadState]:
    seen: set[ThreadState] = set()
    return next((cycle for member in members if (cycle := cycle_from(member, seen))), [])


def is_abandoned(member: ThreadState) -> bool:
    """Whether it is a daemon whose wait leads to a lost message. The process would end without it."""
    if member.name == MAIN or member.pool is not None or not member.thread.daemon:
        return False
    cycle = cycle_from(member)
    return len(cycle) == 1 and (wait := cycle[0].wait()) is not None and lost_message(cycle[0], wait) is not None


def fatal_cycle(members: Iterable[ThreadState]) -> list[ThreadState]:
    """A cycle of waits, or a lost message for which a thread that is no daemon waits, itself or through others."""
    return any_cycle([each for each in members if not is_abandoned(each)])


def is_certain(cycle: Sequence[ThreadState]) -> bool:
    """Any thread may release a plain lock, so a cycle through one may yet be broken from outside."""
    waits = [member.wait() for member in cycle]
    return all(wait is not None and (wait.verb is not Verb.LOCK or cast(Shared, wait.what).owned) for wait in waits)


def is_likely(cycle: Sequence[ThreadState]) -> bool:
    """Whether each lock in it was taken by a `with`. One that was not may be a signal, which a timer is to release."""
    subjects = [wait.what for member in cycle if (wait := member.wait()) is not None]
    return all(each.owned or each.scoped for each in subjects if isinstance(each, VisibleLock))


def waiting(member: ThreadState, wait: Wait | None) -> Waiting:
    site = site_of(top_frame(member.thread))
    if wait is None:
        return Waiting(member.name, None, site=site)
    whom = awaited(member, wait)
    lost = lost_message(member, wait)
    remark = f"The message reached {lost.to} after it had stopped and emptied its mailbox." if lost else None
    return Waiting(member.name, wait_text(member, wait), whom.name if whom else None, site, remark)


def deadlock_of(blocked: Sequence[ThreadState]) -> RunFailure:
    """The cycle among blocked threads, or else them all."""
    cycle = any_cycle(blocked)
    if not cycle and any(each.is_polling and each.tasks() for each in blocked):
        return deadlock_with_tasks(blocked)
    first = min(range(len(cycle)), key=lambda index: cycle[index].name, default=0)
    told = [*cycle[first:], *cycle[:first]] or list(blocked)
    waits = [waiting(each, each.wait()) for each in told]
    names = [each.title for each in told]
    reason = _round(names) if cycle and not any(each.remark for each in waits) else _endless(names)
    records = [each.record for each in told if each.record is not None]
    return RunFailure(Kind.DEADLOCK, reason, waits=waits, is_cycle=bool(cycle), deliveries=records, names=titles(told))


def deadlock_with_tasks(blocked: Sequence[ThreadState]) -> RunFailure:
    """A loop that waits is told by its tasks' waits, with any cycle among them first."""
    tasks = [task for each in blocked for task in each.tasks() if not task.is_chore]
    threads = [each for each in blocked if not each.tasks() or (each.wait() and not each.is_polling)]
    waits = [*(each.waiting() for each in tasks), *(waiting(each, each.wait()) for each in threads)]
    names = titles([*threads, *tasks])
    cycle = task_cycle(waits)
    told = [*cycle, *(each for each in waits if each not in cycle)]
    titled = [names.get(each.actor, each.actor) for each in cycle or told]
    reason = _round(titled) if cycle else _endless(titled)
    return RunFailure(Kind.DEADLOCK, reason, waits=told, is_cycle=bool(cycle), names=names)


def task_cycle(waits: Sequence[Waiting]) -> list[Waiting]:
    left = {each.actor: each for each in waits}
    for first in waits:
        chain = []
        wait = left.pop(first.actor, None)
        while wait is not None:
            chain.append(wait)
            wait = left.pop(wait.on or "", None)
        names = [each.actor for each in chain]
        if chain and chain[-1].on in names:
            return chain[names.index(chain[-1].on) :]
    return []


def _round(names: Sequence[str]) -> str:
    return " -> ".join([*names[:MOST_TOLD], *(["..."] if len(names) > MOST_TOLD else []), names[0]])


def _endless(names: Sequence[str]) -> str:
    return f"nothing can end the wait of {', '.join(names[:3])}{' and others' if len(names) > 3 else ''}"
