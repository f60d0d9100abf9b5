"""A controlled run of a plain program, while it stands still."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from ...core.inspection import MOST_MAIL, RUN_IS_OVER, Envelope, Inspection
from ...core.stacks import Mark, site_at
from ...trace.text import brief_text
from ..calls import call_of
from ..deadlock import awaited, wait_text
from ..model import Wait
from ..records import MessageRecord
from ..steps import ControlledThread, Controller, Op
from ..verbs import Verb
from .step_text import noun_of, use_of
from .values import values_in


def inspect(run: Controller, offered: Collection[Op]) -> list[Inspection]:
    """Every thread that the run has had, oldest first. A send is shown as mail on its way to its receiver."""
    over = RUN_IS_OVER if run.failure else None
    sends = [op for each in run.threads if (op := each.op) and op.verb is Verb.SEND and (over or op in offered)]
    found = []
    titles = {each.name: each.title for each in run.threads}
    for each in run.threads:
        name = each.title
        op = each.op
        line = line_of(each)
        held = over or f"It is in the mailbox, and {name} takes one message at a time"
        mail = [
            _envelope(record, f"{name}/{index}", held, titles) for index, record in enumerate(each.mail()[:MOST_MAIL])
        ]
        mail += [_envelope(send.message, send.name, over, titles) for send in sends if send.message.to == name]
        if op is not None and op in offered and op.verb is not Verb.SEND:
            mail.append(Envelope(op.name, name, name, step_text(op), "timer" if op.due > run.now() else "step"))
        wait = Wait(op.verb, op.what) if op is not None and op.is_blocked and op.verb is not Verb.MAIL else None
        whom = awaited(each, wait) if wait else None
        ended = each.ended or (each.actor is None and line is None and op not in offered)
        waits_for = wait_text(each, wait) if wait else None
        holds = [lock.name_in(each) for lock in each.held if not lock.quiet]
        on = whom.title if whom else None
        thread = Inspection(name, each.actor, mail, ended, waits_for, on, line, holds, values_of(each))
        found += _with_tasks(thread, each)
    return found


def _with_tasks(thread: Inspection, member: ControlledThread) -> list[Inspection]:
    """A task that has its thread's name stands for it."""
    tasks = [each for each in member.tasks() if not each.is_chore]
    titles = {each.name: each.title for each in tasks}
    mover = member.op.task if member.op is not None and member.op.task in tasks else None
    found = {thread.name: thread if mover is None else replace(thread, mail=())}
    for task in tasks:
        wait = task.waiting()
        frame = task.frame()
        found[task.title] = Inspection(
            task.title,
            None,
            thread.mail if task is mover or (mover is None and task.title == thread.name) else (),
            waits_for=wait.waits_for,
            waits_on=titles.get(wait.on or ""),
            line=task.place(),
            values={} if frame is None else values_in(frame),
        )
    return list(found.values())


def step_text(op: Op) -> str:
    """A step that has yet to be taken, in the user's own words where it has any."""
    call = call_of(op.owner.thread)
    if call is not None and (use := use_of(op, call, op.owner.last)) is not None and use.method[0] != "_":
        return noun_of(op, use)
    site = site_at(line_of(op.owner)) if op.verb in (Verb.LOCK, Verb.SLEEP) else None
    return "is_alive()" if op.verb is Verb.ALIVE else site.source.rstrip(":") if site and site.source else op.noun()


def line_of(member: ControlledThread) -> Mark | None:
    call = None if member.ended else call_of(member.thread)
    return None if call is None else call.place


def values_of(member: ControlledThread) -> dict[str, str]:
    """For a thread that is no actor."""
    call = None if member.ended or member.actor is not None else call_of(member.thread)
    return {} if call is None else values_in(call.frame)


def _envelope(record: MessageRecord, name: str, held: str | None, titles: Mapping[str, str]) -> Envelope:
    sender = titles.get(record.sender, record.sender)
    return Envelope(name, sender, record.to, brief_text(record.as_line(0)), sent=record.offered_at, held=held)
